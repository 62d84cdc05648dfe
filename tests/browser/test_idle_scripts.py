"""A sample is spared only if it gives scripts that were idle nothing new to act on."""

import pytest

from tests.support.scripts import rendered
from tests.support.server import Answer, links, page, prose, script

KINDS = ["red", "green", "blue", "pink", "grey", "teal", "plum"]


def of_kind(kind, html="", pages=1):
    top = f'<title>{kind}</title>{prose(kind, 80)}<div class="{kind}" id="top" data-pages="{pages}">{kind}</div>'
    return Answer(f'{top}{html}<script src="/all.js"></script>', etag=True)


def gains_if(condition):
    link = "Object.assign(document.createElement('a'), {href: '/' + 'p-' + document.title})"
    return script(f"if ({condition}) document.body.append({link})", etag=True)


@pytest.fixture(autouse=True)
def layouts(site):
    """The last is reached only through the others."""
    site.update({f"/{kind}": of_kind(kind, links("/last")) for kind in KINDS})
    site.update({"/": page("home", *(f"/{kind}" for kind in KINDS)), "/last": of_kind("last")})


def test_layouts_that_no_script_tells_apart_share_their_samples(project, site):
    site["/all.js"] = gains_if("document.querySelector('.jobs')")
    assert len(project.run()) == 9
    assert len(rendered(project)) == project.summary["rendered"] == 4
    assert project.records["/last"]["render_reason"] is None
    assert "Rendered: no (its scripts did nothing on pages like it)" in project.explain("/last")
    dates = project.dates
    assert len(project.run()) == 9
    assert (project.summary["rendered"], project.dates) == (0, dates)


@pytest.mark.parametrize(
    ("condition", "last"),
    [
        ("document.querySelector('div > .jobs:not(.x)')", of_kind("last", '<div><p class="a jobs"></p></div>')),
        ("document.getElementById('form:jobs')", of_kind("last", '<p id="form:jobs"></p>')),
        ("document.querySelector(`job-list`)", of_kind("last", "<job-list></job-list>")),
        ("[...document.all].some(each => each.dataset.nextUp)", of_kind("last", '<p data-next-up="2"></p>')),
        ("[...document.all].some(each => each.dataset.pages > 1)", of_kind("last", pages=2)),
        ("window.hasJobs", of_kind("last", "<script>hasJobs = true</script>")),
        ("/^\\/last/.test(location.pathname)", of_kind("last")),
        ("document.links.length > 2", of_kind("last", links("/red", "/blue", "/pink"))),
    ],
    ids=["class", "id", "tag", "attribute", "data", "inline script", "address", "count"],
)
def test_a_page_with_something_new_for_its_scripts_is_rendered(project, site, condition, last):
    site.update({"/all.js": gains_if(condition), "/last": last})
    assert "/p-last" in project.run()


def test_nothing_is_spared_once_a_sample_has_asked_for_data(project, site):
    site.update({"/all.js": script("fetch('/' + 'data')"), "/data": "[]"})
    project.run()
    assert len(rendered(project)) == 8


def test_a_spared_page_is_looked_at_again_when_its_scripts_change(project, site):
    site["/all.js"] = gains_if("false")
    project.run()
    assert "/last" not in rendered(project)
    site["/all.js"] = gains_if("document.querySelector('.last')")
    assert "/p-last" in project.run()


def test_a_spared_page_is_rendered_if_its_layout_proves_to_gain(project, site):
    site["/all.js"] = gains_if("document.querySelector('b.on')")
    site["/last"] = of_kind("last", links("/later"))
    site["/later"] = Answer(of_kind("last", '<b class="on">on</b>').body.replace("<title>last", "<title>later"))
    assert "/p-later" in project.run()
    assert {"/last", "/later"} < set(rendered(project))


def test_two_names_that_only_act_together_are_tried_together(project, site):
    site["/all.js"] = gains_if("document.querySelector('.list') && document.querySelector('.end')")
    for number, kind in enumerate(KINDS):
        site[f"/{kind}"] = of_kind(kind, links("/last") + f'<p class="{["list", "end"][number % 2]}"></p>')
    site["/last"] = of_kind("last", '<p class="list"></p><p class="end"></p>')
    assert "/p-last" in project.run()

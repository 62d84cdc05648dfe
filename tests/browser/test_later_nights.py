import json

import pytest

from tests.support.scripts import article, found, scripted
from tests.support.server import Answer, page, script


def test_a_list_that_a_script_fills_moves_the_date_and_a_widget_does_not(project, site, days_later):
    site["/"] = page("home", "/list", "/post", "/p-1", "/p-2")
    site["/list"] = article("list", "get('rows').then(name => add(link(name)))", '<script src="/list.js"></script>')
    site["/post"] = article("post", "get('widget').then(name => add(link(name)))")
    site.update({"/list.js": script(""), "/rows": ["a", "b"], "/widget": ["1", "2"]})
    project.run()
    days_later(1)
    project.run()
    assert project.summary["changes"]["modified"] == [site.origin + "/list"]


@pytest.fixture
def app(site):
    code = "get('data').then(JSON.parse).then(names => add(names.map(name => link(name)).join('')))"
    site["/"] = Answer(scripted("", '<script type="module" src="/app.js"></script>'), etag=True)
    site.update({"/app.js": script(code, etag=True), "/data": Answer(json.dumps([1, 2]), etag=True)})


def test_an_unchanged_app_needs_no_browser_and_a_changed_one_does(project, site, app, days_later):
    assert project.run() == found(1, 2)
    dates = project.dates
    days_later(1)
    site.log.clear()
    assert project.run(browser={"binary": "no-such-chrome"}) == found(1, 2)
    assert project.dates == dates
    assert [hit.status for hit in site.log if hit.target in ("/", "/app.js", "/data")] == [304] * 3
    site["/data"] = Answer("[2, 3]", etag=True)
    assert project.run("--force", browser={"binary": None}) == found(2, 3)
    assert project.summary["changes"]["modified"] == [site.origin + "/"]


@pytest.mark.parametrize(("broken", "status"), [("/data", 503), ("/data", 403), ("/app.js", 404)])
def test_a_failed_render_is_not_an_empty_page(project, site, app, days_later, broken, status):
    project.run()
    dates, working, site[broken] = project.dates, site[broken], Answer(status=status)
    for _ in range(2):
        days_later(1)
        project.run("-q")
        assert project.dates == dates
        assert broken in project.output
    site[broken] = working
    project.run("-q")
    assert (project.dates, project.output) == (dates, "")


def test_a_shell_whose_library_cannot_be_loaded_says_so(project, site, forbidden):
    site["/"] = scripted("", f'<script src="{forbidden.origin}/app.js"></script>')
    project.run("-q")
    assert forbidden.origin + "/app.js" in project.output


def test_view_more_that_suddenly_gives_nothing_is_a_failed_render(project, site):
    code = "b.onclick = () => get('data').then(name => name && (add(link(name)), b.remove()))"
    site.update({"/": article("home", code, '<button id="b">View more</button>'), "/data": "1"})
    assert project.run() == found(1)
    site["/data"] = ""
    assert project.run() == found(1)
    assert project.run(sitemap={"keep_failing": 0}) == ["/"]

import pytest

from tests.support.scripts import article, rendered, scripted
from tests.support.server import Answer, links, page, prose, script


def test_a_banner_and_a_widget_are_no_gain(project, site):
    code = f"""add('<div class="cookie-banner">{prose("legal")}' + link('privacy') + '</div>');
        add(`<a href="${{'/'}}post/${{(Number(location.pathname.slice(6)) + 7) % 20}}">Read next</a>`)"""
    site.update({f"/post/{n}": Answer(article(f"post {n}", code), etag=True) for n in range(20)})
    site["/"] = page("home", *(f"/post/{n}" for n in range(20)))
    assert len(project.run()) == 22
    assert len(rendered(project)) == 2
    assert len(project.run()) == 22
    assert project.summary["rendered"] == 0


@pytest.mark.parametrize("gain", ["links", "text", "noindex"])
def test_a_layout_whose_sample_gains_is_rendered_throughout(project, site, gain):
    code = {
        "links": "add(link(location.pathname.slice(6)))",
        "text": f"add('{prose('late', 200)}' + location.pathname)",
        "noindex": "add('<meta name=robots content=noindex>', document.head)",
    }[gain]
    posts = [f"/post/{n}" for n in range(6)]
    site.update({path: article(path, "", '<script defer src="/all.js"></script>') for path in posts})
    site.update({"/": page("home", *posts), "/all.js": script(code)})
    assert len(project.run()) == {"links": 13, "text": 7, "noindex": 1}[gain]
    assert rendered(project) == posts
    assert all(site.asked.count(path) == 1 for path in [*posts, "/all.js"])


def test_the_longest_list_of_a_layout_is_sampled_too(project, site):
    code = "onscroll = () => { onscroll = null; document.links.length > 2 && add(link(location.pathname.slice(6))) }"
    for n in range(6):
        site[f"/list/{n}"] = Answer(
            article(n, code, links(*["/", "/list/0", "/list/1"][: 1 if n < 4 else 3])), delay=0.3 * (n > 3)
        )
    site["/"] = page("home", *(f"/list/{n}" for n in range(6)))
    assert {"/p-4", "/p-5"} < set(project.run())


@pytest.mark.own_chrome
def test_always_render_urls_and_two_browsers(project, site):
    site.update({"/": page("home", "/a", "/b"), "/a": page("a"), "/b": page("b")})
    project.run(browser={"render_urls": "/a$"})
    assert rendered(project) == ["/a"]
    project.run(browser={"mode": "always", "workers": 2})
    assert rendered(project) == ["/", "/a", "/b"]


def test_a_timer_is_waited_for_though_it_did_nothing_on_other_pages(project, site):
    code = "add('<h1>' + location.pathname); setTimeout(() => location.pathname == '/app/last' && add(link(1)), 400)"
    site.update({"/": page("home", *(f"/app/{n}" for n in [1, 2, 3, "last"])), "/app/*": scripted(code)})
    assert "/p-1" in project.run()


def test_each_layout_is_sampled_though_its_scripts_were_idle_on_others(project, site):
    kinds = ["red", "green", "blue", "pink", "grey", "last"]
    site.update(
        {
            f"/{kind}": article(kind, "", f'<div class="{kind}">{kind}</div><script src="/all.js"></script>')
            for kind in kinds
        }
    )
    site.update(
        {"/": page("home", *kinds), "/all.js": script("onload = () => document.title == 'la' + 'st' && add(link(1))")}
    )
    assert "/p-1" in project.run()


def test_the_page_sees_a_desktop_window(project, site):
    sizes = "[innerWidth, innerHeight, screen.width, visualViewport.height, devicePixelRatio].join('-')"
    watch = "new IntersectionObserver(([{rootBounds}]) => add(link(rootBounds.width))).observe(r)"
    site["/"] = scripted(f"add(link({sizes})); {watch}")
    assert project.run() == ["/", "/p-1366", "/p-1366-900-1366-900-1"]

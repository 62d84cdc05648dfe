import pytest

from sitechart.model.links import luck
from tests.support.scripts import article, rendered, scripted
from tests.support.server import WORDS, Answer, links, page, prose, script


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


def test_samples_are_picked_by_hash_and_not_by_their_order(project, site):
    posts = [f"/post/{n}" for n in range(12)]
    site.update({path: article(path, "") for path in posts})
    site["/"] = page("home", *posts)
    project.run()
    assert rendered(project) == sorted(sorted(posts, key=lambda path: luck(site.origin + path))[:2])


def test_a_page_that_its_samples_did_not_speak_for_has_its_turn(project, site, days_later):
    posts = sorted((f"/post/{n}" for n in range(6)), key=lambda path: luck(site.origin + path))
    site.update({path: article(path, "window.extra && add(link(1))") for path in posts})
    site[posts[-1]] = site[posts[-1]].replace("window.extra", "document.title")
    site["/"] = page("home", *posts)
    assert "/p-1" not in project.run()
    days_later(28)
    assert "/p-1" in project.run()
    site[posts[-1]] += "<p>Edited."
    project.run("-q")
    assert project.output == ""


def test_samples_whose_own_data_is_empty_speak_for_no_other_page(project, site):
    code = "get('api' + location.pathname).then(JSON.parse).then(({jobs}) => add(jobs.map(job => link(job))))"
    offices = sorted((f"/office/{name}" for name in WORDS[:6]), key=lambda path: luck(site.origin + path))
    site.update({path: article(path, code) for path in offices})
    site.update({"/": page("home", *offices), "/api/*": '{"jobs": []}', f"/api{offices[-1]}": '{"jobs": [1]}'})
    assert "/p-1" in project.run()


def test_pages_that_differ_only_in_a_little_scripted_text_are_all_listed(project, site):
    products = [f"/product?id={n}" for n in range(4)]
    site.update({"/": page("home", *products), "/product?*": article("Shop", "get('api' + location.search).then(add)")})
    site["/api?*"] = lambda hit: prose(hit.target, 14)
    assert project.run() == ["/", *products]


def test_an_apps_own_not_found_view_is_its_stock_answer(project, site):
    code = "get('api?slug=' + location.pathname.slice(3)).then(name => add(`<h1>${name || 'Nic tu nie ma'}</h1>`))"
    site.update({"/": page("home", "/a/rake", "/a/spade", "/a/gone"), "/a/*": scripted(code), "/api?*": ""})
    site.update({"/api?slug=rake": "A rake", "/api?slug=spade": "A spade"})
    assert project.run() == ["/", "/a/rake", "/a/spade"]


def test_a_spinner_is_waited_for_and_a_wait_that_ends_too_soon_is_said(project, site):
    code = "add('<h1>' + location.pathname + '</h1><p id=s aria-busy=true>…'); setTimeout(() => s.outerHTML = link({0}), {0})"
    site.update({"/": page("home", "/slow", "/slower"), "/slow": scripted(code.format(2200))})
    site["/slower"] = scripted(code.format(9000))
    assert "/p-2200" in project.run("-q")
    assert (
        f"1 page still loading when the wait ended; raise browser.settle (such as {site.origin}/slower)"
        in project.output
    )

"""A cookie lives for one chain of redirects or one rendering."""

import pytest

from tests.support.server import Answer, page, redirect


def cookies(hit):
    return hit.headers["Cookie"] or ""


def test_no_cookie_passes_from_one_page_to_the_next(project, site):
    site["/"] = Answer(page("home", "/a"), headers={"Set-Cookie": "locale=fr; Path=/"})
    site["/a"] = page("a")
    assert project.run() == ["/", "/a"]
    assert {cookies(hit) for hit in site.log} == {""}


def test_a_language_switch_does_not_change_the_page_that_it_leads_to(project, site):
    site["/"] = page("home", "/switch")
    site["/switch"] = redirect("/lamp", **{"Set-Cookie": "locale=fr; Path=/"})
    site["/lamp"] = lambda hit: page("lampe" if cookies(hit) else "lamp")
    project.run()
    assert project.records["/lamp"]["title"] == "lamp"


def test_a_cookie_that_another_url_sets_brings_the_visitor_back(project, site):
    site["/"] = lambda hit: page("home") if cookies(hit) == "ok=1" else redirect("/check")
    site["/check"] = redirect("/", **{"Set-Cookie": "ok=1; Path=/"})
    assert project.run() == ["/"]


def test_every_page_may_test_for_cookies(project, site):
    def guarded(hit):
        path, _, attempt = hit.target.partition("?")
        if not cookies(hit):
            return redirect("/no-cookies" if attempt else f"{path}?attempt=1", **{"Set-Cookie": "ok=1; Path=/"})
        return redirect(path) if attempt else page(path, "/a", "/b")

    site.update(dict.fromkeys(("/", "/?*", "/a*", "/b*"), guarded))
    assert project.run() == ["/", "/a", "/b"]


def test_a_page_gets_the_cookie_that_it_demands_from_the_redirect_to_it(project, site):
    site["/"] = redirect("/home", **{"Set-Cookie": "ok=1; Path=/"})
    site["/home"] = lambda hit: page("home") if cookies(hit) else Answer(status=401)
    assert project.run() == ["/home"]


def test_a_cookie_takes_no_redirect_past_the_rules(project, site):
    site.update({"/": page("home", "/a"), "/a": redirect("/skipped", **{"Set-Cookie": "ok=1"})})
    project.run(crawl={"exclude": "skipped"})
    assert "/skipped" not in site.asked


@pytest.mark.chrome
def test_each_rendering_starts_without_cookies(project, site):
    code = """document.title = 'seen ' + document.cookie; r.textContent = location.pathname;
        document.cookie = 'js=1'; onpagehide = () => document.cookie = 'left=1'; fetch('/' + 'data')"""
    site.update(dict.fromkeys(("/a", "/b", "/c"), f'<div id="r"></div><script>{code}</script>'))
    site.update({"/": page("home", "/a", "/b", "/c"), "/data": Answer(headers={"Set-Cookie": "api=1; HttpOnly"})})
    project.run()
    assert [project.records[path]["title"] for path in ("/a", "/b", "/c")] == ["seen"] * 3
    assert [cookies(hit) for hit in site.hits("/data")] == ["js=1"] * 3

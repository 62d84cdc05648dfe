import gzip

import pytest

from tests.support.server import Answer, links, page, prose, redirect
from tests.support.sites import JANUARY, grow


def test_a_quiet_night_revalidates_and_touches_nothing(project, site):
    grow(site, 3)
    project.run()
    written = project.sitemap.stat()
    site.log.clear()
    project.run("-q")
    assert project.output == ""
    assert [hit.status for hit in site.log if hit.target in site] == [304] * 4
    assert (project.sitemap.stat().st_mtime_ns, project.summary["outcome"]) == (written.st_mtime_ns, "unchanged")
    site.log.clear()
    project.run("--fresh")
    assert 304 not in [hit.status for hit in site.log]
    assert project.summary["outcome"] == "unchanged"


def test_validators_are_echoed_as_servers_want_them(project, site):
    site["/"] = Answer(page("home"), headers={"ETag": '"5-gzip"', "Last-Modified": JANUARY})
    project.run()
    project.run()
    asked = [hit.headers for hit in site.log if hit.target == "/"][-1]
    assert (asked["If-None-Match"], asked["If-Modified-Since"]) == ('"5-gzip", "5"', JANUARY)


def test_new_rules_and_headers_apply_to_unmodified_pages(project, site):
    grow(site, 5)
    project.run()
    site["/robots.txt"] = "User-agent: *\nDisallow: /p/0"
    site["/p/1"].headers = {"X-Robots-Tag": "noindex"}
    assert project.run("--force", crawl={"exclude": "/p/2"}) == ["/", "/p/3", "/p/4"]
    assert project.run(sitemap={"skip_selectors": "body > p:only-child"}) == ["/"]


def test_validators_frozen_by_a_reproducible_build_hide_no_change(project, site):
    def frozen(hit):
        is_conditional = hit.headers["If-None-Match"] or hit.headers["If-Modified-Since"]
        headers = {"Last-Modified": "Tue, 01 Jan 1980 00:00:01 GMT", "ETag": '"12cea601-a0"'}
        return Answer(status=304) if is_conditional else Answer(text, headers=headers)

    site["/"] = frozen
    for text in page("old"), page("new"):  # noqa: B007
        project.run()
    assert project.summary["modified"] == 1


ERROR_PAGES = {
    "bare": "<title>Chyba</title><h1>Nelze navázat spojení s databází</h1>",
    "a firewall's": '<meta name="robots" content="noindex"><script src="/check.js"></script>',
    "in the site's template": f"<title>Shop</title><nav>{links('/', '/p/0', '/p/1')}</nav>{prose('sorry', 90)}",
}


@pytest.mark.parametrize("kind", ERROR_PAGES)
def test_an_error_page_with_a_200_costs_no_page_and_no_date(project, site, days_later, kind):
    grow(site, 12)
    site.update({f"/p/{n}": page(n, f"/item/{n}") for n in range(2)} | {"/item/*": lambda hit: page(hit.target)})
    project.run(browser={"mode": "never"})
    dates, healthy = project.dates, dict(site)
    for pages in dict.fromkeys(("/p/0", "/p/1"), ERROR_PAGES[kind]), healthy:
        site.update(pages)
        days_later(1)
        project.run("-q")
        assert project.dates == dates
        assert ("2 pages failed" in project.output) == (pages is not healthy)


def test_a_minifier_may_drop_the_closing_tag(project, site):
    def packed(html):
        return Answer(gzip.compress(html.encode()), headers={"Content-Encoding": "gzip"})

    site.update({"/": [packed(page("home", "/a") + "</html>"), packed(page("home", "/a"))], "/a": page("a")})
    project.run()
    assert (project.run("-q"), project.output) == (["/", "/a"], "")


@pytest.mark.parametrize("failure", [Answer(status=500), Answer(status=403), Answer(status=429), lambda _: None])
def test_a_failing_page_keeps_its_subtree_for_a_week(project, site, days_later, failure):
    site.update({"/": page("home", "/list", "/old"), "/list": page("list", "/item"), "/old": redirect("/new")})
    site.plain("/item", "/new")
    listed = project.run()
    site["/list"] = site["/old"] = failure
    for days in 1, 6:
        days_later(days)
        assert project.run("-q") == listed
        assert "/list" in project.output
    days_later(1.1)
    assert project.run("--force") == ["/"]


def test_an_unchanged_body_is_not_parsed_again(project, site, monkeypatch):
    site.update({"/": page("home", "/a"), "/a": page("a")})
    project.run()
    monkeypatch.delattr("sitechart.parser.Parser._document")
    assert (project.run("-q"), project.output) == (["/", "/a"], "")


@pytest.mark.parametrize("changed", ["a list", "the pages"])
def test_validators_that_never_change_are_found_out_within_a_week(project, site, days_later, changed):
    texts = {"/": page("home", "/list"), "/list": page("list", *(f"/p/{n}" for n in range(40)))}
    texts |= {f"/p/{n}": page(n) for n in range(41)}
    site["/*"] = lambda hit: Answer(
        "" if hit.headers["If-Modified-Since"] else texts.get(hit.target, ""),
        404 if hit.target not in texts else 304 if hit.headers["If-Modified-Since"] else 200,
        {"Last-Modified": JANUARY},
    )
    project.run()
    for path in ["/list"] if changed == "a list" else [f"/p/{n}" for n in range(40)]:
        texts[path] += prose(path) + links("/p/40")
    for _ in range(7):
        days_later(1)
        project.run()
    assert "/p/40" in project.listed
    assert {hit.status for hit in site.log[-42:]} <= {200, 404}


def test_honest_validators_are_checked_on_a_few_pages_a_night(project, site, days_later):
    grow(site, 200)
    project.run()
    days_later(1)
    site.log.clear()
    project.run()
    assert 0 < [hit.status for hit in site.log].count(200) < 15


@pytest.mark.parametrize("steps", [[1, -30, 31], [-30, 31, 1], [-30, 1, 1, 31]])
def test_a_clock_that_steps_back_shortens_no_grace(project, site, days_later, steps):
    grow(site, 20)
    listed = project.run()
    grow(site, 19)
    site["/p/0"] = Answer(status=500)
    for days in steps:
        days_later(days)
        assert project.run() == listed
    days_later(8)
    assert set(listed) - set(project.run()) == {"/p/0", "/p/19"}


def test_grace_runs_out_after_a_clock_that_was_far_ahead_is_mended(project, site, days_later):
    grow(site, 20)
    days_later(400)
    project.run()
    site["/p/0"] = Answer(status=500)
    for days, is_listed in (-400, True), (4, True), (4, False):
        days_later(days)
        assert ("/p/0" in project.run()) == is_listed

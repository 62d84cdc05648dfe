"""What the owner is told: --explain, pages.jsonl and issues.csv."""

import pytest

from tests.support.scripts import scripted
from tests.support.server import Answer, page, prose, redirect

NASTY = '=1+1;@cmd "</td><script>document.title=1</script><img src=x onerror=alert(1)>'


@pytest.fixture
def crawled(project, site):
    site["/robots.txt"] = (
        "User-agent: other\nDisallow: /admin/x\n\nUser-agent: *\nDisallow: /a\nAllow: /ap\nDisallow: /admin/ # staff"
    )
    site["/"] = page("home", "/list", "/gone", "/old", "/admin/x", "/skip", "/app", "/n1", "/n2", "/untitled")
    site.update(
        {"/list": page("list", "/hidden", "/gone", "/copy", "/c"), "/old": redirect("/list"), "/untitled": "<p>Hello"}
    )
    site.update({"/hidden": Answer(headers={"X-Robots-Tag": "noindex"}), "/copy": page("same"), "/c": page("same")})
    site.update(
        {
            "/app": scripted("add(link('x'))"),
            "/p-x": Answer(page("x"), headers={"Last-Modified": "Tue, 02 Jan 2024 10:00:00 GMT"}),
        }
    )
    site.update({f"/n{n}": f"<title>{NASTY.replace('<', '&lt;')}\x1b\x07\u202e</title>{prose(n)}" for n in (1, 2)})
    project.run("-v", crawl={"exclude": "skip"})
    assert not {"\x1b", "\x07"} & set(project.output)
    return project


@pytest.mark.chrome
def test_explain_gives_each_urls_fate_without_a_request(crawled, site):
    site.log.clear()
    for path, phrases in {
        "/hidden": ["Not listed (noindex)", "X-Robots-Tag", "2 clicks", "    /\n    /list\n    /hidden\n"],
        "/admin/x": ["Not listed (robots)", "line 7: Disallow: /admin/"],
        "/gone": ["Not listed (not_found)", "404"],
        "/copy#part": ["Not listed (duplicate)", "(/c)"],
        "/skip": ["crawl.exclude (skip)"],
        "/old": ["redirects (/list)"],
        "/app": ["Listed", "Rendered: yes (empty shell)", "lastmod: none"],
        "/p-x?utm_source=a": [
            "Listed",
            "/p-x (seen only after rendering)",
            "2024-01-02T10:00:00+00:00, from its Last-Modified",
        ],
        "/list/": ["nothing links to it", "Did you mean /list?"],
        "/about": ["never seen", "line 5: Disallow: /a"],
        "/skipper": ["never seen", "crawl.exclude"],
    }.items():
        said = crawled.explain(path)
        assert [phrase for phrase in phrases if phrase not in said] == [], said
    assert site.asked == []


@pytest.mark.chrome
def test_the_data_files_describe_the_crawl(crawled, site):
    record = crawled.records["/list"]
    assert (record["status"], record["depth"], record["link_count"], record["found_on"]) == (
        200,
        1,
        4,
        site.origin + "/",
    )
    assert (record["in_sitemap"], record["reason"], record["lastmod"]) == (True, None, crawled.dates["/list"])
    assert sorted(holder for _, _, holder in crawled.issues("broken link")) == ["/", "/list"]
    assert crawled.issues("duplicate title") == [(path, "'" + NASTY.replace(";", "; "), "") for path in ("/n1", "/n2")]
    assert [url for url, *_ in crawled.issues("missing title")] == ["/app", "/untitled"]
    assert sorted(url for url, *_ in crawled.issues("left out")) == ["/admin/x", "/copy", "/hidden", "/skip"]


def test_slow_pages_are_reported(project, site, monkeypatch):
    monkeypatch.setattr("sitechart.reports.issues.SLOW_SECONDS", 0.4)
    site["/"] = Answer(page("home"), delay=0.5)
    project.run()
    assert [url for url, *_ in project.issues("slow page")] == ["/"]

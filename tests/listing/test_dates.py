import shutil
import time
from email.utils import formatdate

import pytest

from sitechart.core.dates import read_date, write_date
from tests.support.project import Project
from tests.support.server import Answer, page, prose, redirect
from tests.support.sites import JANUARY, declaring, grow, stamped


def test_a_first_date_is_declared_or_from_the_header_or_none(project, site):
    site["/declared"] = Answer(declaring("2023-05-06T09:08:09+02:00", "a"), headers={"Last-Modified": JANUARY})
    site["/echo"] = lambda _: stamped("c", formatdate(time.time(), usegmt=True))
    site.update({"/header": stamped("b"), "/future": declaring("2999-01-01", "d")})
    site["/"] = page("home", *site)
    project.run()
    known = {"/declared": "2023-05-06T07:08:09+00:00", "/header": "2024-01-02T10:00:00+00:00"}
    assert project.dates == dict.fromkeys(site) | known
    project.run(sitemap={"lastmod": "off"})
    assert set(project.dates.values()) == {None}


def test_a_page_that_appears_after_a_complete_crawl_is_dated_then(project, site):
    site.update({"/": [page("home", "/hidden"), page("home", "/hidden", "/new")], "/*": lambda hit: page(hit.target)})
    project.run(crawl={"exclude": "hidden"})
    project.run()
    assert project.dates["/new"] == project.records["/new"]["fetched_at"]
    project.run(crawl={"exclude": None})
    assert project.dates["/hidden"] is None
    project.run(sitemap={"lastmod": "known"})
    assert project.dates["/new"] is None


def test_a_change_takes_the_pages_new_date_or_else_the_time_of_the_crawl(project, site, days_later):
    site.update({"/": page("home", "/a", "/b"), "/a": declaring("2023-05-06", "a"), "/b": stamped("b")})
    project.run()
    days_later(2)
    site.update({"/a": declaring("2023-06-01", "edited"), "/b": stamped("edited too")})
    project.run()
    assert project.dates == {"/": None, "/a": "2023-06-01T00:00:00+00:00", "/b": project.records["/b"]["fetched_at"]}
    assert project.summary["changes"]["modified"] == [site.origin + "/a", site.origin + "/b"]


def test_a_new_setting_moves_no_date_and_hides_no_edit(project, site):
    site["/"] = page("home", "/noisy", "/edited")
    site["/noisy"] = lambda _: page("noisy", f"/?r={time.time()}") + f'<div class="ad">{prose(time.time())}'
    site["/edited"] = [page("old") + '<p class="ad">x', page("new") + '<p class="ad">y']
    project.run(crawl={"exclude": "r="})
    project.run(crawl={"ignore_selectors": ".ad", "drop_params": "r"})
    assert project.summary["changes"]["modified"] == [site.origin + "/edited"]


def test_a_cdns_older_copy_moves_no_date_unless_it_stays(project, site, days_later):
    old, new = stamped("old"), stamped("new", "Tue, 09 Jan 2024 10:00:00 GMT")
    seen = []
    for site["/"] in old, new, old, new, old, old:
        days_later(1)
        project.run()
        seen.append(project.dates["/"][:10])
    assert seen == ["2024-01-02", *["2024-01-09"] * 4, write_date(int(time.time()) - 86400)[:10]]  # when it came back


@pytest.mark.parametrize("days_off", [400, -400])
def test_a_wrong_clock_leaves_no_false_date(project, site, days_later, monkeypatch, days_off):
    site["/"], today = [page("old"), page("new")], time.time()
    project.run()
    monkeypatch.setattr("http.server.BaseHTTPRequestHandler.date_time_string", lambda _: formatdate(today, usegmt=True))
    days_later(days_off)
    project.run("-q")
    assert abs(read_date(project.dates["/"]) - today) < 60
    assert "clock" in project.output


def urlset(site, dates):
    entries = (f"<url><loc>{site.origin}{path}</loc><lastmod>{date}</lastmod></url>" for path, date in dates.items())
    return f"<urlset>{''.join(entries)}</urlset>"


@pytest.mark.parametrize("source", ["replaced", "named by robots.txt"])
@pytest.mark.parametrize("second", ["2021-03-04", "2020-01-02T00:05:00Z"], ids=["true", "stamped alike"])
def test_another_tools_sitemap_gives_its_dates_unless_it_stamps_all_alike(project, site, source, second):
    site.update({"/": page("home", "/a"), "/a": page("a")})
    theirs = urlset(site, {"/": "2020-01-02", "/a": second})
    if source == "replaced":
        project.sitemap.parent.mkdir()
        project.sitemap.write_text(theirs)
    else:
        site.update({"/robots.txt": f"Sitemap: {site.origin}/cms.xml", "/cms.xml": theirs})
    project.run()
    assert project.dates["/a"] == ("2021-03-04T00:00:00+00:00" if second == "2021-03-04" else None)


def test_a_move_to_https_is_published_with_its_dates(project, site, other, days_later):
    grow(site, 20, dated=True)
    grow(other, 20)
    origins = {"http://site.test": site.origin, "https://www.site.test": other.origin}
    project.run(crawl={"start_urls": "http://site.test"}, origins=origins)
    site.clear()
    site["/*"] = lambda hit: redirect("https://www.site.test" + hit.target, 301)
    project.origin = "https://www.site.test"
    assert (len(project.run("-q")), project.output) == (21, "")
    assert project.dates["/p/7"].startswith("2024-01-02")


@pytest.mark.parametrize("how", ["lost state", "a trial", "a new path", "a moved folder"])
def test_dates_outlive(project, site, days_later, how):
    site.update({"/": page("home", "/a"), "/a": [declaring("2020-01-01", "a"), declaring("2020-01-01", "edited")]})
    project.run()
    project.run()
    dates = project.dates
    days_later(1)
    if how == "lost state":
        shutil.rmtree(project.data)
    elif how == "a trial":
        project.run("-o", str(project.folder / "trial.xml"), "--max-pages", "1")
    elif how == "a new path":
        project.sitemap = project.folder / "www/map.xml"
        project.set(sitemap={"path": "www/map.xml"})
    else:
        project = Project(project.folder.rename(project.folder.with_name("moved")), site.origin)
    project.run()
    assert project.dates == dates
    assert dates["/a"] > "2021"


@pytest.mark.parametrize(
    "claim", [lambda n: declaring(f"2024-01-02T10:00:0{n}Z", n), stamped], ids=["declared", "header"]
)
def test_a_date_that_nearly_every_page_has_is_the_builds(project, site, claim):
    site.update({f"/p/{n}": claim(n) for n in range(8)})
    site["/"] = page("home", *site)
    project.run()
    assert set(project.dates.values()) == {None}


TIME = '<time datetime="2021-05-06">6 May</time>'


@pytest.mark.parametrize(
    ("body", "is_its_own"),
    [
        (f"<h1>Oak</h1>{TIME}<h2>Bark</h2>", True),
        (f"<article>{TIME}<h1>Oak</h1></article>", True),
        (f"<article><h1>Oak</h1><h2>Bark</h2><footer>{TIME}</footer></article>", True),
        (f"<h1>Oak</h1><h2>Comments</h2><div>{TIME} Nice tree</div>", False),
        (f"<article><h1>Oak</h1><article>{TIME} Nice tree</article></article>", False),
        (f"<h1>Trees</h1><ul><li>{TIME} Oak</ul>", False),
        (f"<h1>Trees</h1>{f'<div>{TIME} Oak</div>' * 3}", False),
    ],
)
def test_a_time_that_a_page_shows_is_its_first_date_if_it_is_its_own(project, site, body, is_its_own):
    site["/"] = body
    project.run()
    assert project.dates["/"] == ("2021-05-06T00:00:00+00:00" if is_its_own else None)


def test_a_date_in_the_future_goes_once_the_clock_is_mended(project, site, days_later):
    site["/"] = [page("old"), page("new")]
    project.run()
    days_later(400)
    project.run()
    days_later(-398)
    project.run()
    assert abs(read_date(project.dates["/"]) - time.time()) < 60


def test_a_redeploy_moves_the_date_of_no_document_but_one_with_other_bytes(project, site):
    site["/"] = page("home", *(f"/{n}.pdf" for n in range(8)))
    for night in 0, 1:
        for n in range(8):
            body = "%PDF" + " second edition" * night * (n == 3)
            site[f"/{n}.pdf"] = Answer(body, type="application/pdf", headers={"ETag": f'"{n}-{night}"'})
        project.run(sitemap={"documents": True})
    assert project.summary["changes"]["modified"] == [site.origin + "/3.pdf"]

import time

import pytest

from sitechart.core.dates import write_date
from tests.support.server import Answer, page, prose, redirect

URLSET = '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{}</urlset>'


@pytest.fixture
def audit(project, site):
    def run(*entries, code=4, wrap=URLSET):
        rows = (entry if isinstance(entry, tuple) else (entry, "") for entry in entries)
        body = "".join(f"<url><loc>{site.origin * (path[0] == '/')}{path}</loc>{more}</url>" for path, more in rows)
        site["/cms.xml"] = Answer(wrap.format(body), type="application/xml")
        project.run("--audit", site.origin + "/cms.xml", code=code)
        return findings(project)

    return run


def findings(project):
    real, project.data = project.data, project.data / "audit"
    found = {kind: [row[0] for row in project.issues(kind)] for kind in project.summary["audit"]}
    project.data = real
    return found


def lastmod(text):
    return f"<lastmod>{text}</lastmod>"


def test_each_kind_of_wrong_entry_and_what_is_lacking(project, site, audit):
    site.plain("/good", "/forgotten", "/orphan", "/closed")
    site["/"] = page("home", "/good", "/forgotten", "/moved", "/hidden", "/print", "/doc.pdf")
    site.update({"/robots.txt": "User-agent: *\nDisallow: /closed", "/moved": redirect("/good", 301)})
    site["/hidden"] = '<meta name="robots" content="noindex">' + page("hidden")
    site["/print"] = '<link rel="canonical" href="/good">' + page("/good")
    site["/doc.pdf"] = Answer(type="application/pdf")
    assert audit("/", "/good", "/dead", "/moved", "/hidden", "/closed", "/print", "/orphan", "/doc.pdf") == {
        "dead entry": ["/dead"],
        "redirected entry": ["/moved"],
        "noindex entry": ["/hidden"],
        "blocked entry": ["/closed"],
        "entry that is not canonical": ["/print"],
        "orphan entry": ["/orphan"],
        "missing page": ["/forgotten"],
    }
    assert "6 faults" in project.output
    assert "/forgotten" in (project.data / "audit/report.html").read_text()
    assert not project.sitemap.parent.exists()
    assert [file.name for file in project.data.iterdir()] == ["audit"]


def test_our_own_sitemap_passes_and_the_real_report_stays(project, site):
    site.update({"/": page("home", "/a", "/b?x=1&y=2"), "/a": page("a"), "/b?x=1&y=2": page("b")})
    project.run()
    before = (project.data / "report.html").read_bytes()
    project.run("--audit", str(project.sitemap))
    assert "nothing is wrong" in project.output
    assert (project.data / "report.html").read_bytes() == before


def test_a_sitemap_may_choose_another_of_a_pages_urls(site, audit):
    site.update({"/": page("home", "/a", "/copy"), "/a": page("a"), "/copy": page("a")})
    assert audit("/", "/copy", code=0) == {}
    assert audit("/", "/a", "/copy") == {"entry that is not canonical": ["/copy"]}


def test_dates_that_cannot_be_true(site, audit):
    site.plain("/a", "/b", "/c")
    site["/"] = page("home", "/a", "/b", "/c")
    site["/c"] = '<meta property="article:modified_time" content="2024-05-01">' + prose("c")
    dated = ("/", lastmod("2020-01-01")), ("/a", lastmod("2999-01-01")), ("/b", lastmod("1970-01-01"))
    assert audit(*dated, ("/c", lastmod("2021-01-01"))) == {"false date": ["/a", "/b", "/c"]}
    now = lastmod(write_date(int(time.time())))
    assert audit(*((path, now) for path in ("/", "/a", "/b", "/c"))) == {"false date": ["/", "/a", "/b", "/c"]}


@pytest.mark.parametrize(
    ("entries", "wrap", "said"),
    [
        (["/", "/"], URLSET, "2 times"),
        ([("/", lastmod("1.3.2024"))], URLSET, "is no date"),
        ([("/", "<priority>2</priority>")], URLSET, "is no priority"),
        ([("/", "<changefreq>often</changefreq>")], URLSET, "is no changefreq"),
        (["/", "https://elsewhere.test/"], URLSET, "another site"),
        (["/", "?"], URLSET, "not a whole"),
        (["/"], "<urlset>{}</urlset>", "namespace"),
        (["/"], '\n<?xml version="1.0"?>' + URLSET, "white space"),
        (["/"], URLSET[:-3], "well-formed"),
    ],
)
def test_breaches_of_the_protocol(project, site, audit, entries, wrap, said):
    site.plain("/")
    assert "breach of the protocol" in audit(*entries, wrap=wrap)
    assert said in project.output


def test_old_urls_are_followed_from_their_old_host(project, site, other, tmp_path):
    site.plain("/", "/new", "/same")
    other.update({"/old": redirect(site.origin + "/new", 301), "/lost": redirect(site.origin + "/nowhere", 301)})
    other.update({"/for-now": redirect(site.origin + "/new"), "/shop/hat": redirect(site.origin + "/", 301)})
    old = tmp_path / "old urls.csv"
    old.write_text(f"Title;Address\r\nOld;{other.origin}/old\r\nSame;/same\r\n", encoding="utf-8-sig")
    project.run("--audit", str(old))
    assert f"{other.origin}/old: it leads to {site.origin}/new (301)" in project.output
    old.write_text("\n".join(other.origin + path for path in ("/old", "/lost", "/for-now", "/shop/hat", "/gone")))
    project.run("--audit", str(old), code=4)
    assert {kind: [url.removeprefix(other.origin) for url in found] for kind, found in findings(project).items()} == {
        "dead entry": ["/gone", "/lost"],
        "redirected entry": ["/for-now", "/shop/hat"],
        "moved": ["/old"],
    }


def test_a_sitemap_that_cannot_be_read_ends_the_audit_before_the_crawl(project, site):
    project.run("--audit", "no-such.xml", code=2)
    assert "no-such.xml" in project.output
    project.run("--audit", site.origin + "/none.xml", code=1)
    assert "404" in project.output
    assert "/" not in site.asked


def test_strict_names_broken_links_and_counts_warnings(project, site):
    site.update({"/": page("home", "/a", "/gone"), "/a": page("a")})
    assert project.run("--strict", "-q", code=4) == ["/", "/a"]
    assert f"/gone, on {site.origin}/" in project.output
    site.plain("/gone")
    project.run("--strict", "-q")
    assert project.output == ""
    project.run("--strict", code=4, crawl={"seed_sitemaps": site.origin + "/none.xml"})
    assert "0 broken links and 1 warning" in project.output


def test_a_dry_run_writes_its_report_apart(project, site):
    site.update({"/": page("home", "/gone")})
    project.run("--dry-run")
    assert [file.name for file in project.data.iterdir()] == ["dry-run"]
    assert "/gone" in (project.data / "dry-run/report.html").read_text()


VIDEO = "<v:thumbnail_loc>@/t.jpg</v:thumbnail_loc><v:title>T</v:title><v:description>D</v:description>"


@pytest.mark.parametrize(
    ("extension", "said"),
    [
        ("<image:image><image:loc>@/a.jpg</image:loc></image:image>", 'does not declare the prefix "image"'),
        ('<video:video xmlns:video="v"/>', 'the namespace of "video" is not'),
        ("<v:image><v:loc>a.jpg</v:loc></v:image>", "no whole http(s) URL"),
        ('<v:link rel="alternate" hreflang="en-UK" href="@/"/>', '"en-UK" is no code'),
        ('<v:link rel="alternate" hreflang="de" href="@/de"/>', "do not name the page itself"),
        (f"<v:video>{VIDEO}</v:video>", "lacks its content_loc or player_loc"),
        (f"<v:video>{VIDEO}<v:player_loc>@/p</v:player_loc><v:duration>0</v:duration></v:video>", "duration"),
        ("<v:news><v:title>T</v:title></v:news>", "lacks its publication, publication_date"),
        ('<v:link rel="alternate" hreflang="zh-Hant-TW" href="@/"/>', "nothing is wrong"),
    ],
)
def test_extensions_are_checked(project, site, extension, said):
    site.plain("/")
    text = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:v="v"><url><loc>@/</loc>{extension}</url></urlset>'
    (file := project.folder / "sitemap.xml").write_text(text.replace("@", site.origin))
    project.run("--audit", str(file), code=0 if "nothing" in said else 4)
    assert said in project.output


def test_a_document_that_is_noindex_is_a_fault(project, site):
    site.update({"/": page("home"), "/a.pdf": Answer(type="application/pdf", headers={"X-Robots-Tag": "noindex"})})
    (file := project.folder / "sitemap.txt").write_text(f"{site.origin}/\n{site.origin}/a.pdf")
    project.run("--audit", str(file), code=4)
    assert project.output.count("noindex entry: 1") == 1


def test_a_list_without_a_url_is_an_error(project, site):
    (file := project.folder / "old.csv").write_text("# Landing pages\n")
    project.run("--audit", str(file), code=2)
    assert "it holds no URL" in project.output


def test_our_own_sitemap_passes_after_a_night_that_dated_every_page(project, site):
    for night in "one", "two":
        site.update({f"/{n}": page(f"{n} {night}") for n in range(4)})
        site["/"] = page(night, *(f"/{n}" for n in range(4)))
        project.run()
    assert all(project.dates.values())
    project.run("--audit", str(project.sitemap))


def test_the_parts_of_an_index_on_disk_are_read_from_its_folder(project, site):
    site["/"] = page("home", "/jobs/welder", "/about")
    site.plain("/jobs/welder", "/about")
    project.run(sitemap={"sections": [{"name": "jobs", "pattern": "/jobs/"}]})
    site["/about"] = Answer(status=410)
    project.run("--audit", str(project.sitemap), code=4)
    assert findings(project) == {"dead entry": ["/about"]}

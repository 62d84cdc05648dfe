import gzip
import os
import tempfile
import xml.etree.ElementTree as ET
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitechart import sitemap
from sitechart.core import urls
from sitechart.core.files import Staging
from sitechart.core.records import Entry
from sitechart.core.text import one_line
from sitechart.settings import Settings
from tests.support.project import read_entries
from tests.support.server import links, page
from tests.support.sites import with_every_extension
from tests.support.strategies import hrefs


def write(path, entries):
    with closing(Staging()) as staging:
        sitemap.write_sitemaps(entries, Settings.from_env(sitemap={"path": path, "lastmod": "off"}).sitemap, staging)
        staging.swap_in()
    return staging


def urlset(*locations):
    return f"<urlset>{''.join(f'<url><loc>{each}</loc></url>' for each in locations)}</urlset>"


def test_past_50000_urls_it_is_an_index_and_a_new_page_rewrites_one_part(tmp_path):
    path, names = tmp_path / "sitemap.xml", sorted(f"https://a.test/{n}" for n in range(130_000))
    assert write(path, map(Entry, names[:50_000])).targets == [path]
    *parts, last = write(path, map(Entry, names)).targets
    assert last == path
    assert [loc for loc, _ in read_entries(path)] == names
    assert max(len(read_entries(part)) for part in parts) <= 50_000
    assert len(write(path, map(Entry, sorted([*names, "https://a.test/0-new"]))).changed) == 1


@given(st.lists(st.tuples(hrefs, st.text(max_size=30)), min_size=1, max_size=30))
def test_any_urls_give_well_formed_files_within_the_limits(pages):
    titles = {urls.resolve("./" + href, "https://a.test/"): one_line(title) for href, title in pages}
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(sitemap, "MAX_URLS", 7)
        patch.setattr(sitemap, "MAX_BYTES", 1500)
        entries = [Entry(url, videos=[{"title": titles[url]}]) for url in sorted(titles)]
        *parts, path = write(Path(folder, "sitemap.xml"), entries).targets
        assert [loc for loc, _ in read_entries(path)] == sorted(titles)
        assert all(len(read_entries(file)) <= 7 and file.stat().st_size < 1500 + 250 for file in parts or [path])


def test_parts_come_and_go_and_no_other_file_is_touched(project, site, monkeypatch):
    monkeypatch.setattr(sitemap, "MAX_URLS", 4)
    site.update({"/": links(*(f"/p/{n}" for n in range(20))), "/p/*": lambda hit: page(hit.target)})
    project.sitemap = project.folder / "www/map.xml.gz"
    umask = os.umask(0o077)
    try:
        assert len(project.run(sitemap={"path": "www/map.xml.gz", "base_url": "https://cdn.test/maps/"})) == 21
    finally:
        os.umask(umask)
    folder = project.sitemap.parent
    assert {file.stat().st_mode & 0o777 for file in folder.iterdir()} == {0o644}
    assert (folder.stat().st_mode & 0o777, project.data.stat().st_mode & 0o777) == (0o755, 0o700)
    assert b"<loc>https://cdn.test/maps/map-part-" in gzip.decompress(project.sitemap.read_bytes())
    (folder / "map-mine.xml.gz").touch()
    project.run()
    assert project.summary["files_written"] == []
    site["/"] = page("home")
    project.run("--force")
    assert sorted(file.name for file in folder.iterdir()) == ["map-mine.xml.gz", "map.xml.gz"]


def test_named_sections_get_files_of_their_own(project, site):
    site.update({"/": page("home", "/jobs/1", "/about"), "/jobs/1": page("job"), "/about": page("about")})
    sections = [
        {"name": "jobs", "pattern": "/jobs/", "changefreq": "daily", "priority": 0.8},
        {"pattern": "about", "priority": 0},
    ]
    assert project.run(sitemap={"sections": sections}) == ["/", "/about", "/jobs/1"]
    assert (
        "<changefreq>daily</changefreq><priority>0.8</priority>"
        in project.sitemap.with_name("sitemap-jobs.xml").read_text()
    )
    assert "<priority>0.0</priority>" in project.sitemap.with_name("sitemap-pages.xml").read_text()


def test_each_extension_is_written_as_its_schema_asks(project, site, days_later):
    assert with_every_extension(project, site) == ["/", "/a.pdf", "/fr", "/old", "/today"]
    home = ET.fromstring(project.sitemap.read_text().replace(site.origin, ""))[0]
    assert [each.text for each in home.findall("{*}image/{*}loc")] == [
        "/lazy.jpg",
        "/w_2,h_1/l.jpg",
        "/p.webp",
        "https://cdn.test/i?b=1&a=2",
    ]
    assert {each.get("hreflang"): each.get("href") for each in home.findall("{*}link")} == {"en": "/", "fr": "/fr"}
    title = "K&" + "n" * 98
    assert [[each.text for each in video] for video in home.findall("{*}video")] == [
        ["/t.jpg", title, title, "/e?a=1&b=2", "90", "2024-01-02T00:00:00+00:00"],
        ["/v.jpg", "home", "home", "/v.mp4"],
    ]
    news = project.sitemap.with_name("sitemap-news.xml")
    (entry,) = ET.parse(news).getroot()
    assert [entry.findtext(f".//{{*}}{name}") for name in ("loc", "name", "language", "title")] == [
        site.origin + "/today",
        "Post",
        "de",
        "Today",
    ]
    days_later(2)
    project.run()
    assert not news.exists()


A = "https://a.test/a"


@pytest.mark.parametrize(
    "data",
    [
        f"\ufeff\n\n<?xml version='1.0'?><s:urlset xmlns:s='x'><s:url><s:loc>\n <![CDATA[{A}]]> </s:loc></s:url></s:urlset>".encode(),
        urlset(A)
        .replace("</url>", "<image:image><image:loc>https://a.test/i</image:loc></image:image></url>")
        .encode(),
        urlset(A).encode("utf-16"),
        gzip.compress(urlset(A).encode()),
        f"\ufeff{A} \r\n\r\n".encode(),
        f"{A}\r\n".encode("utf-16"),
        f"<rss><channel><link>https://a.test/</link><item><link>{A}</link></item></channel></rss>".encode(),
        f'<feed><link href="https://a.test/"/><entry><link rel="edit" href="x"/><link href="{A}"/></entry></feed>'.encode(),
    ],
    ids=["as people save it", "extension", "UTF-16", "gzip", "text", "UTF-16 text", "RSS", "Atom"],
)
def test_formats_that_are_read(data):
    assert [each[:3] for each in sitemap.read_sitemap(data)] == [(A, False, "")]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'<!DOCTYPE urlset [<!ENTITY a "b">]><urlset/>', "DTD"),
        (b"<!DOCTYPE html><p>", "HTML page"),
        (b"<urlset><url>", "well-formed"),
        (gzip.compress(b"<urlset/>")[:-6], "gzip"),
        (gzip.compress(b" " * 10_000_000) * 50, "larger"),
        (b"about us\n", "line 1"),
        (b"\n", "empty"),
    ],
    ids=["DTD", "HTML", "cut XML", "cut gzip", "bomb", "no URL", "empty"],
)
def test_files_that_are_refused(data, cause):
    with pytest.raises(ValueError, match=cause):
        list(sitemap.read_sitemap(data))


def test_an_index_without_loc_elements_is_read():
    assert list(sitemap.read_sitemap(f"<sitemapindex><sitemap>\n{A}</sitemap></sitemapindex>".encode())) == [
        (A, True, "", {})
    ]

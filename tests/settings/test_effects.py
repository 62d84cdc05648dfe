"""Each setting, changed alone, changes what a run does or says."""

import re
import shutil
import sys
import time
from dataclasses import fields

import pytest

from sitechart.core.dates import write_date
from sitechart.settings.tables import TABLES
from tests.support.project import Project
from tests.support.scripts import article
from tests.support.server import Answer, page, prose
from tests.support.sites import JANUARY

OTHER_VALUES = {
    "crawl": {
        "start_urls": "https://site.test/a",
        "allowed_hosts": "blog.site.test",
        "allow_subdomains": True,
        "include": "/a",
        "exclude": "/a",
        "keep": "/copy",
        "drop_params": "x",
        "follow_nofollow": True,
        "seed_sitemaps": "https://site.test/seeds.txt",
        "ignore_selectors": "p",
        "workers": 1,
        "max_pages": 2,
        "max_depth": 0,
        "max_queue": 1,
        "max_time": 0.001,
    },
    "fetch": {
        "user_agent": "other",
        "delay": 0.03,
        "timeout": 0.1,
        "retries": 1,
        "max_bytes": 100,
        "obey_robots": False,
        "allow_private": [],
        "ca_bundle": "config.toml",
        "headers": {"Cookie": "a=b"},
        "proxy": "{other}",
    },
    "browser": {
        "mode": "always",
        "workers": 2,
        "timeout": 0.05,
        "settle": 0,
        "max_expansions": 0,
        "more_selectors": "#odd",
        "render_urls": "/a",
        "binary": "no-such-chrome",
        "driver": "no-such-driver",
        "remote_url": "{other}/no-grid",
    },
    "sitemap": {
        "path": "elsewhere/sitemap.xml",
        "base_url": "https://site.test/maps/",
        "max_shrink": 0,
        "keep_failing": 0,
        "lastmod": "off",
        "read_by": "bingbot",
        "skip_selectors": "img",
        "list_private": True,
        "images": True,
        "videos": True,
        "hreflang": True,
        "news": True,
        "documents": True,
        "sections": [{"name": "a", "pattern": "/a"}],
        "indexnow_endpoint": "{other}/missing",
        "on_change": [sys.executable, "-c", "raise SystemExit(1)"],
    },
    "data": {"dir": "elsewhere"},
}
MORE = [f"/more/{n}" for n in range(40)]


def test_every_setting_has_another_value():
    declared = {name: {each.name for each in fields(kind)} for name, kind in TABLES.items() if isinstance(kind, type)}
    assert {name: set(keys) for name, keys in OTHER_VALUES.items()} == declared


def build(site, other, with_scripts):
    """A site on which every setting has something to act on."""
    head = f'<meta property="article:published_time" content="{write_date(int(time.time()) - 3600)}">'
    head += '<link rel="alternate" hreflang="en" href="/"><link rel="alternate" hreflang="fr" href="/a">'
    body = '<img src="/i.png"><video poster="/i.png" src="/v.mp4"></video><a rel="nofollow" href="/n">n</a>'
    site["/a/copy"] = page("/a")
    targets = [
        "/a",
        "/a/copy",
        "/a?x=1",
        "/slow/1",
        *MORE,
        "/slow/2",
        "/closed",
        "/shy",
        "/private",
        "/d.pdf",
        "/flaky",
    ]
    site["/"] = (
        head
        + page("home", *targets, other.origin, "https://blog.site.test/", *["/app/1", "/app/2"] * with_scripts)
        + body
    )
    site["/*"] = lambda hit: Answer(page(hit.target), headers={"Last-Modified": JANUARY})
    site["/slow/*"] = lambda hit: Answer(page(hit.target), delay=0.6 if "1" in hit.target else 0)
    site["/private"] = lambda hit: page("mine") if hit.headers["Cookie"] else Answer(status=401)
    site["/shy"] = '<meta name="googlebot" content="noindex">' + prose("shy")
    site.update({"/robots.txt": "User-agent: *\nDisallow: /closed", "/seeds.txt": "https://site.test/orphan"})
    site.update({"/d.pdf": Answer(type="application/pdf"), "/flaky": Answer(status=500), "/gone/*": Answer(status=404)})
    site["/sitechart-*"] = Answer(status=404)
    code = """b.onclick = () => { add(link(1)); b.remove() }; odd.onclick = () => add(link(2));
        get('wait'); setTimeout(() => add(link(3)), 1000)"""
    site["/app/*"] = article("app", code, '<button id="b">View more</button><button id="odd">Odd</button>')
    site["/wait"] = Answer(delay=0.3)


def observe(folder, site, other, table, changed):
    """All that a run shows, with times reduced to whether two requests overlapped."""
    shutil.rmtree(folder, ignore_errors=True)
    project = Project(folder, "https://site.test")
    project.sitemap.parent.mkdir()
    earlier = ["/flaky", *MORE, *(f"/gone/{n}" for n in range(12))]
    locations = "".join(f"<url><loc>{project.origin}{path}</loc></url>" for path in earlier)
    project.sitemap.write_text(f"<urlset>{locations}</urlset>")
    origins = {project.origin: site.origin, "https://blog.site.test": "."}
    project.set(crawl={"start_urls": project.origin, "allowed_hosts": "127.0.0.3"}, origins=origins)
    project.set(
        browser={"mode": "auto" if table == "browser" else "never"}, sitemap={"indexnow_endpoint": other.origin}
    )
    site.log.clear()
    project.run(code=(0, 1, 2), **{table: changed})
    pairs = [(site.hits("/slow/1")[:1] + site.hits("/slow/2"), 0.55), (site.hits("/wait"), 0.9)]
    overlaps = [len(hits) > 1 and hits[1].at - hits[0].at < seconds for hits, seconds in pairs]
    files = {file.relative_to(folder): file.read_text() for file in folder.glob("*/sitemap*.xml")}
    hashes = (
        {path: each["content_hash"] for path, each in project.records.items()}
        if any(project.data.glob("*.jsonl"))
        else {}
    )
    requests = {(hit.target, hit.headers["User-Agent"], site.asked.count(hit.target)) for hit in site.log}
    return re.sub(r"in [\d.]+ s", "", project.output), files, hashes, requests, overlaps


@pytest.mark.parametrize("table", OTHER_VALUES)
def test_each_setting_has_an_effect(tmp_path, site, other, monkeypatch, table):
    if table == "sitemap":
        monkeypatch.setenv("SITECHART_COOKIE", "session=cookie-77b2e0")
        monkeypatch.setenv("SITECHART_INDEXNOW_KEY", "key-0123456789")
    build(site, other, with_scripts=table == "browser")
    other.plain("/")
    usual = observe(tmp_path / "project", site, other, table, {})
    assert observe(tmp_path / "project", site, other, table, {})[:-1] == usual[:-1]
    for key, value in OTHER_VALUES[table].items():
        value = value.format(other=other.origin) if isinstance(value, str) else value
        assert observe(tmp_path / "project", site, other, table, {key: value}) != usual, key

"""The listed pages as sitemap entries, in order."""

import json
import time
from collections.abc import Iterator

from sitechart import urls
from sitechart.dates import write_date
from sitechart.files import safe_name
from sitechart.lastmod import FIRST_SIGHT
from sitechart.listing import LISTED
from sitechart.records import Entry
from sitechart.settings import Sitemap
from sitechart.state import State

_NEWS_SECONDS, _MAX_NEWS = 2 * 86400, 1000


def entries(state: State, settings: Sitemap, home: str) -> Iterator[Entry]:
    home = _main_host(state, home)
    files: dict[str, str] = {}
    query = f"SELECT url, lastmod, lastmod_source, alternates, images, videos FROM {LISTED} ORDER BY url"
    for url, lastmod, source, alternates, images, videos in state.db.execute(query):
        if (authority := urls.authority(url)) not in files:
            is_only_another_port = urls.host(url) == urls.host(f"https://{home}/")
            files[authority] = (
                "" if authority == home else safe_name(authority if is_only_another_port else urls.host(url))
            )
        section = (
            next((each for each in settings.sections if each.pattern.search(url)), None) if settings.sections else None
        )
        hides_date = settings.lastmod == "off" or (settings.lastmod == "known" and source == FIRST_SIGHT)
        yield Entry(
            url,
            files[authority],
            section.name if section and section.name != "pages" else "",
            "" if hides_date else write_date(lastmod),
            (section and section.changefreq) or "",
            f"{section.priority:.2f}".removesuffix("0") if section and section.priority is not None else "",
            _versions(state, url, json.loads(alternates)) if settings.hreflang and alternates else {},
            json.loads(images) if settings.images and images else (),
            json.loads(videos) if settings.videos and videos else (),
        )
    if settings.news:
        yield from _news(state, home)


def _main_host(state: State, home: str) -> str:
    """If the start URL's host has no page, another takes its file, which would otherwise stay as it was."""
    for prefix in f"https://{home}/", f"http://{home}/", "":
        if url := state.value(f"SELECT url FROM {LISTED} AND url >= ? AND url < ? LIMIT 1", prefix, prefix + "\x7f"):
            return urls.authority(url)
    return home


def _versions(state: State, url: str, alternates: dict[str, str]) -> dict[str, str]:
    """Only pages that are listed, and the page itself among them, if need be by the name that another gives it."""
    versions = {}
    for language, target in alternates.items():
        query = f"SELECT alternates FROM {LISTED} AND url = ?"
        if (theirs := state.value(query, target)) is None:
            theirs = state.value(query, target := state.landing(target))
        if theirs is not None:
            versions[language] = target
            if url not in alternates.values():
                versions |= {name: url for name, named in json.loads(theirs or "{}").items() if named == url}
    return dict(sorted(versions.items())) if url in versions.values() and len(set(versions.values())) > 1 else {}


def _news(state: State, home: str) -> Iterator[Entry]:
    now = int(time.time())
    recent = state.db.execute(
        f"SELECT url, news, json_extract(nullif(news, ''), '$.publication_date') AS date FROM {LISTED}"
        " AND date BETWEEN ? AND ? AND instr(url, '://' || ? || '/') IN (5, 6) ORDER BY date DESC, url LIMIT ?",
        (write_date(now - _NEWS_SECONDS), write_date(now + 86400), home, _MAX_NEWS),
    )
    for url, news, _ in sorted(recent):
        yield Entry(url, "news", news=json.loads(news))

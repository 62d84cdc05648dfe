"""The listed pages as sitemap entries, in order."""

import json
import time
from collections.abc import Iterator

from sitechart.core import urls
from sitechart.core.dates import write_date
from sitechart.core.files import safe_name
from sitechart.core.records import Entry
from sitechart.crawl.lastmod import FIRST_SIGHT
from sitechart.listing.audience import Audience
from sitechart.listing.verdicts import LISTED
from sitechart.settings.tables import Sitemap
from sitechart.store.state import State

_NEWS_SECONDS, _MAX_NEWS = 2 * 86400, 1000


def entries(state: State, settings: Sitemap, home: str, audience: Audience) -> Iterator[Entry]:
    home = _main_host(state, home)
    files: dict[str, str] = {}
    query = f"SELECT url, lastmod, lastmod_source, alternates, images, videos FROM {LISTED} ORDER BY url"
    for url, lastmod, source, alternates, images, videos in state.db.execute(query):
        if (authority := urls.authority(url)) not in files:
            is_only_another_port = urls.host(url) == urls.host(f"https://{home}/")
            files[authority] = (
                "" if authority == home else safe_name(authority if is_only_another_port else urls.host(url))
            )
        section = next((each for each in settings.sections if urls.matches(each.pattern, url)), None)
        hides_date = settings.lastmod == "off" or (settings.lastmod == "known" and source == FIRST_SIGHT)
        yield Entry(
            url,
            files[authority],
            section.name if section and section.name != "pages" else "",
            "" if hides_date else write_date(lastmod),
            (section and section.changefreq) or "",
            f"{section.priority:.2f}".removesuffix("0") if section and section.priority is not None else "",
            _versions(state, url, json.loads(alternates)) if settings.hreflang and alternates else {},
            _images(json.loads(images), audience) if settings.images and images else (),
            _videos(json.loads(videos), audience) if settings.videos and videos else (),
        )
    if settings.news:
        yield from (entry for entry in _news(state, home) if audience.may_show(entry.url, "news"))


def _images(images: list[str], audience: Audience) -> list[str]:
    return [image for image in images if audience.may_show(image, "image")]


def _videos(videos: list[dict[str, str]], audience: Audience) -> list[dict[str, str]]:
    return [
        video
        for video in videos
        if all(audience.may_show(url, "video") for name, url in video.items() if name.endswith("_loc"))
    ]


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
        if listed := _listed_as(state, target) or _listed_as(state, state.landing(target)):
            target, theirs = listed
            versions[language] = target
            if url not in alternates.values():
                versions |= {name: url for name, named in json.loads(theirs or "{}").items() if named == url}
    return dict(sorted(versions.items())) if url in versions.values() and len(set(versions.values())) > 1 else {}


def _listed_as(state: State, url: str) -> tuple[str, str] | None:
    """The spelling under which a page is listed, and its alternates."""
    query = f"SELECT url, alternates FROM {LISTED} AND id IN (SELECT id FROM urls WHERE url = ?1 OR key = ?1)"
    row: tuple[str, str] | None = state.db.execute(query, (urls.key(url),)).fetchone()
    return row


def _news(state: State, home: str) -> Iterator[Entry]:
    now = int(time.time())
    recent = state.db.execute(
        f"SELECT url, news, json_extract(nullif(news, ''), '$.publication_date') AS date FROM {LISTED}"
        " AND date BETWEEN ? AND ? AND instr(url, '://' || ? || '/') IN (5, 6) ORDER BY date DESC, url LIMIT ?",
        (write_date(now - _NEWS_SECONDS), write_date(now + 86400), home, _MAX_NEWS),
    )
    for url, news, _ in sorted(recent):
        yield Entry(url, "news", news=json.loads(news))

"""Where an audited sitemap breaks the protocol, and which of its dates cannot be true."""

import re
from collections.abc import Iterator

from sitechart.core import urls
from sitechart.core.dates import EARLIEST, read_date, write_date
from sitechart.core.languages import is_hreflang
from sitechart.core.records import Location, Visit
from sitechart.crawl.scope import Scope
from sitechart.crawl.sitemap_files import SitemapFile
from sitechart.html.media import MAX_DURATION, MAX_IMAGES
from sitechart.sitemap import MAX_URLS
from sitechart.store.auditing import Audited

_W3C_DATE = re.compile(r"\d{4}(?:-\d\d(?:-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d))?)?)?")
_DAY = 86400  # the slack for time zones, and for dates without a time


def breaches_of_file(file: SitemapFile) -> Iterator[str]:
    yield from file.breaches
    if file.error:
        yield f"it could not be read in full: {file.error}"
    elif not (file.pages or file.parts):
        yield "it has no entries"
    if len(file.pages) + len(file.parts) > MAX_URLS:
        yield f"it has more than {MAX_URLS:,} entries"
    if file.nesting and file.parts:
        yield "it is an index inside an index"


def breaches_of_entry(entry: Location, url: str | None, scope: Scope) -> Iterator[str]:
    if not url or not entry.url.lower().startswith(("http://", "https://")):
        yield "it is not a whole http(s) URL"
    elif url not in scope:
        yield "it is on another site"
    elif len(entry.url) > urls.MAX_LENGTH:
        yield f"it has more than {urls.MAX_LENGTH:,} characters"
    elif "#" in entry.url:
        yield "it has a fragment, which search engines drop"
    elif " " in entry.url or not entry.url.isascii():
        yield f"it is not escaped, as in {url}"
    is_a_date = _W3C_DATE.fullmatch(entry.lastmod) and (len(entry.lastmod) < 10 or read_date(entry.lastmod))
    if entry.lastmod and not is_a_date:
        yield f'its lastmod, "{entry.lastmod[:40]}", is no date such as 2026-03-01 or 2026-03-01T09:30:00+00:00'
    yield from _breaches_of_extensions(entry)


def _breaches_of_extensions(entry: Location) -> Iterator[str]:
    """By Google's documents for each."""
    versions, images, videos = (entry.extensions.get(name, {}) for name in ("hreflang", "images", "videos"))
    for code in versions:
        if not is_hreflang(code):
            yield f'its hreflang "{code[:40]}" is no code such as en, en-GB or x-default'
    if versions and urls.resolve(entry.url) not in map(urls.resolve, versions.values()):
        yield "its hreflang links do not name the page itself"
    if len(images) > MAX_IMAGES:
        yield f"it has more than {MAX_IMAGES:,} images"
    addresses = [*versions.values(), *(image.get("loc", "") for image in images)]
    addresses += [url for video in videos for name, url in video.items() if name.endswith("_loc")]
    if not all(map(urls.resolve, addresses)):
        yield "an image, video or translation has no whole http(s) URL"
    for video in videos:
        lacking = [name for name in ("thumbnail_loc", "title", "description") if not video.get(name)]
        lacking += [] if video.get("content_loc") or video.get("player_loc") else ["content_loc or player_loc"]
        if lacking:
            yield f"a video lacks its {', '.join(lacking)}"
        if entry.url in (video.get("content_loc"), video.get("player_loc")):
            yield "a video's file or player is the page itself"
        if not ((seconds := video.get("duration", "1")).isdecimal() and 0 < float(seconds) <= MAX_DURATION):
            yield f"a video's duration is not from 1 to {MAX_DURATION:,} seconds"
    for article in entry.extensions.get("news", ()):
        if lacking := [name for name in ("publication", "publication_date", "title") if name not in article]:
            yield f"its news entry lacks its {', '.join(lacking)}"


def why_false(entry: Audited, visit: Visit, now: int) -> str:
    if not (date := read_date(entry.lastmod)):
        return ""
    if date > now + _DAY:
        return f"{entry.lastmod} is in the future"
    if date < EARLIEST:
        return f"{entry.lastmod} is older than the web"
    if not visit.page:
        return ""
    declared = visit.page.modified if visit.page.modified < visit.fetched_at - _DAY else 0
    if declared > date + _DAY:
        return f"{entry.lastmod}, but the page says that it changed on {write_date(declared)[:10]}"
    is_borne_out = any(abs(date - other) <= _DAY for other in (visit.page.modified, read_date(visit.last_modified)))
    if entry.is_stamped and not is_borne_out:
        return f"{entry.lastmod}, like nearly all: the time of a run, not of a change"
    return ""

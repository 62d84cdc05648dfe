"""Where an audited sitemap breaks the protocol, and which of its dates cannot be true."""

import re
from collections.abc import Iterator

from sitechart.core import urls
from sitechart.core.dates import EARLIEST, read_date, write_date
from sitechart.core.records import Location, Visit
from sitechart.crawl.scope import Scope
from sitechart.crawl.sitemap_files import SitemapFile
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
    if entry.lastmod and not (
        _W3C_DATE.fullmatch(entry.lastmod) and (len(entry.lastmod) < 10 or read_date(entry.lastmod))
    ):
        yield f'its lastmod, "{entry.lastmod[:40]}", is no date such as 2026-03-01 or 2026-03-01T09:30:00+00:00'


def why_false(entry: Audited, visit: Visit | None, now: int) -> str:
    if not (date := read_date(entry.lastmod)):
        return ""
    if date > now + _DAY:
        return f"{entry.lastmod} is in the future"
    if date < EARLIEST:
        return f"{entry.lastmod} is older than the web"
    if not (visit and visit.page):
        return ""
    declared = visit.page.modified if visit.page.modified < visit.fetched_at - _DAY else 0
    if declared > date + _DAY:
        return f"{entry.lastmod}, but the page says that it changed on {write_date(declared)[:10]}"
    is_borne_out = any(abs(date - other) <= _DAY for other in (visit.page.modified, read_date(visit.last_modified)))
    return (
        f"{entry.lastmod}, like nearly all: the time of a run, not of a change"
        if entry.is_stamped and not is_borne_out
        else ""
    )

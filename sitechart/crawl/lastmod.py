"""When a page last changed in a way that a reader would see."""

from sitechart.core.dates import EARLIEST, read_date
from sitechart.core.records import Page, Visit
from sitechart.net.validators import CLOCK_ECHO

DECLARED = "the date that the page declares"
HEADER = "its Last-Modified header"
FIRST_SIGHT = "the time when it was first seen"
NOTICED = "the time when a change was first seen"


def dated(visit: Visit, page: Page, before: Visit | None) -> Visit:
    before = before if before and before.page and before.page.fingerprint else None
    known = before.lastmod if before else 0
    if before and _fingerprints_agree(before, visit):
        return visit._replace(lastmod=known, lastmod_source=before.lastmod_source)
    is_change = before is not None
    for date, source in (page.modified, DECLARED), (read_date(visit.last_modified), HEADER):
        if max(known, EARLIEST) < date <= visit.fetched_at - (CLOCK_ECHO if source == DECLARED else 0):
            return visit._replace(lastmod=date, lastmod_source=source, changed=is_change)
    return visit._replace(
        lastmod=visit.fetched_at, lastmod_source=NOTICED if is_change else FIRST_SIGHT, changed=is_change
    )


def _fingerprints_agree(before: Visit, now: Visit) -> bool:
    """Only like is compared with like. Where nothing is, no change is claimed."""
    if before.recipe.partition("/")[0] != now.recipe.partition("/")[0]:
        return True
    if before.rendering and now.rendering and now.rendering.is_the_page:
        return before.rendering.shown_fingerprint == now.rendering.shown_fingerprint
    return _served_fingerprint(before) == _served_fingerprint(now)


def _served_fingerprint(visit: Visit) -> str:
    return visit.rendering.served_fingerprint if visit.rendering else visit.page.fingerprint if visit.page else ""

"""A crawl that met a wall has not seen the site, and must not be published as if it had."""

from urllib.parse import unquote

from sitechart.core import urls
from sitechart.core.errors import SitechartError
from sitechart.core.reasons import Reason
from sitechart.core.records import CONSENT, FoundBy, Visit
from sitechart.crawl.following import CANARY
from sitechart.reports.stats import Stats
from sitechart.store.state import State

_PAGES_OF_A_WALL = 10  # with its terms, its privacy notice and so on
_LONGEST_WALL = 2000  # characters
_LEAST_REFUSED, _REFUSED_TO_STOP = 10, 60
_ADVICE = "Let sitechart's user agent through, or use [origins]. To publish what was seen, run again with --force"


def is_refused(visit: Visit) -> bool:
    return visit.status == 403 or visit.reason == Reason.CHALLENGE


def is_hopeless(refused: int, requested: int) -> bool:
    """Whether a first crawl should stop, since it will be withheld."""
    return refused >= _REFUSED_TO_STOP and refused > requested / 2


def check_for_walls(state: State, stats: Stats, is_first: bool) -> None:
    """On later nights, refused pages keep their entries."""
    if 0 < stats.listed <= _PAGES_OF_A_WALL and all(_is_walled(state, url) for url in stats.start_urls):
        raise SitechartError(
            f"the site shows a consent or sign-in wall in place of its pages, at {state.landing(stats.start_urls[0])}."
            f" {_ADVICE}"
        )
    refused, example = state.db.execute(
        "SELECT count(*), min(url || ': ' || v.detail) FROM visits v JOIN urls USING (id, url)"
        " WHERE (status IN (403, 429) OR reason IN (?, ?)) AND NOT doubts & ?",
        (Reason.CHALLENGE, Reason.HOST_DOWN, FoundBy.GUESS),
    ).fetchone()
    if is_first and refused >= _LEAST_REFUSED and refused > stats.listed:
        raise SitechartError(
            f"the server, or a firewall before it, refused most pages: {refused:,}, against {stats.listed:,} listed"
            f" (such as {example}). If they are private, add them to crawl.exclude. {_ADVICE}"
        )


def _is_walled(state: State, start: str) -> bool:
    first, last = state.visit(start), state.visit(state.landing(start))
    if not (first and last and last.page) or last.page.text_size > _LONGEST_WALL:
        return False
    made_up = state.visit(urls.folder(last.url) + CANARY)
    if first.status not in (302, 303, 307):  # then it must be served at any address
        is_everywhere = made_up and made_up.page and made_up.page.wording == last.page.wording
        return bool(is_everywhere) and last.page.wall == CONSENT
    place, _, query = last.url.partition("?")
    way_back = {unquote(pair.partition("=")[2]) for pair in query.split("&")} & {start, urls.split(start)[1]}
    takes_all = made_up is not None and state.landing(made_up.url).partition("?")[0] == place
    signs = [bool(way_back), takes_all, last.page.wall == CONSENT, bool(last.page.wall) and len(last.page.links) <= 3]
    return sum(signs) >= 2

"""A crawl that met a wall has not seen the site, and must not be published as if it had."""

from urllib.parse import unquote

from sitechart.core import urls
from sitechart.core.errors import SitechartError
from sitechart.core.records import CONSENT
from sitechart.model.stock import CANARY
from sitechart.reports.stats import Stats
from sitechart.store.lifecycle import Store

_PAGES_OF_A_WALL = 10  # with its terms, its privacy notice and so on
_LONGEST_WALL = 2000  # characters
_LEAST_REFUSED = 10
_ADVICE = "Let sitechart's user agent through, or use [origins]. To publish what was seen, run again with --force"


def check_for_walls(store: Store, stats: Stats) -> None:
    """On later nights, refused pages keep their entries."""
    if 0 < stats.listed <= _PAGES_OF_A_WALL and all(_is_walled(store, url) for url in stats.start_urls):
        raise SitechartError(
            f"the site shows a consent or sign-in wall in place of its pages,"
            f" at {store.stage.landing(stats.start_urls[0])}. {_ADVICE}"
        )
    refused, example = store.findings.refused_by_server()
    if not store.ledger.has_pages() and refused >= _LEAST_REFUSED and refused > stats.listed:
        raise SitechartError(
            f"the server, or a firewall before it, refused most pages: {refused:,}, against {stats.listed:,} listed"
            f" (such as {example}). If they are private, add them to crawl.exclude. {_ADVICE}"
        )


def _is_walled(store: Store, start: str) -> bool:
    first, last = store.stage.visit(start), store.stage.visit(store.stage.landing(start))
    if not (first and last and last.page) or last.page.text_size > _LONGEST_WALL:
        return False
    made_up = store.stage.visit(urls.folder(last.url) + CANARY)
    if first.status not in (302, 303, 307):  # then it must be served at any address
        is_everywhere = made_up and made_up.page and made_up.page.not_found_hash == last.page.not_found_hash
        return bool(is_everywhere) and last.page.wall == CONSENT
    place, _, query = last.url.partition("?")
    way_back = {unquote(pair.partition("=")[2]) for pair in query.split("&")} & {start, urls.split(start)[1]}
    takes_all = made_up is not None and store.stage.landing(made_up.url).partition("?")[0] == place
    signs = [bool(way_back), takes_all, last.page.wall == CONSENT, bool(last.page.wall) and len(last.page.links) <= 3]
    return sum(signs) >= 2

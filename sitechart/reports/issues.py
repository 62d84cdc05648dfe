"""What an owner may want to fix, as rows for issues.csv and the report."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from sitechart.core.reasons import BROKEN, Reason, describe
from sitechart.core.records import FoundBy
from sitechart.listing.verdicts import LISTED
from sitechart.reports.stats import Stats
from sitechart.store.rows import unpack_links
from sitechart.store.state import AMONG, Stage, State

SLOW_SECONDS = 2.0
MAX_HOLDERS = 1000  # pages named for one broken link; a footer's would otherwise name them all
_HOPS_SHOWN = 5
_MAX_TRACED = 200_000  # broken links whose every holder is sought

BROKEN_LINK, REDIRECT, LEFT_OUT = "broken link", "redirect", "left out"
DUPLICATE_TITLE, MISSING_TITLE, SLOW, TRAP, ORPHAN = "duplicate title", "missing title", "slow page", "trap", "orphan"


class Issue(NamedTuple):
    kind: str
    url: str
    detail: str
    found_on: str = ""


def issues(state: State, stats: Stats) -> Iterator[Issue]:
    yield from _broken_links(state)
    for page, written in state.db.execute("SELECT url, malformed FROM visits WHERE malformed != '' ORDER BY +url"):
        yield from (Issue(BROKEN_LINK, href, "it is malformed, and names no URL", page) for href in json.loads(written))
    yield from _left_out(state)
    yield from _titles(state)
    db = state.db
    for url, seconds in db.execute(
        "SELECT url, seconds FROM visits WHERE seconds > ? AND links NOT NULL ORDER BY 2 DESC", (SLOW_SECONDS,)
    ):
        yield Issue(SLOW, url, f"{seconds:.1f} s to answer")
    for trap in stats.traps:
        yield Issue(TRAP, trap["example"], f"exclude = ['{trap['exclude']}']")
    seeded = "SELECT url FROM urls JOIN visits USING (id, url) WHERE doubts & ? AND id NOT IN (SELECT id FROM left_out)"
    for (url,) in db.execute(seeded, (FoundBy.SEEDED,)):
        yield Issue(ORPHAN, url, "in a seed sitemap, but no links lead to it from a start URL")


def _broken_links(state: State) -> Iterator[Issue]:
    """A row for each page that holds each broken link."""
    found = state.db.execute(
        "SELECT v.url, ifnull(l.reason, v.reason), ifnull(l.detail, v.detail), found_on"
        " FROM visits v JOIN urls u USING (id) LEFT JOIN left_out l USING (id)"
        f" WHERE ifnull(l.reason, v.reason) {AMONG} ORDER BY +v.url",
        (json.dumps(list(BROKEN)),),
    )
    traced = {row[0]: row for row in islice(found, _MAX_TRACED)}
    holders: Counter[str] = Counter()
    for page, packed in state.db.execute("SELECT url, links FROM visits WHERE link_count") if traced else ():
        for url in sorted(traced.keys() & unpack_links(packed)):
            holders[url] += 1
            if holders[url] <= MAX_HOLDERS:
                yield Issue(BROKEN_LINK, url, describe(*traced[url][1:3]), page)
    for url, reason, detail, found_on in chain(traced.values(), found):
        if url not in holders:  # such as the end of a redirect
            yield Issue(BROKEN_LINK, url, describe(reason, detail), found_on)


def _left_out(state: State) -> Iterator[Issue]:
    found = state.db.execute(
        "SELECT url, l.reason, l.detail, found_on FROM left_out l JOIN urls USING (id)"
        " WHERE NOT (doubts & :guess AND l.reason IN ('redirect', 'robots'))"
        " UNION ALL SELECT url, note, detail, found_on FROM urls WHERE stage = :refused AND NOT doubts & :guess",
        {"guess": FoundBy.GUESS, "refused": Stage.REFUSED},
    )
    for url, reason, detail, found_on in found:
        if reason == Reason.REDIRECT:
            hops = state.redirects_from(url)[1:]
            shown = hops if len(hops) <= _HOPS_SHOWN else [*hops[:_HOPS_SHOWN], "…"]
            yield Issue(REDIRECT, url, "→ " + " → ".join(shown), found_on)
        elif reason not in BROKEN and reason != Reason.WRONG_GUESS:
            yield Issue(LEFT_OUT, url, f"{reason}: {describe(reason, detail)}", found_on)


def _titles(state: State) -> Iterator[Issue]:
    repeated = f"SELECT title FROM {LISTED} AND fingerprint != '' GROUP BY title HAVING count(*) > 1 OR title = ''"
    for url, title in state.db.execute(
        f"SELECT url, title FROM {LISTED} AND fingerprint != '' AND title IN ({repeated}) ORDER BY title, url"
    ):
        yield Issue(DUPLICATE_TITLE, url, title) if title else Issue(MISSING_TITLE, url, "")

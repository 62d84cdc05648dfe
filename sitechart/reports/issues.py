"""What an owner may want to fix, as rows for issues.csv and the report."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from sitechart.core.reasons import BROKEN, Reason, describe
from sitechart.core.records import FoundBy
from sitechart.reports.stats import MOVED, UNCHECKED, UNLINKED, Stats
from sitechart.store.lifecycle import Store

SLOW_SECONDS = 2.0
MAX_HOLDERS = 1000  # pages named for one broken link; a footer's would otherwise name them all
_HOPS_SHOWN = 5
_MAX_TRACED = 200_000  # broken links whose every holder is sought

BROKEN_LINK, REDIRECT, LEFT_OUT = "broken link", "redirect", "left out"
DUPLICATE_TITLE, MISSING_TITLE, SLOW, ORPHAN = "duplicate title", "missing title", "slow page", "orphan"

# What an audit finds.
DEAD, REDIRECTED, NOINDEX, BLOCKED = "dead entry", "redirected entry", "noindex entry", "blocked entry"
NOT_CANONICAL, NO_PAGE = "entry that is not canonical", "entry that is no page"
MISSING, FALSE_DATE, BREACH = "missing page", "false date", "breach of the protocol"
AUDIT_KINDS = (  # in the order in which to mend them
    *(BREACH, DEAD, BLOCKED, NOINDEX, REDIRECTED, MISSING),
    *(NOT_CANONICAL, NO_PAGE, FALSE_DATE, UNLINKED, MOVED, UNCHECKED),
)


class Issue(NamedTuple):
    kind: str
    url: str
    detail: str
    found_on: str = ""


def issues(store: Store, stats: Stats) -> Iterator[Issue]:
    findings = store.findings
    for kind in stats.audit:
        yield from map(Issue._make, store.auditing.findings(kind))
    yield from broken_links(store)
    yield from _left_out(store)
    for url, title in findings.poor_titles():
        yield Issue(DUPLICATE_TITLE, url, title) if title else Issue(MISSING_TITLE, url, "")
    for url, seconds in findings.slower_than(SLOW_SECONDS):
        yield Issue(SLOW, url, f"{seconds:.1f} s to answer")
    if stats.audited:  # which has its own orphans
        return
    for url, found_by in findings.orphans():
        source = "listed before" if found_by == FoundBy.LEDGER else "in a seed sitemap"
        yield Issue(ORPHAN, url, f"{source}, but no links lead to it from a start URL")


def broken_links(store: Store) -> Iterator[Issue]:
    """A row for each page that holds each broken link."""
    found = store.findings.broken()
    traced = {row[0]: row for row in islice(found, _MAX_TRACED)}
    holders: Counter[str] = Counter()
    for page, url in store.findings.holders(set(traced)):
        holders[url] += 1
        if holders[url] <= MAX_HOLDERS:
            yield Issue(BROKEN_LINK, url, describe(*traced[url][1:3]), page)
    for url, reason, detail, found_on in chain(traced.values(), found):
        if url not in holders:  # such as the end of a redirect
            yield Issue(BROKEN_LINK, url, describe(reason, detail), found_on)
    for page, hrefs in store.findings.malformed():
        yield from (Issue(BROKEN_LINK, href, "it is malformed, and names no URL", page) for href in hrefs)


def _left_out(store: Store) -> Iterator[Issue]:
    for url, reason, detail, found_on in store.findings.not_listed():
        if reason == Reason.REDIRECT:
            hops = store.stage.redirects_from(url)[1:]
            shown = hops if len(hops) <= _HOPS_SHOWN else [*hops[:_HOPS_SHOWN], "…"]
            yield Issue(REDIRECT, url, "→ " + " → ".join(shown), found_on)
        elif reason not in BROKEN and reason != Reason.WRONG_GUESS:
            yield Issue(LEFT_OUT, url, f"{reason}: {describe(reason, detail)}", found_on)

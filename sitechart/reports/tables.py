"""The report's tables of what an owner may want to mend or to overrule."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NotRequired, TypedDict

from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.reports import issues
from sitechart.reports.issues import Issue
from sitechart.reports.patterns import exactly, like
from sitechart.reports.stats import Stats
from sitechart.store.lifecycle import Store

MOST_ROWS = 5000  # of each
_CLOSE_CALLS, _OF_ONE_KIND = 30, 3
_HEADS = {
    issues.BROKEN_LINK: ("Broken links", "Link", "Problem", "On page", "Pages that hold it"),
    issues.REDIRECT: ("Links that redirect", "Link", "Leads to", "On page"),
    issues.DUPLICATE_TITLE: ("Pages that share a title", "Page", "Title"),
    issues.MISSING_TITLE: ("Pages with no title", "Page"),
    issues.SLOW: ("Slow pages", "Page", "Time"),
    issues.ORPHAN: ("Pages that nothing links to", "Page", "Known as"),
}


class Table(TypedDict):
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    total: int
    about: NotRequired[str]


class IssueTables:
    """A row for each URL, however many pages hold it."""

    def __init__(self) -> None:
        self._rows: dict[str, dict[str, Issue]] = defaultdict(dict)
        self._holders: Counter[str] = Counter()  # of each broken link
        self._totals: Counter[str] = Counter()

    @property
    def broken_links(self) -> int:
        return self._totals[issues.BROKEN_LINK]

    def add(self, issue: Issue) -> None:
        if issue.kind == issues.BROKEN_LINK:
            self._holders[issue.url] += 1
            if self._holders[issue.url] > 1:
                return
        self._totals[issue.kind] += 1
        if self._totals[issue.kind] <= MOST_ROWS:
            self._rows[issue.kind][issue.url] = issue

    def tables(self, findings: bool) -> list[Table]:
        """Those of an audit and of broken links, or the lesser ones."""
        heads = {kind: (kind.capitalize(), "URL", "Finding", "In") for kind in issues.AUDIT_KINDS} | _HEADS
        tables = []
        for kind, (title, *columns) in heads.items():
            if self._totals[kind] and findings == (kind in (*issues.AUDIT_KINDS, issues.BROKEN_LINK)):
                rows = [[*issue[1:], self._holders[issue.url]][: len(columns)] for issue in self._rows[kind].values()]
                tables.append(Table(title=title, columns=columns, rows=rows, total=self._totals[kind]))
        return tables


def close_calls(store: Store) -> Iterator[Table]:
    seen: Counter[tuple[str, str]] = Counter()

    def is_among_the_first(url: str, reason: str) -> bool:
        seen[urls.shape(url), reason] += 1
        return seen[urls.shape(url), reason] <= _OF_ONE_KIND

    calls = (
        [url, title, Reason(reason).meaning, repeated, exactly(url)]
        for url, title, reason, repeated in store.fates.close_calls()
        if is_among_the_first(url, reason)
    )
    if rows := list(islice(calls, _CLOSE_CALLS)):
        about = "Of the pages that were left out for adding nothing, these are the likeliest to be real."
        columns = "Page", "Title", "Why", "It repeats", "List it"
        yield Table(title="Closest calls", columns=columns, rows=rows, total=len(rows), about=about)


def put_off_links(stats: Stats) -> Iterator[Table]:
    rows = [
        [each["example"], each["skipped"], each["requested"], each["verdict"], like(each["example"])]
        for each in stats.patterns
    ]
    if rows:
        about = "Links like these gave too few pages, so the rest of them were not requested tonight."
        columns = "Such as", "Put off", "Requested", "Those requested", "List them all"
        yield Table(title="Links that were put off", columns=columns, rows=rows, total=len(rows), about=about)

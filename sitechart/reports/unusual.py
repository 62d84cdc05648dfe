"""Changes to the sitemap that are unusual for this site. Its everyday turnover is no news."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from sitechart.core import urls
from sitechart.core.reasons import FAILURES, Reason
from sitechart.core.text import counted
from sitechart.crawl.night import Night

# A page that answers 404, redirects or expires has been removed on purpose. These are often mistakes.
_MISHAPS = {
    Reason.NOINDEX.value: "turned noindex",
    Reason.ROBOTS.value: "became blocked by robots.txt",
    Reason.READER_ROBOTS.value: "became blocked by robots.txt for the search engine",
    Reason.PRIVATE.value: "became private",
    Reason.UNLINKED.value: "lost the last link, and will leave after sitemap.keep_failing",
}
_RUNS_REMEMBERED = 14
_USUAL_TIMES = 3  # up to this many times what recent runs had
_LEAST_GROWTH, _LEAST_REDATED, _LEAST_SECTION, _LEAST_FOR_TURNOVER = 20, 10, 3, 10
_TURNOVER_SHARE = 0.2
_LAST_WEEKS = 28 * 86400  # seconds
_STANDING_STILL = 0.95  # of last night's size
_FEW, _VERY_FEW = 10, 3  # lost URLs


def is_too_many(lost: int, of: int, allowed_share: float) -> bool:
    is_most_of_a_small_site = lost >= _VERY_FEW and lost > of / 2
    return lost > allowed_share * of and (lost > _FEW or is_most_of_a_small_site)


class Unusual:
    """For a run whose stage has entered the ledger."""

    def __init__(self, night: Night, published: int) -> None:
        self._night, self._store, self._published = night, night.store, published
        self._history: list[dict[str, int]] = night.store.get("history", [])
        self._tonight: dict[str, int] = {}

    def warnings(self) -> list[str]:
        found = [*self._mishaps(), *self._vanished_sections(), *self._growth(), *self._moved_dates()]
        found += () if self._night.is_quick else [*self._erosion(), *self._failed_too_long()]
        if self._tonight or self._night.knows_links:
            self._store.set("history", [*self._history, self._tonight][-_RUNS_REMEMBERED:])
        return found

    def _is_usual(self, event: str, count: int) -> bool:
        """It must have happened twice, or one mishap would excuse the next."""
        self._tonight[event] = count
        return sum(count <= _USUAL_TIMES * run.get(event, 0) for run in self._history) >= 2

    def _erosion(self) -> Iterator[str]:
        """Losses that pass the gate one night at a time. It is said once, and again only while they go on."""
        night, listed = self._night, self._store.ledger.count_listed()
        sizes = [each for each in self._store.get("sizes", ()) if night.steady_time - each[0] < _LAST_WEEKS]
        sizes = [] if night.options.force else sizes
        self._store.set("sizes", [*sizes, (night.steady_time, listed)])
        peak, allowed = max((size for _, size in sizes), default=0), night.settings.sitemap.max_shrink
        was_said = is_too_many(peak - self._published, peak, allowed) and listed > _STANDING_STILL * self._published
        is_the_gates = is_too_many(self._published - listed, self._published, allowed)
        if is_too_many(peak - listed, peak, allowed) and not (was_said or is_the_gates):
            yield (
                f"The sitemap has shrunk from {peak:,} URLs to {listed:,} within four weeks (see sitemap.max_shrink)."
                f" The latest to leave include {self._some_of('removed')}; --explain says why"
            )

    def _failed_too_long(self) -> Iterator[str]:
        if pages := self._store.ledger.dropped_for(FAILURES, self._night.time - _LAST_WEEKS):
            yield (
                f"{counted(len(pages), 'page')} left the sitemap after failing for sitemap.keep_failing, such as"
                f" {': '.join(pages[0])}. What is gone for good should answer 404, or be in crawl.exclude"
            )

    def _mishaps(self) -> Iterator[str]:
        lost: dict[tuple[str, str], list[str]] = defaultdict(list)
        for url, reason in self._store.findings.losses(self._night.steady_time):
            if reason in _MISHAPS and not (self._night.options.force and reason == Reason.UNLINKED):
                lost[reason, _kind_of(url)].append(url)
        added = Counter(map(_kind_of, self._store.findings.changes("added"))) if lost else Counter()
        unusual: dict[str, list[str]] = defaultdict(list)
        for (reason, kind), pages in lost.items():
            size = self._store.ledger.count_listed(kind.partition("#")[0])
            is_large = size >= _LEAST_FOR_TURNOVER and kind != urls.origin(kind) + "/"
            is_turnover = len(pages) <= min(_TURNOVER_SHARE * size, _USUAL_TIMES * added[kind])
            is_usual = self._is_usual(f"{reason} {kind}", len(pages)) and (added[kind] or is_large)
            if not (is_usual or (is_large and is_turnover)):
                unusual[reason] += pages
        for reason, pages in unusual.items():
            yield f"{counted(len(pages), 'listed page')} {_MISHAPS[reason]}, such as {_some(pages)}"

    def _vanished_sections(self) -> Iterator[str]:
        lost = Counter(urls.section(url) for url, _ in self._store.findings.losses(self._night.steady_time))
        for section, count in lost.most_common(20):
            # Its front page may well be left, with nothing on it.
            if count >= _LEAST_SECTION and not self._store.ledger.count_listed(section):
                yield f"The whole section {section} has vanished ({counted(count, 'URL')})"

    def _growth(self) -> Iterator[str]:
        changes = self._store.findings.count_changes()
        growth = changes["added"] - changes["removed"]
        was_whole = self._store.get("last_run", {}).get("complete")
        is_sudden = was_whole and self._published and growth >= max(_LEAST_GROWTH, self._published / 2)
        if is_sudden and not self._is_usual("growth", growth):
            yield f"The sitemap grew from {self._published:,} URLs by {growth:,}, such as {self._some_of('added')}"

    def _moved_dates(self) -> Iterator[str]:
        moved = self._store.findings.count_changes()["modified"]
        if moved >= _LEAST_REDATED and moved > self._published / 2 and not self._is_usual("dates", moved):
            yield (
                f"{moved:,} of {self._published:,} dates moved at once, such as those of {self._some_of('modified')};"
                " --explain shows what changed, and crawl.ignore_selectors passes over it"
            )

    def _some_of(self, kind: str) -> str:
        return _some([url for url, _ in zip(self._store.findings.changes(kind), range(3), strict=False)])


def _kind_of(url: str) -> str:
    """Its section; or, at the top of a site, its URL without the numbers."""
    section = urls.section(url)
    shape = urls.without_numbers(url)
    return shape if section == urls.origin(url) + "/" and shape != url else section


def _some(pages: Sequence[str]) -> str:
    return ", ".join(pages[:3])

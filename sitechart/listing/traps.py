"""After a crawl: the traps that were cut, and the pages that they held."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import takewhile

from sitechart.core import urls
from sitechart.core.records import FoundBy, Novelty
from sitechart.crawl.traps import family
from sitechart.html.novelty import Lines
from sitechart.store.judging import Row
from sitechart.store.lifecycle import Store

_COMMON_SHARE = 0.1  # a line on this share of a trap's pages is the trap's own


@dataclass
class Trap:
    first: str  # of its URLs, in the alphabet
    last: str
    urls: int = 0

    @property
    def start(self) -> str:
        """How its URLs begin, up to where their words or numbers vary."""
        shared = takewhile(lambda pair: pair[0] == pair[1], zip(self.first, self.last, strict=False))
        origin, prefix = urls.origin(self.first), "".join(character for character, _ in shared)
        return origin + re.split(r"(?<=[/?&=])(?=[^/?&=]*$)|(?<=[/=])(?=[0-9])", prefix[len(origin) :])[0]

    @property
    def exclude(self) -> str:
        """A pattern for it, which spares the page that it hangs from."""
        return re.escape(self.start[len(urls.origin(self.first)) :]) + "."


class CutTraps:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.by_family: dict[str, Trap] = {}
        for url, found_on in store.judging.cut_as_traps():
            self.add(family(found_on), url)
        self._stale_pages: Counter[str] = Counter()
        self._stale_lines: dict[str, Counter[int]] = defaultdict(Counter)
        for url in store.judging.with_novelty(Novelty.STALE) if self.by_family else ():
            if (name := family(url)) in self.by_family:
                self._stale_pages[name] += 1
                self._stale_lines[name].update(self._lines(url))

    def add(self, name: str, url: str) -> None:
        trap = self.by_family.setdefault(name, Trap(url, url))
        trap.first, trap.last, trap.urls = min(trap.first, url), max(trap.last, url), trap.urls + 1

    def holding(self, row: Row) -> str:
        """The family of the trap that a visited page is part of, if any. An entry page is part of none."""
        url, found_by, found_on, novelty = row.url, row.found_by, row.found_on, row.novelty
        if not self.by_family or not found_by & FoundBy.INSIDE or novelty == Novelty.LINKS:
            return ""
        name = family(url)
        if name not in self.by_family and found_by & FoundBy.SUSPECT:
            name = family(found_on)
        if name not in self.by_family or (novelty == Novelty.TEXT and self._has_text_of_its_own(url, name)):
            return ""
        return name

    def _has_text_of_its_own(self, url: str, name: str) -> bool:
        """The first of the empty pages had new text only because it was the first."""
        rare = _COMMON_SHARE * self._stale_pages[name]
        return any(self._stale_lines[name][line] <= rare for line in self._lines(url))

    def _lines(self, url: str) -> set[int]:
        visit = self._store.stage.visit(url)
        return Lines(url, visit.page).hashes() if visit and visit.page else set()

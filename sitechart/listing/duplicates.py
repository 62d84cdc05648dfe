"""Of several listed URLs for one page, all but the best."""

import json
from collections.abc import Callable, Iterable, Iterator

from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.core.records import Discovery, FoundBy
from sitechart.crawl.scope import Scope
from sitechart.crawl.spellings import claim
from sitechart.store.judging import Copy
from sitechart.store.lifecycle import Store

LeftOut = tuple[int, str, str]


def other_spellings(store: Store) -> Iterator[LeftOut]:
    def rank(copy: Copy) -> tuple[object, ...]:
        return copy.canonical != copy.url, claim(store, Discovery(copy.url, copy.depth, copy.found_by, copy.found_on))

    for twins in store.judging.spellings():
        best, *others = sorted(twins, key=rank)
        yield from ((twin.id, Reason.TWIN, best.url) for twin in others)


def duplicates(store: Store, home: str, scope: Scope) -> Iterator[LeftOut]:
    """Pages with the same content must also have the same title, unless one only adds parameters to the other."""
    for copies in store.judging.copies():
        remaining = sorted(copies, key=lambda copy: _rank(copy, home))
        for likeness in _title, _path:
            dropped = {
                copy: best
                for copy, best in _all_but_the_first(remaining, likeness)
                if likeness is _title or urls.shape(copy.url) != urls.shape(best)
            }
            yield from (
                (copy.id, Reason.DUPLICATE, best) for copy, best in dropped.items() if not scope.keeps(copy.url)
            )
            remaining = [copy for copy in remaining if copy not in dropped]


def _rank(copy: Copy, home: str) -> tuple[object, ...]:
    url, is_unsure = copy.url, copy.found_by & (FoundBy.GUESS | FoundBy.LEDGER)
    is_elsewhere, is_insecure = urls.authority(url) != home, not url.startswith("https:")
    # A page that was not looked at cannot leave.
    return not copy.taken, copy.canonical != url, is_unsure, is_elsewhere, is_insecure, len(url), url


def _title(copy: Copy) -> str:
    return copy.title


def _path(copy: Copy) -> str:
    return copy.url.partition("?")[0]


def _all_but_the_first(copies: Iterable[Copy], likeness: Callable[[Copy], str]) -> Iterator[tuple[Copy, str]]:
    """A translation that its siblings name is a page of its own, though its words be the same."""
    firsts: dict[tuple[str, str], str] = {}
    for copy in copies:
        best = firsts.setdefault((likeness(copy), copy.alternates), copy.url)
        if best != copy.url and copy.url not in json.loads(copy.alternates or "{}").values():
            yield copy, best

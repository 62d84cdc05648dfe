"""Where new pages appear: the first and last pages of the fewest lists that hold the whole site."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Set

from sitechart.core import urls
from sitechart.crawl.variants import variants
from sitechart.store.lifecycle import Store

_LEAST_ENDS, _MOST_ENDS, _SHARE_OF_SITE = 150, 1000, 0.03
_CANDIDATES = 3000
_LEAST_ITEMS = 2  # that no longer list has
_MOST_ITEMS = 300_000  # kept in memory while choosing
_PAGES_OF_A_LIST = 500  # that are read
_SURE_DIRECTION = 5  # lists of one shape that grew at the same end, and none at the other


def place_in_list(url: str, paging_names: Set[str]) -> tuple[str, float]:
    """The list that a page is part of, and its number there."""
    paging = next((each for each in variants(url) if each.is_paging_on_site(paging_names)), None)
    if not paging:
        return urls.key(url).rstrip("/"), 0
    return paging.parent.rstrip("/"), float(paging.value[:15]) if paging.value.isdecimal() else 0.5


class ListEnds:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._paging_names = set(store.get("paging_names", ()))
        self._ends: dict[str, list[str]] = store.get("list_ends", {})  # by list: its first page, and its last
        self._growth: Counter[str] = Counter(store.get("list_growth", {}))  # by end and shape
        self._productive: list[str] = store.get("productive_lists", [])

    def to_request(self) -> set[str]:
        """Both ends, until the site has shown at which one lists of that shape grow."""
        wanted: set[str] = set()
        for first, *last in self._ends.values():
            at_first, at_last = (self._growth[f"{end} {urls.shape(first)}"] for end in ("first", "last"))
            wanted.update(last if at_last or at_first < _SURE_DIRECTION else ())
            wanted.update([first] if at_first or at_last < _SURE_DIRECTION or not last else ())
        return wanted

    def neighbours(self, url: str, links: Iterable[str]) -> list[str]:
        """The pages before and after this one, in its list."""
        name, number = self.place(url)
        stem = name.partition("?")[0]
        others = [(self.place(link), link) for link in links if link.startswith(stem)]
        pages = sorted((its_number, link) for (its_name, its_number), link in others if its_name == name)
        before, after = [link for at, link in pages if at < number], [link for at, link in pages if at > number]
        return [*before[-1:], *after[:1], *(link for at, link in pages if at == 0.5)]

    def place(self, url: str) -> tuple[str, float]:
        return place_in_list(url, self._paging_names)

    def note_growth(self, url: str) -> None:
        name, number = self.place(url)
        if ends := self._ends.get(name):
            self._productive = [name, *(other for other in self._productive if other != name)][:_MOST_ENDS]
            if len(ends) > 1 and url in ends:
                self._growth[f"{'first' if url == ends[0] else 'last'} {urls.shape(ends[0])}"] += 1
            if number > self.place(ends[-1])[1]:
                ends[1:] = [url]

    def remember(self, knows_site: bool) -> None:
        """Once the stage has entered the ledger."""
        self._paging_names = set(self._store.get("paging_names", ()))
        self._store.set("list_ends", self._choose() if knows_site else self._ends)
        self._store.set("list_growth", self._growth)
        self._store.set("productive_lists", self._productive)

    def _choose(self) -> dict[str, list[str]]:
        ledger = self._store.ledger
        lists: dict[str, set[str]] = defaultdict(set)
        for url in ledger.finders(_LEAST_ITEMS, _CANDIDATES):
            lists[self.place(url)[0]].add(url)
        for url in ledger.variants_with_pages():
            if (name := self.place(url)[0]) in lists:
                lists[name].add(url)
        for name in lists:
            lists[name].update(ledger.listed_among([name, name + "/"]))
        pages = {name: sorted(found, key=lambda url: self.place(url)[1]) for name, found in lists.items()}
        sizes = {name: sum(map(ledger.count_links, found[:_PAGES_OF_A_LIST])) for name, found in pages.items()}
        room = min(max(_LEAST_ENDS, _SHARE_OF_SITE * ledger.count_listed()), _MOST_ENDS)
        productive, menu = set(self._productive), set(self._store.get("menu", ()))
        covered: set[int] = set()
        ends: dict[str, list[str]] = {}
        for name in sorted(pages, key=lambda name: (name not in productive, -sizes[name], name)):
            if room <= 0:
                break
            links = {link for url in pages[name][:_PAGES_OF_A_LIST] for link in ledger.links(url)}
            fresh = [link for link in links if hash(link) not in covered and urls.place(link) not in menu]
            items = [link for link in ledger.listed_among(fresh) if not self.place(link)[1]]
            if len(items) >= _LEAST_ITEMS or name in productive:
                ends[name] = list(dict.fromkeys([pages[name][0], pages[name][-1]]))
                room -= len(ends[name])
                covered.update(map(hash, items) if len(covered) < _MOST_ITEMS else ())
        return ends

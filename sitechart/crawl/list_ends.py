"""Where new pages appear: the first and last pages of the fewest lists that hold the whole site."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from sitechart.core import urls
from sitechart.core.records import Discovery
from sitechart.store.lifecycle import Store

_LEAST_ENDS, _MOST_ENDS, _SHARE_OF_SITE = 150, 1000, 0.03
_CANDIDATES = 3000
_LEAST_ITEMS = 2  # that no longer list has
_MOST_ITEMS = 300_000  # kept in memory while choosing
_PAGES_OF_A_LIST = 500  # that are read
_SURE_DIRECTION = 5  # lists of one shape that grew at the same end, and none at the other


def neighbours(url: str, pager: Iterable[str]) -> list[str]:
    """The pages before and after this one, in its list."""
    pages, here = sorted(pager, key=urls.numbers), urls.numbers(url)
    before = [page for page in pages if urls.numbers(page) < here]
    after = [page for page in pages if urls.numbers(page) > here]
    return [*before[-1:], *after[:1]]


class ListEnds:
    """A list is known by its first page."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._ends: dict[str, list[str]] = store.get("list_ends", {})  # each list's first page, and its last
        self._growth: Counter[str] = Counter(store.get("list_growth", {}))  # by end and shape
        self._productive: list[str] = store.get("productive_lists", [])
        self._list_of = {url: name for name, ends in self._ends.items() for url in ends}

    def to_request(self) -> set[str]:
        """Both ends, until the site has shown at which one lists of that shape grow."""
        wanted: set[str] = set()
        for first, *last in self._ends.values():
            at_first, at_last = (self._growth[f"{end} {urls.shape(first)}"] for end in ("first", "last"))
            wanted.update(last if at_last or at_first < _SURE_DIRECTION else ())
            wanted.update([first] if at_first or at_last < _SURE_DIRECTION or not last else ())
        return wanted

    def note_growth(self, found: Discovery) -> None:
        url = found.url
        name = self._list_of.get(url) or (found.is_pager and self._list_of.get(found.found_on))
        if not name:
            return
        self._list_of[url], ends = name, self._ends[name]
        self._productive = [name, *(other for other in self._productive if other != name)][:_MOST_ENDS]
        if len(ends) > 1 and url in ends:
            self._growth[f"{'first' if url == ends[0] else 'last'} {urls.shape(ends[0])}"] += 1
        if urls.numbers(url) > urls.numbers(ends[-1]):
            ends[1:] = [url]
        self._store.learn("list_ends", self._ends)
        self._store.learn("list_growth", self._growth)
        self._store.learn("productive_lists", self._productive)


def choose_list_ends(store: Store) -> dict[str, list[str]]:
    """Once a crawl of the whole site has entered the ledger. The longest lists go first."""
    ledger, lists = store.ledger, _lists(store)
    later_pages = {url for pages in lists.values() for url in pages[1:]}
    sizes = {name: sum(map(ledger.count_links, pages[:_PAGES_OF_A_LIST])) for name, pages in lists.items()}
    room = min(max(_LEAST_ENDS, _SHARE_OF_SITE * ledger.count_listed()), _MOST_ENDS)
    productive = set(store.get("productive_lists", ()))
    covered: set[int] = set()
    ends: dict[str, list[str]] = {}
    for name in sorted(lists, key=lambda name: (name not in productive, -sizes[name], name)):
        if room <= 0:
            break
        links = {link for url in lists[name][:_PAGES_OF_A_LIST] for link in ledger.links(url)} - later_pages
        items = ledger.listed_among(link for link in links if hash(link) not in covered)
        if len(items) >= _LEAST_ITEMS or name in productive:
            ends[name] = list(dict.fromkeys([name, lists[name][-1]]))
            room -= len(ends[name])
            covered.update(map(hash, items) if len(covered) < _MOST_ITEMS else ())
    return ends


def _lists(store: Store) -> dict[str, list[str]]:
    """The pages, in order, of each list on which many listed pages were found."""
    first_of: dict[str, str] = {}
    later: dict[str, list[str]] = defaultdict(list)
    for url, holder in store.ledger.later_pages():
        first_of[url] = first_of.get(holder, holder)
        later[first_of[url]].append(url)
    firsts = (first_of.get(url, url) for url in store.ledger.finders(_LEAST_ITEMS, _CANDIDATES))
    return {first: [first, *sorted(later[first], key=urls.numbers)] for first in firsts}

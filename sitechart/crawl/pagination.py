"""Numbered pages that nothing links to, found by trying the next `?page=N`."""

import re
from collections.abc import Callable, Sequence

PAGE_NUMBER = re.compile(r"[?&](?:paged?|pg|page_?(?:no|num|number)|seite|pagina)=([0-9]{1,6})(?=&|$)", re.IGNORECASE)
MAX_MISSES = 2  # fruitless numbers in a row that are stepped over

_LOOK_BACK = 200  # pages; with the first, enough to know a number that wraps round or sticks at the end
_OPEN_SERIES = 64


def next_page(url: str) -> str | None:
    number = PAGE_NUMBER.search(url) if "?" in url else None
    return number and f"{url[: number.start(1)]}{int(number[1]) + 1}{url[number.end(1) :]}"


def links_back(url: str, links: Sequence[str]) -> bool:
    """Whether a numbered page links to the one before it."""
    if not (number := PAGE_NUMBER.search(url) if "?" in url else None) or int(number[1]) < 2:
        return False
    previous = f"{url[: number.start(1)]}{int(number[1]) - 1}{url[number.end(1) :]}"
    return previous in links or (int(number[1]) == 2 and _unnumbered(url) in links)


def _unnumbered(url: str) -> str:
    address, _, query = url.partition("?")
    rest = PAGE_NUMBER.sub("", "&" + query)[1:]
    return f"{address}?{rest}" if rest else address


class Pagination:
    def __init__(self, links_of: Callable[[str], Sequence[str]]) -> None:
        self._links_of = links_of
        self._read: dict[str, tuple[int, set[int]]] = {}  # the links of all pages below a number

    def adds_links(self, url: str, links: Sequence[str]) -> bool:
        """Whether the page has links, other than to its own series, that the earlier pages lacked."""
        if not (match := PAGE_NUMBER.search(url)):
            return True
        name, number = _unnumbered(url), int(match[1])
        below, seen = self._read.pop(name, (0, set()))
        if not 0 < below <= number:
            below, seen = 0, set(map(hash, self._links_of(name)))
        for earlier in {*range(below, min(number, 2)), *range(max(below, number - _LOOK_BACK), number)}:
            seen.update(map(hash, self._links_of(f"{url[: match.start(1)]}{earlier}{url[match.end(1) :]}")))
        self._read[name] = number, seen
        if len(self._read) > _OPEN_SERIES:
            del self._read[next(iter(self._read))]
        path = name.partition("?")[0]
        # Sort orders and login links carry the page's number, and so look new on every page.
        echo = re.compile(rf"{match[0][1 : -len(match[1]) - 1]}(?:=|%3D)[0-9]")
        return any(hash(link) not in seen and link != path and not echo.search(link) for link in links)

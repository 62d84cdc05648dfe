"""Endless series of URLs, such as calendars, growing paths and filter combinations.

Only links on pages that had nothing new are ever cut, and only once their family has had nothing new for a while.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from sitechart.core import urls
from sitechart.core.records import Discovery, FoundBy, Novelty, Page, Request, Visit
from sitechart.crawl.pagination import PAGE_NUMBER
from sitechart.html.novelty import Lines, may_be_endless

STALE_STREAK = 40  # enough to cross a calendar's quiet year and a half in both directions
_FAR = 10_000_000
_REMEMBERED = 150_000  # lines and links; past it, both are learnt anew

_NUMBER = re.compile(r"[0-9a-fA-F-]{16,}+|(?<![^/])(?=[A-Za-z]*+[0-9])[A-Za-z0-9]{10,}+|[0-9]++")  # or a token
_DATE = re.compile(
    r"(?<![0-9])[0-9]{4}(?:[-/][01]?[0-9](?:[-/][0-3]?[0-9])?|[01][0-9][0-3][0-9])(?![0-9])"
    r"|(?<=[?&])(?:[\w%-]{0,30}(?:date|year|month|week|day|time)|[ymd]|return\w*+|redirect\w*+|next)=[^&]*+"
)


@lru_cache(maxsize=256)
def family(url: str) -> str:
    """The URLs that are judged together. Plain paging is a family apart from filters on the same path."""
    origin, path, query = urls.split(url)
    shape = _NUMBER.sub("#", path)
    if query:
        return f"{origin}{shape}?{'page' if PAGE_NUMBER.fullmatch('?' + query) else ''}"
    return origin + (shape[: shape.index("#") + 1] if "#" in shape else "/".join(shape.split("/")[:2]))


class UrlPattern:
    """Tells the links that lead back into a page's own URL pattern."""

    def __init__(self, url: str) -> None:
        origin, path, _ = urls.split(url)
        self._shape = origin + _NUMBER.sub("#", path)
        self._stem = self._shape.partition("#")[0]
        self._origin = origin + "/"
        self._segments = [segment for segment in path.split("/") if segment]
        if "." in path.rpartition("/")[2]:
            self._segments.pop()
        self._slashes = len(self._segments) + 2

    def __contains__(self, link: str) -> bool:
        return self._same_shape(link) or self._added_segments(link) is not None

    def _same_shape(self, link: str) -> bool:
        if not link.startswith(self._stem):
            return False
        rest = link[len(self._stem) :].partition("?")[0]
        return self._stem + ("#" if rest.isdigit() else _NUMBER.sub("#", rest)) == self._shape

    def _added_segments(self, link: str) -> list[str] | None:
        """What a longer path adds, if it holds all of ours."""
        if not self._segments or link.count("/") <= self._slashes or not link.startswith(self._origin):
            return None
        segments = [segment for segment in urls.split(link)[1].split("/") if segment]
        if len(segments) <= len(self._segments) or not set(segments).issuperset(self._segments):
            return None
        return [segment for segment in segments if segment not in self._segments]

    def gists(self, links: Iterable[str]) -> Iterable[str]:
        """What could be new about each link."""
        for link in links:
            if self._same_shape(link):
                continue
            added = self._added_segments(link)
            # A numbered child, such as /tag/gold/page/2, is a page of its own, unless the path repeats itself.
            if added is not None and (not _NUMBER.search(urls.split(link)[1]) or _repeats_itself(link)):
                yield from ("+" + _NUMBER.sub("#", segment) for segment in added)
            else:
                yield "@" + _DATE.sub("#", link)


def _repeats_itself(url: str) -> bool:
    segments = Counter(_NUMBER.sub("#", urls.split(url)[1]).strip("/").split("/"))
    return any(count > (4 if "#" in segment else 1) for segment, count in segments.items())


class Traps:
    def __init__(self, links_of: Callable[[str], Sequence[str]], look_at: Callable[[Request], Visit]) -> None:
        self._links_of, self._look_at = links_of, look_at
        self._is_finite: dict[str, bool] = {}
        self._lines: set[int] = set()
        self._links: dict[str, set[int]] = {}
        self._size = 0
        self._streaks: Counter[str] = Counter()

    def novelty(self, discovery: Discovery, page: Page) -> int:
        """What the page adds to the site's text, and to its family's links."""
        if not may_be_endless(discovery.url, page):
            return Novelty.LINKS
        if self._size + len(self._lines) > _REMEMBERED:
            self._lines, self._links, self._size = set(), {}, 0
        name = family(discovery.url)
        if name not in self._links:
            self._links[name] = set()
            if discovery.found_by & FoundBy.INSIDE:  # the entry page's menu is nothing new
                self._adds_links(name, discovery.found_on, self._links_of(discovery.found_on))
        if self._adds_links(name, discovery.url, [*page.links, *page.guesses]):
            novelty = Novelty.LINKS
        else:
            novelty = Novelty.TEXT if self._adds_text(Lines(discovery.url, page)) else Novelty.STALE
        for each in {name, family(discovery.found_on)} if discovery.found_by & FoundBy.SUSPECT else [name]:
            if novelty == Novelty.STALE:
                self._streaks[each] += 1
            else:
                self._streaks.pop(each, None)
        return novelty

    def _adds_text(self, lines: Lines) -> bool:
        known = len(self._lines)
        self._lines |= lines.hashes()
        return len(self._lines) > known

    def _adds_links(self, name: str, url: str, links: Sequence[str]) -> bool:
        seen = self._links[name]
        unseen = [link for link in links if hash(link) not in seen]
        gists = {hash(gist) for gist in UrlPattern(url).gists(unseen)} - seen
        seen.update(gists, map(hash, unseen))
        self._size += len(gists) + len(unseen) + 1
        return bool(gists)

    def cuts(self, discovery: Discovery) -> bool:
        if not discovery.found_by & FoundBy.SUSPECT or self._streaks[name := family(discovery.found_on)] < STALE_STREAK:
            return False
        if name not in self._is_finite:
            self._is_finite[name] = self._ends(discovery.url)
        return not (self._is_finite[name] and family(discovery.url) == name)

    def _ends(self, url: str) -> bool:
        """Pages that differ only in their numbers are real if a number far beyond them is not found."""
        place = url[len(urls.origin(url)) :]
        numbers = list(re.finditer("[0-9]++", place))
        if (
            len(numbers) != 1
            or _DATE.search(place)
            or len(numbers[0][0]) > 9
            or re.search("[A-Za-z][0-9]+[A-Za-z]", place)
        ):
            return False
        far = place[: numbers[0].start()] + str(int(numbers[0][0]) + _FAR) + place[numbers[0].end() :]
        visit = self._look_at(Request(urls.origin(url) + far, html_only=True, retries=1))
        return visit.status in (404, 410) or bool(visit.page and visit.page.says_missing)

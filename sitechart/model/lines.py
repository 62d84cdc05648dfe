"""A version of a page as lines to compare, each with the places that it can be known by on other pages."""

import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from sitechart.core import urls
from sitechart.core.records import Page
from sitechart.core.tokens import identity
from sitechart.html.outline import Block, read_outline

type Place = tuple[str | int, ...]
type Values = list[tuple[str, tuple[Place, ...]]]  # each with its places

NUMBER, PART = "number", "part"  # these places mean the same on any kind of page

_AGE = re.compile(
    r"\b(?:\w++ \w++ (?:ago|fa|geleden|sedan|siden|temu|назад|önce)"
    r"|(?:vor|il y a|hace|há) (?:\d++|eine[mr]|une?|una|uma?) \w++"
    r"|just now|yesterday|today|gestern|heute|hier|aujourd.hui|ayer|hoy)\b"
    r"|\d++ ?[分時间間日天周週月年小个ヶ]{1,3}前|\d++\S{1,3} 전"
    r"|^\d{1,2} ?(?:[smhdwy]|min|mo|yr|[смчднг]|мин|мес)\.?$",
    re.IGNORECASE,
)
_LONGEST_AGE = 120  # characters, of a line that may hold one
_ENDING = 4  # characters of a URL's frame, which tell its kind
_DIGIT = re.compile(r"\d")
_PART_OF_A_URL = re.compile(r"[^\W_]++")
_FILE = re.compile(r"\.(?!html?$|php$|aspx?$|jsp$|cgi$)[a-z0-9]{2,4}$", re.IGNORECASE)


class Kind(Enum):
    TEXT = auto()
    ADDRESS = auto()  # of a picture, a file or another site's page
    POINTER = auto()  # a link to another of the site's pages, or what a card says of that page


class Line(NamedTuple):
    """What is compared. Where it stands on the page is no part of it."""

    kind: Kind
    text: str
    target: str = ""  # of a link


class Placed(NamedTuple):
    line: Line
    slot: Place  # its path in the markup, and its order there from the nearer end
    form: tuple[str, ...]  # what stays of it while its values change
    values: Values  # its numbers, or the parts of its URL

    @property
    def places(self) -> set[Place]:
        return {self.slot, *(place for _, places in self.values for place in places)}


def lines_of(url: str, page: Page, rewrite: urls.Rewrite) -> list[Placed]:
    blocks = [Block("title", page.title), *(block for block in read_outline(page.outline) if not block.is_hidden)]
    found = []
    for block, following in zip(blocks, [*blocks[1:], Block("")], strict=True):
        names_a_box = block.path.endswith("h") and (following.in_card or following.is_link)
        found += [(block.path, line) for line in _lines(block, names_a_box, url, rewrite)]
    return _all_placed(found)


def lines_without_outline(page: Page, dated: Page) -> list[Placed]:
    """For a document, which is not read, and for a page as the first release stored it."""
    lines = [Line(Kind.TEXT, text) for text in (page.title, *page.headings)]
    if page.text_size != dated.text_size and dated.text_size:
        lines.append(Line(Kind.TEXT, f"{page.text_size - dated.text_size:+} characters"))
    if not page.duplicate_hash:  # a document's validators, which a deploy may renew for all
        lines.append(Line(Kind.ADDRESS, page.change_hash))
    return _all_placed([("", line) for line in lines])


def _lines(block: Block, names_a_box: bool, url: str, rewrite: urls.Rewrite) -> Iterator[Line]:
    text, points = block.text, block.in_card or names_a_box
    for href, label in block.links:
        target = identity(rewrite(resolved)) if (resolved := urls.resolve(href, url)) else href
        is_ours = bool(resolved) and (not target or urls.origin(target) in urls.origin_twins(url))
        if is_ours and (block.is_link or points) and not _FILE.search(target.partition("?")[0]):
            text = text.replace(label, "", 1)
            yield Line(Kind.POINTER, label, target and urls.place(target))
        elif not points:
            yield Line(Kind.ADDRESS, urls.place(target) if is_ours and target else target)
    if text := " ".join((_AGE.sub("", text) if len(text) <= _LONGEST_AGE else text).split()).strip("|,·•/ "):
        yield Line(Kind.POINTER if points else Kind.TEXT, text)
    if not points:
        yield from (Line(Kind.ADDRESS, source) for source in block.media)


def _all_placed(lines: list[tuple[str, Line]]) -> list[Placed]:
    """Equal places of one page are told apart by their order. Only the cards of a list are all one place."""
    unordered = [_placed(path, line) for path, line in lines]
    own = (each for each in unordered if each.line.kind is not Kind.POINTER)
    total, seen = Counter(place for each in own for place in each.places), Counter[Place]()

    def in_order(each: Placed) -> Placed:
        if each.line.kind is Kind.POINTER:
            return each
        seen.update(each.places)
        nth, last = seen[each.slot], total[each.slot]
        slot = *each.slot, nth if nth <= last / 2 else nth - last - 1
        if each.line.kind is Kind.ADDRESS:
            return each._replace(slot=slot)
        values = [(value, tuple((*at, seen[at], total[at]) for at in places)) for value, places in each.values]
        return each._replace(slot=slot, values=values)

    return list(map(in_order, unordered))


def _placed(path: str, line: Line) -> Placed:
    slot = path, line.kind.name
    if line.kind is Kind.ADDRESS:
        parts, frame = _PART_OF_A_URL.findall(line.text), _PART_OF_A_URL.sub("#", line.text)
        values: Values = [(part, ((PART, frame[-_ENDING:], at - len(parts)),)) for at, part in enumerate(parts)]
        return Placed(line, slot, (frame,), values)
    words = line.text.split()
    masked = ["#" if _DIGIT.search(word) else word for word in words]
    values = [(words[at], _places_of_a_number(path, masked, at)) for at, word in enumerate(masked) if word == "#"]
    # The word after a number may change with it, as in "1 day" and "2 days".
    form = ["#" if at and masked[at - 1] == "#" else word for at, word in enumerate(masked)]
    return Placed(line, slot, (line.target, *form) if values else (), values)


def _places_of_a_number(path: str, masked: list[str], at: int) -> tuple[Place, ...]:
    """It is known by its whole line, and by the word on each side. One with no words is known by its path."""
    if set(masked) == {"#"}:
        return ((path, at),)
    sides = masked[max(at - 1, 0) : at + 1], masked[at : at + 2]
    return (NUMBER, " ".join(masked), at), *((NUMBER, *side) for side in sides if set(side) != {"#"})

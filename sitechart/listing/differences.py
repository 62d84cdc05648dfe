"""What differs between two versions of a page, before any of it is taken for noise."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sitechart.html.content import steady_link, steady_media, steady_text
from sitechart.html.content_model import ContentModel, masked, numbers
from sitechart.html.outline import Block

TITLE = "T"  # as a block's path
_UNIT = re.compile(r"(?<=#)( ?[^\s#]*[^\s#:]) (?=#)")  # in "9 € 120 views", the sign belongs to the first number


class Line(NamedTuple):
    """A block as it is compared. Where it stands on the page is no part of it."""

    text: str
    links: tuple[str, ...]
    media: tuple[str, ...]


class Placed(NamedTuple):
    line: Line
    path: str
    points_elsewhere: bool
    in_card: bool
    unlinked_text: str
    shape: str  # its text without numbers, and which of the page's lines of that shape it is
    marks: tuple[tuple[str, ...], ...]  # for each number, what it is known by on other pages


class Tick(NamedTuple):
    """A line that is the same but for some numbers."""

    old: Placed
    new: Placed
    numbers: list[int]  # which of them


class Difference(NamedTuple):
    removed: list[Placed]
    added: list[Placed]
    ticks: list[Tick]

    def __bool__(self) -> bool:
        return bool(self.removed or self.added or self.ticks)


def lines_of(model: ContentModel) -> list[Placed]:
    seen: Counter[str] = Counter()
    marked: Counter[str] = Counter()
    placed = []
    blocks = [Block(TITLE, model.page.title), *model.blocks]
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        links = tuple(steady_link(each) if each.startswith("/") else each for each in model.targets(block))
        line = Line(steady_text(block.text), links, tuple(map(steady_media, block.media)))
        shape = text = masked(line.text)
        if shape != line.text and not block.in_card:
            seen[shape] += 1
            shape += f"\t{seen[shape]}"
        names_a_box = block.path.endswith("h") and following is not None and following.in_card
        unlinked = block.text
        for _, label in block.links:
            unlinked = unlinked.replace(label, "", 1)
        points = model.points_elsewhere(block)
        marks = tuple(_marks(text, Counter(), "card ") if block.in_card else _marks(text, marked))
        placed.append(Placed(line, block.path, points or names_a_box, block.in_card, unlinked.strip(), shape, marks))
    return placed


def _marks(shape: str, seen: Counter[str], prefix: str = "") -> Iterator[tuple[str, ...]]:
    """The word on each side of each number, and which of the page's numbers with that word it is."""
    for before, after in pairwise(_UNIT.sub(r"\1 \t ", shape).split("#")):
        words = [*before.rpartition("\t")[2].split()[-1:], "#"], ["#", *after.partition("\t")[0].split()[:1]]
        sides = [prefix + " ".join(side) for side in words if len(side) > 1] or [prefix + "#"]
        seen.update(sides)
        yield tuple(f"{side} {seen[side]}" for side in sides)


def difference(old: list[Placed], new: list[Placed]) -> Difference:
    removed, added = list(_lacking_from(new, old)), list(_lacking_from(old, new))
    by_shape: dict[object, list[Placed]] = defaultdict(list)
    for each in reversed(removed):
        by_shape[each.shape, *each.line[1:]].append(each)
    ticks, unpaired = [], []
    for each in added:
        if twins := by_shape[each.shape, *each.line[1:]]:
            before = twins.pop()
            pairs = zip(numbers(before.line.text), numbers(each.line.text), strict=False)
            ticks.append(Tick(before, each, [at for at, (one, other) in enumerate(pairs) if one != other]))
        else:
            unpaired.append(each)
    return Difference([each for left in by_shape.values() for each in left], unpaired, ticks)


def _lacking_from(others: list[Placed], lines: list[Placed]) -> Iterator[Placed]:
    """Of equal lines, a card's is taken first for the one that came or went."""
    available = Counter(each.line for each in others)
    for each in sorted(lines, key=lambda each: each.in_card):
        available[each.line] -= 1
        if available[each.line] < 0:
            yield each

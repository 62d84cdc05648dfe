"""What changes on this site by itself, as its own pages show by changing alike."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sitechart.core.text import digest
from sitechart.html.content_model import masked
from sitechart.listing.differences import Difference, Line, Placed, Tick

_LEAST_PAGES = 3
_WIDESPREAD = 0.4  # of the pages of one kind
_LONGEST_AGE = 80  # characters
_REMEMBERED, _FOR_SECONDS = 2000, 30 * 86400
# Where too few pages show it, words may. They are asked only about a line that is the same but for its numbers.
_COUNTS = re.compile(
    r"\b(?:views?|viewed|read|reads|hits|visit(?:s|ors?)|downloads?|likes?|online|aufrufe|gelesen|besucher|vues?"
    r"|lu|visitas|vistas|visualizz\w+|visualizações|bekeken|wyświetle\w+|просмотр\w*)\b|閲覧|浏览|阅读|조회|interactioncount",
    re.IGNORECASE,
)
_AGO = re.compile(
    r"\b(?:ago|just now|yesterday|today|vor (?:#|eine[mr])|gestern|heute|il y a|hier|aujourd.hui|hace (?:#|una?)|ayer"
    r"|hoy|há #|# \w+ (?:fa|geleden|sedan|siden|temu|назад|önce))\b"
    r"|#\s?[分時间間日天周週月年小个ヶ]{1,3}前|#\S{1,3} 전",
    re.IGNORECASE,
)
_MONEY = re.compile(r"[$€£¥₹₩₽]|\b(?:price|preis|prix|precio|usd|eur|gbp|chf|kr|zł|kč)\b", re.IGNORECASE)
_BARE = re.compile(r"(?:card )?# \d+")
_AROUND = 20  # characters on each side of a number that may say what it is


class Version(NamedTuple):
    old: list[Placed]
    new: list[Placed]
    difference: Difference


class Noise:
    """`known` maps what has proved to be noise to when it last did. It is kept from night to night."""

    def __init__(self, known: dict[str, int], now: int) -> None:
        self._known = {key: at for key, at in known.items() if abs(now - at) < _FOR_SECONDS}
        self._now = now

    def remembered(self) -> dict[str, int]:
        return dict(sorted(self._known.items(), key=lambda each: -each[1])[:_REMEMBERED])

    def learn_from_sample(self, kind: str, sample: Sequence[Version]) -> None:
        """For pages of one kind, whether they changed or not."""
        least = _LEAST_PAGES if len(sample) > 2 else 2
        had = Counter(line for each in sample for line in {placed.line for placed in each.old})
        lost = Counter(line for each in sample for line in {placed.line for placed in each.difference.removed})
        gained = Counter(line for each in sample for line in {placed.line for placed in each.difference.added})
        many = max(least, _WIDESPREAD * len(sample))
        for line, count in gained.items():
            takes_turns = count >= 2 and lost[line] >= max(2, 0.7 * had[line])
            if count >= many or takes_turns:
                self._note("line", line)
        for line, count in lost.items():
            if count >= many and count > had[line] / 2:
                self._note("line", line)

        marked = Counter(mark for each in sample for mark in _all_marks(each.new))
        moved = [_numbers_that_moved(each.difference) for each in sample]
        ticked = Counter(mark for marks in moved for mark in marks)
        for mark, tick in {mark: tick for marks in moved for mark, tick in marks.items()}.items():
            if ticked[mark] >= least and ticked[mark] > marked[mark] / 2:
                self._note(*_number(kind, mark))
                self._note("ticking", masked(tick.new.line.text))
        relinked = sum(any(placed.points_elsewhere for placed in each.difference.removed) for each in sample)
        is_shared = any(count >= 2 for line, count in gained.items() if line.links)
        if relinked >= (2 if is_shared else _LEAST_PAGES) and relinked > len(sample) / 2:
            self._note("lone links", kind)

    def learn_from_second_look(self, kind: str, between_requests: Difference) -> None:
        """What differs between two requests of one night is no edit."""
        for mark in _numbers_that_moved(between_requests):
            self._note(*_number(kind, mark))
        if any(placed.points_elsewhere for placed in between_requests.added):
            self._note("links", kind)
        volatile = Counter(placed.path for placed in between_requests.added if not placed.points_elsewhere)
        for path, count in volatile.items():
            for nth in range(count):
                self._note("slot", kind, path, nth)

    def shuffles_links(self, kind: str, lone: bool) -> bool:
        return self._has("links", kind) or (lone and self._has("lone links", kind))

    def without_noise(self, kind: str, difference: Difference) -> Difference:
        removed, added = (self._own(lines) for lines in difference[:2])
        for old in list(removed):  # such as "59 minutes ago" and "an hour ago"
            if new := next((each for each in added if each.path == old.path and self._is_an_age(old, each)), None):
                removed.remove(old)
                added.remove(new)
        ticks = [tick for tick in difference.ticks if not all(self._ticks(kind, tick, at) for at in tick.numbers)]
        return Difference(self._outside_slots(kind, removed), self._outside_slots(kind, added), ticks)

    def _own(self, lines: list[Placed]) -> list[Placed]:
        return [placed for placed in lines if not self._has("line", placed.line)]

    def _outside_slots(self, kind: str, lines: list[Placed]) -> list[Placed]:
        """A slot that always changes excuses one line, so that an edit beside it still shows."""
        nth: Counter[str] = Counter()
        kept = []
        for placed in lines:
            if not self._has("slot", kind, placed.path, nth[placed.path]):
                kept.append(placed)
            nth[placed.path] += 1
        return kept

    def _ticks(self, kind: str, tick: Tick, at: int) -> bool:
        around = _around(tick.new.shape, at)
        is_said = _AGO.search(around) or (_COUNTS.search(around) and len(tick.new.line.text) <= _LONGEST_AGE)
        is_learnt = any(self._has(*_number(kind, mark)) for mark in tick.new.marks[at])
        return (is_learnt or bool(is_said)) and not _MONEY.search(" ".join(tick.new.marks[at]))

    def _is_an_age(self, old: Placed, new: Placed) -> bool:
        texts = [masked(each.line.text) for each in (old, new)]
        if max(map(len, texts)) > _LONGEST_AGE or old.line[1:] != new.line[1:] or any(map(_MONEY.search, texts)):
            return False
        return all(map(_AGO.search, texts)) or any(self._has("ticking", text) and len(text) > 3 for text in texts)

    def _note(self, *key: str | int | Line) -> None:
        self._known[digest(repr(key).encode())[:12]] = self._now

    def _has(self, *key: str | int | Line) -> bool:
        return digest(repr(key).encode())[:12] in self._known


def _number(kind: str, mark: str) -> tuple[str, ...]:
    """One with no word beside it means something else on another kind of page."""
    return ("number", mark, kind) if _BARE.fullmatch(mark) else ("number", mark)


def _all_marks(lines: list[Placed]) -> set[str]:
    return {mark for placed in lines for marks in placed.marks for mark in marks}


def _numbers_that_moved(difference: Difference) -> dict[str, Tick]:
    """By their marks. Where cards came or went, one card's number may have been paired with another's."""
    has_other_cards = any(placed.in_card for placed in difference.added)
    ticks = [tick for tick in difference.ticks if not (tick.new.in_card and has_other_cards)]
    return {mark: tick for tick in ticks for at in tick.numbers for mark in tick.new.marks[at]}


def _around(shape: str, at: int) -> str:
    """The text beside a number, up to its neighbours."""
    parts = shape.partition("\t")[0].split("#")
    return f"{parts[at][-_AROUND:]}#{parts[at + 1][:_AROUND]}" if at + 1 < len(parts) else ""

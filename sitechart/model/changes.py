"""Has a page's own content changed? Its template is not its own, and nor is what keeps changing by itself.

Noise is one place on one kind of page, and must keep proving itself. When a place first changes on many pages, they
wait. If it changes again it is noise. If it stands still it was an edit, such as a rise in prices.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from itertools import product, starmap
from typing import NamedTuple
from urllib.parse import unquote

from sitechart.core import urls
from sitechart.core.text import digest
from sitechart.model.content import url_words, words
from sitechart.model.lines import NUMBER, PART, Kind, Line, Place, Placed

WHOLE_SITE = ""  # as a kind of page

_LEAST = 3  # pages, or cards
_NEARLY_ALL, _MANY, _SOME = 0.8, 0.4, 0.2  # shares of them
_LEAST_RENAMED = 5  # pages
_LEAST_REWRITTEN = 150  # characters
_LEAST_ITEMS = 10  # of a list that also has much to say
_REMEMBERED, _FOR_SECONDS = 2000, 30 * 86400
_GRACE = 2.5 * 86400  # seconds for which noise may stand still


class Finding(IntEnum):
    SAME = 0
    WAIT = 1
    CHANGED = 2


class Edit(NamedTuple):
    """A line that has gone, has come, or has other values."""

    old: Placed | None
    new: Placed | None
    changed: list[tuple[Place, ...]]  # for each thing that changed, its places


class Versions(NamedTuple):
    """One page: as it was when it was dated, at its last answer, and now."""

    url: str
    dated: list[Placed]
    last: list[Placed]
    now: list[Placed]
    echoes: set[str]  # the words of its name that have stayed

    def gists(self, placed: Placed) -> set[tuple[object, ...]]:
        """Without the echoes, it is equal for a breadcrumb, a title or a share link on each page."""
        line, path = placed.line, placed.slot[0]
        said = words(line.text)
        if line.target:
            address, _, query = line.target.partition("?")
            has_a_way_back = "/" in unquote(query)  # as a sign-in link has, another one on each page
            return {(address, *said) if has_a_way_back else (line.target,)}
        return {(line.kind, *said), (line.kind, path, *(word for word in said if word not in self.echoes))}

    def all_gists(self, lines: list[Placed]) -> set[tuple[object, ...]]:
        return {*self.gists(each) for each in lines}


def echoes_of(url: str, old_name: str, new_name: str) -> set[str]:
    return url_words(url) | set(words(old_name)).intersection(words(new_name))


def edits_between(old: list[Placed], new: list[Placed]) -> Iterator[Edit]:
    """Lines are paired by their form, and the rest by their slot. So a noisy one excuses no line beside it."""
    gone, come = list(_lacking_from(new, old)), list(_lacking_from(old, new))
    for before, now in _take_pairs(gone, come, lambda each: each.form):
        values = zip(before.values, now.values, strict=False)
        yield Edit(before, now, [one[1] + other[1] for one, other in values if one[0] != other[0]] or [(now.slot,)])
    for before, now in _take_pairs(gone, come, lambda each: () if each.line.kind is Kind.POINTER else each.slot):
        yield Edit(before, now, [(now.slot,)])
    yield from (Edit(each, None, [((*each.slot, "gone"),)]) for each in gone)
    yield from (Edit(None, each, [((*each.slot, "come"),)]) for each in come)


def _take_pairs(gone: list[Placed], come: list[Placed], key: Callable[[Placed], Place]) -> list[tuple[Placed, Placed]]:
    """Those with equal keys are taken out of both lists."""
    by_key: dict[Place, deque[Placed]] = defaultdict(deque)
    for each in gone:
        by_key[key(each)].append(each)
    pairs, unpaired = [], []
    for each in come:
        if key(each) and by_key[key(each)]:
            pairs.append((by_key[key(each)].popleft(), each))
        else:
            unpaired.append(each)
    gone[:], come[:] = [*lines for lines in by_key.values()], unpaired
    return pairs


def _lacking_from(others: list[Placed], lines: list[Placed]) -> Iterator[Placed]:
    available = Counter(each.line for each in others)
    for each in lines:
        available[each.line] -= 1
        if available[each.line] < 0:
            yield each


def _moved(old: list[Placed], new: list[Placed]) -> Counter[Place]:
    return Counter(place for edit in edits_between(old, new) for place in {*places for places in edit.changed})


class Evidence:
    """What samples of each kind of page show tonight. `proven` is kept from night to night, with when each last was."""

    def __init__(self, proven: dict[str, int], now: int) -> None:
        self._proven = {key: at for key, at in proven.items() if abs(now - at) < _FOR_SECONDS}
        self._now = now
        self._template: set[tuple[str, object]] = set()
        self._common: set[tuple[str, object]] = set()
        self._renamed: set[tuple[str, Place]] = set()  # parts of addresses, as a build renames every picture
        self._shares: dict[tuple[str, Place], float] = {}  # how much changed, of each place that enough pages have

    def remembered(self) -> dict[str, int]:
        return dict(sorted(self._proven.items(), key=lambda each: -each[1])[:_REMEMBERED])

    def learn(self, kind: str, sample: Sequence[Versions]) -> None:
        least = _LEAST if kind != WHOLE_SITE or len(sample) != 2 else 2
        self._learn_template(kind, sample, least)
        self._learn_noise(kind, sample, least)

    def _learn_template(self, kind: str, sample: Sequence[Versions], least: int) -> None:
        """What it has lost is remembered, for the pages that are checked on a later night."""
        stood = Counter(gist for page in sample for gist in page.all_gists(page.dated + page.last))
        stands = Counter(gist for page in sample for gist in page.all_gists(page.now))
        nearly_all, many = (max(least, share * len(sample)) for share in (_NEARLY_ALL, _MANY))
        self._template |= {(kind, gist) for gist, count in stands.items() if count >= nearly_all}
        self._common |= {(kind, gist) for gist, count in (stood | stands).items() if count >= many}
        for gist, count in stood.items():
            if count >= nearly_all and stands[gist] < _SOME * count:
                self._proven[_key(kind, gist)] = self._now

    def _learn_noise(self, kind: str, sample: Sequence[Versions], least: int) -> None:
        had, moved, moved_before, moved_twice, on_pages = (Counter[Place]() for _ in range(5))
        for page in sample:
            now, before = _moved(page.last, page.now), _moved(page.dated, page.last)
            had.update(_places(page.now) | _places(page.last))
            moved.update(now)
            moved_before.update(before)
            moved_twice.update(now & before)
            on_pages.update(set(now))
        had.update({place: len(sample) for place in moved if place not in had})  # where a line may come or go
        for place, count in had.items():
            if count < least or (kind == WHOLE_SITE and place[0] not in (NUMBER, PART)):
                continue
            is_telling = (on_pages if place[0] == PART else moved)[place] >= least
            self._shares[kind, place] = share = moved[place] / count if is_telling else 0
            moves_again = moved_twice[place] >= max(least, _MANY * moved_before[place])
            if share >= _SOME and (moves_again or _key(kind, place) in self._proven):
                self._proven[_key(kind, place)] = self._now
            if place[0] == PART and share >= _NEARLY_ALL and on_pages[place] >= _LEAST_RENAMED:
                self._renamed.add((kind, place))

    def judge(self, page: Versions, edits: Iterable[Edit], is_news: Callable[[str], bool]) -> tuple[Finding, str]:
        """With the text that is new. `is_news` tells whether a URL enters or leaves the sitemap tonight."""
        kinds = urls.shape(page.url), WHOLE_SITE
        own = [edit for edit in edits if not self._is_the_templates(page, kinds, edit)]
        pointers = [edit for edit in own if _line(edit).kind is Kind.POINTER]
        findings = [(self._of_an_edit(kinds, edit), edit) for edit in own if _line(edit).kind is not Kind.POINTER]
        if self._is_rewritten(page, kinds, own):
            findings = [(Finding.CHANGED, edit) for _, edit in findings]
        if pointers and self._is_a_list(page, kinds, pointers):
            if items := [edit for edit in pointers if _line(edit).target and not (edit.old and edit.new)]:
                finding = Finding.CHANGED if _are_other_items(items, is_news) else Finding.SAME
                findings += [(finding, edit) for edit in items]
            else:
                findings += [(self._of_an_edit(kinds, edit), edit) for edit in pointers]
        said = (edit.new.line for finding, edit in findings if edit.new and finding is Finding.CHANGED)
        new_text = " … ".join(line.text for line in said if line.text and line.kind is not Kind.ADDRESS)
        return max((finding for finding, _ in findings), default=Finding.SAME), new_text

    def _is_the_templates(self, page: Versions, kinds: Sequence[str], edit: Edit) -> bool:
        come, gone = (list(product(kinds, page.gists(each))) if each else [] for each in (edit.new, edit.old))
        is_in_it = not come or not self._template.isdisjoint(come)
        return is_in_it and (not gone or any(_key(*each) in self._proven for each in gone))

    def _is_a_list(self, page: Versions, kinds: Sequence[str], edits: list[Edit]) -> bool:
        """Then its links are what it is for. Links to its like, beside it, are only "related" ones."""
        changed = [urls.origin(page.url) + _line(edit).target for edit in edits if _line(edit).target]
        below = page.url.rstrip("/") + "/"
        beside = [url for url in changed if urls.shape(url) == kinds[0] and not url.startswith(below)]
        if len(beside) > len(changed) / 2 and kinds[0] != "/*":
            return False
        own = self._own_lines(page, kinds)
        return _size(own, Kind.POINTER) >= _size(own, Kind.TEXT) or len({line.target for line in own}) > _LEAST_ITEMS

    def _is_rewritten(self, page: Versions, kinds: Sequence[str], edits: list[Edit]) -> bool:
        """Most of what a page says is no noise, even if it is new each night, as a forecast is."""
        reworded = [
            edit.new.line for edit in edits if edit.new and not (edit.old and edit.old.form == edit.new.form != ())
        ]
        return _size(reworded, Kind.TEXT) > max(_size(self._own_lines(page, kinds), Kind.TEXT) / 2, _LEAST_REWRITTEN)

    def _own_lines(self, page: Versions, kinds: Sequence[str]) -> list[Line]:
        return [each.line for each in page.now if self._common.isdisjoint(product(kinds, page.gists(each)))]

    def _of_an_edit(self, kinds: Sequence[str], edit: Edit) -> Finding:
        """Each thing that changed must be excused, by any of its places."""
        return max(min(starmap(self._of_a_place, product(kinds, places))) for places in edit.changed)

    def _of_a_place(self, kind: str, place: Place) -> Finding:
        """One that too few of tonight's pages have goes by earlier nights."""
        share = self._shares.get((kind, place))
        proven_at = self._proven.get(_key(kind, place))
        is_noise = proven_at and (share is None or self._now - proven_at < _GRACE)
        if is_noise or (kind, place) in self._renamed:
            return Finding.SAME
        return Finding.WAIT if share and share >= _MANY else Finding.CHANGED


def _are_other_items(items: list[Edit], is_news: Callable[[str], bool]) -> bool:
    """Known pages that only take each other's place are a random choice, or have moved on from the page before."""
    come, gone = ({_line(edit).target for edit in items if bool(edit.new) == is_new} for is_new in (True, False))
    return not (come - gone and gone - come) or any(map(is_news, come ^ gone))


def _places(lines: list[Placed]) -> Counter[Place]:
    return Counter(place for each in lines for place in each.places)


def _size(lines: list[Line], kind: Kind) -> int:
    return sum(len(line.text) for line in lines if line.kind is kind)


def _line(edit: Edit) -> Line:
    return next(each.line for each in (edit.new, edit.old) if each)


def _key(*parts: object) -> str:
    return digest(repr(parts).encode())[:12]

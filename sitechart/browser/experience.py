"""Timers, menus, cards and selects that need no further try, since they always give the same."""

from collections import Counter, defaultdict

from sitechart.browser.capture import Capture

_TRIES, _TRIES_ANYWHERE, _NEVER_SPENT = 2, 3, -(2**60)
_ALIKE_ON_ALL_PAGES = ("wait", "open", "cards", "select")
_MOST_LAYOUTS, _MOST_CONTROLS, _MOST_LINKS = 500, 200, 2000


class Experience:
    def __init__(self) -> None:
        self._tries: dict[str, Counter[str]] = defaultdict(Counter)  # by layout and label
        self._anywhere: Counter[str] = Counter()  # the pages on which a menu or a tab of this name gave nothing
        self._given: dict[tuple[str, str], set[int]] = {}

    def spent(self, layout: str, is_sample: bool) -> set[str]:
        here = _tried(self._tries.get(layout, Counter()), _TRIES)
        return here | _tried(self._anywhere, _TRIES_ANYWHERE) if is_sample else here

    def learn(self, layout: str, capture: Capture) -> None:
        if layout not in self._tries and len(self._tries) >= _MOST_LAYOUTS:
            return
        tries = self._tries[layout]
        for (kind, label), gained in capture.gains.items():
            if kind in _ALIKE_ON_ALL_PAGES and (label in tries or len(tries) < _MOST_CONTROLS):
                given = set(map(hash, gained[:_MOST_LINKS]))
                earlier = self._given.get((layout, label), given)
                tries[label] = tries[label] + 1 if given <= earlier else _NEVER_SPENT
                self._given[layout, label] = given or earlier
                if kind == "open" and label.endswith('"'):  # it has words, as in: button.tab "reviews"
                    self._anywhere[label] += _NEVER_SPENT if gained else 1


def _tried(tries: Counter[str], least: int) -> set[str]:
    return {label for label, count in tries.copy().items() if count >= least}

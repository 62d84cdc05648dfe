"""The URLs under way. Their answers are taken in the order in which they were asked, so that timing decides nothing.

It is `Executor.map(buffersize=)` for a queue that grows, with a lane for each host, lest a slow one hold all up.
"""

from collections import defaultdict, deque
from itertools import islice

from sitechart.core.records import BROWSER, Answer

_SIZE = 256  # so many may overtake a slow page, before the workers wait for it
_RENDERS = 32
_LARGEST_BATCH = 32


class Window:
    def __init__(self, size: int = _SIZE) -> None:
        self._size = size
        self._asked: dict[str, deque[str]] = defaultdict(deque)
        self._answers: dict[str, Answer] = {}

    def __len__(self) -> int:
        return sum(map(len, self._asked.values()))

    @property
    def has_only_renders(self) -> bool:
        return len(self) == self.count(BROWSER)

    def count(self, lane: str) -> int:
        return len(self._asked[lane])

    def room(self, lane: str) -> int:
        return (_RENDERS if lane == BROWSER else self._size) - self.count(lane)

    def ask(self, lane: str, url: str) -> None:
        self._asked[lane].append(url)

    def answer(self, answer: Answer) -> None:
        self._answers[answer.task.url] = answer

    def next_batch(self) -> list[Answer]:
        """The first of a lane, once they have all been answered. Renders wait until they are all that is left to do."""
        is_browsers_turn = self.has_only_renders or not self.room(BROWSER)
        for lane, asked in self._asked.items():
            size = 1 if lane == BROWSER else min(len(asked) // 4 + 1, _LARGEST_BATCH)
            is_ready = asked and all(url in self._answers for url in islice(asked, size))
            if is_ready and is_browsers_turn == (lane == BROWSER):
                return [self._answers.pop(asked.popleft()) for _ in range(size)]
        return []

    def rest(self) -> list[Answer]:
        """For a crawl that ends early."""
        return [self._answers.pop(url) for asked in self._asked.values() for url in asked if url in self._answers]

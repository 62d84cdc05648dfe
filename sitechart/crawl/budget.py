"""What a run may still spend."""

import math
import time

from sitechart.core.reasons import NOT_REQUESTED, Reason
from sitechart.core.records import Task, Visit
from sitechart.model.stock import CANARY
from sitechart.settings.tables import Crawl

_REFUSED_TO_STOP = 60


class Budget:
    def __init__(self, settings: Crawl, minds_refusals: bool) -> None:
        self._max_pages, self._minds_refusals = settings.max_pages, minds_refusals
        self.started_at, self.began = int(time.time()), time.monotonic()
        self._deadline = self.began + (settings.max_time or math.inf)
        self.requests = self._answered = self._refused = 0

    @property
    def is_late(self) -> bool:
        return time.monotonic() >= self._deadline

    @property
    def left(self) -> int:
        return max(self._max_pages - self.requests, 0)

    @property
    def is_hopeless(self) -> bool:
        """A first crawl that a firewall mostly refuses will be withheld, so it need not go on."""
        return self._minds_refusals and self._refused >= _REFUSED_TO_STOP and self._refused > self._answered / 2

    def warnings(self, never_seen: int) -> list[str]:
        if not never_seen or (self.left and not self.is_late):
            return []
        limit = "max_time" if self.left else "max_pages"
        return [f"crawl.{limit} was reached with {never_seen:,} URLs never seen; the next run goes on"]

    def spend(self, task: Task) -> None:
        self.requests += _is_counted(task)

    def refund_if_not_sent(self, task: Task, visit: Visit) -> None:
        self.requests -= _is_counted(task) and visit.reason in NOT_REQUESTED

    def count_answer(self, task: Task, visit: Visit) -> None:
        self._answered += 1
        self._refused += (visit.status == 403 or visit.reason == Reason.CHALLENGE) and not task.is_guess


def _is_counted(task: Task) -> bool:
    return not (task.staged or task.render_why or CANARY in task.url)

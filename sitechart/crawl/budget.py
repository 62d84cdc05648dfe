"""What a run may still spend."""

import math
import time

from sitechart.core.reasons import NOT_REQUESTED, Reason
from sitechart.core.records import FoundBy, Task, Visit
from sitechart.settings.tables import Crawl

_REFUSED_TO_STOP = 60


class Budget:
    def __init__(self, settings: Crawl, began: float, minds_refusals: bool) -> None:
        self._max_pages, self._minds_refusals = settings.max_pages, minds_refusals
        self._deadline = began + (settings.max_time or math.inf)
        self.requests = self._refused = 0

    @property
    def is_late(self) -> bool:
        return time.monotonic() >= self._deadline

    @property
    def has_requests(self) -> bool:
        return self.requests < self._max_pages

    @property
    def is_hopeless(self) -> bool:
        """A first crawl that a firewall mostly refuses will be withheld, so it need not go on."""
        return self._minds_refusals and self._refused >= _REFUSED_TO_STOP and self._refused > self.requests / 2

    def spend(self, task: Task) -> None:
        self.requests += _is_counted(task)

    def note(self, task: Task, visit: Visit) -> None:
        self.requests -= _is_counted(task) and visit.reason in NOT_REQUESTED
        self._refused += (visit.status == 403 or visit.reason == Reason.CHALLENGE) and not task.found_by & FoundBy.GUESS


def _is_counted(task: Task) -> bool:
    return not (task.staged or task.render_why or task.found_by & FoundBy.CANARY)

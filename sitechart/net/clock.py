"""The time, checked against the servers' own. A VM's clock can be years off, and a false date would outlast it."""

import time

from sitechart.core.dates import read_date
from sitechart.core.records import Reply

_TOLERANCE = 3600  # seconds


class Clock:
    def __init__(self) -> None:
        self._servers_ahead: float | None = None  # the most; a cache may answer with an old date

    def compare(self, reply: Reply) -> None:
        if date := read_date(reply.headers.get("date", "")):
            ahead = date - time.time()
            if self._servers_ahead is None or ahead > self._servers_ahead:
                self._servers_ahead = ahead

    def correction(self, last_run: float) -> int:
        """What to add to this machine's time. Of two clocks the earlier is right, unless it is before the last run."""
        ahead, now = self._servers_ahead or 0, time.time()
        if abs(ahead) < _TOLERANCE:
            return 0
        earlier, later = sorted([0, int(ahead)])
        return earlier if now + earlier > last_run - _TOLERANCE else later

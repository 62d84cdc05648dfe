"""One pace per host over all workers, which slows when the host struggles, and recovers."""

import math
import threading
import time

from sitechart.dates import read_date
from sitechart.reasons import Reason
from sitechart.records import Reply

MAX_RETRY_AFTER = 300.0  # a page that asks for more is given up for tonight
_FIRST_PENALTY, _MAX_PENALTY, _GROWTH, _RECOVERY = 0.05, 2.0, 1.5, 0.8
_SLOW_SECONDS, _SLOW_FACTOR = 0.5, 4  # latency is a sign of strain only above both
_FAILURES_THAT_END_RETRIES = 8
_FAILURES_THAT_MEAN_DOWN = 100
_PAUSE_PER_FAILURE = 20  # so that a host is given up after half an hour of Retry-After, too
_HORIZON = 0.25  # a worker is handed a URL only if its turn comes about this soon


def retry_after(reply: Reply) -> float:
    written = reply.headers.get("retry-after", "").strip()
    if written.isdecimal():
        return float(written)
    now = read_date(reply.headers.get("date", "")) or time.time()
    return max(read_date(written) - now, 0.0)


class Pace:
    def __init__(self, delay: float) -> None:
        self.delay = delay
        self._lock, self._turnstile = threading.Lock(), threading.Lock()
        self._last_start = self._paused_until = -math.inf
        self._penalty = 0.0
        self._latency = self._usual_latency = 0.0
        self._failures = 0.0  # in a row

    @property
    def interval(self) -> float:
        return max(self.delay, self._penalty)

    @property
    def is_failing(self) -> bool:
        """Retries would only add to the host's trouble."""
        return self._failures >= _FAILURES_THAT_END_RETRIES

    @property
    def is_down(self) -> bool:
        return self._failures >= _FAILURES_THAT_MEAN_DOWN

    def _until_turn(self) -> float:
        return max(self._last_start + self.interval, self._paused_until) - time.monotonic()

    def room(self) -> float:
        """How many requests can be under way without leaving workers asleep that another host could use."""
        if self.is_down:
            return math.inf
        if self._until_turn() > _HORIZON:
            return 0
        return math.ceil((self._latency + _HORIZON) / self.interval) if self.interval else math.inf

    def wait(self, stopped: threading.Event) -> None:
        """Return at this request's turn, or when the crawl is stopped."""
        with self._turnstile:  # held while waiting, so that no request is overtaken for ever
            while (remaining := self._until_turn()) > 0 and not stopped.wait(remaining):
                pass
            self._last_start = time.monotonic()

    def learn(self, reply: Reply, is_retry: bool) -> None:
        with self._lock:
            if reply.status in (429, 503) or reply.failure in (Reason.TIMEOUT, Reason.CONNECTION):
                if (pause := retry_after(reply)) <= MAX_RETRY_AFTER:
                    self._paused_until = max(self._paused_until, time.monotonic() + pause)
                    self._failures += pause / _PAUSE_PER_FAILURE
                if not is_retry:  # one bad page must not count as many
                    self._failures += 1
                    self._slow_down()
            elif not reply.failure:
                self._failures = 0
                self._follow_latency(reply.seconds)

    def _slow_down(self) -> None:
        self._penalty = min(max(self.interval * _GROWTH, _FIRST_PENALTY), _MAX_PENALTY)

    def _follow_latency(self, seconds: float) -> None:
        self._latency += (seconds - self._latency) * (0.2 if self._latency else 1)
        # The usual latency creeps up, so that a section that is always slow comes to count as usual.
        self._usual_latency = min(self._usual_latency * 1.02 + 0.002, self._latency) or self._latency
        if self._latency > max(_SLOW_SECONDS, _SLOW_FACTOR * self._usual_latency):
            self._penalty = min(self._latency / 2, _MAX_PENALTY)
        else:
            self._penalty = self._penalty * _RECOVERY if self._penalty > _FIRST_PENALTY / 10 else 0.0

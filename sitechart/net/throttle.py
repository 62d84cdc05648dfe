"""One pace per host over all workers. It slows when the host struggles, settles under a rate limit, and recovers."""

import math
import threading
import time

from sitechart.core.dates import read_date
from sitechart.core.reasons import Reason
from sitechart.core.records import Reply, Request

MAX_PAUSE = 900.0  # what asks for more is left alone until the next run
_FIRST_PENALTY, _GROWTH, _RECOVERY = 0.05, 2.0, 0.8
_MAX_PENALTY, _MAX_PENALTY_FOR_429 = 2.0, 10.0
_MARGIN, _PROBING = 1.15, 0.99  # stay this far under a rate limit, and creep back to see if it still holds
_SLOW_SECONDS, _SLOW_FACTOR = 0.5, 4  # latency is a sign of strain only above both
_STRAINED_ANSWERS = 8  # if so many are still slow at a slower pace, the crawl is not the cause
_FAILURES_THAT_END_RETRIES, _FAILURES_PER_CHECK, _FAILURES_THAT_MEAN_DOWN = 8, 20, 100  # in a row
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
        self.why_down = ""  # once it is set, the host is left alone
        self._lock, self._turnstile = threading.Lock(), threading.Lock()
        self._last_start = self._paused_until = self._slowed_at = -math.inf
        self._penalty = self._limit = 0.0  # seconds between requests
        self._latency = self._usual_latency = 0.0
        self._strained = 0
        self._failures = self._failures_at_check = 0.0
        self._last_good: Request | None = None

    @property
    def interval(self) -> float:
        return max(self.delay, self._penalty, self._limit)

    @property
    def is_failing(self) -> bool:
        """Retries would only add to the host's trouble."""
        return self._failures >= _FAILURES_THAT_END_RETRIES

    def _until_turn(self) -> float:
        return max(self._last_start + self.interval, self._paused_until) - time.monotonic()

    def room(self) -> float:
        """How many requests can be under way without leaving workers asleep that another host could use."""
        if self.why_down:
            return math.inf
        if self._until_turn() > _HORIZON:
            return 0
        return math.ceil((self._latency + _HORIZON) / self.interval) if self.interval else math.inf

    def wait(self, stopped: threading.Event) -> float:
        """Return at this request's turn, with the time; or when the crawl is stopped."""
        with self._turnstile:  # held while waiting, so that no request is overtaken for ever
            while not self.why_down and (remaining := self._until_turn()) > 0 and not stopped.wait(remaining):
                pass
            self._last_start = time.monotonic()
            return self._last_start

    def learn(self, request: Request, reply: Reply, sent_at: float, is_retry: bool = False) -> None:
        with self._lock:
            if reply.status in (429, 503) and not reply.failure:
                self._pause(retry_after(reply))
                if sent_at > self._slowed_at and (reply.status == 429 or not is_retry):  # else it is old news
                    self._slow_down(_MAX_PENALTY_FOR_429 if reply.status == 429 else _MAX_PENALTY)
                    self._fail(reply)
            elif reply.failure in (Reason.TIMEOUT, Reason.CONNECTION):
                if not is_retry:  # one bad page must not count as many
                    self._slow_down(_MAX_PENALTY)
                    self._fail(reply)
            elif reply.is_refusal:
                self._fail(reply)
            elif not reply.failure:
                self._failures = self._failures_at_check = 0
                self._follow_latency(reply.seconds)
                self._limit *= _PROBING
                if request.html_only and reply.status in (200, 304):
                    self._last_good = request

    def settle_under(self, interval: float) -> None:
        """A request that was refused at this pace has passed at a slower one, so there is a rate limit."""
        with self._lock:
            self._limit = max(self._limit, min(interval * _MARGIN, _MAX_PENALTY_FOR_429))

    def due_check(self) -> Request | None:
        """After a run of failures, a page that did answer: it tells a broken section from a host that is down."""
        with self._lock:
            if self._failures - self._failures_at_check < _FAILURES_PER_CHECK:
                return None
            self._failures_at_check = self._failures
            return self._last_good

    def checked(self, reply: Reply) -> None:
        if reply.is_refusal:
            self.why_down = f"it now refuses pages that it had served: {reply.summary}"
        elif reply.is_trouble and (seconds := retry_after(reply)) > MAX_PAUSE:
            self.why_down = f"it asked for a pause of {seconds:,.0f} s"
        elif not reply.is_trouble:
            self._penalty = min(self._penalty, _FIRST_PENALTY)

    def _pause(self, seconds: float) -> None:
        if seconds > MAX_PAUSE:
            self._failures += _FAILURES_PER_CHECK  # so that another page tells whether the whole host is meant
        else:
            self._paused_until = max(self._paused_until, time.monotonic() + seconds)
            self._failures += seconds / _PAUSE_PER_FAILURE

    def _fail(self, reply: Reply) -> None:
        self._failures += 1
        if self._failures >= _FAILURES_THAT_MEAN_DOWN:
            self.why_down = self.why_down or f"it kept failing: {reply.summary}"

    def _slow_down(self, most: float) -> None:
        self._slowed_at = time.monotonic()
        self._penalty = min(max(self.interval * _GROWTH, _FIRST_PENALTY), most)

    def _follow_latency(self, seconds: float) -> None:
        self._latency += (seconds - self._latency) * (0.2 if self._latency else 1)
        # The usual latency creeps up, so that a section that is always slower comes to count as usual.
        self._usual_latency = min((self._usual_latency or seconds) * 1.02 + 0.002, self._latency)
        is_strained = self._latency > max(_SLOW_SECONDS, _SLOW_FACTOR * self._usual_latency)
        self._strained = self._strained + 1 if is_strained else 0
        if self._strained > _STRAINED_ANSWERS:
            self._usual_latency, self._penalty = self._latency, 0.0
        elif is_strained:
            self._penalty = min(self._latency / 2, _MAX_PENALTY)
        else:
            self._penalty = self._penalty * _RECOVERY if self._penalty > _FIRST_PENALTY / 10 else 0.0

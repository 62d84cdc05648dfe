"""How long the crawl has to go, by what is waiting and by its pace so far."""

import logging
import time

from sitechart.net.throttle import Pace
from sitechart.settings import Settings

log = logging.getLogger(__name__)

_WORTH_SAYING = 3600  # seconds
_LEAST_DONE = 50  # before the pace so far means something


class Forecast:
    def __init__(self, settings: Settings, pace: Pace, began: float, is_first_run: bool) -> None:
        self._settings, self._pace, self._began = settings, pace, began
        self._may_warn = is_first_run and not settings.crawl.max_time

    def update(self, done: int, waiting: int) -> tuple[int, int, float]:
        """Returns them with the seconds left. That is the least, since more URLs may be found."""
        crawl, elapsed = self._settings.crawl, time.monotonic() - self._began
        each = max(self._pace.delay, elapsed / done if done >= _LEAST_DONE else 0)
        left = min(waiting, crawl.max_pages - done) * each
        if self._may_warn and left > _WORTH_SAYING:
            self._may_warn = False
            log.warning("This first crawl will take at least %.1f hours more. %s", left / 3600, self._advice(each))
        return done, waiting, min(left, crawl.max_time - elapsed) if crawl.max_time else left

    def _advice(self, seconds_each: float) -> str:
        if self._pace.delay > self._settings.fetch.delay:
            remedy = "lower the Crawl-delay in robots.txt"
        elif self._pace.delay > seconds_each / 2:
            remedy = f"lower fetch.delay, now {self._pace.delay:g} s, if the site can take it"
        else:
            remedy = "raise crawl.workers, or browser.workers for rendered pages, if the site can take it"
        return f"To shorten it, {remedy}; crawl.max_time spreads it over several nights"

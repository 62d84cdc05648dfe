"""Handing queued URLs to workers, so that a slow host never holds up another."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from queue import Empty, SimpleQueue

from sitechart.core.lanes import BROWSER
from sitechart.core.records import Download, Task
from sitechart.crawl.visitor import Visitor
from sitechart.fetcher import Fetcher
from sitechart.settings import Settings

_PER_WORKER = 4  # URLs handed over at a time; fewer while pages are large, to save memory
_LARGE_PAGE = 1_000_000
_WAKE_EVERY = 0.05  # seconds; a host's turn may come while nothing finishes


class Workers:
    def __init__(self, settings: Settings, visitor: Visitor, fetcher: Fetcher) -> None:
        self._visit, self._room = visitor.visit, fetcher.room
        self._workers, self._browsers = settings.crawl.workers, settings.browser.workers
        self._pool = ThreadPoolExecutor(self._workers, "fetch")
        self._browser_pool = ThreadPoolExecutor(self._browsers, "render")
        self._finished: SimpleQueue[tuple[str, Download | BaseException]] = SimpleQueue()
        self._busy: Counter[str] = Counter()
        self._hosts: set[str] = set()
        self._has_large_pages = False
        self.in_flight = 0

    def close(self) -> None:
        for pool in self._pool, self._browser_pool:
            pool.shutdown(wait=False, cancel_futures=True)

    @property
    def are_idle(self) -> bool:
        return self.in_flight - self._busy[BROWSER] < self._workers

    def open_lane(self, waiting: list[str]) -> str | None:
        """The lane to take from next: of those that have room, the one with the least under way."""
        if BROWSER in waiting and self._busy[BROWSER] <= self._browsers:
            return BROWSER
        hosts = [lane for lane in waiting if lane != BROWSER]
        self._hosts.update(hosts)
        # With one host, URLs can wait in the pool, so that no worker waits for this thread.
        each = 1 if len(self._hosts) > 1 else _PER_WORKER // 2 if self._has_large_pages else _PER_WORKER
        if self.in_flight - self._busy[BROWSER] >= self._workers * each:
            return None
        return next(
            (host for host in sorted(hosts, key=self._busy.__getitem__) if self._busy[host] < self._room(host)), None
        )

    def submit(self, lane: str, task: Task) -> None:
        self._busy[lane] += 1
        self.in_flight += 1
        (self._browser_pool if lane == BROWSER else self._pool).submit(self._work, lane, task)

    def _work(self, lane: str, task: Task) -> None:
        try:
            self._finished.put((lane, self._visit(task)))
        except BaseException as error:  # for the main thread to raise
            self._finished.put((lane, error))

    def downloads(self, waits: bool) -> list[Download]:
        """All that have finished, after a short wait for the first if it `waits`."""
        try:
            finished = [self._finished.get(waits, _WAKE_EVERY)]
        except Empty:
            return []
        finished += [self._finished.get() for _ in range(self._finished.qsize())]
        for lane, _ in finished:
            self._busy[lane] -= 1
        self.in_flight -= len(finished)
        downloads = [_or_raise(outcome) for _, outcome in finished]
        self._has_large_pages = any(len(download.reply.body) > _LARGE_PAGE for download in downloads)
        return downloads


def _or_raise(outcome: Download | BaseException) -> Download:
    if isinstance(outcome, BaseException):
        raise outcome
    return outcome

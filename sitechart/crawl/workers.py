"""The pools of threads. A task is handed to one only when its host has room, so a slow host never holds up another."""

from collections import Counter, defaultdict, deque
from concurrent.futures import Future, ThreadPoolExecutor
from queue import Empty, SimpleQueue

from sitechart.core import urls
from sitechart.core.records import BROWSER, Download, Task
from sitechart.crawl.visitor import Visitor
from sitechart.settings import Settings

_PER_WORKER = 4  # tasks handed over at a time; fewer while pages are large, to save memory
_LARGE_PAGE = 1_000_000
_WAKE_EVERY = 0.05  # seconds; a host's turn may come while nothing finishes


class Workers:
    def __init__(self, settings: Settings, visitor: Visitor) -> None:
        self._visit, self._room = visitor.visit, visitor.trips.fetcher.room
        self._workers, self._browsers = settings.crawl.workers, settings.browser.workers
        self._pool = ThreadPoolExecutor(self._workers, "fetch")
        self._browser_pool = ThreadPoolExecutor(self._browsers, "render")
        self._pending: dict[str, deque[Task]] = defaultdict(deque)  # by host, or for the browser
        self._busy: Counter[str] = Counter()
        self._finished: SimpleQueue[Future[Download]] = SimpleQueue()
        self._has_large_pages = False

    def close(self) -> None:
        for pool in self._pool, self._browser_pool:
            pool.shutdown(wait=False, cancel_futures=True)

    def submit(self, task: Task) -> None:
        self._pending[_host_of(task)].append(task)

    def downloads(self, waits: bool) -> list[Download]:
        """All that have finished, after a short wait for the first if it `waits`."""
        while host := self._next_host():
            self._busy[host] += 1
            pool = self._browser_pool if host == BROWSER else self._pool
            future = pool.submit(self._visit, self._pending[host].popleft())
            future.add_done_callback(self._finished.put)
        try:
            finished = [self._finished.get(waits, _WAKE_EVERY)]
        except Empty:
            return []
        finished += [self._finished.get() for _ in range(self._finished.qsize())]
        downloads = [future.result() for future in finished]
        self._busy.subtract(_host_of(download.task) for download in downloads)
        self._has_large_pages = any(len(download.reply.body) > _LARGE_PAGE for download in downloads)
        return downloads

    def _next_host(self) -> str | None:
        """Of those that have room, the one with the least under way."""
        if self._pending[BROWSER] and self._busy[BROWSER] <= self._browsers:
            return BROWSER
        if self._busy.total() - self._busy[BROWSER] >= self._workers * self._tasks_per_worker():
            return None
        waiting = (host for host, tasks in self._pending.items() if tasks and host != BROWSER)
        with_room = (host for host in waiting if self._busy[host] < self._room(host))
        return min(with_room, key=self._busy.__getitem__, default=None)

    def _tasks_per_worker(self) -> int:
        """With one host, tasks can wait in the pool, so that no worker waits for this thread."""
        if len(self._pending.keys() - {BROWSER}) > 1:
            return 1
        return _PER_WORKER // 2 if self._has_large_pages else _PER_WORKER


def _host_of(task: Task) -> str:
    return BROWSER if task.render_why else urls.host(task.url)

"""The browsers of a run. Each starts when it is first needed."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sitechart.core.errors import BrowserError
from sitechart.settings import Settings

if TYPE_CHECKING:
    from sitechart.browser.tab import Tab

_PAGES_FOR_ONE = 20  # a site that needs no more is not worth a second browser's start
_ROOM_FOR_TWO = 1_800_000_000  # bytes


def most_browsers(settings: Settings) -> int:
    """As set, or else two where cores and memory allow."""
    if settings.browser.workers:
        return settings.browser.workers
    if settings.browser.remote_url or not hasattr(os, "sched_getaffinity"):
        return 1
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    with suppress(OSError, ValueError):  # the limit of a container or a systemd unit
        group = Path("/proc/self/cgroup").read_text().rpartition("::")[2].strip()
        memory = min(memory, int(Path(f"/sys/fs/cgroup{group}/memory.max").read_text()))
    return 2 if len(os.sched_getaffinity(0)) > 1 and memory >= _ROOM_FOR_TWO else 1


class Tabs:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._all: list[Tab] = []
        self._free: list[Tab] = []
        self._changed = threading.Condition()
        self._needed = 0  # pages that were no mere samples
        self._is_closed = False

    def close(self) -> None:
        self._is_closed = True
        for tab in list(self._all):
            tab.close()

    @contextmanager
    def one(self, is_sample: bool) -> Iterator["Tab"]:
        from sitechart.browser.tab import Tab  # Selenium is slow to load, and many crawls never need it

        with self._changed:
            self._changed.wait_for(lambda: self._free or self._may_add())
            if self._is_closed:
                raise BrowserError("the crawl was stopped")
            if not self._free:
                self._all.append(Tab(self._settings))
                self._free.append(self._all[-1])
            tab = self._free.pop()
        try:
            yield tab
        finally:
            if self._is_closed:  # while it was starting
                tab.close()
            with self._changed:
                self._needed += not is_sample
                self._free.append(tab)
                self._changed.notify_all()

    def _may_add(self) -> bool:
        return not self._all or bool(self._settings.browser.workers) or self._needed >= _PAGES_FOR_ONE

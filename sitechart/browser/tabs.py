"""The browsers of a run. Each starts when it is first needed."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from sitechart.core.errors import BrowserError
from sitechart.core.machine import cores, memory
from sitechart.settings import Settings

if TYPE_CHECKING:
    from sitechart.browser.tab import Tab

_PAGES_FOR_ONE = 20  # a site that needs no more is not worth a second browser's start
_ROOM_FOR_TWO = 1_800_000_000  # bytes


def most_browsers(settings: Settings) -> int:
    """As set, or else two where cores and memory allow. One Chrome and the crawler keep two cores busy."""
    if settings.browser.workers:
        return settings.browser.workers
    has_room = cores() > 2 and memory() >= _ROOM_FOR_TWO
    return 2 if has_room and not settings.browser.remote_url else 1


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

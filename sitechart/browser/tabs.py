"""The browsers of a run, one for each thread that renders. Each starts when it is first needed."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from sitechart.core.errors import BrowserError
from sitechart.settings import Settings
lazy from sitechart.browser.tab import Tab  # Selenium is slow to load, and many crawls never need it


class Tabs:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._by_thread: dict[int, Tab] = {}
        self._is_closed = False

    def close(self) -> None:
        self._is_closed = True
        for tab in list(self._by_thread.values()):
            tab.close()

    @contextmanager
    def one(self) -> Iterator[Tab]:
        if self._is_closed:
            raise BrowserError("the crawl was stopped")
        thread = threading.get_ident()
        if thread not in self._by_thread:
            self._by_thread[thread] = Tab(self._settings)
        try:
            yield self._by_thread[thread]
        finally:
            if self._is_closed:  # while it was starting
                self._by_thread[thread].close()

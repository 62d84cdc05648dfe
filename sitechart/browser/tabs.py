"""The browsers of a run, one for each thread that renders. Each starts when it is first needed."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from sitechart.core.errors import BrowserError
from sitechart.settings import Settings
lazy from sitechart.browser.tab import Tab  # Selenium is slow to load, and many crawls never need it


class Tabs:
    def __init__(self, settings: Settings) -> None:
        self._by_thread: dict[int, Tab] = defaultdict(lambda: Tab(settings))
        self._is_closed = False

    def close(self) -> None:
        self._is_closed = True
        for tab in list(self._by_thread.values()):
            tab.close()

    @contextmanager
    def one(self) -> Iterator[Tab]:
        if self._is_closed:
            raise BrowserError("the crawl was stopped")
        tab = self._by_thread[threading.get_ident()]
        try:
            yield tab
        finally:
            if self._is_closed:  # while it was starting
                tab.close()

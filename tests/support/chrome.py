"""One Chrome for many tests. Each run gets a new tab in it."""

import os

import requests

from sitechart.browser.chrome import Chrome
from sitechart.settings import Settings
from tests.support.processes import descendants, wait_until


class SharedChrome:
    """Takes the place of `Chrome`."""

    def __init__(self):
        self._chrome, self._watchdog = None, None
        self.devtools_url = ""

    def start(self):
        if not self._chrome:
            before = descendants(os.getpid())
            self._chrome = Chrome(Settings.from_env())
            self._chrome.start()
            self._watchdog = min(set(descendants(os.getpid())).difference(before))
            self.devtools_url = self._chrome.devtools_url
        old_tabs = self._tabs()
        self._ask("PUT", "new?about:blank")
        for tab in old_tabs:
            self._ask("GET", f"close/{tab}")
        wait_until(lambda: len(self._tabs()) == 1)

    def _tabs(self):
        return [each["id"] for each in self._ask("GET", "list").json() if each["type"] == "page"]

    def _ask(self, method, path):
        return requests.request(method, f"http://{self.devtools_url.split('/')[2]}/json/{path}", timeout=30)

    def memory(self):
        return 0

    def close(self):
        """It stays for the next test."""

    def end(self):
        if self._chrome:
            self._chrome.close()
            self._chrome = self._watchdog = None

    def processes(self):
        return {self._watchdog, *descendants(self._watchdog)} if self._watchdog else set()

"""Asking again for a page that was seen to answer with a redirect's cookies, and only with them."""

from sitechart.core.records import Cookies, Download
from sitechart.store.stage import Stage


class CookieRetries:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._offered: dict[str, Cookies] = {}
        self.cookies: dict[str, Cookies] = {}  # to ask again with

    def remember(self, download: Download) -> None:
        if download.reached and not download.task.cookies:
            self._offered.setdefault(*download.reached)

    def due(self) -> list[str]:
        """The pages that have since refused a visitor without cookies."""
        visits = [visit for url in self._offered if (visit := self._stage.visit(url))]
        due = []
        for visit in visits:
            cookies = self._offered.pop(visit.url)
            needs_them = visit.status in (401, 403) or visit.url in self._stage.redirects_from(visit.url)[1:]
            if needs_them and visit.url not in self.cookies:
                self.cookies[visit.url] = cookies
                due.append(visit.url)
        return due

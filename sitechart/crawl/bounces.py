"""Asking again for a page that was seen to answer with a redirect's cookies, and only with them."""

from sitechart.core.records import Cookies, Download, Visit
from sitechart.crawl.frontier import Frontier
from sitechart.store.stage import Stage

_REMEMBERED = 1000


class Bounces:
    def __init__(self, stage: Stage, frontier: Frontier) -> None:
        self._stage, self._frontier = stage, frontier
        self._offered: dict[str, Cookies] = {}
        self.due: dict[str, Cookies] = {}

    def note(self, download: Download, visit: Visit) -> None:
        if download.task.cookies:
            return
        if download.bounce:
            url, cookies = download.bounce
            self._offered[url] = cookies
            self._retry(url)
        self._retry(visit.url)
        if len(self._offered) > _REMEMBERED:
            del self._offered[next(iter(self._offered))]

    def _retry(self, url: str) -> None:
        if url not in self._offered:
            return
        self._frontier.save()
        if visit := self._stage.visit(url):
            cookies = self._offered.pop(url)
            needs_them = visit.status in (401, 403) or url in self._stage.redirects_from(url)[1:]
            if needs_them and self._frontier.requeue([url]):
                self.due[url] = cookies

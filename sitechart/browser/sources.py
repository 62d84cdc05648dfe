"""The scripts, styles and data that rendered pages depend on. Scripts and styles are fetched once a run."""

import threading
from collections.abc import Mapping, Sequence
from functools import lru_cache

from sitechart.core.records import Reply, Request
from sitechart.core.text import digest
from sitechart.fetcher import Fetcher
from sitechart.net.validators import conditions, validators

_CACHED_BYTES = 40_000_000
_CHECKED_SOURCES = 5000


def signature(reply: Reply) -> str:
    """Equal for equal answers. It starts with the status."""
    content = digest(reply.body, reply.headers.get("location", "").encode()) if reply.status < 400 else ""
    return reply.failure or f"{reply.status} {content}"


def describe_source(reply: Reply) -> list[str]:
    return [signature(reply), *validators(reply)]


class Sources:
    def __init__(self, fetcher: Fetcher, anonymous: bool) -> None:
        self.fetcher, self._anonymous = fetcher, anonymous
        self._assets: dict[str, Reply] = {}
        self._size = 0
        self._lock = threading.Lock()
        self._lock_for = lru_cache(maxsize=_CHECKED_SOURCES)(lambda url: threading.Lock())
        self._check_once = lru_cache(maxsize=_CHECKED_SOURCES)(self._check)

    def fetch(self, request: Request) -> Reply:
        return self.fetcher.fetch(request._replace(anonymous=self._anonymous))

    def asset(self, request: Request) -> Reply:
        with self._lock_for(request.url):
            return self._assets.get(request.url) or self._keep(self.fetch(request))

    def _is_unchanged(self, url: str, source: Sequence[str]) -> bool:
        with self._lock_for(url):
            return self._check_once(url, *source)

    def are_unchanged(self, sources: Mapping[str, Sequence[str]]) -> bool:
        return all(self._is_unchanged(url, source) for url, source in sources.items())

    def _check(self, url: str, known: str, etag: str, last_modified: str) -> bool:
        request = Request(url, {"accept": "*/*", **conditions(etag, last_modified)})
        reply = self._assets.get(url) or self.fetch(request)
        if reply.status == 304:
            return True
        return signature(self._keep(reply)) == known

    def _keep(self, reply: Reply) -> Reply:
        with self._lock:
            if not reply.is_trouble and reply.url not in self._assets:
                self._assets[reply.url] = reply
                self._size += len(reply.body) + 2000
                while self._size > _CACHED_BYTES:
                    self._size -= len(self._assets.pop(next(iter(self._assets))).body) + 2000
        return reply

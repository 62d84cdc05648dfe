"""The code and the data that rendered pages depend on, and whether they are as they were.

Each is stored as its signature, ETag and Last-Modified. A POST also has its request, so that it can be sent again.
"""

import json
import re
import threading
from collections.abc import Mapping, Sequence
from functools import lru_cache

from sitechart.core.records import Reply, Request
from sitechart.core.text import digest
from sitechart.fetcher import Fetcher
from sitechart.net.validators import conditions, validators

_CACHED_BYTES = 40_000_000
_CHECKED_SOURCES = 5000
_LONGEST_POST, _LONGEST_COUNT = 8000, 100  # bytes
_UNREPEATABLE = ["?", "", ""]
_COUNTS = re.compile(rb"view|visit|hit|count|track|impression", re.IGNORECASE)
_KEPT_HEADER = re.compile(r"accept|content-type|origin|referer|x-(?!.*(?:srf|token|auth|session)).*")


def _signature(request: Request, reply: Reply) -> str:
    """Equal for equal answers. It starts with the status."""
    body = reply.body
    if request.body is not None and len(body) < _LONGEST_COUNT and _COUNTS.search(request.url.encode() + body):
        body = re.sub(rb"[0-9]+", b"", body)  # a view counter counts us too
    content = digest(body, reply.headers.get("location", "").encode()) if reply.status < 400 else ""
    return reply.failure or f"{reply.status} {content}"


class Sources:
    def __init__(self, fetcher: Fetcher, anonymous: bool, stores_posts: bool) -> None:
        self.fetcher, self._anonymous, self._stores_posts = fetcher, anonymous, stores_posts
        self._assets: dict[str, tuple[Reply, list[str]]] = {}  # fetched once a run
        self._size = 0
        self._lock = threading.Lock()
        self._lock_for = lru_cache(maxsize=_CHECKED_SOURCES)(lambda url: threading.Lock())
        self._check_once = lru_cache(maxsize=_CHECKED_SOURCES)(self._check)

    def fetch(self, request: Request) -> Reply:
        retries = None if request.method == "GET" else 0  # it may not be safe to repeat
        return self.fetcher.fetch(request._replace(anonymous=self._anonymous, retries=retries))

    def asset(self, request: Request) -> tuple[Reply, list[str]]:
        with self._lock_for(request.url):
            return self._assets.get(request.url) or self._keep(request, self.fetch(request))

    def describe(self, request: Request, reply: Reply) -> tuple[str, list[str]]:
        """Its name, which starts with its URL, and what is stored under that."""
        if request.body is None:
            return request.url, [_signature(request, reply), *validators(reply)]
        name = f"{request.url} {digest(request.body)}"
        if not self._stores_posts or len(request.body) > _LONGEST_POST:
            return name, _UNREPEATABLE
        headers = {header: value for header, value in request.headers.items() if _KEPT_HEADER.fullmatch(header)}
        return name, [_signature(request, reply), "", "", json.dumps([headers, request.body.decode("latin-1")])]

    def are_unchanged(self, sources: Mapping[str, Sequence[str]]) -> bool:
        return _UNREPEATABLE not in sources.values() and all(self._is_unchanged(*each) for each in sources.items())

    def _is_unchanged(self, name: str, source: Sequence[str]) -> bool:
        with self._lock_for(name):
            return self._check_once(name, *source)

    def _check(self, name: str, known: str, etag: str, last_modified: str, post: str = "") -> bool:
        if post:
            headers, body = json.loads(post)
            request = Request(name.partition(" ")[0], headers, "POST", body.encode("latin-1"))
            return _signature(request, self.fetch(request)) == known
        if kept := self._assets.get(name):
            return kept[1][0] == known
        request = Request(name, {"accept": "*/*", **conditions(etag, last_modified)})
        reply = self.fetch(request)
        return reply.status == 304 or self._keep(request, reply)[1][0] == known

    def _keep(self, request: Request, reply: Reply) -> tuple[Reply, list[str]]:
        asset = reply, self.describe(request, reply)[1]
        with self._lock:
            if not reply.is_trouble and reply.url not in self._assets:
                self._assets[reply.url] = asset
                self._size += len(reply.body) + 2000
                while self._size > _CACHED_BYTES:
                    self._size -= len(self._assets.pop(next(iter(self._assets)))[0].body) + 2000
        return asset

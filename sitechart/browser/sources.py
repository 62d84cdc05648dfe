"""The code and the data that rendered pages depend on, and whether they are as they were.

Each is stored as its signature, ETag and Last-Modified. A POST that only reads also has its request, to be sent again.
"""

import json
import re
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from sitechart.core import urls
from sitechart.core.records import Reply, Request
from sitechart.core.text import digest
from sitechart.fetcher import Fetcher
from sitechart.net.effects import Effect, effect_of
from sitechart.net.validators import conditions, validators
from sitechart.settings.tables import Browser

_CACHED_BYTES = 40_000_000
_CHECKED_SOURCES = 5000
_LONGEST_POST = 8000  # bytes
_LONGEST_ERROR = 20_000  # bytes
_UNREPEATABLE = "?"  # in place of a stored request
_KEPT_HEADER = re.compile(r"accept|content-type|origin|referer|x-(?!.*(?:srf|token|auth|session)).*")
_SAYS_ERROR = "an error, sent with a 200"


def problem_with(reply: Reply) -> str:
    """Why it is no good answer. GraphQL and its like send their errors with a 200, in place of any data."""
    if reply.failure or reply.status >= 400:
        return reply.summary
    with suppress(ValueError, RecursionError):
        said = json.loads(reply.body) if len(reply.body) < _LONGEST_ERROR else None
        if isinstance(said, dict):
            data = said.get("data")
            has_data = any(data.values()) if isinstance(data, dict) else bool(data)
            is_refusal = said.get("success") is False or said.get("ok") is False
            return _SAYS_ERROR if is_refusal or ((said.get("error") or said.get("errors")) and not has_data) else ""
    return ""


def was_good(source: Sequence[str]) -> bool:
    return source[0].startswith(("2", "3"))


def _signature(reply: Reply) -> str:
    """Equal for equal answers. That of a good one starts with its status."""
    if problem_with(reply):
        return reply.failure or f"failed {reply.status}"
    return f"{reply.status} {digest(reply.body, reply.headers.get('location', '').encode())}"


class Sources:
    def __init__(self, fetcher: Fetcher, settings: Browser, anonymous: bool, is_public: bool) -> None:
        """A crawl `is_public` if it has no credentials. Only then may a request or an answer outlive its page."""
        self.fetcher, self._anonymous, self.is_public = fetcher, anonymous, is_public
        self._settings = settings
        self._assets: dict[str, tuple[Reply, list[str]]] = {}  # fetched once a run
        self._size = 0
        self._lock = threading.Lock()
        self._lock_for = lru_cache(maxsize=_CHECKED_SOURCES)(lambda url: threading.Lock())
        self._check_once = lru_cache(maxsize=_CHECKED_SOURCES)(self._check)

    def fetch(self, request: Request) -> Reply:
        retries = None if request.method == "GET" else 0  # it may not be safe to repeat
        return self.fetcher.fetch(request._replace(anonymous=self._anonymous, retries=retries))

    def effect_of(self, request: Request) -> Effect:
        return Effect.READS if urls.first_match(self._settings.safe_posts, request.url) else effect_of(request)

    def is_ignored(self, url: str) -> bool:
        return bool(urls.first_match(self._settings.ignore_requests, url))

    def asset(self, request: Request) -> tuple[Reply, list[str]]:
        with self._lock_for(request.url):
            return self._assets.get(request.url) or self._keep(request, self.fetch(request))

    def describe(self, request: Request, reply: Reply) -> tuple[str, list[str]]:
        """Its name, which starts with its URL, and what is stored under that."""
        if request.body is None:
            return request.url, [_signature(reply), *validators(reply)]
        name = f"{request.url} {digest(request.body)}"
        if not self.is_public or len(request.body) > _LONGEST_POST or self.effect_of(request) is not Effect.READS:
            return name, [_signature(reply), "", "", _UNREPEATABLE]
        headers = {header: value for header, value in request.headers.items() if _KEPT_HEADER.fullmatch(header)}
        return name, [_signature(reply), "", "", json.dumps([headers, request.body.decode("latin-1")])]

    def are_unchanged(self, sources: Mapping[str, Sequence[str]]) -> bool:
        is_repeatable = all(source[-1] != _UNREPEATABLE for source in sources.values())
        return is_repeatable and all(self._is_unchanged(*each) for each in sources.items())

    def _is_unchanged(self, name: str, source: Sequence[str]) -> bool:
        with self._lock_for(name):
            return self._check_once(name, *source)

    def _check(self, name: str, known: str, etag: str, last_modified: str, post: str = "") -> bool:
        if post:
            headers, body = json.loads(post)
            request = Request(name.partition(" ")[0], headers, "POST", body.encode("latin-1"))
            return _signature(self.fetch(request)) == known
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

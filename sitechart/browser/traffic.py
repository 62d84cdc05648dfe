"""Answering one page's browser requests through the fetcher."""

import re
import threading
import time
from base64 import b64decode, b64encode
from collections import Counter
from concurrent.futures import Executor
from contextlib import suppress

from sitechart.browser.devtools import DevTools, Message
from sitechart.browser.sources import Sources, describe_source
from sitechart.core import urls
from sitechart.core.records import REDIRECTS, Reply, Request

_ASSETS = frozenset({"Script", "Stylesheet"})
_DATA = frozenset({"XHR", "Fetch", "Other"})  # "Other" is a worker's script, among other things
_ANALYTICS = re.compile(
    r"(?:^|\.)(?:google-analytics|googletagmanager|googlesyndication|googleadservices|doubleclick|hotjar|mixpanel"
    r"|amplitude|segment|fullstory|mouseflow|crazyegg|nr-data|newrelic|sentry|sentry-cdn|plausible|usefathom|matomo"
    r"|cloudflareinsights|scorecardresearch|quantserve|criteo|taboola|outbrain|hs-analytics|posthog|clarity)"
    r"\.(?:com|net|io|ms|cloud)$|^(?:connect\.facebook\.net|analytics\.\w+\.com|bat\.bing\.com|stats\.wp\.com|mc\.yandex\.ru)$"
)
_NEVER_FETCHED = re.compile(
    r"/(?:matomo|piwik)\.(?:js|php)$|/_vercel/(?:speed-)?insights/|/cdn-cgi/rum$|/gtag/js$|/(?:ga|gtm)\.js$"
    r"|\.(?:png|jpe?g|gif|webp|avif|ico|woff2?|ttf|mp[34]|webm|m3u8)$"
)
_OWN_HEADERS = frozenset(
    {"host", "user-agent", "accept-encoding", "content-length", "connection", "if-none-match", "if-modified-since"}
)
_NOT_PASSED_ON = frozenset(
    {"content-encoding", "content-length", "transfer-encoding", "connection", "cache-control", "refresh", "link"}
    | {"content-disposition", "strict-transport-security", "alt-svc"}
)
# Past these, within one click or scroll, requests are taken for polling and are no longer waited for.
_AWAITED_PER_PATH, _AWAITED = 30, 400


class Traffic:
    """Called by the DevTools thread. Each answer is fetched on the pool."""

    def __init__(self, document: Reply, frame: str, devtools: DevTools, sources: Sources, pool: Executor) -> None:
        self.document, self._frame, self._devtools = document, frame, devtools
        self._sources, self._pool = sources, pool
        self.is_served = False
        self._lock = threading.Lock()
        self._asked: Counter[object] = Counter()
        self.is_over = False
        self.is_sealed = False  # while cards are clicked, only scripts get through
        self.started = self.in_flight = self.awaited = 0
        self.answered_at = time.monotonic()
        self.navigations: list[str] = []
        self.sources: dict[str, list[str]] = {}
        self.statuses: dict[str, int] = {}  # of GET requests for data
        self.failures: dict[str, Reply] = {}
        self.has_posted = False

    @property
    def interval(self) -> float:
        """Between two requests to the page's host."""
        return self._sources.fetcher.pace(self.document.url).interval

    def next_step(self) -> None:
        self._asked.clear()

    def on_request(self, event: Message) -> None:
        kind, asked = event["resourceType"], event["request"]
        url = urls.resolve(asked["url"])
        if kind == "Document" and event.get("frameId") == self._frame:
            if not self.is_served:
                self.is_served = True
                return self._fulfil(event, self.document)
            if url and asked["method"] == "GET":
                self.navigations.append(url)
        if not url or not self.is_served or self.is_over or not self._is_wanted(kind, url, asked):
            return self.refuse(event, self._devtools)
        body = b"".join(b64decode(part.get("bytes", "")) for part in asked.get("postDataEntries", ()))
        headers = {name.lower(): value for name, value in asked["headers"].items() if name.lower() not in _OWN_HEADERS}
        request = Request(
            self._sources.fetcher.public(url), headers, asked["method"], body if asked["method"] == "POST" else None
        )
        is_awaited = self._is_news(request, kind)
        with self._lock:
            self.started += 1
            self.in_flight += 1
            self.awaited += is_awaited
        with suppress(RuntimeError):  # the crawl has been stopped
            self._pool.submit(self._answer, event, request, is_awaited)
        return None

    @staticmethod
    def refuse(event: Message, devtools: DevTools) -> None:
        # An aborted navigation leaves the page as it is.
        devtools.send("Fetch.failRequest", {"requestId": event["requestId"], "errorReason": "Aborted"})

    def _is_wanted(self, kind: str, url: str, asked: Message) -> bool:
        if _ANALYTICS.search(urls.host(url)) or _NEVER_FETCHED.search(url.partition("?")[0]):
            return False
        if kind in _ASSETS:
            return not self.is_sealed or url.partition("?")[0].endswith((".js", ".mjs", ".css"))
        names = {name.lower() for name in asked["headers"]}
        is_prefetch = bool(names & {"sec-purpose", "purpose", "next-router-prefetch"})
        reads = asked["method"] in ("GET", "POST", "OPTIONS")  # many apps read by POST; HEAD is how Next.js prefetches
        return kind in _DATA and reads and not is_prefetch and not self.is_sealed

    def _is_news(self, request: Request, kind: str) -> bool:
        path = request.url.partition("?")[0]
        self._asked.update([(request.url, request.body), path, "all"])
        is_first = self._asked[request.url, request.body] == 1 and self._asked[path] <= _AWAITED_PER_PATH
        return is_first and (self._asked["all"] <= _AWAITED or kind in _ASSETS)

    def _answer(self, event: Message, request: Request, is_awaited: bool) -> None:
        try:
            if self.is_over:
                return self.refuse(event, self._devtools)
            sources, is_asset = self._sources, event["resourceType"] in _ASSETS
            if request.method != "GET":
                request = request._replace(retries=0)  # it may not be safe to repeat
                self.has_posted = True
            reply = sources.asset(request) if is_asset else sources.fetch(request)
            self.sources.setdefault(request.url, describe_source(reply))
            if not is_asset and request.method == "GET":
                self.statuses[request.url] = reply.status
            is_lost_script = event["resourceType"] == "Script" and reply.status >= 400
            if reply.failure or reply.is_trouble or reply.status in (401, 403) or is_lost_script:
                self.failures[request.url] = reply
            if reply.failure or self.is_over:  # a late answer's cookies would pass to the next page
                return self.refuse(event, self._devtools)
            return self._fulfil(event, reply)
        finally:
            with self._lock:
                self.in_flight -= 1
                self.awaited -= is_awaited
                if is_awaited:
                    self.answered_at = time.monotonic()

    def _fulfil(self, event: Message, reply: Reply) -> None:
        headers = {name: value for name, value in reply.headers.items() if name not in _NOT_PASSED_ON}
        headers["cache-control"] = "no-store"  # what Chrome cached would not be known as a dependency
        if reply.status in REDIRECTS and (target := reply.location):
            headers["location"] = self._sources.fetcher.public(target)
        lines = [{"name": name, "value": line} for name, value in headers.items() for line in value.split("\n")]
        sent = self._devtools.send(
            "Fetch.fulfillRequest",
            {
                "requestId": event["requestId"],
                "responseCode": reply.status,
                "responsePhrase": "-",
                "responseHeaders": lines,
                "body": b64encode(reply.body).decode(),
            },
        )
        sent.add_done_callback(lambda done: done.exception() and self.refuse(event, self._devtools))  # a bad header

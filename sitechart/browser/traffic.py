"""Answering one page's browser requests through the fetcher."""

import re
import threading
import time
from base64 import b64decode, b64encode
from collections import Counter, deque
from concurrent.futures import Executor
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import unquote_plus

from sitechart.browser.batches import Batches
from sitechart.browser.sources import Sources, problem_with
from sitechart.core import urls
from sitechart.core.records import REDIRECTS, Reply, Request
from sitechart.net.effects import Effect
lazy from sitechart.browser.devtools import DevTools, Message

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


MARKER = "/sitechart-marker"  # a request of our own script's, which is never sent
_MOST_REMEMBERED = 20_000_000  # bytes
_HIDDEN_WORK = (b"import(", b"Worker(")  # requests that no script of ours can watch
_SHORT = 200  # bytes
_EMPTY = re.compile(rb"\[\s*+\]|^\s*+(?:null|\{\s*+\})?\s*+$")

Answers = dict[tuple[str, bytes | None], Reply]  # by URL and body


class Allowed(StrEnum):
    """The requests for data that may reach the site."""

    ALL = "all"  # the owner has named the control
    NO_WRITES = "no writes"  # what the page asks for by itself, as it would of a search engine
    READS = "reads"
    NOTHING = "nothing"


class Failure(NamedTuple):
    reply: Reply
    problem: str
    kind: str  # of resource, as Chrome calls it

    @property
    def is_data(self) -> bool:
        return self.kind in _DATA


class Traffic:
    """Called by the DevTools thread. Each answer is fetched on the pool, unless it is among `answers`."""

    def __init__(self, document: Reply, sources: Sources, pool: Executor, answers: Answers | None = None) -> None:
        self.document, self.sources, self._pool = document, sources, pool
        self.answers: Answers = dict(answers or {})
        self._replays = bool(answers)
        self._room = _MOST_REMEMBERED
        self._changed = threading.Condition()
        self._asked: Counter[object] = Counter()
        self._unrun: dict[str, bool] = {}  # scripts and styles that were sent, and whether each may be a module
        self.allowed = Allowed.NO_WRITES
        self.answers_blank = False  # what is refused then gets an empty answer
        self.is_served = self.is_over = False
        self.may_hide_work = _hides_work(document)
        self.started = self.refused = self._in_flight = self.awaited = 0
        self.answered_at = time.monotonic()
        self.batches = Batches()
        self.exchanges: deque[tuple[Request, Reply]] = deque(maxlen=_AWAITED_PER_PATH)  # for data, in this step
        self.navigations: list[str] = []
        self.code: dict[str, list[str]] = {}
        self.data: dict[str, list[str]] = {}
        self.own_statuses: dict[str, int] = {}  # of the data that is named as the page is
        self.empty_data: set[str] = set()
        self.failures: dict[str, Failure] = {}
        self.held_back: dict[Effect, str] = {}  # the first request with each effect that was refused for it

    def attach(self, devtools: DevTools, frame: str) -> None:
        self._devtools, self._frame = devtools, frame

    @property
    def interval(self) -> float:
        """Between two requests to the page's host."""
        return self.sources.fetcher.pace(self.document.url).interval

    @property
    def is_idle(self) -> bool:
        return not (self._in_flight or self._unrun)

    def wait_until_idle(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._in_flight, 0.05)

    def take_assets(self) -> list[tuple[str, bool]]:
        """Those not yet known to have run. A module is waited for only when its imports have all come."""
        with self._changed:
            return [] if self._in_flight else [self._unrun.popitem() for _ in range(len(self._unrun))]

    def note_loaded(self, loaded: list[str]) -> None:
        for url in loaded:
            self._unrun.pop(url, None)

    def next_step(self, allowed: Allowed) -> None:
        self.allowed = allowed
        self.exchanges.clear()
        self._replays |= allowed is Allowed.NOTHING  # so that the page can be brought back to where it was
        self._asked.clear()

    def on_request(self, event: Message) -> None:
        kind, asked = event["resourceType"], event["request"]
        url = urls.resolve(asked["url"])
        if kind == "Document" and event.get("frameId") == self._frame:
            if not self.is_served:
                self.is_served = True
                self._asked.clear()
                return self._fulfil(event, self.document)
            if url and asked["method"] == "GET":
                self.navigations.append(url)
        if not url or not self.is_served or self.is_over or not self._is_wanted(kind, url, asked):
            return self.refuse(event, self._devtools)
        body = b"".join(b64decode(part.get("bytes", "")) for part in asked.get("postDataEntries", ()))
        headers = {name.lower(): value for name, value in asked["headers"].items() if name.lower() not in _OWN_HEADERS}
        request = Request(
            self.sources.fetcher.public(url), headers, asked["method"], body if asked["method"] == "POST" else None
        )
        if kind in _DATA and not (self._remembered(request) or self._is_allowed(request)):
            self.refused += 1
            return self._fulfil(event, _blank(request)) if self.answers_blank else self.refuse(event, self._devtools)
        is_awaited = self._is_news(request, kind)
        with self._changed:
            self.started += 1
            self._in_flight += 1
            self.awaited += is_awaited
        with suppress(RuntimeError):  # the crawl has been stopped
            self._pool.submit(self._answer, event, request, is_awaited)
        return None

    def on_cache_hit(self, event: Message) -> None:
        """A script or style that Chrome has kept needs no answer, but the page depends on it and waits for it."""
        if event["type"] in _ASSETS:
            self.on_request({"resourceType": event["type"], "request": event["request"], "requestId": None})

    @staticmethod
    def refuse(event: Message, devtools: DevTools) -> None:
        if event["requestId"]:  # an aborted navigation leaves the page as it is
            devtools.send("Fetch.failRequest", {"requestId": event["requestId"], "errorReason": "Aborted"})

    def _is_wanted(self, kind: str, url: str, asked: Message) -> bool:
        if _ANALYTICS.search(urls.host(url)) or _NEVER_FETCHED.search(url.partition("?")[0]):
            return False
        if self.sources.is_ignored(url):
            return False
        if kind in _ASSETS:
            return self.allowed is not Allowed.NOTHING or url.partition("?")[0].endswith((".js", ".mjs", ".css"))
        names = {name.lower() for name in asked["headers"]}
        is_prefetch = bool(names & {"sec-purpose", "purpose", "next-router-prefetch"})
        reads = asked["method"] in ("GET", "POST", "OPTIONS")  # many apps read by POST; HEAD is how Next.js prefetches
        return kind in _DATA and reads and not is_prefetch and not url.endswith(MARKER)

    def _is_allowed(self, request: Request) -> bool:
        if self.allowed in (Allowed.ALL, Allowed.NOTHING):
            return self.allowed is Allowed.ALL
        effect = self.sources.effect_of(request)
        if effect is Effect.READS or (effect is Effect.UNKNOWN and self.allowed is Allowed.NO_WRITES):
            return True
        self.held_back.setdefault(effect, request.url)
        return False

    def _remembered(self, request: Request) -> Reply | None:
        is_asked_for = self._replays and request.method != "OPTIONS"
        return self.answers.get((request.url, request.body)) if is_asked_for else None

    def _is_news(self, request: Request, kind: str) -> bool:
        path = request.url.partition("?")[0]
        self._asked.update([(request.url, request.body), path, "all"])
        is_first = self._asked[request.url, request.body] == 1 and self._asked[path] <= _AWAITED_PER_PATH
        return is_first and (self._asked["all"] <= _AWAITED or kind in _ASSETS)

    def _answer(self, event: Message, request: Request, is_awaited: bool) -> None:
        try:
            if self.is_over:
                return self.refuse(event, self._devtools)
            reply = self._asset(event, request) if event["resourceType"] in _ASSETS else self._data(request)
            if problem := problem_with(reply):
                self.failures[request.url] = Failure(reply._replace(body=b""), problem, event["resourceType"])
            if reply.failure or self.is_over:  # a late answer's cookies would pass to the next page
                return self.refuse(event, self._devtools)
            return self._fulfil(event, reply) if event["requestId"] else None
        finally:
            with self._changed:
                self._in_flight -= 1
                self.awaited -= is_awaited
                if is_awaited:
                    self.answered_at = time.monotonic()
                self._changed.notify_all()

    def _asset(self, event: Message, request: Request) -> Reply:
        reply, source = self.sources.asset(request)
        self.code.setdefault(request.url, source)
        is_script = event["resourceType"] == "Script"
        self.may_hide_work = self.may_hide_work or (is_script and _hides_work(reply))
        with self._changed:
            self._unrun[event["request"]["url"]] = is_script and "origin" in request.headers
        return reply

    def _data(self, request: Request) -> Reply:
        wanted = self.batches.in_place_of(request)
        if isinstance(wanted, Reply):
            return wanted
        reply = self._remembered(request := wanted) or self.sources.fetch(request)
        self.exchanges.append((request, reply))
        if request.method == "OPTIONS":
            return reply
        name, source = self.sources.describe(request, reply)
        self.data.setdefault(name, source)
        if not reply.is_trouble and self._room > 0 and (request.url, request.body) not in self.answers:
            self.answers[request.url, request.body] = reply
            self._room -= len(reply.body) + 1000
        if _is_named_as(self.document.url, request):
            self.own_statuses[request.url] = reply.status
        if reply.status == 404 or (len(reply.body) < _SHORT and _EMPTY.search(reply.body)):
            self.empty_data.add(name)
        return reply

    def _fulfil(self, event: Message, reply: Reply) -> None:
        headers = {name: value for name, value in reply.headers.items() if name not in _NOT_PASSED_ON}
        # Sending and compiling a large script again would be most of each page's time.
        is_kept = event["resourceType"] in _ASSETS and self.sources.is_public and "set-cookie" not in headers
        headers["cache-control"] = "max-age=86400" if is_kept and reply.status == 200 else "no-store"
        if reply.status in REDIRECTS and (target := reply.location):
            headers["location"] = self.sources.fetcher.public(target)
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


def _is_named_as(url: str, request: Request) -> bool:
    """As /api/job/7 and /api/jobs?id=7 are for the page /job/7, or /job?id=7."""
    names = {urls.stem(url), *re.findall("=([^&]+)", urls.split(url)[2])} - {""}
    asked = unquote_plus(f"{urls.place(request.url)} {(request.body or b'').decode(errors='replace')}")
    return any(re.search(rf"(?<![\w-]){re.escape(unquote_plus(name))}(?![\w-])", asked) for name in names)


def _hides_work(reply: Reply) -> bool:
    return any(sign in reply.body for sign in _HIDDEN_WORK)


def _blank(request: Request) -> Reply:
    headers = {"content-type": "application/json", "access-control-allow-origin": "*"}
    return Reply(request.url, 200, headers, b"{}")

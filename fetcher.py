"""One safe HTTP exchange: the only way out to the network, for the crawl and for Chrome alike."""

import threading
from collections.abc import Sequence
from pathlib import Path

from sitechart import urls
from sitechart.hooks import Downloader
from sitechart.net.credentials import Credentials
from sitechart.net.guard import PRIVATE_RANGES
from sitechart.net.origins import Origins, serve
from sitechart.net.robots import Robots
from sitechart.net.throttle import MAX_RETRY_AFTER, Pace, retry_after
from sitechart.net.wire import Wire
from sitechart.reasons import NOT_REQUESTED, Reason
from sitechart.records import Reply, Request
from sitechart.settings import Settings

FIRST_BACKOFF = 0.25  # seconds; doubled for each further try
MAX_REDIRECTS = 5  # for robots.txt and sitemaps; a page's redirects go through the frontier
_SPARE_CONNECTIONS = 8  # for Chrome's requests


class Fetcher:
    """Thread-safe. It never raises for what a server does: a failure is a `Reply` too."""

    def __init__(self, settings: Settings, start_urls: Sequence[str], downloader: Downloader | None = None) -> None:
        self._settings = settings.fetch
        self._downloader = downloader
        self._headers = {
            "user-agent": settings.fetch.user_agent,
            "accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "accept-encoding": "gzip, deflate",
        }
        self._origins = Origins(settings.origins, start_urls)
        self.robots = Robots(self.fetch_following, settings.fetch.user_agent)
        self._credentials = Credentials(settings.secrets, start_urls)
        self._wire = Wire(settings.fetch, settings.crawl.workers + _SPARE_CONNECTIONS)
        self._paces: dict[str, Pace] = {}
        self._closed = threading.Event()

    def close(self) -> None:
        """End every exchange and wait that is under way."""
        self._closed.set()
        self._wire.close()

    def fetch(self, request: Request) -> Reply:
        """Ask for one URL, if robots.txt allows, at its host's pace, and again if that may help."""
        pace = self.pace(request.url)
        if self._settings.obey_robots and not request.ignore_robots:
            rules = self.robots.rules_for(request.url)
            if isinstance(rules, Reply):
                return rules._replace(url=request.url)
            if rules.crawl_delay > pace.delay and not self._is_folder(request.url):
                pace.delay = rules.crawl_delay
            if not rules.allows(request.url):
                return Reply(request.url, failure=Reason.ROBOTS)
        retries = self._settings.retries if request.retries is None else min(request.retries, self._settings.retries)
        reply = self._attempt(request, pace, is_retry=False)
        for tries in range(retries):
            if not reply.is_trouble or pace.is_failing or (wait := retry_after(reply)) > MAX_RETRY_AFTER:
                break
            if self._closed.wait(max(wait, FIRST_BACKOFF * 2**tries)):
                break
            reply = self._attempt(request, pace, is_retry=True)
        return reply

    def fetch_following(self, request: Request) -> Reply:
        """As `fetch`, through redirects. Each hop meets every check anew."""
        reply = self.fetch(request)
        for _ in range(MAX_REDIRECTS):
            if not (target := reply.location):
                break
            reply = self.fetch(request._replace(url=self._origins.public(target)))
        return reply

    def room(self, host: str) -> float:
        """How many requests to a host may be under way."""
        pace = self._paces.get(host)
        return pace.room() if pace else 1

    def public(self, url: str) -> str:
        return self._origins.public(url)

    def pace(self, url: str) -> Pace:
        host = urls.host(url)
        if host not in self._paces:
            self._paces.setdefault(host, Pace(0 if self._is_folder(url) else self._settings.delay))
        return self._paces[host]

    def _is_folder(self, url: str) -> bool:
        return isinstance(self._origins.sources.get(urls.origin(url)), Path)

    def _attempt(self, request: Request, pace: Pace, is_retry: bool) -> Reply:
        if pace.is_down:
            return Reply(request.url, failure=Reason.HOST_DOWN, detail=urls.host(request.url))
        pace.wait(self._closed)
        if self._closed.is_set():
            return Reply(request.url, failure=Reason.CONNECTION, detail="the crawl was stopped")
        identity = {} if request.anonymous else self._credentials.headers_for(request)
        reply = self._send(request._replace(headers={**self._headers, **request.headers, **identity}))
        if reply.failure not in NOT_REQUESTED:
            pace.learn(reply, is_retry)
        if not request.anonymous:
            self._credentials.keep_cookies(reply)
        return self._credentials.redacted(reply)

    def _send(self, request: Request) -> Reply:
        origin = urls.origin(request.url)
        source = self._origins.sources.get(origin)
        if isinstance(source, Path):
            return serve(source, request, request.max_bytes or self._settings.max_bytes)
        if source:  # naming a server is leave to reach it
            return self._wire.send(request, source + request.url[len(origin) :], PRIVATE_RANGES)
        if self._downloader:
            reply = self._downloader(request)
            return reply._replace(url=request.url, headers={name.lower(): v for name, v in reply.headers.items()})
        return self._wire.send(request, request.url, self._settings.allow_private)

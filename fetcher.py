"""One safe HTTP exchange: the only way out to the network, for the crawl and for Chrome alike."""

import threading
from collections.abc import Sequence
from pathlib import Path

from sitechart.core import urls
from sitechart.core.hooks import Downloader
from sitechart.core.reasons import NOT_REQUESTED, Reason
from sitechart.core.records import Cookies, Reply, Request
from sitechart.net.busy import BusyUrls
from sitechart.net.challenge import challenge_in
from sitechart.net.clock import Clock
from sitechart.net.cookies import set_by, with_cookies
from sitechart.net.credentials import Credentials
from sitechart.net.origins import Origins, serve
from sitechart.net.robots import Robots
from sitechart.net.stand_ins import StandIns
from sitechart.net.throttle import MAX_PAUSE, Pace, retry_after
from sitechart.net.wire import Wire
from sitechart.settings import Settings

FIRST_BACKOFF = 0.25  # seconds; doubled for each further try
MAX_REDIRECTS = 5  # for robots.txt and sitemaps; a page's redirects go through the frontier
_SPARE_CONNECTIONS = 8  # for Chrome's requests


class Fetcher:
    """Thread-safe. It never raises for what a server does: a failure is a `Reply` too."""

    def __init__(
        self,
        settings: Settings,
        start_urls: Sequence[str],
        downloader: Downloader | None = None,
        stop: threading.Event | None = None,
    ) -> None:
        """Setting `stop` ends every exchange and wait that is under way, as `close` does."""
        self._closed = stop or threading.Event()
        self._settings = settings.fetch
        self._downloader = downloader
        self._headers = {
            "user-agent": settings.fetch.user_agent,
            "accept": "text/html,application/xhtml+xml,*/*;q=0.8",
            "accept-encoding": "gzip, deflate",
        }
        self._origins = Origins(settings.origins, start_urls)
        self.robots = Robots(self.fetch_following, settings.robots[0])
        self._credentials = Credentials(settings, start_urls)
        self._wire = Wire(settings.fetch, settings.crawl.workers + _SPARE_CONNECTIONS, self._closed)
        self._stand_ins = StandIns(self._wire)
        self._paces: dict[str, Pace] = {}
        self._busy = BusyUrls()
        self.clock = Clock()

    def close(self) -> None:
        self._closed.set()
        self._wire.close()

    @property
    def is_stopped(self) -> bool:
        return self._closed.is_set()

    def fetch(self, request: Request) -> Reply:
        """Ask for one URL, if robots.txt allows, at its host's pace, and again if that may help."""
        if not request.ignore_robots and (refusal := self.refusal(request.url)):
            return refusal
        if busy := self._busy.refusal(request.url):
            return busy
        pace = self.pace(request.url)
        reply = self._persist(request, pace)
        self._busy.remember(reply)
        if check := pace.due_check():
            pace.checked(self._attempt(check, pace)[0])
        return reply

    def refusal(self, url: str) -> Reply | None:
        """The failure that stands for the answer, if robots.txt forbids the URL or cannot be read."""
        if not self._settings.obey_robots:
            return None
        rules = self.robots.rules_for(url)
        if isinstance(rules, Reply):
            return rules._replace(url=url)
        if rules.crawl_delay > self.pace(url).delay and not self._is_folder(url):
            self.pace(url).delay = rules.crawl_delay
        return None if rules.allows(url) else Reply(url, failure=Reason.ROBOTS)

    def fetch_following(self, request: Request) -> Reply:
        """As `fetch`, through redirects. Each hop meets every check anew."""
        reply = self.fetch(request)
        cookies: Cookies = ()
        for _ in range(MAX_REDIRECTS):
            if not (target := reply.location):
                break
            cookies += set_by(reply)
            reply = self.fetch(with_cookies(request._replace(url=self._origins.public(target)), cookies))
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

    def _persist(self, request: Request, pace: Pace) -> Reply:
        retries = self._settings.retries if request.retries is None else min(request.retries, self._settings.retries)
        reply, interval = self._attempt(request, pace)
        for tries in range(retries):
            is_hopeless = pace.why_down or (pace.is_failing and reply.status != 429)
            if not reply.is_trouble or is_hopeless or (wait := retry_after(reply)) > MAX_PAUSE:
                break
            if self._closed.wait(max(wait, FIRST_BACKOFF * 2**tries)):
                break
            refused_at = interval if reply.status in (429, 503) else 0
            reply, interval = self._attempt(request, pace, is_retry=True)
            if not reply.is_trouble:
                pace.settle_under(refused_at)
        return reply

    def _attempt(self, request: Request, pace: Pace, is_retry: bool = False) -> tuple[Reply, float]:
        """The reply, and the interval at which it was asked for."""
        sent_at, interval = pace.wait(self._closed), pace.interval
        if pace.why_down:
            return Reply(request.url, failure=Reason.HOST_DOWN, detail=f"{urls.host(request.url)}: {pace.why_down}"), 0
        if self._closed.is_set():
            return Reply(request.url, failure=Reason.CONNECTION, detail="the crawl was stopped"), 0
        headers = {**self._headers, **request.headers, **self._credentials.headers_for(request)}
        reply = self._credentials.redacted(self._send(request._replace(headers=headers)))
        if not reply.failure and (challenge := challenge_in(reply)):
            reply = reply._replace(failure=Reason.CHALLENGE, detail=challenge)
        if reply.failure not in NOT_REQUESTED:
            pace.learn(request, reply, sent_at, is_retry)
            self.clock.compare(reply)
        return reply, interval

    def _send(self, request: Request) -> Reply:
        origin = urls.origin(request.url)
        source = self._origins.sources.get(origin)
        if isinstance(source, Path):
            return serve(source, request, request.max_bytes or self._settings.max_bytes)
        if source:
            return self._stand_ins.send(request, source)
        if self._downloader:
            reply = self._downloader(request)
            return reply._replace(url=request.url, headers={name.lower(): v for name, v in reply.headers.items()})
        return self._wire.send(request, request.url, self._settings.allow_private)

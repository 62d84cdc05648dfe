"""One HTTP exchange through requests, within a deadline and a size cap."""

import http.client
import socket
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.structures import CaseInsensitiveDict
from urllib3.connection import HTTPConnection, HTTPSConnection

from sitechart.core import urls
from sitechart.core.addresses import PRIVATE_RANGES, Network
from sitechart.core.reasons import Reason
from sitechart.core.records import Reply, Request
from sitechart.net.failures import failure, with_proxy_hint
from sitechart.net.proxy import Route
from sitechart.net.sockets import AddressRefused, Deadlines, Exchange
from sitechart.net.tls import tls_context
from sitechart.settings.tables import Fetch

_CHUNK = 1 << 20
_WORTH_DRAINING = 64_000  # an unwanted body of this size costs less than a new connection
_UNREADABLE = {"br", "zstd", "compress"}.difference(urllib3.HTTPResponse.CONTENT_DECODERS)
_MAX_POOLS = 64

# urllib3 has no way to hand a value from a request to its connection.
_this_thread = threading.local()


class _Response(http.client.HTTPResponse):
    def begin(self, **options: Any) -> None:
        """http.client steps over a 100, but would take 103 Early Hints for the answer."""
        super().begin(**options)
        while self.status in (102, 103):
            self.headers = None  # type: ignore[assignment]  # or it takes the answer for read
            super().begin(**options)
        # tinyproxy hangs up after each forwarded answer, and does not say so.
        if not _this_thread.target.startswith("/"):
            self.will_close = True


class _Connection(HTTPConnection):
    response_class = _Response

    def _new_conn(self) -> socket.socket:
        """Private, but the only step between resolving a name and TLS; so requirements.txt bounds urllib3."""
        exchange: Exchange = _this_thread.exchange
        return exchange.connect(self.host, self.port)

    def putrequest(self, method: str, url: str, *arguments: Any, **options: Any) -> None:
        """The target as it was checked, and as the site spells it. urllib3 puts its escapes in capitals."""
        super().putrequest(method, _this_thread.target, *arguments, **options)

    def send(self, data: Any) -> None:
        if self.sock is None:
            self.connect()
        _this_thread.exchange.socket = self.sock
        super().send(data)


class _SecureConnection(_Connection, HTTPSConnection):
    pass


class _Adapter(HTTPAdapter):
    """Used without a Session, which would trust .netrc and proxy variables, and read the bodies of redirects."""

    def __init__(self, settings: Fetch, connections: int, route: Route | None) -> None:
        super().__init__()
        self._connections, self._route = connections, route
        self._pool = lru_cache(maxsize=_MAX_POOLS)(self._new_pool)
        self._tls = lru_cache(lambda: tls_context(settings.ca_bundle))
        if settings.ca_bundle:
            self._tls()

    def _new_pool(self, origin: str, name: str | None, is_proxied: bool) -> urllib3.HTTPConnectionPool:
        secure, route = origin.startswith("https:"), self._route
        options = {"ssl_context": self._tls(), "server_hostname": name} if secure else {}
        manager = (
            urllib3.ProxyManager(route.url, proxy_headers=route.headers)
            if route and is_proxied
            else urllib3.PoolManager()
        )
        pool = manager.connection_from_url(origin, {"maxsize": self._connections, **options})
        pool.ConnectionCls = _SecureConnection if secure else _Connection
        return pool

    def get_connection_with_tls_context(self, request: Any, *_: Any, **__: Any) -> urllib3.HTTPConnectionPool:
        name = request.headers.get("host")  # a stand-in's certificate is for the name that it is asked under
        return self._pool(urls.origin(request.url), name and urls.host(f"https://{name}/"), _this_thread.is_proxied)

    def cert_verify(self, *_: Any, **__: Any) -> None:
        """The pool's context verifies. Left to itself, requests loads the bundle again for each connection."""

    def request_url(self, request: Any, proxies: Any) -> str:
        """The connection puts in the real one. By this one's scheme, urllib3 knows that a proxy needs no tunnel."""
        return "/" if _this_thread.target.startswith("/") else "http://forwarded/"

    def build_response(self, req: Any, resp: Any) -> requests.Response:
        """Without the parsing of cookies and charsets, which most pages do not need."""
        response = requests.Response()
        response.raw = resp
        return response

    def close(self) -> None:
        self._pool.cache_clear()  # a pool closes its sockets when it is collected


class Wire:
    def __init__(self, settings: Fetch, connections: int, closed: threading.Event) -> None:
        self._settings = settings
        self._route = Route(settings.proxy) if settings.proxy else None
        self._adapter = _Adapter(settings, connections, self._route)
        self._deadlines = Deadlines(closed)

    def close(self) -> None:
        self._adapter.close()

    def send(self, request: Request, target: str, allow_private: Iterable[Network]) -> Reply:
        """Send the request to `target`, which differs from its URL under [origins]."""
        try:
            is_proxied = _this_thread.is_proxied = bool(self._route and self._route.carries(target, allow_private))
        except AddressRefused as error:
            return failure(request.url, error)
        is_forwarded = is_proxied and target.startswith("http:")  # rather than sent through a tunnel
        _this_thread.target = target if is_forwarded else target[len(urls.origin(target)) :]
        # Naming a proxy is leave to reach it.
        reply = self._in_time(request, target, PRIVATE_RANGES if is_proxied else allow_private)
        if is_forwarded and reply.status == 407:
            return Reply(request.url, failure=Reason.PROXY, detail="HTTP 407: it wants another user or password")
        return with_proxy_hint(reply) if reply.failure and not self._route else reply

    def _in_time(self, request: Request, target: str, allow_private: Iterable[Network]) -> Reply:
        exchange = _this_thread.exchange = Exchange(self._settings.timeout, allow_private)
        self._deadlines.open.add(exchange)
        try:
            reply = self._exchange(request, target)
        except (OSError, ValueError, AddressRefused, urllib3.exceptions.HTTPError) as error:
            reply = failure(request.url, error)
        finally:
            self._deadlines.open.discard(exchange)
        if exchange.was_cut:  # which can pass for the end of a body
            return Reply(request.url, failure=Reason.TIMEOUT, detail=f"no whole answer in {self._settings.timeout:g} s")
        return reply

    def _exchange(self, request: Request, target: str) -> Reply:
        prepared = requests.PreparedRequest()  # preparing it would rewrite the URL
        prepared.method, prepared.url, prepared.body = request.method, target, request.body
        prepared.headers = CaseInsensitiveDict(request.headers)
        if request.body is not None:
            prepared.headers["Content-Length"] = str(len(request.body))
        began = time.monotonic()
        response: urllib3.HTTPResponse = self._adapter.send(prepared, stream=True).raw
        seconds = time.monotonic() - began
        try:
            headers = _joined(response.headers.iteritems())
            body = b""
            if request.wants_body(response.status, headers):
                if (encoding := headers.get("content-encoding", "").lower()) in _UNREADABLE:
                    raise ValueError(f"it is compressed with {encoding}, which was not asked for")
                limit = request.max_bytes or self._settings.max_bytes
                body = b"".join(_chunks(response, limit))
                if len(body) > limit and not request.truncate:
                    return Reply(request.url, response.status, failure=Reason.TOO_LARGE, detail=f"over {limit:,} bytes")
            elif response.length_remaining is not None and response.length_remaining <= _WORTH_DRAINING:
                with suppress(urllib3.exceptions.HTTPError):
                    response.read(decode_content=False)
            return Reply(request.url, response.status, headers, body, seconds)
        finally:
            response.close()  # ends the connection only if its body is unread
            response.release_conn()


def _chunks(response: urllib3.HTTPResponse, limit: int) -> Iterator[bytes]:
    """The decompressed body, up to one byte past the limit."""
    while limit >= 0 and (chunk := response.read(min(_CHUNK, limit + 1), decode_content=True)):
        limit -= len(chunk)
        yield chunk


def _joined(pairs: Iterable[tuple[str, str]]) -> Mapping[str, str]:
    """Repeats are kept on lines of their own: a comma would merge two X-Robots-Tag or Set-Cookie headers."""
    headers: dict[str, str] = {}
    for name, value in pairs:
        name = name.lower()
        headers[name] = f"{headers[name]}\n{value}" if name in headers else value
    return headers

"""Asking a server that [origins] names. One that is named by address may host many sites, and must be told which."""

import re

from sitechart.core import urls
from sitechart.core.addresses import PRIVATE_RANGES
from sitechart.core.reasons import Reason
from sitechart.core.records import Reply, Request
from sitechart.net.wire import Wire

_NAMES_NO_SITE = re.compile(r"localhost|[0-9.]++|\[.*\]")
_REFUSALS = (400, 401, 403, 421)  # as Django, Vite, Rails and others answer a name that they do not know
_DEFAULT_PAGE = re.compile(
    rb"<(?:title|h1)>[^<]*?(?:welcome to (?:nginx|openresty)|default page|it works|test page|iis windows|caddy works)",
    re.IGNORECASE,
)


class StandIns:
    """Thread-safe. A server is asked under the public name, unless it refuses that and answers under its own."""

    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._takes_public_name: dict[str, bool] = {}  # by public origin, once that is known

    def send(self, request: Request, server: str) -> Reply:
        origin = urls.origin(request.url)
        takes_it = self._takes_public_name.get(origin) if _NAMES_NO_SITE.fullmatch(urls.host(server)) else False
        if takes_it is False:
            return self._send(request, server, {})
        public = {"host": urls.authority(origin), "x-forwarded-proto": origin.partition(":")[0]}
        reply = self._send(request, server, public)
        if takes_it or request.method != "GET":
            return reply
        if not _is_refusal(reply):
            if request.html_only and reply.status in (200, 304):
                self._takes_public_name[origin] = True
            return reply
        own = self._send(request, server, {})
        if own.failure or _is_refusal(own) or _DEFAULT_PAGE.search(own.body):
            return reply
        if request.html_only and own.status < 400:
            self._takes_public_name[origin] = False
        return own

    def _send(self, request: Request, server: str, headers: dict[str, str]) -> Reply:
        target = server + request.url[len(urls.origin(request.url)) :]
        # Naming a server is leave to reach it.
        return self._wire.send(request._replace(headers={**request.headers, **headers}), target, PRIVATE_RANGES)


def _is_refusal(reply: Reply) -> bool:
    is_endless = reply.location == reply.url and "set-cookie" not in reply.headers  # it takes the request for http
    says_so = reply.body.startswith(b"Invalid Host header")  # older webpack, with a 200
    return reply.status in _REFUSALS or reply.failure is Reason.TLS or is_endless or says_so

"""Pages that send a new visitor away, for a cookie or a session, and answer when the visitor comes back.

Each URL is first asked for with no cookie, so that no other page's can change what it says.
"""

from dataclasses import dataclass

from sitechart.core import urls
from sitechart.core.records import Cookies, Discovery, Reply, Request
from sitechart.core.tokens import without_tokens
from sitechart.crawl.scope import Scope
from sitechart.fetcher import Fetcher
from sitechart.net.cookies import set_by, with_cookies

_MAX_STEPS = 5
_TEMPORARY = (302, 303, 307)


@dataclass(frozen=True)
class RoundTrips:
    """Follows a redirect at once if it may come back. All others go through the frontier."""

    fetcher: Fetcher
    rewrite: urls.Rewrite
    scope: Scope

    def get(self, request: Request, cookies: Cookies = ()) -> tuple[Reply, tuple[str, Cookies] | None]:
        """The URL's own last answer; and the other page that its redirects reached with their cookies, if any."""
        own = reply = self.fetcher.fetch(with_cookies(request, cookies))
        if not reply.location:
            return _setting(own, cookies), None
        place = request.url
        for _ in range(_MAX_STEPS):
            if not (target := reply.location):
                break
            cookies += set_by(reply)
            place = self.rewrite(target)
            if request.url in (place, without_tokens(place)):  # such as /a to /a?sid=...
                is_rewritten = not target.startswith(request.url.partition("?")[0])  # by a hook or [origins]
                place, step = request.url, request._replace(url=request.url if is_rewritten else target)
            elif self._may_come_back(request, reply, place, cookies):
                step = request._replace(url=place, headers={})
            else:
                return own, None
            reply = self.fetcher.fetch(with_cookies(step, cookies))
            if place == request.url:
                own = reply._replace(url=place)
        is_elsewhere = place != request.url and reply.status == 200 and cookies
        return _setting(own, cookies), (place, cookies) if is_elsewhere else None

    def _may_come_back(self, request: Request, reply: Reply, target: str, cookies: Cookies) -> bool:
        # The frontier does not follow what an anonymous visitor is told, so that is followed here, cookie or not.
        is_promising = reply.status in _TEMPORARY and (cookies or request.anonymous)
        return bool(is_promising and target and not self.scope.refusal(Discovery(target)))


def _setting(reply: Reply, cookies: Cookies) -> Reply:
    """So that Chrome has them too, if the page is rendered."""
    if not cookies:
        return reply
    lines = [line for _, line in cookies + set_by(reply)]
    return reply._replace(headers={**reply.headers, "set-cookie": "\n".join(lines)})

"""Who we are to a site: the owner's credentials, and the cookies that the site has set."""

import urllib.request
from base64 import b64encode
from collections.abc import Iterable
from email.message import Message
from http.cookiejar import CookieJar
from urllib.parse import quote

from requests.cookies import MockResponse

from sitechart import urls
from sitechart.records import Reply, Request
from sitechart.scope import twins
from sitechart.settings import Secrets

_SHORTEST_SECRET = 8  # a cookie's value such as "en" is no secret, and is found in any text


class Credentials:
    def __init__(self, secrets: Secrets, start_urls: Iterable[str]) -> None:
        basic = b64encode(secrets.basic_auth.encode()).decode()
        token = secrets.auth_token.removeprefix("Bearer ")
        self._authorization = f"Bearer {token}" if token else f"Basic {basic}" if basic else ""
        self._cookies = _pairs(secrets.cookie)
        # Never in the clear for a site that was given as https.
        self._homes = {
            twin for url in start_urls for twin in twins(url) if twin.startswith("https:") or url.startswith("http:")
        }
        self._jar = CookieJar()
        self._has_cookies = False
        hidden = {token, basic, secrets.basic_auth, *self._cookies.values()}
        hidden |= {quote(secret, safe="") for secret in hidden}
        self._hidden = sorted((secret for secret in hidden if len(secret) >= _SHORTEST_SECRET), key=len, reverse=True)

    def headers_for(self, request: Request) -> dict[str, str]:
        headers: dict[str, str] = {}
        cookies = _pairs(request.headers.get("cookie", ""))
        if is_home := urls.origin(request.url) in self._homes:
            cookies |= self._cookies
            if self._authorization:
                headers["authorization"] = self._authorization
        if self._has_cookies:
            asking = urllib.request.Request(request.url)  # noqa: S310 - never opened
            self._jar.add_cookie_header(asking)
            cookies |= _pairs(asking.get_header("Cookie", ""))
        if not is_home:  # the site may have set our cookie again, for a wider domain
            cookies = {name: value for name, value in cookies.items() if name not in self._cookies}
        if cookies:
            headers["cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
        return headers

    def keep_cookies(self, reply: Reply) -> None:
        if "set-cookie" in reply.headers:
            message = Message()
            for line in reply.headers["set-cookie"].split("\n"):
                message["Set-Cookie"] = line
            asked = urllib.request.Request(reply.url)  # noqa: S310 - never opened
            self._jar.extract_cookies(MockResponse(message), asked)  # type: ignore[arg-type]
            self._has_cookies = True

    def redacted(self, reply: Reply) -> Reply:
        """A secret that the site echoes is taken out here, so that no later part can store, show or send it."""
        for secret in self._hidden:
            reply = reply._replace(
                headers={name: value.replace(secret, "REDACTED") for name, value in reply.headers.items()},
                body=reply.body.replace(secret.encode(), b"REDACTED"),
                detail=reply.detail.replace(secret, "REDACTED"),
            )
        return reply


def _pairs(header: str) -> dict[str, str]:
    split = (pair.strip().partition("=") for pair in header.split(";") if "=" in pair)
    return {name: value for name, _, value in split}

"""The cookies of one chain of redirects. As for a search engine, none passes from one page to the next."""

import urllib.request
from email.message import Message
from http.cookiejar import CookieJar

from requests.cookies import MockResponse

from sitechart.core.records import Cookies, Reply, Request


def set_by(reply: Reply) -> Cookies:
    return tuple((reply.url, line) for line in reply.headers.get("set-cookie", "").splitlines())


def with_cookies(request: Request, cookies: Cookies) -> Request:
    """The request with those of the cookies that a browser would send to its URL."""
    if not cookies:
        return request
    jar = CookieJar()
    for url, line in cookies:
        message = Message()
        message["Set-Cookie"] = line
        jar.extract_cookies(MockResponse(message), urllib.request.Request(url))  # type: ignore[arg-type]  # noqa: S310
    asking = urllib.request.Request(request.url)  # noqa: S310 - never opened
    jar.add_cookie_header(asking)
    header = asking.get_header("Cookie")
    return request._replace(headers={**request.headers, "cookie": header}) if header else request

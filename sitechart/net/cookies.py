"""The cookies of one chain of redirects. As for a search engine, none passes from one page to the next."""

import urllib.request
from email.message import Message
from http.cookiejar import CookieJar

from requests.cookies import MockResponse

from sitechart.records import Reply, Request


class Cookies:
    def __init__(self) -> None:
        self._jar = CookieJar()
        self.lines: list[str] = []  # the Set-Cookie headers, as they came

    def keep(self, reply: Reply) -> None:
        message = Message()
        for line in reply.headers.get("set-cookie", "").splitlines():
            message["Set-Cookie"] = line
            self.lines.append(line)
        asked = urllib.request.Request(reply.url)  # noqa: S310 - never opened
        self._jar.extract_cookies(MockResponse(message), asked)  # type: ignore[arg-type]

    def added_to(self, request: Request) -> Request:
        asking = urllib.request.Request(request.url)  # noqa: S310 - never opened
        self._jar.add_cookie_header(asking)
        header = asking.get_header("Cookie")
        return request._replace(headers={**request.headers, "cookie": header}) if header else request

"""The owner's credentials and headers: where they are sent, and how they are kept out of all that comes back."""

import re
from collections.abc import Iterable
from html.entities import html5
from urllib.parse import unquote

from sitechart.core import urls
from sitechart.core.records import Reply, Request
from sitechart.core.text import REDACTED
from sitechart.settings import Settings
from sitechart.settings.secrets import cookie_pairs, is_secret_cookie

_SHORTEST_SECRET = 8  # a shorter one is found in any text


class Credentials:
    def __init__(self, settings: Settings, start_urls: Iterable[str]) -> None:
        self._authorization, self._cookies = settings.login.authorization, settings.login.cookies
        self._site_headers = {name: value.text for name, value in settings.fetch.headers.items()}
        self._site_headers.pop("authorization", None)
        given = cookie_pairs(self._site_headers.pop("cookie", ""))
        self._site_cookies = {name: value for name, value in given.items() if name not in self._cookies}
        # Never in the clear for a site that was given as https.
        self._homes = {
            twin
            for url in start_urls
            for twin in urls.origin_twins(url)
            if twin.startswith("https:") or url.startswith("http:")
        }
        # A cookie that is only a choice, such as region=australia, is a word that the site's own links may hold.
        values = [value for name, value in self._cookies.items() if is_secret_cookie(name, value)]
        values += settings.fetch.secrets.values()
        hidden = {*values, *(unquote(each).strip('"') for each in values)}
        hidden |= {self._authorization.split(" ", 1)[-1].rstrip("="), settings.secrets.basic_auth}
        longest_first = sorted((each for each in hidden if len(each) >= _SHORTEST_SECRET), key=len, reverse=True)
        self._echo = re.compile("|".join(map(_in_any_escape, longest_first)).encode()) if longest_first else None

    def headers_for(self, request: Request) -> dict[str, str]:
        if not (self._site_headers or self._site_cookies or self._authorization or self._cookies):
            return {}
        is_home = urls.origin(request.url) in self._homes
        headers = dict(self._site_headers) if is_home else {}
        cookies, ours = cookie_pairs(request.headers.get("cookie", "")), dict(self._site_cookies)
        if not request.anonymous:
            ours |= self._cookies
            headers |= {"authorization": self._authorization} if is_home and self._authorization else {}
        if is_home:
            cookies |= ours
        else:  # the site may have set our cookie again, for a wider domain
            cookies = {name: value for name, value in cookies.items() if name not in ours}
        if cookies or "cookie" in request.headers:
            headers["cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
        return headers

    def redacted(self, reply: Reply) -> Reply:
        """A secret that the site echoes is taken out here, so that no later part can store, show or send it."""
        if not (echo := self._echo):
            return reply

        def hide(text: str) -> str:
            return echo.sub(REDACTED.encode(), text.encode(errors="replace")).decode()

        return reply._replace(
            headers={name: hide(value) for name, value in reply.headers.items()},
            body=echo.sub(REDACTED.encode(), reply.body),
            detail=hide(reply.detail),
        )


def _in_any_escape(secret: str) -> str:
    """A pattern for the secret as URLs, HTML and JSON may write it."""
    return "".join(f"(?:{'|'.join(_escapes(character))})" for character in secret)


def _escapes(character: str) -> list[str]:
    code = ord(character)
    in_url = "".join(f"%(?:25)*{byte:02x}" for byte in character.encode())
    forms = [re.escape(character), rf"(?i:{in_url}|&#0*{code};?|&#x0*{code:x};?|\\+u{code:04x}|\\+x{code:02x})"]
    if not (character.isascii() and character.isalnum()):
        forms += [rf"\\+{re.escape(character)}", *(f"&{name}" for name, text in html5.items() if text == character)]
    return [*forms, r"\+"] if character == " " else forms

"""Asking a server whether a response has changed."""

import re

from sitechart.core.dates import EARLIEST, read_date
from sitechart.core.records import Reply
from sitechart.core.text import printable

CLOCK_ECHO = 2  # seconds


def validators(reply: Reply) -> tuple[str, str]:
    """The ETag and Last-Modified, verbatim. A date that merely echoes the server's clock proves nothing."""
    etag, modified, now = (reply.headers.get(name, "").partition("\n")[0] for name in ("etag", "last-modified", "date"))
    is_echo = modified and now and read_date(modified) >= read_date(now) - CLOCK_ECHO
    if 0 < read_date(modified) < EARLIEST:  # frozen by a reproducible build, and so is an ETag made from it
        return "", ""
    return printable(etag), "" if is_echo else printable(modified)


def conditions(etag: str, last_modified: str) -> dict[str, str]:
    headers = {}
    if etag:
        # Apache adds "-gzip" to the tag of what it compresses, and then knows only the tag without it.
        plain = etag.replace('-gzip"', '"')
        headers["if-none-match"] = etag if plain == etag else f"{etag}, {plain}"
    if last_modified:
        headers["if-modified-since"] = last_modified
    return headers


def directives(reply: Reply) -> str:
    """The headers that bear on listing, which no validator covers."""
    link = reply.headers.get("link", "")
    return reply.headers.get("x-robots-tag", "") + (
        link if re.search("canonical|hreflang", link, re.IGNORECASE) else ""
    )

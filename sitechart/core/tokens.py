"""Parameters that may hold a session's token, and a link's identity without them."""

import re
from collections.abc import Callable

from sitechart.core import urls

# These may name a visitor, but also a real thing, such as a story.
_TOKEN = re.compile(
    r"(?<=[?&])(s|sid|sess|sessid|session|sessionid|session_id|token|nonce)"
    r"=(?=[^0-9&]*+[0-9])(?:[a-z0-9]{16,}+|[0-9a-f-]{32,}+)(?![^&])",
    re.IGNORECASE,
)


def has_token(url: str) -> bool:
    return "?" in url and bool(_TOKEN.search(url))


def without_tokens(url: str) -> str:
    return without_params(url, _is_token) if has_token(url) else url


def identity(url: str) -> str:
    """What stays of a link from one request of its page to the next."""
    return urls.key(without_tokens(url))


def _is_token(pair: str) -> bool:
    return bool(_TOKEN.fullmatch("?" + pair, 1))


def without_params(url: str, drops: Callable[[str], bool]) -> str:
    address, _, query = url.partition("?")
    kept = "&".join(pair for pair in query.split("&") if not drops(pair))
    return f"{address}?{kept}" if kept.strip("&") else address

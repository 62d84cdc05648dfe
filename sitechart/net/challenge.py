"""Recognising a firewall's challenge, whatever its status."""

import re

from sitechart.core.records import Reply
from sitechart.core.text import one_line

_HEADERS = frozenset({"cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "sg-captcha"})
_TITLE = re.compile(
    r"<title>\s*+(just a moment(?:\.\.\.|…)|attention required! \| cloudflare|checking your browser[^<]*+|ddos-guard"
    r"|one moment, please\.\.\.|pardon our interruption|request rejected"
    r"|making sure you[^<]{1,7} not a bot!)\s*+<".encode(),
    re.IGNORECASE,
)
_TITLE_WITHIN = 1500  # bytes
_MARKUP = re.compile(rb"<(script|style)\b.*?(?:</\1|\Z)|<[^<>]*+|\s++", re.IGNORECASE | re.DOTALL)
_LONGEST_TEXT = 2000  # an article may have the same title


def challenge_in(reply: Reply) -> str:
    """What shows the reply to be a challenge, if anything does."""
    if not _HEADERS.isdisjoint(reply.headers):
        return reply.summary
    title = _TITLE.search(reply.body, 0, _TITLE_WITHIN)
    if title and len(_MARKUP.sub(b"", reply.body)) < _LONGEST_TEXT:
        return one_line(title[1].decode(errors="replace"), 100)
    return ""

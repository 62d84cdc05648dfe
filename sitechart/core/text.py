"""Keeping a site's text harmless in XML, logs and terminals."""

import re
from hashlib import sha1

REDACTED = "REDACTED"  # stands for a secret that a site has echoed

# Control characters, bidirectional overrides, and what XML forbids.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return text if text.isprintable() else _UNPRINTABLE.sub("", text)


def one_line(text: str, limit: int = 1000) -> str:
    return printable(" ".join(text.split()))[:limit]


def digest(*parts: bytes) -> str:
    """A short hash for telling content apart. SHA-1 is the fastest that every Python has."""
    return sha1(b"\0".join(parts), usedforsecurity=False).hexdigest()[:20]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"

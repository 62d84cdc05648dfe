"""Bytes into text. A declared charset wins, with bad bytes replaced; only without one does Beautiful Soup guess."""

import re

import webencodings
from bs4.dammit import EncodingDetector

from sitechart.core.records import Reply

_CHARSET = re.compile(r"""charset\s*+=\s*+["']?([\w:.-]++)""", re.IGNORECASE)


def charset(content_type: str) -> str:
    return declared[1] if (declared := _CHARSET.search(content_type)) else ""


def decode(body: bytes, declared: str = "") -> tuple[str, str]:
    """The text, and the encoding that it was read with."""
    detector = EncodingDetector(body, user_encodings=[declared] if declared else [], is_html=True)
    # Its search of the first twentieth is quadratic on a run of unclosed meta tags.
    start = b"" if webencodings.lookup(declared) else detector.markup[:200_000]
    detector.declared_encoding = detector.find_declared_encoding(start, is_html=True) or "unknown"
    for label in detector.encodings:
        if encoding := webencodings.lookup(label):
            if label == detector.declared_encoding and encoding.name.startswith("utf-16"):
                encoding = webencodings.UTF8  # or the declaration could not have been read
            return encoding.codec_info.decode(detector.markup, "replace")[0], encoding.codec_info.name
    raise AssertionError("the detector always offers UTF-8")


def as_utf8(reply: Reply) -> tuple[bytes, str]:
    """Its body, and the encoding that it came in."""
    text, encoding = decode(reply.body, charset(reply.headers.get("content-type", "")))
    return text.encode(errors="replace"), encoding

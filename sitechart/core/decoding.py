"""Bytes into text. A declared charset wins, with bad bytes replaced; only without one does Beautiful Soup guess."""

import re

import webencodings
lazy from bs4.dammit import EncodingDetector

from sitechart.core.records import Reply

_CHARSET = re.compile(r"""charset\s*+=\s*+["']?([\w:.-]++)""", re.IGNORECASE)


def as_utf8(reply: Reply) -> tuple[bytes, str]:
    """Its body, and the encoding that it came in."""
    declared = _CHARSET.search(reply.headers.get("content-type", ""))
    text, encoding = decode(reply.body, declared[1] if declared else "")
    return text.encode(errors="replace"), encoding


def decode(body: bytes, declared: str = "") -> tuple[str, str]:
    """The text, and the encoding that it was read with. As in a browser, a byte order mark overrules all else."""
    text, encoding = webencodings.decode(body, webencodings.lookup(declared) or _own_encoding(body))
    return text, encoding.codec_info.name


def _own_encoding(body: bytes) -> webencodings.Encoding:
    detector = EncodingDetector(body, is_html=True)
    # Its search of the first twentieth is quadratic on a run of unclosed meta tags.
    detector.declared_encoding = detector.find_declared_encoding(detector.markup[:200_000], is_html=True) or "unknown"
    for label in detector.encodings:
        if encoding := webencodings.lookup(label):
            is_misdeclared = label == detector.declared_encoding and encoding.name.startswith("utf-16")
            return webencodings.UTF8 if is_misdeclared else encoding  # or the declaration could not have been read
    raise AssertionError("the detector always offers UTF-8")

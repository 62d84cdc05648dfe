"""Bytes into text. A declared charset wins, with bad bytes replaced; only without one does Beautiful Soup guess."""

import re
from contextlib import suppress

from bs4.dammit import EncodingDetector

_CHARSET = re.compile(r"""charset\s*+=\s*+["']?([\w:.-]++)""", re.IGNORECASE)
# What browsers take these labels to mean (WHATWG Encoding, section 4.2).
_SUPERSETS = {
    **dict.fromkeys(("iso-8859-1", "iso8859-1", "latin1", "us-ascii", "ascii"), "windows-1252"),
    **dict.fromkeys(("gb2312", "gbk"), "gb18030"),
    **dict.fromkeys(("shift_jis", "shift-jis", "x-sjis", "windows-31j"), "cp932"),
    **dict.fromkeys(("tis-620", "windows-874"), "cp874"),
    "euc-kr": "cp949",
    "iso-8859-9": "windows-1254",
}


def charset(content_type: str) -> str:
    return declared[1] if (declared := _CHARSET.search(content_type)) else ""


def decode(body: bytes, declared: str = "") -> tuple[str, str]:
    """The text, and the encoding that it was read with."""
    detector = EncodingDetector(body, user_encodings=[declared] if declared else [], is_html=True)
    # Its search of the first twentieth is quadratic on a run of unclosed meta tags.
    detector.declared_encoding = detector.find_declared_encoding(detector.markup[:200_000], is_html=True) or "unknown"
    for label in detector.encodings:
        encoding = _SUPERSETS.get(label.lower(), label.lower())
        if label == detector.declared_encoding and encoding.startswith(("utf-16", "utf-32")):
            encoding = "utf-8"  # or the declaration could not have been read
        with suppress(LookupError, ValueError):  # a label that names no charset
            return detector.markup.decode(encoding, "replace"), encoding
    raise AssertionError("the detector always offers UTF-8")

"""A page's lines with digits, dates and tokens taken out: what is left is what could be new about it."""

import re
from functools import lru_cache
from string import ascii_lowercase, punctuation
from urllib.parse import unquote_plus
from zlib import crc32

from sitechart.core import urls
from sitechart.core.records import Page
from sitechart.html.outline import read_outline

_MAX_TEXT = 100_000  # the pages of a trap are small
_SHORT_LINE = 200  # only these are searched for dates and for words from the URL
_DIGIT = re.compile(r"[0-9]")
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_TOKEN_PARTS = ascii_lowercase.encode() + b"-_+/="
_PUNCTUATION_AS_SPACE = bytes.maketrans(punctuation.encode(), b" " * len(punctuation))
# Other languages' names come round again within a year, and are known from then on.
_DATE_WORDS = frozenset(
    """
    january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec am pm
    monday tuesday wednesday thursday friday saturday sunday mon tue wed thu fri sat sun
    januar februar märz mai juni juli oktober dezember
    janvier février mars avril juin juillet août septembre octobre novembre décembre
    enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre
    """.encode().split()
)


def may_be_endless(url: str, page: Page) -> bool:
    """Endless URLs need numbers, queries, or paths that grow."""
    if not page.outline or page.text_size > _MAX_TEXT:
        return False
    _, path, query = urls.split(url)
    if query or _DIGIT.search(path):
        return True
    segments = path.strip("/").split("/")
    return len(segments) > 1 and ("." not in segments[-1] or len(set(segments)) < len(segments) - 1)


class Lines:
    def __init__(self, url: str, page: Page) -> None:
        self._outline = page.outline
        _, path, query = urls.split(url)
        # A filter page repeats the choices that its URL holds.
        choices = " ".join([query, *path.split("/")[3:]]).strip()
        self._echoed = frozenset(_words(_folded(unquote_plus(choices)))) if choices else frozenset()

    def hashes(self) -> set[int]:
        """With its pictures, in which alone a gallery's pages differ."""
        blocks = read_outline(self._outline)
        texts, pictures = [block.text for block in blocks], [*block.media for block in blocks]
        return {self._hash(_folded(text)) for text in set(texts)} | {
            crc32(source.partition("?")[0].encode()) for source in pictures
        }

    def _hash(self, line: bytes) -> int:
        return _short_line_hash(line, self._echoed) if len(line) < _SHORT_LINE else crc32(_without_numbers(line))


def _folded(text: str) -> bytes:
    return text.lower().encode().translate(_DIGITS_AS_ZERO)


@lru_cache(maxsize=20_000)
def _short_line_hash(line: bytes, echoed: frozenset[bytes]) -> int:
    return crc32(b" ".join([word for word in _words(line) if word not in _DATE_WORDS and word not in echoed]))


def _words(line: bytes) -> list[bytes]:
    return _without_numbers(line).translate(_PUNCTUATION_AS_SPACE).split()


def _without_numbers(line: bytes) -> bytes:
    """The letters that touch a digit go with it, since together they are a token."""
    return b"".join([part.strip(_TOKEN_PARTS) for part in (b" " + line + b" ").split(b"0")])

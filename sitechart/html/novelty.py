"""A page's lines with digits, dates and tokens taken out: what is left is what could be new about it."""

import re
from string import ascii_lowercase, punctuation
from urllib.parse import unquote_plus
from zlib import crc32

from sitechart import urls
from sitechart.html.tree import Element

_MAX_TEXT = 100_000  # the pages of a trap are small
_MAX_LINES = 1000
_SHORT_LINE = 200  # only these are searched for dates and for words from the URL
_DIGITS = re.compile(r"[0-9]++")
_TOKEN_PARTS = ascii_lowercase + "-_+/="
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


def may_be_endless(url: str, links: list[str]) -> bool:
    """Endless URLs need numbers, queries or ever longer paths. Other pages are spared the work."""
    _, path, query = urls.split(url)
    if query or _DIGITS.search(path):
        return True
    folder, depth = urls.folder(url), url.count("/")
    return any(link.startswith(folder) and (link.count("/") > depth or "?" in link) for link in links)


def line_hashes(main: Element, url: str, text_size: int) -> list[int]:
    """Empty for a page that is too large to be part of a trap."""
    if text_size > _MAX_TEXT:
        return []
    _, path, query = urls.split(url)
    # A filter page repeats the choices that its URL holds.
    ignored = _DATE_WORDS.union(_plain(unquote_plus(" ".join([query, *path.split("/")[3:]]))).split())
    hashes = {
        crc32(b" ".join([word for word in line.split() if word not in ignored]) if len(line) < _SHORT_LINE else line)
        for line in set(_plain("\n".join(main.itertext())).split(b"\n"))
    }
    # A gallery's pages differ only in their pictures.
    hashes.update(crc32(image.get("src", "").partition("?")[0].encode()) for image in main.iter("img"))
    return sorted(hashes) if len(hashes) <= _MAX_LINES else []


def _plain(text: str) -> bytes:
    """Lower case, without punctuation, digits, or the letters that touch a digit."""
    kept = "".join([part.strip(_TOKEN_PARTS) for part in _DIGITS.split(f" {text.lower()} ")])
    return kept.encode().translate(_PUNCTUATION_AS_SPACE)

"""What a sample of each URL pattern gave, and so whether the rest of it is worth requesting.

The idea is DustBuster's (Bar-Yossef, Keidar and Schonfeld, "Do Not Crawl in the DUST").
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.crawl.page_kinds import Judgement
from sitechart.crawl.variants import Variant

# How many barren samples end a pattern.
_VALUES_OF_A_FILTER = 40  # each value is tried alone, on every list
_COMBINATIONS = 5
_LIMITS = {Reason.VIEW: 6, Reason.SEARCH: 6, Reason.UTILITY: 6, Reason.FORM: 8, Reason.NOT_HTML: 8}
_OTHER_LIMIT = 20  # redirects, noindex and the like say less about their siblings
_PER_FRUIT = 10  # further samples for each one that was a page, or led to one
_RETESTED = 2  # on each full night
_MOST_PATTERNS = 5000


class Key(NamedTuple):
    shape: str  # of the URL without this part; or of the whole, if it adds to no page
    name: str
    value: str | None = None  # None stands for any

    def __str__(self) -> str:
        if not self.name:
            return self.shape
        value = "*" if self.value is None else self.value
        if self.name.startswith("/."):
            return self.shape + self.name[1:]
        if self.name.startswith("/"):
            return self.shape + self.name + ("-" if value and self.name != "/" else "") + value
        return f"{self.shape}{'&' if '?' in self.shape else '?'}{self.name}={value}"


@dataclass
class Tally:
    reason: str
    limit: int
    example: str
    by_value: bool  # it counts values, and one that has been tried is tried everywhere
    folds: bool  # its part never changed the page
    barren: int = 0
    fruitful: int = 0
    sampled: int = 0
    skipped: int = 0
    pending: set[str] = field(default_factory=set)  # requested, and not known yet to be either
    values: set[str] = field(default_factory=set)

    @property
    def allowance(self) -> int:
        return self.limit + _PER_FRUIT * self.fruitful - self.barren


def keys_of(url: str, found: list[Variant]) -> Iterator[tuple[Key, Variant | None]]:
    for variant in found:
        yield from ((key, variant) for key in variant_keys(variant))
    if "?" in url:
        yield key_without_parent(url), None


def variant_keys(variant: Variant) -> tuple[Key, Key]:
    """For any value, and for this one."""
    shape, name = urls.shape(variant.parent + "/" * variant.in_path), "/" * variant.in_path + variant.name
    return Key(shape, name), Key(shape, name, variant.value)


def key_without_parent(url: str) -> Key:
    """A word before the last parameter may choose the kind of page, as in ?page=user&id=7."""
    _, path, query = urls.split(url)
    *first, last = query.split("&")
    kept = [pair if re.fullmatch(r"[^=]*=[A-Za-z_/.]{1,30}", pair) else pair.partition("=")[0] + "=*" for pair in first]
    return Key(f"{re.sub('[0-9]+', '#', path)}?{'&'.join([*kept, last.partition('=')[0] + '=*'])}", "")


class Patterns:
    def __init__(self, remembered: list[list[Any]], retests: bool) -> None:
        self.tallies: dict[Key, Tally] = {}
        for *key, reason, limit, example, folds in remembered:
            self.tallies[Key(*key)] = Tally(reason, limit, example, False, folds, barren=limit - _RETESTED * retests)

    def remembered(self) -> list[list[Any]]:
        """The patterns that have ended."""
        ended = [(key, tally) for key, tally in self.tallies.items() if tally.allowance <= 0 and not tally.fruitful]
        return [[*key, tally.reason, tally.limit, tally.example, tally.folds] for key, tally in ended]

    def suspect(self, url: str, reason: str, judgement: Judgement) -> list[Key]:
        """Count a sample that is no page. Returns the keys that it counts for."""
        variant, is_same = judgement.variant, judgement.is_same
        limit = _LIMITS.get(Reason(reason), _OTHER_LIMIT)
        if not variant:
            counted = {key_without_parent(url): (limit, False)}
        elif reason == Reason.VIEW and not is_same:
            any_value, _ = variant_keys(variant)
            is_combination = (judgement.is_combination and not variant.in_path) or any(
                _extends(any_value, key) for key in self.tallies
            )
            counted = {any_value: (_COMBINATIONS, False) if is_combination else (_VALUES_OF_A_FILTER, True)}
        else:
            any_value, this_value = variant_keys(variant)
            # The first word of a slug names no pattern.
            counted = {this_value: (max(limit, 8), False)} | ({} if variant.in_path else {any_value: (limit, True)})
        for key, (limit, by_value) in counted.items():
            if key in self.tallies or len(self.tallies) < _MOST_PATTERNS or key.value is None:
                tally = self.tallies.setdefault(key, Tally(reason, limit, url, by_value, is_same))
                tally.limit, tally.folds = max(tally.limit, limit), tally.folds and is_same
                tally.sampled += 1
        return [key for key in counted if key in self.tallies]


def _extends(key: Key, other: Key) -> bool:
    """Whether the other is the same part, on a URL that has fewer."""
    if key.name != other.name or key.shape == other.shape or other.value is not None:
        return False
    if key.name.startswith("/"):
        return key.shape.startswith(other.shape + "/")
    return "?" in key.shape and key.shape.partition("?")[0] == other.shape

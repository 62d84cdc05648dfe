"""Is a link worth a request? A group of links starts with a few, and earns more with each page that it gives."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from zlib import crc32

from sitechart.core import urls
from sitechart.core.records import Discovery, Worth

_SAMPLES = 10
_SAMPLES_OF_A_DETOUR, _SAMPLES_OF_A_PLAIN_DETOUR = 2, 5
_SAMPLES_OF_A_SERIES = 24  # a calendar may be empty for a year, in both directions
_EARNED = {Worth.CONTENT: 10, Worth.NUMBER: 1}
_MANY_LINKS, _SAMPLES_OF_A_PAGE = 10, 2
_LEAST_SPARE, _SPARE_SHARE = 60, 0.02  # of the useful pages
DAYS_OF_A_ROUND = 28
_MANY_PARAMETERS = 3
_DEEPEST = 6  # or a path that grows would start a new group at each step
_SUFFIX = re.compile(r"\.[a-z]{1,4}$")


class Group(NamedTuple):
    """Links that are alike. The first two fields are its tier: the plainest groups go first."""

    is_detour: bool
    parameters: int
    host: str
    pattern: str
    is_below: bool = False  # the page that holds them, as the files of a folder are
    is_beside: bool = False  # that page, at its depth, as its other orders are
    is_pager: bool = False
    is_series: bool = False  # its links differ from their own page's URL only in numbers
    is_guess: bool = False
    is_new: bool = False

    @property
    def tier(self) -> tuple[bool, int]:
        return self.is_detour, self.parameters

    @property
    def samples(self) -> int:
        """The requests that it starts with."""
        if self is OWED:
            return sys.maxsize
        if not self.is_detour:
            return _SAMPLES
        if self.is_series:
            return _SAMPLES_OF_A_SERIES
        return _SAMPLES_OF_A_DETOUR if self.parameters else _SAMPLES_OF_A_PLAIN_DETOUR

    @property
    def is_plain(self) -> bool:
        return not (self.is_detour or self.parameters)


OWED = Group(True, 0, "", "")  # links on a detour that were useful on an earlier night


def group_of(found: Discovery) -> Group:
    path, names = urls.split(found.url)[1], urls.parameters(found.url)
    depth = 0 if path == "/" else path.strip("/").count("/") + 1
    pattern = ("/*" * min(depth, _DEEPEST) or "/") + "".join(_SUFFIX.findall(path))
    query = "?" + "&".join(names) if names else ""
    address, holder = (url.partition("?")[0].rstrip("/") for url in (found.url, found.found_on))
    is_below, is_beside = address.startswith(holder + "/"), address.count("/") == holder.count("/")
    group = Group(bool(found.detour), len(names), urls.host(found.url), pattern + query, is_below, is_beside)
    if not found.detour:
        parameters = 0 if found.is_pager else len(names)
        return group._replace(
            parameters=parameters, is_pager=found.is_pager, is_guess=found.is_guess, is_new=found.is_new
        )
    if urls.differ_in_numbers(found.url, found.found_on):
        return group._replace(is_series=True)
    if found.detour > 1 and names:  # so filters combine, or their names vary, without end
        return Group(True, _MANY_PARAMETERS, group.host, pattern + "?*")
    return group


def luck(url: str) -> int:
    """Samples are picked by this, never by their order on a page."""
    return crc32(url[len(urls.origin(url)) :].encode())


def earned_by(worth: int) -> int:
    return _EARNED.get(Worth(worth), 0)


@dataclass
class Account:
    group: Group
    credit: int  # the requests that it may still make
    waiting: int = 0  # its links that have not been let through


class PutOff(NamedTuple):
    """A group whose requests ran out."""

    number: int
    group: Group
    skipped: int
    example: str


class Tally:
    """Each group's account, by the group's number."""

    def __init__(self) -> None:
        self.accounts: list[Account] = []
        self._numbers: dict[Group, int] = {}
        self._open_tier = (False, 0)
        self._useful = self._spared = 0

    @property
    def waiting(self) -> int:
        return sum(account.waiting for account in self.accounts)

    def number_of(self, group: Group) -> int:
        if group not in self._numbers:
            self._numbers[group] = len(self.accounts)
            self.accounts.append(Account(group, group.samples))
        return self._numbers[group]

    def earn(self, number: int, worth: int) -> None:
        self.accounts[number].credit += earned_by(worth)
        self._useful += worth == Worth.CONTENT

    def refund(self, number: int) -> None:
        self.accounts[number].credit += 1

    def due(self) -> Counter[int]:
        """How many waiting links of each group have been earned."""
        return +Counter({number: min(each.credit, each.waiting) for number, each in enumerate(self.accounts)})

    def expected(self) -> int:
        """How many waiting links will likely be requested. Plain ones mostly are."""
        plain = sum(each.waiting for each in self.accounts if each.group.is_plain)
        return max(plain, self.due().total())

    def spend(self, is_idle: bool) -> Iterator[tuple[int, int]]:
        """The groups whose turn it is, each with a count of links. A later tier waits for all answers.

        Otherwise /kettle?from=home would pass for a page until /kettle is met.
        """
        due = self.due()
        tier = min((self.accounts[number].group.tier for number in due), default=self._open_tier)
        if tier > self._open_tier and not is_idle:
            return
        self._open_tier = tier
        for number, count in due.items():
            if (account := self.accounts[number]).group.tier == tier:
                account.credit -= count
                account.waiting -= count
                yield number, count

    def spend_spare(self, wanted: int) -> int:
        """How many more plain links may be requested that no group has earned. A page may hide among redirects."""
        granted = min(wanted, _LEAST_SPARE + int(_SPARE_SHARE * self._useful) - self._spared)
        self._spared += granted
        return granted


def owed_to_a_page(worths: list[int], waiting: int) -> int:
    """For one page's links of one group, by the worth of those requested. Closed jobs say nothing of the next list."""
    samples = _SAMPLES_OF_A_PAGE if len(worths) + waiting >= _MANY_LINKS else 0
    return max(samples + sum(map(earned_by, worths)) - len(worths), 0)


def has_its_turn(url: str, since: float, now: float, days: int = DAYS_OF_A_ROUND) -> bool:
    """Each link has one day in a round, so all are requested within a month, however seldom the runs are."""
    first, last = int(since // 86400) + 1, int(now // 86400)
    return (luck(url) - first) % days <= last - first

"""The requests by which a list grows, so that a page that was loaded anew can go on where the list had got to.

An app keeps all its rows in memory, so that is the only way to read a list of any length.
"""

import re

from sitechart.core.records import Reply, Request

_NUMBERS = re.compile(r"([0-9]{1,15})")


class Batches:
    def __init__(self) -> None:
        self._asked: set[int] = set()
        self._last: list[tuple[Request, Reply]] = []  # two
        self._is_resuming = self._owes_last = False

    @property
    def can_resume(self) -> bool:
        return len(self._last) > 1 and _shape(self._last[0][0]) == _shape(self._last[1][0])

    def add_step(self, exchanges: list[tuple[Request, Reply]]) -> None:
        """For a step that gave new links. Its largest answer held them."""
        if exchanges:
            self._last = [*self._last[-1:], max(exchanges, key=lambda exchange: len(exchange[1].body))]
            self._asked.add(hash(_text(self._last[-1][0])))

    def resume(self) -> None:
        self._is_resuming = self._owes_last = True

    def stop(self) -> None:
        self._is_resuming = False

    def in_place_of(self, request: Request) -> Request | Reply:
        """The last answer tells a page where to go on. One that counts for itself has its numbers moved on."""
        if not self._is_resuming or _shape(request) != _shape(self._last[-1][0]):
            return request
        if self._owes_last:
            self._owes_last = False
            return self._last[-1][1]
        if hash(_text(request)) not in self._asked:
            return request
        url, _, body = _following(*(_text(each) for each, _ in self._last)).partition(" ")
        return request._replace(url=url, body=None if request.body is None else body.encode("latin-1"))


def _text(request: Request) -> str:
    return f"{request.url} {(request.body or b'').decode('latin-1')}"


def _shape(request: Request) -> str:
    return request.method + _NUMBERS.sub("#", request.url.partition("?")[0])


def _following(first: str, second: str) -> str:
    """The third of a series that differs only in its numbers; else the second again."""
    before, parts = _NUMBERS.split(first), _NUMBERS.split(second)
    if before[::2] == parts[::2]:
        pairs = zip(before[1::2], parts[1::2], strict=True)
        parts[1::2] = [new if old == new else str(2 * int(new) - int(old)) for old, new in pairs]
    return "".join(parts)

"""Whether to believe a 304. Some servers' validators never change, so each night some pages are asked for whole."""

import time

from sitechart.core.records import Discovery, Visit
from sitechart.model.links import has_its_turn
from sitechart.store.lifecycle import Store

_DAYS_FOR_A_LIST, _DAYS_FOR_A_PAGE = 6, 45  # within which each has its turn
_DOUBTS_FOR = 30 * 86400  # seconds


class Trust:
    def __init__(self, store: Store) -> None:
        self._store, self._now = store, time.time()
        self._lists = {url for ends in store.get("list_ends", {}).values() for url in ends}
        self._has_lied = abs(self._now - store.get("false_validators", 0)) < _DOUBTS_FOR

    def believes(self, found: Discovery, before: Visit | None) -> bool:
        """A list has its turn sooner, since it would hide new pages."""
        if self._has_lied or not before:
            return False
        days = _DAYS_FOR_A_LIST if found.url in self._lists or not found.depth else _DAYS_FOR_A_PAGE
        return not has_its_turn(found.url, before.read_at, self._now, days)

    def check(self, before: Visit | None, visit: Visit) -> None:
        """One page that has changed under the same validators puts all in doubt."""
        if not (before and before.page and visit.page and (before.etag or before.last_modified)):
            return
        is_vouched_for = (before.etag, before.last_modified) == (visit.etag, visit.last_modified)
        if not is_vouched_for or before.body_hash in ("", visit.body_hash):
            return
        if (before.page.change_hash, before.page.links) != (visit.page.change_hash, visit.page.links):
            self._has_lied = True
            self._store.learn("false_validators", int(self._now))

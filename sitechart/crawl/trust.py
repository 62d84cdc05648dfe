"""Whether to believe a 304. Some servers' validators never change, which shows when a page has its turn."""

import time

from sitechart.core.records import Visit
from sitechart.store.lifecycle import Store

_DOUBTS_FOR = 30 * 86400  # seconds


class Trust:
    def __init__(self, store: Store) -> None:
        self._store, self._now = store, time.time()
        self.holds = abs(self._now - store.get("false_validators", 0)) > _DOUBTS_FOR

    def check(self, before: Visit | None, visit: Visit) -> None:
        """One page that has changed under the same validators puts all in doubt."""
        if not (before and before.page and visit.page and (before.etag or before.last_modified)):
            return
        is_vouched_for = (before.etag, before.last_modified) == (visit.etag, visit.last_modified)
        if not is_vouched_for or before.body_hash in ("", visit.body_hash):
            return
        if (before.page.change_hash, before.page.links) != (visit.page.change_hash, visit.page.links):
            self.holds = False
            self._store.learn("false_validators", int(self._now))

"""Keeping documents for Chrome, so that they are not downloaded twice."""

import pickle

from sitechart.core.records import Reply
from sitechart.store.database import scratch_table

_SPOOL_BYTES = 500_000_000  # past it, a page that is rendered after all is downloaded again


class Spool:
    def __init__(self) -> None:
        self._db = scratch_table("replies (url TEXT PRIMARY KEY, reply BLOB)")
        self._size = 0

    def close(self) -> None:
        self._db.close()

    def put(self, reply: Reply) -> None:
        if self._size < _SPOOL_BYTES:
            self._size += len(reply.body)
            self._db.execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", (reply.url, pickle.dumps(reply)))

    def pop(self, url: str) -> Reply | None:
        if not (pickled := self._db.value("DELETE FROM replies WHERE url = ? RETURNING reply", url)):
            return None
        reply: Reply = pickle.loads(pickled)  # noqa: S301 - our own, from a file that has no name
        self._size -= len(reply.body)
        return reply

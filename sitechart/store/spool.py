"""Keeping documents for Chrome, so that they are not downloaded twice."""

import pickle
import sqlite3

from sitechart.core.records import Reply

_SPOOL_BYTES = 500_000_000  # past it, a page that is rendered after all is downloaded again


class Spool:
    """Documents that Chrome may yet want, on disk, in a file that SQLite deletes even after a kill."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = OFF")
        self._db.execute("CREATE TABLE replies (url TEXT PRIMARY KEY, reply BLOB)")
        self._size = 0

    def close(self) -> None:
        self._db.close()

    def put(self, reply: Reply) -> None:
        if self._size < _SPOOL_BYTES:
            self._size += len(reply.body)
            self._db.execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", (reply.url, pickle.dumps(reply)))

    def pop(self, url: str) -> Reply | None:
        if not (row := self._db.execute("SELECT reply FROM replies WHERE url = ?", (url,)).fetchone()):
            return None
        self._db.execute("DELETE FROM replies WHERE url = ?", (url,))
        reply: Reply = pickle.loads(row[0])  # noqa: S301 - our own, from a file that has no name
        self._size -= len(reply.body)
        return reply

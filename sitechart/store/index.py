"""A map that may be larger than memory, in a file that SQLite deletes even after a kill."""

import json
import sqlite3
from collections.abc import Hashable, Iterable

from sitechart.store.database import AMONG, as_list


class Index:
    """From any values to URLs. Only a value's hash is kept, which has 64 bits."""

    def __init__(self) -> None:
        self._db = sqlite3.connect("")
        self._db.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -16000")
        self._db.execute("CREATE TABLE entries (key INTEGER PRIMARY KEY, url TEXT)")

    def close(self) -> None:
        self._db.close()

    def get[Key: Hashable](self, keys: Iterable[Key]) -> dict[Key, str]:
        by_hash = {hash(key): key for key in keys}
        query = f"SELECT json_group_array(json_array(key, url)) FROM entries WHERE key {AMONG}"
        found = json.loads(self._db.execute(query, [as_list(by_hash)]).fetchone()[0]) if by_hash else ()
        return {by_hash[key]: url for key, url in found}

    def add(self, keys: Iterable[Hashable], url: str) -> int:
        """Returns how many were new. The others keep the URL that they have."""
        insert = "INSERT OR IGNORE INTO entries SELECT value, ? FROM json_each(?)"
        return self._db.execute(insert, (url, as_list(map(hash, keys)))).rowcount

"""A map that may be larger than memory."""

from collections.abc import Collection, Hashable, Iterable

from sitechart.store.database import AMONG, as_list, scratch_table

_IN_MEMORY = 100_000  # entries


class Index:
    """From any values to URLs. Only a value's hash is kept, which has 64 bits."""

    def __init__(self) -> None:
        self._db = scratch_table("entries (hash INTEGER PRIMARY KEY, url TEXT)")
        self._unwritten: dict[int, str] = {}

    def close(self) -> None:
        self._db.close()

    def get[Key: Hashable](self, keys: Iterable[Key]) -> dict[Key, str]:
        by_hash = {hash(key): key for key in keys}
        return {by_hash[each]: url for each, url in self._find(by_hash).items()}

    def add(self, keys: Iterable[Hashable], url: str) -> int:
        """Returns how many were new. The others keep the URL that they have."""
        hashes = set(map(hash, keys))
        new = hashes.difference(self._find(hashes))
        self._unwritten |= dict.fromkeys(new, url)
        if len(self._unwritten) > _IN_MEMORY:
            self._db.insert("entries", sorted(self._unwritten.items()))
            self._unwritten.clear()
        return len(new)

    def _find(self, hashes: Collection[int]) -> dict[int, str]:
        found = {each: self._unwritten[each] for each in hashes if each in self._unwritten}
        if self._db.total_changes:
            found.update(self._db.execute(f"SELECT * FROM entries WHERE hash {AMONG}", [as_list(hashes)]))
        return found

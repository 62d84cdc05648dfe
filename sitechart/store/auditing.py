"""The entries of a sitemap that is being audited, and what was found. These tables last for one run."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from sitechart.store.database import Database, as_list
from sitechart.store.rows import LISTED


class Audited(NamedTuple):
    key: str
    url: str  # as the crawl knows it
    written: str
    lastmod: str
    file: str
    is_stamped: bool  # as nearly all of its file's are


class Auditing:
    def __init__(self, db: Database) -> None:
        self._db = db

    def begin(self) -> None:
        self._db.execute(f"CREATE TEMP TABLE audited ({', '.join(Audited._fields)})")
        self._db.execute("CREATE INDEX audited_keys ON audited (key)")
        self._db.execute("CREATE TEMP TABLE findings (kind, url, detail, found_on)")
        self._db.execute("CREATE TEMP TABLE stood_for (url PRIMARY KEY)")

    def add(self, entries: Iterable[Audited]) -> None:
        self._db.insert("audited", entries)

    def count(self) -> int:
        return int(self._db.value("SELECT count(*) FROM audited"))

    def entries(self) -> Iterator[Audited]:
        """Each once."""
        first = "SELECT min(rowid) FROM audited GROUP BY written"
        return map(Audited._make, self._db.execute(f"SELECT * FROM audited WHERE rowid IN ({first})"))

    def has(self, key: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM audited WHERE key = ?", key))

    def repeated(self) -> Iterator[tuple[str, int, str]]:
        return self._db.execute("SELECT written, count(*), max(file) FROM audited GROUP BY 1 HAVING count(*) > 1")

    def stand_for(self, url: str) -> bool:
        """Note that an entry is another URL of this page. False if an earlier one was."""
        return bool(self._db.execute("INSERT OR IGNORE INTO stood_for VALUES (?)", (url,)).rowcount)

    def lacking(self) -> Iterator[tuple[str, str]]:
        """The listed pages that no entry names, and where each was found."""
        return self._db.execute(
            f"SELECT url, found_on FROM {LISTED} AND ifnull(u.key, url) NOT IN (SELECT key FROM audited)"
            " AND url NOT IN (SELECT url FROM stood_for) ORDER BY url"
        )

    def add_findings(self, findings: Iterable[tuple[str, str, str, str]]) -> None:
        self._db.insert("findings", findings)

    def keep_worst(self, kinds: Sequence[str]) -> None:
        """One finding for each URL: the first of `kinds` that it has, with the details of all."""
        rank = "(SELECT key FROM json_each(?) WHERE value = kind)"
        self._db.execute(
            "CREATE TEMP TABLE worst AS SELECT kind, url, group_concat(detail, '; ') AS detail, found_on, min(rank)"
            f" FROM (SELECT DISTINCT *, {rank} AS rank FROM findings ORDER BY rank) GROUP BY url",
            (as_list(kinds),),
        )

    def findings(self, kind: str) -> Iterator[tuple[str, str, str, str]]:
        return self._db.execute("SELECT kind, url, detail, found_on FROM worst WHERE kind = ?", (kind,))

    def totals(self) -> Counter[str]:
        return Counter(dict(self._db.execute("SELECT kind, count(*) FROM worst GROUP BY kind")))

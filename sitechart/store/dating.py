"""What the dating of pages asks, and the tables `dates`, `seed_dates` and `moves`."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sitechart.core import urls
from sitechart.core.records import FoundBy, Page, Rendering
from sitechart.store.database import Database
from sitechart.store.queue import Progress
from sitechart.store.rows import ANSWERED, IS_LISTED, LISTED, PAGE_COLUMNS, STAGED, unpack_page


class Known(NamedTuple):
    """A page's date in the ledger, and the version of the page that it is for."""

    lastmod: int
    source: str
    page_id: int | None
    change_hash: str | None
    declared: int | None
    last_modified: str
    # Its last answer, which is another version if that had to wait.
    last_page_id: int | None
    last_hash: str | None
    last_seen: int


class Undated(NamedTuple):
    """A listed page that the ledger has no date for, or has dated in another version."""

    id: int
    url: str
    page_id: int
    change_hash: str
    declared: int
    shown: int
    last_modified: str
    fetched_at: int
    was_absent: bool  # never requested, or not found
    is_read_anew: bool  # the bytes that were dated, under other settings or by a later release
    known: Known


class Dated(NamedTuple):
    id: int
    lastmod: int
    source: str
    changed: bool = False
    new_text: str = ""
    waits: bool = False  # the ledger keeps its version


_KNOWN = """ifnull(l.lastmod, 0), ifnull(l.lastmod_source, ''), l.dated_page, dated.change_hash, dated.modified,
    ifnull(l.last_modified, ''), l.page_id,
    (SELECT change_hash FROM pages WHERE id = l.page_id), l.fetched_at"""
_WITH_DATED = "LEFT JOIN pages dated ON dated.id = l.dated_page"


class Dating:
    def __init__(self, db: Database) -> None:
        self._db = db
        db.create_function("place", 1, urls.place)

    def undated(self, latest: int) -> Iterator[Undated]:
        found = self._db.execute(
            "SELECT u.id, url, v.page_id, p.change_hash, p.modified, p.shown_date, v.last_modified, v.fetched_at,"
            " ifnull(l.status, 404) IN (404, 410),"
            " v.body_hash = l.body_hash AND p.duplicate_hash != '' AND p.rendering = ''"
            " AND dated.rendering = '' AND l.page_id = l.dated_page,"
            f" {_KNOWN} FROM {STAGED} LEFT JOIN ledger l USING (url) {_WITH_DATED}"
            f" WHERE NOT taken AND {IS_LISTED}"
            " AND (v.page_id IS NOT l.dated_page OR l.lastmod > ?"
            " OR (NOT l.lastmod AND EXISTS (SELECT 1 FROM seed_dates)))",
            (latest,),
        )
        return (Undated._make([*row[:10], Known(*row[10:])]) for row in found)

    def has_new_versions(self) -> bool:
        return bool(
            self._db.value(
                f"SELECT 1 FROM {STAGED} JOIN ledger l USING (url) {_WITH_DATED}"
                " WHERE v.page_id != dated_page AND p.change_hash != dated.change_hash"
            )
        )

    def checked_again(self) -> Iterator[tuple[str, int, int, int]]:
        """In no order, each listed page that answered and has a dated version: its URL, and its three versions."""
        return self._db.execute(
            "SELECT url, dated_page, ifnull(l.page_id, dated_page), v.page_id"
            f" FROM {ANSWERED} JOIN ledger l USING (url)"
            f" WHERE dated_page AND v.reason = '' AND NOT taken AND {IS_LISTED}"
        )

    def claimed_dates(self) -> list[tuple[int, str]]:
        """The declared date and the Last-Modified header of some listed pages."""
        return self._db.execute(f"SELECT modified, last_modified FROM {LISTED} ORDER BY luck LIMIT 200").fetchall()

    def comes_or_goes(self, url: str) -> bool:
        """Whether it enters the sitemap tonight, or leaves it."""
        source = f"{ANSWERED} LEFT JOIN ledger USING (url) WHERE url = ?"
        return bool(self._db.value(f"SELECT ({IS_LISTED}) != ifnull(listed, 0) FROM {source}", url))

    def page(self, page_id: int) -> tuple[Page, Rendering | None]:
        row = self._db.row(f"SELECT {PAGE_COLUMNS} FROM pages p WHERE id = ?", page_id)
        page, rendering = unpack_page(row)
        return page or Page(), rendering

    def set(self, dates: Iterable[Dated]) -> None:
        self._db.insert("dates", dates)

    def add_seed_dates(self, dates: Iterable[tuple[str, int]]) -> None:
        self._db.insert("seed_dates", ((urls.key(url), date) for url, date in dates))

    def has_seed_dates(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM seed_dates"))

    def seed_date(self, url: str) -> int:
        return self._db.value("SELECT lastmod FROM seed_dates WHERE key = ?", urls.key(url)) or 0

    def permanent_redirects(self) -> Iterator[str]:
        """Of published pages."""
        query = f"SELECT url FROM {ANSWERED} JOIN ledger USING (url) WHERE published AND v.status"
        return self._db.column(query + " IN (301, 308)")

    def note_moves(self, landings: Iterable[tuple[str, str]], met_all: bool) -> bool:
        """Where each page that is leaving, or has left, may have gone: its landing, or its path on another origin."""
        self._db.insert("moves (target, url)", landings)
        self._db.execute(
            "INSERT OR IGNORE INTO moves (target, url) SELECT place(url), url FROM ledger l"
            " LEFT JOIN urls u USING (url) WHERE (dated_page AND NOT listed) OR (published"
            " AND iif(u.id IS NULL, ?, u.found_by = ? OR progress = ? OR u.id IN (SELECT id FROM left_out)))",
            (met_all, FoundBy.LEDGER, Progress.REFUSED),
        )
        return bool(self._db.value("SELECT 1 FROM moves"))

    def predecessor(self, url: str, change_hash: str) -> Known | None:
        """The page that has moved to this new URL. If several have, an equal one is it."""
        row = self._db.execute(
            f"SELECT target, url, {_KNOWN} FROM moves JOIN ledger l USING (url) {_WITH_DATED}"
            " WHERE target IN (?1, place(?1)) AND url != ?1"
            " ORDER BY dated.change_hash IS NOT ?2, NOT published, url LIMIT 1",
            (url, change_hash),
        ).fetchone()
        if row:
            self._db.execute("UPDATE moves SET is_used = 1 WHERE target = ? AND url = ?", row[:2])
        return row and Known(*row[2:])

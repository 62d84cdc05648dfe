"""What the listing asks of a finished crawl, and the table `left_out`, which holds its verdicts."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from sitechart.core import urls
from sitechart.core.records import SHELL, Discovery, FoundBy, Page
from sitechart.store.database import AMONG, Database, as_list
from sitechart.store.queue import Progress
from sitechart.store.rows import (
    ANSWER,
    ANSWERED,
    DISCOVERY_COLUMNS,
    LISTED,
    PAGE_COLUMNS,
    STAGED,
    WAY,
    unpack_links,
    unpack_page,
)

_PATH = "substr(url, 1, instr(url || '?', '?') - 1)"
_ROUNDS_OF_CONTEXT = 3  # a canonical, its redirect, and that page's canonical


class Row(NamedTuple):
    """What a verdict rests on. The page's fields are None if there is no page."""

    id: int
    url: str
    depth: int
    found_by: int
    found_on: str
    is_guess: bool
    is_pager: bool
    is_seeded: bool
    reason: str
    detail: str
    redirect: str
    private: int
    members_hash: str
    title: str
    name: str
    refresh: str
    noindex: str
    skipped_by: str
    expires: int
    not_found_hash: str | None
    lacks_data: int
    need: str
    canonical: str


_COLUMNS = "u." + ", ".join(Row._fields)


class Judging:
    def __init__(self, db: Database) -> None:
        self._db = db

    def rows(self) -> Iterator[Row]:
        return self._rows(STAGED)

    def row(self, url: str) -> Row | None:
        return next(self._rows(f"{STAGED} WHERE url = ?", url), None)

    def listed_by_name(self) -> Iterator[Row]:
        """So far."""
        return self._rows(f"{LISTED} ORDER BY name")

    def sample(self, size: int) -> list[str]:
        """Of the URLs that gave a page, the same each night."""
        query = f"SELECT url FROM {ANSWERED} WHERE page_id AND NOT is_guess ORDER BY luck, url LIMIT ?"
        return list(self._db.column(query, size))

    def made_up(self) -> list[Row]:
        return list(self._rows(f"{STAGED} WHERE found_by = ?", FoundBy.CANARY))

    def _rows(self, source: str, *values: object) -> Iterator[Row]:
        return map(Row._make, self._db.execute(f"SELECT {_COLUMNS} FROM {source}", values))

    def in_order(self, ranked: Iterable[tuple[int, str]]) -> Iterator[tuple[int, Discovery, Page]]:
        """The pages with these ids, sorted by the text that comes with each."""
        self._db.execute("CREATE TEMP TABLE ranked (id, rank_text)")
        self._db.insert("ranked", ranked)
        self._db.execute("CREATE INDEX ranks ON ranked (rank_text, id)")
        source = f"ranked CROSS JOIN {STAGED} WHERE u.id = ranked.id ORDER BY rank_text"
        way = len(Discovery._fields)
        for number, *row in self._db.execute(f"SELECT u.id, {DISCOVERY_COLUMNS}, {PAGE_COLUMNS} FROM {source}"):
            yield number, Discovery._make(row[:way]), unpack_page(row[way:])[0] or Page()

    def leave_out(self, verdicts: Iterable[tuple[int, str, str]]) -> None:
        self._db.insert("left_out", verdicts)

    def take_context_from_ledger(self) -> None:
        """A run that saw part of the site is judged with the pages that it met, and those that its own name."""
        db, answer, way = self._db, ", ".join(ANSWER), ", ".join(WAY)
        db.execute("CREATE TEMP TABLE context (url TEXT PRIMARY KEY)")
        db.execute(f"INSERT OR IGNORE INTO context SELECT {_PATH} FROM {ANSWERED}")
        db.execute("INSERT OR IGNORE INTO context SELECT url FROM urls JOIN ledger USING (url) WHERE listed")
        for _ in range(_ROUNDS_OF_CONTEXT):
            for column in "canonical", "redirect", "refresh":
                db.execute(
                    f"INSERT OR IGNORE INTO context SELECT {column} FROM {STAGED} WHERE {column} NOT IN ('', url)"
                )
            db.execute(
                f"INSERT OR IGNORE INTO urls (url, {way}, hops, detour, progress, note, refusal)"
                f" SELECT url, {way}, 0, 0, {Progress.DEFERRED}, '', ''"
                " FROM context CROSS JOIN ledger USING (url) WHERE fetched_at"
            )
            added = db.execute(
                f"INSERT OR IGNORE INTO visits (id, taken, {answer}) SELECT id, 1, {answer} FROM context"
                " CROSS JOIN urls USING (url) CROSS JOIN ledger USING (url) WHERE fetched_at AND progress != ?",
                (Progress.REFUSED,),
            )
            if not added.rowcount:
                break
        db.execute("DROP TABLE context")

    def links(self, but_of: Iterable[str]) -> Iterator[list[str]]:
        query = f"SELECT links FROM {STAGED} WHERE link_count AND url NOT {AMONG}"
        return map(unpack_links, self._db.column(query, as_list(but_of)))

    def shared_walls(self) -> set[str]:
        """What the public gets alike for pages that differ for members."""
        return set(
            self._db.column(
                f"SELECT not_found_hash FROM {STAGED} WHERE members_hash != '' AND not_found_hash != ''"
                f" GROUP BY not_found_hash HAVING count(DISTINCT members_hash) > 1 AND count(DISTINCT {_PATH}) > 1"
            )
        )

    def most_named_canonical(self) -> tuple[str, int, int]:
        """The URL, how many differing pages name it, and how many do not, up to as many."""
        most_named = self._db.execute(
            f"SELECT canonical, count(DISTINCT duplicate_hash || title) AS naming FROM {STAGED}"
            " WHERE canonical NOT IN ('', url) AND instr(url, canonical || '?') != 1"
            " GROUP BY canonical ORDER BY naming DESC LIMIT 1"
        ).fetchone()
        if not most_named:
            return "", 0, 0
        target, naming = most_named
        others = f"SELECT DISTINCT duplicate_hash, title FROM {STAGED} WHERE canonical != ?1 AND url != ?1 LIMIT ?2"
        return target, naming, self._db.value(f"SELECT count(*) FROM ({others})", target, naming)

    def shared_canonicals(self, least: int) -> Iterator[tuple[str, int, str]]:
        """Those that were obeyed for so many pages with other names: each with the count, and one of the pages."""
        return self._db.execute(
            f"SELECT canonical, count(DISTINCT name) AS naming, min(url) FROM left_out l JOIN {STAGED}"
            " WHERE u.id = l.id AND l.reason = 'canonical' AND NOT is_pager AND instr(url, canonical || '?') != 1"
            " GROUP BY canonical HAVING naming >= ? ORDER BY naming DESC LIMIT 3",
            (least,),
        )

    def spellings(self) -> Iterator[list[Row]]:
        """The groups of listed pages whose URLs have one key."""
        has_twin = "(key NOT NULL OR url IN (SELECT key FROM urls WHERE key NOT NULL))"
        rows = self._rows(f"{LISTED} AND {has_twin} ORDER BY ifnull(key, url)")
        return (list(twins) for _, twins in groupby(rows, lambda row: urls.key(row.url)))

    def newly_alike(self) -> list[tuple[str, str]]:
        """The duplicate hash and the not-found hash of each content that listed pages have come to share."""
        return self._db.execute(
            "SELECT p.duplicate_hash, p.not_found_hash"
            f" FROM {STAGED} JOIN ledger l USING (url) WHERE l.listed AND l.page_id AND v.page_id != l.page_id"
            " AND p.duplicate_hash != l.copy_hash AND p.duplicate_hash != '' AND p.need != ? AND p.refresh = ''"
            " AND p.canonical IN ('', url) AND NOT p.lacks_data AND (p.noindex = '' OR NOT p.link_count)"
            " GROUP BY p.duplicate_hash, p.title HAVING count(DISTINCT l.copy_hash) > 1",
            (SHELL,),
        ).fetchall()

    def was_left_out(self, duplicate_hash: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM ledger WHERE copy_hash = ? AND NOT listed", duplicate_hash))

    def with_content(self, duplicate_hashes: Iterable[str]) -> list[Row]:
        """Among those that were requested."""
        return list(self._rows(f"{STAGED} WHERE NOT taken AND duplicate_hash {AMONG}", as_list(duplicate_hashes)))

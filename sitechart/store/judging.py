"""What the listing asks of a finished crawl, and the table `left_out`, which holds its verdicts."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from sitechart.core.reasons import Reason
from sitechart.core.records import SHELL, FoundBy
from sitechart.store.database import AMONG, Database, as_list
from sitechart.store.queue import Progress
from sitechart.store.rows import ANSWER, LISTED, STAGED, unpack_links

_PATH = "substr(url, 1, instr(url || '?', '?') - 1)"
_ROUNDS_OF_CONTEXT = 3  # a canonical, its redirect, and that page's copies


class Row(NamedTuple):
    """What a verdict rests on. The page's fields are None if there is no page."""

    id: int
    url: str
    depth: int
    found_by: int
    found_on: str
    novelty: int
    kind: str
    parent: str
    reason: str
    detail: str
    redirect: str
    private: int
    members_hash: str
    title: str
    refresh: str
    noindex: str
    skipped_by: str
    expires: int
    not_found_hash: str | None
    says_missing: int
    need: str
    canonical: str


class Copy(NamedTuple):
    """A listed page that may be the same as another."""

    id: int
    url: str
    depth: int
    found_by: int
    found_on: str
    title: str
    canonical: str
    alternates: str
    taken: bool  # from the ledger, and not requested


_ROWS = f"SELECT u.{', '.join(Row._fields)} FROM {STAGED}"
_COPY = f"u.{', '.join(Copy._fields)}"


class Judging:
    def __init__(self, db: Database) -> None:
        self._db = db

    def rows(self) -> Iterator[Row]:
        return map(Row._make, self._db.execute(_ROWS))

    def row(self, url: str) -> Row | None:
        row = self._db.execute(f"{_ROWS} WHERE url = ?", (url,)).fetchone()
        return row and Row._make(row)

    def leave_out(self, verdicts: Iterable[tuple[int, str, str]]) -> None:
        self._db.insert("left_out", verdicts)

    def take_context_from_ledger(self) -> None:
        """A run that saw only part of the site is judged with the pages that its own name, or are copies of."""
        db, answer = self._db, ", ".join(ANSWER)
        db.execute("CREATE TEMP TABLE context (url TEXT PRIMARY KEY)")
        for _ in range(_ROUNDS_OF_CONTEXT):
            for column in "canonical", "redirect", "refresh":
                db.execute(
                    f"INSERT OR IGNORE INTO context SELECT {column} FROM {STAGED} WHERE {column} NOT IN ('', url)"
                )
            db.execute(
                "INSERT OR IGNORE INTO context SELECT url FROM ledger WHERE copy_hash != '' AND listed"
                f" AND copy_hash IN (SELECT duplicate_hash FROM {STAGED} WHERE need != ?)",
                (SHELL,),
            )
            db.execute(
                "INSERT OR IGNORE INTO urls (url, depth, found_by, found_on, hops, progress, note, refusal)"
                f" SELECT url, depth, found_by, found_on, 0, {Progress.DEFERRED}, '', ''"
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

    def made_up(self) -> list[Row]:
        """The answers for URLs that cannot exist."""
        return list(map(Row._make, self._db.execute(f"{_ROWS} WHERE found_by & ?", (FoundBy.CANARY,))))

    def links_of_all_but(self, pages: Iterable[str]) -> Iterator[list[str]]:
        query = f"SELECT links FROM {STAGED} WHERE link_count AND url NOT {AMONG}"
        return map(unpack_links, self._db.column(query, as_list(pages)))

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

    def spellings(self) -> Iterator[list[Copy]]:
        """The groups of listed pages whose URLs have one key."""
        has_twin = "(key NOT NULL OR url IN (SELECT key FROM urls WHERE key NOT NULL))"
        return self._groups(f"SELECT ifnull(key, url), {_COPY} FROM {LISTED} AND {has_twin} ORDER BY 1")

    def copies(self) -> Iterator[list[Copy]]:
        """The groups of listed pages that have the same content."""
        repeated = f"SELECT duplicate_hash FROM {STAGED} WHERE duplicate_hash != '' GROUP BY 1 HAVING count(*) > 1"
        query = f"SELECT duplicate_hash, {_COPY} FROM {LISTED} AND need != ? AND duplicate_hash IN ({repeated})"
        return self._groups(query + " ORDER BY 1", SHELL)

    def _groups(self, query: str, *values: object) -> Iterator[list[Copy]]:
        groups = groupby(self._db.execute(query, values), lambda row: row[0])
        copies = ([Copy(*row[1:]) for row in rows] for _, rows in groups)
        return (group for group in copies if len(group) > 1)

    def newly_alike(self) -> list[tuple[str, str]]:
        """The duplicate hash and the not-found hash of each content that listed pages have come to share."""
        return self._db.execute(
            "SELECT p.duplicate_hash, p.not_found_hash"
            f" FROM {STAGED} JOIN ledger l USING (url) WHERE l.listed AND l.page_id AND v.page_id != l.page_id"
            " AND p.duplicate_hash != l.copy_hash AND p.duplicate_hash != '' AND p.need != ? AND p.refresh = ''"
            " AND p.canonical IN ('', url) AND NOT p.says_missing AND (p.noindex = '' OR NOT p.link_count)"
            " GROUP BY p.duplicate_hash, p.title HAVING count(DISTINCT l.copy_hash) > 1",
            (SHELL,),
        ).fetchall()

    def was_left_out(self, duplicate_hash: str) -> bool:
        return bool(self._db.value("SELECT 1 FROM ledger WHERE copy_hash = ? AND NOT listed", duplicate_hash))

    def take_for_failing(self, duplicate_hashes: list[str], now: int, keep_failing: float) -> None:
        """The pages that now have such content keep their last good one. Those that had none have no page."""
        kept = [name for name in ANSWER if name not in ("status", "fetched_at", "reason", "detail", "failing_since")]
        alike = "(SELECT value FROM json_each(:hashes))"
        is_alike = f"NOT taken AND (SELECT duplicate_hash FROM pages WHERE id = visits.page_id) IN {alike}"
        values = {"reason": Reason.ERROR_PAGE, "hashes": as_list(duplicate_hashes), "now": now, "longest": keep_failing}
        self._db.execute(
            f"UPDATE visits SET {', '.join(f'{name} = l.{name}' for name in kept)}, reason = :reason,"
            " detail = 'other pages have become the same', failing_since = iif(l.failing_since, l.failing_since, :now)"
            f" FROM urls u JOIN ledger l USING (url) WHERE u.id = visits.id AND l.page_id AND {is_alike}"
            f" AND l.copy_hash NOT IN {alike} AND :now - iif(l.failing_since, l.failing_since, :now) < :longest",
            values,
        )
        self._db.execute(
            "UPDATE visits SET page_id = NULL, reason = :reason, detail = 'other pages have become the same'"
            f" WHERE {is_alike} AND NOT EXISTS"
            " (SELECT 1 FROM urls u JOIN ledger l USING (url) WHERE u.id = visits.id AND l.page_id)",
            values,
        )

    def cut_as_traps(self) -> Iterator[tuple[str, str]]:
        """Each URL, and the page that it was found on."""
        return self._db.execute(
            "SELECT url, found_on FROM urls WHERE progress = ? AND note = ?", (Progress.REFUSED, Reason.TRAP)
        )

    def with_novelty(self, novelty: int) -> Iterator[str]:
        return self._db.column("SELECT url FROM urls JOIN visits USING (id) WHERE novelty = ?", novelty)

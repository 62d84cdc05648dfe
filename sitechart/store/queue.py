"""The table `urls`: every URL of this run, with the best way to it and how far it has got."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.core.records import Discovery, FoundBy, Visit, Worth
from sitechart.store.database import AMONG, Database, as_list
from sitechart.store.rows import DISCOVERY_COLUMNS, VISIT_COLUMNS, WITH_PAGE, unpack_visit

_WAY = len(Discovery._fields)


class Progress(IntEnum):
    QUEUED = 0
    DONE = 1
    REFUSED = 2
    DEFERRED = 3  # it waits for what is left of the budget; meanwhile the ledger speaks for it
    WAITING = 4  # for its group to earn it a request
    ASKED = 5


class Place(NamedTuple):
    """Where a URL stands. `note` is why it was refused, or why it is to be rendered."""

    progress: int
    lane: str
    rank: float
    grp: int
    note: str = ""
    refusal: str = ""  # the rule, or the twin


class Row(NamedTuple):
    found: Discovery
    id: int
    progress: int
    grp: int
    note: str
    worth: int | None  # None until it has answered


class Queued(NamedTuple):
    found: Discovery
    id: int
    note: str
    had_content: bool
    before: Visit | None


class Link(NamedTuple):
    grp: int
    found_on: str
    url: str
    progress: int
    worth: int | None


class Queue:
    def __init__(self, db: Database) -> None:
        self._db = db
        db.create_function("folder", 1, urls.folder)

    def add(self, placed: Iterable[tuple[Discovery, Place, int]]) -> None:
        """Each with its luck."""
        self._db.insert(
            "urls", ((None, *found, *place, luck, _key_if_other(found.url), None) for found, place, luck in placed)
        )

    def rows(self, wanted: Collection[str]) -> dict[str, Row]:
        """Those that are known. One row of JSON takes the GIL only once."""
        columns = f"{DISCOVERY_COLUMNS}, id, progress, grp, note, worth"
        query = f"SELECT json_group_array(json_array({columns})) FROM urls u WHERE url {AMONG}"
        found = json.loads(self._db.value(query, as_list(wanted))) if wanted else ()
        return {row[0]: Row(Discovery._make(row[:_WAY]), *row[_WAY:]) for row in found}

    def discovery(self, url: str) -> Discovery | None:
        row = self.rows([url]).get(url)
        return row.found if row else None

    def spelt_as(self, url: str) -> str:
        """The twin of a URL that the run has met, if any."""
        query = "SELECT url FROM urls WHERE url = ?1 OR key = ?1 ORDER BY progress"
        return self._db.value(query, urls.key(url)) or ""

    def twins_of(self, keys: Sequence[str]) -> list[Discovery]:
        if not keys:
            return []
        query = f"SELECT {DISCOVERY_COLUMNS} FROM urls u WHERE (key {AMONG} OR url {AMONG}) AND progress != ?"
        return list(map(Discovery._make, self._db.execute(query, (as_list(keys), as_list(keys), Progress.REFUSED))))

    def take(self, lane: str, count: int) -> list[Queued]:
        rows = self._db.execute(
            f"SELECT u.id, u.note, v.worth = {Worth.CONTENT}, {DISCOVERY_COLUMNS}, {VISIT_COLUMNS}"
            f" FROM urls u LEFT JOIN ledger v USING (url) {WITH_PAGE}"
            " WHERE progress = 0 AND lane = ? ORDER BY rank, u.id LIMIT ?",
            (lane, count),
        )
        taken = [
            Queued(Discovery._make(row[:_WAY]), number, note, had_content, unpack_visit(row[0], row[_WAY:]))
            for number, note, had_content, *row in rows
        ]
        ids = as_list(each.id for each in taken)
        self._db.execute(f"UPDATE urls SET progress = ? WHERE id {AMONG}", (Progress.ASKED, ids))
        return taken

    def improve(self, ways: Iterable[Discovery]) -> None:
        columns = ", ".join(f"{name} = ?{at}" for at, name in enumerate(Discovery._fields, 1) if name != "url")
        self._db.executemany(f"UPDATE urls SET {columns} WHERE url = ?1", ways)

    def move(self, url: str, place: Place) -> None:
        columns = ", ".join(f"{name} = ?" for name in Place._fields)
        self._db.execute(f"UPDATE urls SET {columns} WHERE url = ?", (*place, url))

    def finish(self, answered: Iterable[tuple[int, int, int | None]]) -> None:
        """Each id with its progress and its worth."""
        update = (
            "UPDATE urls SET progress = value ->> 1, worth = value ->> 2 FROM json_each(?) WHERE urls.id = value ->> 0"
        )
        self._db.execute(update, [as_list(answered)])

    def release(self, group: int, count: int, rank: float | None) -> Counter[str]:
        """Queue so many of a group's waiting links. Returns how many each lane gains."""
        first = f"SELECT id FROM urls WHERE progress = {Progress.WAITING} AND grp = ? ORDER BY rank, luck LIMIT ?"
        update = f"UPDATE urls SET progress = 0, rank = ifnull(?, rank) WHERE id IN ({first}) RETURNING lane"
        return Counter(self._db.column(update, rank, group, count))

    def links_of(self, groups: Iterable[int]) -> Iterator[Link]:
        """By group, and by the page that each was found on."""
        query = f"SELECT {', '.join(Link._fields)} FROM urls WHERE grp {AMONG} AND progress != ?"
        return map(
            Link._make, self._db.execute(query + " ORDER BY grp, found_on, luck", (as_list(groups), Progress.REFUSED))
        )

    def unanswered_groups(self) -> set[int]:
        query = "SELECT DISTINCT grp FROM urls WHERE worth IS NULL AND progress NOT IN (?, ?)"
        return set(self._db.column(query, Progress.WAITING, Progress.REFUSED))

    def put_off(self, group: int, pattern: str) -> str:
        """Refuse a group's waiting links. Returns one of them."""
        waiting = f"progress = {Progress.WAITING} AND grp = ?"
        example: str = self._db.value(f"SELECT min(url) FROM urls WHERE {waiting}", group)
        update = f"UPDATE urls SET progress = ?, note = ?, refusal = ? WHERE {waiting}"
        self._db.execute(update, (Progress.REFUSED, Reason.PUT_OFF, pattern, group))
        return example

    def twins_needed_after_all(self) -> list[str]:
        """Those that were passed over for a spelling that proved to be missing, or to lead to them."""
        return list(
            self._db.column(
                f"SELECT u.url FROM urls u JOIN urls rival ON rival.url = u.refusal JOIN visits v ON v.id = rival.id"
                f" {WITH_PAGE} WHERE u.note = ? AND u.progress = ?"
                " AND (u.url IN (redirect, canonical, refresh) OR status IN (400, 404))",
                Reason.TWIN,
                Progress.REFUSED,
            )
        )

    def release_deferred(
        self, failing_folders: Sequence[str], strides: tuple[int, int], head_start: int
    ) -> Counter[str]:
        """Queue them in three interleaved turns: never seen, longest unchecked, and failing. Returns how many, by lane.

        `strides` are the ranks between two of the second kind, and between two of the third.
        """
        lanes = Counter(self._db.column("SELECT lane FROM urls WHERE progress = ?", Progress.DEFERRED))
        self._db.execute(
            f"""
            WITH kinds AS (
                SELECT u.id, u.depth, l.fetched_at, CASE
                    WHEN l.url IS NULL THEN 0
                    WHEN l.failing_since OR l.reason = 'timeout' OR folder(u.url) {AMONG} THEN 2
                    ELSE 1
                END AS kind FROM urls u LEFT JOIN ledger l USING (url) WHERE progress = {Progress.DEFERRED}
            ), turns AS (
                SELECT id, kind, row_number() OVER (PARTITION BY kind ORDER BY fetched_at, depth, id) AS turn FROM kinds
            )
            UPDATE urls SET progress = 0,
                rank = CASE kind WHEN 0 THEN turn WHEN 1 THEN ? * max(turn - ?, 0) ELSE ? * turn END
            FROM turns WHERE turns.id = urls.id
            """,
            (as_list(failing_folders), strides[0], head_start, strides[1]),
        )
        return lanes

    def unvisited(self) -> tuple[int, int]:
        """How many URLs the run did not get to, and how many of those may be pages that no run has seen."""
        row: tuple[int, int] = self._db.execute(
            "SELECT count(*), count(*) FILTER (WHERE NOT ifnull(fetched_at, 0) AND NOT detour)"
            " FROM urls u LEFT JOIN ledger USING (url) WHERE (progress NOT IN (?, ?) OR note = ?) AND u.found_by != ?",
            (Progress.DONE, Progress.REFUSED, Reason.MAX_QUEUE, FoundBy.CANARY),
        ).fetchone()
        return row


def _key_if_other(url: str) -> str | None:
    key = urls.key(url)
    return None if key == url else key

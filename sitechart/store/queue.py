"""The table `urls`: every URL of this run, with the best way to it and how far it has got."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.core.records import Discovery, FoundBy, Visit
from sitechart.store.database import AMONG, Database, as_list
from sitechart.store.rows import DISCOVERY_COLUMNS, VISIT_COLUMNS, WITH_PAGE, unpack_visit


class Progress(IntEnum):
    QUEUED = 0
    DONE = 1
    REFUSED = 2
    DEFERRED = 3  # it waits for what is left of the budget; meanwhile the ledger speaks for it


class Place(NamedTuple):
    """Where a URL stands. `note` is why it was refused, or why it is to be rendered."""

    lane: str
    rank: float
    progress: int = Progress.QUEUED.value
    note: str = ""
    refusal: str = ""  # the rule, or the twin


class Queued(NamedTuple):
    id: int
    discovery: Discovery
    note: str
    is_listed: bool  # in the ledger
    remembered: Sequence[Any]

    def before(self) -> Visit | None:
        return unpack_visit(self.discovery.url, self.remembered)


class Queue:
    def __init__(self, db: Database) -> None:
        self._db = db
        db.create_function("host", 1, urls.host)
        db.create_function("folder", 1, urls.folder)

    def add(self, placed: Iterable[tuple[Discovery, Place]]) -> None:
        rows = ((None, *found, *place, _key_if_other(found.url)) for found, place in placed)
        self._db.insert("urls", rows)

    def standing(self, wanted: Iterable[str]) -> list[tuple[Discovery, int, str]]:
        """The way, the progress and the note of those that are known. One row of JSON takes the GIL only once."""
        query = (
            f"SELECT json_group_array(json_array({DISCOVERY_COLUMNS}, progress, note)) FROM urls u WHERE url {AMONG}"
        )
        return [
            (Discovery(*way), progress, note)
            for *way, progress, note in json.loads(self._db.value(query, as_list(wanted)))
        ]

    def discovery(self, url: str) -> Discovery | None:
        return next((found for found, _, _ in self.standing([url])), None)

    def spelt_as(self, url: str) -> str:
        """The twin of a URL that the run has met, if any."""
        query = "SELECT url FROM urls WHERE url = ?1 OR key = ?1 ORDER BY progress"
        return self._db.value(query, urls.key(url)) or ""

    def twins_of(self, keys: Sequence[str]) -> list[Discovery]:
        query = f"SELECT {DISCOVERY_COLUMNS} FROM urls u WHERE (key {AMONG} OR url {AMONG}) AND progress != ?"
        return list(map(Discovery._make, self._db.execute(query, (as_list(keys), as_list(keys), Progress.REFUSED))))

    def next_in(self, lane: str, but: Iterable[int], count: int) -> list[Queued]:
        found = self._db.execute(
            f"SELECT u.id, u.note, v.listed, {DISCOVERY_COLUMNS}, {VISIT_COLUMNS}"
            f" FROM urls u LEFT JOIN ledger v USING (url) {WITH_PAGE}"
            f" WHERE progress = 0 AND lane = ? AND u.id NOT {AMONG} ORDER BY rank, u.id LIMIT ?",
            (lane, as_list(but), count),
        )
        return [Queued(row[0], Discovery(*row[3:8]), row[1], bool(row[2]), row[8:]) for row in found.fetchall()]

    def improve(self, found: Discovery) -> None:
        self._db.execute("UPDATE urls SET depth = ?2, found_by = ?3, found_on = ?4, hops = ?5 WHERE url = ?1", found)

    def move(self, url: str, place: Place) -> None:
        update = "UPDATE urls SET lane = ?, rank = ?, progress = ?, note = ?, refusal = ? WHERE url = ?"
        self._db.execute(update, (*place, url))

    def mark(self, ids: Sequence[int], progress: Progress) -> None:
        if ids:
            self._db.execute(f"UPDATE urls SET progress = ? WHERE id {AMONG}", (progress, as_list(ids)))

    def take_out(self, lane: str) -> list[Discovery]:
        """Forget all that are queued in a lane, so that they can be offered anew."""
        query = f"SELECT {DISCOVERY_COLUMNS} FROM urls u WHERE progress = 0 AND lane = ?"
        found = list(map(Discovery._make, self._db.execute(query, (lane,))))
        self._db.execute("DELETE FROM urls WHERE progress = 0 AND lane = ?", (lane,))
        return found

    def return_to_hosts(self, lane: str) -> Counter[str]:
        """Returns how many each gains."""
        hosts = Counter(self._db.column("SELECT host(url) FROM urls WHERE progress = 0 AND lane = ?", lane))
        self._db.execute("UPDATE urls SET lane = host(url), rank = -1 WHERE progress = 0 AND lane = ?", (lane,))
        return hosts

    def twins_needed_after_all(self) -> list[str]:
        """Those that were passed over for a spelling that proved to be missing, or to lead to them."""
        return list(
            self._db.column(
                f"SELECT u.url FROM urls u JOIN urls rival ON rival.url = u.refusal JOIN visits v ON v.id = rival.id"
                f" {WITH_PAGE} WHERE u.note = ? AND (u.url IN (redirect, canonical, refresh) OR status IN (400, 404))",
                Reason.TWIN,
            )
        )

    def release_deferred(
        self, failing_folders: Sequence[str], strides: tuple[int, int], head_start: int
    ) -> Counter[str]:
        """Queue them in three interleaved turns: never seen, longest unchecked, and failing. Returns how many, by host.

        `strides` are the ranks between two of the second kind, and between two of the third.
        """
        lanes = Counter(map(urls.host, self._db.column("SELECT url FROM urls WHERE progress = ?", Progress.DEFERRED)))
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
            UPDATE urls SET progress = 0, lane = host(url),
                rank = CASE kind WHEN 0 THEN turn WHEN 1 THEN ? * max(turn - ?, 0) ELSE ? * turn END
            FROM turns WHERE turns.id = urls.id
            """,
            (as_list(failing_folders), strides[0], head_start, strides[1]),
        )
        return lanes

    def unvisited(self) -> tuple[int, int]:
        """How many URLs the run did not get to, and how many of those may be pages that no run has seen."""
        row: tuple[int, int] = self._db.execute(
            "SELECT count(*), count(*) FILTER (WHERE NOT ifnull(fetched_at, 0) AND NOT u.found_by & ?)"
            " FROM urls u LEFT JOIN ledger USING (url) WHERE (progress IN (0, ?) OR note = ?) AND NOT u.found_by & ?",
            (FoundBy.VIEW, Progress.DEFERRED, Reason.MAX_QUEUE, FoundBy.CANARY),
        ).fetchone()
        return row


def _key_if_other(url: str) -> str | None:
    key = urls.key(url)
    return None if key == url else key

"""One site's SQLite file: this crawl, and the memory of the last published one."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from enum import IntEnum, StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sitechart.core import urls
from sitechart.core.errors import SitechartError
from sitechart.core.files import safe_name
from sitechart.core.reasons import FAILURES, NOT_REQUESTED
from sitechart.core.records import MAX_HOPS, Discovery, FoundBy, Visit
from sitechart.store import rows, schema

DISCOVERY_COLUMNS = "u.url, u.depth, u.doubts, u.found_on, u.hops"
VISIT_COLUMNS = ", ".join(f"v.{name}" for name in rows.COLUMNS)
VISITS = f"visits (id, novelty, seeded, carried, {', '.join(rows.COLUMNS)})"  # to insert into
AMONG = "IN (SELECT value FROM json_each(?))"  # takes a JSON list
_ROWS_AT_ONCE = 256  # times the widest table's columns, well under the 32,766 values that SQLite binds


class Stage(IntEnum):
    QUEUED = 0
    DONE = 1
    REFUSED = 2
    CARRIED = 3  # never found in this crawl, which was cut short


class Phase(StrEnum):
    CRAWLING = "crawling"  # the next run goes on with it
    PUBLISHED = "published"  # the next run remembers it
    WITHHELD = "withheld"  # the next run forgets it


def state_path(data_dir: Path, start_url: str) -> Path:
    return data_dir / f"state-{safe_name(urls.authority(start_url).removeprefix('www.'))}.sqlite3"


@contextmanager
def open_state(path: Path | None, *, scratch: bool = False, read_only: bool = False) -> Iterator["State"]:
    """With `scratch`, or without a path, all is done on a copy that SQLite deletes, even after a kill."""
    try:
        target = f"{path.as_uri()}?mode={'ro' if read_only else 'rwc'}" if path and not scratch else ""
        with closing(sqlite3.connect(target, uri=True)) as db:
            if path and scratch and path.exists():
                with closing(sqlite3.connect(path)) as original:
                    original.backup(db)
            if read_only:
                schema.check_version(db, path)
            else:
                db.executescript(
                    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF;"
                    "PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 20000;"
                    "PRAGMA journal_size_limit = 100000000;"
                )
                schema.migrate(db, path)
            yield State(db)
    except (sqlite3.DatabaseError, zlib.error) as error:
        raise SitechartError(_advice(error, path)) from error


def _advice(error: Exception, path: Path | None) -> str:
    code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
    if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        fix = "free some disk space, and the next run goes on from here"
    elif code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
        fix = "let this user write to it and to its folder, or change data.dir"
    elif code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        fix = "close the program that has it open"
    elif code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        fix = "it is corrupt: restore it, or delete it to start anew (remembered dates are then lost)"
    else:
        fix = "if another program has altered it, restore it; otherwise please report this"
    return f"cannot use the database {path or 'in the temporary folder'} ({error}); {fix}"


class State:
    """Used by one thread. What is not committed when the process dies is simply crawled again."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def get(self, key: str, default: Any = None) -> Any:
        value = self.value("SELECT value FROM meta WHERE key = ?", key)
        return default if value is None else json.loads(value)

    def set(self, key: str, value: object) -> None:
        self.db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    def value(self, query: str, *values: object) -> Any:
        row = self.db.execute(query, values).fetchone()
        return row[0] if row else None

    def insert(self, table: str, new_rows: Iterable[Sequence[object]]) -> None:
        """Many rows a statement, since each statement must win the GIL back from the workers."""
        remaining = iter(new_rows)
        while batch := list(islice(remaining, _ROWS_AT_ONCE)):
            marks = f"({','.join('?' * len(batch[0]))})"
            while batch:
                size = 1 << len(batch).bit_length() - 1  # a power of two, so that few statements need compiling
                values = list(chain.from_iterable(batch[:size]))
                self.db.execute(f"INSERT OR REPLACE INTO {table} VALUES {','.join([marks] * size)}", values)
                batch = batch[size:]

    def visit(self, url: str) -> Visit | None:
        row = self.db.execute(f"SELECT {VISIT_COLUMNS} FROM visits v WHERE url = ?", (url,)).fetchone()
        return rows.unpack(row) if row else None

    def lead(self, url: str) -> Discovery | None:
        row = self.db.execute(f"SELECT {DISCOVERY_COLUMNS} FROM urls u WHERE url = ?", (url,)).fetchone()
        return Discovery(*row) if row else None

    def remembers(self, url: str) -> bool:
        """Whether the last published crawl had an indexable page under this very spelling."""
        return bool(self.value("SELECT 1 FROM memory WHERE url = ? AND noindex = ''", url))

    def requests_made(self) -> int:
        unsent = ", ".join(f"'{reason}'" for reason in NOT_REQUESTED)
        canaries = f"SELECT id FROM urls WHERE doubts & {FoundBy.CANARY}"
        query = f"SELECT count(*) FROM visits WHERE NOT carried AND reason NOT IN ({unsent}) AND id NOT IN ({canaries})"
        return int(self.value(query))

    def latest_visits(self, count: int) -> list[tuple[Discovery, Visit]]:
        query = (
            f"SELECT {DISCOVERY_COLUMNS}, {VISIT_COLUMNS} FROM visits v JOIN urls u USING (id) ORDER BY id DESC LIMIT ?"
        )
        return [(Discovery(*row[:5]), rows.unpack(row[5:])) for row in self.db.execute(query, (count,))][::-1]

    def redirects_from(self, url: str) -> list[str]:
        """The URL and each that it leads to, as far as the crawl follows. A loop ends in one that came before."""
        trail = [url]
        query = "SELECT CASE WHEN redirect != '' THEN redirect ELSE refresh END FROM visits WHERE url = ?"
        while len(trail) <= MAX_HOPS + 1 and trail[-1] not in trail[:-1] and (target := self.value(query, trail[-1])):
            trail.append(target)
        return trail

    def landing(self, url: str) -> str:
        """Where the URL's redirects end."""
        return self.redirects_from(url)[-1]

    def begin(self, signature: str, fresh: bool) -> bool:
        """Make ready for a run. True if it goes on with an unfinished crawl of the same `signature`."""
        db, phase = self.db, self.get("phase")
        resumes = phase == Phase.CRAWLING and not fresh and self.get("signature") == signature
        self.set("signature", signature)  # which also opens the transaction
        self.set("phase", Phase.CRAWLING)
        self.set("judged", False)
        if resumes:
            self._reopen()
        else:
            self._start_over(phase)
        db.commit()
        return bool(resumes)

    def _reopen(self) -> None:
        again = f"SELECT json_group_array(id) FROM visits WHERE carried OR reason {AMONG}"
        ids = (self.value(again, json.dumps(list(FAILURES))),)
        self.db.execute(f"DELETE FROM visits WHERE id {AMONG}", ids)
        self.db.execute(f"DELETE FROM urls WHERE id {AMONG} AND stage = {Stage.CARRIED}", ids)
        self.db.execute(f"UPDATE urls SET stage = {Stage.QUEUED} WHERE id {AMONG} AND stage = {Stage.DONE}", ids)

    def _start_over(self, phase: str | None) -> None:
        db = self.db
        if phase in (None, Phase.PUBLISHED):
            create_visits = self.value("SELECT sql FROM sqlite_master WHERE name = 'visits'")
            db.execute("DROP TABLE IF EXISTS memory")
            db.execute("ALTER TABLE visits RENAME TO memory")
            db.execute(create_visits)
        else:
            if self.get("partly_published"):  # its dates are public, so they must not be forgotten
                columns = ", ".join(["novelty", "seeded", *rows.COLUMNS])
                db.execute(f"INSERT OR REPLACE INTO memory ({columns}) SELECT {columns} FROM visits")
            db.execute("DELETE FROM visits")
        self.set("partly_published", False)
        self.set("secure_homes", {})
        db.execute("DELETE FROM urls")
        still_rendered = "SELECT url, m.layout FROM samples JOIN memory m USING (url) WHERE m.rendering != ''"
        db.execute(f"DELETE FROM samples WHERE (url, layout) NOT IN ({still_rendered})")

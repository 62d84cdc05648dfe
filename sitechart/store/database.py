"""Opening the SQLite file, and the few helpers that all its tables use."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Sequence
from compression.zstd import ZstdError
from contextlib import closing, contextmanager
from itertools import batched
from pathlib import Path
from typing import Any

from sitechart.core.errors import SitechartError
from sitechart.store import schema

AMONG = "IN (SELECT value FROM json_each(?))"  # takes `as_list(...)`
_ROWS_AT_ONCE = 256  # times the widest table's columns, well under the 32,766 values that SQLite binds
_PRAGMAS = """
    PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF; PRAGMA cache_size = -16000;
    PRAGMA wal_autocheckpoint = 20000; PRAGMA journal_size_limit = 100000000;
"""


def as_list(values: Iterable[object]) -> str:
    return json.dumps(list(values))


def from_json(stored: str) -> Any:
    try:
        return json.loads(stored)
    except ValueError as error:
        raise sqlite3.DatabaseError(f"damaged JSON: {error}") from None


class Database(sqlite3.Connection):
    """Used by one thread."""

    def row(self, query: str, *values: object) -> Any:
        return self.execute(query, values).fetchone()

    def value(self, query: str, *values: object) -> Any:
        row = self.row(query, *values)
        return row[0] if row else None

    def column(self, query: str, *values: object) -> Iterator[Any]:
        return (row[0] for row in self.execute(query, values))

    def insert(self, table: str, rows: Iterable[Sequence[object]], on_conflict: str = "") -> None:
        """Many rows a statement, since each statement must win the GIL back from the workers."""
        start = f"INSERT INTO {table}" if on_conflict else f"INSERT OR REPLACE INTO {table}"
        for batch in batched(rows, _ROWS_AT_ONCE, strict=False):
            marks = f"({','.join('?' * len(batch[0]))})"
            self.execute(f"{start} VALUES {','.join([marks] * len(batch))} {on_conflict}", [*row for row in batch])


@contextmanager
def open_database(path: Path | None, *, scratch: bool = False, read_only: bool = False) -> Iterator[Database]:
    """With `scratch`, or without a path, all is done on a copy that SQLite deletes, even after a kill."""
    try:
        if path and read_only:
            with closing(_connect(path, "ro")) as db:
                if schema.version_of(db, path) == len(schema.MIGRATIONS):
                    yield db
                    return
        is_copy = scratch or read_only
        with closing(_connect(None if is_copy else path, "rwc")) as db:
            if path and is_copy and path.exists():
                with closing(_connect(path, "rw")) as original:
                    original.backup(db)
            db.executescript(_PRAGMAS)
            schema.migrate(db, path)
            yield db
    except (sqlite3.DatabaseError, zlib.error, ZstdError) as error:
        raise SitechartError(_advice(error, path)) from error


def scratch_table(definition: str) -> Database:
    """In a file of its own, which SQLite deletes even after a kill."""
    db = _connect(None, "")
    db.executescript(f"PRAGMA journal_mode = OFF; PRAGMA cache_size = -16000; CREATE TABLE {definition}")
    return db


def _connect(path: Path | None, mode: str) -> Database:
    return sqlite3.connect(f"{path.as_uri()}?mode={mode}" if path else "", uri=True, factory=Database)


def _advice(error: Exception, path: Path | None) -> str:
    code = "SQLITE_CORRUPT" if "JSON" in str(error) else getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
    if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        fix = "free some disk space, and run again"
    elif code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
        fix = "let this user write to it and to its folder, or change data.dir"
    elif code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        fix = "close the program that has it open"
    elif code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        fix = "it is corrupt: restore it, or delete it, and the next run takes the dates from the sitemap"
    else:
        fix = "if another program has altered it, restore it; otherwise please report this"
    return f"cannot use the database {path or 'in the temporary folder'} ({error}); {fix}"

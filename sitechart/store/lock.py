"""Keeping two runs apart."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sitechart.core.errors import SitechartError


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """SQLite's file lock works on every system, and ends with its process, so it is never stale."""
    try:
        lock = sqlite3.connect(folder / "lock", timeout=0)
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            raise SitechartError(f"another run is already using {folder} and holds its lock; wait for it") from None
        raise SitechartError(f"cannot lock {folder / 'lock'} ({error}); delete that file") from None
    with closing(lock):
        yield

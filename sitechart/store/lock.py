"""Keeping two runs apart."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sitechart.core.errors import Busy, SitechartError

_LONGEST_QUICK_RUN = 3600  # seconds


@contextmanager
def locked(folder: Path, quick: bool = False) -> Iterator[None]:
    """A full run shuts out all others at once. It waits for a quick one, which holds only the second lock."""
    with ExitStack() as stack:
        full_run = stack.enter_context(closing(_lock(folder / "lock", 0 if quick else 0.5)))
        stack.enter_context(closing(_lock(folder / "lock-quick", 0 if quick else _LONGEST_QUICK_RUN)))
        if quick:
            full_run.close()
        yield


def _lock(path: Path, seconds: float) -> sqlite3.Connection:
    """SQLite's file lock works on every system, and ends with its process, so it is never stale."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            lock = sqlite3.connect(path, timeout=min(seconds, 0.1))  # in short waits, which a signal can end
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorname != "SQLITE_BUSY":
                raise SitechartError(f"cannot lock {path} ({error}); delete that file") from None
            if time.monotonic() >= deadline:
                raise Busy(f"another run is already using {path.parent} and holds its lock; wait for it") from None
        else:
            return lock

"""Watching processes, on Linux."""

import ctypes
import os
import time
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


def descendants(pid):
    children = []
    for thread in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            children += map(int, thread.read_text().split())
    return sorted(children) + [each for child in children for each in descendants(child)]


def adopt_orphans():
    """So that a process whose parent has ended is still among our descendants."""
    with suppress(AttributeError, OSError):
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def running():
    """Our descendants that have not ended, with their commands."""
    found = {}
    for pid in descendants(os.getpid()):
        with suppress(OSError):
            if command := Path(f"/proc/{pid}/cmdline").read_text(errors="replace"):
                found[pid] = command
    return found


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)

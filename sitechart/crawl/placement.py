"""Where Linux runs the threads that download and parse. Only one of them can hold the GIL at a time.

Left alone, they wake each other from core to core about ten times a page, which costs a fifth of a fast crawl.
"""

import ctypes
import os
import sys
import threading
from contextlib import suppress


class Placement:
    """Only a command `may_move` the thread that it was called on. A library must leave that one alone."""

    def __init__(self, may_move: bool) -> None:
        self._may_move = may_move and sys.platform == "linux"
        self._cores = os.sched_getaffinity(0) if self._may_move else set()
        self._threads = [threading.current_thread()]

    def join(self) -> None:
        """For a thread that serves the main one, and so should wait its turn when it wakes."""
        self._threads.append(threading.current_thread())
        with suppress(OSError):
            if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:  # else the owner has chosen
                os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))

    def stay_out(self) -> None:
        """For a thread that starts Chrome, which would inherit its core."""
        self._move(0, self._cores)

    def gather(self, other_process: int) -> None:
        """Keep the threads on the core that they are on, and leave the rest to the other process."""
        if self._may_move:
            own = {ctypes.CDLL(None).sched_getcpu()}
            self._move(other_process, self._cores - own)
            self._move_threads(own)

    def release(self) -> None:
        self._move_threads(self._cores)

    def _move_threads(self, cores: set[int]) -> None:
        for thread in self._threads:
            if thread.is_alive() and thread.native_id:
                self._move(thread.native_id, cores)

    def _move(self, task: int, cores: set[int]) -> None:
        if self._may_move:
            with suppress(OSError, ValueError):  # a sandbox may forbid it
                os.sched_setaffinity(task, cores)

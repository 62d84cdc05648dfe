"""Settings for the whole process, which the command may make and a library must not."""

import atexit
import ctypes
import gc
import signal
import sys

_M_ARENA_MAX = -8


def prepare_process() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as for Ctrl-C
    atexit.register(gc.freeze)  # or Python searches all objects for cycles as it ends
    # glibc would give each thread a heap of its own, and each would stay as large as its largest page.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(_M_ARENA_MAX, 1)

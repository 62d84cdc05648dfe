"""Runs chromedriver, and removes it, Chrome and their files when the crawler's end of standard input closes.

It is a process of its own, so that this happens even if the crawler is killed outright.
"""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


def _kill_tree(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)  # noqa: S603, S607
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def _adopt_orphans() -> None:
    """So that Chrome's processes can be waited for. In a container, nothing else may ever do it."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _wait_for_orphans() -> None:
    deadline = time.monotonic() + 1
    with suppress(ChildProcessError):
        while sys.platform == "linux" and time.monotonic() < deadline:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                time.sleep(0.005)


def main(driver: str, parent: str | None = None) -> None:
    """Prints the folder for their files, which is made in `parent`, and then what the driver prints."""
    _adopt_orphans()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    # Chrome makes a socket in there, and a socket's path must be short.
    is_short = len(tempfile.gettempdir()) < 40 or sys.platform == "win32"
    if parent:
        Path(parent).mkdir(parents=True, exist_ok=True)
    folder = tempfile.mkdtemp(prefix="sitechart-", dir=parent or (None if is_short else "/tmp"))  # noqa: S108
    try:
        print(folder, flush=True)
        places = dict.fromkeys(("TMPDIR", "TEMP", "TMP", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), folder)
        child = subprocess.Popen(  # noqa: S603
            [driver, "--port=0", "--enable-chrome-logs"],
            stdin=subprocess.DEVNULL,
            env=os.environ | places,
            start_new_session=True,
        )
        try:
            os.close(1)  # so that the crawler sees the end of the output if the driver dies
            sys.stdin.read()
        finally:
            _kill_tree(child.pid)
            child.wait()
            _wait_for_orphans()
    finally:
        for _ in range(50):  # a dying process may still add a file
            shutil.rmtree(folder, ignore_errors=True)
            if not Path(folder).exists():
                break
            time.sleep(0.05)


if __name__ == "__main__":
    main(*sys.argv[1:])

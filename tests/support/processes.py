"""Watching processes."""

import subprocess
import time


def descendants(pid):
    table = [line.split() for line in subprocess.check_output(["ps", "-eo", "pid=,ppid="], text=True).splitlines()]
    children = [int(child) for child, parent in table if int(parent) == pid]
    return children + [each for child in children for each in descendants(child)]


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)

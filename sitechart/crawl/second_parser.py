"""A second process that parses pages when they come faster than one core can read them.

It only ever saves time: a page that it does not take, or fails on, is parsed by the crawler as usual.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import IO, Any, cast

from sitechart.core.hooks import Hooks
from sitechart.core.machine import cores
from sitechart.core.records import Download
from sitechart.crawl.placement import Placement
from sitechart.crawl.rewriting import Sessions, rewriter
from sitechart.net.origins import Origins
from sitechart.parser import Parser
from sitechart.settings import Settings

Deliver = Callable[[Download], None]

_BACKLOG = 8  # pages that wait at once, which is rare at a polite pace
_MOST_WAITING = 16  # half of what is in flight, so that the crawler has pages to parse too
_LARGEST_PAGE = 2_000_000  # bytes; with larger ones, both processes would grow to hold their trees
_PIPE_SIZE = 1 << 20


class SecondParser:
    """Thread-safe. The process ends when its input closes, and so even if the crawler is killed outright."""

    def __init__(
        self, settings: Settings, starts: Sequence[str], sessions: Sessions, hooks: Hooks, placement: Placement
    ) -> None:
        self._placement = placement
        self._settings, self._starts, self._sessions = settings, starts, sessions
        self._may_start = cores() > 1 and not hooks.read_pages  # a program's own code cannot be handed over
        self._process: subprocess.Popen[bytes] | None = None
        self._input: IO[bytes] | None = None  # while it is ready for pages
        self._waiting: deque[tuple[Download, Deliver]] = deque()
        self._sending = threading.Lock()

    def start_if_behind(self, waiting: Iterable[Download]) -> None:
        if self._may_start and sum(download.needs_parsing for download in waiting) >= _BACKLOG:
            self._may_start = False
            with suppress(OSError):
                self._process = _start_process(self._settings.environment())
                self._placement.gather(self._process.pid)
                threading.Thread(target=self._receive, args=[self._process], name="second parser", daemon=True).start()

    def close(self) -> None:
        """For good. The pages that wait for it are handed back."""
        self._may_start = False
        if process := self._process:
            self._process = None
            self._placement.release()
            process.kill()
            process.wait()

    def take(self, download: Download, deliver: Deliver) -> bool:
        """Whether it will `deliver` the download later."""
        # It does not learn which parameters name a visitor, and so would leave them in the links.
        if not download.needs_parsing or len(download.reply.body) > _LARGEST_PAGE or self._sessions.has_learnt:
            return False
        if not self._has_room():  # or the worker would wait for the pipe, while the crawler has nothing to parse
            return False
        with self._sending:
            if not self._input:
                return False
            self._waiting.append((download, deliver))
            with suppress(OSError):  # if it has died, `_receive` hands the page back
                _write(self._input, download.reply)
        return True

    def _has_room(self) -> bool:
        sizes = [len(download.reply.body) for download, _ in self._waiting.copy()]
        return len(sizes) < _MOST_WAITING and sum(sizes[1:]) < _PIPE_SIZE

    def _receive(self, process: "subprocess.Popen[bytes]") -> None:
        self._placement.join()
        pipes = cast(tuple[IO[bytes], IO[bytes]], (process.stdin, process.stdout))
        with suppress(OSError), pipes[0] as requests, pipes[1] as answers:
            with suppress(EOFError, OSError, pickle.UnpicklingError):
                _write(requests, (self._settings, self._starts))
                _read(answers)
                self._input = requests
                while page := _read(answers):
                    download, deliver = self._waiting.popleft()
                    deliver(download._replace(page=page))
            with self._sending:
                self._input = None
            for download, deliver in self._waiting:
                deliver(download)


def _start_process(environment: dict[str, str]) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(  # noqa: S603
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=environment | {"PYTHONPATH": os.pathsep.join(sys.path)},
        pipesize=_PIPE_SIZE,
    )


def _write(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _read(pipe: IO[bytes]) -> Any:
    return pickle.load(pipe)  # noqa: S301 - only our own two processes hold the pipe


def _serve(requests: IO[bytes], answers: IO[bytes]) -> None:
    settings, starts = _read(requests)
    parser = Parser(settings, rewriter(settings, Origins(settings.origins, starts).public, Sessions()))
    _write(answers, "ready")
    while reply := _read(requests):
        _write(answers, parser.parse(reply))


if __name__ == "__main__":
    _serve(sys.stdin.buffer, sys.stdout.buffer)

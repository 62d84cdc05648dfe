"""What the command prints."""

import io
import logging
import os
import sys
import time
from datetime import timedelta
from typing import Self, TextIO

from sitechart.core.errors import FaultsFound, SitechartError
from sitechart.core.text import counted, printable
from sitechart.reports.stats import Stats

_LOG = logging.getLogger("sitechart")
_LEVELS = (logging.WARNING, logging.INFO, logging.DEBUG)  # by the number of -v
_CHANGES_PRINTED = 10
_HEADLINES = {"published": "Wrote", "unchanged": "No change to", "dry run": "Dry run, nothing published to"}


class Console(logging.Handler):
    """Inside `with`, it also prints what sitechart logs."""

    def __init__(self, verbose: int, quiet: bool) -> None:
        super().__init__()
        self._verbose, self._quiet = verbose, quiet
        self._is_live = sys.stderr.isatty() and not quiet and not verbose
        self._shown_at = 0.0
        self._began = time.monotonic()
        for stream in sys.stdout, sys.stderr:  # cron's locale may know only ASCII
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace", line_buffering=True)

    def __enter__(self) -> Self:
        _LOG.addHandler(self)
        _LOG.setLevel(_LEVELS[min(self._verbose, len(_LEVELS) - 1)])
        return self

    def __exit__(self, *_: object) -> None:
        _LOG.removeHandler(self)
        _LOG.setLevel(logging.NOTSET)

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno == logging.INFO:
            self.say(record.getMessage())
        elif record.levelno == logging.DEBUG:
            self.say(*self.format(record).splitlines(), stream=sys.stderr)
        else:
            self.say(f"{record.levelname.capitalize()}: {record.getMessage()}", stream=sys.stderr)

    def say(self, *lines: str, stream: TextIO | None = None) -> None:
        if self._shown_at:
            sys.stderr.write("\r\x1b[K")
            self._shown_at = 0.0
        stream = stream or sys.stdout
        try:
            print(*map(printable, lines), sep="\n", file=stream)
        except BrokenPipeError:  # its reader, such as `head`, has had enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())

    def fail(self, error: SitechartError) -> None:
        """Only a list of faults has lines of our own making."""
        first, *rest = str(error).split("\n") if isinstance(error, FaultsFound) else [str(error)]
        _LOG.error("%s", first)
        if rest:
            self.say(*rest, stream=sys.stderr)

    def progress(self, done: int, waiting: int, seconds_left: float) -> None:
        if self._is_live and (now := time.monotonic()) - self._shown_at > 0.1:
            self._shown_at = now
            speed, left = done / (now - self._began), timedelta(seconds=round(max(seconds_left, 0)))
            sys.stderr.write(f"\r\x1b[K{done:,} done, {waiting:,} waiting, {speed:,.0f} a second, at least {left} left")
            sys.stderr.flush()

    def summary(self, stats: Stats, findings: list[str]) -> None:
        if self._quiet:
            return
        self.say(_headline(stats), *findings)
        if stats.changes:
            self.say(f"  {stats.added:,} added, {stats.removed:,} removed, {stats.modified:,} modified")
        if stats.outcome == "dry run" or self._verbose:
            for kind, changed in stats.changes.items():
                for url in changed[:_CHANGES_PRINTED]:
                    self.say(f"    {kind} {url}")
        if stats.left_out:
            self.say("  left out: " + ", ".join(f"{reason} {count:,}" for reason, count in stats.left_out.items()))
        self.say(f"  robots_skipped {stats.robots_skipped:,}, security_blocked {stats.security_blocked:,}")
        effort = f"{stats.requested:,} requested, {stats.not_modified:,} not modified, {stats.rendered:,} rendered"
        self.say(f"  {effort}, in {stats.seconds:,.1f} s" + (" (resumed)" if stats.resumed else ""))
        if stats.report:
            self.say(f"  The report is {stats.report}")
        for note in stats.notes:
            self.say(f"Note: {note}")


def _headline(stats: Stats) -> str:
    if stats.audited:
        verdict = "" if stats.audit_faults else ", and nothing is wrong"
        return f"Audited {stats.audited}: the site has {counted(stats.listed, 'page')}{verdict}"
    start = f"{_HEADLINES[stats.outcome]} {stats.sitemap}" if stats.outcome in _HEADLINES else "Nothing published"
    return f"{start}: {counted(stats.listed, 'URL')} {'found' if stats.error else 'listed'}"

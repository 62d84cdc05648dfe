"""What the command prints."""

import io
import sys
import time
from typing import TextIO

from sitechart.core.text import counted, printable
from sitechart.reports.stats import PageRecord, Stats

_CHANGES_PRINTED = 10
_HEADLINES = {"published": "Wrote", "unchanged": "No change to", "dry run": "Dry run, nothing written:"}


class Console:
    def __init__(self, verbose: bool = False, quiet: bool = False) -> None:
        self._verbose, self._quiet = verbose, quiet
        self._is_live = sys.stderr.isatty() and not quiet and not verbose
        self._shown_at = 0.0
        self._began = time.monotonic()
        for stream in sys.stdout, sys.stderr:  # cron's locale may know only ASCII
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace", line_buffering=True)

    def say(self, line: str, stream: TextIO | None = None) -> None:
        if self._shown_at:
            sys.stderr.write("\r\x1b[K")
            self._shown_at = 0.0
        print(printable(line), file=stream or sys.stdout)

    def error(self, message: object) -> None:
        self.say(f"Error: {message}", sys.stderr)

    def progress(self, done: int, waiting: int) -> None:
        if self._is_live and (now := time.monotonic()) - self._shown_at > 0.1:
            self._shown_at = now
            sys.stderr.write(f"\r\x1b[K{done:,} done, {waiting:,} waiting, {done / (now - self._began):,.0f} a second")
            sys.stderr.flush()

    def page(self, record: PageRecord) -> None:
        remarks = [
            record.reason,
            record.detail,
            record.redirects_to,
            record.render_reason and f"rendered: {record.render_reason}",
        ]
        self.say(f"{record.status or '---'} {record.url} {'; '.join(filter(None, remarks))}".rstrip())

    def summary(self, stats: Stats) -> None:
        if not self._quiet:
            self._figures(stats)
        for warning in stats.warnings:
            self.say(f"Warning: {warning}", sys.stderr)

    def _figures(self, stats: Stats) -> None:
        headline = (
            f"{_HEADLINES[stats.outcome]} {stats.sitemap}" if stats.outcome in _HEADLINES else "Nothing published"
        )
        self.say(f"{headline}: {counted(stats.listed, 'URL')} {'found' if stats.error else 'listed'}")
        if stats.changes:
            self.say(f"  {stats.added:,} added, {stats.removed:,} removed, {stats.modified:,} modified")
        for kind, changed in stats.changes.items() if stats.outcome == "dry run" or self._verbose else ():
            for url in changed[:_CHANGES_PRINTED]:
                self.say(f"    {kind} {url}")
        if stats.left_out:
            self.say("  left out: " + ", ".join(f"{reason} {count:,}" for reason, count in stats.left_out.items()))
        self.say(f"  robots_skipped {stats.robots_skipped:,}, security_blocked {stats.security_blocked:,}")
        effort = f"{stats.requested:,} requested, {stats.not_modified:,} not modified, {stats.rendered:,} rendered"
        self.say(f"  {effort}, in {stats.seconds:,.1f} s" + (" (resumed)" if stats.resumed else ""))
        for note in stats.notes:
            self.say(f"Note: {note}")

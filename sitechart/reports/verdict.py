"""The top of report.html: how the last attempt went, when, and what to do about it."""

import json
import re
import time
from contextlib import suppress
from html import escape
from pathlib import Path

from sitechart.core import urls
from sitechart.core.dates import write_date
from sitechart.core.files import replacing
from sitechart.core.text import counted, one_line
from sitechart.reports.stats import Stats

_LATER = re.compile("<!--later-->.*?<!--/later-->", re.DOTALL)  # for an attempt that wrote no report of its own
_HEADLINES = {
    "published": "The sitemap was updated",
    "unchanged": "The sitemap is up to date",
    "dry run": "A dry run: the sitemap was not touched",
}
_LEAST_LOST, _NOTABLE_LOSS = 3, 0.1  # pages, and their share


def verdict(stats: Stats, broken_links: int) -> str:
    concerns = list(stats.warnings)
    before = stats.listed - stats.added + stats.removed
    if not stats.error and stats.removed >= max(_LEAST_LOST, _NOTABLE_LOSS * before):
        concerns.append(f"{stats.removed:,} of {before:,} pages left the sitemap; the changes below say why")
    if broken_links:
        concerns.append(f"{counted(broken_links, 'broken link')}; see below")
    headline = _HEADLINES.get(stats.outcome, "The sitemap was not updated")
    if stats.audited:
        headline = f"{stats.audited.rstrip('/').rpartition('/')[2]} has {counted(stats.audit_faults, 'fault')}"
        concerns += [f"Mend first: {kind} ({count:,})" for kind, count in stats.audit.items() if stats.audit_faults][:1]
    mood = "warn" if concerns else "good"
    if stats.error or stats.audit_faults:
        mood = "bad"
    effort = f"· {urls.origin(stats.start_urls[0])} · {counted(stats.requested, 'request')} in {stats.seconds:,.0f} s"
    remarks = [_paragraph(stats.error, "cause"), *map(_paragraph, concerns)]
    remarks += [_paragraph(note, "quiet") for note in stats.notes]
    return "<!--later--><!--/later-->" + _header(mood, headline, stats.started_at, effort, remarks)


def note_start(folder: Path) -> None:
    """It stands until the run writes its own report, and so tells of a run that was killed."""
    cure = "If none is going now, it was killed. The sitemap is whole, and the next run goes on from there"
    _put_on_top(folder, "warn", "A run has begun, and has not ended", cure)


def note_failure(folder: Path, error: str, is_published: bool = False) -> None:
    """In the reports that are there. The sitemap `is_published` if it was only `on_change` that failed."""
    _put_on_top(folder, "bad", "The command after the run failed" if is_published else "The last run failed", error)
    with suppress(OSError, ValueError, TypeError):
        summary = json.loads((folder / "summary.json").read_bytes())
        failed = Stats(summary["start_urls"], write_date(int(time.time())), outcome="failed").to_dict()
        with replacing(folder / "summary.json") as stream:
            stream.write(json.dumps((summary if is_published else failed) | {"error": error}, indent=2) + "\n")


def _put_on_top(folder: Path, mood: str, headline: str, remark: str) -> None:
    header = _header(mood, headline, write_date(int(time.time())), "", [_paragraph(remark, "cause")])
    report = folder / "report.html"
    # There may be none, and a second error would hide the first.
    with suppress(OSError, ValueError), report.open(encoding="utf-8") as old, replacing(report) as new:
        new.writelines(_LATER.sub(lambda _: f"<!--later-->{header}<!--/later-->", line) for line in old)


def _header(mood: str, headline: str, when: str, effort: str, remarks: list[str]) -> str:
    moment = f'<time datetime="{when}">{when[:16].replace("T", " ")} UTC</time>'
    top = f'<p class="quiet">{moment} {escape(effort)}</p>'
    return f'<header class="{mood}">{top}<h1>{escape(headline)}</h1>{"".join(remarks)}</header>'


def _paragraph(text: str, style: str = "") -> str:
    sentence = re.sub("^[a-z]+ ", lambda word: word[0].capitalize(), one_line(text, 2000))  # but not a setting's name
    return text and f'<p class="{style}">{escape(sentence)}</p>'

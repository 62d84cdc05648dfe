"""Writing the data folder's reports: pages.jsonl, summary.json, issues.csv and report.html."""

import csv
import json
from collections import Counter, defaultdict
from pathlib import Path

from sitechart.core.files import replacing
from sitechart.reports.html import ROWS_SHOWN, render_report
from sitechart.reports.issues import Issue, issues
from sitechart.reports.jsonl import write_jsonl
from sitechart.reports.stats import Stats
from sitechart.store.lifecycle import Store

_RUNS_REMEMBERED = 30


def write_reports(store: Store, stats: Stats, folder: Path) -> None:
    runs = store.get("runs", [])
    if stats.quick and runs and runs[-1][-1] == "withheld":  # which only a full run can mend
        return
    with replacing(folder / "summary.json") as stream:
        stream.write(json.dumps(stats.to_dict(), indent=2) + "\n")
    if stats.quick:  # it has seen too little to replace the night's reports
        return
    store.set("runs", [*runs, [stats.started_at, stats.listed, stats.outcome]][-_RUNS_REMEMBERED:])
    write_jsonl(store, folder / "pages.jsonl")
    shown: dict[str, list[Issue]] = defaultdict(list)
    totals: Counter[str] = Counter()
    with replacing(folder / "issues.csv", "utf-8-sig") as stream:  # without the BOM, Excel misreads accents
        writer = csv.writer(stream, quoting=csv.QUOTE_ALL)
        writer.writerow(Issue._fields)
        for issue in issues(store, stats):
            writer.writerow(issue._replace(url=_as_text(issue.url), detail=_as_text(issue.detail)))
            totals[issue.kind] += 1
            if totals[issue.kind] <= ROWS_SHOWN:
                shown[issue.kind].append(issue)
    with replacing(folder / "report.html") as stream:
        stream.write(render_report(store, stats, shown, totals))


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from taking a title for a formula, even where it splits cells at semicolons."""
    for sign in "=+-@" if ";" in cell else "":
        cell = cell.replace(";" + sign, "; " + sign)
    return "'" + cell if cell.startswith(("=", "+", "-", "@")) else cell

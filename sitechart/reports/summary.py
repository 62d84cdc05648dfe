"""Writing the data folder's reports: pages.jsonl, summary.json, issues.csv and report.html."""

import csv
import json
import re
from contextlib import suppress
from pathlib import Path

from sitechart.core.files import replacing
from sitechart.reports.issues import Issue, issues
from sitechart.reports.jsonl import write_jsonl
from sitechart.reports.page import report
from sitechart.reports.stats import Stats
from sitechart.reports.tables import IssueTables
from sitechart.settings import Settings
from sitechart.store.lifecycle import Store

_RUNS_REMEMBERED = 30


def write_reports(settings: Settings, store: Store, stats: Stats, folder: Path) -> None:
    if stats.quick and _tells_of_a_bad_night(folder / "summary.json"):
        return
    with replacing(folder / "summary.json") as stream:
        stream.write(json.dumps(stats.to_dict(), indent=2) + "\n")
    if stats.quick:  # it has seen too little to replace the night's reports
        return
    store.set("runs", [*store.get("runs", []), [stats.started_at, stats.listed, stats.outcome]][-_RUNS_REMEMBERED:])
    write_jsonl(store, folder / "pages.jsonl")
    tables = IssueTables()
    with replacing(folder / "issues.csv", "utf-8-sig") as stream:  # without the BOM, Excel misreads accents
        writer = csv.writer(stream, quoting=csv.QUOTE_ALL)
        writer.writerow(Issue._fields)
        for issue in issues(store, stats):
            writer.writerow(issue._replace(url=_as_text(issue.url), detail=_as_text(issue.detail)))
            tables.add(issue)
    with replacing(folder / "report.html") as stream:
        stream.writelines(report(settings, store, stats, tables))


def _tells_of_a_bad_night(summary: Path) -> bool:
    """Only a full run can mend that."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        said = json.loads(summary.read_bytes())
        return said["outcome"] in ("withheld", "failed") and not said["quick"]
    return False


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from taking a title for a formula, even where it splits cells at semicolons."""
    cell = re.sub(";(?=[=+@-])", "; ", cell) if ";" in cell else cell
    return "'" + cell if cell.startswith(("=", "+", "-", "@")) else cell

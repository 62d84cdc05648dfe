"""A record for each URL requested: pages.jsonl, and the same for callbacks and programs."""

import json
from pathlib import Path

from sitechart.core.files import replacing
from sitechart.reports.stats import PageRecord
from sitechart.store.lifecycle import Store


def records(store: Store, just_visited: list[int] | None = None) -> list[PageRecord]:
    """All records of a judged crawl, or those with the given ids while it is under way."""
    return [PageRecord(**json.loads(line)) for line in store.findings.records(just_visited)]


def write_jsonl(store: Store, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as stream:
        stream.writelines(line + "\n" for line in store.findings.records())

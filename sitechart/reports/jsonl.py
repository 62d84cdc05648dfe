"""A record for each URL requested: pages.jsonl, and the same for callbacks and programs."""

import json
from collections.abc import Iterator
from pathlib import Path

from sitechart.core.files import replacing
from sitechart.core.records import FoundBy
from sitechart.reports.stats import PageRecord
from sitechart.store.state import State

_DATE = "strftime('%Y-%m-%dT%H:%M:%S+00:00', nullif({}, 0), 'unixepoch')"
# Built by SQLite, which is several times faster at it than Python.
_RECORDS = f"""
    SELECT json_object(
        'url', v.url,
        'status', nullif(status, 0),
        'depth', depth,
        'title', ifnull(title, ''),
        'description', ifnull(description, ''),
        'headings', json(ifnull(nullif(headings, ''), '[]')),
        'link_count', ifnull(link_count, 0),
        'content_hash', fingerprint,
        'fetched_at', {_DATE.format("fetched_at")},
        'found_on', nullif(found_on, ''),
        'rendered', json(iif(rendering != '', 'true', 'false')),
        'render_reason', json_extract(nullif(rendering, ''), '$.why'),
        'redirects_to', ifnull(nullif(redirect, ''), nullif(refresh, '')),
        'in_sitemap', json(iif(:judged, iif(l.id, 'false', 'true'), 'null')),
        'reason', ifnull(l.reason, nullif(v.reason, '')),
        'detail', nullif(ifnull(l.detail, v.detail), ''),
        'lastmod', {_DATE.format("lastmod")},
        'fields', json(ifnull(nullif(fields, ''), '{{}}'))
    )
    FROM visits v JOIN urls u USING (id) LEFT JOIN left_out l ON l.id = v.id AND :judged
    WHERE NOT carried AND NOT doubts & {FoundBy.CANARY} AND v.reason != 'robots'
"""


def records(state: State, just_visited: list[int] | None = None) -> Iterator[PageRecord]:
    """All records of a judged crawl, or those with the given ids while it is under way."""
    query = _RECORDS + (" AND v.id IN (SELECT value FROM json_each(:ids))" if just_visited else "")
    for (line,) in state.db.execute(query, {"judged": not just_visited, "ids": json.dumps(just_visited)}).fetchall():
        yield PageRecord(**json.loads(line))


def write_jsonl(state: State, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as stream:
        stream.writelines(line + "\n" for (line,) in state.db.execute(_RECORDS, {"judged": True}))

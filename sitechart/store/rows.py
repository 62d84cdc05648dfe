"""A `Visit` and its `Page` as database rows, and back."""

import json
import zlib
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from sitechart.core.records import Discovery, Page, Rendering, Visit
from sitechart.store.database import Database, from_json

ANSWER = [name for name in Visit._fields if name not in ("url", "page", "rendering")]
WAY = ["depth", "found_by", "found_on", "is_guess", "is_pager", "is_seeded"]  # what the ledger keeps of a Discovery
_AS_JSON = ["alternates", "news", "videos", "images", "fields", "headings", "guesses", "pager", "malformed", "ignored"]
_PLAIN = [name for name in Page._fields if name not in (*_AS_JSON, "links", "blocks")]
PAGE = [*_PLAIN, *_AS_JSON, "rendering", "link_count", "links"]

# For queries in which `u` has the way to a URL, `v` its answer and `p` its page.
DISCOVERY_COLUMNS = ", ".join(f"u.{name}" for name in Discovery._fields)
PAGE_COLUMNS = ", ".join(f"p.{name}" for name in PAGE)
VISIT_COLUMNS = ", ".join(f"v.{name}" for name in ANSWER) + ", " + PAGE_COLUMNS
WITH_PAGE = "LEFT JOIN pages p ON p.id = v.page_id"
ANSWERED = "urls u JOIN visits v USING (id)"
STAGED = f"{ANSWERED} {WITH_PAGE}"
IS_LISTED = "u.id NOT IN (SELECT id FROM left_out)"
LISTED = f"{STAGED} WHERE {IS_LISTED}"

pack_answer = attrgetter(*ANSWER)
_plain_values, _json_values = attrgetter(*_PLAIN), attrgetter(*_AS_JSON)
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_WINDOW_BITS = -12  # a small window is quick to set up, and a link resembles those just before it


def of_rendering(field: str) -> str:
    """SQL for one field of a page's rendering, which is NULL if it has none."""
    return f"json_extract(nullif(rendering, ''), '$.{field}')"


WAS_RENDERED = "ifnull(rendering != '', FALSE)"


def pack_page(page: Page, rendering: Rendering | None) -> tuple[object, ...]:
    return (
        *_plain_values(page),
        *[_encode(value) if value else "" for value in _json_values(page)],
        _encode(rendering._asdict()) if rendering else "",
        len(page.links),
        zlib.compress("\n".join(page.links).encode(), 1, _WINDOW_BITS),
    )


def unpack_page(row: Sequence[Any]) -> tuple[Page | None, Rendering | None]:
    *values, rendering, _, links = row
    if links is None:
        return None, None
    page = dict(zip(_PLAIN, values, strict=False))
    page |= {name: from_json(value) for name, value in zip(_AS_JSON, values[len(_PLAIN) :], strict=True) if value}
    return Page(**page, links=unpack_links(links)), Rendering(**from_json(rendering)) if rendering else None


def unpack_visit(url: str, row: Sequence[Any]) -> Visit | None:
    """From `VISIT_COLUMNS`, which an outer join may have left empty."""
    if row[0] is None:
        return None
    return Visit._make([url, *row[: len(ANSWER)], *unpack_page(row[len(ANSWER) :])])


def read_visit(db: Database, tables: str, url: str) -> Visit | None:
    row = db.row(f"SELECT {VISIT_COLUMNS} FROM {tables} {WITH_PAGE} WHERE url = ?", url)
    return row and unpack_visit(url, row)


def unpack_links(packed: bytes) -> list[str]:
    return zlib.decompress(packed, _WINDOW_BITS).decode().split()

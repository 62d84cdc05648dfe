"""A `Visit` as a database row, and back."""

import json
import zlib
from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from sitechart.core.records import Page, Rendering, Visit

_VISIT = [name for name in Visit._fields if name not in ("page", "rendering")]
_AS_JSON = ["alternates", "news", "videos", "images", "fields", "headings", "lines", "guesses", "malformed"]
_PLAIN = [name for name in Page._fields if name not in (*_AS_JSON, "links", "blocks")]
COLUMNS = [*_VISIT, *_PLAIN, *_AS_JSON, "rendering", "link_count", "links"]

_visit_values, _plain_values, _json_values = attrgetter(*_VISIT), attrgetter(*_PLAIN), attrgetter(*_AS_JSON)
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_NO_PAGE = (None,) * (len(COLUMNS) - len(_VISIT))
_WINDOW_BITS = -12  # a small window is quick to set up, and a link resembles those just before it


def pack(visit: Visit) -> tuple[object, ...]:
    if not (page := visit.page):
        return (*_visit_values(visit), *_NO_PAGE)
    return (
        *_visit_values(visit),
        *_plain_values(page),
        *[_encode(value) if value else "" for value in _json_values(page)],
        _encode(visit.rendering._asdict()) if visit.rendering else "",
        len(page.links),
        zlib.compress("\n".join(page.links).encode(), 1, _WINDOW_BITS),
    )


def unpack(row: Sequence[Any]) -> Visit:
    *values, rendering, _, links = row
    visit = dict(zip(_VISIT, values, strict=False))
    if links is None:
        return Visit(**visit)
    page = dict(zip(_PLAIN, values[len(_VISIT) :], strict=False))
    page |= {name: json.loads(value) for name, value in zip(_AS_JSON, values[-len(_AS_JSON) :], strict=True) if value}
    return Visit(
        **visit,
        page=Page(**page, links=unpack_links(links)),
        rendering=Rendering(**json.loads(rendering)) if rendering else None,
    )


def unpack_links(packed: bytes) -> list[str]:
    return zlib.decompress(packed, _WINDOW_BITS).decode().split()

"""JSON-LD, and the dates that a page declares there or in its meta tags."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from sitechart.core.dates import EARLIEST, read_date
from sitechart.html.tree import Tags

Node = dict[str, Any]

_MODIFIED_META = ("article:modified_time", "og:updated_time", "datemodified", "dcterms.modified", "last-modified")
_PUBLISHED_META = ("article:published_time", "datepublished")
# Their dates are not the page's.
_BESIDE_THE_PAGE = frozenset({"Comment", "Review", "WebSite", "Organization", "Person", "ImageObject", "ItemList"})
# These change with the clock or with a deploy, while the reader sees nothing new.
_UNSTEADY_KEYS = frozenset({"dateModified", "priceValidUntil", "@id"})


def read_nodes(tags: Tags) -> list[Node]:
    """The top-level things that the page describes."""
    nodes: list[Node] = []
    for script in tags["script"]:
        if script.text and "ld+json" in script.get("type", "").lower():
            with suppress(ValueError, RecursionError):
                nodes += _unwrapped(json.loads(script.text, strict=False))
    return nodes


def _unwrapped(value: object) -> Iterator[Node]:
    if isinstance(value, list):
        for item in value:
            yield from _unwrapped(item)
    elif isinstance(value, dict):
        yield value
        yield from _unwrapped([value.get(key) for key in ("@graph", "mainEntity", "video") if key in value])


def types_of(node: Node) -> set[str]:
    kinds = node.get("@type")
    return {kind for kind in (kinds if isinstance(kinds, list) else [kinds]) if isinstance(kind, str)}


def string(value: object, key: str = "url") -> str:
    """schema.org lets most values be a string, a list, or an object that holds the string."""
    if isinstance(value, list) and value:
        value = value[0]
    if isinstance(value, dict):
        value = value.get(key)
    return value if isinstance(value, str) else ""


def first(meta: Mapping[str, list[str]], *names: str) -> str:
    return next((value for name in names for value in meta.get(name, ()) if value.strip()), "")


def _date(nodes: list[Node], key: str, meta: Mapping[str, list[str]], names: tuple[str, ...]) -> int:
    own = (read_date(string(node.get(key))) for node in nodes if key in node and not types_of(node) & _BESIDE_THE_PAGE)
    return max(own, default=0) or read_date(first(meta, *names))


def published(nodes: list[Node], meta: Mapping[str, list[str]]) -> int:
    return _date(nodes, "datePublished", meta, _PUBLISHED_META) or _date(nodes, "datePosted", meta, ())


def modified(nodes: list[Node], meta: Mapping[str, list[str]]) -> int:
    return _date(nodes, "dateModified", meta, _MODIFIED_META) or published(nodes, meta)


def valid_through(nodes: list[Node]) -> int:
    """When the page's job posting ends. A page with several is a list, which does not expire."""
    postings = [node for node in nodes if "JobPosting" in types_of(node)]
    written = string(postings[0].get("validThrough")).strip() if len(postings) == 1 else ""
    ends = read_date(written + "T23:59:59" if len(written) == len("2030-01-31") else written)
    # An empty field is often written as 1970 or as the year 1, and no posting ends before it begins.
    return ends if ends and ends > max(EARLIEST, read_date(string(postings[0].get("datePosted")))) else 0


def steady_text(nodes: list[Node]) -> bytes:
    """The data as it counts toward a change, with a value on each line."""
    try:
        return (
            json.dumps([_steady(node) for node in nodes], sort_keys=True, separators=("\n", ": ")).encode()
            if nodes
            else b""
        )
    except RecursionError:
        return b""


def _steady(value: object) -> object:
    if isinstance(value, dict):
        return {key: _steady(item) for key, item in value.items() if key not in _UNSTEADY_KEYS}
    return [_steady(item) for item in value] if isinstance(value, list) else value

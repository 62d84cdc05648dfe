"""The groups of links that were put off, and the line that overrules each."""

import re
from typing import Any

from sitechart.core import urls
from sitechart.core.text import counted
from sitechart.crawl.night import Night

_ANY_SITE = "^https?://[^/]+"
_MOST = 200
_LEAST_NEW_PAGES = 2  # for a warning; one may be the page that all the others repeat


def put_off(night: Night) -> tuple[list[dict[str, Any]], list[str]]:
    """A row for each group, and a warning for each that gave new pages and ran out all the same."""
    yields = night.store.findings.yields() if night.put_off else {}
    rows, warnings = [], []
    for number, group, skipped, example in sorted(night.put_off, key=lambda each: -each.skipped)[:_MOST]:
        requested, listed, new = yields.get(number, (0, 0, 0))
        expression, where = like(example), ", behind pages that are not listed" if group.is_detour else ""
        rows.append(
            {
                "pattern": group.pattern,
                "requested": requested,
                "skipped": skipped,
                "example": example,
                "verdict": f"gave {counted(listed, 'page')}{where}",
                "overrule": f"keep = ['{expression}']",
            }
        )
        if new >= _LEAST_NEW_PAGES and not group.is_detour:
            warnings.append(
                f"{counted(skipped, 'link')} like {example} will be requested over the next month, since only"
                f" {listed:,} of {requested:,} such links gave pages. To list all, add '{expression}' to crawl.keep"
            )
    return rows, warnings


def exactly(url: str) -> str:
    """A pattern for crawl.keep, to be written in single quotes."""
    return _ANY_SITE + _escaped(urls.place(url)) + "$"


def like(url: str) -> str:
    """For the URLs that have its first folder, its depth, and the names of its parameters and no others."""
    _, first, *rest = urls.split(url)[1].split("/")
    path = "/".join([_ANY_SITE, _escaped(first), *("[^/?]+" if part else "" for part in rest)])
    names = [_escaped(pair.partition("=")[0]) for pair in urls.split(url)[2].split("&") if pair]
    query = "&".join(f"{name}(=[^&]*)?" for name in names)
    return rf"{path}\?{query}$" if query else path + "$"


def _escaped(text: str) -> str:
    return re.escape(text).replace("'", r"\x27")

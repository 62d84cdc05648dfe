"""What the crawl learnt of the site's URL patterns, and the line that overrules each verdict."""

import re
from typing import Any

from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.crawl.patterns import Key, Patterns, Tally

_MOST = 200
_WHAT = {
    Reason.VIEW.value: "views of another page",
    Reason.SEARCH.value: "search results",
    Reason.UTILITY.value: "sign-in or other utility pages",
    Reason.FORM.value: "a form for each item",
    Reason.EMPTY.value: "empty lists",
    Reason.NOT_HTML.value: "exports",
    Reason.REDIRECT.value: "redirects",
    Reason.NOINDEX.value: "noindex pages",
    Reason.CANONICAL.value: "copies that name a canonical",
}


def learnt(patterns: Patterns) -> list[dict[str, Any]]:
    tallies = patterns.tallies
    # A value is shown only where it says more than its parameter does.
    shown = [
        (key, tally)
        for key, tally in tallies.items()
        if tally.skipped or key._replace(value=None) not in tallies or key.value is None
    ]
    shown.sort(key=lambda each: (-each[1].skipped - each[1].sampled, str(each[0])))
    return [
        {
            "pattern": str(key),
            "requested": tally.sampled,
            "skipped": tally.skipped,
            "example": tally.example,
            "verdict": _verdict(tally),
            "overrule": f"keep = ['{_expression(key, tally.example)}']",
        }
        for key, tally in shown[:_MOST]
    ]


def _verdict(tally: Tally) -> str:
    if tally.fruitful:
        return f"{_WHAT[tally.reason]}, but some are pages or lead to new ones: followed"
    if tally.folds:
        return "never changes the page: folded away"
    return f"{_WHAT[tally.reason]}: {'only sampled' if tally.allowance <= 0 else 'not listed'}"


def _expression(key: Key, example: str) -> str:
    if not key.name:
        return re.escape(urls.split(example)[1] + "?")
    if not key.name.startswith("/"):
        return f"[?&]{re.escape(key.name)}=".replace("'", ".")
    if key.name.startswith("/."):
        return re.escape(key.name[1:])
    return f"{re.escape(key.name or '/')}{'' if key.name[1:] else re.escape(key.value or '')}".replace("'", ".")

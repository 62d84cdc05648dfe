"""Of the spellings of one URL, the crawl requests and lists the site's own.

That is its canonical, else where it redirects, else last night's if it is still linked, else the first link.
"""

import json
from collections.abc import Iterable, Iterator

from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.core.records import Discovery, FoundBy
from sitechart.store.state import AMONG, DISCOVERY_COLUMNS, Stage, State

Claim = tuple[bool, bool, int, str]


def claim(state: State, lead: Discovery) -> Claim:
    """The least wins. It does not depend on the order in which answers arrive."""
    return bool(lead.doubts & FoundBy.GUESS), not state.remembers(lead.url), lead.depth or 0, lead.found_on


class Rivals:
    """The spellings that the frontier has taken, for a batch of leads."""

    def __init__(self, state: State, leads: Iterable[Discovery]) -> None:
        self._state = state
        self._taken: dict[str, list[Discovery]] = {}
        if keys := [urls.key(lead.url) for lead in leads if urls.may_have_twins(lead.url)]:
            query = f"SELECT {DISCOVERY_COLUMNS} FROM urls u WHERE (key {AMONG} OR url {AMONG})"
            query += f" AND stage != {Stage.REFUSED}"
            for lead in map(Discovery._make, state.db.execute(query, [json.dumps(keys)] * 2)):
                self._taken.setdefault(urls.key(lead.url), []).append(lead)

    def better_than(self, lead: Discovery) -> str:
        """The twin that makes a request for this one needless. If there is none, this one is taken."""
        if not urls.may_have_twins(lead.url):
            return ""
        taken = self._taken.setdefault(urls.key(lead.url), [])
        is_named = lead.hops and not lead.doubts & FoundBy.PROBE  # by a redirect or a canonical
        for rival in () if is_named else taken:
            if rival.url != lead.url and claim(self._state, rival) <= claim(self._state, lead):
                return rival.url
        taken.append(lead)
        return ""


def needed_after_all(state: State) -> Iterator[str]:
    """The twins that were passed over for one that proved to be missing, or to lead to them."""
    found = state.db.execute(
        "SELECT u.url FROM urls u JOIN visits v ON v.url = u.detail WHERE stage = ? AND note = ?"
        " AND (u.url IN (v.redirect, v.canonical, v.refresh) OR v.status IN (400, 404))",
        (Stage.REFUSED, Reason.TWIN),
    )
    return (url for (url,) in found.fetchall())

"""What is skipped has its turn: a link that is put off, a body that a 304 spares, and a rendering."""

import time
from itertools import groupby

from sitechart.core.records import Discovery, Visit
from sitechart.model.links import DAYS_OF_A_ROUND, Tally, has_its_turn, owed_to_a_page
from sitechart.store.lifecycle import Store
from sitechart.store.queue import Progress, Queue

_DAYS_FOR_A_LIST = 6  # since it would hide new pages


class Turns:
    """Days are counted from half a day before the first run, so that the hour of a nightly job is never their edge."""

    def __init__(self, store: Store) -> None:
        self._now = time.time()
        self._origin = store.get("first_day", self._now - 43200)
        self._last_run = store.get("last_run", {}).get("at", self._now)
        self._lists = {url for ends in store.get("list_ends", {}).values() for url in ends}
        store.learn("first_day", self._origin)

    def of_a_link(self, url: str) -> bool:
        return self._has_come(url, self._last_run, DAYS_OF_A_ROUND)

    def of_a_page(self, found: Discovery, before: Visit | None) -> bool:
        """Under a limit, it may not have been asked for on its day."""
        if not (before and before.page):
            return False
        days = _DAYS_FOR_A_LIST if found.url in self._lists or not found.depth else DAYS_OF_A_ROUND
        return self._has_come(found.url, min(before.fetched_at, self._last_run), days)

    def _has_come(self, url: str, since: float, days: int) -> bool:
        return has_its_turn(url, since - self._origin, self._now - self._origin, days)


def links_whose_turn_it_is(queue: Queue, tally: Tally, turns: Turns) -> list[str]:
    """Of those on useful pages: samples for each page that holds many, today's share, and some of the plain ones."""
    accounts = tally.accounts
    spent = [number for number, account in enumerate(accounts) if account.waiting and not account.group.is_detour]
    chosen: list[str] = []
    for (number, _), on_one_page in groupby(queue.links_of(spent), lambda link: (link.grp, link.found_on)):
        links = list(on_one_page)
        waiting = [link.url for link in links if link.progress == Progress.WAITING]
        owed = owed_to_a_page([link.worth or 0 for link in links if link.progress != Progress.WAITING], len(waiting))
        if accounts[number].group.is_plain:
            owed += tally.spend_spare(len(waiting[owed:]))
        chosen += waiting[:owed]
        chosen += [url for url in waiting[owed:] if turns.of_a_link(url)]
    return chosen

"""What is put off has its turn. These links are requested although their groups have not earned it."""

from itertools import groupby

from sitechart.model.links import Tally, has_its_turn, owed_to_a_page
from sitechart.store.queue import Progress, Queue


def links_whose_turn_it_is(queue: Queue, tally: Tally, last_run: float, now: float) -> list[str]:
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
        chosen += [url for url in waiting[owed:] if has_its_turn(url, last_run, now)]
    return chosen

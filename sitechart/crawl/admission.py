"""The one gate. A URL that was found is refused by a rule, is queued, or waits for its group to earn it a request."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from sitechart.core import urls
from sitechart.core.hooks import Scheduler
from sitechart.core.reasons import Reason
from sitechart.core.records import Discovery
from sitechart.crawl.schedule import Plan, Schedule
from sitechart.crawl.scope import Scope
from sitechart.crawl.spellings import Spellings
from sitechart.model.links import OWED, Tally, group_of
from sitechart.store.lifecycle import Store
from sitechart.store.queue import Place, Progress


def lane_of(url: str) -> str:
    return urls.host(url).removeprefix("www.")


@dataclass(frozen=True)
class Admission:
    store: Store
    scope: Scope
    schedule: Schedule
    max_queue: int | None
    scheduler: Scheduler | None

    def places(self, offers: Sequence[Discovery], tally: Tally, waiting: int) -> list[Place]:
        spellings = Spellings(self.store, offers)
        were_useful = self.store.ledger.useful_among((found.url for found in offers), time.time())
        places = []
        for found in offers:
            refusal = self._refusal(found, spellings, waiting)
            progress = Progress.REFUSED if refusal else self._progress(found, found.url in were_useful)
            # On a detour it waits even so, or each filter of a list would pass for the way to its items.
            group = tally.number_of(OWED if found.detour and found.url in were_useful else group_of(found))
            rank = self.scheduler(found.url, found.depth) if self.scheduler else found.depth
            places.append(Place(progress, lane_of(found.url), rank, group, *refusal or ()))
            waiting += progress in (Progress.QUEUED, Progress.WAITING)
        return places

    def _refusal(self, found: Discovery, spellings: Spellings, waiting: int) -> tuple[str, str] | None:
        if refusal := self.scope.refusal(found):
            return refusal
        if self.max_queue and waiting >= self.max_queue and found.depth:
            return Reason.MAX_QUEUE, ""
        if twin := spellings.better_than(found):
            return Reason.TWIN, twin
        return None

    def _progress(self, found: Discovery, was_useful: bool) -> Progress:
        if self.schedule.plan is Plan.QUICK and not self.schedule.is_urgent(found):
            return Progress.DEFERRED
        is_linked = found.depth and found.found_on and not (found.is_seeded or found.is_named)
        needs_credit = is_linked and (found.detour or not was_useful) and not self.scope.keeps(found.url)
        return Progress.WAITING if needs_credit else Progress.QUEUED

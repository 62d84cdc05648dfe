"""Where a URL that was found goes: refused by a rule, held for a trial, left to the ledger, or queued for its host."""

from collections.abc import Sequence

from sitechart.core import urls
from sitechart.core.hooks import Scheduler
from sitechart.core.lanes import BROWSER, HELD, LEDGER
from sitechart.core.reasons import Reason
from sitechart.core.records import Discovery
from sitechart.crawl.learning import Learner
from sitechart.crawl.schedule import Plan, Schedule
from sitechart.crawl.scope import Scope
from sitechart.crawl.spellings import Rivals
from sitechart.crawl.trials import Trials
from sitechart.store.lifecycle import Store
from sitechart.store.queue import Place, Progress


class Admission:
    def __init__(
        self,
        store: Store,
        scope: Scope,
        trials: Trials,
        schedule: Schedule,
        learner: Learner,
        max_queue: int | None,
        scheduler: Scheduler | None,
    ) -> None:
        self._store, self.scope, self._trials, self._schedule = store, scope, trials, schedule
        self._learner, self._max_queue, self._scheduler = learner, max_queue, scheduler
        self._stand_ins: list[Discovery] = []
        self.spelling = trials.sessions.strip  # a link may have been read before its session was known
        self.release_deferred = schedule.release_deferred

    def most_read_ahead(self, lane: str) -> int:
        """What is read ahead cannot be overtaken."""
        if self._scheduler or lane == BROWSER:
            return 1
        return 1000 if self._schedule.plan is Plan.FULL or lane == LEDGER else 16

    def decide(self, held: Sequence[Discovery]) -> None:
        self._trials.decide(held)
        for found in held:
            if found.hops and (bare := self.spelling(found.url)) != found.url:
                self._store.stage.retarget(found.found_on, found.url, bare)

    def places(self, offers: Sequence[Discovery], waiting: int) -> list[Place]:
        rivals = Rivals(self._store, offers)
        known = self._schedule.known(found.url for found in offers)
        places = []
        for found in offers:
            places.append(place := self._place(found, rivals, found.url in known, waiting))
            waiting += place.progress == Progress.QUEUED
        return places

    def stand_ins(self) -> list[Discovery]:
        """The pages that URLs refused since the last call stand for."""
        found, self._stand_ins = self._stand_ins, []
        return found

    def _place(self, found: Discovery, rivals: Rivals, is_known: bool, waiting: int) -> Place:
        if refusal := self.scope.refusal(found):
            return _refused(*refusal)
        if self._max_queue and waiting >= self._max_queue and found.depth:
            return _refused(Reason.MAX_QUEUE)
        if "?" in found.url and self._is_doubtful(found):
            return Place(HELD, 0) if self._trials.is_undecided(found.url) else _refused(Reason.ACTION)
        if found.depth and (advice := self._learner.ended(found.url)) and not self._store.ledger.is_listed(found.url):
            if advice.instead:
                self._stand_ins.append(found._replace(url=advice.instead))
            return _refused(advice.reason, advice.detail)
        if twin := rivals.better_than(found):
            return _refused(Reason.TWIN, twin)
        if (rank := self._schedule.rank(found, is_known)) is not None:
            return Place(urls.host(found.url), self._scheduler(found.url, found.depth) if self._scheduler else rank)
        if is_known and self._schedule.plan is Plan.LIMITED:
            return Place(LEDGER, found.depth)
        return Place("", 0, Progress.DEFERRED)

    def _is_doubtful(self, found: Discovery) -> bool:
        is_suspect = self._trials.is_undecided(found.url) or self._trials.is_tool(found)
        if not is_suspect or found.url in self.scope.starts or self.scope.keeps(found.url):
            return False
        return not self._store.ledger.is_listed(found.url)


def _refused(reason: str, rule: str = "") -> Place:
    return Place("", 0, Progress.REFUSED, reason, rule)

"""The last check before a request: what the crawl has learnt since the URL was queued."""

from sitechart.core.reasons import Reason
from sitechart.core.records import Task
from sitechart.crawl.following import LinkFollower
from sitechart.crawl.frontier import Frontier
from sitechart.crawl.learning import Learner, Step
from sitechart.crawl.scope import Scope
from sitechart.store.queue import Queued


class Screen:
    def __init__(self, frontier: Frontier, follower: LinkFollower, learner: Learner, scope: Scope) -> None:
        self._frontier, self._follower, self._learner, self._scope = frontier, follower, learner, scope

    def lets_through(self, queued: Queued, task: Task) -> bool:
        """Otherwise the URL has been put off or refused."""
        found, frontier = queued.discovery, self._frontier
        advice = self._learner.advise(found, task.before, queued.is_listed)
        if advice.step is Step.REQUEST:
            if queued.is_listed or self._scope.keeps(found.url) or not self._follower.traps.cuts(found):
                return True
            frontier.refuse(found.url, Reason.TRAP)
        elif advice.step is Step.WAIT:
            frontier.put_off(found.url)
        else:
            frontier.refuse(found.url, advice.reason, advice.detail)
            if advice.instead:
                frontier.offer(found._replace(url=advice.instead))
            if advice.step is Step.FROM_LEDGER and task.before:
                self._follower.follow(found, task.before)
        return False

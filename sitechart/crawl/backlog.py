"""The work that waits until nothing is under way, in the order that it is taken up."""

from sitechart.core.lanes import BROWSER, HELD, LATER, LEDGER
from sitechart.crawl.run import Run
from sitechart.store.queue import Progress


class Backlog:
    def __init__(self, run: Run) -> None:
        self._run, self._frontier = run, run.frontier
        self._has_retried = not run.settings.fetch.retries

    def lanes(self) -> list[str]:
        """Those that workers may take from."""
        may_request = self._run.budget.has_requests
        return [
            lane
            for lane in self._frontier.waiting
            if lane == BROWSER or (may_request and lane not in (HELD, LATER, LEDGER))
        ]

    def find_work(self) -> bool:
        frontier = self._frontier
        steps = frontier.save, self._renders, self._later, self._seeds, self._twins, frontier.release_deferred
        for step in *steps, self._rate_limited:
            step()
            while HELD in frontier.waiting and self._run.budget.has_requests and not self.lanes():
                frontier.release_held()
            if self.lanes() or frontier.has_unfollowed:
                return True
        return False

    def _later(self) -> None:
        self._frontier.requeue(self._run.learner.settle(), progress=Progress.REFUSED)
        self._frontier.release_later()

    def _twins(self) -> None:
        self._frontier.requeue(self._run.store.queue.twins_needed_after_all(), progress=Progress.REFUSED)

    def _seeds(self) -> None:
        while not self._frontier.waiting and (batch := self._run.seeds.next_batch()):
            for found in batch:
                self._frontier.offer(found)
            self._frontier.release_held()

    def _renders(self) -> None:
        """Pages that prove to need Chrome after all."""
        for wanted, why in () if self._run.renderer.missing else self._run.render_policy.catch_up():
            self._frontier.requeue(wanted, why)

    def _rate_limited(self) -> None:
        """By now the pace is under the limit."""
        if not self._has_retried:
            self._has_retried = True
            self._frontier.requeue(self._run.store.stage.with_status(429))

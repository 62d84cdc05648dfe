"""How well a site that is larger than the night is keeping up."""

from itertools import pairwise

from sitechart.crawl.night import Night

_NIGHTS_OF_GROWTH = 4
_DAY = 86400


class Rotation:
    """For a run that a limit cut short, once its stage has entered the ledger."""

    def __init__(self, night: Night, requested: int) -> None:
        self._night, self._requested = night, requested
        self.oldest = night.store.ledger.oldest_check()
        self._age = night.time - self.oldest if self.oldest else 0
        self._ages = [*night.store.get("check_ages", []), self._age][-_NIGHTS_OF_GROWTH:]
        night.store.set("check_ages", self._ages)

    def notes(self) -> list[str]:
        return [f"A limit was reached. The oldest check of a listed page is {self._age / _DAY:.1f} days old"]

    def warnings(self) -> list[str]:
        """It grows during the first round too, so growth counts only if a round will take too long."""
        longest = self._night.settings.sitemap.keep_failing
        steps = [later - earlier for earlier, later in pairwise(self._ages)]
        is_growing = len(self._ages) == _NIGHTS_OF_GROWTH and self._age > self._ages[0]
        runs_a_round = self._night.store.ledger.count_listed() / max(self._requested, 1)
        if self._age <= longest and not (is_growing and runs_a_round * max(steps) > longest):
            return []
        return [
            f"The site outgrows its limit: the oldest check of a listed page is {self._age / _DAY:.1f} days old, and"
            f" a round takes {runs_a_round:.0f} runs. Raise crawl.max_time or crawl.max_pages, or lower fetch.delay"
        ]

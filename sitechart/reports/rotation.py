"""How well a site that is larger than the night is keeping up."""

from itertools import pairwise

from sitechart.core.dates import write_date
from sitechart.crawl.night import Night
from sitechart.reports.stats import Stats

_NIGHTS_OF_GROWTH = 4


def report_rotation(night: Night, stats: Stats) -> None:
    """For a run that a limit cut short, once its stage has entered the ledger."""
    store, longest = night.store, night.settings.sitemap.keep_failing
    oldest = store.ledger.oldest_check()
    age = night.time - oldest if oldest else 0
    ages = [*store.get("check_ages", []), age][-_NIGHTS_OF_GROWTH:]
    store.set("check_ages", ages)
    stats.oldest_check, how_old = write_date(oldest), f"oldest check of a listed page is {age / 86400:.1f} days old"
    stats.notes.append(f"A limit was reached. The {how_old}")

    # The age grows during the first round too, so growth counts only if a round will take too long.
    is_growing = len(ages) == _NIGHTS_OF_GROWTH and age > ages[0]
    runs_a_round = stats.listed / max(stats.requested, 1)
    steps = (later - earlier for earlier, later in pairwise(ages))
    if age > longest or (is_growing and runs_a_round * max(steps) > longest):
        stats.warnings.append(
            f"The site outgrows its limit: the {how_old}, and a round takes {runs_a_round:.0f} runs."
            " Raise crawl.max_time or crawl.max_pages, or lower fetch.delay"
        )

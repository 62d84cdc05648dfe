"""A finished crawl, as the listing sees it."""

from collections.abc import Sequence
from typing import NamedTuple

from sitechart.crawl.scope import Scope
from sitechart.settings import Settings
from sitechart.store.lifecycle import Store


class Night(NamedTuple):
    settings: Settings
    store: Store
    starts: Sequence[str]
    scope: Scope
    force: bool
    met_all: bool  # it requested all that it found, and the ledger's orphans
    knows_links: bool  # it followed the links of every page, from its answer or from the ledger
    time: int  # by this machine's clock, which measures how long things last
    clock_error: int  # what to add to that for a date

    @property
    def true_time(self) -> int:
        return self.time + self.clock_error

"""The facts of a finished crawl."""

from collections.abc import Mapping, Sequence, Set
from typing import Any, NamedTuple

from sitechart.core.options import Options
from sitechart.crawl.scope import Scope
from sitechart.model.links import PutOff
from sitechart.settings import Settings
from sitechart.store.lifecycle import Store


class Night(NamedTuple):
    settings: Settings
    options: Options
    store: Store
    scope: Scope
    started_at: int
    began: float  # by the monotonic clock
    time: int  # by this machine's clock
    clock_error: int  # what to add to that for a date
    clock_lag: int  # what to add to it to measure how long things last
    is_quick: bool
    resumed: bool
    stopped: bool
    met_all: bool  # it requested all that it found or put off, and the ledger's orphans
    knows_links: bool  # it followed the links of every page, from its answer or from the ledger
    may_request: bool  # no limit has been reached
    rendered: int
    seeds: Mapping[str, Any]  # the sitemaps that were read
    secure_homes: Mapping[str, str]  # by http origin
    error_pages: Set[str]  # the duplicate hashes of those that known pages turned into
    put_off: Sequence[PutOff]
    warnings: Sequence[str]

    @property
    def starts(self) -> list[str]:
        return list(self.scope.starts)

    @property
    def true_time(self) -> int:
        return self.time + self.clock_error

    @property
    def steady_time(self) -> int:
        return self.time + self.clock_lag

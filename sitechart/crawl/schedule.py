"""For each URL, one question: request it, or take it from the ledger?

A full run requests everything. A run that will not finish within its limit first surveys the site: it requests the
start pages, the ends of lists and what is new on them, and follows the ledger's links for the rest. Then it spends what
is left on pages never seen and on the longest unchecked. A quick run only requests the ends of lists and what is new.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from itertools import count

from sitechart.core import urls
from sitechart.core.reasons import FAILURES
from sitechart.core.records import Discovery, FoundBy, Task, Visit
from sitechart.crawl.list_ends import ListEnds
from sitechart.settings import Settings
from sitechart.settings.tables import MAX_PAGES
from sitechart.store.lifecycle import Store

_URGENT = -1
_RECHECK_STRIDE, _FAILING_STRIDE = 8, 400  # ranks; so while pages are unseen, every eighth request is a recheck
_FIRST_RECHECKS = 3
_SAFE_SHARE = 1 / 3  # of max_time; a site that took longer may not be finished tonight
_LEAST_FAILING = 3


class Plan(Enum):
    FULL = auto()
    LIMITED = auto()
    QUICK = auto()


class Schedule:
    def __init__(self, settings: Settings, store: Store, starts: Sequence[str], quick: bool) -> None:
        self._store, self._max_pages = store, settings.crawl.max_pages
        self.plan = _plan(settings, store, starts, quick)
        self.list_ends = ListEnds(store)
        self._urgent = self.list_ends.to_request() if self.plan is not Plan.FULL else set()
        self._is_surveying = True
        self._turns = count(1)

    def known(self, found: Iterable[str]) -> set[str]:
        """Those in the ledger, where that matters."""
        return set() if self.plan is Plan.FULL else self._store.ledger.known(found)

    def rank(self, found: Discovery, is_known: bool) -> float | None:
        """The lowest is requested first. None if the URL is not to be requested, at least for now."""
        if self.plan is Plan.FULL:
            return found.depth
        is_past_the_end = found.found_by & FoundBy.PROBE and not found.hops and found.found_on in self._urgent
        if not found.depth or found.url in self._urgent or is_past_the_end or self._is_new_orphan(found):
            return _URGENT
        if self.plan is Plan.QUICK:
            is_named = found.hops and not found.found_by & FoundBy.PROBE  # by a redirect or a canonical
            return _URGENT if not is_known and (is_named or not found.found_on) else None
        return None if is_known or self._is_surveying else next(self._turns)

    def is_urgent(self, url: str) -> bool:
        return url in self._urgent

    def places_to_look(self) -> list[Discovery]:
        """Besides the start URLs. Other runs come to the ends of lists by following links."""
        known = map(self._store.ledger.discovery, sorted(self._urgent)) if self.plan is Plan.QUICK else ()
        return [found._replace(found_by=found.found_by & ~FoundBy.LEDGER) for found in known if found]

    def note(self, task: Task, visit: Visit) -> list[str]:
        """Make urgent what is new on a page. Returns the pages of its list that are then worth a look."""
        if self.plan is Plan.FULL or not visit.page:
            return []
        earlier = task.before.page if task.before else None
        if not earlier and self.plan is Plan.LIMITED and task.url not in self._urgent:
            return []
        gained = {*visit.page.links, *visit.page.guesses}.difference(
            *(earlier.links, earlier.guesses) if earlier else ()
        )
        unseen = gained - self.known(gained)
        if earlier:  # such as the page past the end of a list, once there is one
            unseen.update(self._store.ledger.wrong_guesses_among(set(visit.page.links).difference(earlier.links)))
        name, number = self.list_ends.place(task.url)
        if earlier or number or self.plan is Plan.QUICK:  # under a limit, what a new page leads to takes its turn
            self._urgent |= unseen
        stem = name.partition("?")[0]
        if not any(urls.origin(link) == urls.origin(task.url) and self._is_an_item(link, stem) for link in unseen):
            return []
        self.list_ends.note_growth(task.url)
        further = self.list_ends.neighbours(task.url, visit.page.links)
        self._urgent.update(further)
        return further

    def _is_an_item(self, link: str, list_path: str) -> bool:
        """Rather than another page or view of the list."""
        is_of_the_list = link.partition("?")[0].rstrip("/") == list_path and not urls.is_script(link)
        return not (is_of_the_list or self.list_ends.place(link)[1])

    def _is_new_orphan(self, found: Discovery) -> bool:
        """Most often it has been deleted."""
        if not found.found_by & FoundBy.LEDGER:
            return False
        standing = self._store.ledger.standing(found.url)
        return not (standing and standing.unlinked_since)

    def release_deferred(self) -> Counter[str]:
        """End the survey. Returns how many URLs each lane gains."""
        if self.plan is not Plan.LIMITED:
            return Counter()
        failing, head_start = self._store.get("failing_folders", ()), min(_FIRST_RECHECKS, self._max_pages // 10)
        lanes = self._store.queue.release_deferred(failing, (_RECHECK_STRIDE, _FAILING_STRIDE), head_start)
        if self._is_surveying:
            self._is_surveying, self._turns = False, count(self._store.queue.unvisited()[1] + 1)
        return lanes


def _plan(settings: Settings, store: Store, starts: Sequence[str], quick: bool) -> Plan:
    crawl, last = settings.crawl, store.get("last_run", {})
    if not store.ledger.has_pages():
        return Plan.FULL
    if quick and store.ledger.known(starts):
        return Plan.QUICK
    if not last or (not crawl.max_time and crawl.max_pages == MAX_PAGES and last["requested"] < MAX_PAGES):
        return Plan.FULL
    seconds = max(last["seconds"], last["requested"] * settings.fetch.delay)
    may_be_late = crawl.max_time and seconds > _SAFE_SHARE * crawl.max_time
    return Plan.LIMITED if may_be_late or not last["complete"] or last["requested"] >= crawl.max_pages else Plan.FULL


def failing_folders(store: Store) -> list[str]:
    """Those in which most of this run's requests failed. A limited run leaves all their pages for last."""
    failed = Counter(urls.folder(url) for url, reason in store.stage.outcomes() if reason in FAILURES)
    suspects = {folder for folder, failures in failed.items() if failures >= _LEAST_FAILING}
    folders = (urls.folder(url) for url, _ in store.stage.outcomes()) if suspects else ()
    asked = Counter(folder for folder in folders if folder in suspects)
    return sorted(folder for folder in suspects if failed[folder] > asked[folder] / 2)

"""For each URL, one question: request it, or take it from the ledger?

A full run requests everything. A run that will not finish within its limit first surveys the site: it requests the
start pages, the ends of lists and what is new on them, and follows the ledger's links for the rest. Then it spends what
is left on pages never seen and on the longest unchecked. A quick run only requests the ends of lists and what is new.
"""

from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto

from sitechart.core import urls
from sitechart.core.reasons import FAILURES
from sitechart.core.records import Discovery, FoundBy, Page, Visit
from sitechart.crawl.list_ends import ListEnds, neighbours
from sitechart.settings import Settings
from sitechart.settings.tables import MAX_PAGES
from sitechart.store.lifecycle import Store

_RECHECK_STRIDE, _FAILING_STRIDE = 8, 400  # ranks; so while pages are unseen, every eighth request is a recheck
_FIRST_RECHECKS = 3
_SAFE_SHARE = 1 / 3  # of max_time; a site that took longer may not be finished tonight
_LEAST_FAILING = 3


class Plan(Enum):
    FULL = auto()
    LIMITED = auto()
    QUICK = auto()


class Schedule:
    def __init__(self, settings: Settings, store: Store, plan: Plan) -> None:
        self._store, self._max_pages, self.plan = store, settings.crawl.max_pages, plan
        self.is_surveying = plan is Plan.LIMITED
        self._list_ends = ListEnds(store)
        self._urgent = self._list_ends.to_request() if plan is not Plan.FULL else set()
        self._urgent.update(store.get("to_retry", ()) if plan is Plan.QUICK else ())
        self._unseen_ahead = 0

    def places_to_look(self) -> list[Discovery]:
        """Besides the start URLs. Other runs come to the ends of lists by following links."""
        known = map(self._store.ledger.discovery, sorted(self._urgent)) if self.plan is Plan.QUICK else ()
        return [found._replace(found_by=min(found.found_by, FoundBy.SEED), is_named=True) for found in known if found]

    def is_urgent(self, found: Discovery) -> bool:
        """Whether a quick run, or a survey, requests it."""
        if not found.depth or found.url in self._urgent:
            return True
        if found.is_guess and found.is_pager:  # the page past the end of a list
            return found.found_on in self._urgent
        if found.found_by == FoundBy.LEDGER:  # one that has just lost its last link has most often been deleted
            standing = self._store.ledger.standing(found.url)
            return not (standing and standing.unlinked_since)
        is_called_for = self.plan is Plan.QUICK and (found.is_named or found.is_seeded)
        return is_called_for and not self._store.ledger.known([found.url])

    def hurry_what_is_new(self, found: Discovery, before: Visit | None, page: Page | None) -> set[str]:
        """Make a page's new links urgent. Returns the known URLs that are then worth a look too."""
        earlier, ledger = before.page if before else None, self._store.ledger
        is_watched = earlier or self.plan is Plan.QUICK or found.url in self._urgent
        if self.plan is Plan.FULL or not page or not is_watched:
            return set()
        gained, again = {*page.links, *page.guesses}, set()
        if earlier:
            gained.difference_update(earlier.links, earlier.guesses)
            # Such as the page past the end of a list, once there is one.
            again.update(ledger.wrong_guesses_among(set(page.links).difference(earlier.links)))
        unseen = gained - ledger.known(gained)
        # Under a limit, what a new page leads to takes its turn.
        if earlier or found.is_pager or self.plan is Plan.QUICK:
            self._urgent |= unseen
        if any(_is_an_item(link, found.url) for link in unseen.difference(page.pager)):
            self._list_ends.note_growth(found)
            again.update(neighbours(found.url, page.pager))
        self._urgent |= again
        return again

    def rank_of_next(self, count: int) -> float | None:
        """For links that have just been earned. After a survey, they take turns with the known pages."""
        if self.plan is not Plan.LIMITED or self.is_surveying:
            return None
        self._unseen_ahead += count
        return self._unseen_ahead - count

    def end_survey(self) -> Counter[str]:
        """Returns how many URLs each lane gains."""
        if not self.is_surveying:
            return Counter()
        self.is_surveying = False
        failing, head_start = self._store.get("failing_folders", ()), min(_FIRST_RECHECKS, self._max_pages // 10)
        return self._store.queue.release_deferred(failing, (_RECHECK_STRIDE, _FAILING_STRIDE), head_start)


def _is_an_item(link: str, url: str) -> bool:
    """Rather than a view of the list."""
    is_view = link.partition("?")[0] == url.partition("?")[0] and not urls.is_script(link)
    return urls.origin(link) == urls.origin(url) and not is_view


def plan_for(settings: Settings, store: Store, starts: Iterable[str], quick: bool) -> Plan:
    crawl, last = settings.crawl, store.get("last_run", {})
    if not store.ledger.has_pages():
        return Plan.FULL
    if quick and store.ledger.known(starts):
        return Plan.QUICK
    has_a_limit = crawl.max_time or crawl.max_pages != MAX_PAGES
    if not last or (not has_a_limit and last["requested"] < MAX_PAGES):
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

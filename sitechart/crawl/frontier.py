"""The queue of URLs: a lane for each host, and lanes for the browser, the ledger, and links that await a trial.

Levels overlap, so that no worker waits for the slowest page of a level. When a shorter or surer way to a
URL turns up later, its row is corrected and its links are followed again, so depth is still the shortest path.
"""

import time
from collections import Counter, deque
from collections.abc import Callable, Iterable

from sitechart.core import urls
from sitechart.core.lanes import BROWSER, HELD, LATER, LEDGER
from sitechart.core.reasons import Reason
from sitechart.core.records import Discovery, FoundBy, Novelty, Task, Visit
from sitechart.crawl.admission import Admission
from sitechart.store.lifecycle import Store
from sitechart.store.queue import Place, Progress, Queued

_KNOWN_URLS = 100_000  # kept in memory, in front of the database
_READ_AHEAD = 256  # rows, over all lanes
_SAVE_EVERY, _COMMIT_EVERY = 0.05, 0.5  # seconds
_UNKNOWN, _NOT_OURS = (2**62, 0), (0, 0)  # as a depth and the bits of FoundBy
_NO_CLICK_PATH = FoundBy.SEED | FoundBy.LEDGER


class Frontier:
    def __init__(self, store: Store, admission: Admission, resumes: bool) -> None:
        self.on_improved: Callable[[Discovery, Visit], None] = lambda *_: None
        self.on_saved: Callable[[list[int]], object] = lambda _: None
        self.waiting: Counter[str] = Counter()  # for each lane, the queued rows that no worker has
        self._store, self._queue, self._admission, self._resumes = store, store.queue, admission, resumes
        self._known: dict[str, tuple[int, int]] = {}
        self._offers: dict[str, Discovery] = {}
        self._visits: list[tuple[int, Visit]] = []
        self._done: list[int] = []
        self._deferred: list[int] = []
        self._active: dict[str, Queued] = {}  # read from the database, and waiting in memory or with a worker
        self._active_lanes: dict[str, str] = {}
        self._ready: dict[str, deque[str]] = {}
        self._saved_at = self._committed_at = time.monotonic()

    @property
    def has_unfollowed(self) -> bool:
        """Whether the ledger's links of some page are still to be followed."""
        return LEDGER in self.waiting

    # Putting in.

    def unknown(self, links: Iterable[str], depth: int, found_by: int) -> list[str]:
        """Those links that may give a shorter or a surer way. Menus repeat on every page, and end here."""
        known, surer = self._known.get, ~found_by
        return [url for url in links if (way := known(url, _UNKNOWN))[0] > depth or way[1] & surer]

    def offer(self, found: Discovery) -> None:
        if (url := self._admission.spelling(found.url)) is not found.url:
            found = found._replace(url=url)
        earlier = self._offers.get(url)
        self._offers[url] = _better(earlier, found) if earlier else found

    def requeue(self, wanted: Iterable[str], render_why: str = "", progress: Progress = Progress.DONE) -> int:
        """Queue those that have got as far as `progress`, for their hosts or the browser. Returns how many."""
        self.save()
        again = [found for found, reached, _ in self._queue.standing(wanted) if reached == progress]
        for found in again:
            self._move(found.url, Place(BROWSER if render_why else urls.host(found.url), -1, note=render_why))
        return len(again)

    def hurry(self, wanted: list[str]) -> None:
        """For URLs that have become urgent, if they were left to the ledger before."""
        if wanted:
            self.requeue(wanted, progress=Progress.DEFERRED)

    def release_held(self) -> None:
        """Put the links that were held back on trial, and queue or refuse each by its verdict."""
        self.save()
        if HELD not in self.waiting:
            return
        held = self._queue.take_out(HELD)
        del self.waiting[HELD]
        self._admission.decide(held)
        for found in held:
            self._known.pop(found.url, None)
            self.offer(found)
        self.save()

    def release_later(self) -> None:
        self.save()
        if self.waiting.pop(LATER, 0):
            self.waiting.update(self._queue.return_to_hosts(LATER))

    def release_deferred(self) -> None:
        self.save()
        self.waiting.update(self._admission.release_deferred())

    # Taking out.

    def take(self, lane: str) -> tuple[Queued, Task]:
        """The next URL of a lane that has some `waiting`."""
        ready = self._ready.get(lane) or self._read_ahead(lane)
        queued = self._active[ready.popleft()]
        self._count(lane, -1)
        url, is_render = queued.discovery.url, lane == BROWSER
        staged = self._store.stage.interrupted(url) if self._resumes and not is_render else None
        return queued, Task(url, queued.discovery.found_by, queued.before(), staged, queued.note if is_render else "")

    def discovery(self, url: str) -> Discovery:
        """The best way known to a URL that was taken."""
        return self._active[url].discovery

    def finish(self, visit: Visit, render_why: str = "") -> None:
        queued = self._let_go(visit.url)
        self._visits.append((queued.id, visit))
        if render_why:
            self._move(visit.url, Place(BROWSER, queued.discovery.depth, note=render_why))
        else:
            self._done.append(queued.id)

    def put_off(self, url: str) -> None:
        """Until `release_later`."""
        self._move(url, Place(LATER, self._let_go(url).discovery.depth))

    def defer(self, url: str) -> None:
        self._deferred.append(self._let_go(url).id)

    def refuse(self, url: str, reason: str, detail: str = "") -> None:
        """For a URL that was taken. A surer way to it queues it again."""
        self._let_go(url)
        self._move(url, Place("", 0, Progress.REFUSED, reason, detail))

    # Storing.

    def save_if_due(self, idle: bool) -> None:
        """Writing in batches is far cheaper, but workers that are `idle` should not wait for new links."""
        now = time.monotonic()
        if (idle and self._offers) or now - self._saved_at > _SAVE_EVERY:
            self.save()
        if now - self._committed_at > _COMMIT_EVERY:
            self.save()
            self._store.checkpoint()
            self._committed_at = now

    def save(self) -> None:
        self._saved_at = time.monotonic()
        done, deferred, self._done, self._deferred = self._done, self._deferred, [], []
        self.save_visits()
        self._queue.mark(deferred, Progress.DEFERRED)
        self._queue.mark(done, Progress.DONE)
        if done:
            self.on_saved(done)
        while self._offers:  # a correction makes further offers
            offers, self._offers = self._offers, {}
            self._admit(offers)

    def save_visits(self) -> None:
        self._store.stage.add(self._visits)
        self._visits = []

    def _let_go(self, url: str) -> Queued:
        del self._active_lanes[url]
        return self._active.pop(url)

    def _count(self, lane: str, change: int) -> None:
        self.waiting[lane] += change
        if self.waiting[lane] <= 0:
            del self.waiting[lane]

    def _move(self, url: str, place: Place) -> None:
        self._queue.move(url, place)
        self._note(url, place)

    def _note(self, url: str, place: Place) -> None:
        if place.progress == Progress.QUEUED:
            self.waiting[place.lane] += 1
        elif place.note == Reason.MAX_QUEUE:
            self._known.pop(url, None)  # there may be room when it is next found

    def _read_ahead(self, lane: str) -> deque[str]:
        self.save()
        taken = [self._active[url].id for url, its_lane in self._active_lanes.items() if its_lane == lane]
        count = max(_READ_AHEAD // max(len(self.waiting), 1), 4)
        found = self._queue.next_in(lane, taken, min(count, self._admission.most_read_ahead(lane)))
        for queued in found:
            self._active[queued.discovery.url], self._active_lanes[queued.discovery.url] = queued, lane
        self._ready[lane] = deque(queued.discovery.url for queued in found)
        return self._ready[lane]

    def _admit(self, offers: dict[str, Discovery]) -> None:
        if len(self._known) > _KNOWN_URLS:
            self._known.clear()
        for known, progress, note in self._queue.standing(offers):
            best = _better(known, offers.pop(known.url))
            self._known[best.url] = best.depth, best.found_by
            if best is not known or note == Reason.MAX_QUEUE:
                self._correct(known, best, progress)
        ours = []
        for found in offers.values():
            is_ours = found.url in self._admission.scope  # other sites' URLs are not worth storing
            self._known[found.url] = (found.depth, found.found_by) if is_ours else _NOT_OURS
            if is_ours:
                ours.append(found)
        placed = list(zip(ours, self._admission.places(ours, self.waiting.total()), strict=True))
        self._queue.add(placed)
        for found, place in placed:
            self._note(found.url, place)
        for found in self._admission.stand_ins():
            self.offer(found)

    def _correct(self, known: Discovery, best: Discovery, progress: int) -> None:
        url = best.url
        self._queue.improve(best)
        if url in self._active:
            self._active[url] = self._active[url]._replace(discovery=best)
        elif progress in (Progress.REFUSED, Progress.DEFERRED):
            self._move(url, self._admission.places([best], self.waiting.total())[0])
        elif progress == Progress.DONE:
            # Most often a fresh page merely proves to be an entry page, which changes nothing for its links.
            is_only_entry = (best.depth, best.found_by) == (known.depth, known.found_by & ~FoundBy.INSIDE)
            is_moot = is_only_entry and self._store.stage.novelty(url) > Novelty.STALE
            if not is_moot and (visit := self._store.stage.visit(url)):
                self.on_improved(best, visit)


def _better(known: Discovery, other: Discovery) -> Discovery:
    """The best of two ways to one URL; `known` itself if the other adds nothing."""
    found_by = known.found_by & other.found_by
    # A way from the start URL beats one from a seed or the ledger at any depth.
    is_nearer = (other.found_by & _NO_CLICK_PATH, other.depth) < (known.found_by & _NO_CLICK_PATH, known.depth)
    if is_nearer:
        return other._replace(found_by=found_by | other.found_by & _NO_CLICK_PATH)
    found_by |= known.found_by & _NO_CLICK_PATH if other.found_by & _NO_CLICK_PATH else 0
    if found_by == known.found_by:
        return known
    is_first_link = known.found_by & ~found_by & FoundBy.GUESS and other.depth == known.depth and not other.hops
    return (other if is_first_link else known)._replace(found_by=found_by)

"""The queue of URLs, with a lane for each host and one for the browser, and the credit of each group of links.

Levels overlap, so that no worker waits for the slowest page of a level. When a better way to a URL turns up later,
its row is corrected, so depth is still the shortest path.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable

from sitechart.core.reasons import FAILURES, Reason
from sitechart.core.records import BROWSER, Discovery, Visit
from sitechart.crawl.admission import Admission, lane_of
from sitechart.model.links import PutOff, Tally, luck
from sitechart.store.queue import Place, Progress, Queue, Queued, Row

_REMEMBERED_OFFERS = 100_000  # kept in memory, in front of the database
_NEVER = 2**62  # as a depth


class Frontier:
    def __init__(self, queue: Queue, admission: Admission) -> None:
        self._queue, self._admission = queue, admission
        self.tally = Tally()
        self.queued: Counter[str] = Counter()  # by lane
        self.offers: dict[str, Discovery] = {}  # until `admit`
        self._depths: dict[Discovery, dict[str, int]] = defaultdict(dict)  # of the offers so far, for each kind of way
        self._answered: list[tuple[int, int, int | None]] = []

    def __len__(self) -> int:
        """The URLs that will likely be requested, unless a limit comes first."""
        return self.queued.total() + self.tally.expected()

    # Putting in.

    def offer(self, found: Discovery) -> None:
        if found.url in self._admission.scope:  # other sites' URLs are not worth storing
            earlier = self.offers.get(found.url)
            self.offers[found.url] = _merged(earlier, found) if earlier else found

    def offer_links(self, links: Iterable[str], way: Discovery) -> None:
        """Menus repeat on every page, and end here."""
        depths, depth = self._depths[way._replace(depth=0, found_on="")], way.depth
        for url in [url for url in links if depths.get(url, _NEVER) > depth]:
            depths[url] = depth
            self.offer(Discovery(url, *way[1:]))

    def admit(self) -> list[Row]:
        """Take the offers through the gate. Returns the pages whose links now have a better way too."""
        offers, self.offers = self.offers, {}
        if self._admission.max_queue or sum(map(len, self._depths.values())) > _REMEMBERED_OFFERS:
            self._depths.clear()  # under max_queue, there may be room for a link when it is next found
        improved, undecided, followed = [], [], []
        for url, row in sorted(self._queue.rows(offers).items()):
            best = _merged(row.found, offers.pop(url))
            if best == row.found and row.note != Reason.MAX_QUEUE:
                continue
            improved.append(best)
            if row.worth is not None:
                followed += [row._replace(found=best)] if _inherited(best) != _inherited(row.found) else []
            elif row.progress in (Progress.WAITING, Progress.REFUSED, Progress.DEFERRED):
                self._count_out(row)
                undecided.append(best)
        self._queue.improve(improved)
        for found, place in self._placed(undecided):
            self._queue.move(found.url, place)
        self._queue.add((found, place, luck(found.url)) for found, place in self._placed(sorted(offers.values())))
        return followed

    def release(self, is_idle: bool) -> None:
        """Queue the links that their groups have earned."""
        for group, count in self.tally.spend(is_idle):
            self.queued += self._queue.release(group, count, self._admission.schedule.rank_of_next(count))

    def release_deferred(self) -> None:
        self.queued += self._admission.schedule.end_survey()

    def requeue(self, wanted: Collection[str], progress: Progress, render_why: str = "") -> None:
        """Queue those that stand at `progress`, for their hosts or the browser."""
        for url, row in sorted(self._queue.rows(wanted).items()):
            if row.progress == progress:
                self._count_out(row)
                lane = BROWSER if render_why else lane_of(url)
                self._queue.move(url, Place(Progress.QUEUED, lane, -1, row.grp, render_why))
                self.queued[lane] += 1

    def _placed(self, offers: list[Discovery]) -> list[tuple[Discovery, Place]]:
        if not offers:
            return []
        places = self._admission.places(offers, self.tally, self.queued.total() + self.tally.waiting)
        for place in places:
            self.tally.accounts[place.grp].waiting += place.progress == Progress.WAITING
        self.queued.update(place.lane for place in places if place.progress == Progress.QUEUED)
        return list(zip(offers, places, strict=True))

    def _count_out(self, row: Row) -> None:
        self.tally.accounts[row.grp].waiting -= row.progress == Progress.WAITING

    # Taking out.

    def take(self, lane: str, count: int) -> list[Queued]:
        taken = self._queue.take(lane, count) if count else []
        self.queued -= Counter({lane: len(taken)})
        return taken

    def finish(self, row: Row, progress: int, worth: int | None, render_why: str = "") -> None:
        """It takes effect with `save`."""
        if worth and worth != row.worth:
            self.tally.earn(row.grp, worth)
        if render_why:
            progress = Progress.QUEUED
            self._queue.move(row.found.url, Place(progress, BROWSER, row.found.depth, row.grp, render_why))
            self.queued[BROWSER] += 1
        self._answered.append((row.id, progress, worth))

    def refund_if_failed(self, row: Row, visit: Visit) -> None:
        """A request that failed, or was not sent, says nothing of those like it."""
        if (visit.reason in FAILURES or visit.reason == Reason.ROBOTS) and not row.found.is_guess:
            self.tally.refund(row.grp)

    def save(self) -> None:
        self._queue.finish(self._answered)
        self._answered = []

    def put_off_the_rest(self) -> list[PutOff]:
        """At the end of the crawl, for the groups that have spent all their requests."""
        undecided = self._queue.unanswered_groups()
        return [
            PutOff(number, account.group, account.waiting, self._queue.put_off(number, account.group.pattern))
            for number, account in enumerate(self.tally.accounts)
            if account.waiting and account.credit <= 0 and number not in undecided
        ]


def _merged(known: Discovery, other: Discovery) -> Discovery:
    """The better of two ways to one URL, with what either has shown. One from a useful page beats a nearer one."""
    better = min(known, other, key=lambda way: (way.found_by, way.detour > 0, way.depth, way.is_guess))
    return better._replace(
        depth=min(way.depth for way in (known, other) if way.found_by == better.found_by),
        detour=min(known.detour, other.detour),
        is_guess=known.is_guess and other.is_guess,
        is_scripted=known.is_scripted and other.is_scripted,
        is_pager=known.is_pager or other.is_pager,
        is_new=known.is_new or other.is_new,
        is_seeded=known.is_seeded or other.is_seeded,
        is_named=known.is_named or other.is_named,
    )


def _inherited(found: Discovery) -> tuple[int, ...]:
    return found.found_by, found.depth, found.detour, found.is_scripted, found.is_guess

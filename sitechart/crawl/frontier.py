"""The queue of URLs, in SQLite: a lane for each host, one for the browser, and one for links that await a trial.

Levels overlap, so that no worker waits for the slowest page of a level. When a shorter or surer way to a
URL turns up later, its row is corrected and its links are followed again, so depth is still the shortest path.
"""

import json
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sitechart.core import urls
from sitechart.core.hooks import Scheduler
from sitechart.core.reasons import Reason
from sitechart.core.records import Discovery, FoundBy, Novelty, Task, Visit
from sitechart.crawl.scope import Scope
from sitechart.crawl.spellings import Rivals, needed_after_all
from sitechart.crawl.trials import Trials
from sitechart.store import rows
from sitechart.store.state import AMONG, DISCOVERY_COLUMNS, VISIT_COLUMNS, VISITS, Stage, State

BROWSER, HELD = "(browser)", "(held)"  # the lanes that are no hosts

_KNOWN_URLS = 100_000  # kept in memory, in front of the database
_READ_AHEAD = 256  # rows, over all lanes
_SAVE_EVERY, _COMMIT_EVERY = 0.05, 0.5  # seconds
_DOUBT_BITS = 8
_UNKNOWN = 1 << 62


@dataclass(slots=True)
class _Active:
    """A queued row that has been read, and is waiting in memory or is with a worker."""

    id: int
    lead: Discovery
    lane: str
    note: str
    novelty: int
    memory: Sequence[Any]


class Frontier:
    def __init__(
        self, state: State, scope: Scope, trials: Trials, max_queue: int | None, scheduler: Scheduler | None
    ) -> None:
        self.on_improved: Callable[[Discovery, Visit, int], None] = lambda *_: None
        self.on_saved: Callable[[list[int]], object] = lambda _: None
        self._state, self._db = state, state.db
        self._scope, self._trials = scope, trials
        self._max_queue = max_queue
        self._scheduler = scheduler
        self._known: dict[str, int] = {}  # URL to depth and doubts
        self._offers: dict[str, Discovery] = {}
        self._visits: list[tuple[object, ...]] = []
        self._done: list[int] = []
        self._active: dict[str, _Active] = {}
        self._ready: dict[str, deque[str]] = {}
        self._saved_at = self._committed_at = time.monotonic()
        # For each lane, the queued rows that no worker has.
        self.waiting = Counter(dict(self._db.execute("SELECT lane, count(*) FROM urls WHERE stage = 0 GROUP BY lane")))

    def unknown(self, links: Iterable[str], depth: int, doubts: int) -> list[str]:
        """Those links that may tell something new. Menus repeat on every page, and end here."""
        get, cleared = self._known.get, ~doubts & ((1 << _DOUBT_BITS) - 1)
        return [url for url in links if (known := get(url, _UNKNOWN)) >> _DOUBT_BITS > depth or known & cleared]

    def offer(self, lead: Discovery) -> None:
        if (url := self._trials.sessions.strip(lead.url)) is not lead.url:  # it was read before that was known
            lead = lead._replace(url=url)
        earlier = self._offers.get(lead.url)
        self._offers[lead.url] = _better(earlier, lead) if earlier else lead

    def take(self, lane: str) -> tuple[Discovery, Task]:
        """The next URL of a lane that has some `waiting`."""
        ready = self._ready.get(lane) or self._read_ahead(lane)
        active = self._active[ready.popleft()]
        self._count(lane, -1)
        before = rows.unpack(active.memory)._replace(url=active.lead.url) if active.memory[0] else None
        return active.lead, Task(active.lead.url, active.lead.doubts, before, active.note if lane == BROWSER else "")

    def standing(self, url: str) -> tuple[Discovery, int]:
        """The best way known to a URL that was taken, and its novelty before rendering."""
        return self._active[url].lead, self._active[url].novelty

    def finish(self, visit: Visit, novelty: int, render_why: str = "") -> None:
        active = self._active.pop(visit.url)
        self._visits.append((active.id, novelty, bool(active.lead.doubts & FoundBy.SEEDED), 0, *rows.pack(visit)))
        if render_why:
            self._db.execute("UPDATE urls SET lane = ?, note = ? WHERE id = ?", (BROWSER, render_why, active.id))
            self._count(BROWSER, 1)
        else:
            self._done.append(active.id)

    def refuse(self, url: str, reason: Reason) -> None:
        """For a URL that was taken. A surer way to it queues it again."""
        update = "UPDATE urls SET stage = ?, note = ? WHERE id = ?"
        self._db.execute(update, (Stage.REFUSED, reason, self._active.pop(url).id))

    def requeue(self, wanted: Iterable[str], render_why: str = "") -> int:
        """Queue URLs that are done, for their hosts or for the browser. Returns how many there were."""
        self.save()
        count = 0
        for url in wanted:
            lane = BROWSER if render_why else urls.host(url)
            update = f"UPDATE urls SET stage = 0, lane = ?, note = ? WHERE url = ? AND stage = {Stage.DONE}"
            if self._db.execute(update, (lane, render_why, url)).rowcount:
                self._count(lane, 1)
                count += 1
        return count

    def release_held(self) -> None:
        """Put the links that were held back on trial, and queue or refuse each by its verdict."""
        self.save()
        query = f"SELECT {DISCOVERY_COLUMNS} FROM urls u WHERE stage = 0 AND lane = ?"
        held = list(map(Discovery._make, self._db.execute(query, (HELD,))))
        self._trials.decide(held)
        self._db.execute("DELETE FROM urls WHERE stage = 0 AND lane = ?", (HELD,))
        del self.waiting[HELD]
        for lead in held:
            self._known.pop(lead.url, None)
            self.offer(lead)
            for column in ("redirect", "refresh", "canonical") if lead.hops else ():
                update = f"UPDATE visits SET {column} = ? WHERE url = ? AND {column} = ?"
                self._db.execute(update, (self._trials.sessions.strip(lead.url), lead.found_on, lead.url))
        self.save()

    def requeue_twins(self) -> None:
        for url in needed_after_all(self._state):
            self._db.execute("UPDATE urls SET stage = 0, note = '', detail = '' WHERE url = ?", (url,))
            self._count(urls.host(url), 1)

    def unvisited(self) -> tuple[int, int]:
        """How many URLs are still queued, and how many `max_queue` kept out."""
        count = f"SELECT count(*) FROM urls WHERE NOT doubts & {FoundBy.CANARY} AND "
        queued = self._state.value(count + "stage = 0")
        return queued, self._state.value(count + "note = ?", Reason.MAX_QUEUE) if self._max_queue else 0

    def save_if_due(self, idle: bool) -> None:
        """Writing in batches is far cheaper, but workers that are `idle` should not wait for new links."""
        now = time.monotonic()
        if (idle and self._offers) or now - self._saved_at > _SAVE_EVERY:
            self.save()
        if now - self._committed_at > _COMMIT_EVERY:
            self.save()
            self._db.commit()
            self._committed_at = now

    def save(self) -> None:
        self._saved_at = time.monotonic()
        visits, done, self._visits, self._done = self._visits, self._done, [], []
        self._state.insert(VISITS, visits)
        if done:
            self._db.execute(f"UPDATE urls SET stage = {Stage.DONE} WHERE id {AMONG}", (json.dumps(done),))
            self.on_saved(done)
        while self._offers:  # a correction makes further offers
            offers, self._offers = self._offers, {}
            self._admit(offers)

    def _count(self, lane: str, change: int) -> None:
        self.waiting[lane] += change
        if self.waiting[lane] <= 0:
            del self.waiting[lane]

    def _read_ahead(self, lane: str) -> deque[str]:
        self.save()
        taken = [active.id for active in self._active.values() if active.lane == lane]
        size = 1 if self._scheduler or lane == BROWSER else max(_READ_AHEAD // max(len(self.waiting), 1), 4)
        found = self._db.execute(
            f"SELECT u.id, {DISCOVERY_COLUMNS}, u.note, (SELECT novelty FROM visits WHERE id = u.id), {VISIT_COLUMNS}"
            " FROM urls u LEFT JOIN memory v ON v.url = iif(u.key IS NULL, u.url,"
            " ifnull((SELECT url FROM memory WHERE url = u.url), u.key))"
            f" WHERE stage = 0 AND lane = ? AND u.id NOT {AMONG} ORDER BY rank, u.id LIMIT ?",
            (lane, json.dumps(taken), size),
        ).fetchall()
        for row in found:
            novelty = row[7] if lane == BROWSER and row[7] else Novelty.DUD
            self._active[row[1]] = _Active(row[0], Discovery(*row[1:6]), lane, row[6], novelty, row[8:])
        self._ready[lane] = deque(row[1] for row in found)
        return self._ready[lane]

    def _admit(self, offers: dict[str, Discovery]) -> None:
        if len(self._known) > _KNOWN_URLS:
            self._known.clear()
        stored = self._state.value(
            f"SELECT json_group_array(json_array({DISCOVERY_COLUMNS}, stage, note)) FROM urls u WHERE url {AMONG}",
            json.dumps(list(offers)),
        )
        for *values, stage, note in json.loads(stored):
            known = Discovery(*values)
            lead = _better(known, offers.pop(known.url))
            self._known[lead.url] = lead.depth << _DOUBT_BITS | lead.doubts
            if lead is not known or note == Reason.MAX_QUEUE:
                self._correct(known, lead, stage)
        fresh = []
        rivals = Rivals(self._state, offers.values())
        for lead in offers.values():
            if lead.url in self._scope:
                self._known[lead.url] = lead.depth << _DOUBT_BITS | lead.doubts
                key = urls.key(lead.url)
                fresh.append((None, *lead, *self._placed(lead, rivals), None if key == lead.url else key))
            else:
                self._known[lead.url] = 0  # other sites' URLs are not worth storing
        self._state.insert("urls", fresh)

    def _placed(self, lead: Discovery, rivals: Rivals) -> tuple[str, float, int, str, str]:
        """The lane, rank, stage, note and detail for a URL that is up for admission."""
        refusal = self._scope.refusal(lead)
        if not refusal and self._max_queue and self.waiting.total() >= self._max_queue and lead.depth:
            refusal = Reason.MAX_QUEUE, ""
            del self._known[lead.url]  # there may be room when it is next found
        lane = urls.host(lead.url)
        if not refusal and "?" in lead.url and lead.url not in self._scope.starts:
            if self._trials.is_undecided(lead.url):
                lane = lane if self._state.remembers(lead.url) else HELD
            elif self._trials.is_tool(lead) and not self._state.remembers(lead.url):
                refusal = Reason.ACTION, ""
        if not refusal and (twin := rivals.better_than(lead)):
            refusal = Reason.TWIN, twin
        if refusal:
            return lane, lead.depth, Stage.REFUSED.value, *refusal
        self.waiting[lane] += 1
        return lane, self._scheduler(lead.url, lead.depth) if self._scheduler else lead.depth, 0, "", ""

    def _correct(self, known: Discovery, lead: Discovery, stage: int) -> None:
        url = lead.url
        self._db.execute(
            "UPDATE urls SET depth = ?, doubts = ?, found_on = ?, hops = ? WHERE url = ?", (*lead[1:], url)
        )
        if stage == Stage.REFUSED:
            update = "UPDATE urls SET lane = ?, rank = ?, stage = ?, note = ?, detail = ? WHERE url = ?"
            self._db.execute(update, (*self._placed(lead, Rivals(self._state, [lead])), url))
        elif url in self._active:
            self._active[url].lead = lead
        elif stage == Stage.DONE:
            novelty = self._state.value("SELECT novelty FROM visits WHERE url = ?", url)
            # Most often a fresh page merely proves to be an entry page, which changes nothing for its links.
            is_moot = novelty > Novelty.STALE and (lead.depth, lead.doubts) == (
                known.depth,
                known.doubts & ~FoundBy.INSIDE,
            )
            if not is_moot and (visit := self._state.visit(url)):
                self.on_improved(lead, visit, novelty)


def _better(known: Discovery, other: Discovery) -> Discovery:
    """The best of two ways to one URL; `known` itself if the other adds nothing."""
    doubts = known.doubts & other.doubts
    # A seed sitemap is no click path, so a way from the start URL beats it at any depth.
    is_nearer = (other.doubts & FoundBy.SEEDED, other.depth) < (known.doubts & FoundBy.SEEDED, known.depth)
    if is_nearer:
        return other._replace(doubts=doubts)
    if doubts == known.doubts:
        return known
    is_first_link = known.doubts & ~doubts & FoundBy.GUESS and other.depth == known.depth and not other.hops
    return (other if is_first_link else known)._replace(doubts=doubts)

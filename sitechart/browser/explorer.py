"""One rendering: load the page, let it settle, and take step after step to bring out what it holds back."""

import math
import re
import time
from collections.abc import Callable
from dataclasses import dataclass

from sitechart.browser.capture import Capture, Link
from sitechart.browser.devtools import Message
from sitechart.browser.early_stop import EarlyStop
from sitechart.browser.tab import Tab
from sitechart.browser.traffic import Allowed
from sitechart.core import urls
from sitechart.core.errors import BrowserError
from sitechart.settings import Settings

_BUSY_PATIENCE = 5.0  # seconds that a page with a spinner, or nothing, on it gets for its timers
_MOST_FRUITLESS_STEPS = 300  # in a row; a pager of cards gives no link at all
_SHORT_TIMER = 0.15  # seconds; it is always waited for
_MOST_LINKS_AT_ONCE, _STEPS_TO_RESUME = 2500, 6
_HAND_OVER_EVERY = 1.0  # seconds
_DATE = re.compile(r"[0-9]{4}[-/][01]?[0-9](?:[-/][0-3]?[0-9])?")


@dataclass
class Explorer:
    tab: Tab
    capture: Capture
    settings: Settings
    is_ours: Callable[[str], bool]
    early_stop: EarlyStop | None
    hand_over: Callable[[str, list[Link]], None] | None  # takes the robots tags, and links before the end

    def __post_init__(self) -> None:
        self._traffic, self._limits = self.capture.traffic, self.settings.browser
        self.steps = 0  # since the page was loaded
        self.cards: dict[int, list[str]] = {}  # the sorts that appeared, by the steps that lead to them
        self.selects: list[str] = []
        self._last_kind, self._gained = "", False
        self._is_replay = False
        self._hrefs: set[int] = set()
        self._shed_at: float = _MOST_LINKS_AT_ONCE

    def explore(self) -> None:
        capture, traffic, url = self.capture, self._traffic, self._traffic.document.url
        landed = self._load()
        if url in traffic.navigations:  # it reloads itself, as after setting a cookie
            landed = self._load()
        elsewhere = [each for each in traffic.navigations if each != url]
        # An app that only tidies its query, or a slash at the end, is still showing this page.
        if elsewhere or landed.partition("?")[0].rstrip("/") != url.partition("?")[0].rstrip("/"):
            capture.redirect = elsewhere[-1] if elsewhere else landed
        else:
            self._expand()
        survey = self.tab.run("survey", self.settings.fetch.max_bytes)
        capture.html = capture.html or survey["html"]
        traffic.batches.stop()
        if not capture.redirect:
            capture.left_alone, capture.routes = survey["leftAlone"], survey["routes"]
            capture.sockets, capture.is_busy, capture.is_late = survey["sockets"], survey["isBusy"], survey["isLate"]
            self.cards[self.steps], self.selects = survey["cards"], survey["selects"]

    def go_back_to(self, steps: int, reloads: bool) -> bool:
        """Bring the page to where it was after so many steps, with the answers that it got then."""
        self._is_replay = True
        if reloads:
            self.tab.forget_cookies()
            self._load()
        while self.steps < steps:
            if not self._step():
                return False
        return True

    def _load(self) -> str:
        self._traffic.is_served, self.steps, self._last_kind, self._gained = False, 0, "", False
        self.tab.navigate(self._traffic.document.url)
        seen = self.settle("timers", is_load=True, longest_timer=_SHORT_TIMER)
        timers = ", ".join(f"{seconds:g} s" for seconds in sorted(seen["timers"]) if seconds < self._limits.settle)
        if self._is_replay:
            seen = self.settle("timers") if self.capture.gains.get(("wait", timers)) else seen
        elif timers:
            seen = self._wait_for_timers(timers, seen["address"])
        return urls.resolve(seen["address"]) or self._traffic.document.url

    def _wait_for_timers(self, label: str, address: str) -> Message:
        """What they bring is noted, so that a replay waits only for those that matter."""
        capture, before = self.capture, (self.tab.run("gist"), address, len(self._traffic.navigations))
        known = len(capture.links)
        seen = self.settle("timers", is_load=True)
        gained = [href for href, _ in capture.links[known:]]
        if not gained and before != (self.tab.run("gist"), seen["address"], len(self._traffic.navigations)):
            gained = [address]
        capture.add_step("wait", label, gained)
        return seen

    def _expand(self) -> None:
        capture, early_stop = self.capture, self.early_stop
        if early_stop:
            early_stop.has_seen_enough(href for href, _ in capture.links)
        fruit: set[int] = set()  # a calendar's links are new only in their dates
        fruitless = handed = 0
        timer_waits = capture.steps.total()
        handed_at = time.monotonic()
        while capture.steps.total() - timer_waits < self._limits.max_expansions and fruitless < _MOST_FRUITLESS_STEPS:
            known, known_fruit = len(capture.links), len(fruit)
            if not (step := self._step()):
                return
            if step["kind"] in ("more", "scroll") and len(capture.links) > known:
                self._traffic.batches.add_step(list(self._traffic.exchanges))
                self._shed_rows()
            gained = [href for href, _ in capture.links[known:]]
            capture.add_step(step["kind"], step["label"], gained)
            fruit.update(hash(_DATE.sub("", href)) for href in gained if self.is_ours(href))
            fruitless = 0 if len(fruit) > known_fruit else fruitless + 1
            if gained and early_stop and early_stop.has_seen_enough(gained):
                capture.is_partial = True
                return
            if self.hand_over and time.monotonic() > handed_at + _HAND_OVER_EVERY:
                self.hand_over(self.tab.run("robotsTags"), capture.links[handed:])
                handed, handed_at = len(capture.links), time.monotonic()
        capture.capped = self.steps > 0 and not fruitless

    def _shed_rows(self) -> None:
        """Load a page anew whose list has grown long. If it will not go on from there, take it back the long way."""
        capture, batches, steps = self.capture, self._traffic.batches, self.steps
        if len(capture.links) < self._shed_at or not batches.can_resume:
            return
        has_worked, known = bool(capture.html), len(capture.links)
        capture.html = capture.html or self.tab.run("survey", self.settings.fetch.max_bytes)["html"]
        batches.stop()
        self.go_back_to(0, reloads=True)
        self._is_replay = False
        batches.resume()
        for _ in range(_STEPS_TO_RESUME):
            if not self._step() or len(capture.links) > known:
                break
        if len(capture.links) > known:
            batches.add_step(list(self._traffic.exchanges))
        elif not has_worked:
            batches.stop()
            self.go_back_to(steps, reloads=True)
            self._is_replay, self._shed_at = False, math.inf
        self._shed_at = max(self._shed_at, len(capture.links) + _MOST_LINKS_AT_ONCE)

    def _step(self) -> Message | None:
        if not (step := self._choose()):
            return None
        if not self._is_replay:
            self._traffic.next_step(Allowed(step.get("allows", self._traffic.allowed)))
            self.cards[self.steps] = step.get("cards", [])
        if "allows" in step:
            self.tab.run("press")
        self.steps, self._last_kind = self.steps + 1, step["kind"]
        self._gained = self.settle("links" if step["kind"] == "more" else "quiet")["gained"]
        return step

    def _choose(self) -> Message | None:
        """A step that has given links was not waited out. That is made up for before anything else is concluded."""
        was_hasty = self._gained and self._last_kind == "more"
        step: Message | None = self.tab.run("again") if was_hasty else None
        if was_hasty and not step:
            self.settle("timers")
        step = step or self.tab.run("advance", self._gained)
        if not step and self._gained and not was_hasty:  # a timer may yet bring the control back
            step = self.tab.run("advance", self.settle("timers")["gained"])
        return step

    def settle(self, enough: str, is_load: bool = False, longest_timer: float = math.inf) -> Message:
        """Collect links until the page is at rest, or has had its time. Returns its last report."""
        traffic, settle, began = self._traffic, self._limits.settle, time.monotonic()
        patience = _BUSY_PATIENCE if is_load else 0
        wanted = {"settle": min(settle, longest_timer), "patience": patience, "enough": enough, "hasLinks": False}
        while True:
            started, is_careful = traffic.started, traffic.may_hide_work
            seen: Message = self.tab.run("watch", wanted | {"assets": traffic.take_assets(), "isCareful": is_careful})
            traffic.note_loaded(seen["loaded"])
            seen["gained"] = wanted["hasLinks"] = wanted["hasLinks"] or bool(seen["links"])
            if not self._is_replay:
                self.capture.links += [link for link in seen["links"] if hash(link[0]) not in self._hrefs]
                self._hrefs.update(hash(href) for href, _ in seen["links"])
                self.capture.thrown = seen["thrown"]
            is_hasty = enough == "links" and seen["gained"]
            is_sure = not traffic.may_hide_work or (is_careful and traffic.started == started) or is_hasty
            if seen["atRest"] and is_sure and traffic.is_idle:
                return seen
            waited = time.monotonic() - max(began, traffic.answered_at)
            if traffic.awaited:  # the clock stands still, and waiting for the host's pace is no lack of progress
                if waited > self._limits.timeout + 5 * traffic.interval:
                    raise BrowserError(f"its requests gave no answer in {self._limits.timeout:g} s")
            elif waited > max(settle, patience if seen["busy"] else 0):
                return seen
            if seen["atRest"]:  # so it waits for a request that the page cannot see
                traffic.wait_until_idle()

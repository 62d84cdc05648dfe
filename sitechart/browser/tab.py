"""One Chrome with one tab: load a page, let it settle, expand it, and take what it shows."""

import json
import time
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sitechart.browser.chrome import START_TIMEOUT, Chrome
from sitechart.browser.devtools import BrowserError, DevTools, Message
from sitechart.browser.lookout import Lookout
from sitechart.browser.sources import Sources
from sitechart.browser.traffic import Traffic
from sitechart.core import urls
from sitechart.core.errors import BrowserMissing
from sitechart.core.records import Reply
from sitechart.html import controls
from sitechart.settings import Settings

_SCRIPTS = ("settle.js", "scroll.js", "expand.js", "cards.js")  # they share one scope
_PAGES_PER_BROWSER = 500
# Past either, the next page gets a new browser. Of a Grid's, only the heap is known.
_MAX_MEMORY, _MAX_HEAP = 250_000_000, 150_000_000
_BLANK_PATIENCE = 5.0  # seconds that a page with nothing on it gets for its timers


@dataclass
class Capture:
    """What was seen of a page, up to the end or up to `error`."""

    traffic: Traffic
    lookout: Lookout | None
    html: str = ""
    links: list[tuple[str, str]] = field(default_factory=list)  # href and rel, as they appeared
    routes: list[str] = field(default_factory=list)  # where clicks would have led
    redirect: str = ""
    clicked_more: bool = False
    expanded: bool = False
    capped: bool = False
    is_partial: bool = False  # the lookout had seen enough
    left_alone: str = ""  # a selector
    thrown: str = ""  # the first error that its scripts did not catch
    error: str = ""


class Tab:
    """Used by one thread at a time, but for `close`."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings.browser
        self._user_agent = settings.fetch.user_agent
        self._max_bytes = settings.fetch.max_bytes
        self._chrome = Chrome(settings.browser)
        self._devtools: DevTools | None = None
        self._traffic: Traffic | None = None
        self._frame = self._session = ""
        self._pages = 0

    def close(self) -> None:
        if self._devtools:
            self._devtools.close()
        self._chrome.close()

    def capture(self, document: Reply, sources: Sources, pool: Executor, lookout: Lookout | None) -> Capture:
        """Whatever goes wrong costs this page at most, since the next one gets a new browser."""
        try:
            devtools = self._healthy() or self._start()
        except BrowserError as error:
            raise BrowserMissing(str(error), self._settings.remote_url) from error
        self._traffic = traffic = Traffic(document, self._frame, devtools, sources, pool)
        capture = Capture(traffic, lookout)
        self._pages += 1
        try:
            self._call("Network.clearBrowserCookies", {})
            self._call("Emulation.setScriptExecutionDisabled", {"value": False})
            self._explore(document.url, capture)
            self._run("leave")
            self._call("Emulation.setScriptExecutionDisabled", {"value": True})  # or it would run until the next page
        except BrowserError as error:
            capture.error = str(error)
            self._pages = _PAGES_PER_BROWSER
            self.close()
        traffic.is_over = True
        return capture

    def _healthy(self) -> DevTools | None:
        if not self._devtools or self._pages >= _PAGES_PER_BROWSER or self._chrome.memory() > _MAX_MEMORY:
            return None
        try:
            heap = self._devtools.call("Runtime.getHeapUsage", {}, 2, self._session)
        except BrowserError:
            return None
        return self._devtools if heap["usedSize"] + heap.get("embedderHeapUsedSize", 0) < _MAX_HEAP else None

    def _start(self) -> DevTools:
        self.close()
        self._chrome.start()
        self._pages, self._traffic = 0, None
        devtools = self._devtools = DevTools(self._chrome.devtools_url, self._on_event)
        devtools.call("Fetch.enable", {"patterns": [{"urlPattern": "*"}]}, START_TIMEOUT)
        devtools.send("Browser.setDownloadBehavior", {"behavior": "deny"})
        targets = devtools.call("Target.getTargets", {}, START_TIMEOUT)["targetInfos"]
        self._frame = next(target["targetId"] for target in targets if target["type"] == "page")
        attach = {"targetId": self._frame, "flatten": True}
        self._session = devtools.call("Target.attachToTarget", attach, START_TIMEOUT)["sessionId"]
        commands: dict[str, Message] = {
            "Page.enable": {},
            "Emulation.setUserAgentOverride": {"userAgent": f"Mozilla/5.0 (compatible; {self._user_agent})"},
            "Emulation.setFocusEmulationEnabled": {"enabled": True},
            "Page.addScriptToEvaluateOnNewDocument": {"source": self._script()},
        }
        for method, params in commands.items():
            devtools.call(method, params, START_TIMEOUT, self._session)
        return devtools

    def _script(self) -> str:
        config = {"rules": controls.RULES, "selectors": self._settings.more_selectors}
        code = "\n".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in _SCRIPTS)
        return f"if (window === top) ((config) => {{ 'use strict';\n{code}\n}})({json.dumps(config)});"

    def _on_event(self, method: str, event: Message) -> None:
        if not (devtools := self._devtools):
            return
        if method == "Fetch.requestPaused":
            self._traffic.on_request(event) if self._traffic else Traffic.refuse(event, devtools)
        elif method == "Page.javascriptDialogOpening":
            accept = event["type"] == "beforeunload"
            devtools.send("Page.handleJavaScriptDialog", {"accept": accept}, self._session)
        elif method == "Inspector.targetCrashed":
            devtools.abandon("the tab crashed")

    def _call(self, method: str, params: Message) -> Message:
        if not self._devtools:
            raise BrowserError("Chrome has gone")
        return self._devtools.call(method, params, self._settings.timeout, self._session)

    def _run(self, function: str, *arguments: object) -> Any:
        """Call a function of the injected scripts."""
        expression = f"__sitechart.{function}(...{json.dumps(arguments)})"
        answer = self._call("Runtime.evaluate", {"expression": expression, "awaitPromise": True, "returnByValue": True})
        if "exceptionDetails" in answer:
            raise BrowserError(answer["result"].get("description", "a script failed").partition("\n")[0])
        return answer["result"].get("value")

    def _explore(self, url: str, capture: Capture) -> None:
        traffic = capture.traffic
        landed = self._load(url, capture)
        if url in traffic.navigations:  # it reloads itself, as after setting a cookie
            traffic.is_served = False
            landed = self._load(url, capture)
        elsewhere = [each for each in traffic.navigations if each != url]
        # An app that only tidies its query, or a slash at the end, is still showing this page.
        if elsewhere or landed.partition("?")[0].rstrip("/") != url.partition("?")[0].rstrip("/"):
            capture.redirect = elsewhere[-1] if elsewhere else landed
        else:
            self._expand(capture)
            capture.left_alone = self._run("leftAlone")
        capture.html = self._run("snapshot", self._max_bytes)
        if not capture.redirect:
            traffic.is_sealed = True
            while self._run("clickCards"):
                self._settle(capture, waits_for_timers=False)
            if self._run("openAll"):
                self._settle(capture, waits_for_timers=False)
            capture.routes = self._run("routes") + traffic.navigations

    def _load(self, url: str, capture: Capture) -> str:
        if problem := self._call("Page.navigate", {"url": url}).get("errorText"):
            raise BrowserError(problem)
        return urls.resolve(self._settle(capture, is_load=True)["address"]) or url

    def _expand(self, capture: Capture) -> None:
        gained = has_timers = False
        if capture.lookout:
            capture.lookout.has_seen_enough(href for href, _ in capture.links)
        for _ in range(self._settings.max_expansions):
            capture.traffic.next_step()
            action = self._run("advance", gained)
            if not action and not has_timers:  # a timer may yet bring the control back
                return
            known = len(capture.links)
            seen = self._settle(capture)
            gained = len(capture.links) > known
            has_timers = gained and seen["timers"]
            capture.clicked_more |= action == "more"
            capture.expanded |= action == "more" and gained
            if (
                gained
                and capture.lookout
                and capture.lookout.has_seen_enough(href for href, _ in capture.links[known:])
            ):
                capture.is_partial = True
                return
        capture.capped = gained

    def _settle(self, capture: Capture, is_load: bool = False, waits_for_timers: bool = True) -> Message:
        """Collect links until the page is at rest, or has had its time. Returns its last report."""
        traffic, known = capture.traffic, len(capture.links)
        began = time.monotonic()
        while True:
            started = traffic.started
            seen: Message = self._run("watch", self._settings.settle, _BLANK_PATIENCE if is_load else 0)
            capture.links += seen["links"]
            capture.thrown = seen["thrown"]
            # A click that has given links need not wait for timers; the last step will.
            timers_matter = waits_for_timers and (is_load or len(capture.links) == known)
            is_quiet = seen["quiet"] and not (seen["timers"] and timers_matter)
            if is_quiet and not traffic.in_flight and traffic.started == started:
                return seen
            waited = time.monotonic() - max(began, traffic.answered_at)
            if traffic.awaited:  # the clock stands still, and waiting for the host's pace is no lack of progress
                if waited > self._settings.timeout + 5 * traffic.interval:
                    raise BrowserError(f"its requests gave no answer in {self._settings.timeout:g} s")
            elif waited > max(self._settings.settle, _BLANK_PATIENCE if is_load and seen["blank"] else 0):
                return seen

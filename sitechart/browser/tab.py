"""One Chrome with one tab, in which the injected scripts can be called."""

import json
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from sitechart.browser.chrome import START_TIMEOUT, Chrome
from sitechart.browser.devtools import DevTools, Message
from sitechart.browser.traffic import MARKER, Traffic
from sitechart.core.errors import BrowserError, BrowserMissing
from sitechart.html import controls
from sitechart.settings import Settings

_SCRIPTS = ("page.js", "links.js", "settle.js", "scroll.js", "controls.js", "cards.js", "expand.js")  # in one scope
_PAGES_PER_BROWSER = 500
# Past either, the next page gets a new browser. Of a Grid's, only the heap is known.
_MAX_MEMORY, _MAX_HEAP = 250_000_000, 150_000_000
_WEIGH_EVERY = 0.5  # seconds
_VIEWPORT = {
    "width": 1366,
    "height": 900,
    "screenWidth": 1366,
    "screenHeight": 900,
    "deviceScaleFactor": 1,
    "mobile": False,
    "dontSetVisibleSize": True,
}


class Tab:
    """Used by one thread at a time, but for `close`."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings.browser
        self._user_agent = settings.fetch.user_agent
        self._chrome = Chrome(settings)
        self._devtools: DevTools | None = None
        self._traffic: Traffic | None = None
        self._frame = self._session = ""
        self._last_request: Message = {}
        self._pages = 0
        self._left: Future[Message] | None = None  # done when the last page has stopped
        self._weighed_at = 0.0

    def close(self) -> None:
        if self._devtools:
            if self._settings.remote_url:  # its driver may end only the script that started it
                with suppress(BrowserError):
                    self._devtools.call("Browser.close", {}, 2)
            self._devtools.close()
        self._chrome.close()

    @contextmanager
    def showing(self, traffic: Traffic) -> Iterator[None]:
        """Whatever goes wrong costs this page at most, since the next one gets a new browser."""
        try:
            devtools = self._healthy() or self._start()
        except BrowserError as error:
            raise BrowserMissing(str(error), self._settings.remote_url) from error
        traffic.attach(devtools, self._frame)
        self._traffic = traffic
        self._pages += 1
        try:
            devtools.send("Emulation.setScriptExecutionDisabled", {"value": False}, self._session)
            self.forget_cookies()
            yield
            # Or it would run until the next page, which is the one to wait for this.
            devtools.send("Runtime.evaluate", {"expression": "__sitechart.leave()"}, self._session)
            self._left = devtools.send("Emulation.setScriptExecutionDisabled", {"value": True}, self._session)
        except BrowserError:
            self._pages = _PAGES_PER_BROWSER
            self.close()
            raise
        finally:
            traffic.is_over = True

    def forget_cookies(self) -> None:
        self._call("Network.clearBrowserCookies", {})

    def navigate(self, url: str) -> None:
        if problem := self._call("Page.navigate", {"url": url}).get("errorText"):
            raise BrowserError(problem)

    def _healthy(self) -> DevTools | None:
        if not (self._devtools and self._devtools.is_open and self._left) or self._pages >= _PAGES_PER_BROWSER:
            return None
        try:
            self._left.result(2)
            if time.monotonic() < self._weighed_at + _WEIGH_EVERY:
                return self._devtools
            heap = self._devtools.call("Runtime.getHeapUsage", {}, 2, self._session)
        except BrowserError, TimeoutError:
            return None
        self._weighed_at = time.monotonic()
        is_small = heap["usedSize"] + heap.get("embedderHeapUsedSize", 0) < _MAX_HEAP
        return self._devtools if is_small and self._chrome.memory() <= _MAX_MEMORY else None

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
            "Network.enable": {"maxTotalBufferSize": 1, "maxResourceBufferSize": 1},  # for its events, and no bodies
            "Emulation.setUserAgentOverride": {"userAgent": f"Mozilla/5.0 (compatible; {self._user_agent})"},
            "Emulation.setDeviceMetricsOverride": _VIEWPORT,
            "Emulation.setFocusEmulationEnabled": {"enabled": True},
            "Page.addScriptToEvaluateOnNewDocument": {"source": self._script()},
        }
        for method, params in commands.items():
            devtools.call(method, params, START_TIMEOUT, self._session)
        return devtools

    def _script(self) -> str:
        config = {"rules": controls.RULES, "selectors": self._settings.more_selectors, "marker": MARKER}
        config["period"] = controls.PERIOD
        code = "\n".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in _SCRIPTS)
        return f"if (window === top) ((config) => {{ 'use strict';\n{code}\n}})({json.dumps(config)});"

    def _on_event(self, method: str, event: Message) -> None:
        if not (devtools := self._devtools):
            return
        if method == "Fetch.requestPaused" and self._traffic:
            self._traffic.on_request(event)
        elif method == "Fetch.requestPaused":
            Traffic.refuse(event, devtools)
        elif method == "Network.requestWillBeSent":
            self._last_request = event
        elif method == "Network.requestServedFromCache" and self._traffic:  # right after its request
            self._traffic.on_cache_hit(self._last_request)
        elif method == "Page.javascriptDialogOpening":
            accept = event["type"] == "beforeunload"
            devtools.send("Page.handleJavaScriptDialog", {"accept": accept}, self._session)
        elif method == "Inspector.targetCrashed":
            devtools.abandon("the tab crashed")

    def _call(self, method: str, params: Message) -> Message:
        if not self._devtools:
            raise BrowserError("Chrome has gone")
        return self._devtools.call(method, params, self._settings.timeout, self._session)

    def run(self, function: str, *arguments: object) -> Any:
        """Call a function of the injected scripts."""
        expression = f"__sitechart.{function}(...{json.dumps(arguments)})"
        answer = self._call("Runtime.evaluate", {"expression": expression, "awaitPromise": True, "returnByValue": True})
        if "exceptionDetails" in answer:
            raise BrowserError(answer["result"].get("description", "a script failed").partition("\n")[0])
        return answer["result"].get("value")

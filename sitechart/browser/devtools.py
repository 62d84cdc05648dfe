"""A connection to Chrome's DevTools protocol.

Selenium's own is per page, and misses popups and workers. This one is to the browser, and sees every request.
"""

import itertools
import json
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import websocket

from sitechart.core.errors import BrowserError

Message = dict[str, Any]
# websocket-client reads `http_no_proxy` only if it is given a proxy too. Otherwise it takes the environment's.
_NO_PROXY: dict[str, Any] = {"http_no_proxy": ["*"], "http_proxy_host": "unused.invalid", "http_proxy_port": 1}


class DevTools:
    def __init__(self, url: str, on_event: Callable[[str, Message], None]) -> None:
        self._on_event = on_event
        self._ids = itertools.count(1)
        self._waiting: dict[int, Future[Message]] = {}
        self.is_open = True
        try:
            self._socket = websocket.create_connection(
                url, timeout=30, suppress_origin=True, skip_utf8_validation=True, **_NO_PROXY
            )
        except (websocket.WebSocketException, OSError) as error:
            raise BrowserError(f"cannot connect to Chrome: {error}") from error
        self._socket.settimeout(None)
        threading.Thread(target=self._read, name="devtools", daemon=True).start()

    def send(self, method: str, params: Message, session: str = "") -> Future[Message]:
        """Send a command. Whoever wants no answer may drop the future."""
        answer: Future[Message] = Future()
        message: Message = {"id": next(self._ids), "method": method, "params": params}
        if session:
            message["sessionId"] = session
        self._waiting[message["id"]] = answer
        try:
            self._socket.send(json.dumps(message))
        except websocket.WebSocketException, OSError:
            self.is_open = False
        if not self.is_open:
            self.abandon("Chrome has gone")
        return answer

    def call(self, method: str, params: Message, timeout: float, session: str = "") -> Message:
        try:
            return self.send(method, params, session).result(timeout)
        except TimeoutError:
            raise BrowserError(f"no progress in {timeout:g} s") from None

    def abandon(self, why: str) -> None:
        """Fail every command that is waiting for its answer."""
        with suppress(KeyError):
            while True:
                self._waiting.popitem()[1].set_exception(BrowserError(why))

    def close(self) -> None:
        with suppress(OSError):
            self._socket.abort()  # type: ignore[no-untyped-call]

    def _read(self) -> None:
        try:
            with suppress(websocket.WebSocketException, OSError, ValueError):
                while data := self._socket.recv():
                    self._deliver(json.loads(data))
        finally:
            self.is_open = False
            self.abandon("Chrome has gone")
            self._socket.shutdown()  # type: ignore[no-untyped-call]

    def _deliver(self, message: Message) -> None:
        if "method" in message:
            self._on_event(message["method"], message.get("params", {}))
        elif answer := self._waiting.pop(message.get("id", 0), None):
            if "error" in message:
                answer.set_exception(BrowserError(message["error"].get("message", "")))
            else:
                answer.set_result(message["result"])

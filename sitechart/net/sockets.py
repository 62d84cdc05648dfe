"""Opening sockets behind the address guard, and cutting them at a deadline."""

import socket
import threading
import time
from collections.abc import Iterable
from contextlib import suppress

from sitechart.core.addresses import Network, is_allowed

_WATCH_INTERVAL = 0.05


class AddressRefused(Exception):
    """Not an OSError, so that it passes through urllib3 and requests as it is."""


class Exchange:
    """One request and its response. Socket time-outs are per read, so a dripping server outlasts them."""

    def __init__(self, seconds: float, allow_private: Iterable[Network]) -> None:
        self.deadline = time.monotonic() + seconds
        self.was_cut = False
        self.socket: socket.socket | None = None
        self._allow_private = allow_private

    @property
    def remaining(self) -> float:
        return max(self.deadline - time.monotonic(), 0.001)

    def connect(self, host: str, port: int) -> socket.socket:
        """Resolve the name once and connect to an address that was vetted, so that DNS cannot change its mind."""
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        allowed = [each for each in found if is_allowed(str(each[4][0]), self._allow_private)]
        failure: Exception = AddressRefused(f"{host} is at {found[0][4][0]}")
        for tried, (family, kind, protocol, _, address) in enumerate(allowed):
            try:
                self.socket = socket.socket(family, kind, protocol)
                self.socket.settimeout(self.remaining / min(len(allowed) - tried, 2))
                self.socket.connect(address)
            except OSError as error:
                failure = error
                if self.socket:
                    self.socket.close()
            else:
                self.socket.settimeout(self.remaining)  # bounds the TLS handshake as a whole
                self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                return self.socket
        raise failure

    def cut(self) -> None:
        self.was_cut = True
        if self.socket:
            with suppress(OSError):
                socket.socket.shutdown(self.socket, socket.SHUT_RDWR)  # beneath TLS, whose state is the reader's


class Deadlines:
    """A thread that cuts each exchange that is overdue, and all of them once the crawl is stopped."""

    def __init__(self, closed: threading.Event) -> None:
        self.open: set[Exchange] = set()
        self._closed = closed
        threading.Thread(target=self._watch, name="deadlines", daemon=True).start()

    def _watch(self) -> None:
        while not self._closed.wait(_WATCH_INTERVAL):
            self._cut_due(time.monotonic())
        while self.open:
            self._cut_due(float("inf"))
            time.sleep(_WATCH_INTERVAL)

    def _cut_due(self, now: float) -> None:
        for exchange in self.open.copy():
            if exchange.deadline <= now:
                exchange.cut()

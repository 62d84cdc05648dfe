"""Going through the owner's proxy, with as much of the address guard as that allows."""

import socket
from base64 import b64encode
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address

from sitechart.core import urls
from sitechart.core.addresses import Network, is_allowed
from sitechart.net.sockets import AddressRefused
from sitechart.settings.variables import Proxy

_INNER_NAMES = (".localhost", ".internal")


class Route:
    def __init__(self, proxy: Proxy) -> None:
        self.url = proxy.url
        login = b64encode(proxy.login.text.encode()).decode()
        self.headers = {"Proxy-Authorization": f"Basic {login}"} if login else {}
        self._addresses = lru_cache(maxsize=1024)(_addresses)

    def carries(self, target: str, allow_private: Iterable[Network]) -> bool:
        """Raises if the guard refuses it. The proxy picks the address, so all that we know of must be allowed."""
        host = urls.host(target)
        addresses = self._addresses(host)
        if refused := [address for address in addresses if not is_allowed(address, allow_private)]:
            raise AddressRefused(f"{host} is at {refused[0]}")
        if not (addresses or allow_private) and f".{host}".endswith(_INNER_NAMES):
            raise AddressRefused(f"{host} is a name of an inner network")
        # A proxy on another machine would take this machine's loopback for its own.
        return not _is_loopback(addresses) or _is_loopback(self._addresses(urls.host(self.url + "/")))


def _addresses(host: str) -> list[str]:
    """None for a name that only the proxy can resolve."""
    with suppress(OSError, UnicodeError):
        return [str(each[4][0]) for each in socket.getaddrinfo(host.strip("[]"), None, type=socket.SOCK_STREAM)]
    return []


def _is_loopback(addresses: list[str]) -> bool:
    return any(ip_address(address).is_loopback for address in addresses)

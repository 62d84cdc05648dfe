"""The address guard: which IP addresses a crawl may connect to."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Network = IPv4Network | IPv6Network

PRIVATE_RANGES = [
    ip_network(text)
    for text in ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "127.0.0.0/8", "198.18.0.0/15")
] + [ip_network("fc00::/7"), ip_network("::1/128")]
# Cloud metadata services outside the link-local range. No setting opens them.
_METADATA = {ip_address(text) for text in ("100.100.100.200", "168.63.129.16", "192.0.0.192", "fd00:ec2::254")}
_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")


def may_be_allowed(network: Network) -> bool:
    """Whether `allow_private` may name this range."""
    return any(network[0] in private and network[-1] in private for private in PRIVATE_RANGES)


def is_allowed(text: str, allow_private: Iterable[Network] = ()) -> bool:
    address = _unwrapped(ip_address(text.partition("%")[0]))
    if address in _METADATA:
        return False
    if any(address in network for network in allow_private):
        return True
    # `is_global` alone holds for multicast, and for IPv6 leftovers such as ::127.0.0.1 and fec0::1.
    return address.is_global and not address.is_multicast and (address.version == 4 or address in _GLOBAL_UNICAST)


def _unwrapped(address: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address

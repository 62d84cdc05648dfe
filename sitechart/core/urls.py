"""Resolving a link as a browser does, into the URL that is checked, sent and listed. It keeps the site's spelling."""

import re
import socket
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv6Address
from urllib.parse import quote, unquote

lazy import idna

type Rewrite = Callable[[str | None], str]  # a resolved URL into the one that the crawl knows it by, or into ""

MAX_LENGTH = 2047  # of a sitemap's <loc>

_DEFAULT_PORTS = {"http": 80, "https": 443}
_EDGE_SPACE = "".join(map(chr, range(33)))
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*+):")
_HOST_AND_PORT = re.compile(r"(\[[^\]]*+\]|[^:]*+)(?::([0-9]*+))?")
_HOST_NAME = re.compile(r"[a-z0-9._-]+")
_ENDS_IN_NUMBER = re.compile(r"(?:^|\.)(?:[0-9]++|0x[0-9a-f]*+)\.?$")
_NEEDS_ESCAPE = re.compile(r"%(?![0-9A-Fa-f]{2})|[^A-Za-z0-9._~!$&'()*+,;=:@/?%-]++")
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
_SCRIPT = re.compile(r"\.(?:php|aspx?|cgi|jsp|cfm|pl|do)$")  # one path for many kinds of page
_UNRESERVED = re.compile(r"[A-Za-z0-9._~-]")


def resolve(href: str, base: str = "", encoding: str = "utf-8") -> str | None:
    """The http(s) URL that `href` names, without credentials or fragment. `base` is a resolved URL.

    `urljoin` is not used, because it disagrees with browsers on backslashes, `x//y`, `?` and more.
    """
    href = href.strip(_EDGE_SPACE).replace("\t", "").replace("\n", "").replace("\r", "").partition("#")[0]
    path, has_query, query = href.partition("?")
    path = path.replace("\\", "/")
    scheme = base_scheme = base.partition(":")[0]
    if named := _SCHEME.match(path):
        scheme, path = named[1].lower(), path[named.end() :]
    if scheme not in _DEFAULT_PORTS:
        return None
    if scheme != base_scheme or path.startswith("//"):
        authority, _, path = path.lstrip("/").partition("/")
        root, path = _root(scheme, authority), "/" + path
        if not root:
            return None
    elif not path and not has_query:
        return base
    else:
        root, base_path, _ = split(base)
        if not path.startswith("/"):
            path = base_path[: base_path.rfind("/") + 1] + path if path else base_path
    path = _without_dots(_escape(path, "utf-8"))
    return f"{root}{path}?{_escape(query, encoding)}" if query else root + path


def typed(text: str) -> str | None:
    """The URL that a person means: one typed without a scheme is https."""
    text = text.strip()
    has_scheme = re.match(r"[A-Za-z][A-Za-z0-9+-]*+:(?![0-9]++(?:[/?#]|$))", text)
    return resolve(text if has_scheme else "https://" + text)


def distinct(found: Iterable[str | None]) -> list[str]:
    return list(filter(None, dict.fromkeys(found)))


def may_have_twins(url: str) -> bool:
    return "&" in url or "%" in url or "~" in url


def key(url: str) -> str:
    """Equal for twins: URLs that differ only in their escapes, or in the order of their parameters."""
    if not may_have_twins(url):
        return url
    address, _, query = _ESCAPE.sub(_standard_escape, url).partition("?")
    # Raw pairs, since decoding and encoding them again would alter some.
    pairs = sorted(filter(None, dict.fromkeys(query.split("&"))), key=lambda pair: pair.partition("=")[0])
    return f"{address}?{'&'.join(pairs)}" if pairs else address


def place(url: str) -> str:
    """What stays of a URL when its site moves to another origin."""
    return key(url)[len(origin(url)) :]


@lru_cache(maxsize=1024)
def without_numbers(url: str) -> str:
    root = origin(url)
    return root + re.sub("[0-9]++", "#", url[len(root) :])


def differ_in_numbers(url: str, other: str) -> bool:
    """And in nothing else, as the pages of a list or the months of a calendar do."""
    return bool(other) and without_numbers(url) == without_numbers(other)


def numbers(url: str) -> list[int]:
    return [int(digits) for digits in re.findall("[0-9]{1,18}", url[len(origin(url)) :])]


def parameters(url: str) -> list[str]:
    """Their names, sorted."""
    return sorted({pair.partition("=")[0] for pair in url.partition("?")[2].split("&") if pair})


def shape(url: str) -> str:
    """Equal for URLs of one kind, as in /shop/*/*?colour&size."""
    first, *rest = split(url)[1].rstrip("/")[1:].split("/")
    if not rest and first and not _SCRIPT.search(first):
        first = "*"
    names = parameters(url)
    return "/".join(["", re.sub("[0-9]++", "#", first), *"*" * len(rest)]) + ("?" + "&".join(names) if names else "")


def first_match(patterns: Sequence[re.Pattern[str]], url: str) -> str:
    """An owner's pattern may be written for the site's spelling or for the key."""
    if not patterns:  # as by default, and every URL comes here
        return ""
    spellings = {url, key(url)}
    for pattern in patterns:
        if any(map(pattern.search, spellings)):
            return pattern.pattern
    return ""


def is_script(url: str) -> bool:
    return bool(_SCRIPT.search(url.partition("?")[0]))


def origin(url: str) -> str:
    return url[: url.index("/", 8)]


def origin_twins(url: str) -> list[str]:
    """A URL's origin, with and without www, by http and https."""
    bare = authority(url).removeprefix("www.")
    return [f"{scheme}://{www}{bare}" for scheme in ("https", "http") for www in ("", "www.")]


def split(url: str) -> tuple[str, str, str]:
    """The origin, path and query of a resolved URL."""
    start = url.index("/", 8)
    path, _, query = url[start:].partition("?")
    return url[:start], path, query


def folder(url: str) -> str:
    bare = url.partition("?")[0]
    return bare[: bare.rfind("/") + 1]


def stem(url: str) -> str:
    """The last name in its path, as "7" is in /job/7/ and in /api/job/7.json."""
    return split(url)[1].rstrip("/").rpartition("/")[2].removesuffix(".json").removesuffix(".html")


def above(url: str) -> Iterator[str]:
    """The nearest first: the URL without its query, and then each folder that it is in, but for the root."""
    address = url.partition("?")[0]
    if address != url:
        yield address
    while (address := address.rstrip("/").rpartition("/")[0]).count("/") > 2:
        yield from (address, address + "/")


def section(url: str) -> str:
    """The URL's top folder, or the site's root if it has none."""
    root, path, _ = split(url)
    return root + path[: path.find("/", 1) + 1 or 1]


def authority(url: str) -> str:
    """The host, with the port if it is not the default."""
    return url.split("/", 3)[2]


def host(url: str) -> str:
    name = authority(url)
    return name if name.endswith("]") else name.rpartition(":")[0] or name


@lru_cache(maxsize=1024)
def _root(scheme: str, written: str) -> str | None:
    parts = _HOST_AND_PORT.fullmatch(written.rpartition("@")[2])
    if not parts or not (name := host_name(parts[1])):
        return None
    port = int(parts[2].lstrip("0")[:6] or 0) if parts[2] else _DEFAULT_PORTS[scheme]
    if port > 65535:
        return None
    return f"{scheme}://{name}" if port == _DEFAULT_PORTS[scheme] else f"{scheme}://{name}:{port}"


def host_name(written: str) -> str | None:
    """A host in its ASCII spelling, with addresses such as 127.1 written out."""
    with suppress(ValueError, OSError):
        if written.startswith("[") and "%" not in written:
            return f"[{IPv6Address(written[1:-1])}]"
        name = unquote(written, errors="strict")
        name = name.lower() if name.isascii() else _punycode(name)
        if _HOST_NAME.fullmatch(name):
            return socket.inet_ntoa(socket.inet_aton(name.removesuffix("."))) if _ENDS_IN_NUMBER.search(name) else name
    return None


def _punycode(name: str) -> str:
    # Label by label, because `idna.encode` refuses underscores and emoji, which browsers allow.
    labels = idna.uts46_remap(name, std3_rules=False).split(".")
    return ".".join(label if label.isascii() else "xn--" + label.encode("punycode").decode() for label in labels)


def _escape(text: str, encoding: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: quote(found[0], "", encoding, "xmlcharrefreplace"), text)


def _standard_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()


def _without_dots(path: str) -> str:
    if "/." not in path and "/%2" not in path:
        return path
    kept: list[str] = []
    for segment in path.split("/")[1:]:
        dots = segment.lower().replace("%2e", ".") if "%" in segment else segment
        if dots == "..":
            del kept[-1:]
        elif dots != ".":
            kept.append(segment)
    if dots in (".", ".."):
        kept.append("")
    return "/" + "/".join(kept)

"""The kinds of value that a setting can take. Each check returns the value to use, or says what it expected."""

import os
import re
from collections.abc import Callable
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any

lazy import soupsieve

from sitechart.core import urls
from sitechart.core.addresses import may_be_allowed

Check = Callable[[Any], Any]

_UNITS = {"ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 604800, "": 1}
_TEN_YEARS = 10 * 365 * 86400


def text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("expected some text in quotes")
    if not value.replace("\xa0", " ").isprintable():
        raise ValueError("it holds a control character; put text that has backslashes in 'single quotes'")
    return value


def header_text(value: object) -> str:
    if not text(value).isascii():
        raise ValueError("an HTTP header takes ASCII characters only")
    return text(value).strip()


def robot(value: object) -> str:
    if not re.fullmatch(r"[A-Za-z][\w-]*", name := text(value).strip(), re.ASCII):
        raise ValueError('expected one robot\'s name as robots.txt has it, such as "googlebot" or "bingbot"')
    return name.lower()


def flag(value: object) -> bool:
    if not isinstance(value, bool):
        raise ValueError("expected true or false, without quotes")
    return value


def whole(least: int, most: int = 10**12) -> Callable[[object], int]:
    def check(value: object) -> int:
        if isinstance(value, bool) or not isinstance(value, int | float) or not least <= value <= most or value % 1:
            upper = f" to {most:,}" if most < 10**12 else " up"
            raise ValueError(f"expected a whole number from {least}{upper}, without quotes")
        return int(value)

    return check


def share(value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        raise ValueError("expected a number from 0 to 1, such as 0.3")
    return float(value)


def duration(value: object) -> float:
    written = re.fullmatch(r"(\d+\.?\d*|\.\d+|\de-\d+) ?([a-z]*)", str(value).strip().lower())
    if not written or written[2] not in _UNITS or (seconds := float(written[1]) * _UNITS[written[2]]) > _TEN_YEARS:
        raise ValueError('expected seconds, or text such as "90m", "12h" or "7d", of up to ten years')
    return seconds


def some_time(value: object) -> float:
    if not (seconds := duration(value)):
        raise ValueError("expected a time above 0")
    return seconds


def one_of(*choices: str) -> Callable[[object], str]:
    def check(value: object) -> str:
        if not isinstance(value, str) or value.strip().lower() not in choices:
            raise ValueError("expected one of " + ", ".join(f'"{choice}"' for choice in choices))
        return value.strip().lower()

    return check


def many(check: Check) -> Check:
    """A list; a single value stands for a list of one."""
    return lambda value: tuple(map(check, value if isinstance(value, list | tuple) else [value]))


def url(value: object) -> str:
    written = text(value).strip()
    if re.match(r"(?:\w+://)?[^/?#@]*@", written):
        raise ValueError("a URL may not hold credentials; set SITECHART_BASIC_AUTH=user:password instead")
    if re.search(r"^[./]|^https?//|[\s,]https?://", written) or not (resolved := urls.typed(written)):
        raise ValueError(f'{written!r} is not one http(s) URL, such as "https://www.example.com/"')
    return resolved


def origin(value: object) -> str:
    root, rest, query = urls.split(url(value))
    if rest != "/" or query:
        raise ValueError(f'expected a scheme and host with no path, such as "{root}"')
    return root


def host(value: object) -> str:
    name = text(value).strip()
    wildcard = "*." if name.startswith("*.") else ""
    if not (resolved := urls.typed(name.removeprefix(wildcard))):
        raise ValueError(f'{name!r} is not a host name, such as "blog.example.com"')
    return wildcard + urls.host(resolved)


def pattern(value: object) -> re.Pattern[str]:
    try:
        return re.compile(text(value))
    except (re.error, OverflowError) as error:
        raise ValueError(f"{value!r} is no regular expression ({error}); for any text, write .* not *") from None


def selector(value: object) -> str:
    try:
        soupsieve.compile(text(value))
    except (soupsieve.SelectorSyntaxError, NotImplementedError) as error:
        raise ValueError(f"{value!r} is no CSS selector: {str(error).splitlines()[0]}") from None
    return text(value)


def extractor(value: object) -> tuple[str, str]:
    """A selector, and the attribute to read from what it matches; none means the text."""
    parts = re.fullmatch(r"(.+)@([\w:.-]+)", text(value).strip())
    return (selector(parts[1]), parts[2].lower()) if parts else (selector(value), "")


def path(value: object) -> Path:
    try:
        # By way of bytes, because cron's locale may know only ASCII.
        return (value if isinstance(value, Path) else Path(os.fsdecode(text(value).strip().encode()))).expanduser()
    except RuntimeError:
        raise ValueError(f"the home folder in {value!r} is unknown") from None


def url_or_path(value: object) -> str | Path:
    return url(value) if isinstance(value, str) and "://" in value else path(value)


def program(value: object) -> str | Path:
    """A bare name is looked up on PATH."""
    return text(value) if isinstance(value, str) and Path(value).name == value else path(value)


def command(value: object) -> tuple[str, ...]:
    if isinstance(value, str) and " " in value.strip():
        raise ValueError('no shell runs it, so write it as a list, such as ["rsync", "-a", "from", "to"]')
    return tuple(many(text)(value))


def private_range(value: object) -> IPv4Network | IPv6Network:
    try:
        network = ip_network(text(value).strip(), strict=False)
    except ValueError:
        raise ValueError(f'{value!r} is not an address or a range, such as "10.1.0.0/16" or "127.0.0.1"') from None
    if not may_be_allowed(network):
        raise ValueError(f'{value!r} is link-local, or wider than a private range; name one such as "10.1.0.0/16"')
    return network

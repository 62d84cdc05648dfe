"""The robots meta tags and X-Robots-Tag."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sitechart.core.dates import read_date
from sitechart.core.text import one_line

_WITH_VALUE = frozenset({"unavailable_after", "max-snippet", "max-image-preview", "max-video-preview"})
_AGENT_PREFIX = re.compile(r"(?:^|,)\s*+([\w-]++)\s*+:")
_EXPIRY = re.compile(r"unavailable_after\s*+:\s*+((?:[a-z]++,)?[^,]++)")


class RobotsRules(NamedTuple):
    noindex: str = ""  # where it says so
    nofollow: bool = False
    expires: int = 0
    no_images: bool = False


def robots_rules(meta: Mapping[str, list[str]], headers: Mapping[str, str], us: str, reader: str) -> RobotsRules:
    """What is listed is for both robots to say. What is followed is only our affair."""
    ours = rules_for(meta, headers, us)
    if reader not in meta and "x-robots-tag" not in headers:
        return ours
    theirs = rules_for(meta, headers, reader)
    expires = min(filter(None, [ours.expires, theirs.expires]), default=0)
    return RobotsRules(ours.noindex or theirs.noindex, ours.nofollow, expires, ours.no_images or theirs.no_images)


def rules_for(meta: Mapping[str, list[str]], headers: Mapping[str, str], agent: str) -> RobotsRules:
    sources = [(f"meta {name}", value) for name in ("robots", agent) for value in meta.get(name, ())]
    sources += [("X-Robots-Tag", value) for value in _addressed_to(agent, headers.get("x-robots-tag", ""))]
    noindex, nofollow, expires, no_images = "", False, 0, False
    for source, value in sources:
        # A colon binds a value to its name, as in "max-image-preview: none".
        words = set(re.split(r"[,;\s]+", re.sub(r":\s*", ":", value.lower())))
        if words & {"noindex", "none"}:
            noindex = f"{source}: {one_line(value, 100)}"
        nofollow = nofollow or bool(words & {"nofollow", "none"})
        no_images = no_images or "noimageindex" in words
        if expiry := _EXPIRY.search(value.lower()):
            expires = read_date(expiry[1].upper())
    return RobotsRules(noindex, nofollow, expires, no_images)


def _addressed_to(agent: str, header: str) -> Iterator[str]:
    """In "otherbot: noindex, nofollow", the name holds to the end of its line or the next name."""
    for line in header.lower().splitlines():
        ours, start = True, 0
        for prefix in _AGENT_PREFIX.finditer(line):
            if prefix[1] not in _WITH_VALUE:
                if ours:
                    yield line[start : prefix.start()]
                ours, start = prefix[1] in (agent, "robots"), prefix.end()
        if ours:
            yield line[start:]

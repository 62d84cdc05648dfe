"""What a page asks of crawlers, in its tags and headers: robots rules, a canonical URL, a refresh, translations."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sitechart.dates import read_date
from sitechart.html.links import Base, rels
from sitechart.html.tree import Tags, is_inside
from sitechart.text import one_line

_WITH_VALUE = frozenset({"unavailable_after", "max-snippet", "max-image-preview", "max-video-preview"})
_AGENT_PREFIX = re.compile(r"(?:^|,)\s*+([\w-]++)\s*+:")
_EXPIRY = re.compile(r"unavailable_after\s*+:\s*+((?:[a-z]++,)?[^,]++)")
_LINK_HEADER = re.compile(r"<([^<>]*+)>([^<]*+)")
_REFRESH = re.compile(r"""\s*+[0-9.]*+\s*+[;,\s]?\s*+(?:url\s*+=\s*+)?["']?([^"']*+)""", re.IGNORECASE)
_LANGUAGE = re.compile(r"[A-Za-z]{1,8}(?:-[A-Za-z0-9]{1,8})*")


class RobotsRules(NamedTuple):
    noindex: str = ""  # where it says so
    nofollow: bool = False
    expires: int = 0


def meta_values(tags: Tags) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for meta in tags["meta"]:
        if name := meta.get("name") or meta.get("property") or meta.get("itemprop"):
            values.setdefault(name.strip().lower(), []).append(meta.get("content", ""))
    for moment in tags["time"]:
        if name := moment.get("itemprop"):
            values.setdefault(name.strip().lower(), []).append(moment.get("datetime", ""))
    return values


def robots_rules(meta: Mapping[str, list[str]], headers: Mapping[str, str], agent: str) -> RobotsRules:
    sources = [("meta robots", value) for name in ("robots", agent) for value in meta.get(name, ())]
    sources += [("X-Robots-Tag", value) for value in _addressed_to(agent, headers.get("x-robots-tag", ""))]
    noindex, nofollow, expires = "", False, 0
    for source, value in sources:
        # A colon binds a value to its name, as in "max-image-preview: none".
        words = set(re.split(r"[,;\s]+", re.sub(r":\s*", ":", value.lower())))
        if words & {"noindex", "none"}:
            noindex = f"{source}: {one_line(value, 100)}"
        nofollow = nofollow or bool(words & {"nofollow", "none"})
        if expiry := _EXPIRY.search(value.lower()):
            expires = read_date(expiry[1].upper())
    return RobotsRules(noindex, nofollow, expires)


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


def canonical(tags: Tags, headers: Mapping[str, str], base: Base) -> tuple[str, str]:
    """The canonical URL; or else, as written, one that cannot be used."""
    written = [link.get("href", "").strip() for link in tags["link"] if "canonical" in rels(link)]
    for target, options in _LINK_HEADER.findall(headers.get("link", "")):
        if re.search(r"""rel\s*+=\s*+["']?canonical""", options, re.IGNORECASE):
            written.append(target)
    written = [href for href in written if href and not href.startswith("#")]
    named = base.all(written)
    return (named[0], "") if len(named) == 1 else ("", one_line(" and ".join(written), 300))


def refresh(tags: Tags, headers: Mapping[str, str], base: Base) -> str:
    values = [
        meta.get("content", "")
        for meta in tags["meta"]
        if meta.get("http-equiv", "").strip().lower() == "refresh" and not is_inside(meta, "noscript")
    ]
    target = _REFRESH.match(headers.get("refresh") or next(iter(values), ""))
    return base.one(target[1].strip()) if target else ""


def alternates(tags: Tags, base: Base) -> dict[str, str]:
    found = {}
    for link in tags["link"]:
        language = link.get("hreflang", "").strip().replace("_", "-")
        is_page = language and "alternate" in rels(link) and "html" in link.get("type", "html")
        if is_page and _LANGUAGE.fullmatch(language) and (url := base.one(link.get("href"))):
            found[language] = url
    return found

"""What a page asks of crawlers, in its tags and headers: robots rules, a canonical URL, a refresh, translations."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from sitechart.core.dates import read_date
from sitechart.core.text import one_line
from sitechart.core.tokens import identity
from sitechart.html.links import Base, rels
from sitechart.html.tree import Element, Tags, is_inside

_WITH_VALUE = frozenset({"unavailable_after", "max-snippet", "max-image-preview", "max-video-preview"})
_AGENT_PREFIX = re.compile(r"(?:^|,)\s*+([\w-]++)\s*+:")
_EXPIRY = re.compile(r"unavailable_after\s*+:\s*+((?:[a-z]++,)?[^,]++)")
_LINK_HEADER = re.compile(r"<([^<>]*+)>([^<]*+)")
_LINK_OPTION = re.compile(r""";\s*+([\w-]++)\s*+=\s*+(?:"([^"]*+)"|'?([^\s;,']*+))""")
_REFRESH = re.compile(
    r"""\s*+(?=[0-9.])([0-9]{0,9}+)[0-9.]*+(?:\s*+[;,]|\s)\s*+(?:url\s*+=\s*+)?+["']?([^"']*+)""", re.IGNORECASE
)
_LONGEST_REDIRECT = 59  # seconds; a later refresh is a reload or an idle time-out
_NAMES_A_VERSION = ("hreflang", "lang", "media", "type")  # Google takes no canonical that has one of these
_MAX_CANONICALS = 10
_HEAD_TAGS = frozenset({"head", "title", "base", "meta", "link", "script", "style", "noscript"})
_LANGUAGE = re.compile(r"[A-Za-z]{1,8}(?:-[A-Za-z0-9]{1,8})*")


class RobotsRules(NamedTuple):
    noindex: str = ""  # where it says so
    nofollow: bool = False
    expires: int = 0
    no_images: bool = False


def meta_values(tags: Tags) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for meta in tags["meta"]:
        if name := meta.get("name") or meta.get("property") or meta.get("itemprop"):
            values.setdefault(name.strip().lower(), []).append(meta.get("content", ""))
    for moment in tags["time"]:
        if name := moment.get("itemprop"):
            values.setdefault(name.strip().lower(), []).append(moment.get("datetime", ""))
    return values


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


def header_links(headers: Mapping[str, str]) -> list[dict[str, str]]:
    """Each link of the Link headers, as the attributes that a link element would have."""
    return [
        {name.lower(): quoted or bare for name, quoted, bare in _LINK_OPTION.findall(options)} | {"href": target}
        for target, options in _LINK_HEADER.findall(headers.get("link", ""))
    ]


def _is_in_head(link: Element) -> bool:
    """As a browser has it. libxml2 lets a head run on through the tags that are new in HTML5."""
    before = (each for step in (link, *link.iterancestors("head")) for each in step.itersiblings(preceding=True))
    is_at_top = all(each.tag in ("head", "html") for each in link.iterancestors())
    return is_at_top and all(each.tag in _HEAD_TAGS for each in before)


def canonical(tags: Tags, headers: Mapping[str, str], base: Base) -> tuple[str, str]:
    """The canonical URL; or else, as written, one that cannot be used."""
    elements = islice((link for link in tags["link"] if "canonical" in rels(link)), _MAX_CANONICALS)
    links: list[Element | dict[str, str]] = [*filter(_is_in_head, elements), *header_links(headers)]
    written = [
        link.get("href", "").strip()
        for link in links
        if "canonical" in rels(link) and not any(map(link.get, _NAMES_A_VERSION))
    ]
    written = [href for href in written if href and not href.startswith("#")]
    named = base.all(written)
    return (named[0], "") if len(set(map(identity, named))) == 1 else ("", one_line(" and ".join(written), 300))


def refresh(tags: Tags, headers: Mapping[str, str], base: Base) -> str:
    values = [
        meta.get("content", "")
        for meta in tags["meta"]
        if meta.get("http-equiv", "").strip().lower() == "refresh" and not is_inside(meta, "noscript")
    ]
    found = _REFRESH.match(headers.get("refresh") or next(iter(values), ""))
    return base.one(found[2].strip()) if found and int(found[1] or 0) <= _LONGEST_REDIRECT else ""


def alternates(tags: Tags, headers: Mapping[str, str], base: Base) -> dict[str, str]:
    found = {}
    links: list[Element | dict[str, str]] = [*tags["link"], *header_links(headers)]
    for link in links:
        language = link.get("hreflang", "").strip().replace("_", "-")
        is_page = language and "alternate" in rels(link) and "html" in link.get("type", "html")
        if is_page and _LANGUAGE.fullmatch(language) and (url := base.one(link.get("href"))):
            found[language] = url
    return found

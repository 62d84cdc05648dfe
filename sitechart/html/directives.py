"""What a page asks of crawlers, in its tags and headers: robots rules, a canonical URL, a refresh, translations."""

import re
from collections.abc import Mapping
from itertools import islice

from sitechart.core.text import one_line
from sitechart.core.tokens import identity
from sitechart.html.document import Document
from sitechart.html.links import rels
from sitechart.html.robots_tags import RobotsRules, robots_rules, rules_for
from sitechart.html.structured import read_nodes
from sitechart.html.tree import Element, Tags, is_inside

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


class Head:
    def __init__(self, document: Document, headers: Mapping[str, str], robots: tuple[str, str]) -> None:
        self._tags, self._base, self._headers = document.tags, document.base, headers
        self._header_links = _header_links(headers) if "link" in headers else []
        self.meta = _meta_values(document.tags)
        self.nodes = read_nodes(document.tags)
        self.rules = robots_rules(self.meta, headers, *robots)

    def rules_for(self, robot: str) -> RobotsRules:
        return rules_for(self.meta, self._headers, robot)

    def canonical(self) -> tuple[str, str]:
        """The canonical URL; or else, as written, one that cannot be used."""
        elements = islice((link for link in self._tags["link"] if "canonical" in rels(link)), _MAX_CANONICALS)
        links: list[Element | dict[str, str]] = [*filter(_is_in_head, elements), *self._header_links]
        written = [
            link.get("href", "").strip()
            for link in links
            if "canonical" in rels(link) and not any(map(link.get, _NAMES_A_VERSION))
        ]
        written = [href for href in written if href and not href.startswith("#")]
        named = self._base.all(written)
        return (named[0], "") if len(set(map(identity, named))) == 1 else ("", one_line(" and ".join(written), 300))

    def refresh(self) -> str:
        values = [
            meta.get("content", "")
            for meta in self._tags["meta"]
            if meta.get("http-equiv", "").strip().lower() == "refresh" and not is_inside(meta, "noscript")
        ]
        found = _REFRESH.match(self._headers.get("refresh") or next(iter(values), ""))
        return self._base.one(found[2].strip()) if found and int(found[1] or 0) <= _LONGEST_REDIRECT else ""

    def alternates(self) -> dict[str, str]:
        found = {}
        links: list[Element | dict[str, str]] = [*self._tags["link"], *self._header_links]
        for link in links:
            language = link.get("hreflang", "").strip().replace("_", "-")
            is_page = language and "alternate" in rels(link) and "html" in link.get("type", "html")
            if is_page and _LANGUAGE.fullmatch(language) and (url := self._base.one(link.get("href"))):
                found[language] = url
        return found


def _meta_values(tags: Tags) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for meta in tags["meta"]:
        if name := meta.get("name") or meta.get("property") or meta.get("itemprop"):
            values.setdefault(name.strip().lower(), []).append(meta.get("content", ""))
    for moment in tags["time"]:
        if name := moment.get("itemprop"):
            values.setdefault(name.strip().lower(), []).append(moment.get("datetime", ""))
    return values


def _header_links(headers: Mapping[str, str]) -> list[dict[str, str]]:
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

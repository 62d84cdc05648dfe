"""The URLs that a page links to, and those that it only mentions."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache

from lxml import etree

from sitechart import urls
from sitechart.html.tree import Element, Tags

Resolve = Callable[[str, str, str], str | None]  # href, base, encoding

_CACHED_LINKS = 30_000
_FOLLOWED_RELS = frozenset({"next", "prev", "previous"})
_DATA_ATTRIBUTES = etree.XPath("descendant::*/@*[starts-with(name(), 'data-')]")
_HANDLERS = etree.XPath("descendant::*/@onclick", smart_strings=False)
_NAMES_A_LINK = ("href", "url", "link", "route")
_QUOTED_URL = re.compile(r"""["'`]((?:https?:)?/[^"'`\s<>]*+)(?=["'`])""")
_NAVIGATION = re.compile(r"""(?:location(?:\.href)? ?= ?|location\.\w{6,7}\(|window\.open\()["']([^"'\s<>]++)["']""")
_SCRIPT_ESCAPES = (("\\u002F", "/"), ("\\u002f", "/"), ("\\u0026", "&"), ("\\/", "/"), ('\\"', '"'), ("\\'", "'"))
_NOT_A_PAGE = re.compile(
    r"[{}\[\]*<>\\|^$\s]|/:|/_next/|/wp-(?:json|content|includes|admin)\b"  # templates, patterns and assets
    r"|\.(?:m?js|css|json|map|xml|txt|png|jpe?g|gif|svg|webp|avif|ico|woff2?|ttf|mp[34]|webm|pdf|zip|gz)(?:[?#]|$)",
    re.IGNORECASE,
)


def caching_resolver(rewrite: Callable[[str], str]) -> Resolve:
    """Menus repeat on every page, so each link is resolved once for its folder."""

    def resolve(href: str, base: str, encoding: str) -> str | None:
        url = urls.resolve(href, base, encoding)
        return (url and rewrite(url)) or None

    return lru_cache(maxsize=_CACHED_LINKS)(resolve)


class Base:
    """What one document's links are relative to."""

    def __init__(self, url: str, tags: Tags, encoding: str, resolve: Resolve) -> None:
        written = next((href for base in tags["base"] if (href := base.get("href")) is not None), None)
        self.url = (written and urls.resolve(written, url)) or url
        self._folder = urls.folder(self.url)
        self._root = urls.origin(self.url) + "/"
        self._encoding = "utf-8" if encoding.startswith("utf") else encoding  # of queries
        self._resolve = resolve

    def one(self, href: str | None) -> str:
        return next(iter(self.all([href])), "") if href else ""

    def all(self, hrefs: Iterable[str | None]) -> list[str]:
        """Resolved, in order, without repeats, and without those that only jump within the page."""
        resolve, encoding, root, folder = self._resolve, self._encoding, self._root, self._folder
        found = dict.fromkeys(
            [
                # The shortest base that gives the same result. "?q" and blank links depend on all of it.
                resolve(href, root if href[0] == "/" else folder if "?" != href[0] > " " else self.url, encoding)
                for href in dict.fromkeys([href.partition("#")[0] for href in hrefs if href])
                if href and len(href) < 8 * urls.MAX_LENGTH
            ]
        )
        found.pop(None, None)
        return list(found)  # type: ignore[arg-type]


def rels(element: Element) -> list[str]:
    return element.get("rel", "").lower().split()


def anchors(root: Element, skip_nofollow: bool = False) -> list[str | None]:
    if skip_nofollow:
        return [a.get("href") for a in root.iter("a", "area") if not a.get("rel") or "nofollow" not in rels(a)]
    return [a.get("href") for a in root.iter("a", "area")]


def other_links(tags: Tags) -> Iterator[str | None]:
    for frame in tags["iframe"] + tags["frame"]:
        yield frame.get("src")
    for link in tags["link"]:
        if not _FOLLOWED_RELS.isdisjoint(rels(link)):
            yield link.get("href")


def guesses(root: Element, tags: Tags, markup: bytes) -> list[str]:
    """What might be a page's URL in data attributes, handlers, inline scripts and jump menus."""
    found = [option.get("value", "") for option in tags["option"] if _is_rooted(option.get("value", ""))]
    code = [script.text for script in tags["script"] if script.text]
    if b"data-" in markup:  # far quicker than looking at each attribute
        for value in _DATA_ATTRIBUTES(root):
            if _is_rooted(value) or (value.attrname.endswith(_NAMES_A_LINK) and re.search(r"[/?]|\.\w+$", value)):
                found.append(str(value))
            elif value.startswith(("{", "[")):
                code.append(value)
    if b"onclick" in markup or b"onClick" in markup or b"ONCLICK" in markup:
        code += _HANDLERS(root)
    if code:
        script = "\n".join(code)
        for escaped, plain in _SCRIPT_ESCAPES if "\\" in script else ():
            script = script.replace(escaped, plain)
        found += _QUOTED_URL.findall(script) + _NAVIGATION.findall(script)
    return [href for href in dict.fromkeys(found) if not _NOT_A_PAGE.search(href)]


def _is_rooted(value: str) -> bool:
    return value.startswith(("/", "./", "../", "http://", "https://"))

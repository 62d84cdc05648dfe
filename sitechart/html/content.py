"""A page's main content, and the hashes that tell whether it changed or has a twin."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from sitechart.core import urls
from sitechart.core.text import digest
from sitechart.core.tokens import identity
from sitechart.html.document import Document
from sitechart.html.tree import Element, is_inside

_NEVER_CONTENT = ("title", "script", "style", "noscript", "nav", "footer", "dialog")
_MEDIA = ("img", "iframe", "frame", "video", "audio", "source")
_LONGEST_NOT_FOUND = 20_000
_MENTIONS_ROLE_MAIN = re.compile(rb"""role=["']?main""")
_ROLE_MAIN = etree.XPath("descendant::*[@role='main'][1]")
_FURNITURE_ROLES = frozenset({"navigation", "banner", "contentinfo", "dialog", "alertdialog"})
_FURNITURE_DEPTH = 4
_SPACE = b" \t\n\r\f\v"
_identity = lru_cache(maxsize=4096)(identity)


class Hashes(NamedTuple):
    change_hash: str
    duplicate_hash: str
    not_found_hash: str
    text_size: int


class Content(NamedTuple):
    """The part of a tree that is the page itself."""

    root: Element
    links: list[str]
    media: list[str]


def main_content(document: Document) -> Content:
    """This cuts menus, footers and code out of the tree."""
    root, tags, lowered = document.root, document.tags, document.lowered
    marked = tags["main"] or (_ROLE_MAIN(root) if _MENTIONS_ROLE_MAIN.search(lowered) else [])
    main = marked[0] if len(marked) == 1 else root
    cut = [element for tag in _NEVER_CONTENT for element in tags[tag]]
    if main is root and (b"role=" in lowered or b"<header" in lowered):
        cut += _furniture(root, _FURNITURE_DEPTH)
    path = [main, *main.iterancestors()]
    around = [sibling for step in path for sibling in (*step.itersiblings(), *step.itersiblings(preceding=True))]
    # A menu that holds the page's heading is the page after all, most often because it was never closed.
    titles = [each for each in tags["heading"][:10] if each.tag == "h1" and each.find(".//a") is None]
    kept = {*path, *(titles[0].iterancestors() if len(titles) == 1 and main is root else ())}
    cut = [element for element in cut if element not in kept or element.tag == "noscript"]
    outside = {each for element in (*cut, *around) for each in element.iter("a", "area", *_MEDIA)}
    media = [each.get("data-src") or each.get("src", "") for tag in _MEDIA for each in tags[tag] if each not in outside]
    links = [url for a, url in zip(tags["a"], document.anchors, strict=True) if a not in outside]
    for element in cut:
        element.clear(keep_tail=True)
    return Content(main, urls.distinct(links), document.base.all(media))


def _furniture(parent: Element, depth: int) -> Iterator[Element]:
    """Menus and footers that are marked by a role, or as a header. They sit near the top of the tree."""
    for element in parent.iterchildren("html", "head", "body", "div", "header", "ul", "section", "form"):
        is_masthead = element.tag == "header" and not is_inside(element, "section") and element.find(".//a") is not None
        if is_masthead or (element.get("role") in _FURNITURE_ROLES and element.tag != "body"):
            yield element
        elif depth and element.tag in ("html", "head", "body", "div", "form"):  # libxml2 lets a head run on
            yield from _furniture(element, depth - 1)


def blocks(content: Content) -> list[str]:
    return [block for text in content.root.itertext() if (block := " ".join(str(text).split()))]


def hashes(content: Content, url: str, title: str, data: bytes, markup: bytes) -> Hashes:
    text = etree.tostring(content.root, method="text", encoding="utf-8", with_tail=False).translate(None, _SPACE)
    links, media = _portable(content.links, url), _portable(content.media, url)
    shown = digest(text, links.encode(), media.encode())
    wording = [_without_echo(each, url) for each in (title.encode(), text)] if len(text) < _LONGEST_NOT_FOUND else []
    return Hashes(
        change_hash=digest(title.encode(), shown.encode(), data),
        # With no text, the content may be where we did not look, so only the same markup is a copy.
        duplicate_hash=shown if text or links or media else digest(markup),
        not_found_hash=digest(*wording) if wording else "",
        text_size=len(text),
    )


def _portable(links: list[str], url: str) -> str:
    """The links without the site's own origin, so that a page equals its https or www twin."""
    if not links:
        return ""
    bare = urls.authority(url).removeprefix("www.")
    joined = "\n".join(links).replace(urls.origin(url) + "/", "/")
    if "?" in joined or "%" in joined:
        joined = "\n".join(dict.fromkeys(map(_identity, joined.split("\n"))))
    if bare in joined:
        for scheme in "https://", "http://":
            joined = joined.replace(f"{scheme}www.{bare}/", "/").replace(f"{scheme}{bare}/", "/")
        joined = "\n".join(dict.fromkeys(joined.split("\n")))
    return joined


def _without_echo(text: bytes, url: str) -> bytes:
    """A not-found page often quotes the address that was asked for."""
    _, path, query = urls.split(url)
    for echo in f"{path}?{query}", path, unquote(path).replace(" ", ""):
        text = text.replace(echo.encode(), b"")
    return text

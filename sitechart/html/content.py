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
from sitechart.html.links import Base, distinct
from sitechart.html.tree import Element, Tags, is_inside

_NEVER_CONTENT = ("title", "script", "style", "noscript", "nav", "footer", "dialog")
_MEDIA = ("img", "iframe", "frame", "video", "audio", "source")
_LONGEST_NOT_FOUND = 20_000
_MENTIONS_ROLE_MAIN = re.compile(rb"""role=["']?main""")
_ROLE_MAIN = etree.XPath("descendant::*[@role='main'][1]")
_FURNITURE_ROLES = frozenset({"navigation", "banner", "contentinfo", "dialog", "alertdialog"})
_FURNITURE_NAME = re.compile(
    r"(?:(?:site|page|main|top|global)[_-]?)?(?:footer|nav|navbar|navigation|menu)|masthead|site-header"
    r"|(?:cookies?|consent|gdpr)(?:[_-]?(?:banner|bar|notice|consent|popup|dialog))?|onetrust-consent-sdk",
    re.IGNORECASE,
)
_FURNITURE_DEPTH = 4
_SPACE = b" \t\n\r\f\v"
_HEX_AS_X = bytes(ord("x") if chr(byte) in "0123456789abcdefABCDEF-" else 32 for byte in range(256))
_HEX_RUN = re.compile(rb"[0-9a-fA-F-]{16,}+")
_QUERY_TOKEN = re.compile(r"=(?=[^&\n0-9]{0,64}+[0-9])[\w%.-]{10,}+")
_OWN_LINK_WITH_QUERY = re.compile(r"^/[^\n?]*+\?.*+", re.MULTILINE)
# What changes in an image's URL while the picture stays the same.
_ASSET_VERSION = re.compile(
    r"^https?://[^/]*+"  # one of a CDN's hosts, which WordPress picks at random for avatars
    r"|[?&](?:v|ver|version|t|ts|_|cb|rev|hash|itok|dpl)=[^&\n]*+|\?[\w.]++$"  # logo.png?v=3
    r"|[._-](?![0-9]++\.)[0-9a-f]{6,}+(?=\.\w{3,4}\b)"  # logo.3fa9c1.png
    r"|[.-](?=[^./]{1,7}[A-Z])(?=[^./]{0,7}[a-z])[\w-]{8}(?=\.\w{3,4}\b)",  # logo-Bx7fQk2a.png
    re.MULTILINE,
)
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


def main_content(root: Element, tags: Tags, lowered: bytes, anchors: list[str | None], base: Base) -> Content:
    """Cut menus, footers and code out of the tree. `anchors` are the URLs of `tags["a"]`."""
    marked = tags["main"] or (_ROLE_MAIN(root) if _MENTIONS_ROLE_MAIN.search(lowered) else [])
    main = marked[0] if len(marked) == 1 else root
    cut = [element for tag in _NEVER_CONTENT for element in tags[tag]]
    cut += _furniture(root, _FURNITURE_DEPTH) if main is root else ()
    path = [main, *main.iterancestors()]
    around = [sibling for step in path for sibling in (*step.itersiblings(), *step.itersiblings(preceding=True))]
    # A menu that holds the page's heading is the page after all, most often because it was never closed.
    titles = [each for each in tags["heading"][:10] if each.tag == "h1" and each.find(".//a") is None]
    kept = {*path, *(titles[0].iterancestors() if len(titles) == 1 and main is root else ())}
    cut = [element for element in cut if element not in kept or element.tag == "noscript"]
    outside = {each for element in (*cut, *around) for each in element.iter("a", "area", *_MEDIA)}
    media = [each.get("data-src") or each.get("src", "") for tag in _MEDIA for each in tags[tag] if each not in outside]
    links = [url for a, url in zip(tags["a"], anchors, strict=True) if a not in outside] if outside else anchors
    for element in cut:
        element.clear(keep_tail=True)
    return Content(main, distinct(links), base.all(media))


def _furniture(parent: Element, depth: int) -> Iterator[Element]:
    """Menus and footers that are marked only by a role, an id or a class. They sit near the top of the tree."""
    for element in parent.iterchildren("html", "head", "body", "div", "header", "ul", "section", "form"):
        if element.tag == "header":
            is_furniture = not is_inside(element, "section") and element.find(".//a") is not None
        else:
            is_furniture = element.get("role") in _FURNITURE_ROLES or _is_furniture(
                element.get("id"), element.get("class")
            )
        # A restaurant's <div id="menu"> has no links.
        is_menu = is_furniture and "menu" in f"{element.get('id')} {element.get('class')}".lower()
        if is_furniture and element.tag != "body" and not (is_menu and element.find(".//a") is None):
            yield element
        elif depth and element.tag in ("html", "head", "body", "div", "form"):  # libxml2 lets a head run on
            yield from _furniture(element, depth - 1)


@lru_cache(maxsize=4096)
def _is_furniture(identifier: str | None, classes: str | None) -> bool:
    return any(_FURNITURE_NAME.fullmatch(name) for name in [identifier or "", *(classes or "").split()])


def blocks(content: Content) -> list[str]:
    return [block for text in content.root.itertext() if (block := " ".join(str(text).split()))]


def hashes(content: Content, url: str, title: str, data: bytes, markup: bytes) -> Hashes:
    spaced = etree.tostring(content.root, method="text", encoding="utf-8", with_tail=False)
    text = spaced.translate(None, _SPACE)
    links, media = _portable(content.links, url), _portable(content.media, url)
    # Tokens are kept in `content`: merging two pages that differ only in a hash would lose one.
    steady = _without_tokens(spaced).translate(None, _SPACE) if b"x" * 16 in spaced.translate(_HEX_AS_X) else text
    text_hash = digest(text).encode()
    steady_hash = text_hash if steady is text else digest(steady).encode()
    references = _OWN_LINK_WITH_QUERY.sub(lambda link: steady_link(link[0]), links) if "?" in links else links
    references += steady_media(media) if media else ""
    may_be_not_found = len(text) < _LONGEST_NOT_FOUND
    return Hashes(
        change_hash=digest(title.encode(), steady_hash, references.encode(), _without_tokens(data)),
        # With no text, the content may be where we did not look, so only the same markup is a copy.
        duplicate_hash=digest(text_hash, links.encode(), media.encode()) if text or links or media else digest(markup),
        not_found_hash=digest(_without_echo(title.encode(), url), _without_echo(steady, url))
        if may_be_not_found
        else "",
        text_size=len(text),
    )


def steady_link(link: str) -> str:
    """One of the site's own, without what may be a token. In another site's, that is as likely a video's id."""
    return _QUERY_TOKEN.sub("", link)


def steady_media(source: str) -> str:
    return _QUERY_TOKEN.sub("", _ASSET_VERSION.sub("", source))


def steady_text(text: str) -> str:
    return _without_tokens(text.encode()).decode() if len(text) >= 16 else text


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


def _without_tokens(text: bytes) -> bytes:
    """Request ids and the like. A run of digits and dashes alone is a number that readers care about."""
    return _HEX_RUN.sub(lambda run: b"" if run[0].strip(b"0123456789-") else run[0], text)


def _without_echo(text: bytes, url: str) -> bytes:
    """A not-found page often quotes the address that was asked for."""
    _, path, query = urls.split(url)
    for echo in (f"{path}?{query}", path, unquote(path).replace(" ", "")) if b"/" in text else ():
        text = text.replace(echo.encode(), b"")
    return text

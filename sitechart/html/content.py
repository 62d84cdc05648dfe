"""A page's main content, and the hashes that tell whether it changed or has a twin."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from lxml import etree

from sitechart import urls
from sitechart.html.links import Base, anchors
from sitechart.html.tree import Element, Tags, is_inside
from sitechart.text import digest

_NEVER_CONTENT = ("head", "title", "script", "style", "noscript", "nav", "footer", "aside", "dialog")
_ROLE_MAIN = etree.XPath("descendant::*[@role='main'][1]")
_FURNITURE_ROLES = frozenset({"navigation", "banner", "contentinfo", "complementary", "dialog", "alertdialog"})
_FURNITURE_NAME = re.compile(
    r"(?:(?:site|page|main|top|global)[_-]?)?(?:footer|nav|navbar|navigation|menu|sidebar)|masthead|site-header"
    r"|(?:cookies?|consent|gdpr)(?:[_-]?(?:banner|bar|notice|consent|popup|dialog))?|onetrust-consent-sdk",
    re.IGNORECASE,
)
_FURNITURE_DEPTH = 4
_SPACE = b" \t\n\r\f\v"
_HEX_AS_X = bytes(ord("x") if chr(byte) in "0123456789abcdefABCDEF-" else 32 for byte in range(256))
_HEX_RUN = re.compile(rb"[0-9a-fA-F-]{16,}+")
_QUERY_TOKEN = re.compile(r"=(?=[^&\n0-9]{0,64}+[0-9])[\w%.-]{10,}+")
_ASSET_VERSION = re.compile(
    r"[?&](?:v|ver|version|t|ts|_|cb|rev|hash|itok|dpl)=[^&\n]*+|\?[\w.]++$"  # logo.png?v=3
    r"|[._/-](?:(?![0-9]++\.)[0-9a-f]{6,}+|(?=[^./]{0,7}[A-Z])(?=[^./]{0,7}[a-z])[\w-]{8})(?=\.\w{3,4}\b)",  # logo.3fa9c1.png
    re.MULTILINE,
)


@dataclass(frozen=True)
class Hashes:
    fingerprint: str
    content: str
    wording: str
    text_size: int
    is_bare: bool  # no links and no media


def main_content(root: Element, tags: Tags, markup: bytes) -> Element:
    """Cut menus, footers and code out of the tree, and return the part that is the page itself."""
    marked = tags["main"] or (_ROLE_MAIN(root) if b'role="main"' in markup or b"role=main" in markup else [])
    if len(marked) == 1:
        main = marked[0]
    else:
        main = root
        for element in list(_furniture(root, _FURNITURE_DEPTH)):
            element.tag = "nav"
    etree.strip_elements(main, *_NEVER_CONTENT, with_tail=False)
    return main


def _furniture(parent: Element, depth: int) -> Iterator[Element]:
    """Menus and footers that are marked only by a role, an id or a class. They sit near the top of the tree."""
    for element in parent.iterchildren("html", "body", "div", "header", "ul", "p", "section", "form"):
        if element.tag == "header":
            is_furniture = not is_inside(element, "section") and element.find(".//a") is not None
        else:
            is_furniture = element.get("role") in _FURNITURE_ROLES or _is_furniture(
                element.get("id"), element.get("class")
            )
        # A heading shows that it is the page after all, as with a restaurant's <div id="menu">.
        if is_furniture and element.tag != "body" and not _holds_the_heading(element):
            yield element
        elif depth and element.tag in ("html", "body", "div", "form"):
            yield from _furniture(element, depth - 1)


@lru_cache(maxsize=4096)
def _is_furniture(identifier: str | None, classes: str | None) -> bool:
    return any(_FURNITURE_NAME.fullmatch(name) for name in [identifier or "", *(classes or "").split()])


def _holds_the_heading(element: Element) -> bool:
    return any(heading.find(".//a") is None for heading in element.iter("h1"))  # a linked one is the site's logo


def hashes(main: Element, url: str, title: str, data: bytes, base: Base) -> Hashes:
    spaced = etree.tostring(main, method="text", encoding="utf-8", with_tail=False)
    text = spaced.translate(None, _SPACE)
    sources = [
        each.get("data-src") or each.get("src") for each in main.iter("img", "iframe", "frame", "video", "source")
    ]
    links, media = _portable(base.all(anchors(main)), url), _portable(base.all(sources), url)
    # Tokens are kept in `content`: merging two pages that differ only in a hash would lose one.
    steady = _without_tokens(spaced).translate(None, _SPACE) if b"x" * 16 in spaced.translate(_HEX_AS_X) else text
    text_hash = digest(text).encode()
    steady_hash = text_hash if steady is text else digest(steady).encode()
    references = _QUERY_TOKEN.sub("", links + "\n" + _ASSET_VERSION.sub("", media))
    return Hashes(
        fingerprint=digest(title.encode(), steady_hash, references.encode(), _without_tokens(data)),
        content=digest(text_hash, links.encode(), media.encode()),
        wording=digest(_without_echo(title.encode(), url), _without_echo(steady[:50_000], url)),
        text_size=len(text),
        is_bare=not links and not media,
    )


def _portable(links: list[str], url: str) -> str:
    """The links without the site's own origin, so that a page equals its https or www twin."""
    bare = urls.authority(url).removeprefix("www.")
    joined = "\n".join(links).replace(urls.origin(url) + "/", "/")
    if bare in joined:
        for scheme in "https://", "http://":
            joined = joined.replace(f"{scheme}www.{bare}/", "/").replace(f"{scheme}{bare}/", "/")
    return joined


def _without_tokens(text: bytes) -> bytes:
    """Request ids and the like. A run of digits and dashes alone is a number that readers care about."""
    return _HEX_RUN.sub(lambda run: b"" if run[0].strip(b"0123456789-") else run[0], text)


def _without_echo(text: bytes, url: str) -> bytes:
    """A not-found page often quotes the address that was asked for."""
    _, path, query = urls.split(url)
    for echo in f"{path}?{query}", path, unquote(path).replace(" ", ""):
        text = text.replace(echo.encode(), b"")
    return text

"""HTML into an lxml tree, however odd the markup."""

import re
import threading
from collections import defaultdict
from collections.abc import Mapping

from lxml import etree

from sitechart.core.text import one_line

Element = etree._Element
Tags = Mapping[str, list[Element]]

# libxml2 gives up below 2,048 open tags. Then most tags become empty ones, and if need be all that can hold others.
_NEVER_NESTED = "a|area|base|body|head|html|iframe|img|input|link|meta|script|style|textarea|title"
_SELDOM_NESTED = "button|footer|form|h[1-6]|li|main|nav|noscript|option|p|td|template|time|tr"
_FLATTENED = [
    rf"(?i)<(?!(?:{kept})[\s/>])[a-z][^\s/>]*+".encode()
    for kept in (f"{_NEVER_NESTED}|{_SELDOM_NESTED}", _NEVER_NESTED)
]
_INDEXED = (
    *("title", "base", "meta", "link", "script", "template", "a", "area", "option", "button", "input", "time"),
    *("main", "style", "noscript", "nav", "footer", "dialog", "form"),
    *("h1", "h2", "h3", "img", "iframe", "frame", "video", "audio", "source"),
)
_GROUPS = (
    {tag: tag for tag in _INDEXED} | {"area": "a", "frame": "iframe"} | dict.fromkeys(("h1", "h2", "h3"), "heading")
)
_this_thread = threading.local()


def build_tree(markup: bytes) -> Element:
    """Parse UTF-8. Inert templates are left out, and declared shadow roots are kept."""
    if not hasattr(_this_thread, "parser"):  # a parser serves one thread at a time
        _this_thread.parser = etree.HTMLParser(
            encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True, collect_ids=False
        )
    parser = _this_thread.parser
    root: Element | None = etree.fromstring(markup, parser)
    for tags in _FLATTENED:
        if (error := parser.error_log.last_error) and error.level == etree.ErrorLevels.FATAL:
            root = etree.fromstring(re.sub(tags, b"<br", markup), parser)
    if root is None:
        return etree.Element("html")
    root.extend(root.itersiblings())  # what follows </html>, which browsers show too
    return root


def index_tags(root: Element) -> Tags:
    """The elements that matter, by tag. Each walk of a large tree is costly, so there is just this one."""
    tags: dict[str, list[Element]] = defaultdict(list)
    for element in root.iter(_INDEXED):
        tags[_GROUPS[element.tag]].append(element)  # type: ignore[index]
    if templates := tags.get("template"):
        for template in templates:
            template.tag = "div" if template.get("shadowrootmode") else "template"
        etree.strip_elements(root, "template", with_tail=False)
        return index_tags(root)
    return tags


def text_of(element: Element, limit: int = 1000) -> str:
    whole = etree.tostring(element, method="text", encoding=str, with_tail=False) if len(element) else element.text
    return one_line((whole or "")[: 20 * limit], limit)


def is_inside(element: Element, *tags: str) -> bool:
    return next(element.iterancestors(*tags), None) is not None

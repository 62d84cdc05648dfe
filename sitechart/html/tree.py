"""HTML into an lxml tree, however odd the markup."""

import threading
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from lxml import etree

from sitechart.core.text import one_line

Element = etree._Element
Tags = Mapping[str, list[Element]]

_MAX_DEPTH = 256
_PIECE = 4096  # bytes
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
    last_error = parser.error_log.last_error
    if last_error and last_error.level == etree.ErrorLevels.FATAL:  # libxml2 gives up below 2,048 open tags
        root = _build_shallow_tree(markup)
    if root is None:
        return etree.Element("html")
    root.extend(root.itersiblings())  # what follows </html>, which browsers show too
    return root


def _build_shallow_tree(markup: bytes) -> Element:
    """libxml2 searches all open tags for each stray end tag, so it is started anew whenever they are many."""
    target: Any = _ShallowTree()
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, target=target)
    start = 0
    while (end := markup.find(b"<", start + _PIECE)) > 0:
        parser.feed(markup[start:end])
        if target.is_deep:
            parser.close()
        start = end
    parser.feed(markup[start:])
    root: Element = parser.close()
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


class _ShallowTree:
    """A parser target, which has no depth limit. At `_MAX_DEPTH`, the nesting starts again from half of it."""

    def __init__(self) -> None:
        self._root = self._last = etree.Element("html")
        self._open = [(self._root, 0)]  # each with its depth in our tree
        self._text: list[str] = []
        self._in_tail = False

    @property
    def is_deep(self) -> bool:
        """Never inside raw text, which a new parser would read as markup."""
        return len(self._open) > 4 * _MAX_DEPTH and self._open[-1][0].tag not in (
            "script",
            "style",
            "textarea",
            "title",
        )

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._flush()
        parent, depth = self._open[-1] if self._open[-1][1] < _MAX_DEPTH else self._open[_MAX_DEPTH // 2]
        names = {name: one_line(value, 10_000) for name, value in attributes.items() if _is_xml_name(name)}
        self._last, self._in_tail = etree.SubElement(parent, tag if _is_xml_name(tag) else "span", names), False
        self._open.append((self._last, depth + 1))

    def end(self, _: str) -> None:
        self._flush()
        if len(self._open) > 1:
            self._last, self._in_tail = self._open.pop()[0], True

    def data(self, text: str) -> None:
        self._text.append(text)

    def close(self) -> Element:
        self._flush()
        return self._root

    def _flush(self) -> None:
        if self._text:
            whole = "".join(self._text)
            setattr(self._last, "tail" if self._in_tail else "text", one_line(whole, len(whole)) + " ")
            self._text.clear()


def _is_xml_name(name: str) -> bool:
    return name.isascii() and name.replace("-", "_").isidentifier()

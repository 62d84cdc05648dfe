"""The owner's CSS selectors and page processor."""

import json
import warnings
from collections.abc import Callable, Iterable
from copy import deepcopy
from functools import lru_cache, partial
from typing import Any

from lxml import etree
lazy from bs4 import BeautifulSoup, UnusualUsageWarning
lazy from cssselect import HTMLTranslator, SelectorError

from sitechart.core.hooks import PageProcessor
from sitechart.core.text import one_line
from sitechart.html.document import Document
from sitechart.html.tree import Element
from sitechart.settings import Settings

_MAX_FIELD = 100_000
_NUMBER = "data-sitechart-number"
_SHOWN_TEXT = etree.XPath("descendant::text()[not(parent::script or parent::style)]", smart_strings=False)


class Selection:
    """What the selectors find in one document."""

    def __init__(self, document: Document, settings: Settings) -> None:
        self._document, self._settings = document, settings

    def first_matching(self, selectors: Iterable[str]) -> str:
        return next((selector for selector in selectors if self._select(selector)), "")

    def fields(self, processor: PageProcessor | None) -> dict[str, Any]:
        fields: dict[str, Any] = {
            name: _values(self._select(selector), attribute)
            for name, (selector, attribute) in self._settings.extract.items()
        }
        if processor:
            found = processor(self._document.url, _soup(self._document.markup.decode()))
            fields |= json.loads(json.dumps(dict(found or {})))  # as they will be stored
        return fields

    def cut_ignored(self) -> dict[str, bool]:
        """Take `ignore_selectors` out of the document. Returns each, and whether it matched."""
        matches = {selector: self._select(selector) for selector in self._settings.crawl.ignore_selectors}
        if ignored := [element for elements in matches.values() for element in elements]:
            self._document.remove(ignored)
        return {selector: bool(elements) for selector, elements in matches.items()}

    def _select(self, selector: str) -> list[Element]:
        return _compiled(selector)(self._document.root)


@lru_cache(maxsize=1024)
def _compiled(selector: str) -> Callable[[Element], list[Element]]:
    """As XPath, which runs in C. Beautiful Soup knows more of CSS, and is several times slower."""
    try:
        return etree.XPath(HTMLTranslator().css_to_xpath(selector))
    except SelectorError, etree.XPathSyntaxError:
        return partial(_select_in_soup, selector)


def _select_in_soup(selector: str, root: Element) -> list[Element]:
    elements, numbered = list(root.iter()), deepcopy(root)
    for number, element in enumerate(numbered.iter()):
        element.set(_NUMBER, str(number))
    soup = _soup(etree.tostring(numbered, method="html", encoding=str))
    return [elements[int(str(tag[_NUMBER]))] for tag in soup.select(selector) if tag.has_attr(_NUMBER)]


def _soup(markup: str) -> BeautifulSoup:
    # These warn that a site's page looks like XML or a file name, which no owner can act on.
    warnings.filterwarnings("ignore", category=UnusualUsageWarning, module=__name__)
    return BeautifulSoup(markup, "lxml")


def _values(elements: list[Element], attribute: str) -> list[str]:
    values = (
        element.get(attribute) if attribute else "".join(_SHOWN_TEXT(element)) or element.text or ""
        for element in elements
    )
    return [one_line(value, _MAX_FIELD) for value in values if value is not None]

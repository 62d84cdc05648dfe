"""The owner's CSS selectors and page processor, which Beautiful Soup runs. The soup is built only for them."""

import json
import warnings
from collections.abc import Iterable
from typing import Any

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning

from sitechart.core.hooks import PageProcessor
from sitechart.core.text import one_line
from sitechart.settings import Settings

_MAX_FIELD = 100_000

# These warn that a site's page looks like XML or a file name, which no owner can act on.
warnings.filterwarnings("ignore", category=UnusualUsageWarning, module=__name__)


class Selection:
    """What the selectors find in one document."""

    def __init__(self, markup: bytes, settings: Settings) -> None:
        self._markup = markup
        self._settings = settings
        self._soup: BeautifulSoup | None = None
        self.ignored: dict[str, bool] = {}  # each of `ignore_selectors`, and whether it matched

    @property
    def soup(self) -> BeautifulSoup:
        if self._soup is None:
            self._soup = BeautifulSoup(self._markup.decode(), "lxml")
        return self._soup

    def first_matching(self, selectors: Iterable[str]) -> str:
        return next((selector for selector in selectors if self.soup.select_one(selector)), "")

    def fields(self, url: str, processor: PageProcessor | None) -> dict[str, Any]:
        fields: dict[str, Any] = {
            name: [
                _value(tag, attribute) for tag in self.soup.select(selector) if not attribute or tag.has_attr(attribute)
            ]
            for name, (selector, attribute) in self._settings.extract.items()
        }
        if processor:
            fields |= json.loads(json.dumps(dict(processor(url, self.soup) or {})))  # as they will be stored
            self._soup = None  # the processor may have altered it
        return fields

    def without_ignored(self) -> bytes | None:
        """The markup less `ignore_selectors`, or None if they match nothing. This alters the soup."""
        matches = {selector: self.soup.select(selector) for selector in self._settings.crawl.ignore_selectors}
        self.ignored = {selector: bool(tags) for selector, tags in matches.items()}
        ignored = [tag for tags in matches.values() for tag in tags]
        for tag in ignored:
            tag.extract()
        return self.soup.encode(errors="replace") if ignored else None


def _value(tag: Tag, attribute: str) -> str:
    return one_line(" ".join(tag.get_attribute_list(attribute)) if attribute else tag.get_text(), _MAX_FIELD)

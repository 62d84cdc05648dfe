"""The links that nearly every page has, however they are marked up."""

from collections import Counter

from sitechart.core import urls
from sitechart.core.records import Page

_LEAST_PAGES, _MOST_PAGES = 5, 40
_NEARLY_ALL = 0.8
_MOST_LINKS = 1000  # of a page


class Menu:
    """`links` starts as an earlier run found it, and is changed in place."""

    def __init__(self, remembered: list[str]) -> None:
        self.links = set(remembered)
        self._counts: Counter[str] = Counter()
        self._titles: set[str] = set()

    def note(self, url: str, page: Page) -> None:
        """Only differing pages count: the views of one list share all their links."""
        if len(self._titles) == _MOST_PAGES or "?" in url or page.title in self._titles:
            return
        self._titles.add(page.title)
        self._counts.update({urls.place(link) for link in [url, *page.links[:_MOST_LINKS]]})
        if len(self._titles) >= _LEAST_PAGES:
            self.links.clear()
            self.links.update(link for link, count in self._counts.items() if count >= _NEARLY_ALL * len(self._titles))

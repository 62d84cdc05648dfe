"""Of the spellings of one URL, the crawl requests and lists the site's own.

That is its canonical, else where it redirects, else last night's if it is still linked, else the nearest link.
"""

from collections.abc import Iterable

from sitechart.core import urls
from sitechart.core.records import Discovery, FoundBy
from sitechart.store.lifecycle import Store


def claim(store: Store, found: Discovery) -> tuple[bool, bool, int, str]:
    """The least wins. It does not depend on the order in which answers arrive."""
    unsure = found.is_guess or found.found_by == FoundBy.LEDGER
    return unsure, not store.ledger.is_listed(found.url), found.depth, found.found_on


class Spellings:
    """The spellings that the frontier has taken, for a batch of offers."""

    def __init__(self, store: Store, offers: Iterable[Discovery]) -> None:
        self._store = store
        self._taken: dict[str, list[Discovery]] = {}
        keys = [urls.key(found.url) for found in offers if urls.may_have_twins(found.url)]
        for twin in store.queue.twins_of(keys):
            self._taken.setdefault(urls.key(twin.url), []).append(twin)

    def better_than(self, found: Discovery) -> str:
        """The twin that makes a request for this one needless. If there is none, this one is taken."""
        if not urls.may_have_twins(found.url):
            return ""
        taken = self._taken.setdefault(urls.key(found.url), [])
        rivals = [] if found.is_named else [rival for rival in taken if rival.url != found.url]
        for rival in rivals:
            if claim(self._store, rival) <= claim(self._store, found):
                return rival.url
        taken.append(found)
        return ""

"""The made-up URLs that are asked for, to learn the site's stock answers."""

from collections import Counter
from collections.abc import Iterator

from sitechart.core import urls
from sitechart.core.records import Discovery, FoundBy, Visit
from sitechart.model.stock import CANARY
from sitechart.store.ledger import Ledger

_LARGE_SECTION, _MOST_CANARIES, _MOST_KINDS = 8, 50, 10_000
_IN_AN_APP = CANARY + "-in-app"


def lender_of(found: Discovery) -> str:
    """The page whose document is shown under this URL, if it is no document of its own."""
    return found.found_on if found.url.endswith(_IN_AN_APP) else ""


class Canaries:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._sections: Counter[str] = Counter()
        self._asked: set[str] = set()
        self._first_views: dict[tuple[str, str], tuple[str, str]] = {}  # by shape and document: a URL, and its hash
        self._renamed: set[tuple[str, str]] = set()

    def called_for_by(self, found: Discovery, visit: Visit, before: Visit | None) -> Iterator[Discovery]:
        """One for each start folder, each origin, each large section, and each kind of page that an app draws."""
        section = urls.section(found.url)
        if found.url != section and len(self._sections) < _MOST_KINDS:
            self._sections[section] += 1
        wanted = [(urls.origin(found.url) + "/" if found.depth else urls.folder(found.url)) + CANARY]
        if len(self._asked) < _MOST_CANARIES:
            if self._sections[section] == _LARGE_SECTION:
                wanted.append(section + CANARY)
            if found.depth:
                wanted += self._for_an_app(visit, before)
        for url in sorted(set(wanted) - self._asked):
            self._asked.add(url)
            yield Discovery(url, 0, FoundBy.CANARY, found.url if url.endswith(_IN_AN_APP) else "", is_guess=True)

    def _for_an_app(self, visit: Visit, before: Visit | None) -> Iterator[str]:
        """For a document that shows another page under each URL.

        A server that knows the app's routes may go on serving one that the app has dropped. Such a page changes its
        name, and only the app can then say what a missing one looks like.
        """
        if not (visit.page and visit.rendering) or len(self._first_views) >= _MOST_KINDS:
            return
        kind = urls.shape(visit.url), visit.body_hash
        if before and before.page and before.page.name != visit.page.name:
            self._renamed.add(kind)
        first, its_hash = self._first_views.setdefault(kind, (visit.url, visit.page.change_hash))
        if its_hash == visit.page.change_hash:
            return
        origin, path, _ = urls.split(first)
        folder = origin + path.rstrip("/").rpartition("/")[0] + "/"
        yield folder + CANARY
        if kind in self._renamed or self._ledger.known([folder + _IN_AN_APP]):
            yield folder + _IN_AN_APP

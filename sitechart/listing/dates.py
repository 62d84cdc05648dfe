"""When each listed page last changed. Google uses lastmod only while it proves true, so none beats a false one."""

from collections.abc import Iterator

from sitechart.core.dates import EARLIEST, read_date
from sitechart.crawl.night import Night
from sitechart.listing.changes import Changes
from sitechart.net.validators import CLOCK_ECHO
from sitechart.store.dating import Dated, Known, Undated

DECLARED = "the date that the page declares"
OUR_FILE = "the sitemap that sitechart had published"
THEIR_FILE = "the sitemap that was replaced"
SEED = "a seed sitemap"
HEADER = "its Last-Modified header"
APPEARED = "the time when it was first seen"
NOTICED = "the time when a change was first seen"


class Dates:
    def __init__(self, night: Night, changes: Changes) -> None:
        self._night, self._dating, self._changes = night, night.store.dating, changes
        # Only after a crawl that reached all of the same site is a page that turns up known to be new.
        self._had_seen_all = night.store.get("complete_under") == night.settings.reach_key(night.starts)
        self._has_seed_dates = self._dating.has_seed_dates()
        landings = ((night.store.stage.landing(url), url) for url in self._dating.permanent_redirects())
        self._has_moves = self._dating.note_moves(landings, night.met_all)

    def decide(self) -> None:
        self._dating.set(self._dates())

    def _dates(self) -> Iterator[Dated]:
        for page in self._dating.undated():
            known = page.known
            if self._has_moves and not (known.page_id or known.source):
                known = self._dating.predecessor(page.url, page.change_hash) or known
            yield self._at_later_sight(page, known) if known.page_id else self._at_first_sight(page, known)

    def _at_first_sight(self, page: Undated, known: Known) -> Dated:
        declared = self._declared(page)
        if known.source and known.source != THEIR_FILE and declared <= known.lastmod:
            return Dated(page.id, known.lastmod, known.source)
        appeared = self._seen_at(page) if self._had_seen_all and page.was_absent else 0
        sources = [
            (declared, DECLARED),
            (known.lastmod, known.source),
            (self._from_seed(page), SEED),
            (self._header(page), HEADER),
            (appeared, APPEARED),
        ]
        return Dated(page.id, *next((each for each in sources if each[0]), (0, "")))

    def _at_later_sight(self, page: Undated, known: Known) -> Dated:
        new_text = self._changes.new_text(page, known) if page.change_hash != known.change_hash else None
        if new_text is None:
            if not known.lastmod and (date := self._from_seed(page)):
                return Dated(page.id, date, SEED)
            is_future = known.lastmod > max(self._night.time, self._night.true_time) + 86400  # a wrong clock's
            return Dated(page.id, self._seen_at(page) if is_future else known.lastmod, known.source)
        if self._is_stale_copy(page, known):
            return Dated(page.id, known.lastmod, known.source, is_stale=True)
        # A date that has stayed the same through a change does not tell of it.
        sources = [
            (self._declared(page) if page.declared != known.declared else 0, DECLARED),
            (self._header(page) if page.last_modified != known.last_modified else 0, HEADER),
        ]
        noticed = max(self._seen_at(page), known.lastmod + 1), NOTICED
        return Dated(page.id, *next((each for each in sources if each[0] > known.lastmod), noticed), True, new_text)

    def _is_stale_copy(self, page: Undated, known: Known) -> bool:
        """An earlier version that says it is older, as a CDN may serve. If it stays, the change was undone."""
        claimed = self._declared(page) or self._header(page)
        is_earlier = page.change_hash in known.past_hashes.split() and 0 < claimed < known.lastmod
        return is_earlier and page.change_hash != known.last_hash

    def _seen_at(self, page: Undated) -> int:
        return page.fetched_at + self._night.clock_error

    def _declared(self, page: Undated) -> int:
        """One that merely echoes the clock proves nothing."""
        return page.declared if EARLIEST < page.declared <= self._seen_at(page) - CLOCK_ECHO else 0

    def _header(self, page: Undated) -> int:
        date = read_date(page.last_modified) if page.last_modified else 0
        return date if EARLIEST < date <= self._seen_at(page) else 0

    def _from_seed(self, page: Undated) -> int:
        date = self._dating.seed_date(page.url) if self._has_seed_dates else 0
        return date if date <= self._seen_at(page) else 0

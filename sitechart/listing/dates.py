"""When each listed page last changed. Google uses lastmod only while it proves true, so none beats a false one."""

from functools import cached_property

from sitechart.core import urls
from sitechart.core.dates import EARLIEST, read_date
from sitechart.crawl.night import Night
from sitechart.listing.changes import Changes
from sitechart.model.changes import Finding
from sitechart.net.validators import CLOCK_ECHO
from sitechart.sitemap import are_stamped
from sitechart.store.dating import Dated, Known, Undated

DECLARED = "the date that the page declares"
OUR_FILE = "the sitemap that sitechart had published"
THEIR_FILE = "the sitemap that was replaced"
SEED = "a seed sitemap"
HEADER = "its Last-Modified header"
SHOWN = "the date that the page shows"
APPEARED = "the time when it was first seen"
NOTICED = "the time when a change was first seen"

_LEAST_STAMPED = 5  # pages


def date_pages(night: Night, rewrite: urls.Rewrite) -> None:
    dating, changes = night.store.dating, Changes(night, rewrite)
    changes.learn()
    landings = ((night.store.stage.landing(url), url) for url in dating.permanent_redirects())
    has_moves = dating.note_moves(landings, night.met_all)
    dates = _Dates(night, changes)

    def dated(page: Undated) -> Dated:
        known = page.known
        if has_moves and not (known.page_id or known.source):
            known = dating.predecessor(page.url, page.change_hash) or known
        return dates.at_later_sight(page, known) if known.page_id else dates.at_first_sight(page, known)

    dating.set(map(dated, dating.undated(dates.tomorrow)))


class _Dates:
    def __init__(self, night: Night, changes: Changes) -> None:
        self._night, self._dating, self._changes = night, night.store.dating, changes
        # Only after a crawl that reached all of the same site is a page that turns up known to be new.
        self._had_seen_all = night.store.get("complete_under") == night.settings.reach_key(night.starts)
        self._has_seed_dates = self._dating.has_seed_dates()
        self.tomorrow = night.true_time + 86400  # a later date is a wrong clock's

    @cached_property
    def _builds(self) -> tuple[bool, bool]:
        """Whether the declared dates, and the headers, are those of a build: nearly every page has the same."""
        sample = self._dating.claimed_dates()
        declared, headers = (each for each, _ in sample), (read_date(each) for _, each in sample)
        return are_stamped(declared, _LEAST_STAMPED), are_stamped(headers, _LEAST_STAMPED)

    def at_first_sight(self, page: Undated, known: Known) -> Dated:
        appeared = self._seen_at(page) if self._had_seen_all and page.was_absent else 0
        declares_its_build, serves_its_build = (False, False) if appeared else self._builds  # which has brought it
        declared = 0 if declares_its_build else self._plausible(page, page.declared)
        if known.source and known.source != THEIR_FILE and declared <= known.lastmod <= self.tomorrow:
            return Dated(page.id, known.lastmod, known.source)
        sources = [
            (declared, DECLARED),
            (known.lastmod, known.source),
            (self._from_seed(page), SEED),
            (0 if serves_its_build else self._header(page), HEADER),
            (appeared, APPEARED),
            (self._plausible(page, page.shown), SHOWN),
        ]
        return Dated(page.id, *next((each for each in sources if 0 < each[0] <= self.tomorrow), (0, "")))

    def at_later_sight(self, page: Undated, known: Known) -> Dated:
        lastmod = known.lastmod if known.lastmod <= self.tomorrow else self._seen_at(page)
        is_as_dated = page.change_hash == known.change_hash or page.is_read_anew
        finding, new_text = (Finding.SAME, "") if is_as_dated else self._changes.judge(page, known)
        if finding is Finding.SAME:
            seeded = 0 if lastmod else self._from_seed(page)
            return Dated(page.id, seeded, SEED) if seeded else Dated(page.id, lastmod, known.source)
        has_waited = known.last_page_id != known.page_id
        if finding is Finding.WAIT or _is_stale_copy(page, known) or (has_waited and self._night.is_quick):
            return Dated(page.id, lastmod, known.source, waits=True)
        # A date that has stayed the same through a change does not tell of it.
        sources = [
            (self._plausible(page, page.declared) if page.declared != known.declared else 0, DECLARED),
            (self._header(page) if page.last_modified != known.last_modified else 0, HEADER),
        ]
        has_stood_still = has_waited and page.change_hash == known.last_hash
        first_seen = min(known.last_seen if has_stood_still else self.tomorrow, self._seen_at(page))
        noticed = max(first_seen, lastmod + 1), NOTICED
        return Dated(page.id, *next((each for each in sources if each[0] > lastmod), noticed), True, new_text)

    def _seen_at(self, page: Undated) -> int:
        return page.fetched_at + self._night.clock_error

    def _plausible(self, page: Undated, date: int) -> int:
        """One that merely echoes the clock proves nothing."""
        return date if EARLIEST < date <= self._seen_at(page) - CLOCK_ECHO else 0

    def _header(self, page: Undated) -> int:
        date = read_date(page.last_modified) if page.last_modified else 0
        return date if EARLIEST < date <= self._seen_at(page) else 0

    def _from_seed(self, page: Undated) -> int:
        date = self._dating.seed_date(page.url) if self._has_seed_dates else 0
        return date if date <= self._seen_at(page) else 0


def _is_stale_copy(page: Undated, known: Known) -> bool:
    """A version that says it is older, as a CDN may serve. If it stays, the change was undone."""
    claims = (page.declared, known.declared or 0), (read_date(page.last_modified), read_date(known.last_modified))
    return any(0 < now < before for now, before in claims) and page.change_hash != known.last_hash

"""Which pages are listed, and why each of the others is not."""

from collections.abc import Iterator

from sitechart.core import urls
from sitechart.core.dates import write_date
from sitechart.core.reasons import BROKEN, LEARNT, Reason, Verdict
from sitechart.core.records import FoundBy, Novelty
from sitechart.listing.audience import Audience
from sitechart.listing.canonicals import Canonicals
from sitechart.listing.duplicates import duplicates, other_spellings
from sitechart.listing.night import Night
from sitechart.listing.not_found import NotFoundPages
from sitechart.listing.traps import CutTraps
from sitechart.store.judging import Row

_NO_PAGE = BROKEN | {Reason.NOT_HTML}


class Listing:
    """Judges a finished crawl, and stores each verdict."""

    def __init__(self, night: Night) -> None:
        self._night, self._store = night, night.store
        if not night.met_all:
            night.store.judging.take_context_from_ledger()
        self._not_found = NotFoundPages(night)
        if not night.force:
            self._set_aside_error_pages()
        self._secure_homes: dict[str, str] = night.store.get("secure_homes", {})
        self._walls = night.store.judging.shared_walls() if night.settings.secrets.has_credentials else set()
        self.audience = Audience(night.settings, night.store)
        self.traps = CutTraps(night.store)
        self.canonicals = Canonicals(night, self._own_verdict)
        self.home = urls.authority(self.canonicals.landing(night.starts[0]))

    def decide(self) -> None:
        judging = self._store.judging
        judging.leave_out(self._verdicts())
        judging.leave_out(other_spellings(self._store))
        judging.leave_out(duplicates(self._store, self.home, self._night.scope))

    def _verdicts(self) -> Iterator[tuple[int, str, str]]:
        for row in self._store.judging.rows():
            if verdict := self._judge(row):
                if verdict[0] is Reason.TRAP:
                    self.traps.add(verdict[1], row.url)
                yield row.id, *verdict

    def _judge(self, row: Row) -> Verdict | None:
        """Why a page is not listed, or None if it is. Duplicates are then sought among those that are."""
        if verdict := self._own_verdict(row):
            is_wrong_guess = row.found_by & FoundBy.GUESS and verdict[0] in _NO_PAGE
            return (Reason.WRONG_GUESS, verdict[1]) if is_wrong_guess else verdict
        if row.canonical and row.canonical != row.url and self.canonicals.obeys(row):
            return Reason.CANONICAL, row.canonical
        if row.kind in LEARNT:
            return Reason(row.kind), row.parent
        if row.found_by & FoundBy.LEDGER and self._has_been_unlinked_too_long(row.url):
            return Reason.UNLINKED, ""
        return None

    def _own_verdict(self, row: Row) -> Verdict | None:
        if row.found_by & FoundBy.CANARY:
            return Reason.WRONG_GUESS, "made up to learn the not-found page"
        if target := row.redirect or row.refresh:
            trail = self._store.stage.redirects_from(row.url)
            return Reason.REDIRECT_LOOP if trail[-1] in trail[:-1] else Reason.REDIRECT, target
        if row.not_found_hash is None:
            return Reason(row.reason), row.detail
        is_open_to_doubt = not self._night.scope.keeps(row.url)
        if is_open_to_doubt and row.found_by & FoundBy.PROBE and row.novelty == Novelty.DUD:
            return Reason.WRONG_GUESS, "it has no link that earlier pages lacked"
        if is_open_to_doubt and row.found_by & FoundBy.GUESS and not (row.title or row.found_by & FoundBy.PROBE):
            return Reason.WRONG_GUESS, "it has no title"
        if row.noindex:
            return Reason.NOINDEX, row.noindex
        if row.private or (row.members_hash and row.not_found_hash in self._walls):
            return Reason.PRIVATE, ""
        if is_open_to_doubt and self._not_found.includes(row):
            return Reason.SOFT_404, ""
        if row.expires and row.expires < self._night.true_time:
            return Reason.EXPIRED, write_date(row.expires)
        if row.skipped_by:
            return Reason.SKIPPED, row.skipped_by
        if not self.audience.may_list(row.url):
            return Reason.READER_ROBOTS, self.audience.reader
        if home := self._secure_homes.get(urls.origin(row.url)):
            return Reason.INSECURE, home + row.url[len(urls.origin(row.url)) :]
        if is_open_to_doubt and (trap := self.traps.holding(row)):
            return Reason.TRAP, trap
        return None

    def _has_been_unlinked_too_long(self, url: str) -> bool:
        night, standing = self._night, self._store.ledger.standing(url)
        unlinked_for = night.time - ((standing and standing.unlinked_since) or night.time)
        return night.knows_links and (night.force or unlinked_for >= night.settings.sitemap.keep_failing)

    def _set_aside_error_pages(self) -> None:
        """What pages have come to share is one, unless the site is known to show it for what has gone."""
        night, judging = self._night, self._store.judging
        hashes = self._store.get("error_pages", [])
        for duplicate_hash, not_found_hash in judging.newly_alike():
            if not (self._not_found.was_known(not_found_hash) or judging.was_left_out(duplicate_hash)):
                hashes.append(duplicate_hash)
        if hashes:
            judging.take_for_failing(hashes, night.time, night.settings.sitemap.keep_failing)

"""Which pages are listed, and why each of the others is not."""

from collections.abc import Iterator
from typing import NamedTuple

from sitechart.core import urls
from sitechart.core.dates import write_date
from sitechart.core.reasons import BROKEN, Reason, Verdict
from sitechart.core.records import FoundBy
from sitechart.crawl.night import Night
from sitechart.listing.audience import Audience
from sitechart.listing.canonicals import Canonicals
from sitechart.listing.repeats import other_spellings, repeats
from sitechart.listing.stock import NotFoundPages, learn_not_found_pages, set_aside_error_pages
from sitechart.model.content import Content, Template
from sitechart.store.judging import Row

_NO_ANSWER = BROKEN | {Reason.NOT_HTML}
_SAMPLE = 100  # pages that the template is learnt from


class Listing(NamedTuple):
    """What judging has found, besides the verdicts that it has stored."""

    home: str  # the host that the start URL leads to
    audience: Audience
    canonicals: Canonicals


def judge(night: Night) -> Listing:
    """The site's own word comes first. Of the pages that remain, each is listed if it adds something."""
    store, judging = night.store, night.store.judging
    if not night.met_all:
        judging.take_context_from_ledger()
    if not night.options.force:
        set_aside_error_pages(night)
    template = Template(Content(url, page) for url in judging.sample(_SAMPLE) if (page := store.page(url)))
    audience = Audience(night.settings, store)
    verdicts = _SitesWord(night, audience, learn_not_found_pages(night, template))
    home = urls.authority(verdicts.canonicals.landing(night.starts[0]))
    judging.leave_out(verdicts.left_out())
    judging.leave_out(other_spellings(store))
    judging.leave_out(repeats(night, home, template))
    return Listing(home, audience, verdicts.canonicals)


class _SitesWord:
    """The verdicts that need no comparing of pages."""

    def __init__(self, night: Night, audience: Audience, not_found: NotFoundPages) -> None:
        self._night, self._store, self._audience, self._not_found = night, night.store, audience, not_found
        self._walls = night.store.judging.shared_walls() if night.settings.has_credentials else set()
        self.canonicals = Canonicals(night, self._own_verdict)

    def left_out(self) -> Iterator[tuple[int, str, str]]:
        return ((row.id, *verdict) for row in self._store.judging.rows() if (verdict := self._verdict(row)))

    def _verdict(self, row: Row) -> Verdict | None:
        if verdict := self._own_verdict(row):
            return (Reason.WRONG_GUESS, verdict[1]) if row.is_guess and verdict[0] in _NO_ANSWER else verdict
        if row.canonical and row.canonical != row.url and self.canonicals.obeys(row):
            return Reason.CANONICAL, row.canonical
        if row.found_by == FoundBy.LEDGER and self._has_been_unlinked_too_long(row.url):
            return Reason.UNLINKED, ""
        return None

    def _own_verdict(self, row: Row) -> Verdict | None:
        if row.found_by == FoundBy.CANARY:
            return Reason.WRONG_GUESS, "made up to learn the not-found page"
        if target := row.redirect or row.refresh:
            trail = self._store.stage.redirects_from(row.url)
            return Reason.REDIRECT_LOOP if trail[-1] in trail[:-1] else Reason.REDIRECT, target
        if row.not_found_hash is None:
            return Reason(row.reason), row.detail
        is_open_to_doubt = not self._night.scope.keeps(row.url)
        if is_open_to_doubt and row.is_guess and not (row.title or row.is_pager):
            return Reason.WRONG_GUESS, "it has no title"
        if row.noindex:
            return Reason.NOINDEX, row.noindex
        if row.private or (row.members_hash and row.not_found_hash in self._walls):
            return Reason.PRIVATE, ""
        if is_open_to_doubt and self._not_found.include(row):
            return Reason.SOFT_404, ""
        if row.expires and row.expires < self._night.true_time:
            return Reason.EXPIRED, write_date(row.expires)
        if row.skipped_by:
            return Reason.SKIPPED, row.skipped_by
        if not self._audience.may_list(row.url):
            return Reason.READER_ROBOTS, self._audience.reader
        if home := self._night.secure_homes.get(urls.origin(row.url)):
            return Reason.INSECURE, home + row.url[len(urls.origin(row.url)) :]
        if pattern := self._night.scope.unlisted_by(row.url):
            return Reason.UNLISTED, pattern
        return None

    def _has_been_unlinked_too_long(self, url: str) -> bool:
        night, standing = self._night, self._store.ledger.standing(url)
        unlinked_for = night.steady_time - ((standing and standing.unlinked_since) or night.steady_time)
        return night.knows_links and (night.options.force or unlinked_for >= night.settings.sitemap.keep_failing)

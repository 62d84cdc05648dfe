"""Learning, while the crawl goes, which URLs are worth requesting.

A URL that is no page of its own is a sample of its pattern. It is fruitful if it leads to a page that nothing else
does, which is known only when the crawl is idle. Until then, what hangs on that waits.
"""

import time
from collections import Counter
from enum import Enum, auto
from typing import NamedTuple
from zlib import crc32

from sitechart.core import urls
from sitechart.core.reasons import LEARNT, Reason
from sitechart.core.records import LATER_PAGE, NO_PARENT_YET, Discovery, FoundBy, Visit
from sitechart.crawl.page_kinds import Judgement, PageKinds
from sitechart.crawl.patterns import Key, Patterns, Tally, key_without_parent, keys_of, variant_keys
from sitechart.crawl.scope import Scope
from sitechart.crawl.variants import Variant, variants, without
from sitechart.store.lifecycle import Store

_LEAST_RECHECKS, _RECHECK_SHARE = 30, 0.05  # known views that a night requests, besides those that are due
_DUE_AFTER_DAYS = range(5, 12)  # spread, so that they do not all fall on one night
_LEAST_REPEATED_FORMS = 3


class Step(Enum):
    REQUEST = auto()
    WAIT = auto()
    FROM_LEDGER = auto()  # a known view, whose stored links will do
    SKIP = auto()


class Advice(NamedTuple):
    step: Step
    reason: str = ""
    detail: str = ""
    instead: str = ""  # the page that a skipped URL stands for


_REQUEST, _WAIT = Advice(Step.REQUEST), Advice(Step.WAIT)


class Learner:
    def __init__(self, store: Store, scope: Scope, kinds: PageKinds, is_full: bool) -> None:
        self._store, self._scope, self._kinds, self._is_full = store, scope, kinds, is_full
        self.patterns = Patterns(store.get("patterns", []), retests=is_full)
        self._unsettled: dict[str, list[Key]] = {}  # samples, by their keys, with the patterns that they count for
        self._fruitful: dict[str, bool] = {}  # settled ones
        self._from_ledger: set[str] = set()
        self._view_names = {
            key.name.removeprefix("/") for key, each in self.patterns.tallies.items() if each.reason == Reason.VIEW
        }
        self._paging_names: set[str] = set(store.get("paging_names", ()))
        self._rechecks = max(_LEAST_RECHECKS, _RECHECK_SHARE * store.get("last_run", {}).get("requested", 0))

    def advise(self, found: Discovery, before: Visit | None, is_listed: bool) -> Advice:
        """For a URL whose turn has come."""
        is_known_view = before and before.kind in LEARNT and before.kind != Reason.EMPTY
        if not (self.patterns.tallies or is_known_view or self._fruitful or self._unsettled):
            return _REQUEST
        if is_listed or not found.depth or self._scope.keeps(found.url):
            return _REQUEST
        if self._fruitful.get(urls.key(found.url)):
            return _REQUEST
        parts = variants(found.url)
        if paging := next(filter(self.is_paging, parts), None):
            return self._after(paging.parent, paging.parent + "/")
        is_beyond = found.found_by & FoundBy.VIEW and any(part.name in self._view_names for part in parts)
        if is_beyond and _has_more_parts(found) and (advice := self._after(urls.key(found.found_on))) is not _REQUEST:
            return advice
        if before and is_known_view and not self._is_due(before):
            self._from_ledger.add(found.url)
            self.note_taken(before)
            return Advice(Step.FROM_LEDGER, before.kind, before.parent)
        return self._by_its_patterns(found.url, parts)

    def ended(self, url: str) -> Advice | None:
        """For a URL that has just been found: the advice, if its pattern has ended."""
        if not self.patterns.tallies or self._scope.keeps(url):
            return None
        parts = variants(url)
        if any(map(self.is_paging, parts)):
            return None
        return next((_skip(url, *each) for each in self._tallies(url, parts) if each[0].allowance <= 0), None)

    def judged(self, found: Discovery, visit: Visit) -> Visit:
        """The visit with its kind, which is also counted for its pattern."""
        judgement = self._kinds.judge(found, visit)
        if judgement.kind == LATER_PAGE and judgement.variant and judgement.variant.name:
            self._paging_names.add(judgement.variant.name)
        visit = visit._replace(kind=judgement.kind, parent=judgement.parent)
        if found.depth and not found.found_by & FoundBy.CANARY:
            self._count(found.url, visit, judgement)
        return visit

    def note_taken(self, visit: Visit) -> None:
        """For an answer that the ledger gives in place of a request."""
        if visit.kind in LEARNT:
            self._unsettled[urls.key(visit.url)] = []

    def is_sample(self, url: str) -> bool:
        """Whether it has proved to be no page of its own."""
        return bool(self._unsettled or self._fruitful) and (
            urls.key(url) in self._unsettled or urls.key(url) in self._fruitful
        )

    def settle(self) -> list[str]:
        """With the crawl idle: see which samples were fruitful. Returns those of them that were not requested."""
        finders = self._store.stage.finders_of_hidden_pages() if self._unsettled else []
        fruitful = set(map(urls.key, finders))
        for url, keys in self._unsettled.items():
            self._fruitful[url] = url in fruitful
            for key in keys:
                self._settle(self.patterns.tallies[key], key, url, url in fruitful)
        self._unsettled.clear()
        for tally in self.patterns.tallies.values():
            tally.pending.clear()
        wanted = self._from_ledger.intersection(finders)
        self._from_ledger -= wanted
        return sorted(wanted)

    def conclude(self) -> None:
        """Judge again the pages whose parents came after them, so that the order of answers decides nothing."""
        stage = self._store.stage
        for found in stage.judged_without_parent():
            if self._kinds.parent_of(found.url) and (visit := stage.visit(found.url)):
                judgement = self._kinds.judge_again(found, visit)
                stage.set_kind(found.url, judgement.kind, judgement.parent)
        forms = list(stage.of_kind(Reason.FORM))
        shapes = Counter(map(urls.shape, forms))
        for url in forms if self._is_full else ():
            if shapes[urls.shape(url)] < _LEAST_REPEATED_FORMS and not self.ended(url):
                stage.set_kind(url, "", "")
        self._store.set("patterns", self.patterns.remembered())
        self._store.set("menu", sorted(self._kinds.menu.links))
        self._store.set("paging_names", sorted(self._paging_names))

    def is_paging(self, variant: Variant) -> bool:
        return variant.is_paging_on_site(self._paging_names)

    def _after(self, *spellings: str) -> Advice:
        """What a sample leads to is requested only if the sample was fruitful."""
        for url in spellings:
            if url in self._unsettled:
                return _WAIT
            if self._fruitful.get(url) is False:
                return Advice(Step.SKIP, Reason.VIEW, url)
        return _REQUEST

    def _is_due(self, before: Visit) -> bool:
        self._rechecks -= 1
        days = _DUE_AFTER_DAYS[crc32(before.url.encode()) % len(_DUE_AFTER_DAYS)]
        return self._rechecks >= 0 or not 0 <= time.time() - before.fetched_at < days * 86400

    def _tallies(self, url: str, parts: list[Variant]) -> list[tuple[Tally, Variant | None]]:
        """Those that may hold a URL back."""
        found = [(tally, part) for key, part in keys_of(url, parts) if (tally := self.patterns.tallies.get(key))]
        return [(tally, part) for tally, part in found if not (part and tally.by_value and part.value in tally.values)]

    def _by_its_patterns(self, url: str, parts: list[Variant]) -> Advice:
        tallies = self._tallies(url, parts)
        for tally, part in tallies:
            if tally.allowance <= 0:
                return _skip(url, tally, part)
        units = [(tally, part.value if part and tally.by_value else url) for tally, part in tallies]
        if any(
            len(tally.pending - {unit}) >= tally.allowance for tally, unit in units if tally.fruitful <= tally.barren
        ):
            return _WAIT
        for tally, unit in units:
            if tally.fruitful <= tally.barren:
                tally.pending.add(unit)
        return _REQUEST

    def _count(self, url: str, visit: Visit, judgement: Judgement) -> None:
        variant, reason = judgement.variant, _why_no_page(visit)
        if reason and not variant and reason not in LEARNT:
            variant = (self._kinds.parent_of(url) or (None,))[0]
        if reason and (variant or "?" in url) and not (variant and self.is_paging(variant) and not judgement.kind):
            is_paging = variant and self.is_paging(variant)
            keys = [] if is_paging else self.patterns.suspect(url, reason, judgement._replace(variant=variant))
            self._unsettled[urls.key(url)] = keys
            for key in keys:
                tally = self.patterns.tallies[key]
                if not (variant and tally.by_value and variant.value in tally.values):
                    tally.pending.add(variant.value if variant and tally.by_value else url)
            if reason == Reason.VIEW and variant and not is_paging:
                self._view_names.add(variant.name)
        elif not reason and visit.page and self.patterns.tallies:
            # Until its parent is seen, a page may yet be a view of it.
            is_sure = judgement.parent != NO_PARENT_YET
            keys = [key for part in variants(url) for key in variant_keys(part)] if is_sure else []
            for key in [*keys, *[key_without_parent(url)] * ("?" in url)]:
                if key in self.patterns.tallies:
                    self.patterns.tallies[key].fruitful += 1

    def _settle(self, tally: Tally, key: Key, url: str, is_fruitful: bool) -> None:
        value = next((part.value for part in variants(url) if key in variant_keys(part)), url)
        if is_fruitful:
            tally.fruitful += 1
        elif not (tally.by_value and value in tally.values):
            tally.barren += 1
        if tally.by_value:
            tally.values.add(value)


def _why_no_page(visit: Visit) -> str:
    """A failure or a broken link says nothing about its siblings."""
    if visit.kind in LEARNT:
        return visit.kind
    if not (page := visit.page):
        return visit.reason if visit.reason in (Reason.REDIRECT, Reason.NOT_HTML) else ""
    if page.noindex:
        return Reason.NOINDEX
    return Reason.CANONICAL if urls.key(page.canonical or visit.url) != urls.key(visit.url) else ""


def _has_more_parts(found: Discovery) -> bool:
    """Than the page that it was found on. Another value of the same part may be the next month, or the next page."""
    return urls.shape(found.url) != urls.shape(found.found_on)


def _skip(url: str, tally: Tally, part: Variant | None) -> Advice:
    tally.skipped += 1
    if part and tally.reason == Reason.VIEW:
        return Advice(
            Step.SKIP, Reason.VIEW, part.parent, without(url, part) if tally.folds and not part.in_path else ""
        )
    return Advice(Step.SKIP, tally.reason if tally.reason in LEARNT else Reason.BARREN, f"like {tally.example}")

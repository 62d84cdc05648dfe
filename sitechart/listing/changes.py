"""Which pages have changed. That takes the night's evidence, since what many gain or lose together is not theirs."""

import heapq
from collections import Counter, defaultdict
from typing import NamedTuple

from sitechart.core import urls
from sitechart.core.records import Page, Rendering
from sitechart.crawl.night import Night
from sitechart.model.changes import WHOLE_SITE, Evidence, Finding, Versions, echoes_of, edits_between
from sitechart.model.lines import lines_of, lines_without_outline
from sitechart.model.links import luck
from sitechart.store.dating import Known, Undated

_SAMPLE, _KINDS = 40, 40  # pages of each kind, and kinds of page, that are learnt from
_LONGEST_SAMPLE = 100_000  # characters
_LONGEST_QUOTE = 300


class _Sampled(NamedTuple):
    luck: int
    url: str
    page_ids: list[int]  # as dated, at its last answer, and now


class Changes:
    def __init__(self, night: Night, rewrite: urls.Rewrite) -> None:
        self._night, self._dating, self._rewrite = night, night.store.dating, rewrite
        self._evidence = Evidence(night.store.get("noise", {}), night.time)

    def learn(self) -> None:
        samples = self._samples() if self._dating.has_new_versions() else {}
        for kind, sample in samples.items():
            pages = ((each.url, [self._dating.page(version)[0] for version in each.page_ids]) for each in sample)
            small = [self._versions(url, *three) for url, three in pages if three[-1].text_size < _LONGEST_SAMPLE]
            self._evidence.learn(kind, small)
        self._night.store.learn("noise", self._evidence.remembered())

    def judge(self, page: Undated, known: Known) -> tuple[Finding, str]:
        """For a page whose hash has moved since it was dated. Returns the text that is new too."""
        old, old_rendering = self._dating.page(known.page_id or 0)
        new, new_rendering = self._dating.page(page.page_id)
        if _is_shown(old_rendering) != _is_shown(new_rendering):
            return Finding.SAME if _hashes_agree(old, old_rendering, new, new_rendering) else Finding.CHANGED, ""
        versions = self._versions(page.url, old, old, new)
        edits = list(edits_between(versions.dated, versions.now))
        # What a new selector hides has not been removed, and what an old one hid has not been added.
        if any(matched and selector not in old.ignored for selector, matched in new.ignored.items()):
            edits = [edit for edit in edits if edit.new]
        if any(matched and selector not in new.ignored for selector, matched in old.ignored.items()):
            edits = [edit for edit in edits if edit.old]
        finding, text = self._evidence.judge(
            versions, edits, lambda place: self._dating.comes_or_goes(urls.origin(page.url) + place)
        )
        return finding, text[:_LONGEST_QUOTE]

    def _versions(self, url: str, dated: Page, last: Page, now: Page) -> Versions:
        if dated.outline and last.outline and now.outline:
            lines = [lines_of(url, page, self._rewrite) for page in (dated, last, now)]
        else:
            lines = [lines_without_outline(page, dated) for page in (dated, last, now)]
        return Versions(url, lines[0], lines[1], lines[2], echoes_of(url, dated.name, now.name))

    def _samples(self) -> dict[str, list[_Sampled]]:
        """For the kinds of page of which some differ from when they were dated, the same few pages each night."""
        heaps: dict[str, list[_Sampled]] = defaultdict(list)
        differing: Counter[str] = Counter()
        for url, *ids in self._dating.checked_again():
            for kind in urls.shape(url), WHOLE_SITE:
                if kind in heaps or len(heaps) < 100 * _KINDS:
                    heapq.heappush(heaps[kind], _Sampled(luck(url), url, ids))
                    if len(heaps[kind]) > _SAMPLE:
                        heapq.heappop(heaps[kind])
                    differing[kind] += ids[0] != ids[-1]
        return {kind: heaps[kind] for kind, count in differing.most_common(_KINDS) if count}


def _is_shown(rendering: Rendering | None) -> bool:
    return bool(rendering and rendering.is_the_page)


def _hashes_agree(old: Page, old_rendering: Rendering | None, new: Page, new_rendering: Rendering | None) -> bool:
    """Only like is compared with like."""
    if old_rendering and new_rendering and new_rendering.is_the_page:
        return old_rendering.shown_hash == new_rendering.shown_hash
    old_hash = old_rendering.served_hash if old_rendering else old.change_hash
    return old_hash == (new_rendering.served_hash if new_rendering else new.change_hash)

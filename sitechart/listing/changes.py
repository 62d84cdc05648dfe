"""Whether a page has changed: only a change in its own content counts.

That takes the whole night's evidence, since what many pages gain or lose together is the site's and not theirs.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable
from zlib import crc32

from sitechart.core import urls
from sitechart.core.records import Page, Rendering
from sitechart.crawl.night import Night
from sitechart.html.content_model import ContentModel
from sitechart.listing.differences import Difference, Placed, difference, lines_of
from sitechart.listing.noise import Noise, Version
from sitechart.store.dating import Known, Undated

_SAMPLE, _KINDS = 40, 40  # pages of each kind, and kinds of page, that noise is learnt from
_SECOND_LOOKS, _SECOND_LOOKS_OF_A_KIND = 12, 2
_LONGEST_SAMPLE = 100_000  # characters
_LONGEST_QUOTE = 300
_ANY_KIND = ""


class Changes:
    def __init__(self, night: Night, rewrite: Callable[[str], str], look_again: Callable[[str], Page | None]) -> None:
        self._dating, self._rewrite, self._look_again = night.store.dating, rewrite, look_again
        self._noise = Noise(night.store.get("noise", {}), night.time)
        self._menu = set(night.store.get("menu", ()))
        self._second_looks = _SECOND_LOOKS
        for kind, sample in self._samples().items():
            self._learn(kind, sample)
        night.store.learn("noise", self._noise.remembered())

    def new_text(self, page: Undated, known: Known) -> str | None:
        """For a page whose hash has moved. None if it has not changed."""
        old, old_rendering = self._dating.page(known.page_id or 0)
        new, new_rendering = self._dating.page(page.page_id)
        if not old.outline:  # a document; or a page as an earlier release read it, of which only the site can tell
            return "" if not new.outline or new.modified > old.modified > 0 else None
        if _is_shown(old_rendering) != _is_shown(new_rendering):
            return None if _hashes_agree(old, old_rendering, new, new_rendering) else ""
        if not (own := self._own_change(page.url, old, new)):
            return None
        return " … ".join(each.line.text for each in [*own.added, *(tick.new for tick in own.ticks)])[:_LONGEST_QUOTE]

    def _own_change(self, url: str, old: Page, new: Page) -> Difference:
        kind = urls.shape(url)
        before, now = (
            ContentModel(url, old, self._rewrite, self._menu),
            ContentModel(url, new, self._rewrite, self._menu),
        )
        found = difference(lines_of(before), lines_of(now))
        # What a new selector hides has not been removed, and what an old one hid has not been added.
        if any(matched and selector not in old.ignored for selector, matched in new.ignored.items()):
            found = found._replace(removed=[])
        if any(matched and selector not in new.ignored for selector, matched in old.ignored.items()):
            found = found._replace(added=[])
        if not self._are_links_its_own(kind, before, now):
            found = _without_boxes(found)
        return self._noise.without_noise(kind, found)

    def _are_links_its_own(self, kind: str, before: ContentModel, now: ContentModel) -> bool:
        """They are on a list, and where they are too few to be a box. Links to its like are "related" ones."""
        changed = before.items ^ now.items
        origin = urls.origin(now.url)
        is_related = sum(urls.shape(origin + item) == kind for item in changed) > len(changed) / 2
        if (before.is_list or now.is_list) and not (is_related and kind.count("/") > 1 and not _is_below(now, changed)):
            return not self._noise.shuffles_links(kind, lone=False)
        has_cards = any(block.in_card for block in (*before.pointers, *now.pointers))
        is_lone = len(before.items) <= 1 or (not is_related and len(changed) == 1)
        return is_lone and not has_cards and not self._noise.shuffles_links(kind, lone=True)

    def _samples(self) -> dict[str, list[tuple[str, int, int]]]:
        """For the kinds of page of which some differ from last time, the same few pages each night."""
        heaps: dict[str, list[tuple[int, str, int, int]]] = defaultdict(list)
        differing: Counter[str] = Counter()
        for url, old_id, new_id in self._dating.checked_again() if self._dating.has_new_versions() else ():
            for kind in urls.shape(url), _ANY_KIND:
                if kind in heaps or len(heaps) < 100 * _KINDS:
                    heap, entry = heaps[kind], (crc32(url.encode()), url, old_id, new_id)
                    heapq.heappush(heap, entry) if len(heap) < _SAMPLE else heapq.heappushpop(heap, entry)
                    differing[kind] += old_id != new_id
        kinds = [kind for kind, count in differing.most_common(_KINDS) if count]
        return {kind: [entry[1:] for entry in sorted(heaps[kind])] for kind in kinds}

    def _learn(self, kind: str, sample: list[tuple[str, int, int]]) -> None:
        pages = [(url, self._dating.page(old_id)[0], *self._dating.page(new_id)) for url, old_id, new_id in sample]
        pages = [each for each in pages if each[1].outline and each[2].text_size < _LONGEST_SAMPLE]
        changed = [each for each in pages if each[1].change_hash != each[2].change_hash]
        if not changed:
            return
        versions = [(self._lines(url, old), self._lines(url, new)) for url, old, new, _ in pages]
        self._noise.learn_from_sample(kind, [Version(old, new, difference(old, new)) for old, new in versions])
        unexplained = [each for each in changed if self._own_change(*each[:3])] if kind != _ANY_KIND else []
        if len(unexplained) > len(pages) / 2:
            for url, _, new, rendering in unexplained[: min(_SECOND_LOOKS_OF_A_KIND, self._second_looks)]:
                self._second_looks -= 1
                if not _is_shown(rendering) and (again := self._look_again(url)) and again.title == new.title:
                    self._noise.learn_from_second_look(kind, difference(self._lines(url, new), self._lines(url, again)))

    def _lines(self, url: str, page: Page) -> list[Placed]:
        return lines_of(ContentModel(url, page, self._rewrite, self._menu))


def _is_below(model: ContentModel, items: set[str]) -> bool:
    return any(item.startswith(urls.split(model.url)[1].rstrip("/") + "/") for item in items)


def _without_boxes(found: Difference) -> Difference:
    """A line whose links stay while the words around them change is no box: it may be a price beside a link."""
    words_around = {each.line.links: each.unlinked_text for each in found.removed}

    def is_own(each: Placed) -> bool:
        is_reworded = words_around.get(each.line.links, each.unlinked_text) != each.unlinked_text
        return not each.points_elsewhere or (is_reworded and bool(each.line.links) and not each.in_card)

    ticks = [tick for tick in found.ticks if not tick.new.in_card and tick.old.unlinked_text != tick.new.unlinked_text]
    return Difference(list(filter(is_own, found.removed)), list(filter(is_own, found.added)), ticks)


def _is_shown(rendering: Rendering | None) -> bool:
    return bool(rendering and rendering.is_the_page)


def _hashes_agree(old: Page, old_rendering: Rendering | None, new: Page, new_rendering: Rendering | None) -> bool:
    """Only like is compared with like."""
    if old_rendering and new_rendering and new_rendering.is_the_page:
        return old_rendering.shown_hash == new_rendering.shown_hash
    old_hash = old_rendering.served_hash if old_rendering else old.change_hash
    return old_hash == (new_rendering.served_hash if new_rendering else new.change_hash)

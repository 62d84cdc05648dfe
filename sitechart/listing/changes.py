"""Whether a page has changed in a way that a reader would see."""

from collections import Counter
from collections.abc import Callable

from sitechart.core import urls
from sitechart.core.records import Page, Rendering
from sitechart.core.tokens import identity
from sitechart.html.outline import read_outline
from sitechart.store.dating import Dating, Known, Undated

_LONGEST_QUOTE = 300


class Changes:
    def __init__(self, dating: Dating, rewrite: Callable[[str], str]) -> None:
        self._dating, self._rewrite = dating, rewrite

    def new_text(self, page: Undated, known: Known) -> str | None:
        """For a page whose hash has moved. None if it has not changed."""
        (old, old_rendering), (new, new_rendering) = (
            self._dating.page(known.page_id or 0),
            self._dating.page(page.page_id),
        )
        if new.outline and not old.outline:  # it was read by an earlier release, so only the site can tell
            return "" if new.modified > old.modified > 0 else None
        if _is_shown(old_rendering) != _is_shown(new_rendering):
            return None if _hashes_agree(old, old_rendering, new, new_rendering) else ""
        before, now = self._lines(old, page.url), self._lines(new, page.url)
        added, removed = now - before, before - now
        if any(matched and selector not in old.ignored for selector, matched in new.ignored.items()):
            removed.clear()
        if any(matched and selector not in new.ignored for selector, matched in old.ignored.items()):
            added.clear()
        is_same_reading = old.ignored.keys() == new.ignored.keys()
        if added or removed or (is_same_reading and not new.outline):
            return " … ".join(text for text, *_ in added)[:_LONGEST_QUOTE]
        return None

    def _lines(self, page: Page, url: str) -> Counter[tuple[str, ...]]:
        def target(href: str) -> str:
            resolved = urls.resolve(href, url)
            return urls.place(identity(link)) if resolved and (link := self._rewrite(resolved)) else ""

        blocks = read_outline(page.outline)
        lines = Counter((each.text, *(target(href) for href, _ in each.links), *each.media) for each in blocks)
        return lines + Counter([(page.title,)])


def _is_shown(rendering: Rendering | None) -> bool:
    return bool(rendering and rendering.is_the_page)


def _hashes_agree(old: Page, old_rendering: Rendering | None, new: Page, new_rendering: Rendering | None) -> bool:
    """Only like is compared with like."""
    if old_rendering and new_rendering and new_rendering.is_the_page:
        return old_rendering.shown_hash == new_rendering.shown_hash
    old_hash = old_rendering.served_hash if old_rendering else old.change_hash
    return old_hash == (new_rendering.served_hash if new_rendering else new.change_hash)

"""After a deploy, most pages show what they showed. A sample of each kind proves that, and the rest wait their turn."""

import re
from dataclasses import dataclass, field

from sitechart.browser.reading import listing_facts
from sitechart.core import urls
from sitechart.core.records import Page, Rendering, Reply, Source
from sitechart.core.text import digest

_SAMPLES = 3
# What a build renames: its files, and its stamps.
_BUILD_NAMES = re.compile(
    rb"""\.(?:m?js|css)(?:\?[^"'\s]*+)?(?=\\?["'])|(?:nonce|integrity|[bB]uild_?[iI]d)\\?"?[=:] ?\\?"[^"]*+"""
)
_NAME_PARTS = bytes(byte for byte in range(128) if chr(byte).isalnum() or chr(byte) in "._-~/")


def skeleton(document: Reply) -> str:
    """Equal for documents that differ only in the build that they name."""
    return digest(*(part.rstrip(_NAME_PARTS) for part in _BUILD_NAMES.split(document.body)))


@dataclass
class Kind:
    """Pages that had the same code, and have the same now."""

    name: str
    agreed: int = 0
    is_refuted: bool = False
    code: dict[str, Source] = field(default_factory=dict)  # as its samples now have it

    @property
    def is_proven(self) -> bool:
        return self.agreed >= _SAMPLES and not self.is_refuted

    def compare(self, before: tuple[Page, Rendering], now: tuple[Page, Rendering]) -> None:
        """One that only gains links may have been the first to try a menu, and so proves nothing."""
        shown_before, shown_now = (
            (listing_facts(page), rendering.shown_hash, rendering.sources.keys(), rendering.trouble)
            for page, rendering in (before, now)
        )
        links_before, links_now = set(before[1].gained_links), set(now[1].gained_links)
        self.is_refuted |= shown_before != shown_now or not links_before <= links_now
        self.agreed += links_before == links_now
        self.code = {**self.code, **now[1].code}


class Deploys:
    def __init__(self) -> None:
        self._kinds: dict[str, Kind] = {}

    def kind_of(self, document: Reply, served: Page, page: Page, earlier: Rendering) -> Kind | None:
        """None if more than the page's code has changed. Its data is for the caller to check."""
        is_same_document = (earlier.served_hash, earlier.skeleton) == (served.change_hash, skeleton(document))
        if not (is_same_document and earlier.repeatable and earlier.has_own_data):  # else its text is in the code
            return None
        outcome = bool(page.noindex), page.lacks_data, bool(page.refresh), bool(earlier.gained_links)
        name = digest(repr((sorted(earlier.code.items()), served.layout, urls.shape(document.url), outcome)).encode())
        return self._kinds.setdefault(name, Kind(name))

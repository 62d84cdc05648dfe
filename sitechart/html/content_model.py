"""A page's outline, sorted into what it says itself and what it only points to."""

import re
from collections.abc import Callable, Set
from functools import cached_property

from sitechart.core import urls
from sitechart.core.records import Page
from sitechart.core.tokens import identity
from sitechart.html.outline import DATA, Block, read_outline

_NUMBER = re.compile(r"\d++(?:[.,:]\d++)*+")
_WORD = re.compile(r"[^\W\d_]++")
_LEAST_LONG_LIST = 10  # links


def masked(text: str) -> str:
    return _NUMBER.sub("#", text.replace("#", "№"))


def numbers(text: str) -> list[str]:
    return _NUMBER.findall(text)


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _gist(block: Block) -> tuple[str, ...]:
    return masked(block.text), *block.media


class ContentModel:
    """`rewrite` gives "" for a link that the crawl passes over. `menu` is the links that nearly all pages have."""

    def __init__(self, url: str, page: Page, rewrite: Callable[[str], str], menu: Set[str]) -> None:
        self.url, self.page, self._rewrite, self._menu = url, page, rewrite, menu
        self._origins = urls.origin_twins(url)
        self._targets: dict[str, str] = {}

    @cached_property
    def blocks(self) -> list[Block]:
        return [block for block in read_outline(self.page.outline) if not block.is_hidden]

    def has_like(self, block: Block) -> bool:
        """Whether it has the same block, but for its numbers."""
        return _gist(block) in self._gists

    @cached_property
    def _gists(self) -> set[tuple[str, ...]]:
        return set(map(_gist, self.blocks))

    def target(self, href: str) -> str:
        """Where a link leads: a path on this site, or another site's URL."""
        if href not in self._targets:
            url = (resolved := urls.resolve(href, self.url)) and identity(self._rewrite(resolved))
            self._targets[href] = (urls.place(url) if urls.origin(url) in self._origins else url) if url else ""
        return self._targets[href]

    def targets(self, block: Block) -> list[str]:
        return [self.target(href) for href, _ in block.links]

    def points_elsewhere(self, block: Block) -> bool:
        """Whether it is a card, or nothing but links within the site."""
        return block.in_card or (block.is_link and all(target.startswith("/") for target in self.targets(block)))

    @cached_property
    def prose(self) -> list[Block]:
        return [block for block in self.blocks if not self.points_elsewhere(block) and DATA not in block.path]

    @cached_property
    def pointers(self) -> list[Block]:
        pointing = (block for block in self.blocks if self.points_elsewhere(block))
        return [block for block in pointing if not self._is_menu(self.targets(block))]

    def _is_menu(self, targets: list[str]) -> bool:
        return 2 * sum(target in self._menu for target in targets) > len(targets)

    @cached_property
    def items(self) -> set[str]:
        """The paths that its boxes and lists lead to, but for its own."""
        found = {target.partition("?")[0] for block in self.pointers for target in self.targets(block)}
        path = urls.split(self.url)[1]
        if urls.is_script(self.url) or path == "/":  # where queries name pages
            found |= {target for block in self.pointers if block.in_card for target in self.targets(block)}
        return {target for target in found if target.startswith("/")} - {path} - self._menu

    @cached_property
    def headings(self) -> list[str]:
        return [block.text for block in self.prose if block.is_heading]

    @cached_property
    def fields(self) -> list[tuple[str, str, str]]:
        return [field for block in self.blocks if not block.in_card for field in block.fields]

    @cached_property
    def is_list(self) -> bool:
        """Its links are what it is for: it has many, or little else."""
        said = sum(len(block.text) for block in self.prose if not block.is_heading)
        pointed = sum(len(block.text) for block in self.pointers)
        return bool(self.items) and (pointed >= said or len(self.items) >= _LEAST_LONG_LIST)

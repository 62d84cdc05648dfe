"""A page's main content as marked text: its blocks, links and pictures.

Writing it is one pass in C. It is stored with the page, and is read only if the page has changed or may be a view.
"""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from compression import zstd
from dataclasses import dataclass, field
from functools import cached_property

from lxml import etree

from sitechart.html.tree import Element

# The five codes that Windows-1252 leaves out, so that not even garbled text holds them.
_OPEN, _CLOSE, _MARK, _VALUE_END, _LINK_END = "\x81", "\x8d", "\x8f", "\x90", "\x9d"
_PIECES = re.compile("(\x81.|\x8d|\x8f.[^\x8f\x90]*+\x90|\x9d)")
_LINK = re.compile("\x8fa([^#\x8f\x90][^\x8f\x90]*+)\x90([^\x9d]*+)\x9d")
_PICTURE = re.compile("\x8fm(?!data:)([^\x8f\x90]++)")
_ANY_MARK = re.compile("\x8f.[^\x8f\x90]*+\x90|\x9d")
_BLOCK_EDGE = re.compile("\x81.|\x8d")
_SHORT_AND_HIDDEN = re.compile("\x81x[^\x81\x8d]{0,100}+\x8d")
HEADING, TOP_HEADING, FORM, DATA, _HIDDEN = "h", "1", "f", "j", "x"
_HIDDEN_TAG = "sitechart-hidden"
_LABELS = {
    "d": "div|body|main|center|fieldset|details|figure|address",
    "p": "p|pre|blockquote|figcaption|caption|summary|dt|dd|option",
    "l": "ul|ol|dl|table|tbody|select",
    "i": "li|tr",
    "s": "section|article|aside|header",
    HEADING: "h2|h3|h4|h5|h6",
    TOP_HEADING: "h1",
    FORM: "form",
    _HIDDEN: _HIDDEN_TAG,
}
# No pattern has a predicate: to test one, libxslt counts the element's siblings, which is quadratic on a long list.
_RULES = f"""
    <template match="a">{_MARK}a<value-of select="@href"/>{_VALUE_END}<apply-templates/>{_LINK_END}</template>
    <template match="img|iframe|frame|video|audio|source|embed"
        >{_MARK}m<value-of select="(@data-src|@src[not(../@data-src)])"/>{_VALUE_END}<apply-templates/></template>
    <template match="textarea"/>
    <template match="time"><value-of select="@datetime"/><if test="not(@datetime)"><apply-templates/></if></template>
    <template match="td|th|br"><text> </text><apply-templates/></template>
"""
# Each search of the markup spares most pages the look at their attributes.
_HIDING = [
    (re.compile(rb"hidden(?:[ >/]|=.?(?:hidden|[\"']))"), etree.XPath("descendant::*/@hidden/..")),
    (re.compile(rb"hidden=.?true"), etree.XPath("descendant::*/@aria-hidden[. = 'true']/..")),
    (
        re.compile(rb"display: ?none"),
        etree.XPath("descendant::*/@style[contains(translate(., ' ', ''), 'display:none')]/.."),
    ),
]
_LONGEST_CARD, _LONGEST_LABEL = 600, 60  # characters
_LEAST_LINKED_SHARE = 0.12  # of a card's text; a comment has less, in its writer's name
_this_thread = threading.local()

etree.XSLT.set_global_max_depth(10_000)  # above the depth of any tree


@dataclass(slots=True)
class Block:
    """A run of text between two block tags."""

    path: str  # a letter for each block element around it
    text: str = ""
    linked: int = 0  # how many of its characters are the text of links
    links: list[tuple[str, str]] = field(default_factory=list)  # href and text
    media: list[str] = field(default_factory=list)
    in_card: bool = False  # one of several alike, each about the page that it links to

    @property
    def is_link(self) -> bool:
        """Rather than prose with a link in it."""
        unlinked = len(self.text) - self.linked
        return bool(self.links) and (unlinked <= self.linked or unlinked <= _LONGEST_LABEL / 2)

    @property
    def is_hidden(self) -> bool:
        """A longer text that is hidden is a tab or a fold, which readers do see."""
        return _HIDDEN in self.path and len(self.text) <= _LONGEST_LABEL


def write_outline(main: Element, lowered: bytes, data: bytes) -> bytes:
    """`data` is the page's structured data, a value on each line. This renames the tree's hidden elements."""
    if not hasattr(_this_thread, "stylesheet"):  # it serves one thread at a time
        _this_thread.stylesheet = _stylesheet()
    for sign, hidden_in in _HIDING:
        if sign.search(lowered):
            for element in hidden_in(main):
                element.tag = _HIDDEN_TAG
    marked = bytes(_this_thread.stylesheet(main))
    if data:
        marked += (_OPEN + DATA).encode() + data.replace(b"\n", (_CLOSE + _OPEN + DATA).encode())
    return zstd.compress(marked, 1)


def _stylesheet() -> etree.XSLT:
    blocks = "".join(
        f'<template match="{tags}">{_OPEN}{label}<apply-templates/>{_CLOSE}</template>'
        for label, tags in _LABELS.items()
    )
    return etree.XSLT(
        etree.XML(
            '<stylesheet version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform">'
            f'<output method="text" encoding="utf-8"/>{blocks}{_RULES}</stylesheet>'
        )
    )


def read_outline(outline: bytes) -> list[Block]:
    reader = _Reader()
    for piece in filter(None, _PIECES.split(_marked(outline))):
        reader.take(piece)
    return reader.finish()


class Parts:
    """What a reader sees of an outline, in no order."""

    def __init__(self, outline: bytes) -> None:
        shown = _SHORT_AND_HIDDEN.sub("", _marked(outline).partition(_OPEN + DATA)[0])
        pieces = _LINK.split(shown)
        self._links = list(zip(pieces[1::3], pieces[2::3], strict=True))
        self._unlinked = " ".join(pieces[::3])

    @cached_property
    def prose(self) -> list[str]:
        """The text of each block, without its links."""
        return list(filter(str.strip, _BLOCK_EDGE.split(_ANY_MARK.sub(" ", self._unlinked))))

    def links(self) -> list[tuple[str, str]]:
        """Each href, and its label."""
        return [(href, _PIECES.sub(" ", label)) for href, label in self._links]

    def pictures(self) -> list[tuple[str, str]]:
        """Each source, and where it links to, if anywhere."""
        pieces = [("", self._unlinked), *(link for link in self._links if _MARK in link[1])]
        return [(source, href) for href, piece in pieces for source in _PICTURE.findall(piece)]


def _marked(outline: bytes) -> str:
    return zstd.decompress(outline).decode(errors="replace") if outline else ""


@dataclass(slots=True)
class _Open:
    path: str
    start: int  # its first block
    children: list[tuple[int, int]] = field(default_factory=list)  # as ranges of blocks


class _Reader:
    _DEEPEST = 40

    def __init__(self) -> None:
        self._blocks: list[Block] = []
        self._open = [_Open("", 0)]
        self._block = Block("")
        self._texts: list[str] = []
        self._href: str | None = None  # of the link that is open; it may hold whole blocks
        self._link_start, self._link_has_blocks = 0, False

    def take(self, piece: str) -> None:
        if piece[0] == _OPEN:
            self._end_block()
            self._open.append(_Open((self._open[-1].path + piece[1:])[-self._DEEPEST :], len(self._blocks)))
        elif piece == _CLOSE:
            self._close()
        elif piece == _LINK_END:
            self._end_link(is_last=not self._link_has_blocks)
            self._href = None
        elif piece[0] == _MARK and piece[-1] == _VALUE_END:
            self._mark(piece[1], piece[2:-1].strip())
        else:
            self._texts.append(piece)

    def finish(self) -> list[Block]:
        while len(self._open) > 1:
            self._close()
        self._end_block()
        self._mark_cards(self._open[0])
        return self._blocks

    def _mark(self, kind: str, value: str) -> None:
        if kind == "a":
            self._href, self._link_start = None if value[:1] in ("", "#") else value, len(self._texts)
            self._link_has_blocks = False
        elif kind == "m" and value and not value.startswith("data:"):
            self._block.media.append(value)

    def _end_link(self, is_last: bool) -> None:
        if self._href is not None:
            text = " ".join("".join(self._texts[self._link_start :]).split())
            if text or self._block.media or is_last:  # one that holds blocks counts for each that has something
                self._block.links.append((self._href, text))
                self._block.linked += len(text) + 1

    def _end_block(self) -> None:
        self._end_link(is_last=False)
        self._link_has_blocks = True
        block, self._link_start = self._block, 0
        block.text, block.path = " ".join("".join(self._texts).split()), self._open[-1].path
        self._texts.clear()
        if block.text or block.links or block.media:
            self._blocks.append(block)
            self._block = Block("")

    def _close(self) -> None:
        self._end_block()
        if len(self._open) > 1:
            closed = self._open.pop()
            self._mark_cards(closed)
            if closed.start < len(self._blocks):
                self._open[-1].children.append((closed.start, len(self._blocks)))

    def _mark_cards(self, parent: _Open) -> None:
        cards = list(self._shaped(parent))
        shapes = Counter(shape for shape, _ in cards)
        for shape, blocks in cards:
            has_one_heading = shape.endswith(HEADING) and sum(each.path.endswith(HEADING) for each in blocks) == 1
            is_teaser = len(blocks) > 1 and has_one_heading and parent.path.endswith("l")  # alone in its list
            for block in blocks:
                block.in_card |= shapes[shape] > 1 or is_teaser

    def _shaped(self, parent: _Open) -> Iterator[tuple[str, list[Block]]]:
        """The children that could be cards, each with the place of its first link."""
        for start, end in parent.children:
            blocks = self._blocks[start:end] if end - start <= self._DEEPEST else []
            size, linked = sum(len(each.text) for each in blocks), sum(each.linked for each in blocks)
            is_linked = size - linked <= _LONGEST_LABEL or linked >= _LEAST_LINKED_SHARE * size
            is_row = len(blocks) == 1 and blocks[0].path.endswith("i") and size <= _LONGEST_CARD
            first = next((each for each in blocks if each.is_link or (is_row and each.links)), None)
            has_title = any(each.path.endswith(TOP_HEADING) and not each.links for each in blocks)
            if first and size <= _LONGEST_CARD and (is_linked or is_row) and not has_title:
                yield first.path, blocks

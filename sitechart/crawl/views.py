"""Whether a URL that adds something to another page's is a page of its own. In doubt, it is."""

import re
from enum import Enum, auto
from urllib.parse import unquote_plus

from sitechart.core import urls
from sitechart.crawl.variants import Variant, variants
from sitechart.html.content_model import ContentModel, masked, numbers, words
from sitechart.html.controls import kind_of_control
from sitechart.html.outline import FORM, TOP_HEADING, Block

_SENTENCE_WORDS, _SENTENCE_LETTERS = 7, 25  # the second is for scripts that have no spaces
_LONGEST_APOLOGY = 150  # characters; as in "Nothing matches your choice"
_COUNT = re.compile(r"\d+ \w+")  # "250 rows" may become "1 row"
_TICKING_NUMBERS, _ENOUGH_PROSE = 3, 100  # so many may differ by themselves, beside so many characters that do not


class Likeness(Enum):
    OWN = auto()
    LATER_PAGE = auto()  # of the same list
    REARRANGED = auto()  # a filter or an order
    SAME = auto()


def likeness(page: ContentModel, parent: ContentModel, variant: Variant, is_guess: bool) -> Likeness:
    if not _has_its_parents_name(page, parent, variant):
        return Likeness.LATER_PAGE if variant.is_paging else Likeness.OWN
    if is_guess and not variant.in_path and not variant.is_paging and page.items == parent.items and page.items:
        return Likeness.SAME  # such as a switch of language that no link names
    new = _new_blocks(page, parent)
    if parent.is_list and (page.is_list or _is_emptied(page, parent, new)):
        return _as_a_list(page, parent, variant, new)
    return Likeness.SAME if _is_the_same(page, parent, variant, new) else Likeness.OWN


def _has_its_parents_name(page: ContentModel, parent: ContentModel, variant: Variant) -> bool:
    """Its title may say how it is filtered or ordered, as long as something else shows that it is the same list."""
    title, theirs = page.page.title, parent.page.title
    if title != theirs and not (theirs and set(words(_COUNT.sub("", theirs))) <= set(words(title))):
        return False
    if not (title or parent.headings) or not set(words(" ".join(parent.headings[:1]))) <= set(
        words(" ".join(page.headings))
    ):
        return False
    if title == theirs:
        return True
    if variant.in_path and not variant.is_paging:
        return False
    has_same_heading = bool(_top_heading(parent)) and _top_heading(page) == _top_heading(parent)
    is_only_reordered = page.items == parent.items and len(page.items) > 1
    is_combination = "?" in variant.parent and set(words(title)) - set(words(theirs)) <= _echoes(page.url)
    is_second_choice = is_combination and not _echoes(parent.url).isdisjoint(words(theirs))
    return parent.is_list and (has_same_heading or is_only_reordered or is_second_choice)


def _top_heading(model: ContentModel) -> str:
    return next((block.text for block in model.prose if block.path.endswith(TOP_HEADING)), "")


def _echoes(url: str) -> set[str]:
    return set(words(unquote_plus(url[len(urls.origin(url)) :])))


def _new_blocks(page: ContentModel, parent: ContentModel) -> list[Block]:
    texts = {masked(block.text) for block in parent.blocks}
    pictures = {source for block in parent.blocks for source in block.media}
    return [
        block for block in page.prose if masked(block.text) not in texts | {""} or not pictures.issuperset(block.media)
    ]


def _is_emptied(page: ContentModel, parent: ContentModel, new: list[Block]) -> bool:
    """A list that shows no items, though it may still have its controls."""
    is_quiet = sum(len(block.text) for block in new) < _LONGEST_APOLOGY and not any(block.media for block in new)
    has_only_its_links = page.items and page.items <= parent.items and not any(block.is_heading for block in new)
    return is_quiet and "?" in page.url and bool(not new or _controls(page) or has_only_its_links)


def _controls(model: ContentModel) -> dict[str, str]:
    """Its links to variants of its own path, and their labels."""
    path = urls.split(model.url)[1]
    stem = path if "?" in model.url else path.rstrip("/").rpartition("/")[0] + "/"
    links = ((model.target(href), label) for block in model.blocks for href, label in block.links)
    return {
        target: label for target, label in links if target.startswith((path + "?", stem + "?" * ("?" in model.url)))
    }


def _as_a_list(page: ContentModel, parent: ContentModel, variant: Variant, new: list[Block]) -> Likeness:
    below = urls.split(parent.url)[1].rstrip("/") + "/"
    items, theirs = (_listed(model, below if variant.in_path else "") for model in (page, parent))
    if items - theirs and (variant.is_paging or _pages_it(page, parent, variant, len(items - theirs) / len(items))):
        return Likeness.LATER_PAGE
    echoes = _echoes(page.url)
    if page.items and any(_is_a_sentence(block, echoes) for block in new):
        return Likeness.OWN
    has_new_heading = any(block.is_heading and echoes.isdisjoint(words(block.text)) for block in new)
    is_related = not items.isdisjoint(theirs) or len(_controls(page)) > 1 or not items
    if not is_related or (has_new_heading and not parent.headings) or (has_new_heading and variant.in_path):
        return Likeness.OWN
    return Likeness.REARRANGED


def _listed(model: ContentModel, below: str) -> set[str]:
    """Its items. Where views are paths below the list, links to those are none, unless there is nothing else."""
    return {item for item in model.items if not (below and item.startswith(below))} or model.items


def _is_a_sentence(block: Block, echoes: set[str]) -> bool:
    own = [word for word in words(block.text) if word not in echoes]
    return not block.fields and (len(own) >= _SENTENCE_WORDS or max(map(len, own), default=0) >= _SENTENCE_LETTERS)


def _pages_it(page: ContentModel, parent: ContentModel, variant: Variant, new_share: float) -> bool:
    """In any language, a later page has other items, is reached by a number or an arrow, and has no pager below it."""
    if new_share < 0.5 or variant.value in ("0", "1"):
        return False
    labels = [
        label
        for block in parent.blocks
        for href, label in block.links
        if any((each.name, each.in_path) == (variant.name, variant.in_path) for each in _variants_at(parent, href))
    ]
    is_numbered = variant.value.isdecimal() and any(not words(label) for label in labels)
    is_pointed_to = any(kind_of_control(label, "") for label in labels) and re.search("[0-9]", variant.value)
    if not (is_numbered or is_pointed_to):
        return False
    return not any(
        each.value == label == "2"
        for block in page.blocks
        for href, label in block.links
        for each in _variants_at(page, href)
    )


def _variants_at(model: ContentModel, href: str) -> list[Variant]:
    """What a link adds to the page that holds it."""
    target, own = model.target(href), urls.key(model.url).rstrip("/")
    found = variants(urls.origin(model.url) + target) if target.startswith("/") else []
    return [each for each in found if each.parent.rstrip("/") == own]


def _is_the_same(page: ContentModel, parent: ContentModel, variant: Variant, new: list[Block]) -> bool:
    """It may have gained a form, and some numbers may have ticked."""
    has_form = any(block.fields for block in page.prose)
    for block in new:
        is_of_the_form = has_form and (FORM in block.path or block.is_heading) and not block.media
        if not is_of_the_form or len(block.text) > _LONGEST_APOLOGY:
            return False
    texts = {block.text for block in parent.blocks}
    kept = sum(len(block.text) for block in page.prose if block.text in texts)
    if not kept or kept < sum(len(block.text) for block in parent.prose) / 2:
        return False
    theirs = {number for block in parent.prose for number in numbers(block.text)}
    ticked = [
        number for block in page.prose if block not in new for number in numbers(block.text) if number not in theirs
    ]
    has_figures_for_it = variant.value in ticked and len(ticked) > 1
    return not ticked or (len(ticked) <= _TICKING_NUMBERS and kept >= _ENOUGH_PROSE and not has_figures_for_it)

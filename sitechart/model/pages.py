"""Is it a page? Taken from the plainest on, each URL is listed if it adds something to those before it."""

from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.core.records import SHELL, SIGN_IN, Discovery, Page, Worth
from sitechart.core.tokens import has_token, without_tokens
from sitechart.model.content import Content, Template, Words, holds_name, unnumbered, url_words, words
from sitechart.store.index import Index

_RUN = 4  # words
_WORDS_OF_A_VIEW = 6  # so many may only say how a list is filtered, or that it is empty
_WORDS_OF_A_FORM = {Reason.UTILITY: 20, Reason.SEARCH: _WORDS_OF_A_VIEW}
_LEAST_FIGURES = 3  # blocks; fewer may be a clock and a counter
_LIST_TO_ITEM = 2.5  # how much more a list says than an item that it quotes
_OPEN_PAGES = 32


class Judgement(NamedTuple):
    worth: Worth
    reason: Reason | None = None  # if it is worth nothing
    repeats: str = ""  # the listed page


class ListedPages:
    """The pages listed so far, by their names and by what they say. The first one is taken for the home page."""

    def __init__(self, index: Index, read: Callable[[str], Page | None], template: Template) -> None:
        self._index, self._template = index, template
        self._content = lru_cache(_OPEN_PAGES)(lambda url: Content(url, read(url) or Page()))
        self._home: Content | None = None

    def judge(self, found: Discovery, page: Page, weighs_numbered: bool = False) -> Judgement:
        """The page is listed, unless it is worth nothing.

        A new number in a known name is enough for that, so only `weighs_numbered` tells whether it has more.
        """
        content = Content(found.url, page)
        judgement = self._compare(found, content, weighs_numbered)
        if judgement.worth:
            self._add(content)
        return judgement

    def add(self, url: str, page: Page) -> Worth:
        """For a page that is listed whatever it says."""
        self._add(Content(url, page))
        return Worth.CONTENT

    def _add(self, content: Content) -> None:
        page, self._home = content.page, self._home or content
        translations = (("translation", url) for url in page.alternates.values())
        later_pages = (("later page", url) for url in page.pager)
        places = ("url", content.url), ("series", urls.without_numbers(content.url))
        self._index.add([*places, *_name_keys(page), *translations, *later_pages], content.url)
        if "parts" in vars(content):  # it had a namesake, and so may have more
            self._hold(content)

    def _compare(self, found: Discovery, content: Content, weighs_numbered: bool) -> Judgement:
        url, page, home = found.url, content.page, self._home
        if not home or not page.outline or page.need == SHELL:  # unrendered, all of an app's pages look alike
            return Judgement(Worth.CONTENT)
        above = [("url", each) for each in [*urls.above(url), found.found_on]]
        if urls.differ_in_numbers(url, found.found_on):  # as the next month of a calendar does
            above.append(("series", urls.without_numbers(url)))
        names = _name_keys(page)
        known = self._index.get([*names, *above, ("url", url), ("translation", url), ("later page", url)])
        if ("url", url) in known or (page.alternates and ("translation", url) in known):
            return Judgement(Worth.CONTENT)
        namesakes = [known[key] for key in names if key in known]
        is_later_page = found.is_pager and (found.hops > 0 or ("later page", url) in known)
        form = _form_of(page, home.page, is_later_page)
        has_new_number = ("name", page.name) not in known and ("unnumbered", unnumbered(page.name)) in known
        may_be_a_view = "?" in url or found.is_pager or any(_is_view_of(url, each) for each in namesakes)
        if has_new_number and not (weighs_numbered or form or found.detour or may_be_a_view):
            return Judgement(Worth.NUMBER)
        parents = [self._content(known[key]) for key in above if key in known]
        originals = self._originals(found, content, namesakes, parents, home)
        is_guessed_number = found.is_guess and found.is_pager
        if not (originals or form or is_guessed_number):
            return Judgement(Worth.CONTENT)

        for other in home, *originals:
            self._hold(other)
        original = next(iter(originals), home)
        news = self._new_words(content, originals or [home])
        if form and len(news) < _WORDS_OF_A_FORM[form]:
            return Judgement(Worth.NOTHING, form)
        if is_guessed_number:  # which a server may answer with anything, such as the page before
            self._index.add(_items(self._content(found.found_on), original), found.found_on)
            worth = self._worth_of_items(content, original)
            return Judgement(worth) if worth else Judgement(worth, Reason.WRONG_GUESS, found.found_on)
        if not originals:
            return Judgement(Worth.CONTENT)
        if above_it := [each for each in originals if "?" in url and _is_view_of(url, each.url)]:
            original = max(above_it, key=lambda each: len(each.url))
        if _is_view_of(url, original.url):
            worth, reason = self._worth_of_a_view(content, original, news, is_later_page), Reason.VIEW
        else:
            worth = self._worth_of_a_namesake(found, content, original, news, is_later_page, has_new_number)
            reason = Reason.DUPLICATE
        return Judgement(worth) if worth else Judgement(worth, reason, original.url)

    def _originals(
        self, found: Discovery, content: Content, namesakes: list[str], parents: list[Content], home: Content
    ) -> list[Content]:
        """The listed pages that it may repeat, the likeliest first. None if its name is its own."""
        name = content.page.name
        above = [each for each in parents if _is_view_of(found.url, each.url)]
        originals = [each for each in above if unnumbered(each.page.name) == unnumbered(name)]
        originals += [self._content(url) for url in namesakes if not _is_view_of(url, found.url)]
        for parent in parents:
            is_sites_name = parent.url == home.url and parent not in above
            holds_its_name = not is_sites_name and holds_name(name, parent.page.name, home.page.name)
            is_alike = holds_its_name or urls.differ_in_numbers(found.url, parent.url)  # as the next of a series
            if is_alike and (originals or not self._is_called_by_its_name(found, name, parent)):
                originals.append(parent)
        if not name or has_token(found.url):  # which most often names a visitor
            originals = above + originals
        return list(dict.fromkeys(originals))

    def _is_called_by_its_name(self, found: Discovery, name: str, parent: Content) -> bool:
        """ "Rowing results" is, under "Rowing". "Review Kettle" is only ever linked as "Write a review"."""
        holders = map(self._content, [found.found_on, *islice(urls.above(found.url), 2)])
        labels = [*holder.labels_by_url.get(found.url, ()) for holder in holders]
        called = [set(words(label)) for label in labels if label.strip()]
        own = set(words(name))
        added = own.difference(words(parent.page.name))
        if "?" in found.url:
            if len(urls.parameters(found.url)) > 1:
                return False
            return any(added and added <= label for label in called) if called else urls.place(parent.url) == "/"
        return not called or any(label <= own and label & added for label in called)

    def _worth_of_a_view(self, content: Content, original: Content, news: Words, is_later_page: bool) -> Worth:
        """Its URL only adds something to the original's. What other views say too is no news."""
        least = _WORDS_OF_A_VIEW if "?" in content.url else 1
        has_words = len(news) >= least and self._index.add([news], content.url)
        # A filter has other counts too, but also other items.
        has_figures = content.labels == original.labels and self._new_figures(content) >= _LEAST_FIGURES
        if has_words or has_figures or self._has_new_picture(content):
            return Worth.CONTENT
        return self._worth_of_items(content, original) if is_later_page else Worth.NOTHING

    def _worth_of_a_namesake(
        self,
        found: Discovery,
        content: Content,
        original: Content,
        news: Words,
        is_later_page: bool,
        has_new_number: bool,
    ) -> Worth:
        """It has a URL of its own, so little is asked of it."""
        page = content.page
        is_nameless = not page.name or (self._home is not None and page.name == self._home.page.name)
        if news or self._has_new_picture(content):
            return Worth.CONTENT
        if self._new_figures(content) >= (1 if has_new_number else _LEAST_FIGURES):
            return Worth.CONTENT
        if is_nameless and self._unheld(content, content.blocks):
            return Worth.CONTENT  # even by words that its URL has too
        is_list = is_later_page or self._is_another_list(content, original, is_nameless)
        worth = self._worth_of_items(content, original) if is_list else Worth.NOTHING
        if worth is Worth.CONTENT or (worth and urls.differ_in_numbers(found.url, found.found_on)):
            return worth
        # Behind a numbered page, a bare number may count on without end. One in a word, as in "Visitor14", is a name.
        is_in_a_word = not all(map(str.isdecimal, set(words(page.name)).difference(words(original.page.name))))
        is_a_name = is_in_a_word and not urls.differ_in_numbers(found.url, found.found_on)
        return Worth.NUMBER if has_new_number and (is_a_name or not found.detour) else worth

    def _has_new_picture(self, content: Content) -> bool:
        return bool(self._unheld(content, self._template.own_pictures(content)))

    def _new_words(self, content: Content, originals: list[Content]) -> Words:
        """Those of its blocks that no listed page holds, less the runs that the page above has in other blocks."""
        blocks = self._unheld(content, self._template.own_blocks(content))
        above = [each for each in originals if _is_view_of(content.url, each.url)] if blocks else []
        known = {*_all_runs(each) for each in above if not _quotes(each, content)}
        return content.without_echoes(word for block in blocks for word in (_outside(known, block) if known else block))

    def _new_figures(self, content: Content) -> int:
        """Its blocks with other numbers, but for those that the home page has too, such as a clock."""
        everywhere = set(filter(None, self._home.blocks if self._home else ()))
        figures = [block for block, wording in content.figures.items() if wording not in everywhere]
        return len(self._unheld(content, figures))

    def _unheld[T](self, content: Content, said: list[T] | set[T]) -> list[T]:
        holders = self._index.get(said)
        quoting = {url for url in set(holders.values()) if _quotes(self._content(url), content)}
        return [each for each in said if each not in holders or holders[each] in quoting]

    def _is_another_list(self, content: Content, original: Content, is_nameless: bool) -> bool:
        """Its links are all that it says, and most of them are new, as another order's would not be."""
        items = _items(content, original)
        new = len(items) - len(self._index.get(items))
        is_mostly_new = new > len(items if is_nameless else content.page.links) / 2
        return is_mostly_new and set((self._home or original).blocks).issuperset(self._template.own_blocks(content))

    def _worth_of_items(self, content: Content, original: Content) -> Worth:
        """By the links that the earlier pages of its list lack. Labels with new words show that they are no tools."""
        if not self._index.add(_items(content, original), content.url):
            return Worth.NOTHING
        labels = [(original.url, label) for label in content.labels - original.labels]
        return Worth.CONTENT if self._index.add(labels, content.url) else Worth.LINKS

    def _hold(self, content: Content) -> None:
        if self._index.add([("held", content.url)], content.url):
            self._index.add([*content.blocks, *content.all_pictures, *content.figures], content.url)


def _form_of(page: Page, home: Page, is_later_page: bool) -> Reason | None:
    """The marks of structure: a password field that the home page lacks, and a URL that its own search form gives."""
    if page.wall == SIGN_IN and home.wall != SIGN_IN:
        return Reason.UTILITY
    return Reason.SEARCH if page.is_search and not is_later_page else None


def _name_keys(page: Page) -> list[tuple[str, str]]:
    """A page has a namesake if it shares one of these. The second is for a name that only echoes the URL."""
    wording = [("wording", page.not_found_hash)] if page.not_found_hash else []
    return [("name", page.name), *wording, ("unnumbered", unnumbered(page.name))]


def _is_view_of(url: str, other: str) -> bool:
    """Whether the URL only adds something to the other. The home page is above all paths, so that says nothing."""
    address, _, query = url.partition("?")
    their_address, _, their_query = other.partition("?")
    if address == their_address:
        return set(filter(None, their_query.split("&"))) < set(filter(None, query.split("&")))
    folder = their_address.rstrip("/") + "/"
    return not their_query and folder.count("/") > 3 and address.startswith(folder) and address != folder


def _items(content: Content, original: Content) -> list[tuple[str, str]]:
    """The links that the first page of its list lacks, each as a key of that list."""
    links = set(map(without_tokens, content.page.links)).difference(original.page.links, [original.url])
    return [(original.url, link) for link in links if _is_item(link, content.url)]


def _is_item(link: str, url: str) -> bool:
    """Rather than one that carries the page's own URL, as a sort order, a sign-in or a day of its month does."""
    own = url_words(url)
    numbers = set(filter(str.isdecimal, own))
    is_echo = numbers <= url_words(link) if len(numbers) > 1 else "?" in link and own <= url_words(link)
    return not is_echo and not urls.differ_in_numbers(link, url)


def _quotes(listed: Content, content: Content) -> bool:
    """Whether it is a list that shows the page's text beside a link to it, as a blog shows a note with no title."""
    is_its_view = _is_view_of(content.url, listed.url) and urls.split(listed.url)[1] != "/"
    if is_its_view or content.url not in listed.page.links:
        return False
    return sum(map(len, listed.blocks)) > _LIST_TO_ITEM * sum(map(len, content.blocks))


def _runs(block: Words) -> list[Words]:
    return list(zip(*(block[at:] for at in range(_RUN)), strict=False)) or [block]


@lru_cache(_OPEN_PAGES)
def _all_runs(content: Content) -> set[Words]:
    return {*_runs(block) for block in content.blocks}


def _outside(known: set[Words], block: Words) -> list[str]:
    """The block's words that are in no known run."""
    covered = {*range(at, at + _RUN) for at, run in enumerate(_runs(block)) if run in known}
    return [word for at, word in enumerate(block) if at not in covered]

"""Of the pages that the site lets us list, those that add nothing to plainer ones."""

from collections.abc import Iterator
from contextlib import closing
from itertools import groupby

from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.core.records import Discovery, FoundBy
from sitechart.core.tokens import has_token
from sitechart.crawl.night import Night
from sitechart.crawl.spellings import claim
from sitechart.model.content import Template
from sitechart.model.pages import ListedPages
from sitechart.store.index import Index
from sitechart.store.judging import Row
from sitechart.store.lifecycle import Store

type LeftOut = tuple[int, str, str]

_LARGEST = 50_000  # of the numbers to sort by, each of which becomes one character


def other_spellings(store: Store) -> Iterator[LeftOut]:
    def rank(row: Row) -> tuple[object, ...]:
        found = Discovery(row.url, row.depth, row.found_by, row.found_on, is_guess=row.is_guess)
        return row.canonical != row.url, claim(store, found), row.url

    for twins in store.judging.spellings():
        best, *others = sorted(twins, key=rank)
        yield from ((twin.id, Reason.TWIN, best.url) for twin in others)


def repeats(night: Night, home: str, template: Template) -> Iterator[LeftOut]:
    judging = night.store.judging
    with closing(Index()) as index:
        listed = ListedPages(index, night.store.page, template)
        for number, found, page in judging.in_order(_ranks(night, home)):
            is_start = not found.depth and (found.url in night.scope.starts or not has_token(found.url))
            is_sites_word = is_start or (found.is_seeded and page.canonical == found.url)
            if _stays(night, found.url) or is_sites_word or night.scope.keeps(found.url):
                listed.add(found.url, page)
            elif (judgement := listed.judge(found, page)).reason:
                yield number, judgement.reason, judgement.repeats


def _stays(night: Night, url: str) -> bool:
    """A run that saw part of the site has too little to compare with, so the pages that were listed stay."""
    return not night.met_all and night.store.ledger.is_listed(url)


def _ranks(night: Night, home: str) -> Iterator[tuple[int, str]]:
    """Each page's id, with a text to sort it by, from the plainest on. It depends on nothing but the site."""
    for _, namesakes in groupby(night.store.judging.listed_by_name(), lambda row: row.name):
        ranked = ((_plainness(night, home, row), row.canonical != row.url, _nearness(row), row) for row in namesakes)
        best = next(ranked)
        for other in ranked:
            best, other = sorted([best, other])
            yield other[-1].id, other[0] + _turn(other[-1], is_plainest=False)
        yield best[-1].id, best[0] + _turn(best[-1], is_plainest=True)


def _plainness(night: Night, home: str, row: Row) -> str:
    doubts = [row.found_by == FoundBy.LEDGER, urls.authority(row.url) != home]
    lesser_doubts = [row.is_guess, not row.url.startswith("https:")]
    return _sortable(row.depth > 0, not _stays(night, row.url), *doubts, len(urls.parameters(row.url)), *lesser_doubts)


def _turn(row: Row, is_plainest: bool) -> str:
    """A list's first page goes before its later ones, and those go before its filters and orders."""
    if is_plainest and "?" not in row.url:
        return "0" + _nearness(row)
    if row.is_pager:  # a filter may be labelled by numbers too, but has the longer name
        return "1" + _sortable(len(urls.without_numbers(row.url).rpartition("=")[0])) + _nearness(row)
    return ("2" if is_plainest else "3") + _nearness(row)


def _nearness(row: Row) -> str:
    return _sortable(row.depth, len(row.url)) + row.url.swapcase()  # small letters first


def _sortable(*numbers: int) -> str:
    return "".join(chr(ord("0") + min(number, _LARGEST)) for number in numbers)

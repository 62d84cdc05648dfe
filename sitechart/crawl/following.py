"""Where each visited page leads, and by what kind of way."""

from collections.abc import Collection, Iterable

from sitechart.core import urls
from sitechart.core.records import Discovery, FoundBy, Page, Visit, Worth
from sitechart.core.tokens import has_token, without_tokens
from sitechart.crawl.canaries import Canaries
from sitechart.crawl.frontier import Frontier
from sitechart.html.pagers import following_pages
from sitechart.model.stock import CANARY
from sitechart.store.lifecycle import Store

_FAR = 2  # useless pages in a row; more make no difference
_PAGES_GUESSED = 3  # where no pager shows the end of a list, a number may be missing


class Follower:
    def __init__(self, store: Store, frontier: Frontier, starts: Iterable[str]) -> None:
        self._store, self._frontier, self._starts = store, frontier, starts
        self.secure_homes: dict[str, str] = {}  # by http origin
        self._canaries = Canaries(store.ledger)

    def follow(self, found: Discovery, visit: Visit, worth: int, before: Visit | None = None) -> None:
        """Offer the frontier all that the page leads to."""
        page = visit.page
        if found.found_by == FoundBy.CANARY:
            if CANARY in visit.redirect:  # to a slash at its end, or to a language's folder
                self._offer_same_page(found, visit.redirect)
            return
        if not found.depth and visit.is_down and self._store.stage.are_all_down(self._starts):
            return  # nothing will be published, so the site is spared
        if target := visit.redirect or (page and page.refresh):
            self._offer_same_page(found, target)
        if not page:
            return
        if secure := self._secure_twin(found):  # its links would only lead on through the whole twin site
            self._offer_same_page(found, secure)
            return
        if page.canonical and page.canonical != found.url:
            self._offer_same_page(found, page.canonical)
        if found.found_by != FoundBy.LEDGER:  # an orphan must not keep other pages linked
            self._offer_links(found, visit, page, worth, before)
            for canary in self._canaries.called_for_by(found, visit, before):
                self._frontier.offer(canary)

    def credit_ways(self, finders: Collection[str]) -> None:
        """A page on which a useful one was found is useful too, whatever it says itself, and so is the way to it."""
        while rows := [row for row in self._store.queue.rows(finders).values() if row.worth != Worth.CONTENT]:
            for row in rows:
                self._frontier.finish(row, row.progress, Worth.CONTENT)
                self._follow_again(row.found, Worth.CONTENT)
            self._frontier.save()
            finders = [row.found.found_on for row in rows]

    def admit_offers(self) -> None:
        while self._frontier.offers:  # a better way to a page is a better way to its links
            for row in self._frontier.admit():
                self._follow_again(row.found, row.worth or 0)

    def _follow_again(self, found: Discovery, worth: int) -> None:
        if visit := self._store.visit(found.url):
            self.follow(found, visit, worth)

    def _offer_same_page(self, found: Discovery, url: str) -> None:
        """It is no further away."""
        is_pager = found.is_pager and urls.numbers(url) == urls.numbers(found.url)
        way = found._replace(url=url, found_on=found.url, hops=found.hops + 1)
        self._frontier.offer(way._replace(is_pager=is_pager, is_seeded=False, is_named=True))
        if has_token(url):
            self._frontier.offer(way._replace(url=without_tokens(url), is_guess=True))

    def _offer_links(self, found: Discovery, visit: Visit, page: Page, worth: int, before: Visit | None) -> None:
        offer, is_useful = self._frontier.offer_links, worth >= Worth.LINKS
        detour = 0 if is_useful else min(found.detour + 1, _FAR)
        is_fragment = found.is_guess and not page.title  # its links are no surer than it is
        way = Discovery("", found.depth + 1, found.found_by, found.url, 0, detour, is_fragment, found.is_scripted)
        links: Collection[str] = page.links
        guesses, way_of_any = page.guesses, way
        if visit.rendering and (scripted := set(visit.rendering.gained_links)):
            way_of_any = way._replace(is_scripted=True)
            offer(scripted.intersection(links), way_of_any)
            offer(scripted.intersection(guesses), way_of_any._replace(is_guess=True))
            links, guesses = ([url for url in each if url not in scripted] for each in (links, guesses))
        if with_tokens := set(filter(has_token, links)):  # which most often name the visitor, and not the page
            offer(with_tokens, way._replace(detour=_FAR))
            links, guesses = set(links) - with_tokens, [*guesses, *map(without_tokens, with_tokens)]
        offer(links, way)
        offer(guesses, way._replace(is_guess=True))
        if not is_useful:
            return
        offer(set(page.pager).intersection(page.links), way_of_any._replace(is_pager=True))
        next_pages = following_pages(found.url, 1 if page.pager else _PAGES_GUESSED)
        offer(next_pages, way._replace(is_guess=True, is_pager=True))
        if before and before.page and before.page.links != page.links:
            offer(set(page.links).difference(before.page.links), way_of_any._replace(is_new=True))

    def _secure_twin(self, found: Discovery) -> str:
        """Where an https site has the page that it also serves by http."""
        origin = urls.origin(found.url)
        if not found.depth and origin.startswith("https:"):
            self.secure_homes |= {twin: origin for twin in urls.origin_twins(found.url) if twin.startswith("http:")}
        home = self.secure_homes.get(origin)
        return home + found.url[len(origin) :] if home else ""

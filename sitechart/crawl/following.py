"""Where each visited page leads, and how far each of its links is to be trusted."""

from collections.abc import Sequence

from sitechart.core import urls
from sitechart.core.reasons import LEARNT
from sitechart.core.records import SHELL, Discovery, FoundBy, Novelty, Page, Visit
from sitechart.crawl.frontier import Frontier
from sitechart.crawl.learning import Learner
from sitechart.crawl.pagination import MAX_MISSES, Pagination, links_back, next_page
from sitechart.crawl.scope import Scope
from sitechart.crawl.traps import Traps, UrlPattern
from sitechart.crawl.visitor import Visitor
from sitechart.store.lifecycle import Store

CANARY = "sitechart-not-found-check"

_INHERITED = FoundBy.SCRIPTED | FoundBy.SEED | FoundBy.VIEW


class LinkFollower:
    def __init__(self, store: Store, frontier: Frontier, scope: Scope, learner: Learner, visitor: Visitor) -> None:
        self._store, self._frontier, self._scope, self._learner = store, frontier, scope, learner
        self._pagination = Pagination(self._served_links)
        self.traps = Traps(self._served_links, visitor.look_at)
        self._secure_homes: dict[str, str] = {}  # by http origin
        self._tested_origins: set[str] = set()
        self.is_outage = False
        frontier.on_improved = self.follow

    def novelty(self, found: Discovery, visit: Visit) -> int:
        if not visit.page or found.found_by & FoundBy.CANARY:
            return Novelty.LINKS
        if found.found_by & FoundBy.PROBE:
            links = [link for link in _own_links(visit) if link in self._scope]
            if not self._pagination.adds_links(found.url, links):
                return Novelty.DUD
        # Views that lead on to further views may be a calendar, whose months repeat and so are always tried.
        if visit.kind in LEARNT and not found.found_by & FoundBy.VIEW:
            return Novelty.LINKS
        return self.traps.novelty(found, visit.page)

    def follow(self, found: Discovery, visit: Visit) -> None:
        """Offer the frontier all that the page leads to."""
        if visit.kind in LEARNT or self._learner.is_sample(found.url):
            found = found._replace(found_by=found.found_by | FoundBy.VIEW)
        page, found_by = visit.page, found.found_by
        if found_by & FoundBy.CANARY:
            if CANARY in visit.redirect:  # to a slash at its end, or to a language's folder
                self._offer_same_page(found, visit.redirect)
            return
        if not found.depth and visit.is_down and self._are_all_starts_down(found.url):
            self.is_outage = True
            return  # nothing will be published, so the site is spared
        if target := visit.redirect or (page and page.refresh):
            self._offer_same_page(found, target)
        is_miss = found_by & FoundBy.PROBE and (not page or visit.novelty == Novelty.DUD)
        if is_miss and found.hops < MAX_MISSES:
            self._probe(found, found.hops + 1)
        if is_miss or not page:
            return
        if secure := self._secure_twin(found):  # its links would only lead on through the whole twin site
            self._offer_same_page(found, secure)
            return
        if page.canonical and page.canonical != found.url:
            self._offer_same_page(found._replace(found_by=found_by & ~FoundBy.PROBE), page.canonical)
        if not found_by & FoundBy.LEDGER:  # an orphan must not keep other pages linked
            self._offer_links(found, visit, page)
            self._test_not_found(found)

    def _offer_same_page(self, found: Discovery, url: str) -> None:
        """It is no further away."""
        self._frontier.offer(Discovery(url, found.depth, found.found_by, found.url, found.hops + 1))

    def _offer_links(self, found: Discovery, visit: Visit, page: Page) -> None:
        found_by = found.found_by & _INHERITED
        if found.found_by & FoundBy.GUESS and not page.title:  # a fragment's links are no surer than it is
            found_by |= FoundBy.GUESS
        if visit.novelty > Novelty.STALE:
            self._probe(found, MAX_MISSES if links_back(found.url, page.links) else 0)  # a pager shows where it ends
        elif found.found_by & FoundBy.INSIDE:
            found_by |= FoundBy.INSIDE | FoundBy.SUSPECT
        scripted = set(visit.rendering.gained_links if visit.rendering else ())
        pattern = None
        for links, kind in (page.links, found_by), (page.guesses, found_by | FoundBy.GUESS):
            for url in self._frontier.unknown(links, found.depth + 1, kind):
                if url != found.url:
                    pattern = pattern or UrlPattern(found.url)
                    more = (FoundBy.INSIDE if url in pattern else 0) | (FoundBy.SCRIPTED if url in scripted else 0)
                    self._frontier.offer(Discovery(url, found.depth + 1, kind | more, found.url))

    def _secure_twin(self, found: Discovery) -> str:
        """Where an https site has the page that it also serves by http."""
        origin = urls.origin(found.url)
        if not found.depth and origin.startswith("https:"):
            self._secure_homes |= {twin: origin for twin in urls.origin_twins(found.url) if twin.startswith("http:")}
            self._store.set("secure_homes", self._secure_homes)
        home = self._secure_homes.get(origin)
        return home + found.url[len(origin) :] if home else ""

    def _are_all_starts_down(self, failing: str) -> bool:
        self._frontier.save()
        landings = {self._store.stage.landing(url) for url in self._scope.starts} - {failing}
        return all((visit := self._store.stage.visit(url)) and visit.is_down for url in landings)

    def _probe(self, found: Discovery, misses: int) -> None:
        if url := next_page(found.url):
            found_by = found.found_by & _INHERITED | FoundBy.GUESS | FoundBy.PROBE | FoundBy.INSIDE | FoundBy.SUSPECT
            self._frontier.offer(Discovery(url, found.depth + 1, found_by, found.url, misses))

    def _test_not_found(self, found: Discovery) -> None:
        """Ask each origin, and each start folder, for a page that cannot exist."""
        origin = urls.origin(found.url)
        if not found.depth or origin not in self._tested_origins:
            self._tested_origins.add(origin)
            folder = origin + "/" if found.depth else urls.folder(found.url)
            self._frontier.offer(Discovery(folder + CANARY, 0, FoundBy.CANARY | FoundBy.GUESS))

    def _served_links(self, url: str) -> Sequence[str]:
        self._frontier.save()
        visit = self._store.stage.visit(url) or self._store.ledger.visit(url)
        return _own_links(visit) if visit else ()


def _own_links(visit: Visit) -> Sequence[str]:
    """Without what "view more" added, which are the links of the pages that follow."""
    page, rendering = visit.page, visit.rendering
    if not page:
        return ()
    links = [*page.links, *page.guesses]
    if rendering and rendering.expanded and rendering.why != SHELL:
        return list(set(links).difference(rendering.gained_links))
    return links

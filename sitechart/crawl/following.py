"""Where each visited page leads, and how far each lead is to be trusted."""

from collections.abc import Sequence

from sitechart.core import urls
from sitechart.core.records import SHELL, Discovery, FoundBy, Novelty, Page, Visit
from sitechart.crawl.frontier import Frontier
from sitechart.crawl.pagination import MAX_MISSES, Pagination, next_page
from sitechart.crawl.scope import Scope
from sitechart.crawl.traps import Traps, UrlPattern
from sitechart.store.state import State

CANARY = "sitechart-not-found-check"

_INHERITED = FoundBy.SCRIPTED | FoundBy.SEEDED
_REPLAYED = 2000  # visits read again on resuming, so that a trap is not taken for new


class LinkFollower:
    def __init__(self, state: State, frontier: Frontier, scope: Scope, resumed: bool) -> None:
        self._state, self._frontier, self._scope = state, frontier, scope
        self._series = Pagination(self._served_links)
        self.traps = Traps(self._served_links)
        self._secure_homes: dict[str, str] = state.get("secure_homes", {})  # by http origin
        self._tested_origins: set[str] = set()
        frontier.on_improved = self.follow
        for lead, visit in state.latest_visits(_REPLAYED) if resumed else ():
            if visit.page:
                self.traps.novelty(lead, visit.page)

    def novelty(self, lead: Discovery, visit: Visit) -> int:
        if not visit.page or lead.doubts & FoundBy.CANARY:
            return Novelty.LINKS
        if lead.doubts & FoundBy.PROBE:
            links = [link for link in _own_links(visit) if link in self._scope]
            if not self._series.adds_links(lead.url, links):
                return Novelty.DUD
        return self.traps.novelty(lead, visit.page)

    def follow(self, lead: Discovery, visit: Visit, novelty: int) -> None:
        """Offer the frontier all that the page leads to."""
        page = visit.page
        if lead.doubts & FoundBy.CANARY:
            if CANARY in visit.redirect:  # to a slash at its end, or to a language's folder
                self._frontier.offer(Discovery(visit.redirect, 0, lead.doubts, lead.url, lead.hops + 1))
            return
        if not lead.depth and visit.is_down and self._is_outage(lead.url):
            return  # nothing will be published, so the site is spared
        if target := visit.redirect or (page and page.refresh):
            self._frontier.offer(Discovery(target, lead.depth, lead.doubts, lead.url, lead.hops + 1))
        is_miss = lead.doubts & FoundBy.PROBE and (not page or novelty == Novelty.DUD)
        if is_miss and lead.hops < MAX_MISSES:
            self._probe(lead, lead.hops + 1)
        if is_miss or not page:
            return
        if secure := self._secure_twin(lead):  # its links would only lead on through the whole twin site
            self._frontier.offer(Discovery(secure, lead.depth, lead.doubts, lead.url, lead.hops + 1))
            return
        doubts = lead.doubts & _INHERITED
        if lead.doubts & FoundBy.GUESS and not page.title:  # a fragment's links are no surer than it is
            doubts |= FoundBy.GUESS
        if novelty > Novelty.STALE:
            self._probe(lead, 0)
        elif lead.doubts & FoundBy.INSIDE:
            doubts |= FoundBy.INSIDE | FoundBy.SUSPECT
        self._offer_links(lead, page, doubts, visit.rendering.gained_links if visit.rendering else ())
        if page.canonical and page.canonical != lead.url:  # the same page, so no further away
            self._frontier.offer(
                Discovery(page.canonical, lead.depth, lead.doubts & ~FoundBy.PROBE, lead.url, lead.hops + 1)
            )
        self._test_not_found(lead)

    def _secure_twin(self, lead: Discovery) -> str:
        """Where an https site has the page that it also serves by http."""
        origin = urls.origin(lead.url)
        if not lead.depth and origin.startswith("https:"):
            self._secure_homes |= dict.fromkeys(urls.origin_twins(lead.url)[2:], origin)
            self._state.set("secure_homes", self._secure_homes)
        home = self._secure_homes.get(origin)
        return home + lead.url[len(origin) :] if home else ""

    def _is_outage(self, failing: str) -> bool:
        self._frontier.save()
        landings = {self._state.landing(url) for url in self._scope.starts} - {failing}
        return all((visit := self._state.visit(url)) and visit.is_down for url in landings)

    def _offer_links(self, lead: Discovery, page: Page, doubts: int, gained: Sequence[str]) -> None:
        scripted = set(gained)
        kin = None
        for links, kind in (page.links, doubts), (page.guesses, doubts | FoundBy.GUESS):
            for url in self._frontier.unknown(links, lead.depth + 1, kind):
                if url != lead.url:
                    kin = kin or UrlPattern(lead.url)
                    more = (FoundBy.INSIDE if url in kin else 0) | (FoundBy.SCRIPTED if url in scripted else 0)
                    self._frontier.offer(Discovery(url, lead.depth + 1, kind | more, lead.url))

    def _probe(self, lead: Discovery, misses: int) -> None:
        if url := next_page(lead.url):
            doubts = lead.doubts & _INHERITED | FoundBy.GUESS | FoundBy.PROBE | FoundBy.INSIDE | FoundBy.SUSPECT
            self._frontier.offer(Discovery(url, lead.depth + 1, doubts, lead.url, misses))

    def _test_not_found(self, lead: Discovery) -> None:
        """Ask each origin, and each start folder, for a page that cannot exist."""
        origin = urls.origin(lead.url)
        if not lead.depth or origin not in self._tested_origins:
            self._tested_origins.add(origin)
            folder = origin + "/" if lead.depth else urls.folder(lead.url)
            self._frontier.offer(Discovery(folder + CANARY, 0, FoundBy.CANARY | FoundBy.GUESS))

    def _served_links(self, url: str) -> Sequence[str]:
        self._frontier.save()
        return _own_links(visit) if (visit := self._state.visit(url)) else ()


def _own_links(visit: Visit) -> Sequence[str]:
    """Without what "view more" added, which are the links of the pages that follow."""
    page, rendering = visit.page, visit.rendering
    if not page:
        return ()
    links = [*page.links, *page.guesses]
    if rendering and rendering.expanded and rendering.why != SHELL:
        return list(set(links).difference(rendering.gained_links))
    return links

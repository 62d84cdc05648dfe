"""Where a rendered page's cards and selects lead. The site gets no request for data meanwhile."""

from sitechart.browser.explorer import Explorer
from sitechart.browser.traffic import Allowed

_MOST_STEPS_AGAIN = 5000  # a router that takes the list away at each click makes us find it again each time
_STEPS_OF_A_LOAD = 3


class Probe:
    def __init__(self, explorer: Explorer) -> None:
        self._explorer, self._tab, self._capture = explorer, explorer.tab, explorer.capture
        self._traffic = explorer.capture.traffic
        self._barren: dict[str, int] = {}  # by sort of card: the clicks in a row that led nowhere
        self._is_changed = False  # so that the page must be loaded again
        self._steps_again = 0

    def run(self) -> None:
        explorer = self._explorer
        self._traffic.next_step(Allowed.NOTHING)
        for steps in sorted(explorer.cards, key=lambda steps: (steps != explorer.steps, steps)):
            for sort in explorer.cards[steps]:
                if self._is_promising(sort):
                    self._try_cards(steps, sort)
        for sort in explorer.selects:
            if not self._is_changed or self._return_to(0):
                self._tab.run("chooseOptions", sort)
                explorer.settle("quiet")
                self._keep("select", sort, self._tab.run("routes"))
        self._capture.routes += self._traffic.navigations

    def _is_promising(self, sort: str) -> bool:
        return bool(self._capture.gains.get(("cards", sort), True))

    def _try_cards(self, steps: int, sort: str) -> None:
        """A router that loads data first may go on if it is refused, or only if it gets an answer."""
        traffic, refused = self._traffic, self._traffic.refused
        routes = self._click_all(steps, sort)
        if not routes and traffic.refused > refused and not traffic.answers_blank:
            traffic.answers_blank, self._barren = True, {}
            traffic.answers_blank = bool(routes := self._click_all(steps, sort))
        self._keep("cards", sort, routes)

    def _click_all(self, steps: int, sort: str) -> list[str]:
        routes: list[str] = []
        state, done = "lost", 0
        while state in ("lost", "busy"):
            if state == "busy":
                self._explorer.settle("quiet")
            elif not self._return_to(steps):
                if routes or self._capture.gains.get(("cards", sort)):
                    self._capture.left_alone = sort
                break
            wanted = {"sort": sort, "from": done, "isFirst": state == "lost", "barrenBySort": self._barren}
            report = self._tab.run("clickCards", wanted)
            state, done, self._barren = report["state"], report["next"], report["barrenBySort"]
            self._is_changed = state in ("lost", "changed")
            routes += report["routes"]
        return routes

    def _return_to(self, steps: int) -> bool:
        explorer = self._explorer
        if explorer.steps == steps and not self._is_changed:
            return True
        reloads = self._is_changed or explorer.steps > steps
        self._steps_again += steps + _STEPS_OF_A_LOAD if reloads else 0
        self._is_changed = self._steps_again > _MOST_STEPS_AGAIN or not explorer.go_back_to(steps, reloads)
        return not self._is_changed

    def _keep(self, kind: str, sort: str, routes: list[str]) -> None:
        self._capture.add_step(kind, sort, routes)
        self._capture.routes += routes

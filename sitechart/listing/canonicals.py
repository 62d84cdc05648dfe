"""Whether a page's canonical can be right."""

from collections import Counter
from collections.abc import Callable

from sitechart.core import urls
from sitechart.core.reasons import BROKEN, Reason, Verdict
from sitechart.crawl.night import Night
from sitechart.store.judging import Row

_UNFIT = BROKEN | {Reason.NOT_HTML, Reason.NOINDEX, Reason.ROBOTS, Reason.READER_ROBOTS, Reason.WRONG_GUESS}
_UNFIT |= {Reason.PRIVATE, Reason.INSECURE}
_LEAST_MASS = 3
_MAX_HOPS = 10


class Canonicals:
    def __init__(self, night: Night, own_verdict: Callable[[Row], Verdict | None]) -> None:
        self._store, self._own_verdict = night.store, own_verdict
        self.ignored: Counter[str] = Counter()  # by objection
        self.examples: dict[str, str] = {}
        self._mass_canonical = night.store.get("mass_canonical")
        if night.met_all or not night.store.ledger.has_pages():
            self._mass_canonical = self._named_by_most()
            night.store.learn("mass_canonical", self._mass_canonical)

    def obeys(self, row: Row) -> bool:
        if objection := self._objection(row):
            self.ignored[objection] += 1
            self.examples.setdefault(objection, f"{row.url} names {row.canonical}")
        return not objection

    def landing(self, url: str) -> str:
        """Where a URL leads, by its redirects and its canonical."""
        row = self._landing_row(url)
        if row and row.canonical and not self._objection(row):
            row = self._landing_row(row.canonical) or row
        return row.url if row else url

    def _landing_row(self, url: str) -> Row | None:
        return self._store.judging.row(self._store.stage.landing(url))

    def _named_by_most(self) -> str:
        """The URL that most differing pages name, as when a template gives every page the home page's."""
        target, naming, others = self._store.judging.most_named_canonical()
        least = _LEAST_MASS - 1 if target and urls.split(target)[1] == "/" else _LEAST_MASS
        return target if naming >= least and naming > others else ""

    def _objection(self, row: Row) -> str:
        if row.canonical == self._mass_canonical and not row.url.startswith(row.canonical + "?"):
            return "most of the site's pages name the same one"
        named = row.canonical
        for hop in range(_MAX_HOPS):
            trail = self._store.stage.redirects_from(named)
            if row.url in trail:
                return "they lead back to the page"
            if not (target := self._store.judging.row(trail[-1])):  # on another site, excluded, or not reached
                return ""
            if (verdict := self._own_verdict(target)) and verdict[0] in _UNFIT:
                return "" if hop else "their target cannot be listed"
            if (named := target.canonical) in ("", None, target.url):
                break
        return ""

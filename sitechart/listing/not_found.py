"""The site's not-found page, where it is served with a 200."""

from sitechart.core import urls
from sitechart.core.records import SHELL, FoundBy
from sitechart.html.missing import mentions_missing
from sitechart.listing.night import Night
from sitechart.store.judging import Row


class NotFoundPages:
    """Learnt from the answers for URLs that cannot exist."""

    def __init__(self, night: Night) -> None:
        self._store = store = night.store
        made_up = store.judging.made_up()
        self._hashes = {row.not_found_hash for row in made_up if row.not_found_hash}
        self._titles = {row.title for row in made_up if row.not_found_hash and mentions_missing(row.title)}
        self._earlier = [visit.page for row in made_up if (visit := store.ledger.visit(row.url)) and visit.page]
        if night.met_all:
            store.set("not_found_urls", sorted(self._where_they_lead(made_up)))
        self._urls = set(store.get("not_found_urls", ()))

    def includes(self, row: Row) -> bool:
        looks_missing = row.says_missing or row.not_found_hash in self._hashes or row.title in self._titles
        if not looks_missing and row.url not in self._urls:
            return False
        if row.need == SHELL and not row.found_by & FoundBy.GUESS:  # unrendered, all of an app's pages look alike
            return False
        return row.depth != 0 and urls.split(row.url)[1:] != ("/", "")

    def was_known(self, not_found_hash: str) -> bool:
        """Whether earlier runs got it for a made-up URL too. In an outage, that URL gets the error page."""
        return any(page.not_found_hash == not_found_hash for page in self._earlier)

    def _where_they_lead(self, made_up: list[Row]) -> set[str]:
        """A site may redirect them to a not-found page. If a link names that page too, it is a real one."""
        ends = {self._store.stage.landing(row.url) for row in made_up if row.redirect}
        ends = {url for url in ends if (row := self._store.judging.row(url)) and row.depth}
        for links in self._store.judging.links_of_all_but(ends) if ends else ():
            ends.difference_update(links)
            if not ends:
                break
        return ends

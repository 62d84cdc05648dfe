"""The URLs that got one of the site's stock answers, with a 200: its not-found page, or an error page."""

from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.core.records import SHELL
from sitechart.crawl.night import Night
from sitechart.crawl.responses import kept
from sitechart.model.content import Content, Template
from sitechart.model.stock import is_same_answer
from sitechart.store.judging import Row
from sitechart.store.lifecycle import Store


class NotFoundPages:
    """`answers` are those for URLs that cannot exist, and `landings` are where such URLs redirect to."""

    def __init__(self, store: Store, answers: list[Content], landings: set[str], template: Template) -> None:
        self._store, self._answers, self._landings, self._template = store, answers, landings, template
        self._marks = {mark for answer in answers for mark in (answer.page.name, answer.page.not_found_hash)}

    def include(self, row: Row) -> bool:
        if row.depth == 0 or urls.split(row.url)[1:] == ("/", ""):
            return False
        if row.need == SHELL and not row.is_guess:  # unrendered, all of an app's pages look alike
            return False
        if row.lacks_data or row.url in self._landings:
            return True
        if self._marks.isdisjoint((row.name, row.not_found_hash)) or not (page := self._store.page(row.url)):
            return False
        content = Content(row.url, page)
        return any(is_same_answer(content, answer, self._template) for answer in self._answers)


def learn_not_found_pages(night: Night, template: Template) -> NotFoundPages:
    store = night.store
    made_up = store.judging.made_up()
    landings = set(store.get("not_found_urls", ()))
    if night.met_all:
        landings = _unlinked_landings(store, made_up)
        store.learn("not_found_urls", sorted(landings))
    answers = [Content(row.url, page) for row in made_up if row.not_found_hash and (page := store.page(row.url))]
    return NotFoundPages(store, answers, landings, template)


def _unlinked_landings(store: Store, made_up: list[Row]) -> set[str]:
    """If a link names the page too, it is a real one."""
    ends = {store.stage.landing(row.url) for row in made_up if row.redirect}
    ends = {url for url in ends if (row := store.judging.row(url)) and row.depth}
    for links in store.judging.links(but_of=ends):
        if not ends:
            break
        ends.difference_update(links)
    return ends


def set_aside_error_pages(night: Night) -> None:
    """What pages have come to share is an error page, unless the site is known to show it for what has gone."""
    store, judging = night.store, night.store.judging
    earlier = (store.ledger.visit(row.url) for row in judging.made_up())  # in an outage, they get the error page too
    not_found = {visit.page.not_found_hash for visit in earlier if visit and visit.page}
    hashes = set(night.error_pages)
    for duplicate_hash, not_found_hash in judging.newly_alike():
        if not (not_found_hash in not_found or judging.was_left_out(duplicate_hash)):
            hashes.add(duplicate_hash)
    for row in judging.with_content(hashes):
        visit, before = store.stage.visit(row.url), store.ledger.visit(row.url)
        if not visit or (before and before.page and before.page.duplicate_hash in hashes):
            continue
        failed = visit._replace(reason=Reason.ERROR_PAGE, detail="other pages have become the same")
        last_good = before and kept(before, failed, night.settings.sitemap.keep_failing, night.clock_lag)
        store.stage.add(row.id, last_good or failed._replace(page=None, page_id=None))
    store.stage.save()

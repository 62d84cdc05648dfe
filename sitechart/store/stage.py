"""What this run's requests gave: the tables `visits` and `pages`."""

import time
from collections.abc import Iterable, Iterator
from itertools import count

from sitechart.core.records import MAX_HOPS, Visit
from sitechart.store.database import Database
from sitechart.store.rows import (
    ANSWER,
    ANSWERED,
    PAGE,
    STAGED,
    WAS_RENDERED,
    pack_answer,
    pack_page,
    read_visit,
)

_STAYS_FRESH = 6 * 3600  # an interrupted run's older answers are asked for again
_ANSWER = ", ".join(ANSWER)
_PAGES = f"pages (id, {', '.join(PAGE)})"


class Stage:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._page_ids = count((db.value("SELECT max(id) FROM pages") or 0) + 1)
        self._pages: list[tuple[object, ...]] = []
        self._answers: list[tuple[object, ...]] = []

    def add(self, number: int, visit: Visit) -> None:
        """Under its URL's id. A visit that has a `page_id` shares that page. It takes effect with `save`."""
        if visit.page and not visit.page_id:
            page = pack_page(visit.page, visit.rendering)
            visit = visit._replace(page_id=next(self._page_ids))
            self._pages.append((visit.page_id, *page))
        self._answers.append((number, False, *pack_answer(visit)))

    def save(self) -> None:
        self._db.insert(_PAGES, self._pages)
        self._db.insert(f"visits (id, taken, {_ANSWER})", self._answers)
        self._pages, self._answers = [], []

    def visit(self, url: str) -> Visit | None:
        return read_visit(self._db, ANSWERED, url)

    def redirects_from(self, url: str) -> list[str]:
        """The URL and each that it leads to, as far as the crawl follows. A loop ends in one that came before."""
        trail = [url]
        query = f"SELECT iif(redirect != '', redirect, refresh) FROM {STAGED} WHERE url = ?"
        while len(trail) <= MAX_HOPS + 1 and trail[-1] not in trail[:-1]:
            if not (target := self._db.value(query, trail[-1])):
                break
            trail.append(target)
        return trail

    def landing(self, url: str) -> str:
        """Where the URL's redirects end."""
        return self.redirects_from(url)[-1]

    def are_all_down(self, starts: Iterable[str]) -> bool:
        return all((visit := self.visit(self.landing(url))) and visit.is_down for url in starts)

    def with_status(self, status: int) -> list[str]:
        return list(self._db.column(f"SELECT url FROM {ANSWERED} WHERE status = ?", status))

    def unrendered(self, layout: str) -> list[str]:
        query = f"SELECT url FROM {STAGED} WHERE layout = ? AND NOT {WAS_RENDERED} AND reason = '' AND refresh = ''"
        return list(self._db.column(query, layout))

    def only_chrome_found(self, url: str) -> bool:
        query = f"SELECT is_scripted FROM {ANSWERED} WHERE (page_id OR redirect != '') AND url = ?"
        return bool(self._db.value(query, url))

    def outcomes(self) -> Iterator[tuple[str, str]]:
        """Each URL that was requested, and its reason if it gave no page."""
        return self._db.execute(f"SELECT url, reason FROM {ANSWERED} WHERE NOT taken")

    def keep_interrupted(self, parse_key: str | None) -> bool:
        """Set aside the stage's recent good answers. Bad news is asked again, since it may have been a bad night's."""
        db, now = self._db, time.time()
        if parse_key:
            db.execute(
                f"INSERT OR REPLACE INTO interrupted (url, {_ANSWER}) SELECT url, {', '.join(f'v.{n}' for n in ANSWER)}"
                f" FROM {STAGED} LEFT JOIN ledger l USING (url) LEFT JOIN pages known ON known.id = l.page_id"
                " WHERE NOT taken AND u.depth AND v.reason = '' AND p.noindex = ''"
                " AND NOT v.private AND p.link_count >= ifnull(known.link_count, 0)"
                " AND p.canonical = ifnull(known.canonical, p.canonical) AND p.refresh = ifnull(known.refresh, '')"
            )
        stale = "DELETE FROM interrupted WHERE parse_key IS NOT ? OR fetched_at NOT BETWEEN ? AND ?"
        db.execute(stale, (parse_key, now - _STAYS_FRESH, now))
        return bool(db.value("SELECT 1 FROM interrupted"))

    def interrupted(self, url: str) -> Visit | None:
        return read_visit(self._db, "interrupted v", url)

    def delete_unused_pages(self) -> None:
        self._db.execute(
            "DELETE FROM pages WHERE id NOT IN (SELECT page_id FROM ledger WHERE page_id"
            " UNION ALL SELECT dated_page FROM ledger WHERE dated_page IS NOT page_id AND dated_page"
            " UNION ALL SELECT page_id FROM interrupted)"
        )

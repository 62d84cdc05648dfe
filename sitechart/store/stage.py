"""What this run's requests gave: the tables `visits` and `pages`."""

import time
from collections.abc import Iterable, Iterator
from itertools import count

from sitechart.core.records import MAX_HOPS, NO_PARENT_YET, Discovery, FoundBy, Visit
from sitechart.store.database import Database
from sitechart.store.queue import Progress
from sitechart.store.rows import (
    ANSWER,
    DISCOVERY_COLUMNS,
    PAGE,
    STAGED,
    VISIT_COLUMNS,
    WAS_RENDERED,
    WITH_PAGE,
    pack_answer,
    pack_page,
    unpack_visit,
)

_STAYS_FRESH = 6 * 3600  # an interrupted run's older answers are asked for again
_ANSWER = ", ".join(ANSWER)
_PAGES = f"pages (id, {', '.join(PAGE)})"


class Stage:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._page_ids = count((db.value("SELECT max(id) FROM pages") or 0) + 1)

    def add(self, visits: Iterable[tuple[int, Visit]]) -> None:
        """Each visit under its URL's id. One that has a `page_id` shares that page."""
        pages, answers = [], []
        for number, visit in visits:
            if visit.page and not visit.page_id:
                visit = visit._replace(page_id=next(self._page_ids))
                pages.append((visit.page_id, *pack_page(visit.page, visit.rendering)))  # type: ignore[arg-type]
            answers.append((number, False, *pack_answer(visit)))
        self._db.insert(_PAGES, pages)
        self._db.insert(f"visits (id, taken, {_ANSWER})", answers)

    def visit(self, url: str) -> Visit | None:
        row = self._db.execute(f"SELECT {VISIT_COLUMNS} FROM {STAGED} WHERE url = ?", (url,)).fetchone()
        return row and unpack_visit(url, row)

    def novelty(self, url: str) -> int:
        return self._db.value("SELECT novelty FROM urls JOIN visits USING (id) WHERE url = ?", url) or 0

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

    def retarget(self, url: str, old: str, new: str) -> None:
        """Correct where a URL leads."""
        visit = "(SELECT id FROM urls WHERE url = ?1)"
        self._db.execute(f"UPDATE visits SET redirect = ?3 WHERE id = {visit} AND redirect = ?2", (url, old, new))
        for column in "refresh", "canonical":
            page = f"(SELECT page_id FROM visits WHERE id = {visit})"
            self._db.execute(f"UPDATE pages SET {column} = ?3 WHERE id = {page} AND {column} = ?2", (url, old, new))

    def finders_of_hidden_pages(self) -> list[str]:
        """The pages on which a real page was found that only views lead to."""
        return list(
            self._db.column(
                f"SELECT DISTINCT u.found_on FROM urls u LEFT JOIN visits v USING (id) {WITH_PAGE}"
                f" WHERE u.found_by & {FoundBy.VIEW} AND NOT u.found_by & ? AND iif(v.id IS NULL,"
                " (SELECT listed FROM ledger WHERE url = u.url),"
                " kind = '' AND noindex = '' AND refresh = '' AND canonical IN ('', url))",
                FoundBy.PROBE,
            )
        )

    def judged_without_parent(self) -> list[Discovery]:
        """The pages that may be views of one that had not been visited: those with a query, or a repeated title."""
        titles = f"SELECT title FROM {STAGED} WHERE parent != '' AND instr(url, '?') = 0"
        query = f"SELECT {DISCOVERY_COLUMNS} FROM {STAGED} WHERE kind = '' AND (parent = ? OR title IN ({titles}))"
        return list(map(Discovery._make, self._db.execute(query, (NO_PARENT_YET,))))

    def of_kind(self, kind: str) -> Iterator[str]:
        return self._db.column("SELECT url FROM urls JOIN visits USING (id) WHERE kind = ?", kind)

    def set_kind(self, url: str, kind: str, parent: str) -> None:
        update = "UPDATE visits SET kind = ?, parent = ? WHERE id = (SELECT id FROM urls WHERE url = ?)"
        self._db.execute(update, (kind, parent, url))

    def with_status(self, status: int) -> list[str]:
        return list(self._db.column("SELECT url FROM urls JOIN visits USING (id) WHERE status = ?", status))

    def unrendered(self, layout: str) -> list[str]:
        query = f"SELECT url FROM {STAGED} WHERE layout = ? AND NOT {WAS_RENDERED} AND reason = '' AND refresh = ''"
        return list(self._db.column(query, layout))

    def only_chrome_found(self, url: str) -> bool:
        query = "SELECT found_by FROM urls JOIN visits USING (id) WHERE (page_id OR redirect != '') AND url = ?"
        return bool((self._db.value(query, url) or 0) & FoundBy.SCRIPTED)

    def outcomes(self) -> Iterator[tuple[str, str]]:
        """Each URL that was requested, and its reason if it gave no page."""
        return self._db.execute("SELECT url, reason FROM urls JOIN visits USING (id) WHERE NOT taken")

    def keep_interrupted(self, parse_key: str | None) -> bool:
        """Set aside the stage's recent good answers. Bad news is asked again, since it may have been a bad night's."""
        db, now = self._db, time.time()
        if parse_key:
            db.execute(
                f"INSERT OR REPLACE INTO interrupted (url, {_ANSWER}) SELECT url, {', '.join(f'v.{n}' for n in ANSWER)}"
                f" FROM {STAGED} LEFT JOIN ledger l USING (url) LEFT JOIN pages known ON known.id = l.page_id"
                f" WHERE progress = {Progress.DONE} AND NOT taken AND u.depth AND v.reason = '' AND p.noindex = ''"
                " AND NOT v.private AND p.link_count >= ifnull(known.link_count, 0)"
                " AND p.canonical = ifnull(known.canonical, p.canonical) AND p.refresh = ifnull(known.refresh, '')"
            )
        stale = "DELETE FROM interrupted WHERE parse_key IS NOT ? OR fetched_at NOT BETWEEN ? AND ?"
        db.execute(stale, (parse_key, now - _STAYS_FRESH, now))
        return bool(db.value("SELECT 1 FROM interrupted"))

    def interrupted(self, url: str) -> Visit | None:
        row = self._db.execute(
            f"SELECT {VISIT_COLUMNS} FROM interrupted v {WITH_PAGE} WHERE url = ?", (url,)
        ).fetchone()
        return row and unpack_visit(url, row)

    def delete_unused_pages(self) -> None:
        self._db.execute(
            "DELETE FROM pages WHERE id NOT IN (SELECT page_id FROM ledger WHERE page_id"
            " UNION ALL SELECT dated_page FROM ledger WHERE dated_page IS NOT page_id AND dated_page"
            " UNION ALL SELECT page_id FROM interrupted)"
        )

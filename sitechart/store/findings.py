"""What the reports and the gate ask of a judged crawl."""

import json
from collections import Counter
from collections.abc import Iterator
from enum import Enum

from sitechart.core.reasons import BROKEN, NOT_REQUESTED, Reason
from sitechart.core.records import SHELL, FoundBy
from sitechart.store.database import AMONG, Database, as_list, from_json
from sitechart.store.queue import Progress
from sitechart.store.rows import (
    ANSWERED,
    IS_LISTED,
    LISTED,
    STAGED,
    WAS_RENDERED,
    of_rendering,
    unpack_links,
)

_MOST_TO_RETRY = 200
_JUDGED = f"{STAGED} LEFT JOIN left_out l ON l.id = u.id"
_DATE = "strftime('%Y-%m-%dT%H:%M:%S+00:00', nullif({}, 0), 'unixepoch')"
# Built by SQLite, which is several times faster at it than Python.
_RECORDS = f"""
    SELECT json_object(
        'url', url,
        'status', nullif(status, 0),
        'depth', depth,
        'title', ifnull(title, ''),
        'description', ifnull(description, ''),
        'headings', json(ifnull(nullif(headings, ''), '[]')),
        'link_count', ifnull(link_count, 0),
        'content_hash', change_hash,
        'fetched_at', {_DATE.format("fetched_at")},
        'found_on', nullif(found_on, ''),
        'rendered', json(iif({WAS_RENDERED}, 'true', 'false')),
        'render_reason', {of_rendering("why")},
        'redirects_to', ifnull(nullif(redirect, ''), nullif(refresh, '')),
        'in_sitemap', json(iif(:judged, iif(l.id, 'false', 'true'), 'null')),
        'reason', ifnull(l.reason, nullif(v.reason, '')),
        'detail', nullif(ifnull(l.detail, v.detail), ''),
        'lastmod', {_DATE.format("ifnull(d.lastmod, (SELECT lastmod FROM ledger WHERE url = u.url))")},
        'fields', json(ifnull(nullif(fields, ''), '{{}}'))
    )
    FROM {_JUDGED} LEFT JOIN dates d ON d.id = u.id
    WHERE NOT taken AND found_by != {FoundBy.CANARY} AND v.reason != 'robots'
"""


def _quoting(field: str, verb: str, condition: str = "TRUE") -> tuple[str, str]:
    """For a field of the rendering that is empty if all is well."""
    return f"{of_rendering(field)} != '' AND {condition}", f"url || '{verb} ' || {of_rendering(field)}"


class Flag(Enum):
    """Something about a page that its owner may want to know: a condition, and what to quote of an example."""

    FAILING = "failing_since AND page_id", "url || ': ' || v.detail"
    HOST_DOWN = "reason = 'host_down'", "v.detail"
    CRASHED = "reason = 'internal_error'", "url || ': ' || v.detail"
    RENDER_TROUBLE = _quoting("trouble", ":")
    CAPPED = of_rendering("capped"), "url"
    SHELL_BLOCKED = _quoting("blocked[0]", " needs", "need = :shell")
    DATA_BLOCKED = _quoting("blocked_data", " asks for", "need != :shell")
    LEFT_ALONE = _quoting("left_alone", ":")
    HELD_BACK = _quoting("held_back", " asks for")
    SOCKET = _quoting("socket", " opens")
    LATE = of_rendering("is_late"), "url"
    PART_BLOCKED = _quoting("blocked[0]", " asks for", f"{of_rendering('blocked_data')} = '' AND need != :shell")
    HASH_ROUTES = "hash_routes", "url"
    BAD_CANONICAL = "bad_canonical != ''", "url || ' names ' || bad_canonical"
    UNRENDERED = "need = :shell AND rendering = ''", "url"


class Findings:
    def __init__(self, db: Database) -> None:
        self._db = db

    # Counts.

    def count_listed(self) -> int:
        return int(self._db.value(f"SELECT count(*) FROM visits u WHERE {IS_LISTED}"))

    def count_published_requested(self) -> int:
        query = f"SELECT count(*) FROM {ANSWERED} JOIN ledger USING (url) WHERE published AND NOT taken"
        return int(self._db.value(query))

    def left_out(self) -> Counter[str]:
        reasons = Counter(dict(self._db.execute("SELECT reason, count(*) FROM left_out GROUP BY reason")))
        refused = "SELECT note, count(*) FROM urls WHERE progress = ? AND NOT is_guess GROUP BY note"
        reasons.update(dict(self._db.execute(refused, (Progress.REFUSED,))))
        del reasons[Reason.WRONG_GUESS]
        return reasons

    def yields(self) -> dict[int, tuple[int, int, int]]:
        """For each group of links: the URLs requested, those listed, and those listed that the ledger does not know."""
        found = self._db.execute(
            f"SELECT grp, count(*), count(*) FILTER (WHERE {IS_LISTED}),"
            f" count(*) FILTER (WHERE {IS_LISTED} AND NOT EXISTS (SELECT 1 FROM ledger WHERE url = u.url))"
            f" FROM {ANSWERED} WHERE NOT taken GROUP BY grp"
        )
        return {group: (requested, listed, new) for group, requested, listed, new in found}

    def traffic(self) -> tuple[int, int, int]:
        """The URLs requested, those that were not modified, and the bytes downloaded."""
        row: tuple[int, int, int] = self._db.execute(
            f"SELECT count(*) FILTER (WHERE reason NOT {AMONG} AND found_by != {FoundBy.CANARY}),"
            " count(*) FILTER (WHERE status = 304), ifnull(sum(size), 0)"
            f" FROM {ANSWERED} WHERE NOT taken",
            (as_list(NOT_REQUESTED),),
        ).fetchone()
        return row

    def flagged(self) -> dict[Flag, tuple[int, str]]:
        """How many pages have each flag, and an example. In one pass, since a pass over a million takes seconds."""
        columns = ", ".join(
            f"count(*) FILTER (WHERE {test}), min({example}) FILTER (WHERE {test})"
            for test, example in (flag.value for flag in Flag)
        )
        wrong_guesses = "SELECT id FROM left_out WHERE reason = 'wrong_guess'"
        query = f"SELECT {columns} FROM {STAGED} WHERE NOT taken AND u.id NOT IN ({wrong_guesses})"
        found = self._db.execute(query, {"shell": SHELL}).fetchone()
        return {
            flag: (count, example) for flag, count, example in zip(Flag, found[::2], found[1::2], strict=True) if count
        }

    def refused_by_server(self) -> tuple[int, str]:
        row: tuple[int, str] = self._db.execute(
            f"SELECT count(*), min(url || ': ' || detail) FROM {ANSWERED}"
            " WHERE (status IN (403, 429) OR reason IN (?, ?)) AND NOT is_guess",
            (Reason.CHALLENGE, Reason.HOST_DOWN),
        ).fetchone()
        return row

    # URLs.

    def verdict(self, url: str) -> tuple[str, str] | None:
        """Why a URL is not listed; None if it is, or if the run did not get to it."""
        row: tuple[str, str] | None = self._db.execute(
            "SELECT ifnull(l.reason, note), ifnull(l.detail, refusal) FROM urls u LEFT JOIN left_out l USING (id)"
            " WHERE url = ? AND (l.id OR progress = ?)",
            (url, Progress.REFUSED),
        ).fetchone()
        return row

    def records(self, just_visited: list[int] | None = None) -> Iterator[str]:
        """As JSON: all those of a judged crawl, or those with the given ids while it is under way."""
        query = _RECORDS + (" AND u.id IN (SELECT value FROM json_each(:ids))" if just_visited else "")
        found = self._db.execute(query, {"judged": not just_visited, "ids": json.dumps(just_visited)})
        return (line for (line,) in found)

    def listed(self) -> Iterator[str]:
        return self._db.column(f"SELECT url FROM {ANSWERED} WHERE {IS_LISTED}")

    def linked_with(self, reason: Reason) -> Iterator[str]:
        query = "SELECT url FROM left_out JOIN urls USING (id) WHERE reason = ? AND NOT is_guess ORDER BY url"
        return self._db.column(query, reason)

    def orphans(self) -> Iterator[tuple[str, int]]:
        """The listed pages that no links lead to, and how each was found."""
        return self._db.execute(
            f"SELECT url, found_by FROM {ANSWERED} WHERE found_by != ? AND NOT taken AND {IS_LISTED}",
            (FoundBy.START,),
        )

    def broken(self) -> Iterator[tuple[str, str, str, str]]:
        """Each URL, its reason, its detail and where it was found. An orphan that has gone is no broken link."""
        return self._db.execute(
            "SELECT url, ifnull(l.reason, v.reason), ifnull(l.detail, v.detail), found_on"
            f" FROM {ANSWERED} LEFT JOIN left_out l USING (id)"
            f" WHERE ifnull(l.reason, v.reason) {AMONG} AND found_by != {FoundBy.LEDGER} ORDER BY +url",
            (as_list(BROKEN),),
        )

    def broken_new_pages(self, are_all_new: bool) -> list[str]:
        """A link is often there before its page."""
        query = f"SELECT url FROM left_out JOIN urls USING (id) WHERE reason {AMONG} AND (is_new OR ?) ORDER BY luck"
        return list(self._db.column(query + " LIMIT ?", as_list(BROKEN), are_all_new, _MOST_TO_RETRY))

    def holders(self, links: set[str]) -> Iterator[tuple[str, str]]:
        """Each page that holds one of the links, with that link."""
        if not links:
            return
        for page, packed in self._db.execute(f"SELECT url, links FROM {STAGED} WHERE link_count"):
            yield from ((page, url) for url in sorted(links.intersection(unpack_links(packed))))

    def malformed(self) -> Iterator[tuple[str, list[str]]]:
        found = self._db.execute(f"SELECT url, malformed FROM {STAGED} WHERE malformed != '' ORDER BY +url")
        return ((url, from_json(written)) for url, written in found)

    def not_listed(self) -> Iterator[tuple[str, str, str, str]]:
        """As `broken`, for every reason, without the guesses that led nowhere."""
        return self._db.execute(
            "SELECT url, l.reason, l.detail, found_on FROM left_out l JOIN urls USING (id)"
            " WHERE NOT (is_guess AND l.reason IN ('redirect', 'robots')) UNION ALL"
            " SELECT url, note, refusal, found_on FROM urls WHERE progress = :refused AND NOT is_guess",
            {"refused": Progress.REFUSED},
        )

    def poor_titles(self) -> Iterator[tuple[str, str]]:
        """The listed pages whose title is missing or repeated."""
        repeated = f"SELECT title FROM {LISTED} GROUP BY title HAVING count(*) > 1 OR title = ''"
        return self._db.execute(f"SELECT url, title FROM {LISTED} AND title IN ({repeated}) ORDER BY title, url")

    def slower_than(self, seconds: float) -> Iterator[tuple[str, float]]:
        query = f"SELECT url, seconds FROM {ANSWERED} WHERE seconds > ? AND page_id AND NOT taken"
        return self._db.execute(query + " ORDER BY 2 DESC", (seconds,))

    # Once the stage has entered the ledger.

    def changes(self, kind: str) -> Iterator[str]:
        return self._db.column("SELECT url FROM changes WHERE kind = ?", kind)

    def count_changes(self) -> Counter[str]:
        return Counter(dict(self._db.execute("SELECT kind, count(*) FROM changes GROUP BY kind")))

    def losses(self, now: int) -> Iterator[tuple[str, str]]:
        """The published pages that leave or lose their last link tonight, and why. One that has moved is no loss."""
        return self._db.execute(
            "SELECT url, iif(listed, :unlinked, verdict) FROM ledger WHERE published"
            " AND iif(listed, unlinked_since = :now, unlinked_since IN (0, :now) AND verdict != :elsewhere)"
            " AND url NOT IN (SELECT url FROM moves WHERE is_used)",
            {"unlinked": Reason.UNLINKED, "now": now, "elsewhere": Reason.OUT_OF_SCOPE},
        )

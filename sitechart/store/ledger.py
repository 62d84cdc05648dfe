"""The ledger: one lasting row for each URL. The sitemap is its listed rows, and only a published run changes it."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.core.records import Discovery, FoundBy, Visit, Worth
from sitechart.store.database import AMONG, Database, as_list, from_json
from sitechart.store.queue import Progress
from sitechart.store.rows import (
    ANSWER,
    ANSWERED,
    STAGED,
    WAY,
    WITH_PAGE,
    read_visit,
    unpack_links,
)

KEEPS_LEFT = 90 * 86400  # seconds for which a page that has left keeps its date
_BATCH = 10_000


class Standing(NamedTuple):
    """What the ledger says of a URL, besides its answer."""

    listed: bool
    verdict: str
    verdict_detail: str
    unlinked_since: int
    lastmod: int
    lastmod_source: str
    new_text: str


class Published(NamedTuple):
    """An entry of the files on disk."""

    url: str
    lastmod: int
    lastmod_source: str
    taken_over: dict[str, Any] | None = None  # its extensions, if another tool wrote it


class Listed(NamedTuple):
    url: str
    lastmod: int
    lastmod_source: str
    alternates: Mapping[str, str] = frozendict()
    images: Sequence[str] = ()
    videos: Sequence[Mapping[str, str]] = ()


def _extension(name: str) -> str:
    """SQL for the page's own. Where it has none, the sitemap that was taken over may have been their only source."""
    return f"coalesce(nullif({name}, ''), taken_over -> '{name}', '{{}}')"


class Ledger:
    def __init__(self, db: Database) -> None:
        self._db = db

    # What a crawl asks.

    def visit(self, url: str) -> Visit | None:
        return read_visit(self._db, "ledger v", url)

    def discovery(self, url: str) -> Discovery | None:
        row = self._db.row(f"SELECT {', '.join(WAY)} FROM ledger WHERE url = ?", url)
        return row and Discovery(url, **dict(zip(WAY, row, strict=True)))

    def standing(self, url: str) -> Standing | None:
        row = self._db.row(f"SELECT {', '.join(Standing._fields)} FROM ledger WHERE url = ?", url)
        return row and Standing(*row)

    def is_listed(self, url: str) -> bool:
        return bool(self._db.value("SELECT listed FROM ledger WHERE url = ?", url))

    def known(self, wanted: Iterable[str]) -> set[str]:
        return self._among(wanted, "TRUE")

    def useful_among(self, wanted: Iterable[str], now: float) -> set[str]:
        """Those that are listed, or lately were, or were the way to a page."""
        return self._among(wanted, "listed OR left_at > ? OR worth = ?", now - KEEPS_LEFT, Worth.CONTENT)

    def wrong_guesses_among(self, wanted: Iterable[str]) -> set[str]:
        return self._among(wanted, "verdict = ?", Reason.WRONG_GUESS)

    def listed_among(self, wanted: Iterable[str]) -> set[str]:
        return self._among(wanted, "listed")

    def found_on(self, page: str, links: Iterable[str]) -> set[str]:
        """Those to which this page is the way."""
        return self._among(links, "found_on = ?", page)

    def _among(self, wanted: Iterable[str], condition: str, *values: object) -> set[str]:
        query = f"SELECT json_group_array(url) FROM ledger WHERE url {AMONG} AND ({condition})"
        return set(json.loads(self._db.value(query, as_list(wanted), *values)))

    def links(self, url: str) -> list[str]:
        packed = self._db.value(f"SELECT links FROM ledger v {WITH_PAGE} WHERE url = ?", url)
        return unpack_links(packed) if packed else []

    def count_links(self, url: str) -> int:
        return self._db.value(f"SELECT link_count FROM ledger v {WITH_PAGE} WHERE url = ?", url) or 0

    def finders(self, least: int, most: int) -> list[str]:
        """The pages on which the most listed pages were found."""
        query = "SELECT found_on FROM ledger WHERE listed AND found_on != '' GROUP BY 1 HAVING count(*) >= ?"
        return list(self._db.column(query + " ORDER BY count(*) DESC, min(depth) LIMIT ?", least, most))

    def later_pages(self) -> Iterator[tuple[str, str]]:
        """Each page whose nearest way is by a pager, with the page that holds that pager. The nearest come first."""
        return self._db.execute(
            "SELECT l.url, v.url FROM ledger l JOIN ledger v ON v.url = l.found_on JOIN pages p ON p.id = v.page_id"
            " WHERE l.is_pager AND l.worth AND (l.is_guess OR instr(pager, json_quote(l.url))) ORDER BY l.depth"
        )

    def has_pages(self) -> bool:
        return bool(self._db.value("SELECT 1 FROM ledger WHERE page_id AND listed"))

    def not_met(self, now: float) -> Iterator[list[Discovery]]:
        """In batches, the listed pages that this run has found no way to.

        Those of a sitemap that was taken over count as seeds, and are asked for again if they left but may return.
        """
        query = (
            f"SELECT url, max(depth, 1), iif(taken_over IS NULL, found_by, {FoundBy.SEED}), taken_over NOT NULL"
            " FROM ledger l"
            " WHERE (listed OR (taken_over NOT NULL AND left_at > ? AND status NOT IN (301, 308, 404, 410)))"
            " AND url > ? AND NOT EXISTS (SELECT 1 FROM urls WHERE url = l.url) ORDER BY url LIMIT ?"
        )
        last = ""
        while rows := self._db.execute(query, (now - KEEPS_LEFT, last, _BATCH)).fetchall():
            last = rows[-1][0]
            yield [Discovery(url, depth, found_by, is_seeded=is_theirs) for url, depth, found_by, is_theirs in rows]

    # The files on disk.

    def note_files(self, entries: Iterable[Published]) -> None:
        """Take in what someone else, or a lost ledger, has published."""
        self._db.execute("UPDATE ledger SET published = 0 WHERE published")
        self._db.insert(
            "ledger (url, lastmod, lastmod_source, taken_over, listed, published)",
            ((*entry, None if theirs is None else json.dumps(theirs), True, True) for *entry, theirs in entries),
            # A date after the row's last check shows that the row is older than the file.
            "ON CONFLICT DO UPDATE SET published = 1, listed = ifnull(listed, 1),"
            " taken_over = ifnull(excluded.taken_over, taken_over),"
            " (lastmod, lastmod_source, dated_page) = (SELECT"
            " iif(newer, excluded.lastmod, lastmod), iif(newer, excluded.lastmod_source, lastmod_source),"
            " iif(newer, NULL, dated_page) FROM (SELECT excluded.lastmod > max(lastmod, fetched_at) AS newer))",
        )
        self._db.execute("UPDATE ledger SET listed = 0 WHERE listed IS NULL")

    def forget_listing(self) -> None:
        self._db.execute("UPDATE ledger SET listed = NULL, published = 0, unlinked_since = 0")

    def published(self) -> Iterator[str]:
        return self._db.column("SELECT url FROM ledger WHERE published")

    def count_published(self) -> int:
        return int(self._db.value("SELECT count(*) FROM ledger WHERE published"))

    # Publishing.

    def merge_stage(self, now: int, knows_links: bool) -> None:
        """Only if the run `knows_links` does a URL that it found no way to count as unlinked."""
        db = self._db
        answer = ", ".join(f"v.{name}" for name in ANSWER)
        columns = [*ANSWER, *WAY, "worth", "listed", "verdict", "verdict_detail", "copy_hash"]
        db.execute(
            f"INSERT INTO ledger (url, {', '.join(columns)}) SELECT url, {answer}, {', '.join(WAY)}, worth,"
            " l.id IS NULL, ifnull(l.reason, ''), ifnull(l.detail, ''), ifnull(duplicate_hash, '')"
            f" FROM {STAGED} LEFT JOIN left_out l ON l.id = u.id"
            f" WHERE NOT taken OR l.reason = '{Reason.INSECURE}' ORDER BY url"
            f" ON CONFLICT DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in columns)}"
        )
        db.execute(
            "UPDATE ledger SET lastmod = d.lastmod, lastmod_source = d.source,"
            " dated_page = iif(waits, dated_page, page_id), new_text = iif(changed, d.new_text, ledger.new_text),"
            " taken_over = iif(changed, json_remove(taken_over, '$.images', '$.videos'), taken_over)"
            " FROM dates d JOIN urls u USING (id) WHERE u.url = ledger.url"
        )
        db.execute(
            "UPDATE ledger SET listed = 0, verdict = note, verdict_detail = refusal FROM urls u"
            " WHERE u.url = ledger.url AND listed AND progress = ? AND note != ?",
            (Progress.REFUSED, Reason.MAX_QUEUE),
        )
        is_orphan = f"(SELECT found_by = {FoundBy.LEDGER} FROM urls WHERE url = ledger.url)"
        db.execute(f"UPDATE ledger SET unlinked_since = 0 WHERE unlinked_since AND {is_orphan} = 0")
        if knows_links:
            orphans = f"SELECT url FROM urls WHERE found_by = {FoundBy.LEDGER}"
            db.execute(
                f"UPDATE ledger SET unlinked_since = ?1 WHERE url IN ({orphans})"
                " AND unlinked_since NOT BETWEEN 1 AND ?1",
                (now,),
            )

    def apply_rules(self, refusal: Callable[[str], str]) -> None:
        """Today's rules hold for the pages that the run did not request, too."""
        self._db.create_function("refusal", 1, refusal)
        self._db.execute(
            "UPDATE ledger SET listed = 0, verdict = refusal(url), verdict_detail = ''"
            " WHERE iif(listed AND NOT EXISTS (SELECT 1 FROM urls WHERE url = ledger.url AND progress = ?),"
            " refusal(url), '') != ''",
            (Progress.DONE,),
        )

    def note_changes(self) -> None:
        """Fill the table `changes` with what publishing adds, removes and modifies."""
        self._db.execute(
            "INSERT INTO changes SELECT iif(listed, 'added', 'removed'), url FROM ledger WHERE listed != published"
        )
        self._db.execute(
            "INSERT INTO changes SELECT 'modified', url FROM dates JOIN urls USING (id) JOIN ledger USING (url)"
            " WHERE changed AND listed AND published ORDER BY url"
        )

    def mark_published(self, now: int) -> None:
        self._db.execute(
            "UPDATE ledger SET published = listed, left_at = iif(listed, 0, ?) WHERE listed != published", (now,)
        )

    def forget_old(self, now: int) -> None:
        """After a run that knows all links: the rows that are neither met any more nor worth keeping for their date."""
        self._db.execute(
            "DELETE FROM ledger WHERE NOT listed AND max(left_at, (lastmod > 0) * fetched_at) < ?"
            " AND NOT EXISTS (SELECT 1 FROM urls WHERE url = ledger.url)",
            (now - KEEPS_LEFT,),
        )

    # The sitemap.

    def count_listed(self, start: str = "") -> int:
        """The listed URLs that begin with `start` and go on."""
        query = "SELECT count(*) FROM ledger WHERE listed AND url > ? AND url < ?"
        return int(self._db.value(query, start, start + "\x7f"))

    def first_listed(self, start: str) -> str | None:
        query = "SELECT url FROM ledger WHERE listed AND url >= ? AND url < ? LIMIT 1"
        url: str | None = self._db.value(query, start, start + "\x7f")
        return url

    def dropped_for(self, reasons: Iterable[str], since: int) -> list[tuple[str, str]]:
        """The pages that are leaving or have lately left, and were asked for tonight, each with what it said."""
        return self._db.execute(
            f"SELECT url, verdict_detail FROM ledger WHERE NOT listed AND verdict {AMONG}"
            " AND (published OR left_at > ?)"
            f" AND EXISTS (SELECT 1 FROM {ANSWERED} WHERE url = ledger.url AND NOT taken)",
            (as_list(reasons), since),
        ).fetchall()

    def oldest_check(self) -> int:
        return self._db.value("SELECT min(fetched_at) FROM ledger WHERE listed AND fetched_at") or 0

    def entries(self, with_pages: bool) -> Iterator[Listed]:
        extensions = map(_extension, ("alternates", "images", "videos") if with_pages else ())
        columns = ", ".join(["url", "lastmod", "lastmod_source", *extensions])
        found = self._db.execute(f"SELECT {columns} FROM ledger v {WITH_PAGE} WHERE listed ORDER BY url")
        return (Listed(url, date, source, *map(from_json, rest)) for url, date, source, *rest in found)

    def alternates(self, url: str) -> tuple[str, dict[str, str]] | None:
        """The spelling under which a page is listed, and the translations that it names."""
        row = self._db.execute(
            f"SELECT url, {_extension('alternates')} FROM ledger v {WITH_PAGE} WHERE listed"
            " AND url IN (SELECT ?1 UNION SELECT ?2 UNION SELECT url FROM urls WHERE key = ?2)",
            (url, urls.key(url)),
        ).fetchone()
        return row and (row[0], from_json(row[1]))

    def news(self, host: str, since: str, until: str, most: int) -> list[tuple[str, dict[str, str]]]:
        found = self._db.execute(
            f"SELECT url, news, json_extract(nullif(news, ''), '$.publication_date') AS date FROM ledger v {WITH_PAGE}"
            " WHERE listed AND date BETWEEN ? AND ? AND instr(url, '://' || ? || '/') IN (5, 6)"
            " ORDER BY date DESC, url LIMIT ?",
            (since, until, host, most),
        )
        return [(url, from_json(news)) for url, news, _ in sorted(found)]

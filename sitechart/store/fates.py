"""What became of each URL, for the report."""

from collections.abc import Iterable, Iterator

from sitechart.core.reasons import NO_PAGE, Reason
from sitechart.core.records import FoundBy
from sitechart.store.database import AMONG, Database, as_list
from sitechart.store.queue import Progress
from sitechart.store.rows import STAGED, WITH_PAGE, of_rendering

UNREACHED = "unreached"  # as a reason

# Tonight's verdict if there is one, and else the ledger's. It is empty for a page that is listed.
_REASON = f"""CASE WHEN o.id THEN o.reason WHEN progress = {Progress.REFUSED} THEN note WHEN v.id OR l.listed THEN ''
    ELSE ifnull(nullif(l.verdict, ''), '{UNREACHED}') END"""
_JOINED = f"""LEFT JOIN visits v ON v.id = u.id {WITH_PAGE}
    LEFT JOIN left_out o ON o.id = u.id LEFT JOIN dates d ON d.id = u.id"""
_MET = f"urls u LEFT JOIN ledger l USING (url) {_JOINED}"
_IS_SHOWN = f"u.found_by != {FoundBy.CANARY} AND (NOT u.is_guess OR {_REASON} = '')"
_FATE = f"""json_array(
    url, {_REASON}, coalesce(o.detail, nullif(refusal, ''), nullif(v.detail, ''), l.verdict_detail, ''),
    coalesce(u.found_on, l.found_on), coalesce(v.status, l.status, 0), coalesce(d.lastmod, l.lastmod, 0),
    coalesce(d.source, l.lastmod_source, ''), coalesce(nullif(d.new_text, ''), l.new_text, ''),
    ifnull({of_rendering("why")}, ''), coalesce(v.failing_since, l.failing_since, 0), ifnull(l.unlinked_since, 0)
)"""


class Fates:
    """Each is JSON, which SQLite builds several times faster than Python. report.js names its fields."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def of_all(self, listed: bool, most: int) -> Iterator[str]:
        query = f"SELECT {_FATE} FROM {_MET} WHERE {_IS_SHOWN} AND ({_REASON} = '') = ? LIMIT ?"
        return self._db.column(query, listed, most)

    def of(self, wanted: Iterable[str]) -> Iterator[str]:
        """These need not have been met tonight."""
        source = "(SELECT value AS url FROM json_each(?)) LEFT JOIN urls u USING (url) LEFT JOIN ledger l USING (url)"
        return self._db.column(f"SELECT {_FATE} FROM {source} {_JOINED}", as_list(wanted))

    def reasons(self) -> Iterator[tuple[str, str]]:
        return self._db.execute(f"SELECT url, {_REASON} FROM {_MET} WHERE {_IS_SHOWN}")

    def close_calls(self) -> Iterator[tuple[str, str, str, str]]:
        """Pages that seemed to add nothing, with their titles and verdicts. The likeliest to be real come first."""
        rival = "SELECT title FROM urls JOIN visits USING (id) JOIN pages r ON r.id = page_id WHERE url = o.detail"
        return self._db.execute(
            f"SELECT url, title, o.reason, o.detail FROM left_out o JOIN {STAGED}"
            f" WHERE u.id = o.id AND o.reason {AMONG} AND NOT is_guess"
            f" ORDER BY o.reason = ?, instr(url, '?') > 0, title IS ({rival}), text_size DESC, url",
            (as_list(NO_PAGE), Reason.SEARCH),
        )

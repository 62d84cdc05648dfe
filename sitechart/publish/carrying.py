"""A crawl that was cut short keeps each published page that it did not get to see."""

from sitechart.core.reasons import Reason
from sitechart.core.records import Discovery, FoundBy, Novelty, Page, Visit
from sitechart.crawl.scope import Scope
from sitechart.store import rows
from sitechart.store.state import VISIT_COLUMNS, VISITS, Stage, State

_UNSEEN = f"(u.stage IN ({Stage.QUEUED}, {Stage.CARRIED}) OR u.note = '{Reason.MAX_QUEUE}')"


def carry_over(state: State, scope: Scope) -> None:
    """Needs the table `published`. Today's rules still apply to what is kept."""
    db = state.db
    db.create_function("is_admitted", 1, lambda url: not scope.refusal(Discovery(url, depth=1)))
    db.execute(
        "INSERT OR IGNORE INTO urls (url, depth, doubts, found_on, hops, stage, note, detail)"
        f" SELECT url, NULL, ifnull(seeded, 0) * {FoundBy.SEEDED}, '', 0, {Stage.CARRIED}, '', ''"
        " FROM published LEFT JOIN memory USING (url) WHERE is_admitted(url)"
    )
    db.execute(
        f"INSERT OR REPLACE INTO {VISITS} SELECT u.id, v.novelty, v.seeded, 1,"
        f" {VISIT_COLUMNS.replace('v.changed', '0')}"
        f" FROM published JOIN memory v USING (url) JOIN urls u USING (url) WHERE {_UNSEEN}"
    )
    # Of what another tool published, only the date is known.
    unknown = db.execute(
        f"SELECT u.id, url, lastmod FROM published JOIN urls u USING (url) WHERE {_UNSEEN}"
        " AND u.id NOT IN (SELECT id FROM visits)"
    )
    placeholders = (
        (number, Visit(url, lastmod=date, lastmod_source="the published file", page=Page()))
        for number, url, date in unknown
    )
    state.insert(VISITS, ((number, Novelty.LINKS, 0, 1, *rows.pack(visit)) for number, visit in placeholders))

"""Which pages are listed, and why each of the others is not."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sitechart.core import urls
from sitechart.core.dates import write_date
from sitechart.core.reasons import BROKEN, Reason
from sitechart.core.records import SHELL, Discovery, FoundBy, Novelty
from sitechart.crawl.spellings import claim
from sitechart.html.missing import mentions_missing
from sitechart.listing.audience import Audience
from sitechart.listing.traps import CutTraps
from sitechart.store.rows import unpack_links
from sitechart.store.state import AMONG, DISCOVERY_COLUMNS, State

Verdict = tuple[Reason, str]

_NO_PAGE = BROKEN | {Reason.NOT_HTML}
_UNFIT_AS_CANONICAL = _NO_PAGE | {Reason.NOINDEX, Reason.ROBOTS, Reason.WRONG_GUESS, Reason.PRIVATE, Reason.TRAP}
_UNFIT_AS_CANONICAL |= {Reason.READER_ROBOTS, Reason.INSECURE}
_LEAST_MASS_CANONICAL = 3
_MAX_CANONICAL_HOPS = 10
LISTED = "visits v WHERE v.id NOT IN (SELECT id FROM left_out)"


def count_listed_under(state: State, start: str) -> int:
    """The listed URLs that begin with `start` and go on."""
    return int(state.value(f"SELECT count(*) FROM {LISTED} AND url > ? AND url < ?", start, start + "\x7f"))


class Row(NamedTuple):
    id: int
    url: str
    depth: int | None
    doubts: int
    found_on: str
    novelty: int
    reason: str
    detail: str
    redirect: str
    private: int
    members_hash: str
    title: str
    refresh: str
    noindex: str
    skipped_by: str
    expires: int
    wording: str | None  # None if there is no page
    says_missing: int
    need: str
    canonical: str
    carried: int


_COLUMNS = ", ".join(f"v.{name}" if name in ("id", "url", "detail") else name for name in Row._fields)
_ROWS = f"SELECT {_COLUMNS} FROM visits v JOIN urls u USING (id)"


class Listing:
    """Judges a finished crawl, and stores each verdict in `left_out`."""

    def __init__(self, state: State, start_url: str, audience: Audience) -> None:
        self._state, self._db, self.audience = state, state.db, audience
        self._now = time.time()
        self._start_url = start_url
        canaries = self._db.execute(
            "SELECT wording, title FROM urls JOIN visits USING (id) WHERE doubts & ? AND wording != ''",
            (FoundBy.CANARY,),
        ).fetchall()
        self._missing_wordings = {wording for wording, _ in canaries}
        self._missing_titles = {title for _, title in canaries if mentions_missing(title)}
        self._missing_urls = self._where_missing_pages_lead()
        self._secure_homes: dict[str, str] = state.get("secure_homes", {})
        self._walls = self._shared_walls()
        self.traps = CutTraps(state)
        self.ignored_canonicals: Counter[str] = Counter()
        self.ignored_examples: dict[str, str] = {}
        self._mass_canonical = self._find_mass_canonical()
        self.home = self._landing()

    def decide(self) -> None:
        self._db.execute("DELETE FROM left_out")
        self._state.set("judged", True)
        self._state.insert("left_out", self._verdicts())
        self._state.insert("left_out", self._other_spellings())
        self._state.insert("left_out", self._duplicates("title"))
        # Where only the query differs, the title need not match.
        self._state.insert("left_out", self._duplicates("substr(url, 1, instr(url || '?', '?') - 1)"))

    def _verdicts(self) -> Iterator[tuple[int, str, str]]:
        for row in map(Row._make, self._db.execute(_ROWS)):
            if verdict := self.judge(row):
                if verdict[0] is Reason.TRAP:
                    self.traps.add(verdict[1], row.url)
                yield row.id, *verdict

    def judge(self, row: Row) -> Verdict | None:
        """Why a page is not listed, or None if it is. Duplicates are then sought among those that are."""
        if verdict := self._own_verdict(row):
            is_wrong_guess = row.doubts & FoundBy.GUESS and verdict[0] in _NO_PAGE
            return (Reason.WRONG_GUESS, verdict[1]) if is_wrong_guess else verdict
        if row.canonical and row.canonical != row.url:
            if not (objection := self._objection_to_canonical(row)):
                return Reason.CANONICAL, row.canonical
            self.ignored_canonicals[objection] += 1
            self.ignored_examples.setdefault(objection, f"{row.url} names {row.canonical}")
        return None

    def _own_verdict(self, row: Row) -> Verdict | None:
        if row.doubts & FoundBy.CANARY:
            return Reason.WRONG_GUESS, "made up to learn the not-found page"
        if target := row.redirect or row.refresh:
            trail = self._state.redirects_from(row.url)
            return Reason.REDIRECT_LOOP if trail[-1] in trail[:-1] else Reason.REDIRECT, target
        if row.wording is None:
            return Reason(row.reason), row.detail
        if row.doubts & FoundBy.PROBE and row.novelty == Novelty.DUD:
            return Reason.WRONG_GUESS, "it has no link that earlier pages lacked"
        if row.doubts & FoundBy.GUESS and not (row.title or row.doubts & FoundBy.PROBE or row.carried):
            return Reason.WRONG_GUESS, "it has no title"
        if row.noindex:
            return Reason.NOINDEX, row.noindex
        if row.private or (row.members_hash and row.wording in self._walls):
            return Reason.PRIVATE, ""
        if self._is_not_found_page(row):
            return Reason.SOFT_404, ""
        if row.expires and row.expires < self._now:
            return Reason.EXPIRED, write_date(row.expires)
        if row.skipped_by:
            return Reason.SKIPPED, row.skipped_by
        if not self.audience.may_list(row.url):
            return Reason.READER_ROBOTS, self.audience.reader
        if home := self._secure_homes.get(urls.origin(row.url)):
            return Reason.INSECURE, home + row.url[len(urls.origin(row.url)) :]
        if trap := self.traps.holding(row.url, row.doubts, row.found_on, row.novelty):
            return Reason.TRAP, trap
        return None

    def _shared_walls(self) -> set[str]:
        """What the public gets alike for pages that differ for members."""
        found = self._db.execute(
            "SELECT wording FROM visits WHERE members_hash != '' AND wording != '' GROUP BY wording"
            " HAVING count(DISTINCT members_hash) > 1"
            " AND count(DISTINCT substr(url, 1, instr(url || '?', '?') - 1)) > 1"
        )
        return {wording for (wording,) in found}

    def _other_spellings(self) -> Iterator[tuple[int, str, str]]:
        """Among listed twins, all but the one with the best claim."""
        found = self._db.execute(
            f"SELECT ifnull(key, u.url) AS name, u.id, canonical != u.url, {DISCOVERY_COLUMNS}"
            " FROM urls u JOIN visits USING (id) WHERE id NOT IN (SELECT id FROM left_out)"
            " AND (key NOT NULL OR u.url IN (SELECT key FROM urls WHERE key NOT NULL)) ORDER BY name"
        )
        for _, group in groupby(found, lambda twin: twin[0]):
            if len(twins := list(group)) > 1:
                best, *others = sorted(twins, key=lambda twin: (twin[2], claim(self._state, Discovery(*twin[3:]))))
                yield from ((twin[1], Reason.TWIN, best[3]) for twin in others)

    def _where_missing_pages_lead(self) -> set[str]:
        """A site may redirect them to a not-found page. If a link names that page too, it is a real one."""
        query = "SELECT redirect FROM urls JOIN visits USING (id) WHERE doubts & ? AND redirect != ''"
        ends = {self._state.landing(url) for (url,) in self._db.execute(query, (FoundBy.CANARY,)).fetchall()}
        ends = {url for url in ends if (row := self._row(url)) and row.depth}
        for (packed,) in self._db.execute(
            f"SELECT links FROM visits WHERE link_count AND url NOT {AMONG}",
            (json.dumps(list(ends)),),
        ):
            if not ends:
                break
            ends.difference_update(unpack_links(packed))
        return ends

    def _is_not_found_page(self, row: Row) -> bool:
        looks_missing = row.says_missing or row.wording in self._missing_wordings or row.title in self._missing_titles
        if not looks_missing and row.url not in self._missing_urls:
            return False
        if row.need == SHELL and not row.doubts & FoundBy.GUESS:  # unrendered, all of an app's pages look alike
            return False
        return row.depth != 0 and urls.split(row.url)[1:] != ("/", "")

    def _find_mass_canonical(self) -> str:
        """The URL that most differing pages name, as when a template gives every page the home page's."""
        most_named = self._db.execute(
            "SELECT canonical, count(DISTINCT content || title) AS pages FROM visits WHERE canonical NOT IN ('', url)"
            " AND instr(url, canonical || '?') != 1 GROUP BY canonical ORDER BY pages DESC LIMIT 1"
        ).fetchone()
        if not most_named:
            return ""
        target, pages = most_named
        if pages < _LEAST_MASS_CANONICAL - (urls.split(target)[1] == "/"):
            return ""
        differing = "SELECT DISTINCT content, title FROM visits WHERE canonical != ? AND url != ? LIMIT ?"
        others = self._state.value(f"SELECT count(*) FROM ({differing})", target, target, pages)
        return str(target) if pages > others else ""

    def _row(self, url: str) -> Row | None:
        row = self._db.execute(f"{_ROWS} WHERE v.url = ?", (url,)).fetchone()
        return row and Row._make(row)

    def _objection_to_canonical(self, row: Row) -> str:
        if row.canonical == self._mass_canonical and not row.url.startswith(row.canonical + "?"):
            return "most of the site's pages name the same one"
        named = row.canonical
        for hop in range(_MAX_CANONICAL_HOPS):
            trail = self._state.redirects_from(named)
            if row.url in trail:
                return "they lead back to the page"
            if not (target := self._row(trail[-1])):  # on another site, excluded, or not reached
                return ""
            if (verdict := self._own_verdict(target)) and verdict[0] in _UNFIT_AS_CANONICAL:
                return "" if hop else "their target cannot be listed"
            if (named := target.canonical) in ("", None, target.url):
                break
        return ""

    def _landing(self) -> str:
        """The host where the first start URL lands, by its redirects or its canonical."""
        landing = self._row(self._state.landing(self._start_url))
        if landing and landing.canonical and not self._objection_to_canonical(landing):
            landing = self._row(self._state.landing(landing.canonical)) or landing
        return urls.authority(landing.url if landing else self._start_url)

    def _duplicates(self, key: str) -> Iterator[tuple[int, str, str]]:
        """Among listed pages with the same content and `key`, all but the best."""
        self._db.execute(
            "CREATE TEMP TABLE IF NOT EXISTS copies AS SELECT id, url, content, title, canonical, alternates,"
            f" (SELECT doubts FROM urls WHERE id = v.id) & {FoundBy.GUESS} AS is_guess"
            f" FROM {LISTED} AND need != :shell AND content IN"
            " (SELECT content FROM visits WHERE content != '' GROUP BY content HAVING count(*) > 1)",
            {"shell": SHELL},
        )
        twins = self._db.execute(
            f"SELECT content || {key} || alternates AS likeness, id, url, alternates FROM copies"
            " WHERE id NOT IN (SELECT id FROM left_out) ORDER BY likeness, canonical != url, is_guess,"
            " instr(url, '://' || ? || '/') NOT IN (5, 6), url NOT LIKE 'https:%', length(url), url",
            (self.home,),
        )
        for _, group in groupby(twins, lambda twin: twin[0]):
            (_, _, best, _), *others = group
            for _, number, url, alternates in others:
                if not alternates or url not in json.loads(alternates).values():
                    yield number, Reason.DUPLICATE, best

"""The store as a whole, and a run's way through it. Nothing else commits.

A run writes to the stage. If it is published, the stage enters the ledger. If it is withheld, the stage is forgotten.
If it is interrupted, the next run may use the stage's recent answers.
"""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Any

from sitechart.core.records import Page, Visit
from sitechart.store.auditing import Auditing
from sitechart.store.database import Database, from_json, open_database
from sitechart.store.dating import Dating
from sitechart.store.fates import Fates
from sitechart.store.findings import Findings
from sitechart.store.judging import Judging
from sitechart.store.ledger import Ledger
from sitechart.store.outbox import Outbox
from sitechart.store.queue import Queue
from sitechart.store.stage import Stage

_STAGE_TABLES = ("urls", "visits", "left_out", "dates", "seed_dates", "moves", "changes")


class Phase(StrEnum):
    CRAWLING = "crawling"
    STOPPED = "stopped"  # judged, but like a crawl that was killed
    PUBLISHED = "published"
    WITHHELD = "withheld"


class Store:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._lessons: dict[str, object] = {}
        self._committed_at = time.monotonic()
        self.queue, self.stage, self.ledger = Queue(db), Stage(db), Ledger(db)
        self.judging, self.dating, self.findings = Judging(db), Dating(db), Findings(db)
        self.fates, self.outbox, self.auditing = Fates(db), Outbox(db), Auditing(db)

    def get(self, key: str, default: Any = None) -> Any:
        if key in self._lessons:
            return self._lessons[key]
        value = self._db.value("SELECT value FROM meta WHERE key = ?", key)
        return default if value is None else from_json(value)

    def set(self, key: str, value: object) -> None:
        self._db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))

    def learn(self, key: str, value: object) -> None:
        """As `set`, but it is kept only if the run is published. One that is withheld teaches nothing."""
        self._lessons[key] = value

    def page(self, url: str) -> Page | None:
        visit = self.visit(url)
        return visit.page if visit else None

    def visit(self, url: str) -> Visit | None:
        """This run's, or else the ledger's."""
        return self.stage.visit(url) or self.ledger.visit(url)

    @property
    def phase(self) -> str:
        return str(self.get("phase", ""))

    def clock_lag(self) -> int:
        """What to add to this machine's clock for a time that never steps back, and so never leaps to catch up."""
        now = int(time.time())
        last, lag = self.get("steady_clock", (0, 0))
        lag = 0 if now >= last else max(lag, last - now)
        self.set("steady_clock", (now + lag, lag))
        return lag

    def begin(self, parse_key: str, fresh: bool, tidies: bool) -> bool:
        """Empty the stage. True if an interrupted run has left answers to use."""
        may_resume = self.phase in (Phase.CRAWLING, Phase.STOPPED) and not fresh
        self.set("phase", Phase.CRAWLING)  # which also opens the transaction
        resumes = self.stage.keep_interrupted(parse_key if may_resume else None)
        for table in _STAGE_TABLES:
            self._db.execute(f"DELETE FROM {table}")
        if tidies:
            self.stage.delete_unused_pages()
        self.checkpoint()
        return resumes

    def checkpoint(self, every: float = 0) -> None:
        """What is stored so far outlives a kill. It is skipped if the last one was less than `every` seconds ago."""
        if time.monotonic() - self._committed_at >= every:
            self.stage.save()
            self._db.commit()
            self._committed_at = time.monotonic()

    @contextmanager
    def trying(self) -> Iterator[None]:
        """What is done inside is undone, unless it is followed by `end`."""
        self.checkpoint()
        try:
            yield
        finally:
            self._db.rollback()

    def end(self, phase: Phase) -> None:
        if phase is Phase.PUBLISHED:
            for key, value in self._lessons.items():
                self.set(key, value)
        self.set("phase", phase)
        self.checkpoint()


@contextmanager
def open_store(path: Path | None = None, *, scratch: bool = False, read_only: bool = False) -> Iterator[Store]:
    with open_database(path, scratch=scratch, read_only=read_only) as db:
        yield Store(db)

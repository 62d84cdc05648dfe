"""The pages that stand for their layouts in Chrome, from night to night."""

from sitechart.store.database import Database
from sitechart.store.rows import WITH_PAGE


class Samples:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[tuple[str, str]]:
        return self._db.execute("SELECT url, layout FROM samples").fetchall()

    def add(self, url: str, layout: str) -> None:
        self._db.insert("samples", [(url, layout)])

    def forget_outdated(self) -> None:
        still_rendered = f"SELECT 1 FROM ledger v {WITH_PAGE} WHERE v.url = samples.url AND rendering != ''"
        self._db.execute(f"DELETE FROM samples WHERE NOT EXISTS ({still_rendered} AND p.layout = samples.layout)")

"""The changed URLs that IndexNow has not accepted yet."""

from sitechart.store.database import Database


class Outbox:
    def __init__(self, db: Database) -> None:
        self._db = db

    def post_changes(self, now: int) -> None:
        self._db.execute("INSERT OR IGNORE INTO outbox SELECT url, ? FROM changes", (now,))

    def after(self, url: str, most: int) -> list[str]:
        return list(self._db.column("SELECT url FROM outbox WHERE url > ? ORDER BY url LIMIT ?", url, most))

    def remove(self, first: str, last: str) -> None:
        self._db.execute("DELETE FROM outbox WHERE url BETWEEN ? AND ?", (first, last))

    def clear(self, before: float = float("inf")) -> None:
        self._db.execute("DELETE FROM outbox WHERE since < ?", (before,))

"""The layout of the state file, and the steps that bring an older one up to date."""

import sqlite3
from pathlib import Path

from sitechart.core.errors import SitechartError

# Script N takes a file from version N to N + 1. Add to the end; never edit one that was released.
MIGRATIONS = [
    """
    CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);

    -- Every URL of this crawl: queued, done or refused. A lane is a host, or the browser.
    CREATE TABLE urls (
        id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE, depth INT, doubts INT, found_on TEXT, hops INT,
        lane TEXT, rank REAL, stage INT, note TEXT, detail TEXT
    );
    CREATE INDEX queue ON urls (lane, rank) WHERE stage = 0;

    -- What each request gave, under the same id. When the next crawl starts, a published one becomes `memory`.
    CREATE TABLE visits (
        id INTEGER PRIMARY KEY, novelty INT, seeded INT, carried INT,
        url TEXT NOT NULL UNIQUE, status INT, fetched_at INT, seconds REAL, size INT, reason TEXT, detail TEXT,
        redirect TEXT, failing_since INT, private INT, etag TEXT, last_modified TEXT, directives TEXT, recipe TEXT,
        lastmod INT, lastmod_source TEXT, changed INT,
        title TEXT, description TEXT, canonical TEXT, bad_canonical TEXT, refresh TEXT, noindex TEXT, skipped_by TEXT,
        expires INT, modified INT, fingerprint TEXT, content TEXT, wording TEXT, says_missing INT, text_size INT,
        layout TEXT, need TEXT, hash_routes INT, closed INT,
        alternates TEXT, news TEXT, videos TEXT, images TEXT, fields TEXT, headings TEXT, lines TEXT, guesses TEXT,
        rendering TEXT, link_count INT, links BLOB
    );

    CREATE TABLE left_out (id INTEGER PRIMARY KEY, reason TEXT, detail TEXT);
    CREATE TABLE changes (kind TEXT, url TEXT);
    CREATE TABLE samples (url TEXT PRIMARY KEY, layout TEXT);
    CREATE TABLE outbox (url TEXT PRIMARY KEY, since INT);
    """,
    """
    ALTER TABLE urls ADD key TEXT;  -- if it differs from the URL
    CREATE INDEX twins ON urls (key) WHERE key NOT NULL;
    CREATE TABLE IF NOT EXISTS memory AS SELECT * FROM visits WHERE 0;
    """
    + "".join(
        f"ALTER TABLE {table} ADD {column} TEXT DEFAULT '';"
        for table in ("visits", "memory")
        for column in ("public_hash", "members_hash", "wall", "malformed")
    ),
]


def check_version(db: sqlite3.Connection, path: Path | None) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise SitechartError(f"{path} was written by a newer sitechart; upgrade, or move that file away to start anew")
    return version


def migrate(db: sqlite3.Connection, path: Path | None) -> None:
    """Each step is one transaction, so a file is always whole at some version."""
    for version in range(check_version(db, path), len(MIGRATIONS)):
        db.executescript(f"BEGIN; {MIGRATIONS[version]}; PRAGMA user_version = {version + 1}; COMMIT;")

"""The layout of the state file, and the steps that bring an older one up to date."""

import sqlite3
from pathlib import Path

from sitechart.core.errors import SitechartError

_ANSWER_2 = """
    status INT DEFAULT 0, fetched_at INT DEFAULT 0, seconds REAL DEFAULT 0, size INT DEFAULT 0, reason TEXT DEFAULT '',
    detail TEXT DEFAULT '', redirect TEXT DEFAULT '', failing_since INT DEFAULT 0, private INT DEFAULT 0,
    public_hash TEXT DEFAULT '', members_hash TEXT DEFAULT '', etag TEXT DEFAULT '', last_modified TEXT DEFAULT '',
    directives TEXT DEFAULT '', parse_key TEXT DEFAULT '', body_hash TEXT DEFAULT '', read_at INT DEFAULT 0,
    novelty INT DEFAULT 0, kind TEXT DEFAULT '', parent TEXT DEFAULT '', page_id INT
"""
_WITHOUT_JUDGES = "ALTER TABLE {0} DROP novelty; ALTER TABLE {0} DROP kind; ALTER TABLE {0} DROP parent;"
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
    f"""
    -- What was read from a page. It never changes, so the stage and the ledger can share it.
    CREATE TABLE pages (
        id INTEGER PRIMARY KEY,
        title TEXT, description TEXT, canonical TEXT, bad_canonical TEXT, refresh TEXT, noindex TEXT, skipped_by TEXT,
        expires INT, modified INT, change_hash TEXT, duplicate_hash TEXT, not_found_hash TEXT, says_missing INT,
        text_size INT, layout TEXT, need TEXT, hash_routes INT, closed INT,
        has_fields INT DEFAULT 0, has_scripts INT DEFAULT 0,
        wall TEXT DEFAULT '', malformed TEXT DEFAULT '', ignored TEXT DEFAULT '',
        alternates TEXT, news TEXT, videos TEXT, images TEXT, fields TEXT, headings TEXT, guesses TEXT,
        rendering TEXT, link_count INT, links BLOB, outline BLOB DEFAULT x''
    );

    -- One lasting row for each URL: its last answer, the way to it, its verdict and its date.
    CREATE TABLE ledger (
        url TEXT PRIMARY KEY, {_ANSWER_2},
        depth INT DEFAULT 1, found_by INT DEFAULT 0, found_on TEXT DEFAULT '', unlinked_since INT DEFAULT 0,
        listed INT, published INT DEFAULT 0, verdict TEXT DEFAULT '', verdict_detail TEXT DEFAULT '',
        left_at INT DEFAULT 0, copy_hash TEXT DEFAULT '',
        dated_page INT, lastmod INT DEFAULT 0, lastmod_source TEXT DEFAULT '', new_text TEXT DEFAULT '',
        past_hashes TEXT DEFAULT ''
    ) WITHOUT ROWID;

    -- Version 1 kept the published crawl in `visits`, in `memory`, or in both if it was published in part.
    CREATE TABLE IF NOT EXISTS memory AS SELECT * FROM visits WHERE 0;
    CREATE TEMP VIEW released AS
        SELECT 2 * id AS page, * FROM memory WHERE (SELECT value FROM meta WHERE key = 'phase') != '"published"'
        UNION ALL SELECT 2 * id + 1, * FROM visits WHERE EXISTS (
            SELECT 1 FROM meta WHERE (key, value) IN (VALUES ('phase', '"published"'), ('partly_published', 'true'))
        );
    INSERT INTO pages (
        id, title, description, canonical, bad_canonical, refresh, noindex, skipped_by, expires, modified, change_hash,
        duplicate_hash, not_found_hash, says_missing, text_size, layout, need, hash_routes, closed, alternates, news,
        videos, images, fields, headings, guesses, rendering, link_count, links
    ) SELECT
        page, title, description, canonical, bad_canonical, refresh, noindex, skipped_by, expires, modified,
        fingerprint, content, wording, says_missing, text_size, layout, need, hash_routes, closed, alternates, news,
        videos, images, fields, headings, guesses,
        iif(rendering = '', '', replace(json_remove(rendering, '$.document'), '_fingerprint":', '_hash":')),
        link_count, links
    FROM released WHERE links NOT NULL;
    INSERT OR REPLACE INTO ledger (
        url, status, fetched_at, reason, detail, redirect, failing_since, private, etag, last_modified, novelty,
        page_id, found_by, copy_hash, dated_page, lastmod, lastmod_source
    ) SELECT
        url, status, fetched_at, reason, detail, redirect, failing_since, private, etag, last_modified, novelty,
        iif(links NOT NULL, page, NULL), 32 * seeded, ifnull(content, ''), iif(links NOT NULL, page, NULL), lastmod,
        lastmod_source
    FROM released;
    DROP VIEW released;
    DROP TABLE memory;
    DROP TABLE visits;
    DROP TABLE urls;
    DELETE FROM left_out;
    DELETE FROM meta WHERE key IN ('phase', 'partly_published', 'signature', 'judged');

    -- The stage: every URL of this run, what each request gave, and the dates. `key` is set if it is not the URL.
    CREATE TABLE urls (
        id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE, depth INT, found_by INT, found_on TEXT, hops INT,
        lane TEXT, rank REAL, progress INT, note TEXT, refusal TEXT, key TEXT
    );
    CREATE INDEX queue ON urls (lane, rank) WHERE progress = 0;
    CREATE INDEX behind_views ON urls (found_on) WHERE found_by & 256;
    CREATE INDEX twins ON urls (key) WHERE key NOT NULL;
    CREATE TABLE visits (id INTEGER PRIMARY KEY, taken INT, {_ANSWER_2});
    CREATE TABLE dates (id INTEGER PRIMARY KEY, lastmod INT, source TEXT, changed INT, new_text TEXT, is_stale INT);
    CREATE TABLE seed_dates (key TEXT PRIMARY KEY, lastmod INT) WITHOUT ROWID;
    CREATE TABLE moves (target TEXT, url TEXT, is_used INT DEFAULT 0, PRIMARY KEY (target, url)) WITHOUT ROWID;
    -- What an interrupted run had staged.
    CREATE TABLE interrupted (url TEXT PRIMARY KEY, {_ANSWER_2}) WITHOUT ROWID;
    """,
    f"""
    -- Version 2 stored a rendering for samples that it had not rendered.
    UPDATE pages SET rendering = '' WHERE nullif(rendering, '') ->> 'why' = 'its scripts did nothing on pages like it';
    ALTER TABLE pages RENAME says_missing TO lacks_data;
    ALTER TABLE pages RENAME has_fields TO is_search;
    ALTER TABLE pages ADD name TEXT DEFAULT '';
    ALTER TABLE pages ADD pager TEXT DEFAULT '';
    ALTER TABLE pages ADD shown_date INT DEFAULT 0;
    UPDATE pages SET name = title, is_search = 0;

    ALTER TABLE dates RENAME is_stale TO waits;
    ALTER TABLE ledger DROP past_hashes;
    ALTER TABLE ledger ADD is_guess INT DEFAULT 0;
    ALTER TABLE ledger ADD is_pager INT DEFAULT 0;
    ALTER TABLE ledger ADD is_seeded INT DEFAULT 0;
    ALTER TABLE ledger ADD worth INT DEFAULT 0;
    ALTER TABLE ledger ADD taken_over TEXT; -- the extensions of its entry in another tool's sitemap
    UPDATE ledger SET is_guess = found_by & 1, is_pager = kind = 'later page', is_seeded = found_by & 32 > 0,
        found_by = CASE WHEN found_by & 64 THEN 3 WHEN found_by & 128 THEN 2 WHEN found_by & 32 THEN 1 ELSE 0 END;
    UPDATE ledger SET verdict = 'barren_pattern', verdict_detail = ''
        WHERE verdict IN ('trap', 'repeated_form', 'empty_list');
    {_WITHOUT_JUDGES.format("ledger")}
    {_WITHOUT_JUDGES.format("visits")}
    {_WITHOUT_JUDGES.format("interrupted")}
    DELETE FROM meta WHERE key IN ('patterns', 'paging_names', 'error_pages', 'menu', 'noise');

    -- The stage starts empty. `grp` is the number of the link's group, and `luck` picks the group's samples.
    DROP TABLE urls;
    DROP TABLE samples;
    DELETE FROM visits;
    DELETE FROM left_out;
    CREATE TABLE urls (
        id INTEGER PRIMARY KEY, url TEXT NOT NULL UNIQUE, depth INT, found_by INT, found_on TEXT, hops INT, detour INT,
        is_guess INT, is_scripted INT, is_pager INT, is_new INT, is_seeded INT, is_named INT,
        progress INT, lane TEXT, rank REAL, grp INT, note TEXT, refusal TEXT, luck INT, key TEXT, worth INT
    );
    CREATE INDEX queue ON urls (lane, rank) WHERE progress = 0;
    CREATE INDEX waiting ON urls (grp, rank, luck) WHERE progress = 4;
    CREATE INDEX twins ON urls (key) WHERE key NOT NULL;
    """,
]


def version_of(db: sqlite3.Connection, path: Path | None) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise SitechartError(f"{path} was written by a newer sitechart; upgrade, or move that file away to start anew")
    return version


def migrate(db: sqlite3.Connection, path: Path | None) -> None:
    """Each step is one transaction, so a file is always whole at some version."""
    for version in range(version_of(db, path), len(MIGRATIONS)):
        db.executescript(f"BEGIN; {MIGRATIONS[version]}; PRAGMA user_version = {version + 1}; COMMIT;")

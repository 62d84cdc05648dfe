"""Telling search engines of changes through IndexNow. What is not accepted waits in the outbox for the next run."""

import json
import time
from itertools import groupby

from sitechart.core import urls
from sitechart.core.records import Fetch, Request
from sitechart.store.state import State

MAX_URLS = 10_000  # in one request
_MAX_WAIT = 30 * 86400


def post_to_outbox(state: State) -> None:
    state.db.execute("INSERT OR IGNORE INTO outbox SELECT url, ? FROM changes", (int(time.time()),))


def send_outbox(state: State, fetch: Fetch, endpoint: str, key: str) -> str:
    """Returns what went wrong, if anything did."""
    state.db.execute("DELETE FROM outbox WHERE since < ?", (time.time() - _MAX_WAIT,))
    problem = last = ""
    while rows := state.db.execute(
        "SELECT url FROM outbox WHERE url > ? ORDER BY url LIMIT ?", (last, MAX_URLS)
    ).fetchall():
        host, group = next(groupby((url for (url,) in rows), urls.authority))
        batch = list(group)
        body = json.dumps({"host": host, "key": key, "urlList": batch}).encode()
        headers = {"content-type": "application/json; charset=utf-8"}
        reply = fetch(Request(endpoint, headers, "POST", body, anonymous=True, ignore_robots=True))
        last = batch[-1]
        if reply.status in (200, 202):
            state.db.execute("DELETE FROM outbox WHERE url BETWEEN ? AND ?", (batch[0], last))
            state.db.commit()
        else:
            hint = f"; is the key served at {urls.origin(last)}/KEY.txt?" if reply.status in (403, 422) else "."
            problem = f"IndexNow did not take the changes ({reply.summary}){hint} They will be sent next time"
            last = urls.origin(last) + "/\x7f"  # on to the next host
    return problem

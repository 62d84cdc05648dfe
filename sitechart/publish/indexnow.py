"""Telling search engines of changes through IndexNow. What is not accepted waits in the outbox for the next run."""

import json
import time
from itertools import groupby

from sitechart.core import urls
from sitechart.core.records import Request
from sitechart.fetcher import Fetcher
from sitechart.store.lifecycle import Store

MAX_URLS = 10_000  # in one request
_MAX_WAIT = 30 * 86400


def send_outbox(store: Store, fetcher: Fetcher, endpoint: str, key: str) -> list[str]:
    """Returns a warning, if anything went wrong."""
    store.outbox.clear(before=time.time() - _MAX_WAIT)
    problem = last = ""
    while waiting := store.outbox.after(last, MAX_URLS):
        host, group = next(groupby(waiting, urls.authority))
        batch = list(group)
        body = json.dumps({"host": host, "key": key, "urlList": batch}).encode()
        headers = {"content-type": "application/json; charset=utf-8"}
        reply = fetcher.fetch(Request(endpoint, headers, "POST", body, anonymous=True, ignore_robots=True))
        last = batch[-1]
        if reply.status in (200, 202):
            store.outbox.remove(batch[0], last)
            store.checkpoint()
        else:
            hint = f"; is the key served at {urls.origin(last)}/KEY.txt?" if reply.status in (403, 422) else "."
            problem = f"IndexNow did not take the changes ({reply.summary}){hint} They will be sent next time"
            last = urls.origin(last) + "/\x7f"  # on to the next host
    return [problem] if problem else []

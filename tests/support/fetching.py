"""A fetcher on its own."""

from contextlib import closing

from sitechart.fetcher import Fetcher
from sitechart.settings import Settings

TOKEN = "tok-4f9a1c77"


def fetcher_for(url, **keys):
    return closing(Fetcher(Settings.from_env(**{"delay": 0, "allow_private": "127.0.0.1", "retries": 0} | keys), [url]))

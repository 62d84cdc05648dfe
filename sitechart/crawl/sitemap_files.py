"""Fetching other tools' sitemaps, and the files that their indexes name."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

from sitechart.core import urls
from sitechart.core.reasons import describe
from sitechart.core.records import Location, Reply, Request
from sitechart.core.text import digest
from sitechart.crawl.redirects import RoundTrips
from sitechart.net.validators import conditions, validators
from sitechart.sitemap import MAX_READ, is_ours, read_sitemap

MAX_FILES = 5000
MAX_NESTING = 3  # an index of indexes is against the protocol, but common


@dataclass
class SitemapFile:
    source: str | Path
    is_the_owners: bool  # rather than one that robots.txt or an earlier sitemap names
    nesting: int = 0
    base: str = ""  # what its relative URLs start from
    pages: list[Location] = field(default_factory=list)  # as written
    parts: list[str] = field(default_factory=list)
    breaches: dict[str, None] = field(default_factory=dict)  # of the protocol, each once
    error: str = ""
    is_ours: bool = False

    def beside(self, part: str) -> Path | None:
        """A part in the folder of an index on disk. Nothing says where that is served, so any end of its URL may do."""
        if not isinstance(self.source, Path):
            return None
        names = os.fsdecode(unquote_to_bytes(urls.split(part)[1])).split("/")
        ends = (self.source.parent.joinpath(*names[at:]) for at in range(len(names)) if ".." not in names[at:])
        return next((file for file in ends if file != self.source and os.path.isfile(file)), None)  # noqa: PTH113


class SitemapFiles:
    """`read` has each file's validators, hash and parts. One that is as `earlier` has it gives no pages."""

    def __init__(self, trips: RoundTrips, earlier: dict[str, list[Any]] | None = None) -> None:
        self._fetcher, self._home, self._earlier = trips.fetcher, trips.scope.home, earlier or {}
        self.read: dict[str, list[Any]] = {}

    def walk(
        self, roots: Iterable[SitemapFile], is_wanted: Callable[[SitemapFile, str], bool] = lambda index, part: True
    ) -> Iterator[SitemapFile]:
        queue = deque(roots)
        seen = {file.source for file in queue}
        while queue:
            file = queue.popleft()
            try:
                self._fill(file)
            except (OSError, ValueError) as error:
                file.error = getattr(error, "strerror", None) or str(error)
            for url in file.parts:
                if (part := file.beside(url) or url) in seen or not is_wanted(file, url):
                    continue
                if file.nesting >= MAX_NESTING or len(seen) >= MAX_FILES:
                    file.error = f"indexes may nest {MAX_NESTING} deep and name {MAX_FILES:,} files in all"
                else:
                    seen.add(part)
                    queue.append(SitemapFile(part, file.is_the_owners, file.nesting + 1))
            yield file

    def _fill(self, file: SitemapFile) -> None:
        name = str(file.source)
        file.base = file.source if isinstance(file.source, str) else self._home
        etag, last_modified, known_hash, parts = self._earlier.get(name, ("", "", "", []))
        reply = self._get(file.source, conditions(etag, last_modified))
        if reply.status == 304 or digest(reply.body) == known_hash:
            self.read[name], file.parts = self._earlier[name], parts
            return
        file.is_ours = is_ours(reply.body)
        is_only_named = isinstance(file.source, str) and not file.is_the_owners
        if is_only_named and (reply.status in (404, 410) or file.is_ours):
            return
        if reply.failure or reply.status != 200:
            raise ValueError(describe(reply.failure, reply.detail) if reply.failure else reply.summary)
        for location in read_sitemap(reply.body, file.breaches.setdefault, name):
            if not location.is_sitemap:
                file.pages.append(location)
            elif url := urls.resolve(location.url, file.base):
                file.parts.append(url)
        self.read[name] = [*validators(reply), digest(reply.body), file.parts]

    def _get(self, source: str | Path, headers: dict[str, str]) -> Reply:
        if isinstance(source, str):
            return self._fetcher.fetch_following(Request(source, {"accept": "*/*", **headers}, max_bytes=MAX_READ))
        with source.open("rb") as stream:
            return Reply("", 200, body=stream.read(MAX_READ + 1))

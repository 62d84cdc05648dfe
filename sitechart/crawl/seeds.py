"""Pages that no link may reach: those of seed sitemaps, and those that the ledger lists."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sitechart.core import urls
from sitechart.core.reasons import describe
from sitechart.core.records import Discovery, FoundBy, Location, Reply, Request
from sitechart.core.text import digest
from sitechart.fetcher import Fetcher
from sitechart.net.robots import sitemaps_in
from sitechart.net.validators import conditions, validators
from sitechart.settings import Settings
from sitechart.sitemap import is_ours, read_sitemap, trusted_dates
from sitechart.store.lifecycle import Store

MAX_FILES = 5000
MAX_NESTING = 3  # an index of indexes is against the protocol, but common
_MAX_BYTES = 60_000_000
_BATCH = 10_000


class Seeds:
    """Offered once the links are exhausted, so that a page that a link reaches has its click path."""

    def __init__(
        self, settings: Settings, store: Store, fetcher: Fetcher, rewrite: Callable[[str], str], is_quick: bool
    ) -> None:
        self._settings, self._store, self._fetcher, self._rewrite = settings, store, fetcher, rewrite
        self._is_quick = is_quick
        # For each file: its validators, its hash, and the files that it names. A quick run skips what has not changed.
        self._earlier: dict[str, list[Any]] = store.get("seeds", {}) if is_quick else {}
        self.read: dict[str, list[Any]] = {}
        self.problems: list[str] = []
        self.are_spent = False
        self._has_failed = False
        self._batches = self._all()

    def next_batch(self) -> list[Discovery]:
        """Empty once there are no more."""
        batch = next(self._batches, [])
        self.are_spent = not batch
        return batch

    def _all(self) -> Iterator[list[Discovery]]:
        seeded = self._seeded()
        while batch := list(islice(seeded, _BATCH)):
            known = self._store.ledger.known(batch) if self._is_quick else ()
            if wanted := [Discovery(url, 1, FoundBy.SEED) for url in batch if url not in known]:
                yield wanted
        for orphans in self._store.ledger.not_met() if not self._is_quick else ():
            yield [found._replace(found_by=self._why_kept(found)) for found in orphans]

    def _why_kept(self, found: Discovery) -> int:
        """A seed that fails tonight must not orphan its pages."""
        return FoundBy.SEED if self._has_failed and found.found_by & FoundBy.SEED else FoundBy.LEDGER

    def _seeded(self) -> Iterator[str]:
        named = self._settings.crawl.seed_sitemaps
        queue = deque((seed, 0, seed in named) for seed in dict.fromkeys([*named, *self._named_by_robots()]))
        seen = {seed for seed, _, _ in queue}
        while queue:
            source, nesting, is_the_owners = queue.popleft()
            pages: list[Location] = []
            try:
                for location in self._locations(source, is_the_owners):
                    if not location.is_sitemap:
                        pages.append(location._replace(url=self._rewrite(location.url)))
                    elif location.url not in seen:
                        if nesting >= MAX_NESTING or len(seen) >= MAX_FILES:
                            raise ValueError(f"indexes may nest {MAX_NESTING} deep and name {MAX_FILES:,} files in all")
                        seen.add(location.url)
                        queue.append((location.url, nesting + 1, is_the_owners))
            except (OSError, ValueError) as error:
                self._has_failed = True
                if is_the_owners:
                    self.problems.append(f"The seed sitemap {source} could not be read in full: {error}")
            self._store.dating.add_seed_dates((url, date) for url, date in trusted_dates(pages) if url and date)
            yield from (page.url for page in pages if page.url)

    def _named_by_robots(self) -> Iterator[str]:
        """Under max_depth they would be a way round it."""
        sitemap = self._settings.sitemap
        for origin, text in self._fetcher.robots.texts().items() if self._settings.crawl.max_depth is None else ():
            ours = urls.place(f"{(sitemap.base_url or origin).rstrip('/')}/{quote(sitemap.path.name)}")
            named = (urls.resolve(written, origin + "/") for written in sitemaps_in(text))
            yield from (self._fetcher.public(url) for url in named if url and urls.place(url) != ours)

    def _locations(self, source: str | Path, is_the_owners: bool) -> Iterator[Location]:
        etag, last_modified, known_hash, parts = self._earlier.get(str(source), ("", "", "", []))
        reply = self._get(source, conditions(etag, last_modified))
        if reply.status == 304 or digest(reply.body) == known_hash:
            self.read[str(source)] = self._earlier[str(source)]
            yield from (Location(part, is_sitemap=True) for part in parts)
            return
        if not is_the_owners and (reply.status in (404, 410) or is_ours(reply.body)):
            return
        if reply.failure or reply.status != 200:
            raise ValueError(describe(reply.failure, reply.detail) if reply.failure else reply.summary)
        named: list[str] = []
        for location in read_sitemap(reply.body):
            if url := urls.resolve(location.url, source if isinstance(source, str) else ""):
                named += [url] * location.is_sitemap
                yield location._replace(url=url)
        self.read[str(source)] = [*validators(reply), digest(reply.body), named]

    def _get(self, source: str | Path, headers: dict[str, str]) -> Reply:
        if isinstance(source, str):
            return self._fetcher.fetch_following(Request(source, {"accept": "*/*", **headers}, max_bytes=_MAX_BYTES))
        if source.stat().st_size > _MAX_BYTES:
            raise ValueError(f"it is larger than {_MAX_BYTES:,} bytes")
        return Reply("", 200, body=source.read_bytes())

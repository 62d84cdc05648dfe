"""Pages that no link may reach: those of seed sitemaps, and those that the ledger lists."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from sitechart.core import urls
from sitechart.core.reasons import describe
from sitechart.core.records import Discovery, FoundBy, Location, Request
from sitechart.fetcher import Fetcher
from sitechart.net.robots import sitemaps_in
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
        self, settings: Settings, store: Store, fetcher: Fetcher, rewrite: Callable[[str], str], with_orphans: bool
    ) -> None:
        self._settings, self._store, self._fetcher, self._rewrite = settings, store, fetcher, rewrite
        self._with_orphans = with_orphans
        self.problems: list[str] = []
        self.files_read = 0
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
        while batch := [Discovery(url, 1, FoundBy.SEED) for url in islice(seeded, _BATCH)]:
            yield batch
        for orphans in self._store.ledger.not_met() if self._with_orphans else ():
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
        data = self._contents(source, is_the_owners)
        if data is None or (is_ours(data) and not is_the_owners):
            return
        self.files_read += 1
        for location in read_sitemap(data):
            if url := urls.resolve(location.url, source if isinstance(source, str) else ""):
                yield location._replace(url=url)

    def _contents(self, source: str | Path, is_the_owners: bool) -> bytes | None:
        if isinstance(source, Path):
            if source.stat().st_size > _MAX_BYTES:
                raise ValueError(f"it is larger than {_MAX_BYTES:,} bytes")
            return source.read_bytes()
        reply = self._fetcher.fetch_following(Request(source, {"accept": "*/*"}, max_bytes=_MAX_BYTES))
        if reply.status in (404, 410) and not is_the_owners:
            return None
        if reply.failure or reply.status != 200:
            raise ValueError(describe(reply.failure, reply.detail) if reply.failure else reply.summary)
        return reply.body

"""Pages that no link may reach: those of seed sitemaps, and those that the ledger lists."""

import time
from collections.abc import Iterable, Iterator
from itertools import batched
from urllib.parse import quote

from sitechart.core import urls
from sitechart.core.records import Discovery, FoundBy
from sitechart.crawl.redirects import RoundTrips
from sitechart.crawl.sitemap_files import SitemapFile, SitemapFiles
from sitechart.net.robots import sitemaps_in
from sitechart.settings import Settings
from sitechart.sitemap import trusted_dates
from sitechart.store.lifecycle import Store

_BATCH = 10_000


class Seeds:
    """Offered once the links are exhausted, so that a page that a link reaches has its click path."""

    def __init__(self, settings: Settings, store: Store, trips: RoundTrips, is_quick: bool) -> None:
        self._settings, self._store, self._fetcher, self._rewrite = settings, store, trips.fetcher, trips.rewrite
        self._is_quick = is_quick  # then a file that has not changed is skipped
        self._files = SitemapFiles(trips, store.get("seeds", {}) if is_quick else {})
        self.read = self._files.read
        self.audited: Iterable[str] = ()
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
        for batch in batched(self.audited, _BATCH, strict=False):
            yield [Discovery(url, 1, FoundBy.SEED, is_named=True) for url in batch]
        for batch in batched(self._seeded(), _BATCH, strict=False):
            known = self._store.ledger.known(batch) if self._is_quick else ()
            if wanted := [Discovery(url, 1, FoundBy.SEED, is_seeded=True) for url in batch if url not in known]:
                yield wanted
        if not self._is_quick:
            yield from (list(map(self._as_kept, orphans)) for orphans in self._store.ledger.not_met(time.time()))

    def _as_kept(self, found: Discovery) -> Discovery:
        """A page that was taken over is no orphan, and a seed that fails tonight must make none."""
        if found.is_seeded or (self._has_failed and found.found_by == FoundBy.SEED):
            return found._replace(is_seeded=True)
        return found._replace(found_by=FoundBy.LEDGER)

    def _seeded(self) -> Iterator[str]:
        named = self._settings.crawl.seed_sitemaps
        roots = [SitemapFile(seed, seed in named) for seed in dict.fromkeys([*named, *self._named_by_robots()])]
        for file in self._files.walk(roots):
            self._has_failed |= bool(file.error)
            if file.error and file.is_the_owners:
                self.problems.append(f"The seed sitemap {file.source} could not be read in full: {file.error}")
            pages = [page._replace(url=self._rewrite(urls.resolve(page.url, file.base))) for page in file.pages]
            self._store.dating.add_seed_dates((url, date) for url, date in trusted_dates(pages) if url and date)
            yield from (page.url for page in pages if page.url)

    def _named_by_robots(self) -> Iterator[str]:
        sitemap = self._settings.sitemap
        if self._settings.crawl.max_depth is not None:  # they would be a way round it
            return
        for origin, text in self._fetcher.robots.texts().items():
            ours = urls.place(f"{(sitemap.base_url or origin).rstrip('/')}/{quote(sitemap.path.name)}")
            named = (urls.resolve(written, origin + "/") for written in sitemaps_in(text))
            yield from (self._fetcher.public(url) for url in named if url and urls.place(url) != ours)

"""What is published already, when another tool wrote it or the ledger was lost."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from sitechart.core import urls
from sitechart.core.dates import read_date
from sitechart.core.documents import is_named_as_document
from sitechart.core.files import sitemap_stem
from sitechart.core.records import Location
from sitechart.crawl.redirects import RoundTrips
from sitechart.crawl.sitemap_files import SitemapFile, SitemapFiles
from sitechart.html.media import VIDEO_FIELDS, expires
from sitechart.listing.dates import OUR_FILE, THEIR_FILE
from sitechart.settings.tables import Sitemap
from sitechart.sitemap import is_ours, trusted_dates
from sitechart.store.ledger import Published

_OUR_PART = re.compile(r"-part-[0-9a-f]{8}\.xml(?:\.gz)?$")


class EarlierSitemap:
    """Its attributes are filled in as its `entries` are read."""

    def __init__(self, settings: Sitemap, files: set[Path], trips: RoundTrips) -> None:
        self._path, self._also, self._trips = settings.path, settings.also, trips
        self.files = set(filter(Path.is_file, files))
        self.our_parts: set[str] = set()
        self.extensions: set[str] = set()
        self.is_foreign = False
        self.unread = ""  # the first part that is not on disk and could not be read, and why

    def entries(self) -> Iterator[Published]:
        roots = [SitemapFile(file, is_the_owners=False) for file in sorted(self.files)]
        for file in SitemapFiles(self._trips).walk(roots, self._claim):
            if isinstance(file.source, Path):  # what is damaged there is not worth guarding
                self.files.add(file.source)
            elif file.error:
                self.unread = self.unread or f"{file.source} ({file.error})"
            yield from self._published(file.pages, file.is_ours and isinstance(file.source, Path))

    def _claim(self, index: SitemapFile, url: str) -> bool:
        """Whether a part is taken over. Another tool's in our own index was once in sitemap.also."""
        if url in self._also:
            return False
        if not (file := index.beside(url)):
            return not index.is_ours
        if index.is_ours and not is_ours(file.read_bytes()):
            return False
        has_our_name = file.parent == self._path.parent and file.name.startswith(sitemap_stem(self._path))
        if has_our_name and (index.is_ours or _OUR_PART.search(file.name)):
            self.our_parts.add(file.name)
        return True

    def _published(self, pages: list[Location], are_ours: bool) -> Iterator[Published]:
        self.is_foreign |= not are_ours
        dates = ((page.url, read_date(page.lastmod)) for page in pages) if are_ours else trusted_dates(pages)
        for page, (_, date) in zip(pages, dates, strict=True):
            if not (url := self._known_as(page.url)):
                continue
            self.extensions.update(page.extensions)
            if is_named_as_document(url):
                self.extensions.add("documents")
            if are_ours:
                yield Published(url, date, OUR_FILE)
            else:
                yield Published(url, date, THEIR_FILE, self._as_we_write(page.extensions))

    def _known_as(self, written: str) -> str:
        return self._trips.rewrite(urls.resolve(written))

    def _as_we_write(self, extensions: Mapping[str, Any]) -> dict[str, Any]:
        images = (urls.resolve(image.get("loc", "")) for image in extensions.get("images", ()))
        videos = ({name: each[name] for name in VIDEO_FIELDS if name in each} for each in extensions.get("videos", ()))
        found = {
            "alternates": {language: self._known_as(url) for language, url in extensions.get("hreflang", {}).items()},
            "images": [url for url in images if url and not expires(url)],
            "videos": [video for video in videos if _is_usable(video)],
        }
        return {name: values for name, values in found.items() if values}


def _is_usable(video: Mapping[str, str]) -> bool:
    addresses = [urls.resolve(url) for name, url in video.items() if name.endswith("_loc")]
    return len(addresses) > 1 and all(url and not expires(url) for url in addresses)

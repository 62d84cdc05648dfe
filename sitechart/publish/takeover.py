"""What is published already, when another tool wrote it or the ledger was lost."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

from sitechart.core import urls
from sitechart.core.dates import read_date
from sitechart.core.documents import is_named_as_document
from sitechart.core.files import sitemap_stem
from sitechart.core.records import Location
from sitechart.crawl.sitemap_files import SitemapFile, SitemapFiles
from sitechart.html.media import VIDEO_FIELDS, expires
from sitechart.listing.dates import OUR_FILE, THEIR_FILE
from sitechart.settings.tables import Sitemap
from sitechart.sitemap import is_ours, read_sitemap, trusted_dates
from sitechart.store.ledger import Published

_OUR_PART = re.compile(r"-part-[0-9a-f]{8}\.xml(?:\.gz)?$")


class EarlierSitemap:
    """Its attributes are filled in as its `entries` are read."""

    def __init__(self, settings: Sitemap, files: list[Path], remote: SitemapFiles, rewrite: urls.Rewrite) -> None:
        self._path, self._also, self._remote, self._rewrite = settings.path, settings.also, remote, rewrite
        self._elsewhere: list[str] = []  # the parts that are not on disk
        self.files = [file for file in files if file.is_file()]
        self.our_parts: set[str] = set()
        self.extensions: set[str] = set()
        self.is_foreign = False
        self.unread = ""  # the first part that could not be read, and why

    def entries(self) -> Iterator[Published]:
        for file in self.files:  # an index adds to them as we go
            data, pages = file.read_bytes(), []
            with suppress(ValueError):  # what is damaged is not worth guarding
                for location in read_sitemap(data):
                    if location.is_sitemap:
                        self._add_part(location.url, is_ours(data))
                    else:
                        pages.append(location)
            yield from self._published(pages, is_ours(data))
        for part in self._remote.walk(SitemapFile(url, is_the_owners=False) for url in self._elsewhere):
            self.unread = self.unread or (part.error and f"{part.source} ({part.error})")
            yield from self._published(part.pages, are_ours=False)

    def _add_part(self, written: str, of_our_index: bool) -> None:
        if (url := urls.resolve(written)) in self._also:
            return
        file = self._on_disk(written)
        if of_our_index and not (file and is_ours(file.read_bytes())):  # it was once in sitemap.also
            return
        if not file:
            self._elsewhere += [url] if url else []
        elif file not in self.files:
            self.files.append(file)
            is_beside = file.parent == self._path.parent and file.name.startswith(sitemap_stem(self._path))
            if is_beside and (of_our_index or _OUR_PART.search(file.name)):
                self.our_parts.add(file.name)

    def _on_disk(self, url: str) -> Path | None:
        """Nothing says where the index's folder is served, so the longest end of the URL's path is taken."""
        names = os.fsdecode(unquote_to_bytes(url.partition("?")[0])).split("/")
        ends = (names[start:] for start in range(len(names)) if ".." not in names[start:])
        return next(filter(os.path.isfile, (self._path.parent.joinpath(*end) for end in ends)), None)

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
        return self._rewrite(urls.resolve(written))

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

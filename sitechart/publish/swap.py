"""The sitemap's files on disk: reading what is there, and swapping in new ones."""

import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote

from sitechart.core import urls
from sitechart.core.dates import read_date
from sitechart.core.files import Staging, remove_leftovers, sitemap_stem
from sitechart.core.records import Entry, Location
from sitechart.listing.dates import OUR_FILE, THEIR_FILE
from sitechart.settings import Settings
from sitechart.sitemap import is_ours, read_sitemap, trusted_dates, write_sitemaps
from sitechart.store.lifecycle import Store


class PublishedFiles:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store = settings, store
        self._path = settings.sitemap.path
        self._ours: set[str] = set(store.get("our_files", ()))  # those that we wrote, and so may delete
        self._names = [self._path.name, *sorted(self._ours - {self._path.name})]

    @property
    def are_as_left(self) -> bool:
        return bool(self._store.get("files_as_left") == self._as_they_are())

    def tell_ledger(self, rewrite: Callable[[str], str]) -> None:
        """If another tool wrote them, or the ledger was lost, they say what is published and with which dates."""
        if not self.are_as_left:
            resolved = ((urls.resolve(url), date, source) for url, date, source in self._entries())
            rewritten = ((url and rewrite(url), date, source) for url, date, source in resolved)
            self._store.ledger.note_files((url, date, source) for url, date, source in rewritten if url)

    @contextmanager
    def staged(self, entries: Iterable[Entry]) -> Iterator[list[str]]:
        """Write the new files beside the old, and yield the names that change. They are swapped in on leaving."""
        folder, sitemap = self._path.parent, self._settings.sitemap
        remove_leftovers(folder, sitemap_stem(self._path))
        with closing(Staging()) as staging:
            write_sitemaps(entries, self._path, sitemap.base_url, sitemap.lastmod != "off", staging)
            current = {target.name for target in staging.targets}
            stale = [folder / name for name in self._ours - current if (folder / name).exists()]
            if staging.changed or stale:
                self._keep_previous()
            # Stored first, so that a kill leaves no file that is nobody's.
            self._store.set("our_files", sorted(self._ours | current))
            self._store.set("files_as_left", None)
            yield [file.name for file in (*staging.changed, *stale)]
            staging.swap_in()
        for file in stale:
            file.unlink(missing_ok=True)
        self._ours = current
        self._store.set("our_files", sorted(current))
        self._store.set("files_as_left", self._as_they_are())

    def _as_they_are(self) -> list[list[object]]:
        files = (self._path.with_name(name) for name in sorted({self._path.name, *self._ours}))
        return [[file.name, file.stat().st_size, file.stat().st_mtime_ns] for file in files if file.is_file()]

    def _on_disk(self) -> Iterator[Path]:
        return filter(Path.is_file, map(self._path.with_name, self._names))  # an index adds to the names as we go

    def _entries(self) -> Iterator[tuple[str, int, str]]:
        for file in self._on_disk():
            data, pages = file.read_bytes(), []
            with suppress(ValueError):  # what is damaged is not worth guarding
                for location in read_sitemap(data):
                    if location.is_sitemap:
                        self._add_part(location, is_ours(data))
                    else:
                        pages.append(location)
            if is_ours(data):
                yield from ((page.url, read_date(page.lastmod), OUR_FILE) for page in pages)
            else:
                yield from ((url, date, THEIR_FILE) for url, date in trusted_dates(pages))

    def _add_part(self, location: Location, of_our_index: bool) -> None:
        name = Path(unquote(location.url.partition("?")[0])).name
        if name not in ("", "..", *self._names):
            self._names.append(name)
            is_our_name = re.search(r"-part-[0-9a-f]{8}\.xml(?:\.gz)?$", name)
            if (of_our_index or is_our_name) and name.startswith(sitemap_stem(self._path)):
                self._ours.add(name)

    def _keep_previous(self) -> None:
        if not (files := list(self._on_disk())):
            return
        folder, stem = self._settings.data.dir / "previous", sitemap_stem(self._path)
        folder.mkdir(exist_ok=True)
        for file in folder.iterdir():
            if file.name.startswith((f"{stem}.", f"{stem}-")):
                file.unlink()
        for file in files:
            shutil.copy2(file, folder / file.name)

"""The sitemap's files on disk, and swapping in new ones."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sitechart.core.files import Staging, remove_leftovers, sitemap_stem
from sitechart.core.records import Entry
from sitechart.core.text import digest
from sitechart.crawl.redirects import RoundTrips
from sitechart.publish.takeover import EarlierSitemap
from sitechart.settings import Settings
from sitechart.sitemap import is_ours, write_sitemaps
from sitechart.store.lifecycle import Store


class PublishedFiles:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings, self._store = settings, store
        self._path = settings.sitemap.path
        self._ours: set[str] = set(store.get("our_files", ()))  # those that we wrote, and so may delete
        self._files = {self._path, *map(self._path.with_name, self._ours)}
        self.loses_news = False

    @property
    def are_as_left(self) -> bool:
        return bool(self._store.get("files_as_left") == self._as_they_are())

    def tell_ledger(self, trips: RoundTrips) -> str:
        """If another tool wrote them, or the ledger was lost, they say what is published. Returns an unread part."""
        if self.are_as_left:
            return ""
        store, is_first = self._store, not self._store.ledger.has_pages()
        earlier = EarlierSitemap(self._settings.sitemap, self._files, trips)
        entries = earlier.entries()
        if store.get("files") and not store.get("last_run"):  # version 0.1 did not mark its files as its own
            entries = (entry._replace(taken_over=None) for entry in entries)
        store.ledger.note_files(entries)
        self._files, self._ours = earlier.files, self._ours | earlier.our_parts
        if earlier.is_foreign or is_first:
            store.set("extensions", sorted(earlier.extensions.union(store.get("extensions", ()))))
        self.loses_news = earlier.is_foreign and "news" in earlier.extensions and not self._settings.sitemap.news
        return earlier.unread

    @contextmanager
    def staged(self, entries: Iterable[Entry]) -> Iterator[list[str]]:
        """Write the new files beside the old, and yield the names that change. They are swapped in on leaving."""
        folder = self._path.parent
        remove_leftovers(folder, sitemap_stem(self._path))
        with closing(Staging()) as staging:
            write_sitemaps(entries, self._settings.sitemap, staging)
            current = {target.name for target in staging.targets}
            stale = [folder / name for name in self._ours - current if (folder / name).exists()]
            if staging.changed or stale:
                self._keep_original({*self._files, *staging.changed})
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

    def _keep_original(self, replaced: Iterable[Path]) -> None:
        """Another tool's files, for good. Where that tool writes them anew with each build, the first are kept."""
        for file in filter(Path.is_file, replaced):
            if is_ours(data := file.read_bytes()):
                continue
            copy = self._settings.data.dir / "original" / file.relative_to(self._path.parent)
            if copy.exists() and not self._store.get("our_files") and copy.read_bytes() != data:
                copy = copy.with_name(f"{digest(data)[:8]}-{copy.name}")  # another sitemap's has that name
            if not copy.exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, copy)

    def _keep_previous(self) -> None:
        if not (files := [file for file in self._files if file.is_file() and file.parent == self._path.parent]):
            return
        folder, stem = self._settings.data.dir / "previous", sitemap_stem(self._path)
        folder.mkdir(exist_ok=True)
        for file in folder.iterdir():
            if file.name.startswith((f"{stem}.", f"{stem}-")):
                file.unlink()
        for file in files:
            shutil.copy2(file, folder / file.name)

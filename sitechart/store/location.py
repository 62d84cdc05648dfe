"""Which file holds a sitemap's ledger, and where a new one starts from."""

import glob
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sitechart.core import urls
from sitechart.core.files import make_folder, safe_name
from sitechart.core.options import Options
from sitechart.core.text import digest
from sitechart.settings import Settings
from sitechart.store.database import open_database
from sitechart.store.lifecycle import Store, open_store
from sitechart.store.lock import locked

# What a copy of a ledger must not take from it: these are about the other sitemap.
_OF_ONE_SITEMAP: dict[str, object] = {
    "files_as_left": None,
    "on_change_due": False,
    "runs": [],
    "last_run": {},
    "history": [],
    "sizes": [],
}


class Location:
    def __init__(self, settings: Settings, start_url: str) -> None:
        self._folder, self._sitemap = settings.data.dir, settings.sitemap.path
        self._stem = "state-" + safe_name(urls.authority(start_url).removeprefix("www."))
        # Relative, so that the project's folder can move.
        self._name = Path(os.path.relpath(self._sitemap.resolve(), self._folder.resolve())).as_posix()
        self.path = self._folder / f"{self._stem}@{digest(os.fsencode(self._name))[:8]}.sqlite3"
        self._released = self._folder / f"{self._stem}.sqlite3"  # version 0.1 had one file for each site

    def nearest(self) -> Path | None:
        """Its own file, or else the largest that is about the same site."""
        if self.path.exists():
            return self.path
        others = [*self._folder.glob(glob.escape(self._stem) + "@*.sqlite3"), self._released]
        return max(filter(Path.is_file, others), key=lambda file: file.stat().st_size, default=None)

    @contextmanager
    def open(self, writes: bool) -> Iterator[Store]:
        """A sitemap that is new, as after a change of `sitemap.path`, gets its dates from another's ledger."""
        source = self.nearest()
        if writes and source and source != self.path:
            self._take_over(source)
        with open_store(self.path if writes else source, scratch=not writes) as store:
            self._adopt(store)
            yield store

    def _take_over(self, source: Path) -> None:
        unfinished = self.path.with_suffix(".new")
        unfinished.unlink(missing_ok=True)
        with open_database(source) as db:  # which migrates it
            is_ours = source == self._released and not self._is_of_another_sitemap(Store(db))
            if not is_ours:
                with closing(sqlite3.connect(unfinished)) as copy:
                    db.backup(copy)
        (source if is_ours else unfinished).replace(self.path)

    def _is_of_another_sitemap(self, store: Store) -> bool:
        if name := store.get("sitemap"):
            return bool(name != self._name)
        return any(Path(path).exists() and path != str(self._sitemap) for path in store.get("files", {}))

    def _adopt(self, store: Store) -> None:
        if store.get("sitemap") == self._name:
            return
        if self._is_of_another_sitemap(store):
            for key, value in _OF_ONE_SITEMAP.items():
                store.set(key, value)
            store.set("our_files", [])
            store.ledger.forget_listing()
            store.outbox.clear()
        else:
            store.set("our_files", next(iter(store.get("files", {}).values()), []))
        store.set("sitemap", self._name)


@contextmanager
def opened_store(settings: Settings, start: str, options: Options) -> Iterator[Store]:
    """With the folders and the lock that the run needs."""
    with ExitStack() as stack:
        if options.writes:
            make_folder(settings.data.dir, 0o700, "data.dir")
            stack.enter_context(locked(settings.data.dir, options.quick))
            make_folder(settings.sitemap.path.parent, 0o755, "sitemap.path")
        elif options.reports_apart:
            make_folder(settings.data.dir, 0o700, "data.dir")
            make_folder(settings.data.dir / options.reports_apart, 0o700, "data.dir")
        yield stack.enter_context(Location(settings, start).open(options.writes) if options.remembers else open_store())

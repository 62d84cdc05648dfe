"""Replacing the published sitemap, but never with a worse one."""

import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import unquote

from sitechart.core import urls
from sitechart.core.dates import read_date
from sitechart.core.errors import SitechartError
from sitechart.core.files import Staging, remove_leftovers, sitemap_stem
from sitechart.core.records import Entry, Location
from sitechart.core.text import counted
from sitechart.crawl.scope import Scope
from sitechart.listing.verdicts import LISTED, count_listed_under
from sitechart.reports.stats import Stats
from sitechart.settings import Settings
from sitechart.store.state import State

ReadSitemap = Callable[[bytes], Iterator[Location]]
WriteSitemaps = Callable[[Iterable[Entry], Path, str | None, bool, Staging], None]

CHANGES_SHOWN = 1000
_LEAST_SECTION = 3
_OUR_PART = re.compile(r"-part-[0-9a-f]{8}\.xml(?:\.gz)?$")


class Publisher:
    def __init__(self, settings: Settings, state: State, stats: Stats) -> None:
        self._settings, self._state, self._stats = settings, state, stats
        self._path = settings.sitemap.path
        # The files that we wrote beside this path, and so may delete.
        self._ours: set[str] = set(state.get("files", {}).get(str(self._path), ()))
        self._on_disk: list[Path] = []

    def read_published(self, read: ReadSitemap, scope: Scope, rewrite: Callable[[str], str]) -> None:
        """Fill the table `published` with the site's URLs in the files on disk, whoever wrote those."""
        self._state.db.execute("CREATE TEMP TABLE published (url TEXT PRIMARY KEY, lastmod INT) WITHOUT ROWID")
        found = (
            (url, read_date(each.lastmod))
            for each in self._locations(read)
            if (url := urls.resolve(each.url)) and url in scope and (url := rewrite(url))
        )
        self._state.insert("published", found)

    def _locations(self, read: ReadSitemap) -> Iterator[Location]:
        names = [self._path.name, *sorted(self._ours - {self._path.name})]
        for file in (self._path.with_name(name) for name in names):  # an index adds to the names as we go
            if not file.is_file():
                continue
            self._on_disk.append(file)
            with suppress(ValueError):  # what is damaged is not worth guarding
                for location in read(file.read_bytes()):
                    if not location.is_sitemap:
                        yield location
                    elif (name := Path(unquote(location.url.partition("?")[0])).name) not in ("", *names):
                        names.append(name)
                        self._ours |= {name} if _OUR_PART.search(name) else set()

    def compare(self) -> None:
        """Fill the emptied table `changes` with what publishing would add, remove and modify."""
        db, stats = self._state.db, self._stats
        for kind, query in {
            "added": f"SELECT url FROM {LISTED} AND url NOT IN (SELECT url FROM published) ORDER BY url",
            "removed": f"SELECT url FROM published p WHERE NOT EXISTS (SELECT 1 FROM {LISTED} AND v.url = p.url)",
            "modified": f"SELECT url FROM {LISTED} AND changed AND +url IN (SELECT url FROM published) ORDER BY +url",
        }.items():
            setattr(stats, kind, db.execute(f"INSERT INTO changes SELECT ?, url FROM ({query})", (kind,)).rowcount)
            shown = db.execute("SELECT url FROM changes WHERE kind = ? LIMIT ?", (kind, CHANGES_SHOWN))
            stats.changes[kind] = [url for (url,) in shown]
        stats.warnings += self._vanished_sections()

    def _vanished_sections(self) -> Iterator[str]:
        removed = self._state.db.execute("SELECT url FROM changes WHERE kind = 'removed'")
        for section, count in Counter(urls.section(url) for (url,) in removed).most_common(20):
            # Its front page may well be left, with nothing on it.
            if count >= _LEAST_SECTION and not count_listed_under(self._state, section):
                yield f"The whole section {section} has vanished ({counted(count, 'URL')})"

    def guard_against_shrinking(self) -> None:
        stats, allowed = self._stats, self._settings.sitemap.max_shrink
        before = self._state.value("SELECT count(*) FROM published")
        respelt = "SELECT count(*) FROM changes WHERE kind = 'removed' AND url IN (SELECT key FROM urls JOIN visits"
        lost = stats.removed - self._state.value(respelt + " USING (id) WHERE id NOT IN (SELECT id FROM left_out))")
        share = lost / max(before, 1)
        if (share > allowed and lost > 10) or (share > max(allowed, 0.5) and lost >= 3):
            raise SitechartError(
                f"the sitemap would lose {lost:,} of its {counted(before, 'URL')} ({share:.0%}; see"
                f" sitemap.max_shrink), such as {stats.changes['removed'][0]}. If that is right, run again with --force"
            )

    def publish(self, write: WriteSitemaps, entries: Iterable[Entry], before_swap: Callable[[], None]) -> None:
        """`before_swap` runs if anything is about to change, and what it stores is committed first."""
        folder, sitemap = self._path.parent, self._settings.sitemap
        remove_leftovers(folder, sitemap_stem(self._path))
        with closing(Staging()) as staging:
            write(entries, self._path, sitemap.base_url, sitemap.lastmod != "off", staging)
            current = {target.name for target in staging.targets}
            stale = [folder / name for name in self._ours - current]
            self._stats.files_written = [target.name for target in staging.changed]
            is_change = bool(staging.changed or any(file.exists() for file in stale))
            if is_change:
                self._keep_previous()
                self._remember(self._ours | current)  # first, so that a kill leaves no file that is nobody's
                before_swap()
                self._state.db.commit()
                staging.swap_in()
        for file in stale:
            file.unlink(missing_ok=True)
        self._remember(current)
        self._stats.outcome = "published" if is_change else "unchanged"

    def _remember(self, names: set[str]) -> None:
        self._state.set("files", {str(self._path): sorted(names)})

    def _keep_previous(self) -> None:
        if not self._on_disk:
            return
        folder = self._settings.data.dir / "previous"
        folder.mkdir(exist_ok=True)
        for file in self._on_disk:
            shutil.copy2(file, folder / file.name)
        for file in folder.iterdir():
            if self._path.with_name(file.name) not in self._on_disk:
                file.unlink()

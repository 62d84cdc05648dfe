"""What a run may read and write, and opening the folders and the database for it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from sitechart.core.files import locked, make_folder
from sitechart.settings import Settings
from sitechart.store.state import State, open_state, state_path


class Options(NamedTuple):
    remembers: bool = True  # it uses the data folder and the sitemap on disk
    dry_run: bool = False
    force: bool = False
    fresh: bool = False
    jsonl: Path | None = None

    @property
    def writes(self) -> bool:
        return self.remembers and not self.dry_run


@contextmanager
def open_workspace(settings: Settings, start_url: str, options: Options) -> Iterator[State]:
    with ExitStack() as stack:
        if options.writes:
            make_folder(settings.data.dir, 0o700, "data.dir")
            stack.enter_context(locked(settings.data.dir))
            make_folder(settings.sitemap.path.parent, 0o755, "sitemap.path")
        path = state_path(settings.data.dir, start_url) if options.remembers else None
        yield stack.enter_context(open_state(path, scratch=not options.writes))

"""What one run may read and write, as the flags or a program ask."""

from pathlib import Path
from typing import NamedTuple


class Options(NamedTuple):
    remembers: bool = True  # it uses the data folder and the sitemap on disk
    dry_run: bool = False
    force: bool = False
    fresh: bool = False
    quick: bool = False
    jsonl: Path | None = None

    @property
    def writes(self) -> bool:
        return self.remembers and not self.dry_run

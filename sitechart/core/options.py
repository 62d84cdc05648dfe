"""What one run may read and write, as the flags or a program ask."""

from pathlib import Path
from typing import NamedTuple


class Options(NamedTuple):
    remembers: bool = True  # it uses the data folder and the sitemap on disk
    dry_run: bool = False
    force: bool = False
    fresh: bool = False
    quick: bool = False
    strict: bool = False
    audit: str | Path | None = None
    jsonl: Path | None = None

    @property
    def writes(self) -> bool:
        return self.remembers and not self.dry_run

    @property
    def reports_apart(self) -> str:
        """The folder, inside the data folder, for reports that must not pass for the real ones."""
        if self.audit:
            return "audit"
        return "dry-run" if self.dry_run else ""

"""Writing files so that no reader ever sees half of one."""

import filecmp
import os
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

from sitechart.core.errors import SitechartError

_TEMPORARY = ".sitechart-tmp"


def safe_name(text: str) -> str:
    return re.sub(r"[^\w.-]", "_", text)[:150]


def make_folder(folder: Path, mode: int, key: str) -> None:
    """Checked before the crawl, so that hours of it are not spent in vain."""
    try:
        for missing in [each for each in (*reversed(folder.parents), folder) if not each.is_dir()]:
            missing.mkdir(exist_ok=True)
            missing.chmod(mode if missing == folder else 0o755)  # whatever the umask
        if not os.access(folder, os.W_OK | os.X_OK):
            raise PermissionError(0, "Permission denied")
    except OSError as error:
        cause = "a file is in the way" if isinstance(error, FileExistsError) else error.strerror
        raise SitechartError(f"cannot write to {folder}: {cause}; let this user write there, or change {key}") from None


class Staging:
    """Files written beside their targets, to be swapped in together in the order that they were made."""

    def __init__(self, public: bool = True) -> None:
        """A file that is not `public` obeys the umask, and can be made again if the power fails."""
        self._public = public
        self.targets: list[Path] = []
        self.changed: dict[Path, Path] = {}  # target to temporary

    @contextmanager
    def open(self, target: Path, mode: str = "wb", **options: Any) -> Iterator[IO[Any]]:
        temporary = self.changed[target] = _temporary(target)
        self.targets.append(target)
        with temporary.open(mode, **options) as stream:
            yield stream
        filecmp.clear_cache()
        if self._public and target.is_file() and filecmp.cmp(temporary, target, shallow=False):
            self.changed.pop(target).unlink()

    def swap_in(self) -> None:
        if self._public:
            for temporary in self.changed.values():
                temporary.chmod(0o644)  # for the web server
                with temporary.open("rb+") as stream:
                    os.fsync(stream.fileno())
        for target, temporary in self.changed.items():
            temporary.replace(target.resolve())

    def close(self) -> None:
        for temporary in self.changed.values():
            temporary.unlink(missing_ok=True)


def _temporary(target: Path) -> Path:
    return target.resolve().with_name(f".{target.name}{_TEMPORARY}")


def remove_leftovers(folder: Path, stem: str) -> None:
    """Those of a run that was killed."""
    for file in folder.glob(f".*{_TEMPORARY}"):
        if file.name.startswith((f".{stem}.", f".{stem}-")):
            file.unlink(missing_ok=True)


@contextmanager
def replacing(target: Path, encoding: str = "utf-8") -> Iterator[IO[str]]:
    """One text file that can be made again, such as a report."""
    if target.exists() and not target.is_file():  # such as /dev/stdout
        with target.open("w", encoding=encoding, newline="") as stream:
            yield stream
        return
    with closing(Staging(public=False)) as staging:
        with staging.open(target, "w", encoding=encoding, newline="") as stream:
            yield stream
        staging.swap_in()


def sitemap_stem(path: Path) -> str:
    return path.name[: path.name.lower().rindex(".xml")]


def sibling(path: Path, *words: str) -> Path:
    """`sitemap.xml` with words added, as in `sitemap-news.xml`."""
    stem = sitemap_stem(path)
    return path.with_name("-".join([stem, *filter(None, words)]) + path.name[len(stem) :])

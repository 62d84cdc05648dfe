"""[origins]: answering a public origin from a built folder, or from a local or staging server."""

import mimetypes
import os
from collections.abc import Iterable, Mapping
from email.utils import formatdate
from pathlib import Path
from urllib.parse import unquote_to_bytes

from sitechart.core import urls
from sitechart.core.errors import SettingsError
from sitechart.core.reasons import Reason
from sitechart.core.records import Reply, Request

# Python's own table, because the machine's may call a script text/plain.
_TYPES = mimetypes.MimeTypes().types_map[True] | {".js": "text/javascript", ".xhtml": "application/xhtml+xml"}


class Origins:
    def __init__(self, sources: Mapping[str, str | Path], start_urls: Iterable[str]) -> None:
        self.sources = dict(sources)
        self._public = {
            alias: origin
            for origin, source in sources.items()
            if isinstance(source, str)
            for alias in _aliases(origin, source)
            if alias == source or alias not in sources
        }
        crawled = {twin for url in start_urls for twin in urls.origin_twins(url)}
        for origin, source in sources.items():
            if isinstance(source, Path):
                self.sources[origin] = source.resolve()
                if origin in crawled and not source.is_dir():
                    raise SettingsError(
                        f'origins."{origin}": there is no folder {source}; a server starts with http://'
                    )

    def public(self, url: str) -> str:
        """A link that names a stand-in server is read as the public origin."""
        if self._public and (origin := self._public.get(urls.origin(url))):
            return origin + url[len(urls.origin(url)) :]
        return url


def _aliases(origin: str, server: str) -> list[str]:
    """What a stand-in may call itself. Asked under the public name, it knows only its own scheme and port."""
    renamed = server.replace(urls.host(server), urls.host(origin), 1)
    return [server, renamed, f"{server.partition(':')[0]}://{urls.authority(origin)}"]


def serve(root: Path, request: Request, max_bytes: int) -> Reply:
    """Answer as a static host would. Nothing outside `root` is read, not even through a symbolic link."""
    origin, path, query = urls.split(request.url)
    try:
        named = root / os.fsdecode(unquote_to_bytes(path)).lstrip("/")
        if not path.endswith("/") and _inside(root, named / "index.html"):
            return Reply(request.url, 301, {"location": f"{origin}{path}/" + (f"?{query}" if query else "")})
        candidates = [named / "index.html"] if path.endswith("/") else [named, Path(f"{named}.html")]
        file = next((each for each in candidates if _inside(root, each)), None)
        if not file and "." not in path.rpartition("/")[2] and _is_app(root):
            file = root / "index.html"
        return _read(file, request, max_bytes) if file else Reply(request.url, 404)
    except PermissionError:
        return Reply(request.url, 403)
    except OSError, ValueError, RuntimeError:  # a name that no file can have, or a loop of links
        return Reply(request.url, 404)


def _is_app(root: Path) -> bool:
    """A build with a single page is an app, whose host answers every route with that page."""
    others = (file for file in root.rglob("*.html") if file.parent != root or file.stem not in ("index", "200", "404"))
    return _inside(root, root / "index.html") and next(others, None) is None


def _inside(root: Path, file: Path) -> bool:
    return file.is_file() and file.resolve().is_relative_to(root)


def _read(file: Path, request: Request, max_bytes: int) -> Reply:
    about = file.stat()
    headers = {
        "content-type": _TYPES.get(file.suffix.lower(), "application/octet-stream"),
        "etag": f'"{about.st_mtime_ns:x}-{about.st_ctime_ns:x}-{about.st_size:x}"',
        "last-modified": formatdate(about.st_mtime, usegmt=True),
    }
    if request.headers.get("if-none-match") == headers["etag"]:
        return Reply(request.url, 304, headers)
    if not request.wants_body(200, headers):
        return Reply(request.url, 200, headers)
    if about.st_size > max_bytes and not request.truncate:
        return Reply(request.url, 200, failure=Reason.TOO_LARGE, detail=f"over {max_bytes:,} bytes")
    with file.open("rb") as stream:
        return Reply(request.url, 200, headers, stream.read(min(about.st_size, max_bytes) + 1))

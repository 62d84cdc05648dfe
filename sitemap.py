"""Entries into sitemap files, and sitemap files into URLs."""

import gzip
import io
import re
import tempfile
import time
import xml.etree.ElementTree as ET
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from itertools import batched, takewhile
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote
from xml.parsers import expat

from sitechart.core import urls
from sitechart.core.dates import EARLIEST, read_date, write_date
from sitechart.core.decoding import decode
from sitechart.core.files import Staging, sibling
from sitechart.core.records import Entry, Location
from sitechart.core.text import digest, one_line
from sitechart.core.url_lists import read_url_list
from sitechart.settings.tables import Sitemap

MAX_URLS = 50_000
MAX_BYTES = 50_000_000  # which leaves room for the file's head
MAX_READ = 2 * MAX_BYTES  # other tools overshoot
_PROTOCOL_BYTES = 52_428_800

_NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"
_EXTENSIONS = {
    "xhtml": "http://www.w3.org/1999/xhtml",
    "image": "http://www.google.com/schemas/sitemap-image/1.1",
    "video": "http://www.google.com/schemas/sitemap-video/1.1",
    "news": "http://www.google.com/schemas/sitemap-news/0.9",
}
_PREFIX = re.compile(rb"<(\w++):")
_DECLARATION = b'<?xml version="1.0" encoding="UTF-8"?>\n<!-- Written by sitechart -->\n'
_BATCH = 250
_ONE_RUN = 12 * 3600  # seconds
# A part ends at a URL that its own hash picks, so a new page moves no boundary, and rewrites one part.
_LEAST_FILL, _CUTS_PER_FILE = 0.4, 8


@dataclass
class _Part:
    """A run of entries, as ranges of the spool file."""

    site: str  # the origin of its first URL
    after: str = ""  # the URL that ended the part before
    until: str = ""
    count: int = 0
    size: int = 0
    prefixes: set[bytes] = field(default_factory=set)
    ranges: list[list[int]] = field(default_factory=list)


def write_sitemaps(entries: Iterable[Entry], settings: Sitemap, staging: Staging) -> None:
    """Stage the files for sorted entries: parts first, then their index, and the file at `sitemap.path` last."""
    path, base_url, dated = settings.path, settings.base_url, settings.lastmod != "off"
    with tempfile.TemporaryFile(dir=path.parent if path.parent.is_dir() else None) as spool:
        files = _spooled(entries, spool)
        for file in sorted(files, reverse=True):
            sections, others = files[file], () if file else settings.also
            if list(sections) == [""] and _fit_one_file(sections[""]) and not others:
                _write_urlset(sibling(path, file), sections[""], spool, staging)
                continue
            index = ET.Element("sitemapindex", xmlns=_NAMESPACE)
            earlier, now = _part_dates(sibling(path, file)), write_date(int(time.time()))
            for section, parts in sorted(sections.items()):
                for group in [parts] if _fit_one_file(parts) else [[part] for part in parts]:
                    if group is parts:
                        target = sibling(path, file, section or "pages")
                    else:  # named for its range, so that an old index never meets a part with another one
                        its_range = digest(f"{group[0].after} {group[0].until}".encode())[:8]
                        target = sibling(path, file, section, "part", its_range)
                    _write_urlset(target, group, spool, staging)
                    location = f"{(base_url or group[0].site).rstrip('/')}/{quote(target.name)}"
                    changed_at = now if target in staging.changed else earlier.get(location) or now
                    _add(ET.SubElement(index, "sitemap"), {"loc": location, "lastmod": changed_at if dated else ""})
            for location in dict.fromkeys(others):
                _add(ET.SubElement(index, "sitemap"), {"loc": location})
            ET.indent(index)
            with staging.open(sibling(path, file)) as stream, _compressing(stream, path) as output:
                output.write(_DECLARATION + ET.tostring(index, encoding="utf-8") + b"\n")


def _part_dates(index: Path) -> dict[str, str]:
    """When each part last changed, by the index that is being replaced."""
    try:
        parts = takewhile(lambda location: location.is_sitemap, read_sitemap(index.read_bytes()))
        return {part.url: write_date(read_date(part.lastmod)) for part in parts}
    except OSError, ValueError:
        return {}


def _spooled(entries: Iterable[Entry], spool: IO[bytes]) -> dict[str, dict[str, list[_Part]]]:
    files: dict[str, dict[str, list[_Part]]] = {}
    position = 0
    for entry, xml in _serialised(entries):
        parts = files.setdefault(entry.file, {}).setdefault(entry.section, [])
        if parts and (parts[-1].count == MAX_URLS or parts[-1].size + len(xml) > MAX_BYTES):
            parts[-1].until = parts[-1].until or entry.url
        if not parts or parts[-1].until:
            parts.append(_Part(urls.origin(entry.url), parts[-1].until if parts else ""))
        part = parts[-1]
        if part.ranges and part.ranges[-1][1] == position:
            part.ranges[-1][1] += len(xml)
        else:
            part.ranges.append([position, position + len(xml)])
        position += spool.write(xml)
        part.count += 1
        part.size += len(xml)
        part.prefixes.update(_PREFIX.findall(xml))
        if part.count > _LEAST_FILL * MAX_URLS or part.size > _LEAST_FILL * MAX_BYTES:
            chance = _CUTS_PER_FILE * max(1 / MAX_URLS, len(xml) / MAX_BYTES)
            part.until = entry.url if zlib.crc32(entry.url.encode()) < chance * 2**32 else ""
    return files


def _fit_one_file(parts: list[_Part]) -> bool:
    return sum(part.count for part in parts) <= MAX_URLS and sum(part.size for part in parts) <= MAX_BYTES


def _serialised(entries: Iterable[Entry]) -> Iterator[tuple[Entry, bytes]]:
    """One line for each entry. ElementTree is several times faster on a batch."""
    for batch in batched(entries, _BATCH, strict=False):
        parent = ET.Element("_")
        parent.extend(map(_element, batch))
        lines = ET.tostring(parent, encoding="unicode").encode()[len("<_>") :].split(b"</url>")
        for entry, line in zip(batch, lines, strict=False):
            yield entry, line + b"</url>\n"


def _element(entry: Entry) -> ET.Element:
    url = ET.Element("url")
    _add(url, {"loc": entry.url, "lastmod": entry.lastmod, "changefreq": entry.changefreq, "priority": entry.priority})
    for language, href in entry.alternates.items():
        ET.SubElement(url, "xhtml:link", rel="alternate", hreflang=language, href=href)
    for image in entry.images:
        _add(ET.SubElement(url, "image:image"), {"loc": image}, "image:")
    for video in entry.videos:
        _add(ET.SubElement(url, "video:video"), dict(video), "video:")
    if news := dict(entry.news):
        article = ET.SubElement(url, "news:news")
        _add(ET.SubElement(article, "news:publication"), {key: news.pop(key) for key in ("name", "language")}, "news:")
        _add(article, news, "news:")
    return url


def _add(parent: ET.Element, children: dict[str, str], prefix: str = "") -> None:
    for name, text in children.items():
        if text:
            ET.SubElement(parent, prefix + name).text = text


def _write_urlset(target: Path, parts: list[_Part], spool: IO[bytes], staging: Staging) -> None:
    used = {prefix.decode() for part in parts for prefix in part.prefixes}
    namespaces = "".join(f' xmlns:{prefix}="{name}"' for prefix, name in _EXTENSIONS.items() if prefix in used)
    with staging.open(target) as stream, _compressing(stream, target) as output:
        output.write(_DECLARATION + f'<urlset xmlns="{_NAMESPACE}"{namespaces}>\n'.encode())
        for start, end in (each for part in parts for each in part.ranges):
            spool.seek(start)
            for at in range(start, end, 1 << 20):
                output.write(spool.read(min(1 << 20, end - at)))
        output.write(b"</urlset>\n")


def _compressing(stream: IO[bytes], target: Path) -> AbstractContextManager[IO[bytes] | gzip.GzipFile]:
    """With no name or time in the header, so that the same entries give the same bytes."""
    return gzip.GzipFile("", "wb", 6, stream, mtime=0) if target.suffix.lower() == ".gz" else nullcontext(stream)


def is_ours(data: bytes) -> bool:
    with suppress(zlib.error):
        data = zlib.decompressobj(wbits=31).decompress(data[:1000], len(_DECLARATION))
    return data.startswith(_DECLARATION)


def trusted_dates(locations: Sequence[Location]) -> Iterator[tuple[str, int]]:
    """Each URL of another tool's file, with its date or 0."""
    dates, now = [read_date(each.lastmod) for each in locations], time.time()
    is_stamped = are_stamped(dates)
    for location, date in zip(locations, dates, strict=True):
        yield location.url, date if EARLIEST < date <= now and not is_stamped else 0


def are_stamped(dates: Iterable[int], least: float = 1) -> bool:
    """Whether nearly all are alike, as from a tool that gives each page the time of its run."""
    given = sorted(filter(None, dates))
    most = given[len(given) // 20 : len(given) - len(given) // 20]
    return len(given) >= least and (most[-1] - most[0] if len(given) > 1 else time.time() - given[0]) < _ONE_RUN


def read_sitemap(data: bytes, on_breach: Callable[[str], None] = lambda _: None, name: str = "") -> Iterator[Location]:
    """Each URL in a sitemap, index, RSS or Atom feed, text list or CSV.

    Raises ValueError for a bad file, after yielding what could be read. `on_breach` hears what search engines may mind.
    """
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_READ + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise ValueError(f"its gzip data is damaged ({error})") from None
    if len(data) > MAX_READ:
        raise ValueError(f"it is larger than {MAX_READ:,} bytes")
    if len(data) > _PROTOCOL_BYTES:
        on_breach(f"it has more than {_PROTOCOL_BYTES:,} bytes")
    whole = data.removeprefix(b"\xef\xbb\xbf")
    if not (data := whole if whole.startswith(b"\xff\xfe") else whole.lstrip()):
        raise ValueError("it is empty")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError("it is a workbook or a zip file; save it as CSV")
    if data.startswith(b"<?xml") and len(data) < len(whole):
        on_breach("it has white space before its XML declaration")
    if b"<" in data[:4]:
        yield from _XmlReader(on_breach).read(data)
    else:
        yield from map(Location, read_url_list(decode(data, "utf-8")[0], name.lower().endswith(".txt")))


class _XmlReader:
    """On expat, which can refuse a DTD and keeps no tree. Namespaces are too often wrong to be checked."""

    _ROOTS = frozenset({"urlset", "sitemapindex", "rss", "feed", "RDF"})
    _HOLDS_URL = frozenset({("url", "loc"), ("sitemap", "loc"), ("item", "link"), ("sitemapindex", "sitemap")})
    _EXTENSIONS = frozendict(image="images", video="videos", news="news")
    _ENTRY_DEPTH = 3  # as in RSS

    _VALUES = {  # noqa: RUF012
        "changefreq": re.compile("always|hourly|daily|weekly|monthly|yearly|never"),
        "priority": re.compile(r"0?\.[0-9]+|0\.?|1(?:\.0*)?"),
    }

    def __init__(self, on_breach: Callable[[str], None]) -> None:
        self._on_breach = on_breach
        self._open = [""]
        self._namespaces = {"xml": ""}  # by prefix
        self._url = self._lastmod = ""
        self._extensions: dict[str, Any] = {}
        self._text: list[str] = []
        self._found: list[Location] = []

    def read(self, data: bytes) -> Iterator[Location]:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = self._refuse_doctype
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text.append
        try:
            for at in range(0, len(data), 1 << 20):
                parser.Parse(data[at : at + (1 << 20)], at + (1 << 20) >= len(data))
                yield from self._found
                self._found.clear()
        except (expat.ExpatError, LookupError) as error:
            yield from self._found
            raise ValueError(f"it is not well-formed XML ({error})") from None

    def _refuse_doctype(self, name: str, *_: object) -> None:
        raise ValueError("it is an HTML page" if name.lower() == "html" else "it has a DTD, which no sitemap needs")

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        (prefix, _, name), parent = name.rpartition(":"), self._open[-1]
        if attributes:
            self._namespaces |= {key[6:]: value for key, value in attributes.items() if key.startswith("xmlns:")}
        if prefix and prefix not in self._namespaces:
            self._on_breach(
                f'it does not declare the prefix "{one_line(prefix, 30)}", so search engines cannot read it'
            )
        elif prefix in _EXTENSIONS and self._namespaces[prefix] != _EXTENSIONS[prefix]:
            self._on_breach(f'the namespace of "{prefix}" is not {_EXTENSIONS[prefix]}')
        if not parent and name not in self._ROOTS:
            raise ValueError(f"it is no sitemap or feed: its root is <{one_line(name, 30)}>")
        if not parent and name in ("urlset", "sitemapindex") and _NAMESPACE not in attributes.values():
            self._on_breach(f"its root lacks the namespace {_NAMESPACE}")
        if name == "link" and parent == "entry" and attributes.get("rel", "alternate") == "alternate":
            self._found.append(Location(attributes.get("href", "")))
        if parent == "url":
            self._start_extension(name, attributes)
        self._open.append(name)
        self._text.clear()

    def _start_extension(self, name: str, attributes: dict[str, str]) -> None:
        if name == "link" and (language := attributes.get("hreflang")):
            self._extensions.setdefault("hreflang", {})[language] = attributes.get("href", "")
        elif name in self._EXTENSIONS:
            self._extensions.setdefault(self._EXTENSIONS[name], []).append({})

    def _end(self, _: str) -> None:
        name, text = self._open.pop(), "".join(self._text).strip()
        self._text.clear()
        if (self._open[-1], name) in self._HOLDS_URL:
            self._url = text or self._url
        elif self._open[-1] in self._EXTENSIONS and self._open[-2] == "url":
            self._extensions[self._EXTENSIONS[self._open[-1]]][-1][name] = text
        elif name == "lastmod":
            self._lastmod = text
        elif name in self._VALUES and self._open[-1] == "url" and not self._VALUES[name].fullmatch(text):
            self._on_breach(f'"{one_line(text, 30)}" is no {name}')
        if name in ("url", "sitemap", "item") and len(self._open) <= self._ENTRY_DEPTH:
            self._end_entry(is_sitemap=name == "sitemap")

    def _end_entry(self, is_sitemap: bool) -> None:
        if self._url:
            self._found.append(Location(self._url, is_sitemap, self._lastmod, self._extensions))
        elif self._open[-1] in ("urlset", "sitemapindex"):
            self._on_breach("it has an entry without a <loc>")
        self._url, self._lastmod, self._extensions = "", "", {}

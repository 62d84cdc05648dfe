"""A folder with a config file, in which the crawler is run as its owner would run it."""

import csv
import gzip
import io
import json
import os
import subprocess
import sys
import xml.etree.ElementTree as ET
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from sitechart import crawler

ROOT = Path(__file__).parents[2]


def read_entries(path):
    """Each (loc, lastmod), through an index if there is one."""
    data = path.read_bytes()
    root = ET.fromstring(gzip.decompress(data) if path.suffix == ".gz" else data)
    found = [(entry.findtext("{*}loc"), entry.findtext("{*}lastmod")) for entry in root]
    if root.tag.endswith("urlset"):
        return found
    return [entry for loc, _ in found for entry in read_entries(path.with_name(loc.rpartition("/")[2]))]


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + "}"
    return f"[{', '.join(map(_toml, value))}]" if isinstance(value, list) else json.dumps(value)


class Project:
    def __init__(self, folder, origin):
        self.folder, self.origin = folder, origin
        self.config = folder / "config.toml"
        self.sitemap = folder / "output_sitemaps/sitemap.xml"
        self.data = folder / "crawl_data"
        self.output = ""
        self._tables = {}
        folder.mkdir(exist_ok=True)
        self.set(
            crawl={"start_urls": [origin + "/"]},
            fetch={"delay": 0, "retries": 0, "allow_private": ["127.0.0.1", "127.0.0.3"]},
        )

    def set(self, **tables):
        for name, keys in tables.items():
            self._tables.setdefault(name, {}).update(keys)
        lines = []
        for name, keys in self._tables.items():
            lines += [f"[{name}]", *(f'"{key}" = {_toml(value)}' for key, value in keys.items() if value is not None)]
        self.config.write_text("\n".join(lines))

    def run(self, *flags, code=0, **tables):
        """Returns the sitemap's paths."""
        self.set(**tables)
        with redirect_stdout(output := io.StringIO()), redirect_stderr(output):
            exit_code = crawler.main(["--config", str(self.config), *flags])
        self.output = output.getvalue()
        assert exit_code in (code if isinstance(code, tuple) else [code]), self.output
        return self.listed

    def spawn(self, *flags, **env):
        command = [sys.executable, ROOT / "crawler.py", "--config", self.config, *flags]
        return subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=os.environ | env
        )

    def explain(self, path):
        self.run("--explain", self.origin + path)
        return self.output.replace(self.origin, "")

    @property
    def dates(self):
        entries = read_entries(self.sitemap) if self.sitemap.exists() else []
        assert len(dict(entries)) == len(entries)
        return {loc.removeprefix(self.origin): date for loc, date in entries}

    @property
    def listed(self):
        return list(self.dates)

    @property
    def records(self):
        lines = (self.data / "pages.jsonl").read_bytes().splitlines()
        return {record["url"].removeprefix(self.origin): record for record in map(json.loads, lines)}

    @property
    def summary(self):
        return json.loads((self.data / "summary.json").read_text())

    def issues(self, kind):
        text = (self.data / "issues.csv").read_text(encoding="utf-8-sig").replace(self.origin, "")
        return [tuple(row[1:]) for row in csv.reader(io.StringIO(text)) if row[0] == kind]

    def everything_written(self):
        return self.output.encode() + b"".join(file.read_bytes() for file in self.folder.rglob("*") if file.is_file())

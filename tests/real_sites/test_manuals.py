import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.project import ROOT, read_entries
from tests.real_sites.conftest import crawl_twice, debian, run, venv
from tests.real_sites.test_apps import serve_files


def reachable(folder):
    """By the plainest reading of the files, which shares no code with the crawler."""
    found, queue = set(), [folder / "index.html"]
    while queue:
        if (file := queue.pop()) not in found and file.is_file():
            found.add(file)
            hrefs = set(re.findall(r'<a [^>]*?href="([^":#]+\.html)["#]', file.read_text()))
            queue += [(folder / href[1:] if href[0] == "/" else file.parent / href).resolve() for href in hrefs]
    return sorted("/" + file.relative_to(folder).as_posix() for file in found)


@pytest.mark.parametrize(
    ("package", "folder"), [("postgresql-doc-15", "postgresql-doc-15"), ("python3.11-doc", "python3.11")]
)
def test_a_manual_gives_exactly_its_pages(project, site, days_later, package, folder):
    debian(package)
    serve_files(site, folder := Path("/usr/share/doc", folder, "html"))
    assert crawl_twice(project, days_later, crawl={"start_urls": site.origin + "/index.html"}) == reachable(folder)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(tmp_path, source):
    run("git", "clone", ROOT, clone := tmp_path / "clone")
    if source == "wheel":
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, clone)
    programs = venv(tmp_path / "venv", next(tmp_path.glob("*.whl"), f"git+{clone.as_uri()}"))
    shutil.move(clone / "demo", tmp_path)
    shutil.move(clone / "config.toml", tmp_path)
    shutil.rmtree(clone)
    run(programs / "sitechart", "--config", tmp_path / "config.toml", cwd="/")
    assert len(read_entries(tmp_path / "output_sitemaps/sitemap.xml")) == 13

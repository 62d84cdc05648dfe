import re
import shutil
from pathlib import Path

import pytest

from tests.real_sites.conftest import crawl_twice, debian, run, serve_files, venv
from tests.support.project import ROOT, read_entries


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


def test_installed_from_git_into_a_new_environment(tmp_path):
    programs = venv(tmp_path / "venv", f"git+{ROOT.as_uri()}")
    shutil.copytree(ROOT / "demo", tmp_path / "demo")
    shutil.copy(ROOT / "config.toml", tmp_path)
    run(programs / "sitechart", "--config", tmp_path / "config.toml", cwd="/")
    assert len(read_entries(tmp_path / "output_sitemaps/sitemap.xml")) == 13

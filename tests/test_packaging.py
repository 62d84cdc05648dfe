"""The demo is crawled however the project was got, beside a program's own modules of the same names."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.project import ROOT

pytestmark = pytest.mark.own_chrome


@pytest.fixture
def source(tmp_path):
    """The project, as a zip that Python has unpacked."""
    ignored = shutil.ignore_patterns(".*", "tests", "benchmarks", "crawl_data", "output_sitemaps", "__pycache__")
    copy = shutil.copytree(ROOT, tmp_path / "copy", symlinks=True, ignore=ignored)
    assert not any(path.is_symlink() for path in copy.rglob("*"))
    shutil.unpack_archive(shutil.make_archive(tmp_path / "project", "zip", copy), tmp_path / "source")
    return tmp_path / "source"


@pytest.fixture
def work(tmp_path):
    shutil.copytree(ROOT / "demo", tmp_path / "work/demo")
    shutil.copy(ROOT / "config.toml", tmp_path / "work")
    for name in "parser", "fetcher", "sitemap":
        (tmp_path / f"work/{name}.py").write_text("raise SystemExit('not ours')")
    return tmp_path / "work"


def python(work, path, *arguments):
    environment = os.environ | {"PYTHONPATH": str(path)}
    return subprocess.check_output([sys.executable, *arguments], cwd=work, env=environment, text=True)


SAME_CLASS = "import crawler, sitechart; print(crawler.Crawler is sitechart.Crawler)"


def test_from_a_zip(source, work):
    assert "13 URLs listed" in python(work, "", source / "crawler.py", "-c", "config.toml")
    assert python(work, source, "-c", SAME_CLASS) == "True\n"


def test_from_a_git_url_by_way_of_a_wheel(source, work, tmp_path):
    for command in "init -q", "add .", "-c user.name=test -c user.email=test@site.test commit -qm all":
        subprocess.run(["git", *command.split()], cwd=source, check=True)
    installed = tmp_path / "installed"
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    python(work, "", "-m", "pip", "install", *options, "--target", installed, f"git+{source.as_uri()}")
    shutil.rmtree(source)
    assert python(work, installed, "-c", SAME_CLASS) == "True\n"
    (work / "crawler.py").write_text("raise SystemExit('not ours')")
    assert "13 URLs listed" in python(work, installed, "-m", "sitechart", "-c", "config.toml")
    assert "13 URLs listed" in python(work, installed, installed / "bin/sitechart", "-c", "config.toml")


def test_a_crawl_that_needs_no_chrome_does_not_load_selenium(project, site):
    site["/"] = "<title>Home</title>"
    with project.spawn(PYTHONPROFILEIMPORTTIME="1") as process:
        imports, _ = process.communicate()
    assert "lxml" in imports
    assert "selenium" not in imports

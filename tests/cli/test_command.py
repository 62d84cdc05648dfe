import os
import pty
import shutil
import subprocess
import sys

import pytest

from sitechart import crawler
from tests.support.project import ROOT, read_entries
from tests.support.server import page


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        ([], "no start URL"),
        (["--config", "none.toml"], "cannot read none.toml"),
        (["config.toml"], "--config config.toml"),
        (["ftp://a.test"], "not one http(s) URL"),
        (["a.test", "--max-pages", "0"], "max_pages"),
        (["a.test", "--delay", "fast"], "delay"),
    ],
)
def test_bad_usage(capsys, flags, phrase):
    assert crawler.main(flags) == 2
    assert phrase in capsys.readouterr().err


def test_flags_and_the_environment_override_the_file(project, site, tmp_path, monkeypatch):
    site.update({"/start": page("start", "/a"), "/a": page("a")})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SITECHART_USER_AGENT", "mybot/2")
    project.run(
        site.origin + "/start",
        "-o",
        "here/map.xml",
        "--jsonl",
        "out.jsonl",
        "--max-depth",
        "0",
        "--delay",
        "0",
        fetch={"delay": 99, "user_agent": "x"},
    )
    assert [loc for loc, _ in read_entries(tmp_path / "here/map.xml")] == [site.origin + "/start"]
    assert (tmp_path / "out.jsonl").read_text() == (project.data / "pages.jsonl").read_text()
    assert {hit.headers["User-Agent"] for hit in site.log} == {"mybot/2"}


def test_accents_in_paths_under_an_ascii_locale(project):
    (project.folder / "bühne").mkdir()
    (project.folder / "bühne/é.html").write_text(page("Größe"), encoding="utf-8")
    project.set(crawl={"start_urls": "a.test/é"}, origins={"https://a.test": "bühne"}, data={"dir": "données"})
    with project.spawn("-v", LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0") as process:
        assert "1 URL listed" in process.communicate()[0]
    assert (project.folder / "données/summary.json").exists()


def test_progress_is_shown_only_on_a_terminal(project, site):
    site.plain("/")
    assert "waiting" not in project.spawn(LC_ALL="C").communicate()[0]
    ours, theirs = pty.openpty()
    subprocess.run(
        [sys.executable, ROOT / "crawler.py", "--config", project.config], stdout=theirs, stderr=theirs, check=True
    )
    assert b"waiting" in os.read(ours, 10_000)
    os.close(ours)
    os.close(theirs)


def test_the_shipped_config_crawls_the_demo_offline(project):
    shutil.copytree(ROOT / "demo", project.folder / "demo")
    shutil.copy(ROOT / "config.toml", project.config)
    assert crawler.main(["--config", str(project.config)]) == 0
    project.origin = "https://demo.example"
    guides = [f"/guides/?topic={name}" for name in ("drying", "sowing", "watering")]
    plants = [f"/plants/{name}.html" for name in ("basil", "chives", "dill", "mint", "sage", "thyme")]
    assert project.listed == ["/", "/about.html", "/guides/", *guides, "/plants/", *plants]


def test_vv_shows_the_traceback_of_a_lost_page(project, site, monkeypatch):
    site.update({"/": page("home", "/a"), "/a": "<h1>Fails"})
    monkeypatch.setattr("sitechart.parser.says_missing", lambda title, *_: 1 / len(title) < 0)
    shown = [project.run(flag) and "Traceback" in project.output for flag in ("-v", "-vv")]
    assert shown == [False, True]


def test_the_wheel_runs_beside_a_programs_own_modules(tmp_path):
    source, programs, work = tmp_path / "source", tmp_path / "installed", tmp_path / "work"
    shutil.copytree(ROOT, source, symlinks=True, ignore=shutil.ignore_patterns(".*", "tests", "benchmarks", "build"))
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, "--target", programs, source], check=True)
    shutil.copytree(source / "demo", work / "demo")
    shutil.copy(source / "config.toml", work)
    shutil.rmtree(source)

    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(programs)}
        return subprocess.check_output([sys.executable, *arguments], cwd=work, env=environment, text=True)

    assert python("-c", "from crawler import Crawler; print(Crawler.__module__)") == "sitechart.crawler\n"
    for name in "parser", "fetcher", "sitemap", "crawler":
        (work / f"{name}.py").write_text("raise SystemExit('not ours')")
    assert "13 URLs listed" in python("-m", "sitechart", "-c", "config.toml")
    assert "13 URLs listed" in python(programs / "bin/sitechart", "-c", "config.toml")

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


@pytest.mark.chrome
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
    monkeypatch.setattr("sitechart.html.forms.is_search", lambda document: 1 / len(document.title()) < 0)
    shown = [project.run(flag) and "Traceback" in project.output for flag in ("-v", "-vv")]
    assert shown == [False, True]


def test_a_reader_that_leaves_early_is_no_error(project, site):
    site.update({"/": page("home", "/a"), "/a": page("a")})
    for flags in ["-v"], ["--explain", "/a"]:
        with project.spawn(*flags) as run:
            run.stdout.close()
        assert run.returncode == 0
    assert project.listed == ["/", "/a"]

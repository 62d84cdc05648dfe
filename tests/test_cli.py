"""Settings, flags and messages."""

import os
import pty
import shutil
import subprocess
import sys

import pytest

from sitechart import crawler
from sitechart.settings import Settings
from tests.project import ROOT, read_entries
from tests.server import page


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("[crawl]\nmax_page = 5", ["crawl.max_page", "did you mean max_pages"]),
        ("[crawl]\ndelay = 5", ["crawl.delay", "[fetch]"]),
        ("[fecth]", ["fecth", "did you mean fetch"]),
        ("workers = 2", ["workers", "[crawl]"]),
        ("[[crawl]]", ["crawl", "expected a table"]),
        ('[crawl]\nworkers = "8"', ["crawl.workers", "without quotes"]),
        ("[crawl]\nworkers = 0", ["crawl.workers", "from 1"]),
        ("[crawl]\nmax_pages = nan", ["crawl.max_pages", "whole number"]),
        ('[crawl]\nexclude = ["*.pdf"]', ["crawl.exclude", ".*"]),
        ('[crawl]\nexclude = ["\\.pdf"]', ["line 2", "single quotes"]),
        ("[crawl]\nexclude = [“a”]", ["line 2", "curly"]),
        ('[crawl]\nseed_sitemaps = "none.xml"', ["crawl.seed_sitemaps", "no file"]),
        ('[fetch]\ntimeout = "soon"', ["fetch.timeout", '"90m"']),
        ("[fetch]\ndelay = -1", ["fetch.delay", "seconds"]),
        ('[fetch]\nobey_robots = "no"', ["fetch.obey_robots", "true or false"]),
        ('[fetch]\nauth_token = "hunter2-secret"', ["fetch.auth_token", "environment"]),
        ('[fetch]\nuser_agent = "a\\r\\nX: y"', ["fetch.user_agent", "control character"]),
        ('[fetch]\nca_bundle = "config.toml"', ["fetch.ca_bundle", "PEM"]),
        *[
            (f'[fetch]\nallow_private = "{each}"', ["fetch.allow_private", "10.1.0.0/16"])
            for each in ("0.0.0.0/0", "::/0", "169.254.0.0/16", "lan")
        ],
        ('[origins]\n"https://a.test/blog" = "."', ["origins", "no path"]),
        ('[origins]\n"https://a.test" = "http://ann:hunter2-secret@127.0.0.1"', ["origins", "SITECHART_BASIC_AUTH"]),
        ('[origins]\n"https://ann:hunter2-secret@a.test" = "."', ["origins", "SITECHART_BASIC_AUTH"]),
        ('[origins]\n"{site}" = "dist"', ["origins", "no folder"]),
        ('[browser]\nmode = "sometimes"', ["browser.mode", '"auto"']),
        ('[sitemap]\npath = "public"', ["sitemap.path", ".xml"]),
        ("[sitemap]\nmax_shrink = 30", ["sitemap.max_shrink", "0.3"]),
        ('[sitemap]\non_change = "rsync a b"', ["sitemap.on_change", "as a list"]),
        ('[[sitemap.sections]]\nname = "../x"\npattern = "a"', ["sitemap.sections.name", "letters"]),
        ('[[sitemap.sections]]\nname = "x"', ["sitemap.sections", "pattern"]),
        ('[data]\ndir = "output_sitemaps"', ["data.dir", "private"]),
        ('[extract]\npay = "div >> ["', ['extract."pay"', "selector"]),
    ],
)
def test_bad_settings_exit_2_before_any_request(project, site, text, phrases):
    project.config.write_text(text.replace("{site}", site.origin), encoding="utf-8")
    with project.spawn(site.origin) as process:
        output = process.communicate()[0]
    assert process.returncode == 2
    assert [phrase for phrase in phrases if phrase not in output] == [], output
    assert "hunter2" not in output
    assert "Traceback" not in output
    assert site.asked == []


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


def test_a_bad_secret_is_not_shown(project, monkeypatch):
    monkeypatch.setenv("SITECHART_AUTH_TOKEN", "hunter2\nX: y")
    project.run(code=2)
    assert "SITECHART_AUTH_TOKEN" in project.output
    assert "hunter2" not in project.output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_as_notepad_saves_it(tmp_path, encoding):
    text = '[crawl]\nstart_urls = " Example.com "\nmax_time = "90m"\n[sitemap]\npath = "été 2/map.xml"\n'
    (tmp_path / "c.toml").write_text(text, encoding=encoding, newline="\r\n")
    settings = Settings.from_file(tmp_path / "c.toml")
    assert (settings.crawl.start_urls, settings.crawl.max_time) == (("https://example.com/",), 5400)
    assert settings.sitemap.path == tmp_path / "été 2/map.xml"


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named(project, capsys, encoding):
    project.config.write_text("# été", encoding=encoding)
    assert crawler.main(["--config", str(project.config)]) == 2
    assert "save it as UTF-8" in capsys.readouterr().err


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

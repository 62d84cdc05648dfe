"""The second process changes nothing but the time."""

import os
import signal
import time
from pathlib import Path

import pytest

from sitechart import Crawler, Settings
from sitechart.crawl import second_parser
from sitechart.crawl.second_parser import SecondParser
from tests.support.processes import running, wait_until
from tests.support.scripts import article, scripted
from tests.support.server import page

COUNT = 300


def parsers():
    return [pid for pid, command in running().items() if "second_parser" in command]


@pytest.fixture
def taken(monkeypatch, project, site):
    """The URLs that it took. It starts at the first page, and the rest wait until it is ready."""
    site["/"] = page("home", *(f"/p/{n}?utm_source=x" for n in range(COUNT)))
    site["/p/*"] = lambda hit: page(hit.target, "../", "0#top")
    monkeypatch.setattr(second_parser, "_BACKLOG", 1)
    monkeypatch.setattr(second_parser, "cores", lambda: 2)
    found, take = [], SecondParser.take

    def take_when_ready(self, download, deliver):
        if self._process and not found:
            wait_until(lambda: self._input)
        if was_taken := take(self, download, deliver):
            found.append(download.reply.url)
        return was_taken

    monkeypatch.setattr(SecondParser, "take", take_when_ready)
    return found


def read(project):
    return {url: (page["title"], page["link_count"], page["content_hash"]) for url, page in project.records.items()}


def test_its_pages_are_the_same_as_the_crawlers(project, taken, monkeypatch):
    assert len(project.run()) == COUNT + 1
    assert len(taken) > 10
    both, dates = read(project), project.dates
    monkeypatch.setattr(second_parser, "cores", lambda: 1)
    taken.clear()
    project.run("--fresh")
    assert (taken, read(project), project.dates) == ([], both, dates)


def test_no_page_is_lost_when_it_dies(project, site, taken):
    answer = site["/p/*"]

    def kill_it(hit):
        for pid in parsers() if len(taken) > 20 else ():
            os.kill(pid, signal.SIGSTOP)
            time.sleep(0.2)  # so that pages are waiting for it
            os.kill(pid, signal.SIGKILL)
        return answer(hit)

    site["/p/200"] = kill_it
    assert len(project.run()) == COUNT + 1
    assert "/p/299" not in {url.removeprefix(site.origin) for url in taken}


def test_it_ends_when_the_crawler_is_killed(project, site):
    if second_parser.cores() < 2:
        pytest.skip("it needs a second core")
    site["/"] = page("home", *(f"/p/{n}" for n in range(5000)))
    site["/p/*"] = lambda hit: page(hit.target) + "<p>word <b>word</b>" * 5000
    with project.spawn() as crawler:
        wait_until(parsers)
        crawler.kill()
    wait_until(lambda: not parsers())


def test_it_gives_way_to_chrome(project, site, taken):
    site["/p/100"] = scripted("get('data').then(add)")
    site["/data"] = lambda _: wait_until(lambda: not parsers(), 10) or page("drawn", "/p/drawn")
    assert "/p/drawn" in project.run()
    assert taken


def test_it_takes_the_settings_and_inherits_no_secret(project, site, taken, monkeypatch):
    monkeypatch.setenv("SITECHART_AUTH_TOKEN", "a-secret-token")
    monkeypatch.setenv("GATE_KEY", "a-secret-key")
    environments = []

    def look(hit):
        environments.extend(Path(f"/proc/{pid}/environ").read_text() for pid in parsers())
        return page(hit.target)

    site["/p/200"] = look
    fetch = {"headers": {"X-Pass": "$GATE_KEY"}}
    project.run(fetch=fetch, extract={"heading": "title"}, crawl={"exclude": "/no", "ignore_selectors": [".ad"]})
    assert project.records[taken[-1].removeprefix(site.origin)]["fields"]["heading"]
    assert {"a-secret" in each for each in environments} == {False}


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs a second core")
@pytest.mark.parametrize("is_command", [True, False])
def test_only_a_command_keeps_to_one_core_and_chrome_does_not(project, site, taken, is_command):
    every, seen = os.sched_getaffinity(0), {}

    def look(_):
        chrome = [pid for pid, command in running().items() if "chrom" in command]
        for name, pids in ("crawler", [os.getpid()]), ("parser", parsers()), ("chrome", chrome):
            seen[name] = set.intersection(*map(os.sched_getaffinity, pids))
        return ""

    site.update({"/p/200": article("sample", "get('data')"), "/data": look})
    project.run() if is_command else Crawler(Settings.from_file(project.config)).crawl()
    if is_command:
        assert (len(seen["crawler"]), seen["parser"], seen["chrome"]) == (1, every - seen["crawler"], every)
    else:
        assert seen == {"crawler": every, "parser": every, "chrome": every}
    assert os.sched_getaffinity(0) == every

import threading
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from sitechart.core.records import Reply, Request
from sitechart.net.throttle import Pace, retry_after
from tests.support.fetching import fetcher_for
from tests.support.server import Answer, links, page
from tests.support.sites import many_pages


def test_one_pace_over_all_workers(project, site):
    site.update({"/robots.txt": "User-agent: *\nCrawl-delay: 0.2", "/": page("home", "/a", "/b", "/c")})
    project.run(fetch={"delay": 0.05})
    assert min(later.at - earlier.at for earlier, later in pairwise(site.log)) > 0.15


def test_a_slow_host_does_not_hold_up_another(project, site, other):
    site["/"] = page("home", *(f"{other.origin}/{n}" for n in range(12)), "/0")
    site["/*"] = lambda hit: (
        page(hit.target, f"/{int(hit.target[1:]) + 1}") if hit.target[1:] in map(str, range(30)) else Answer(status=404)
    )
    other.update({"/robots.txt": "User-agent: *\nCrawl-delay: 0.3", "/*": Answer(status=404)})
    project.run(crawl={"allowed_hosts": ["127.0.0.3"], "workers": 4})
    assert site.log[-1].at < other.log[5].at


def test_retries_wait_as_long_as_asked(project, site):
    site["/"] = page("home", "/busy", "/flaky", "/gone")
    site["/busy"] = [Answer(status=429, headers={"Retry-After": "1"}), page("busy")]
    site["/flaky"] = [Answer(status=502), Answer(status=500), page("flaky")]
    assert project.run(fetch={"retries": 2}) == ["/", "/busy", "/flaky"]
    first, second = site.hits("/busy")
    assert second.at - first.at >= 1
    assert site.asked.count("/gone") == 1


def test_retry_after_may_be_a_date():
    headers = {"retry-after": formatdate(1000090, usegmt=True), "date": formatdate(1000000, usegmt=True)}
    assert retry_after(Reply("", 503, headers)) == 90


@pytest.mark.parametrize("strain", [Reply("", 429), Reply("", 503), Reply("", 200, seconds=3)])
def test_the_pace_slows_under_strain_and_recovers(strain):
    pace, intervals = Pace(0.1), []
    for reply, times in (Reply("", 200, seconds=0.05), 10), (strain, 5), (Reply("", 200, seconds=0.05), 40):
        for _ in range(times):
            pace.learn(Request(""), reply, time.monotonic())
        intervals.append(pace.interval)
    assert intervals[0] == intervals[2] == 0.1
    assert intervals[1] > 0.5


@pytest.mark.parametrize("quick_answers", [0, 5])
def test_a_steadily_slow_origin_is_not_throttled(quick_answers):
    pace = Pace(0.1)
    for seconds in [0.01] * quick_answers + [2] * 12:
        pace.learn(Request(""), Reply("", 200, seconds=seconds), time.monotonic())
    assert pace.interval == 0.1


def test_a_host_that_keeps_failing_is_left_alone(project, site, monkeypatch):
    monkeypatch.setattr("sitechart.net.throttle._MAX_PENALTY", 0.001)
    site.update({"/": [links(*(f"/p{n}" for n in range(400))), Answer(status=503)], "/*": Answer(status=503)})
    site["/robots.txt"] = ""
    project.run("-q", "--force", fetch={"retries": 1}, crawl={"workers": 1})
    assert len(site.log) < 150
    assert "had stopped answering" in project.output


def test_closing_ends_an_exchange_that_is_under_way(site):
    site["/"] = Answer(delay=20)
    with fetcher_for(site.origin + "/", obey_robots=False) as fetcher:
        threading.Timer(0.2, fetcher.close).start()
        began = time.monotonic()
        assert fetcher.fetch(Request(site.origin + "/")).failure
    assert time.monotonic() - began < 10


@pytest.mark.parametrize("status", [403, 503])
def test_a_closed_section_costs_no_other_page(project, site, monkeypatch, status):
    monkeypatch.setattr("sitechart.net.throttle._MAX_PENALTY", 0.001)
    many_pages(site, lambda hit: 150 <= int(hit.target[3:]) < 270 and Answer(status=status))
    assert len(project.run(crawl={"workers": 1})) == 281


@pytest.mark.parametrize("status", [429, 503])
def test_the_pace_settles_under_a_rate_limit(project, site, status):
    many_pages(site, lambda hit: sum(each.at > hit.at - 0.2 for each in site.log) > 5 and Answer(status=status), 80)
    assert len(project.run(fetch={"retries": 3, "delay": 0.01})) == 81
    assert sum(hit.status == status for hit in site.log) < 20


def test_a_long_retry_after_leaves_the_host_alone_and_costs_no_page(project, site):
    many_pages(site, lambda _: None, 50)
    listed = project.run()
    many_pages(site, lambda _: Answer(status=429, headers={"Retry-After": "86400"}), 50)
    site.log.clear()
    assert project.run("-q", fetch={"retries": 3}, crawl={"workers": 1}) == listed
    assert len(site.hits("/p/")) < 8
    assert "a pause of 86,400 s" in project.output


def test_a_host_whose_other_pages_ask_for_that_pause_too_is_left_alone(project, site):
    site.plain(*(paths := [f"/{letter}/x" for letter in "abcdefghijklmnopqrst"]))
    site["/"] = page("home", *paths)
    listed = project.run()
    busy = Answer(status=429, headers={"Retry-After": "86400"})
    site.update({"/": [site["/"], busy], **dict.fromkeys(paths, busy)})
    site.log.clear()
    assert project.run(crawl={"workers": 1}) == listed
    assert len([hit for hit in site.log if hit.status == 429]) == 2


@pytest.mark.parametrize("status", [429, 503])
def test_a_few_urls_that_ask_for_a_long_pause_do_not_end_the_crawl(project, site, status):
    exports = ["/export", *(f"/report?id={n}" for n in range(4))]
    site.update(dict.fromkeys(exports, Answer(status=status, headers={"Retry-After": "3600"})))
    site.update({"/": page("home", *exports, "/a/"), "/a/": page("a", "/a/1"), "/a/1": page("1", "/a/2")})
    site.plain("/a/2")
    assert project.run(fetch={"retries": 2}, crawl={"workers": 1}) == ["/", "/a/", "/a/1", "/a/2"]
    assert site.asked.count("/export") == 1

import shutil
import time

from tests.support.server import Answer, links, page
from tests.support.sites import grow


def test_a_limited_night_lists_what_is_new_and_checks_every_page_in_its_turn(project, site, days_later):
    grow(site, 40)
    project.run()
    site.log.clear()
    for night in range(5):
        days_later(1)
        grow(site, 41 + night)
        assert len(project.run("--max-pages", "12")) == 42 + night
    assert set(site.asked) >= {f"/p/{n}" for n in range(40)}


def test_endless_unseen_pages_do_not_keep_the_real_ones_from_being_checked(project, site):
    site.update({"/": page("home", "/old", "/n/0"), "/old": [page("old"), Answer(status=410)]})
    site["/n/*"] = lambda hit: page(hit.target, *(f"{hit.target}{digit}" for digit in range(9)))
    assert "/old" in project.run("--max-pages", "30")
    assert "/old" not in project.run("--max-pages", "30")


def test_what_failed_last_time_comes_last(project, site):
    grow(site, 10)
    site["/"].body = links(*(f"/bad/{n}" for n in range(30))) + site["/"].body
    site["/bad/*"] = lambda hit: page(hit.target)
    project.run()
    site["/bad/*"] = Answer(status=500)
    project.run("--max-pages", "12")
    site.log.clear()
    project.run("--max-pages", "12")
    assert {f"/p/{n}" for n in range(10)} <= set(site.asked)


def test_max_time_ends_a_run_and_says_so(project, site):
    grow(site, 3)
    site["/p/2"].delay = 60
    assert project.run("-q", crawl={"max_time": 2}) == ["/", "/p/0", "/p/1"]
    assert "crawl.max_time was reached" in project.output


def test_a_run_cut_short_drops_nothing_that_it_did_not_see(project, site, monkeypatch):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)  # or /p/0 may not be among the longest unchecked
    grow(site, 20)
    project.run()
    dates = project.dates
    del site["/p/0"], dates["/p/0"], dates["/p/19"]
    for _ in range(2):
        project.run("--max-pages", "4", crawl={"exclude": "/p/19"})
        assert project.dates == dates
    assert project.explain("/p/18").splitlines()[1] == "  Listed"


def test_a_run_cut_short_keeps_the_dates_of_a_sitemap_that_it_does_not_remember(project, site, days_later):
    grow(site, 20, dated=True)
    project.run()
    dates = project.dates
    shutil.rmtree(project.data)
    days_later(1)
    assert project.run("--max-pages", "2") == list(dates)
    assert project.dates["/p/9"] == dates["/p/9"]
    project.run()
    assert project.summary["modified"] == 0


def test_a_large_site_is_finished_over_several_nights(project, site):
    grow(site, 100)
    assert [len(project.run("-q", "--max-pages", "30")) for _ in range(5)] == [30, 53, 76, 99, 101]


def test_a_limit_is_a_warning_only_when_the_checks_fall_behind(project, site, days_later):
    grow(site, 40)
    project.run()
    said = []
    for limit in [16] * 6 + [4] * 5:
        days_later(1)
        project.run("-q", "--max-pages", str(limit))
        said.append("outgrows its limit" in project.output or project.output)
    assert (said[:6], said[-1]) == ([""] * 6, True)
    assert project.summary["oldest_check"]


def test_a_first_run_that_will_take_hours_says_so_early(project, site):
    site.update({"/robots.txt": "", "/": links(*(f"/p/{n}" for n in range(8000)))})
    with project.spawn("--delay", "1") as process:
        said = process.stdout.readline()
        process.kill()
    assert "2.2 hours" in said
    assert "fetch.delay" in said

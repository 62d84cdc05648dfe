"""--quick finds new pages where they appear."""

import pytest

from sitechart.store.lock import locked
from tests.support.processes import wait_until
from tests.support.scripts import article
from tests.support.server import Answer, links, page, redirect


class Board:
    def __init__(self, site, newest_first):
        self.jobs, self._newest_first = list(range(200)), newest_first
        site.update({"/": page("home", "/jobs"), "/jobs*": self._list, "/job/*": lambda hit: page(hit.target)})

    def batch(self, number):
        ordered = self.jobs[::-1] if self._newest_first else self.jobs
        return ordered[10 * number - 10 : 10 * number]

    def _list(self, hit):
        number, last = int(hit.target.partition("=")[2] or 1), (len(self.jobs) + 9) // 10
        near = {1, number - 1, number + 1, last} & set(range(1, last + 1))
        pager = links(*(f"/jobs?page={n}" if n > 1 else "/jobs" for n in sorted(near)))
        rows = "".join(f"<li>{links(f'/job/{n}')}" for n in self.batch(number))
        return f"<title>Jobs</title><ul>{rows}</ul><nav>{pager}</nav>" if rows else Answer(status=404)


@pytest.mark.parametrize("newest_first", [True, False])
def test_new_pages_are_found_at_either_end_of_a_list(project, site, newest_first):
    board = Board(site, newest_first)
    project.run("--quick")
    for count in 25, 0, 3:
        new = [board.jobs[-1] + n + 1 for n in range(count)]
        board.jobs += new
        site.log.clear()
        assert set(project.run("--quick")) >= {f"/job/{n}" for n in board.jobs}
        assert all(project.dates[f"/job/{n}"] for n in new)
        assert len(site.log) <= count + 16


def test_nothing_is_dropped_or_dated_that_was_not_seen(project, site):
    board = Board(site, newest_first=True)
    project.run()
    dates, report = project.dates, (project.data / "report.html").read_text()
    del board.jobs[100]
    site.update({"/job/100": Answer(status=410), "/job/101": page("edited")})
    project.run("--quick")
    assert {path: date for path, date in project.dates.items() if path.startswith("/job/")} == {
        path: date for path, date in dates.items() if path.startswith("/job/")
    }
    assert (project.data / "report.html").read_text() == report


def test_a_seed_gives_its_new_pages_and_is_not_read_again_unchanged(project, site):
    site.update({"/": page("home"), "/p/*": lambda hit: page(hit.target)})
    for count, statuses in (1, [200]), (2, [200]), (2, [304]):
        site["/feed.txt"] = Answer("".join(f"{site.origin}/p/{n}\n" for n in range(count)), etag=True)
        site.log.clear()
        assert len(project.run("--quick", crawl={"seed_sitemaps": site.origin + "/feed.txt"})) == count + 1
        assert [hit.status for hit in site.hits("/feed")] == statuses
    assert site.hits("/p/") == []


@pytest.mark.parametrize("newest_first", [True, False])
@pytest.mark.chrome
def test_view_more_is_pressed_only_as_far_as_needed(project, site, newest_first):
    board = Board(site, newest_first)
    code = """let n = 1; b.onclick = async () => { const rows = await get('rows/' + ++n); rows ? add(rows) : b.remove() }"""
    rows = lambda number: links(*(f"/job/{n}" for n in board.batch(number)))  # noqa: E731
    site["/jobs*"] = lambda _: article("jobs", code, rows(1) + '<button id="b">View more</button>')
    site["/rows/*"] = lambda hit: rows(int(hit.target[6:]))
    project.run()
    for count, most_presses in (15, 3 if newest_first else 40), (0, 10):
        board.jobs += [board.jobs[-1] + n + 1 for n in range(count)]
        site.log.clear()
        assert len(project.run("--quick")) == len(board.jobs) + 2
        assert len(site.hits("/rows")) <= most_presses + 2


def test_a_quick_run_yields_to_a_full_one_in_silence(project, site):
    project.data.mkdir()
    with locked(project.data), project.spawn("--quick") as process:
        assert (process.communicate()[0], process.returncode, site.asked) == ("", 0, [])


def test_a_full_run_waits_for_a_quick_one(project, site):
    site["/"] = [Answer(page("home"), delay=2), page("home")]
    with project.spawn("--quick") as quick:
        wait_until(lambda: "/" in site.asked)
        assert project.run() == ["/"]
    assert quick.returncode == 0


@pytest.mark.parametrize("closed", ["/", "/s/"], ids=["the whole site", "all but the home page"])
def test_a_maintenance_page_is_not_published(project, site, closed):
    sections = [f"/s/{name}/" for name in "abcde"]
    site.update({each: page(each, *(f"{each}{n}" for n in range(8))) for each in sections})
    site.update({"/": page("home", *sections), "/s/*": lambda hit: page(hit.target)})
    listed = project.run()
    site.update({path: redirect("/maintenance") for path in site if path.startswith(closed)})
    site.plain("/maintenance")
    assert project.run("--quick", code=1) == listed


@pytest.mark.parametrize("status", [404, 503])
@pytest.mark.parametrize("first_flags", [["--quick"], []], ids=["by the hour", "at night"])
def test_a_new_page_that_failed_is_asked_for_again(project, site, status, first_flags):
    board = Board(site, newest_first=True)
    project.run()
    board.jobs.append(200)
    site["/job/200"] = [Answer(status=status), Answer(status=status), page("the new one")]
    assert "/job/200" not in project.run(*first_flags) + project.run("--quick")
    assert "/job/200" in project.run("--quick")


def test_the_summary_of_a_withheld_night_stands_until_a_full_run(project, site):
    Board(site, newest_first=True)
    project.run()
    site["/job/*"] = Answer(status=404)
    project.run(code=1)
    project.run("--quick")
    assert project.summary["outcome"] == "withheld"

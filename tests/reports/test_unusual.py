import random
from collections import Counter
from itertools import count

from tests.support.server import WORDS, Answer, links, page, prose
from tests.support.sites import NOINDEX, grow


def test_cron_hears_of_a_page_that_turns_noindex_but_not_of_daily_turnover(project, site):
    def night(first_job):
        site["/"] = page("home", "/pricing", *(f"/jobs/{n}" for n in range(first_job, first_job + 20)))
        site["/jobs/*"] = lambda hit: NOINDEX * (hit.target[6:] in map(str, range(first_job))) + page(hit.target)
        project.run("-q")
        return project.output

    site.plain("/pricing")
    assert [night(n) for n in (0, 2, 4)] == [""] * 3
    site["/pricing"] = NOINDEX + page("/pricing")
    assert night(6).strip() == f"Warning: 1 listed page turned noindex, such as {site.origin}/pricing"


def test_cron_hears_of_sudden_growth(project, site):
    grow(site, 10)
    project.run()
    grow(site, 60)
    project.run("-q")
    assert "grew from 11 URLs by 50" in project.output


def test_cron_hears_when_most_dates_move_unless_they_always_do(project, site):
    grow(site, 12)
    said = []
    for night in range(4):
        site.update({f"/p/{n}": page(f"{WORDS[n]} {WORDS[night]}") for n in range(12)})
        project.run("-q")
        said.append("dates moved at once" in project.output)
    assert said == [False, True, True, False]


def test_a_vanished_section_is_said(project, site):
    grow(site, 30)
    home = site["/"].body
    site.plain("/jobs/a", "/jobs/b", "/jobs/c")
    site["/"].body += links("/jobs/a", "/jobs/b", "/jobs/c")
    project.run()
    site["/"].body = home
    del site["/jobs/a"], site["/jobs/b"], site["/jobs/c"]
    project.run("-q")
    assert "/jobs/ has vanished" in project.output


def test_one_mishap_does_not_excuse_the_next(project, site):
    grow(site, 60)
    project.run()
    for night in 0, 1:
        site.update({f"/p/{n}": NOINDEX + page(n) for n in range(8 * night, 8 * night + 8)})
        project.run("-q")
        assert "8 listed pages turned noindex" in project.output


def test_a_slow_loss_is_measured_against_the_last_weeks(project, site, days_later):
    said = []
    for size in 100, 88, 77, 68, 68, 67, 55:
        grow(site, size)
        site.update({f"/p/{n}": Answer(status=404) for n in range(size, 100)})
        project.run("-q")
        said.append(project.output.partition(" within")[0].removeprefix("Warning: The sitemap has shrunk "))
        days_later(1)
    assert said == ["", "", "", "from 101 URLs to 69", "", "", "from 101 URLs to 56"]


def test_pages_that_leave_for_failing_are_named_until_they_are_settled(project, site, days_later):
    grow(site, 20)
    project.run()
    site["/p/3"] = Answer(status=500)
    for _ in range(3):
        project.run("-q")
        days_later(7)
    assert "/p/3" not in project.listed
    assert "1 page left the sitemap after failing" in project.output
    site["/p/3"] = Answer(status=410)
    project.run("-q")
    assert project.output == ""


def test_sixty_nights_of_a_healthy_site_are_silent(project, site, days_later):
    chance, numbers = random.Random(24), count()
    jobs, posts, edits = [next(numbers) for _ in range(25)], [next(numbers) for _ in range(15)], Counter()
    closed = set()

    def item(hit):
        number = int(digits) if (digits := hit.target.rpartition("/")[2]).isdecimal() else None
        if number is None or (number in closed and number % 2):
            return Answer(status=410)
        text = f"<title>{hit.target}</title>{prose((number, edits[number]))}<p>{chance.randrange(999)} views</p>"
        return NOINDEX * (number in closed) + text

    site.update({"/": page("home", "/jobs/", "/blog/"), "/jobs/*": item, "/blog/*": item})
    for night in range(60):
        for _ in range(chance.randrange(4) if night else 0):
            closed.add(jobs.pop(0))
            jobs.append(next(numbers))
        posts += [next(numbers)] * (chance.random() < 0.3)
        edits[chance.choice(jobs + posts)] += 1
        site["/jobs/"] = Answer(page("jobs", *(f"/jobs/{n}" for n in jobs)), etag=True)
        site["/blog/"] = Answer(page("blog", *(f"/blog/{n}" for n in posts)), etag=True)
        assert len(project.run("-q")) == 3 + len(jobs) + len(posts)
        assert (night, project.output) == (night, "")
        days_later(1)


def test_cron_hears_of_a_sitemap_of_one_page_unless_that_is_meant(project, site):
    site.plain("/")
    project.run("-q")
    assert "Only one page is listed" in project.output
    project.run("-q", crawl={"max_depth": 0})
    assert project.output == ""

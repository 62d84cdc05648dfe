from tests.support.server import WORDS, links, page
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
    for night in range(3):
        site.update({f"/p/{n}": page(f"{WORDS[n]} {WORDS[night]}") for n in range(12)})
        project.run("-q")
        said.append("dates moved at once" in project.output)
    assert said == [False, True, False]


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

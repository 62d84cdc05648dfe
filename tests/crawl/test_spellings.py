"""A URL is requested and listed as the site writes it."""

import pytest

from tests.support.server import Answer, page, redirect
from tests.support.sites import in_january

OURS, SORTED = "/p?z=1&a=2", "/p?a=2&z=1"


@pytest.mark.parametrize("order", [1, -1])
def test_one_spelling_is_requested_whatever_the_order_of_the_links(project, site, order):
    site["/"] = page("home", *[OURS, SORTED, "/caf%c3%a9"][::order])
    site.plain(OURS, SORTED, "/caf%c3%a9")
    assert project.run() == ["/", "/caf%c3%a9", SORTED]
    assert OURS not in site.asked
    assert f"another order of parameters ({SORTED})" in project.explain(OURS)


@pytest.mark.parametrize(
    "answer", [redirect(OURS, 301), Answer(status=404), f'<link rel="canonical" href="{OURS}">{page("p")}']
)
def test_a_spelling_that_the_site_disowns_gives_way(project, site, answer):
    site.update({"/": page("home", SORTED, OURS), SORTED: answer, OURS: page("p")})
    assert project.run() == ["/", OURS]


@pytest.mark.parametrize("slow", ["/a", "/b"])
def test_the_order_of_answers_does_not_decide(project, site, slow):
    site.update({"/": page("home", "/a", "/b"), "/a": page("a", OURS), "/b": page("b", SORTED)})
    site[slow] = Answer(site[slow], delay=0.3)
    site.plain(OURS, SORTED)
    assert project.run() == ["/", "/a", "/b", OURS]


def test_a_spelling_stays_while_it_is_linked(project, site):
    site.update({"/": [page("home", OURS), page("home", SORTED, OURS)], "/p?*": page("p")})
    assert project.run() == project.run() == ["/", OURS]


def test_a_new_spelling_is_no_loss_and_keeps_the_date(project, site, days_later):
    site["/p?*"] = lambda hit: Answer(page(sorted(hit.target)), headers=in_january(sum(map(ord, hit.target)), day))
    site["/"], day = page("home", *(f"/p?a={n}&z=1" for n in range(12))), 2
    project.run()
    site["/"], day = page("home", *(f"/p?z=1&a={n}" for n in range(12))), 9
    days_later(1)
    assert len(project.run()) == 13
    assert project.dates["/p?z=1&a=3"].startswith("2024-01-02")


@pytest.mark.parametrize("pattern", [r"\?a=2&z=", r"\?z=1&a=", "%C3%A9"])
def test_a_pattern_matches_the_sorted_url_or_the_sites(project, site, pattern):
    site.update({"/": page("home", "/caf%c3%a9?z=1&a=2"), "/caf*": page("p")})
    assert project.run(crawl={"exclude": pattern}) == ["/"]

"""Is it worth a request?"""

import pytest

from sitechart.core.records import Discovery, Worth
from sitechart.model.links import Tally, group_of, has_its_turn, owed_to_a_page

SITE = "https://site.test"
DAY = 86400


def group(path, **way):
    return group_of(Discovery(SITE + path, 1, found_on=SITE + "/list", **way))


@pytest.mark.parametrize(
    ("one", "other", "are_alike"),
    [
        ("/job?id=1", "/task?id=2", True),
        ("/a?x=1&y=2", "/a?y=3&x=4", True),
        ("/a/b/c/d/e/f/g", "/a/b/c/d/e/f/g/h", True),
        ("/a?x=1", "/a?y=1", False),
        ("/a/b", "/a/b/c", False),
        ("/a/b.html", "/a/b.json", False),
        ("/list/item", "/tool/item", False),
    ],
)
def test_links_are_grouped_by_their_form(one, other, are_alike):
    assert (group(one) == group(other)) == are_alike


def test_the_plainest_groups_go_first():
    in_order = [group("/a"), group("/a?x=1"), group("/a?x=1&y=2"), group("/a", detour=1), group("/a?x=1", detour=2)]
    assert sorted(in_order, key=lambda each: each.tier) == in_order
    assert group("/a?page=2", is_pager=True).tier == group("/a").tier


@pytest.mark.parametrize(
    ("worth", "more"), [(Worth.CONTENT, 10), (Worth.NUMBER, 1), (Worth.LINKS, 0), (Worth.NOTHING, 0)]
)
def test_a_group_earns_requests_by_what_it_gives(worth, more):
    tally = Tally()
    number = tally.number_of(group("/a"))
    tally.accounts[number].waiting = 100
    assert dict(tally.spend(is_idle=True)) == {number: 10}
    tally.earn(number, worth)
    assert dict(tally.spend(is_idle=True)).get(number, 0) == more


def test_a_later_tier_waits_for_all_answers():
    tally = Tally()
    tally.accounts[tally.number_of(group("/a?x=1"))].waiting = 3
    assert list(tally.spend(is_idle=False)) == []
    assert list(tally.spend(is_idle=True)) == [(0, 3)]


@pytest.mark.parametrize(
    ("worths", "waiting", "owed"), [([], 5, 0), ([], 20, 2), ([0, 0], 20, 0), ([0, Worth.CONTENT], 20, 10)]
)
def test_a_page_with_many_links_of_a_group_has_samples_of_its_own(worths, waiting, owed):
    assert owed_to_a_page(worths, waiting) == owed


@pytest.mark.parametrize("gap", [1, 4, 7, 28])
def test_each_link_has_one_turn_in_four_weeks_however_seldom_the_runs_are(gap):
    runs = range(20_000 * DAY, 20_028 * DAY, gap * DAY)
    for url in (f"{SITE}/hats?colour={n}" for n in range(100)):
        assert sum(has_its_turn(url, since, since + gap * DAY) for since in runs) == 1

import itertools
import random
import re
import secrets
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlencode

import pytest

from tests.support.server import Answer, links, page, prose, redirect
from tests.support.sites import number_in


def months(hit):
    month = number_in(hit) if "?" in hit.target else 24300
    name = date(month // 12, month % 12 + 1, 1).strftime("%B %Y")
    return f"<title>{name}</title><h1>{name}</h1>No events." + links(
        f"/trap?m={month - 1}", f"/trap?m={month + 1}", "/"
    )


def months_with_days(hit):
    year, month, *day = map(int, re.findall(r"\d+", hit.target) or (2025, 6))
    first = date(year, month, 1)
    if day:
        return f"<title>Day</title>Nothing on {date(year, month, *day):%A %d %B}" + links(f"/trap/{first:%Y/%m}")
    around = [f"/trap/{first + timedelta(days):%Y/%m}" for days in (-1, 31)]
    return f"<title>Month</title>{first:%b %Y}" + links(*around, *(f"/trap/{first:%Y/%m}/{n}" for n in range(1, 29)))


def filters(hit):
    facets = {
        "colour": "red green blue black",
        "size": "small medium large",
        "cloth": "wool silk linen",
        "sort": "up down",
    }
    chosen = dict(parse_qsl(hit.target.partition("?")[2]))
    choices = [urlencode(chosen | {facet: value}) for facet, values in facets.items() for value in values.split()]
    shown = [n for n in range(6) if random.Random(f"{n}{hit.target}").random() < 0.5 or not chosen]
    products = "".join(f'<li><a href="/real/{n}">{prose(n, 3)}</a>' for n in shown)
    return f"<title>Shop</title><h1>Showing {' '.join(chosen.values())}</h1>{products}" + links(
        *(f"/trap?{each}" for each in choices)
    )


TRAPS = {
    "calendar": months,
    "calendar with days": months_with_days,
    "filters": filters,
    "growing path": lambda hit: (
        f"<title>Here</title>{secrets.token_hex(8)}" + links(*(f"{hit.target}/{name}" for name in "abcde"))
    ),
    "tokens": lambda _: "<title>Next</title>" + links(*(f"/trap?state={secrets.token_urlsafe(12)}1" for _ in "ab")),
    "tokens in the path": lambda _: "<title>Next</title>" + links(f"/trap/{secrets.token_hex(5)}Z1x"),
    "empty pages": lambda hit: (
        "<title>List</title>No results" + links(f"/trap?page={number_in(hit) + 1 if '?' in hit.target else 2}")
    ),
}


@pytest.mark.parametrize("kind", TRAPS)
def test_an_endless_part_of_a_site_ends(project, site, kind):
    site.update({"/": page("home", "/trap"), "/trap*": TRAPS[kind], "/real/*": lambda hit: page(hit.target)})
    listed = project.run()
    assert "/trap" in listed
    if kind != "calendar with days":  # whose days have words of their own, until the weekdays and months repeat
        assert len([path for path in listed if path.startswith("/trap")]) <= (5 if kind == "calendar" else 1)
    assert len(site.hits("/trap")) < (400 if kind == "calendar with days" else 100)


def test_a_chain_that_differs_only_in_numbers_is_real_if_it_has_an_end(project, site):
    def invoice(hit):
        number = number_in(hit)
        return (
            f"<title>Lot {number}</title>Bid {7 * number}{links(min(number + 1, 149))}"
            if number < 150
            else Answer(status=404)
        )

    site.update({"/": page("home", "/lot/0"), "/lot/*": invoice})
    assert len(project.run()) == 151


def test_a_trap_takes_no_real_page_of_the_same_script_with_it(project, site):
    def article(hit):
        number = number_in(hit)
        return page(f"article {number}", f"/trap?print=1&view={number}", f"/trap?view={min(number + 1, 29)}")

    site.update(
        {
            "/": redirect("/trap"),
            "/trap": page("home", "/trap?view=0", "/trap?m=24300"),
            "/trap?m=*": months,
            "/trap?*": article,
        }
    )
    assert [path for path in project.run() if "m=" not in path] == sorted(
        ["/trap", *(f"/trap?view={n}" for n in range(30))]
    )


def test_a_calendar_is_followed_while_it_has_events(project, site):
    events = [24300 + offset for offset in (-30, -15, 8, 20, 33)]
    site["/trap*"] = lambda hit: (
        months(hit) + (links(f"/event/{number_in(hit)}") if "?" in hit.target and number_in(hit) in events else "")
    )
    site.update({"/": page("home", "/trap"), "/event/*": lambda hit: page(hit.target)})
    assert [path for path in project.run() if path.startswith("/event")] == [f"/event/{n}" for n in events]


REAL_SERIES = {
    "prose": lambda n: prose(n),
    "Chinese": lambda n: f"<p>第{n}章，{''.join(chr(0x4E00 + n * 7 + k) for k in range(9))}。</p>",
    "photos": lambda n: f'Photo {n} of 150 <img src="/img/{n}.jpg">',
}


@pytest.mark.parametrize("kind", REAL_SERIES)
def test_a_long_chain_through_real_content_is_never_cut(project, site, kind):
    site["/"] = page("home", "/part/0")
    site["/part/*"] = lambda hit: (
        f"<title>Part</title>{REAL_SERIES[kind](number_in(hit))}" + links(min(number_in(hit) + 1, 149))
    )
    assert len(project.run()) == 151


def test_a_chain_of_lists_with_one_name_is_followed_while_it_leads_to_pages(project, site):
    site.update({"/": page("home", "/part/0"), "/job/*": lambda hit: page(hit.target)})
    site["/part/*"] = lambda hit: "<title>Part</title>" + links(f"/job/{number_in(hit)}", min(number_in(hit) + 1, 149))
    assert set(project.run()) >= {f"/job/{n}" for n in range(150)}


def test_a_large_section_that_differs_only_in_numbers_is_never_cut(project, site):
    site["/"] = page("home", "/shelf/0")
    site["/shelf/*"] = lambda hit: links(
        min(number_in(hit) + 1, 9), *(f"/sku/{30 * number_in(hit) + n}" for n in range(30))
    )
    site["/sku/*"] = lambda hit: (
        f"<title>Part {number_in(hit)}</title>Price {number_in(hit)}" + links((number_in(hit) + 1) % 300)
    )
    assert len(project.run()) == 311
    assert project.summary["patterns"] == []


def test_paging_survives_a_filter_trap_on_the_same_path(project, site):
    def paged(hit):
        return (
            f"<title>Shop</title>{links(f'/real/{number_in(hit) + 10}', f'/trap?page={min(number_in(hit) + 1, 20)}')}"
        )

    site.update(
        {"/": page("home", "/trap", "/trap?page=2"), "/trap*": filters, "/real/*": lambda hit: page(hit.target)}
    )
    site["/trap?page=*"] = lambda hit: paged(hit) if number_in(hit) <= 20 else Answer(status=404)
    assert set(project.run()) >= {f"/real/{n}" for n in itertools.chain(range(6), range(12, 31))}

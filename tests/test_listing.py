"""Which pages are found, and which of them are listed."""

import itertools
import json
import random
import re
import secrets
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlencode

import pytest

from tests.project import read_entries
from tests.server import Answer, links, page, prose, redirect


def canonical(target, name):
    return f'<link rel="canonical" href="{target}">{page(name)}'


def number_in(hit):
    return int(re.findall(r"-?\d+", hit.target)[-1])


def test_depth_is_the_shortest_path_even_when_that_is_slow(project, site):
    site.update({"/": page("home", "/slow", "/a"), "/slow": Answer(page("slow", "/meet"), delay=0.4)})
    site.update({"/a": page("a", "/b"), "/b": page("b", "/meet"), "/meet": page("meet", "/c"), "/c": page("c", "/d")})
    assert project.run("-q", crawl={"max_depth": 3}) == ["/", "/a", "/b", "/c", "/meet", "/slow"]
    assert (project.records["/meet"]["depth"], project.records["/meet"]["found_on"]) == (2, site.origin + "/slow")
    assert "max_depth" in project.output
    assert "/d" not in site.asked


def test_include_exclude_nofollow_and_drop_params(project, site):
    site["/"] = page("home", "/in/a?x=1", "/in/no", "/out") + '<a rel="nofollow" href="/in/b">b</a>'
    site.plain("/in/a", "/in/b", "/in/no", "/out")
    assert project.run(crawl={"include": "/in/", "exclude": ["no$"], "drop_params": ["*"]}) == ["/", "/in/a"]
    assert project.run(crawl={"follow_nofollow": True}) == ["/", "/in/a", "/in/b"]


def test_each_host_gets_a_sitemap_and_loses_it_with_its_last_page(project, site, other):
    site["/"] = page("home", "https://blog.site.test/", "https://elsewhere.test/")
    other["/"] = page("blog")
    origins = {"https://www.site.test": site.origin, "https://blog.site.test": other.origin}
    assert project.run("--allow-subdomains", crawl={"start_urls": "www.site.test"}, origins=origins) == [
        "https://www.site.test/"
    ]
    blog = project.sitemap.with_name("sitemap-blog.site.test.xml")
    assert [loc for loc, _ in read_entries(blog)] == ["https://blog.site.test/"]
    project.run()
    assert not blog.exists()


def test_a_www_twin_is_no_second_site(project, site):
    site.update({"/": page("home", "/a", "https://site.test/a", "http://www.site.test/"), "/a": page("a", "/")})
    origins = {
        twin: site.origin.replace("127.0.0.1", "localhost") for twin in ("https://site.test", "http://www.site.test")
    }
    project.origin = "https://www.site.test"
    assert project.run(crawl={"start_urls": project.origin}, origins=origins | {project.origin: site.origin}) == [
        "/",
        "/a",
    ]
    assert [file.name for file in project.sitemap.parent.iterdir()] == ["sitemap.xml"]


def test_several_start_urls_of_which_one_fails(project, site):
    site.plain("/a", "/b")
    assert project.run("-q", crawl={"start_urls": [f"{site.origin}/{name}" for name in "abc"]}) == ["/a", "/b"]
    assert "/c" in project.output


@pytest.mark.parametrize("limit", ["max_pages", "max_queue"])
def test_a_limit_is_kept_and_said_even_under_q(project, site, limit):
    site.update({"/": links(*(f"/p{n}" for n in range(30))), "/p*": lambda hit: page(hit.target)})
    assert 4 <= len(project.run("-q", crawl={limit: 5})) <= 5 + (limit == "max_queue")
    assert limit in project.output


def test_without_a_content_type_only_markup_is_a_page(project, site):
    site.update({"/": Answer("\n" + page("home", "/file"), type=""), "/file": Answer("%PDF <<", type="")})
    assert project.run() == ["/"]


def test_redirects(project, site):
    site["/"] = page("home", "/old", "/loop/a", "/endless/0", "/session", "/meta")
    site.update(
        {"/old": redirect("/older"), "/older": redirect("new", 301), "/loop/a": redirect("b"), "/loop/b": redirect("a")}
    )
    site["/endless/*"] = lambda hit: redirect(str(number_in(hit) + 1))
    site.update({"/session": redirect("/session?PHPSESSID=1"), "/session?PHPSESSID=1": page("session")})
    site["/meta"] = '<meta http-equiv="refresh" content="0; url=/new">'
    site.plain("/new")
    assert project.run() == ["/", "/new", "/session"]
    assert project.records["/loop/a"]["reason"] == "redirect_loop"
    assert ("/old", "→ /older → /new", "/") in project.issues("redirect")
    assert len(site.hits("/endless")) < 25


def test_a_canonical_is_ignored_if_it_cannot_be_right(project, site):
    named = {
        "/copy": "/real",
        "/a": "/b",
        "/b": "/a",
        "/dead": "/404",
        "/shy": "/noindex",
        "/back": "/back/",
        "/file": "file:///x",
    }
    named |= {"/moved": "/301", "/abroad": "https://elsewhere.test/x"}
    site.update({path: canonical(target, path) for path, target in named.items()})
    site.update({"/": page("home", *named), "/back/": redirect("/back"), "/301": redirect("/real")})
    site.update({"/noindex": '<meta name="robots" content="noindex">', "/real": page("real")})
    assert project.run() == ["/", "/a", "/b", "/back", "/dead", "/file", "/real", "/shy"]
    assert project.output.count("canonical") >= 3


def test_one_canonical_everywhere_is_a_mistake_but_one_for_a_series_is_not(project, site):
    site.update({path: canonical("/", path) for path in ("/a", "/b", "/c", "/?sort=up")})
    site["/"] = page("home", "/a", "/b", "/c", "/?sort=up")
    assert project.run() == ["/", "/a", "/b", "/c"]


def test_a_canonical_that_changes_with_each_request_ends(project, site):
    site.update({"/": page("home", "/a"), "/a*": lambda _: canonical(f"/a?x={secrets.token_hex(3)}", "a")})
    project.run()
    assert len(site.hits("/a")) < 25


def test_duplicates(project, site):
    text = prose("same")
    site.update(dict.fromkeys(("/long-name", "/b", "/a"), f"<title>One</title>{text}"))
    site.update({"/titled": f"<title>Two</title>{text}", "/titled?print": f"<title>Print</title>{text}"})
    site.update({"/self-canonical": canonical("/self-canonical", "twin"), "/t": page("twin")})
    alternates = '<link rel="alternate" hreflang="en-GB" href="/gb"><link rel="alternate" hreflang="en-US" href="/us">'
    site.update({path: alternates + page("english") for path in ("/gb", "/us")})
    site.update({f"/commit?id={n}": f"<title>Commit</title>{secrets.token_hex(20)}" for n in (1, 2)})
    site.update(dict.fromkeys(("/app1", "/app2"), '<div id="root"></div><script src="/app.js"></script>'))
    site["/"] = page("home", *site)
    kept = "/ /a /app1 /app2 /commit?id=1 /commit?id=2 /gb /self-canonical /titled /us"
    assert project.run(browser={"mode": "never"}) == kept.split()


def test_a_guess_does_not_displace_the_page_that_is_linked(project, site):
    site["/"] = site["/index.html"] = page("home") + '<p data-root="./">'
    assert project.run(crawl={"start_urls": site.origin + "/index.html"}) == ["/index.html"]


def test_not_found_pages_served_with_a_200(project, site):
    site["/*"] = lambda hit: f"<title>Shop</title><p>Nothing lives at {hit.target}, sorry. {secrets.token_hex(16)}</p>"
    site["/robots.txt"] = Answer(status=404)
    site["/"] = page("home", "/real", "/typo", "/product/9", "/errors") + "<script>x = '/guessed'</script>"
    site.update(
        {
            "/product/9": "<title>Product not found | Shop</title>",
            "/errors": "<title>404 Not Found</title>" + prose(1, 200),
        }
    )
    site.plain("/real")
    assert project.run(browser={"mode": "never"}) == ["/", "/errors", "/real"]
    assert [url for url, *_ in project.issues("broken link")] == ["/product/9", "/typo"]


@pytest.mark.parametrize("target", ["/lost", "/shop", "/"])
def test_a_server_that_redirects_what_it_does_not_have(project, site, target):
    site.update({"/*": redirect(target), "/robots.txt": "", "/": page("home", "/typo", "/shop")})
    site.plain("/lost", "/shop")
    assert project.run() == ["/", "/shop"]


def test_a_server_that_answers_everything_with_its_home_page(project, site):
    site.update({"/*": page("home", "/typo", "/real"), "/real": page("real")})
    assert project.run() == ["/", "/real"]


def test_expired_and_skipped_pages(project, site):
    def job(until):
        return f'<script type="application/ld+json">{json.dumps({"@type": "JobPosting", "validThrough": until})}</script>{page(until)}'

    site.update({"/open": job("2999-01-01"), "/over": job("2020-01-01T00:00:00Z"), "/filled": '<p class="filled">'})
    site["/until"] = Answer(page("until"), headers={"X-Robots-Tag": "unavailable_after: 2020-01-01"})
    site["/"] = page("home", *site)
    assert project.run(sitemap={"skip_selectors": ".filled"}) == ["/", "/open"]


def test_actions_are_never_requested(project, site):
    actions = ["/p?action=delete&id=1", "/shop?add-to-cart=7", "/w?redirect=no"]
    site["/"] = page("home", *actions, "/how-to-delete-files", "/films?action=1")
    site["/"] += "<script>go('/logout'); go('/api/deleteAll'); go('/cart/add/3'); go('/delivery')</script>"
    site.plain("/how-to-delete-files", "/films?action=1", "/delivery")
    assert project.run(browser={"mode": "never"}) == ["/", "/delivery", "/films?action=1", "/how-to-delete-files"]
    assert len(site.log) == 6


def test_wrong_guesses_are_not_reported_unless_a_link_names_them_too(project, site):
    site["/"] = page("home", "/a") + '<p data-url="/fragment"><p data-url="/none"><p data-url="/also-linked">'
    site.update({"/fragment": links("/row"), "/a": Answer(page("a", "/also-linked"), delay=0.2), "/row": page("row")})
    assert project.run() == ["/", "/a", "/row"]
    assert [(url, holder) for url, _, holder in project.issues("broken link")] == [("/also-linked", "/a")]


@pytest.mark.parametrize("past_the_end", ["empty", "last", "first", "404", "redirect", "next link"])
def test_page_numbers_are_tried_until_they_give_nothing(project, site, past_the_end):
    def listing(hit):
        number = number_in(hit)
        if number > 6 or number == 3:  # with a gap
            endings = {"404": Answer(status=404), "redirect": redirect("/list?page=1"), "empty": page("none")}
            endings["next link"] = page("none", f"/list?page={number + 1}", f"/login?next=/list%3Fpage%3D{number}")
            if past_the_end in endings:
                return endings[past_the_end]
            number = min(number, 6) if past_the_end == "last" and number > 3 else 1
        return page(f"list {number}", f"/item/{number}")

    site.update({"/": page("home", "/list?page=1"), "/list?page=*": listing, "/item/*": lambda hit: page(hit.target)})
    numbers = [1, 2, 4, 5, 6]
    assert project.run() == ["/", *(f"/item/{n}" for n in numbers), *(f"/list?page={n}" for n in numbers)]
    assert len(site.hits("/list")) < 12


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
def test_traps_are_cut_and_their_pattern_works(project, site, kind):
    site.update({"/": page("home", "/trap"), "/trap*": TRAPS[kind], "/real/*": lambda hit: page(hit.target)})
    listed = project.run()
    assert "/trap" in listed
    # Among so many days, the first month looks like a page of its own.
    assert len([path for path in listed if path.startswith("/trap")]) <= 1 + (kind == "calendar with days")
    assert len(site.hits("/trap")) < 200
    site.log.clear()
    project.run("--force", crawl={"exclude": [trap["exclude"] for trap in project.summary["traps"]]})
    assert [hit.target for hit in site.hits("/trap")] == ["/trap"]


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
    assert project.run() == sorted(["/trap", "/trap?m=24300", *(f"/trap?view={n}" for n in range(30))])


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
    "numbered links": lambda n: f'<a href="/missing/{n}">Job {n}</a>',
}


@pytest.mark.parametrize("kind", REAL_SERIES)
def test_a_long_chain_through_real_content_is_never_cut(project, site, kind):
    site["/"] = page("home", "/part/0")
    site["/part/*"] = lambda hit: (
        f"<title>Part</title>{REAL_SERIES[kind](number_in(hit))}" + links(min(number_in(hit) + 1, 149))
    )
    assert len(project.run()) == 151


def test_a_large_section_that_differs_only_in_numbers_is_never_cut(project, site):
    site["/"] = page("home", "/shelf/0")
    site["/shelf/*"] = lambda hit: links(
        min(number_in(hit) + 1, 9), *(f"/sku/{30 * number_in(hit) + n}" for n in range(30))
    )
    site["/sku/*"] = lambda hit: (
        f"<title>Part {number_in(hit)}</title>Price {number_in(hit)}" + links((number_in(hit) + 1) % 300)
    )
    assert len(project.run()) == 311
    assert project.summary["traps"] == []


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


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ({}, "404"),
        ({"/": Answer(status=403)}, "403"),
        ({"/": '<meta name="robots" content="noindex">'}, "noindex"),
        ({"/": Answer("{}", type="application/json")}, "not an HTML page"),
        ({"/": redirect("https://elsewhere.test/")}, "https://elsewhere.test/, which is outside the site"),
        ({"/": redirect("/a"), "/a": redirect("/")}, "redirects never reach"),
        ({"/": canonical("https://live.test/", "staging")}, "https://live.test/"),
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "robots.txt"),
        ({"/robots.txt": "User-agent: *\nCrawl-delay: 86400"}, "Crawl-delay"),
    ],
)
def test_with_nothing_to_list_nothing_is_written_and_the_cause_is_named(project, site, pages, cause):
    site.update(pages)
    assert project.run("-q", code=1) == []
    assert cause in project.output


def test_a_sitemap_of_one_url_comes_with_a_reason(project, site):
    site["/"] = page("home", "https://shop.elsewhere.test/", "#/route")
    assert project.run() == ["/"]
    assert "shop.elsewhere.test" in project.output
    assert "#/ routes" in project.output

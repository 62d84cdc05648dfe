"""With nothing configured, the site itself shows what is a page, what is worth a request, and what has changed."""

import random
import tomllib
import zlib

import pytest

from tests.support.server import Answer, links, page, prose
from tests.support.shop import Shop


@pytest.fixture
def shop(site):
    site["/*"] = shop = Shop()
    return shop


def test_a_shop_gives_its_pages_and_nothing_else_at_a_bounded_cost(project, site, shop):
    assert set(project.run("-q")) == shop.pages()
    assert project.output == ""
    first_night = len(site.log)
    site.log.clear()
    assert set(project.run()) == shop.pages()
    assert max(len(site.log), first_night) < 3.2 * len(shop.pages())


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_answers_decides_nothing(project, site, shop, seed):
    chance = random.Random(seed)

    def in_its_own_time(hit):
        answer = shop(hit)
        return Answer(answer, delay=0.05 * (chance.random() < 0.15)) if isinstance(answer, str) else answer

    site["/*"] = in_its_own_time
    assert set(project.run()) == shop.pages()


def test_only_a_pages_own_change_moves_its_date(project, site, shop):
    project.run()
    for shop.day in 1, 2:
        shop.prices[shop.day] += 1
        shop.edits[100 + shop.day] += 1
        project.run()
        moved = {url.removeprefix(site.origin) for url in project.summary["changes"]["modified"]}
        assert moved & shop.books() == {f"/k/{shop.day}", f"/k/{100 + shop.day}"}
        assert len(moved) == 3, moved  # the list that shows the price


@pytest.mark.parametrize(
    "facts", ["<p>{price} € {views} zzz", "<p>{price}<p>{views}", "<p>Kwota: {price} Ile: {views}"]
)
def test_a_price_is_told_from_the_counter_beside_it(project, site, facts):
    for night in 0, 1:
        site["/"] = page("home", *(f"/item/{n}" for n in range(8))) + f"<p>{8 + night}"
        for n in range(8):
            site[f"/item/{n}"] = page(f"item {n}") + facts.format(price=20 + night * (n == 3), views=n + 50 * night)
        project.run()
    assert [url for url in project.summary["changes"]["modified"] if "/item/" in url] == [site.origin + "/item/3"]


def test_the_owner_is_shown_what_was_learnt_and_can_overrule_it(project, site, shop):
    project.run()
    shelf = next(iter(shop.shelves))
    put_off = next(each for each in project.summary["patterns"] if each["pattern"] == "/*/*?skad")
    assert "it was put off" in project.explain(put_off["example"].removeprefix(site.origin))
    site.log.clear()
    project.run("--dry-run", crawl=tomllib.loads(put_off["overrule"]))
    assert sum("?skad=" in target for target in site.asked) >= put_off["requested"] + put_off["skipped"] / 2
    project.run(crawl={"keep": None})
    view = next(path for path, record in project.records.items() if record["reason"] == "view" and shelf + "?" in path)
    assert f"only a view of another page, such as a filter or an order ({shelf})" in project.explain(view)
    assert shelf + "?jez=pl" in project.run(crawl={"keep": "[?]jez=pl$"})


def test_explain_quotes_what_moved_a_date(project, site):
    site["/"] = [page("home"), page("home") + "<p>Closed on Mondays."]
    project.run()
    project.run()
    assert 'New at its last change: "Closed on Mondays."' in project.explain("/")


def test_dropping_the_junk_of_an_earlier_sitemap_says_what_to_do(project, site, shop):
    project.run(crawl={"keep": "[?&](jez|okl|kol)="})
    project.run(code=1, crawl={"keep": None})
    assert "are filters, searches or other views" in project.output
    assert set(project.run("--force")) == shop.pages()


LIST = "<title>Shoes</title><h1>Shoes</h1><ul>{}</ul>"
ITEMS = [f"<li>{links(f'/item/{n}')}" for n in range(4)]
VARIANTS = {
    "an order": (LIST.format("".join(ITEMS[::-1])), False),
    "an order that its title names": (LIST.format("".join(ITEMS[::-1])).replace("Shoes<", "Shoes by price<"), False),
    "a filter": (LIST.format(ITEMS[0]), False),
    "a filter that finds nothing": (LIST.format("") + "<p>Nic tu nie ma." + links("/shoes?x=a", "/shoes?x=b"), False),
    "a filter with words of its own": (LIST.format(ITEMS[0]) + prose("red shoes", 12), True),
    "a tag with its own title": (LIST.format(ITEMS[0]).replace("Shoes", "Red"), True),
    "a page under the site's one title": (
        "<title>Shoes</title><h1>Care</h1><p>Polish them with wax once a week.",
        True,
    ),
    "a picture": (LIST.format("") + '<img src="/big.jpg">', True),
}


@pytest.mark.parametrize("kind", VARIANTS)
def test_a_variant_of_a_list_is_listed_only_if_it_has_something_of_its_own(project, site, kind):
    site["/shoes?x=y"], is_listed = VARIANTS[kind]
    site.update({"/": page("home", "/shoes", "/shoes?x=y"), "/shoes": LIST.format("".join(ITEMS))})
    site["/item/*"] = lambda hit: page(hit.target)
    assert ("/shoes?x=y" in project.run()) == is_listed


def test_a_numbered_filter_that_the_list_does_not_offer_is_no_later_page(project, site):
    site.update({"/": page("home", "/shoes", "/shoes?maker=4"), "/item/*": lambda hit: page(hit.target)})
    others = "".join(f"<li>{links(f'/item/{n}')}" for n in (3, 7, 8, 9))
    site.update({"/shoes": LIST.format("".join(ITEMS)), "/shoes?maker=4": LIST.format(others)})
    assert {"/shoes?maker=4", "/item/9"}.intersection(project.run()) == {"/item/9"}


def test_a_view_that_answers_before_its_parent_is_still_a_view(project, site):
    site.update({"/": page("home", "/shoes", "/shoes?x=y"), "/item/*": lambda hit: page(hit.target)})
    site.update({"/shoes": Answer(LIST.format("".join(ITEMS)), delay=0.3), "/shoes?x=y": LIST.format(ITEMS[0])})
    assert "/shoes?x=y" not in project.run()


def test_figures_that_differ_by_a_parameter_are_pages(project, site):
    site["/"] = page("home", "/rates", *(f"/rates?of={n}" for n in range(2001, 2021)))
    site["/rates*"] = lambda hit: (
        "<title>Rates</title>" + "".join(f"<p>Q{n}: {zlib.crc32(hit.target.encode()) % 9973 + n}" for n in range(4))
    )
    assert len(project.run()) == 22


def test_exports_are_only_sampled(project, site):
    site["/"] = page("home", *(f"/row/{n}" for n in range(200)))
    site["/row/*"] = lambda hit: (
        Answer("{}", type="application/json") if "." in hit.target else page(hit.target, hit.target + ".json")
    )
    assert len(project.run(crawl={"workers": 1})) == 201
    assert len(site.log) < 310


@pytest.mark.parametrize(
    ("markup", "is_listed"),
    [
        ("<title>Basket</title><h1>Basket</h1><p>Woven by hand, 30 EUR", True),
        ('<title>Wejście</title><form>Hasło <input type="password"></form>', False),
        (f"<title>Password safety</title>{prose('advice')}", True),
        (f'<title>Forum</title><form><input type="password"></form>{prose("threads", 120)}', True),
        ("<title>404 Not Found</title><p>What it means.", True),
        ('<title>Contact</title><form><input name="mail"><textarea></textarea></form>', True),
    ],
)
def test_no_word_drops_a_page_but_a_bare_password_form_does(project, site, markup, is_listed):
    site.update({"/": page("home", "/p"), "/p": markup})
    assert ("/p" in project.run()) == is_listed


def test_names_that_differ_by_a_number_in_a_word_are_pages_at_any_depth(project, site):
    for name in "Visitor1", "Visitor14":
        site[f"/{name}.html"] = f"<title>{name}</title><p>Class {name}</p>{links(f'/uses/{name}.html')}"
        site[f"/uses/{name}.html"] = f"<title>Uses of {name}</title><p>No usage of {name}</p>"
    site["/"] = page("home", "/Visitor1.html", "/Visitor14.html")
    assert len(project.run()) == 5

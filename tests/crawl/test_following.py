import pytest

from tests.support.server import Answer, links, page, redirect
from tests.support.sites import number_in


def test_depth_is_the_shortest_path_even_when_that_is_slow(project, site):
    site.update({"/": page("home", "/slow", "/a"), "/slow": Answer(page("slow", "/meet"), delay=0.4)})
    site.update({"/a": page("a", "/b"), "/b": page("b", "/meet"), "/meet": page("meet", "/c"), "/c": page("c", "/d")})
    assert project.run("-q", crawl={"max_depth": 3}) == ["/", "/a", "/b", "/c", "/meet", "/slow"]
    assert (project.records["/meet"]["depth"], project.records["/meet"]["found_on"]) == (2, site.origin + "/slow")
    assert "max_depth" in project.output
    assert "/d" not in site.asked


@pytest.mark.parametrize(
    ("rule", "listed"),
    [
        ({"include": "/in/"}, ["/in/a?x=1"]),
        ({"exclude": ["t$"]}, ["/in/a?x=1"]),
        ({"drop_params": "*"}, ["/in/a", "/out"]),
        ({"follow_nofollow": True}, ["/in/a?x=1", "/in/b", "/out"]),
    ],
)
def test_the_owners_rules_decide_what_is_followed(project, site, rule, listed):
    site["/"] = page("home", "/in/a?x=1", "/out") + '<a rel="nofollow" href="/in/b">b</a>'
    site.plain("/in/a", "/in/a?x=1", "/in/b", "/out")
    assert project.run(crawl=rule) == ["/", *listed]


@pytest.mark.parametrize("limit", ["max_pages", "max_queue"])
def test_a_limit_is_kept_and_said_even_under_q(project, site, limit):
    site.update({"/": links(*(f"/p{n}" for n in range(30))), "/p*": lambda hit: page(hit.target)})
    assert 4 <= len(project.run("-q", crawl={limit: 5})) <= 5 + (limit == "max_queue")
    assert limit in project.output


def test_without_a_content_type_only_markup_is_a_page(project, site):
    site.update({"/": Answer("\n" + page("home", "/file"), type=""), "/file": Answer("%PDF <<", type="")})
    assert project.run() == ["/"]


def test_a_redirects_end_is_listed_and_its_chain_reported(project, site):
    site.update(
        {"/": page("home", "/old"), "/old": redirect("/older"), "/older": redirect("new", 301), "/new": page("new")}
    )
    assert project.run() == ["/", "/new"]
    assert ("/old", "→ /older → /new", "/") in project.issues("redirect")


def test_redirects_without_an_end_are_given_up(project, site):
    site.update({"/": page("home", "/loop/a", "/endless/0"), "/loop/a": redirect("b"), "/loop/b": redirect("a")})
    site["/endless/*"] = lambda hit: redirect(str(number_in(hit) + 1))
    assert project.run() == ["/"]
    assert project.records["/loop/a"]["reason"] == "redirect_loop"
    assert len(site.hits("/endless")) < 25


def test_a_redirect_that_only_adds_a_session_is_none(project, site):
    site.update({"/": redirect("/?PHPSESSID=1"), "/?PHPSESSID=1": page("home")})
    assert project.run() == ["/"]


def test_a_meta_refresh_is_a_redirect(project, site):
    site.update({"/": '<meta http-equiv="refresh" content="0; url=/new">', "/new": page("new")})
    assert project.run() == ["/new"]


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
    listed = [
        path for path in project.run() if past_the_end != "next link" or path != "/list?page=8"
    ]  # a link names it
    assert listed == ["/", *(f"/item/{n}" for n in numbers), *(f"/list?page={n}" for n in numbers)]
    assert len(site.hits("/list")) < (40 if past_the_end == "next link" else 12)


def test_subdomains_are_crawled_only_if_asked(project):
    for folder, html in {"www": page("home", "https://blog.site.test/"), "blog": page("blog")}.items():
        (project.folder / folder).mkdir()
        (project.folder / folder / "index.html").write_text(html)
    project.set(crawl={"start_urls": "site.test"}, origins={"site.test": "www", "blog.site.test": "blog"})
    blog = project.sitemap.with_name("sitemap-blog.site.test.xml")
    project.run()
    assert not blog.exists()
    project.run("--allow-subdomains")
    assert "<loc>https://blog.site.test/</loc>" in blog.read_text()


def test_a_guessed_page_that_repeats_the_last_one_is_not_listed(project, site):
    def blog(hit):
        number = min(int(hit.target.partition("=")[2] or 1), 3)
        pager = "".join(f'<a href="/blog?page={n}">{n}</a>' for n in (2, 3))
        return f"<title>Blog</title><p>{'word' * number} said {number * 'a'} by {number * 'b'} and {number * 'c'} of it all</p>{links(f'/post/{"x" * number}')}<nav>{pager}</nav>"

    site.update({"/": page("home", "/blog"), "/blog*": blog, "/post/*": lambda hit: page(hit.target)})
    assert [path for path in project.run() if "?" in path] == ["/blog?page=2", "/blog?page=3"]

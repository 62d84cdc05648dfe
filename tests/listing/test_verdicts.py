import json
import secrets

import pytest

from tests.support.project import read_entries
from tests.support.server import WORDS, Answer, page, prose, redirect


def canonical(target, name):
    return f'<link rel="canonical" href="{target}">{page(name)}'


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


def test_of_each_set_of_copies_the_best_is_listed(project, site):
    text = prose("same")
    site.update(dict.fromkeys(("/long-name", "/b", "/a"), f"<title>One</title>{text}"))
    site.update({"/titled": f"<title>Two</title>{text}", "/titled?print": f"<title>Two (print)</title>{text}"})
    site.update({"/self-canonical": canonical("/self-canonical", "twin"), "/t": page("twin")})
    alternates = '<link rel="alternate" hreflang="en-GB" href="/gb"><link rel="alternate" hreflang="en-US" href="/us">'
    site.update({path: alternates + page("english") for path in ("/gb", "/us")})
    site.update({f"/commit?id={n}": f"<title>Commit</title>{prose(n, 1)}" for n in (1, 2)})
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
    site["/"] = page("home", "/real", "/typo", "/errors") + "<script>x = '/guessed'</script>"
    site["/errors"] = "<title>404 Not Found</title>" + prose(1, 2)
    site.plain("/real")
    assert project.run(browser={"mode": "never"}) == ["/", "/errors", "/real"]
    assert [url for url, *_ in project.issues("broken link")] == ["/typo"]


def test_a_large_section_may_have_a_not_found_page_of_its_own(project, site):
    products = [f"/shop/{name}" for name in WORDS[:10]]
    site.update({"/": page("home", *products, "/shop/old-kettle"), **{path: page(path) for path in products}})
    site["/shop/*"] = lambda hit: f"<title>Oj</title><p>Nie ma {hit.target[6:].replace('-', ' ')} w naszym sklepie."
    assert project.run() == ["/", *products]
    assert "soft_404" in project.explain("/shop/old-kettle")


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


@pytest.mark.parametrize("error", ["<title>Database Error</title>No connection", page("Back soon", "/a")])
def test_a_new_page_that_shows_the_error_of_known_pages_is_not_listed(site, project, error):
    site.update({"/": page("Home", "/a", "/b"), "/a": page("A", "/"), "/b": page("B", "/")})
    project.run()
    site.update({"/": page("Home", "/a", "/b", "/new"), "/a": error, "/b": error, "/new": error})
    assert project.run() == ["/", "/a", "/b"]
    assert project.records["/new"]["reason"] == project.records["/a"]["reason"] != ""


def test_sitemap_exclude_follows_but_does_not_list_and_beats_keep(project, site):
    site.update({"/": page("home", "/tags"), "/tags": page("tags", "/a"), "/a": page("a")})
    assert project.run() == ["/", "/a", "/tags"]
    assert project.run(crawl={"keep": "tags"}, sitemap={"exclude": "/tags$"}) == ["/", "/a"]
    assert "sitemap.exclude (/tags$)" in project.explain("/tags")


def test_many_different_pages_that_name_one_canonical_are_a_warning(project, site):
    posts, others = [f"/blog/{word}" for word in WORDS[:5]], [f"/{word}" for word in WORDS[:8]]
    site.update({"/": page("home", "/blog", *others), "/blog": page("blog", *posts)})
    site.update({post: canonical("/blog", post) for post in posts})
    site.plain(*others)
    assert not set(posts) & set(project.run("-q"))
    assert f"5 pages with different titles, such as {site.origin}{min(posts)}, name" in project.output


def test_a_run_that_sees_part_of_a_list_keeps_its_later_pages(project, site):
    def hats(hit):
        number = int(hit.target.partition("=")[2] or 1)
        return f'<title>Hats</title><a href="/hat/{number}">A hat</a> <a href="/hats?p={min(number + 1, 6)}">Next</a>'

    site.update({"/": page("home", "/hats"), "/hats*": hats, "/hat/*": lambda hit: page(hit.target)})
    listed = project.run()
    assert len(listed) == 13
    assert [project.run("--max-pages", "5") for _ in range(4)] == [listed] * 4

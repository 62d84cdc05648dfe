"""Links with a session, and a wiki's tools, cost only a few requests; actions are never tried."""

import secrets
import uuid

import pytest

from tests.support.server import Answer, links, page, prose, redirect
from tests.support.sites import NOINDEX


@pytest.mark.parametrize("token", [lambda: secrets.token_hex(16), lambda: "a1" * 16], ids=["reissued", "steady"])
def test_a_session_id_is_dropped(project, site, token):
    def forum(hit):
        path, sid = hit.target.partition("?")[0], token()
        return page(path, *(f"/t/{n}?sid={sid}" for n in range(20)))

    site.update({"/": lambda _: redirect(f"/t/0?sid={token()}"), "/t/*": forum})
    assert project.run() == sorted(f"/t/{n}" for n in range(20))
    assert len(site.log) < 40


@pytest.mark.parametrize("bare", ["missing", "the latest"])
def test_a_token_that_names_a_story_is_kept(project, site, bare):
    stories = sorted(f"/story?sid={uuid.uuid4()}" for _ in range(4))
    site.update({path: f"<title>News</title>{prose(path, 20 + 9 * n)}" for n, path in enumerate(stories)})
    site.update({"/": page("home", *stories), "/story": Answer(status=404) if bare == "missing" else site[stories[0]]})
    first = stories[0] if bare == "missing" else "/story"  # which is the plainer URL of that page
    assert project.run() == project.run() == ["/", first, *stories[1:]]


def test_a_token_that_only_members_get_is_not_used(project, site, monkeypatch):
    monkeypatch.setenv("SITECHART_COOKIE", "session=cookie-77b2e0")
    site["/"] = lambda hit: page("home", *["/file?token=" + "a1" * 16] * bool(hit.headers["Cookie"]))
    site["/file?*"] = page("signed")
    assert project.run() == ["/"]
    assert site.hits("/file?") == []


@pytest.mark.parametrize("tool", ["/w?title={}&action={}", "/wiki/{}?do={}"])
def test_a_wikis_tools_cost_next_to_nothing(project, site, tool):
    names = [f"Topic_{letter}" for letter in "abcdefghijklmnopqrst"]
    for name in names:
        site[f"/wiki/{name}"] = page(name, tool.format(name, "edit"), tool.format(name, "history"))
    site["/"] = page("home", *site, tool.format("Home", "edit"))
    site["/w*"] = lambda hit: NOINDEX + page(hit.target)
    assert project.run() == ["/", *(f"/wiki/{name}" for name in names)]
    assert len([target for target in site.asked if "?" in target]) < 15


def test_links_to_unwritten_pages_are_only_sampled(project, site):
    site.update({"/": page("home", *(f"/w?title=T{n}&action=edit" for n in range(30))), "/w?*": NOINDEX})
    assert project.run() == ["/"]
    assert len(site.hits("/w?")) == 10


def test_real_pages_may_read_like_tools(project, site):
    products = [f"/index.php?action=info&id={n}" for n in range(9)]
    site.update({path: page(path, *products[: n + 2]) for n, path in enumerate(products)})
    site.update({"/": page("home", "/about", products[0]), "/about": page("about", "/about?mode=history")})
    site.plain("/about?mode=history")
    assert project.run() == ["/", "/about", "/about?mode=history", *products]


def test_with_credentials_no_link_that_deletes_is_followed(project, site, monkeypatch):
    monkeypatch.setenv("SITECHART_COOKIE", "session=cookie-77b2e0")
    deeds = ["/posts/7/delete", "/deletePost.php?id=7", "/comment_remove/3", "/del/4", "/w?action=watch&id=1"]
    pages = ["/how-to-delete-files", "/sql-delete.html"]
    marked = """<a href="/x/1" data-method="delete">×</a><a href="/x/2" onclick="return confirm('Biztos?')">×</a>"""
    site.update({"/": page("home", *deeds, *pages) + marked, "/x/*": page("x")})
    site.plain(*pages)
    assert project.run() == ["/", *pages]
    assert set(site.asked) == {"/robots.txt", "/", "/sitechart-not-found-check", *pages}


def test_an_attribute_that_names_a_write_is_no_guess(project, site):
    names = ["update-url", "upload-url", "success-url", "file-upload_path"]
    site["/"] = "".join(f'<p data-{name}="/write/{name[:3]}">' for name in names) + links("/a")
    site["/"] += '<p data-url="/write/x" data-method="post"><p data-post-url="/post"><p data-editorial-url="/ed">'
    site.plain("/a", "/post", "/ed")
    assert project.run() == ["/", "/a", "/ed", "/post"]
    assert site.hits("/write") == []


def test_without_credentials_no_link_that_deletes_is_followed_either(project, site):
    deeds = ["/posts/7/delete", "/posts/7-oak/destroy/", "/deletePost.php?id=7", "/remove/0a1b2c3d-4e5f", "/del/4"]
    pages = ["/commands/delete", "/how-to-delete-files", "/2024/remove-stains", "/v2/api/delete/"]
    marks = ['data-method="DELETE"', 'data-turbo-method="post"', "onclick=\"return confirm('?')\"", 'hx-delete=""']
    site["/"] = page("home", *deeds, *pages) + "".join(f'<a href="/x/{n}" {mark}>×</a>' for n, mark in enumerate(marks))
    site["/"] += '<a href="/read" data-method="get">read</a>'
    site.plain(*pages, "/read")
    assert project.run() == sorted(["/", "/read", *pages])
    assert set(site.asked) == {"/robots.txt", "/sitechart-not-found-check", *project.listed}

"""With credentials, the sitemap holds only what the public gets, and no secret is stored."""

import json
import os
from html import escape
from urllib.parse import quote

import pytest

from tests.support.server import Answer, links, page, prose, redirect

SECRET = "k3y/9+a=b&c<7"


@pytest.fixture(autouse=True)
def member(monkeypatch):
    monkeypatch.setenv("SITECHART_COOKIE", "session=cookie-77b2e0; region=australia; sale=summer2024")


def two_faced(members, public):
    return lambda hit: members if "77b2e0" in (hit.headers["Cookie"] or "") else public


STORY = prose("story", 150)


MENU = "<div>" + links(*["/"] * 5) + "</div>"


PUBLIC_VIEWS = {
    "a wall under the same title": (f'<title>T</title>{MENU}<a href="/">Mit Firmenkonto fortfahren</a>', False),
    "a wall in another language": ("<title>T</title><p>ログインしてください</p>", False),
    "a password form with much to say": (f'<title>T</title>{prose("terms", 200)}<input type="password">', False),
    "a redirect": (redirect("/"), False),
    "another title": (f"<title>Other</title>{STORY}", True),
    "a box for signing in": (f'<title>T</title><input type="password">{STORY}', True),
    "a teaser": (f"<title>T</title>{STORY[:300]}…<p>Join to read on", True),
    "a landing page in place of a dashboard": (f"<title>Welcome</title>{prose('pitch', 150)}", True),
}


@pytest.mark.parametrize("kind", PUBLIC_VIEWS)
def test_the_public_view_decides(project, site, kind):
    view, is_listed = PUBLIC_VIEWS[kind]
    site.update({"/": page("home", "/p"), "/p": two_faced(f"<title>T</title>{MENU}{STORY}", view)})
    assert ("/p" in project.run()) == is_listed


def test_one_long_wall_for_many_pages_is_private(project, site):
    site.update({f"/{n}": two_faced(page(n), f"<title>Portal</title>{prose('wall', 200)}") for n in range(2)})
    site["/"] = page("home", "/0", "/1")
    assert project.run() == ["/"]


def test_a_page_that_sends_members_on_is_listed_for_the_public(project, site):
    site["/"] = two_faced(redirect("/dashboard"), f"<title>Welcome</title>{STORY}")
    site.update({"/dashboard": two_faced(page("mine", "/open"), Answer(status=401)), "/open": page("open")})
    assert project.run() == ["/", "/open"]


def test_no_members_media_or_words_are_published_on_any_night(project, site):
    def view(name):
        video = {"@type": "VideoObject", "name": name, "thumbnailUrl": "/t.jpg", "contentUrl": f"/{name}.mp4"}
        data = f'<script type="application/ld+json">{json.dumps(video)}</script>'
        return Answer(f'<title>{name}</title>{data}{STORY}<img src="/{name}.png">', etag=True)

    site["/"] = two_faced(view("signed"), view("free"))
    for _ in range(2):
        project.run(sitemap={"images": True, "videos": True})
        assert (project.sitemap.read_text().count("free"), "signed" in project.sitemap.read_text()) == (4, False)
    assert project.summary["not_modified"] == 1


def test_a_page_that_closes_to_the_public_leaves_though_members_see_no_change(project, site):
    members = Answer(page("p"), etag=True)
    site.update({"/": page("home", "/p"), "/p": members})
    assert project.run() == ["/", "/p"]
    site["/p"] = two_faced(members, Answer(status=503))
    assert project.run() == ["/", "/p"]
    site["/p"] = two_faced(members, "<title>p</title>Sign in")
    assert project.run() == ["/"]


@pytest.mark.chrome
def test_an_app_is_rendered_for_the_public_too(project, site):
    site["/"] = (
        """<div id="r"></div><script>fetch('/' + 'data').then(x => x.text()).then(x => r.innerHTML = x)</script>"""
    )
    site["/data"] = two_faced(f'{STORY}<img src="/signed.png">{links("/open")}', f'{STORY}<img src="/free.png">')
    site.plain("/open")
    assert project.run(sitemap={"images": True}) == ["/", "/open"]
    assert ("free.png" in project.sitemap.read_text(), "signed" in project.sitemap.read_text()) == (True, False)
    site["/data"] = two_faced(site["/data"](site.hits("/data")[0]), Answer(status=401))
    assert project.run() == ["/open"]


def test_a_cookie_that_is_a_word_breaks_no_link(project, site):
    site["/"] = page("home", "/australia/", "/summer2024", "/a?sid=cookie-77b2e0&n=1", "/key/cookie-77b2e0")
    site.plain("/australia/", "/summer2024", "/a?n=1")
    assert project.run() == ["/", "/a?n=1", "/australia/", "/summer2024"]
    assert not any("REDACTED" in target for target in site.asked)


@pytest.mark.parametrize(
    "echo",
    [
        escape(SECRET),
        quote(SECRET),
        quote(SECRET, safe="").lower(),
        quote(quote(SECRET, safe="")),
        SECRET.replace("/", "\\/").replace("<", "\\u003C"),
        "".join(f"&#{ord(character)};" for character in SECRET),
    ],
)
def test_an_escaped_secret_is_redacted(project, site, monkeypatch, echo):
    monkeypatch.setenv("SITECHART_AUTH_TOKEN", SECRET)
    site["/"] = page(f"Hello {echo}")
    project.run()
    assert project.records["/"]["title"] == "Hello REDACTED"


def test_reports_obey_the_umask_and_the_sitemap_stays_readable(project, site):
    site.plain("/")
    project.run("--jsonl", str(records := project.folder / "out.jsonl"))
    umask = os.umask(0o077)
    try:
        project.run("--jsonl", str(records))
    finally:
        os.umask(umask)
    reports = [records, *(project.data / name for name in ("pages.jsonl", "issues.csv", "report.html", "summary.json"))]
    assert {file.stat().st_mode & 0o777 for file in reports} == {0o600}
    assert project.sitemap.stat().st_mode & 0o777 == 0o644

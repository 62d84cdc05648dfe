import pytest

from sitechart.net.robots import read_rules
from tests.support.server import Answer, page, redirect


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("\ufeffUser-agent: *\nDisallow: /a", False),
        ("User-agent: *\rDisallow: /\rAllow: /a$", True),
        ("User-agent: site\nDisallow: /", True),
        ("User-agent: SiteChart/2.0\nDisallow: /\n\nUser-agent: *\nAllow: /", False),
        ("User-agent: *\n" + "Disallow: /padding\n" * 27_000 + "Disallow: /a", False),
    ],
    ids=["BOM", "longest match", "part of our name", "name with version", "500 KiB"],
)
def test_robots_rules(text, allowed):
    assert read_rules(text.encode(), "sitechart").allows("https://a.test/a") == allowed


@pytest.mark.parametrize(("status", "code"), [(401, 0), (403, 0), (404, 0), (429, 1), (500, 1)])
def test_robots_txt_fails_closed(project, site, status, code):
    site.update({"/robots.txt": Answer(status=status), "/": page("home")})
    project.run(code=code)
    assert ("/" in site.asked) == (code == 0)


def test_robots_txt_is_followed_through_redirects_unless_it_is_not_obeyed(project, site):
    site.update({"/robots.txt": redirect("/r"), "/r": "User-agent: *\nDisallow: /a", "/": page("home", "/a")})
    site.plain("/a")
    assert project.run() == ["/"]
    assert project.summary["robots_skipped"] == 1
    assert project.run(fetch={"obey_robots": False}) == ["/", "/a"]


@pytest.mark.parametrize(
    "challenge", [Answer(status=403, headers={"cf-mitigated": "challenge"}), Answer("<title>Just a moment...</title>")]
)
def test_a_challenged_robots_txt_is_unreadable(project, site, challenge):
    site.update({"/robots.txt": challenge, "/": page("home")})
    project.run(code=1)
    assert ("robots.txt could not be read" in project.output, site.asked) == (True, ["/robots.txt"])

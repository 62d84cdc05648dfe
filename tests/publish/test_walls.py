from urllib.parse import quote

import pytest

from tests.support.server import Answer, links, page, redirect
from tests.support.sites import many_pages

CONSENT = '<title>One moment</title><p>Do you accept cookies?</p><form method="post"><button>Yes</button></form>'


WALLS = {
    "a redirect with the way back": {"/*": lambda hit: redirect(f"/gate?to={quote(hit.target)}"), "/gate*": "<p>Tak?"},
    "a redirect to a form": {"/": redirect("/gate"), "/gate": CONSENT + links("/terms"), "/terms": page("terms")},
    "a form at every address": {"/*": CONSENT},
}


@pytest.mark.parametrize("kind", WALLS)
def test_a_wall_is_not_published_as_the_site(project, site, kind):
    site.update({"/robots.txt": "", **WALLS[kind]})
    assert project.run(code=1) == []
    assert "wall" in project.output
    assert project.run("--force")


def test_a_small_site_that_redirects_all_to_its_home_page_is_no_wall(project, site):
    site.update({"/robots.txt": "", "/*": redirect("/en/"), "/en/": page("home", "/en/a"), "/en/a": page("a")})
    assert project.run() == ["/en/", "/en/a"]


@pytest.mark.parametrize("refuses", ["after a while", "by path"])
def test_a_first_night_that_a_firewall_refuses_stops_soon(project, site, refuses):
    def firewall(hit):
        return (len(site.log) if refuses == "after a while" else int(hit.target[3:])) > 28 and Answer(status=403)

    many_pages(site, firewall)
    assert project.run(code=1) == []
    assert "refused most pages" in project.output
    assert len(site.log) < 150

"""Consent walls, firewalls, rate limiters, and servers that stand in for a site."""

import ssl
from urllib.parse import quote

import pytest
import trustme

from tests.server import Answer, links, page, redirect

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


@pytest.mark.parametrize(
    "challenge", [Answer(status=403, headers={"cf-mitigated": "challenge"}), Answer("<title>Just a moment...</title>")]
)
def test_a_challenged_robots_txt_is_unreadable(project, site, challenge):
    site.update({"/robots.txt": challenge, "/": page("home")})
    project.run(code=1)
    assert ("robots.txt could not be read" in project.output, site.asked) == (True, ["/robots.txt"])


def many_pages(site, answer, count=400):
    site["/"] = page("home", *(f"/p/{n}" for n in range(count)))
    site["/p/*"] = lambda hit: answer(hit) or page(hit.target)


@pytest.mark.parametrize("refuses", ["after a while", "by path"])
def test_a_first_night_that_a_firewall_refuses_stops_soon(project, site, refuses):
    def firewall(hit):
        return (len(site.log) if refuses == "after a while" else int(hit.target[3:])) > 28 and Answer(status=403)

    many_pages(site, firewall)
    assert project.run(code=1) == []
    assert "refused most pages" in project.output
    assert len(site.log) < 150


@pytest.mark.parametrize("status", [403, 503])
def test_a_closed_section_costs_no_other_page(project, site, monkeypatch, status):
    monkeypatch.setattr("sitechart.net.throttle._MAX_PENALTY", 0.001)
    many_pages(site, lambda hit: 150 <= int(hit.target[3:]) < 270 and Answer(status=status))
    assert len(project.run(crawl={"workers": 1})) == 281


@pytest.mark.parametrize("status", [429, 503])
def test_the_pace_settles_under_a_rate_limit(project, site, status):
    many_pages(site, lambda hit: sum(each.at > hit.at - 0.2 for each in site.log) > 5 and Answer(status=status), 80)
    assert len(project.run(fetch={"retries": 3, "delay": 0.01})) == 81
    assert sum(hit.status == status for hit in site.log) < 20


def test_a_long_retry_after_leaves_the_host_alone_and_costs_no_page(project, site):
    many_pages(site, lambda _: None, 50)
    listed = project.run()
    many_pages(site, lambda _: Answer(status=429, headers={"Retry-After": "86400"}), 50)
    site.log.clear()
    assert project.run("-q", fetch={"retries": 3}, crawl={"workers": 1}) == listed
    assert len(site.hits("/p/")) == 1
    assert "a pause of 86,400 s" in project.output


def crawl_stand_in(project, server, **fetch):
    project.origin = "https://www.site.test"
    return project.run(crawl={"start_urls": project.origin}, origins={project.origin: server.origin}, fetch=fetch)


def test_a_server_named_by_address_is_asked_under_the_public_name(project, site):
    def virtual_host(hit):
        if (hit.headers["Host"], hit.headers["X-Forwarded-Proto"]) != ("www.site.test", "https"):
            return "<title>Welcome to nginx!</title>"
        pages = {
            "/": page("home", "/a", "/b"),
            "/a": redirect(f"http://www.site.test:{site.port}/a/"),
            "/a/": page("a"),
        }
        return pages.get(hit.target, Answer(status=403))

    site["/*"] = virtual_host
    assert crawl_stand_in(project, site) == ["/", "/a/"]


@pytest.mark.parametrize("refusal", [Answer("Blocked request", 403), Answer(status=400), Answer("Invalid Host header")])
def test_a_development_server_that_refuses_the_public_name_is_asked_under_its_own(project, site, refusal):
    pages = {"/": page("home", "/a"), "/a": page("a")}
    site["/*"] = lambda hit: (
        refusal if "site.test" in hit.headers["Host"] else pages.get(hit.target, Answer(status=404))
    )
    assert crawl_stand_in(project, site) == ["/", "/a"]
    assert site.asked.count("/a") == 1


@pytest.mark.parametrize("name", ["www.site.test", "127.0.0.1"])
def test_a_secure_stand_in_may_have_a_certificate_for_either_name(project, serve, tmp_path, name):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    server = serve(tls=context)
    server.plain("/")
    assert crawl_stand_in(project, server, ca_bundle=str(tmp_path / "ca.pem")) == ["/"]

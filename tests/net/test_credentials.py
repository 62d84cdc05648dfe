import pytest

from tests.support.fetching import TOKEN
from tests.support.server import Answer, page, redirect


def test_secrets_stay_home_even_when_the_site_echoes_them(project, site, other, monkeypatch):
    monkeypatch.setenv("SITECHART_AUTH_TOKEN", TOKEN)
    monkeypatch.setenv("SITECHART_COOKIE", "session=cookie-77b2e0; lang=en")
    site["/"] = lambda hit: page(f"{hit.headers['Authorization']} {hit.headers['Cookie']}", "/out", f"/a?key={TOKEN}")
    site["/out"] = redirect(f"{other.origin}/x?t={TOKEN}")
    project.run("-v", crawl={"allowed_hosts": ["127.0.0.3"]}, sitemap={"list_private": True})
    assert project.records["/"]["title"] == "Bearer REDACTED session=REDACTED; lang=en"
    elsewhere = "".join(f"{hit.target}{hit.headers}" for hit in other.log).encode()
    assert b"/x" in elsewhere
    for secret in TOKEN.encode(), b"cookie-77b2e0":
        assert secret not in project.everything_written() + elsewhere


def test_credentials_for_an_https_site_never_go_in_the_clear(project, site, other, monkeypatch):
    monkeypatch.setenv("SITECHART_BASIC_AUTH", "ann:pässword")
    site["/"] = page("home", "http://site.test/old")
    origins = {"https://site.test": site.origin, "http://site.test": other.origin}
    project.run(crawl={"start_urls": ["site.test"]}, origins=origins, sitemap={"list_private": True})
    assert {hit.headers["Authorization"] for hit in site.log} == {"Basic YW5uOnDDpHNzd29yZA=="}
    assert {hit.headers["Authorization"] for hit in other.log} == {None}


def test_our_cookie_stays_home_when_the_site_sets_it_again(project, site, serve, monkeypatch):
    monkeypatch.setenv("SITECHART_COOKIE", "session=short")
    neighbour = serve()
    site["/"] = page("home", "/out")
    site["/out"] = redirect(neighbour.origin + "/x", **{"Set-Cookie": ["session=short", "lang=en"]})
    project.run(crawl={"allowed_hosts": "127.0.0.1"}, sitemap={"list_private": True})
    assert {hit.headers["Cookie"] for hit in neighbour.log} == {"lang=en", None}


def test_members_only_pages_are_crawled_but_not_listed(project, site, monkeypatch):
    monkeypatch.setenv("SITECHART_COOKIE", "session=cookie-77b2e0")
    site["/"] = page("home", "/401", "/form", "/account/log-out")
    site["/401"] = lambda hit: page("members", "/open") if hit.headers["Cookie"] else Answer(status=401)
    site["/form"] = lambda hit: page("same") if hit.headers["Cookie"] else '<title>same</title><input type="password">'
    site.plain("/open")
    assert project.run() == ["/", "/open"]
    assert "/account/log-out" not in site.asked


@pytest.mark.parametrize(
    ("header", "value"),
    [("Cookie", "id=$SECRET; region=north"), ("Cookie", "session=plain"), ("Authorization", "Token $SECRET")],
)
def test_credentials_in_a_plain_header_meet_the_same_guards(project, site, monkeypatch, header, value):
    def is_member(hit):
        return any(word in (hit.headers[header] or "") for word in ("sesame", "plain"))

    monkeypatch.setenv("SECRET", "sesame-sesame")
    site["/"] = lambda hit: page("home", *["/salaries", "/logout", "/delete-account"] * is_member(hit))
    site["/salaries"] = lambda hit: page("salaries", "/public") if is_member(hit) else Answer(status=401)
    site.plain("/public")
    assert project.run(fetch={"headers": {header: value}}) == ["/", "/public"]
    assert not {"/logout", "/delete-account"} & set(site.asked)
    assert all(("region=north" in value) == ("region=north" in (hit.headers[header] or "")) for hit in site.log)


def test_a_headers_secret_in_a_link_is_dropped_from_it(project, site, monkeypatch):
    monkeypatch.setenv("GATE", "open-sesame-77")
    site["/"] = page("home", "/a?pass=open-sesame-77", "/open-sesame-77/b") + '<img src="/i.jpg?k=open-sesame-77">'
    site["/*"] = lambda hit: page(hit.target) if "check" not in hit.target else Answer(status=404)
    assert project.run(fetch={"headers": {"X-Pass": "$GATE"}}, sitemap={"images": True}) == ["/", "/a"]
    assert "REDACTED" not in project.sitemap.read_text()

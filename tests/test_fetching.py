"""The fetcher: the guard, credentials, robots.txt, pace and retries."""

import socket
import ssl
import threading
import time
from contextlib import closing
from datetime import UTC, datetime
from email.utils import formatdate
from ipaddress import ip_network
from itertools import pairwise

import pytest
import trustme
from hypothesis import HealthCheck, given, settings

from sitechart.core import urls
from sitechart.core.addresses import is_allowed
from sitechart.core.reasons import Reason
from sitechart.core.records import Reply, Request
from sitechart.fetcher import Fetcher
from sitechart.net import sockets
from sitechart.net.robots import read_rules
from sitechart.net.throttle import Pace, retry_after
from sitechart.settings import Settings
from tests.server import Answer, links, page, redirect
from tests.test_urls import hrefs

TOKEN = "tok-4f9a1c77"


def fetcher_for(url, **keys):
    return closing(Fetcher(Settings.from_env(**{"delay": 0, "allow_private": "127.0.0.1", "retries": 0} | keys), [url]))


@pytest.mark.parametrize(
    "address",
    """127.0.0.2 10.0.0.1 192.168.1.1 169.254.169.254 100.64.0.1 0.0.0.0 224.0.0.1 168.63.129.16 ::1 :: fe80::1%eth0
    fec0::1 fd00::1 ff02::1 ::127.0.0.1 ::ffff:100.64.0.1 64:ff9b::a00:1 2002:a00:1::""".split(),  # noqa: SIM905
)
def test_addresses_that_are_not_public(address):
    assert not is_allowed(address)


def test_public_and_allowed_addresses():
    assert all(map(is_allowed, ["93.184.216.34", "2606:4700::1111", "64:ff9b::5db8:d822"]))
    assert is_allowed("::ffff:10.1.2.3", [ip_network("10.1.0.0/16")])
    assert not is_allowed("100.100.100.200", [ip_network("100.64.0.0/10")])


def test_a_private_start_url_exits_3(project, forbidden):
    project.run(code=3, crawl={"start_urls": [forbidden.origin]})
    assert "allow_private" in project.output


def test_the_guard_holds_on_links_redirects_and_robots_txt(project, site, other, forbidden):
    site["/"] = page("home", "/out", forbidden.origin + "/x", other.origin + "/y")
    site["/out"] = redirect(forbidden.origin + "/z")
    other["/robots.txt"] = redirect(forbidden.origin + "/robots.txt")
    assert project.run(crawl={"allowed_hosts": ["127.0.0.2", "127.0.0.3"]}) == ["/"]
    assert project.summary["security_blocked"] == 2
    assert other.asked == ["/robots.txt"]


def test_a_name_that_turns_private_is_refused_when_it_does(monkeypatch):
    answers, connected = ["93.184.216.34", "10.0.0.1"], []

    def refuse_to_connect(_, address):
        connected.append(address[0])
        raise ConnectionRefusedError

    monkeypatch.setattr(socket, "getaddrinfo", lambda _, port, **__: [(2, 1, 6, "", (answers.pop(0), port))])
    monkeypatch.setattr(sockets._Socket, "connect", refuse_to_connect)
    with fetcher_for("http://turn.test/", obey_robots=False) as fetcher:
        failures = [fetcher.fetch(Request("http://turn.test/")).failure for _ in range(2)]
    assert (failures, connected) == ([Reason.CONNECTION, Reason.GUARD], ["93.184.216.34"])


def test_proxy_variables_and_netrc_are_ignored(project, site, forbidden, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text("default login a password b")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("http_proxy", forbidden.origin)
    site.plain("/")
    assert project.run() == ["/"]
    assert not any("Authorization" in hit.headers for hit in site.log)


def test_what_was_checked_is_what_is_sent(site):
    with fetcher_for(site.origin + "/", obey_robots=False) as fetcher:

        @given(hrefs)
        @settings(suppress_health_check=list(HealthCheck))
        def check(href):
            url = urls.resolve("./" + href, site.origin + "/x/")
            fetcher.fetch(Request(url))
            assert site.origin + site.log[-1].target == url

        check()


@pytest.mark.parametrize("fault", ["untrusted", "expired", "wrong name", None])
def test_certificates(serve, tmp_path, fault):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    ends = {"not_after": datetime(2020, 1, 1, tzinfo=UTC)} if fault == "expired" else {}
    authority.issue_cert("x.test" if fault == "wrong name" else "127.0.0.1", **ends).configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    site = serve(tls=context)
    site.plain("/")
    trust = {} if fault == "untrusted" else {"ca_bundle": tmp_path / "ca.pem"}
    with fetcher_for(site.origin + "/", obey_robots=False, **trust) as fetcher:
        reply = fetcher.fetch(Request(site.origin + "/"))
    assert (reply.status, reply.failure) == ((0, Reason.TLS) if fault else (200, None))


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


def test_one_pace_over_all_workers(project, site):
    site.update({"/robots.txt": "User-agent: *\nCrawl-delay: 0.2", "/": page("home", "/a", "/b", "/c")})
    project.run(fetch={"delay": 0.05})
    assert min(later.at - earlier.at for earlier, later in pairwise(site.log)) > 0.15


def test_a_slow_host_does_not_hold_up_another(project, site, other):
    site["/"] = page("home", *(f"{other.origin}/{n}" for n in range(12)), "/0")
    site["/*"] = lambda hit: (
        page(hit.target, f"/{int(hit.target[1:]) + 1}") if hit.target[1:] in map(str, range(30)) else Answer(status=404)
    )
    other.update({"/robots.txt": "User-agent: *\nCrawl-delay: 0.3", "/*": Answer(status=404)})
    project.run(crawl={"allowed_hosts": ["127.0.0.3"], "workers": 4})
    assert site.log[-1].at < other.log[5].at


def test_retries_wait_as_long_as_asked(project, site):
    site["/"] = page("home", "/busy", "/flaky", "/gone")
    site["/busy"] = [Answer(status=429, headers={"Retry-After": "1"}), page("busy")]
    site["/flaky"] = [Answer(status=502), Answer(status=500), page("flaky")]
    assert project.run(fetch={"retries": 2}) == ["/", "/busy", "/flaky"]
    first, second = site.hits("/busy")
    assert second.at - first.at >= 1
    assert site.asked.count("/gone") == 1


def test_retry_after_may_be_a_date():
    headers = {"retry-after": formatdate(1000090, usegmt=True), "date": formatdate(1000000, usegmt=True)}
    assert retry_after(Reply("", 503, headers)) == 90


@pytest.mark.parametrize("strain", [Reply("", 429), Reply("", 503), Reply("", 200, seconds=3)])
def test_the_pace_slows_under_strain_and_recovers(strain):
    pace, intervals = Pace(0.1), []
    for reply, times in (Reply("", 200, seconds=0.05), 10), (strain, 5), (Reply("", 200, seconds=0.05), 40):
        for _ in range(times):
            pace.learn(Request(""), reply, time.monotonic())
        intervals.append(pace.interval)
    assert intervals[0] == intervals[2] == 0.1
    assert intervals[1] > 0.5


@pytest.mark.parametrize("quick_answers", [0, 5])
def test_a_steadily_slow_origin_is_not_throttled(quick_answers):
    pace = Pace(0.1)
    for seconds in [0.01] * quick_answers + [2] * 12:
        pace.learn(Request(""), Reply("", 200, seconds=seconds), time.monotonic())
    assert pace.interval == 0.1


def test_a_host_that_keeps_failing_is_left_alone(project, site, monkeypatch):
    monkeypatch.setattr("sitechart.net.throttle._MAX_PENALTY", 0.001)
    site.update({"/": [links(*(f"/p{n}" for n in range(400))), Answer(status=503)], "/*": Answer(status=503)})
    site["/robots.txt"] = ""
    project.run("-q", "--force", fetch={"retries": 1}, crawl={"workers": 1})
    assert len(site.log) < 150
    assert "had stopped answering" in project.output


def test_closing_ends_an_exchange_that_is_under_way(site):
    site["/"] = Answer(delay=20)
    with fetcher_for(site.origin + "/", obey_robots=False) as fetcher:
        threading.Timer(0.2, fetcher.close).start()
        began = time.monotonic()
        assert fetcher.fetch(Request(site.origin + "/")).failure
    assert time.monotonic() - began < 10


def test_a_folder_answers_as_a_static_host_and_cannot_be_escaped(project, tmp_path):
    folder = project.folder / "my bühne"
    (folder / "docs").mkdir(parents=True)
    (tmp_path / "secret.html").write_text(page("secret"))
    (folder / "out.html").symlink_to(tmp_path / "secret.html")
    escapes = [
        "/out.html",
        "/..%2F..%2Fsecret.html",
        "/%2e%2e/%2e%2e/secret.html",
        f"/%2F{tmp_path}/secret.html",
        "/%00",
    ]
    (folder / "index.html").write_text(page("home", "/docs", "/é x", "/" + "n" * 300, *escapes))
    (folder / "docs/index.html").write_text(page("docs"))
    (folder / "é x.html").write_text(page("pretty"))
    project.origin = "https://site.test"
    assert project.run(crawl={"start_urls": "site.test"}, origins={project.origin: "my bühne"}) == [
        "/",
        "/%C3%A9%20x",
        "/docs/",
    ]
    assert {record["status"] for record in project.records.values()} == {200, 301, 404}


def test_a_stand_in_server_is_published_as_the_public_origin(project, site):
    site.update({"/": page("home", site.origin + "/a", "/b"), "/b": redirect(site.origin + "/c")})
    site.plain("/a", "/c")
    project.origin = "https://www.site.test"
    tables = {"crawl": {"start_urls": [project.origin]}, "fetch": {"allow_private": []}}
    assert project.run(**tables, origins={project.origin: site.origin}) == ["/", "/a", "/c"]

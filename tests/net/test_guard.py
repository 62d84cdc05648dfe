import socket
import ssl
from datetime import UTC, datetime
from ipaddress import ip_network

import pytest
import trustme
from hypothesis import HealthCheck, given, settings

from sitechart.core import urls
from sitechart.core.addresses import is_allowed
from sitechart.core.reasons import Reason
from sitechart.core.records import Request
from tests.support.fetching import fetcher_for
from tests.support.server import page, redirect
from tests.support.strategies import hrefs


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
    monkeypatch.setattr(socket.socket, "connect", refuse_to_connect)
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

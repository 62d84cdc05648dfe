"""Headers, TLS and the proxy. The proxy is tinyproxy, on loopback."""

import socket
import ssl
import subprocess
import sys
from contextlib import suppress

import pytest
import trustme

from sitechart.core.reasons import Reason
from sitechart.core.records import Request
from tests.support.fetching import fetcher_for
from tests.support.processes import wait_until
from tests.support.scripts import found, scripted
from tests.support.server import Answer, page, redirect

PASSWORD, KEY = "pass.w0rd-51e2", "gate-5e1c77a9"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@pytest.fixture
def proxy(monkeypatch, tmp_path):
    """Its connections come from 127.0.0.9, by which a server knows them."""
    port = free_port()
    monkeypatch.setenv("PROXY_PASSWORD", PASSWORD)
    config = tmp_path / "tinyproxy.conf"
    config.write_text(f"Listen 127.0.0.1\nPort {port}\nBind 127.0.0.9\nTimeout 30\nBasicAuth me {PASSWORD}\n")
    command = ["tinyproxy", "-d", "-c", config]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: is_listening(port))
            yield f"http://me:$PROXY_PASSWORD@127.0.0.1:{port}"
        finally:
            process.kill()


def secure_site(serve, issuer, sends_chain=True):
    context, leaf = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), issuer.issue_cert("127.0.0.1")
    if sends_chain:
        leaf.configure_cert(context)
    else:
        with trustme.Blob(leaf.private_key_pem.bytes() + leaf.cert_chain_pems[0].bytes()).tempfile() as file:
            context.load_cert_chain(file)
    return serve(tls=context)


@pytest.fixture
def authority(tmp_path):
    (ours := trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    return ours


@pytest.mark.parametrize("is_secure", [False, True])
@pytest.mark.chrome
def test_everything_goes_through_the_proxy(project, serve, proxy, authority, tmp_path, forbidden, is_secure):
    site, callers = secure_site(serve, authority) if is_secure else serve(), set()
    app = scripted(f"get('data').then(name => add(link(name))); fetch('{forbidden.origin}/x')")
    answers = {"/": app, "/data": "1", "/p-1": page("one", forbidden.origin)}
    site["/*"] = lambda hit: callers.add(hit.socket.getpeername()[0]) or answers.get(hit.target, Answer(status=404))
    project.origin = site.origin
    project.set(crawl={"start_urls": site.origin, "allowed_hosts": "127.0.0.2"})
    assert project.run(fetch={"proxy": proxy, "ca_bundle": str(tmp_path / "ca.pem")}) == found(1)
    assert callers == {"127.0.0.9"}
    assert not any(hit.headers["Proxy-Authorization"] for hit in site.log)
    assert PASSWORD.encode() not in project.everything_written()


@pytest.mark.parametrize("is_secure", [False, True])
@pytest.mark.parametrize("fault", ["login", "port"])
def test_a_failing_proxy_is_named(project, serve, proxy, authority, is_secure, fault):
    site = secure_site(serve, authority) if is_secure else serve()
    address = proxy.partition("@")[2] if fault == "login" else f"127.0.0.1:{free_port()}"
    project.run(code=1, crawl={"start_urls": site.origin}, fetch={"proxy": address})
    assert "fetch.proxy" in project.output
    assert site.asked == []


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"proxy": "http://me:hunter2hunter2@proxy:3128"}, "belongs in the environment"),
        ({"proxy": "socks5://proxy:1080"}, "starts with http://"),
        ({"headers": {"X-Pass": "$UNSET_KEY"}}, "UNSET_KEY is not set"),
        ({"headers": {"Host": "a.test"}}, "[origins]"),
        ({"headers": "X-Pass: hunter2hunter2"}, "expected a table"),
    ],
)
def test_bad_values_are_named_and_not_quoted(project, keys, said):
    project.run(code=2, fetch=keys)
    assert said in project.output
    assert "hunter2" not in project.output


def test_a_proxy_variable_is_named_when_the_network_fails(project, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://127.0.0.2:3128")
    project.run(code=1, crawl={"start_urls": f"http://127.0.0.1:{free_port()}/"})
    assert 'fetch.proxy = "$HTTPS_PROXY"' in project.output


@pytest.mark.chrome
def test_headers_go_to_the_site_alone_and_stay_secret(project, site, other, monkeypatch):
    monkeypatch.setenv("GATE_KEY", KEY)
    other.plain("/x")
    site.update({"/": scripted("get('data').then(name => add(link(name)))", '<a href="/away"></a>'), "/data": "1"})
    site.update({"/p-1": lambda hit: page(hit.headers["X-Pass"]), "/away": redirect(other.origin + "/x")})
    dump = [sys.executable, "-c", "import os; open('env.txt', 'w').write(repr(os.environ))"]
    project.set(crawl={"allowed_hosts": "127.0.0.3"}, sitemap={"on_change": dump})
    assert "/p-1" in project.run(fetch={"headers": {"X-Pass": "${GATE_KEY}", "X-Price": "$$5"}})
    assert {(hit.headers["X-Pass"], hit.headers["X-Price"]) for hit in site.log} == {(KEY, "$5")}
    assert {hit.headers["X-Pass"] for hit in other.log} == {None}
    assert KEY.encode() not in project.everything_written()


def test_a_bundle_adds_to_the_authorities_of_the_environment(serve, authority, tmp_path, monkeypatch):
    (second := trustme.CA()).cert_pem.write_to_path(tmp_path / "second.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "second.pem"))
    for site in secure_site(serve, authority), secure_site(serve, second):
        with fetcher_for(site.origin + "/", obey_robots=False, ca_bundle=tmp_path / "ca.pem") as fetcher:
            assert fetcher.fetch(Request(site.origin + "/")).status == 404


def test_a_missing_intermediate_certificate_is_named(serve, authority, tmp_path):
    site = secure_site(serve, authority.create_child_ca(), sends_chain=False)
    with fetcher_for(site.origin + "/", obey_robots=False, ca_bundle=tmp_path / "ca.pem") as fetcher:
        reply = fetcher.fetch(Request(site.origin + "/"))
    assert reply.failure is Reason.TLS
    assert "intermediate certificate" in reply.detail

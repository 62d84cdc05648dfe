import os
import signal
import socket
import time
from contextlib import ExitStack, closing, suppress
from ipaddress import ip_address

import pytest
from hypothesis import settings

import sitechart.publish.finish  # noqa: F401 - now, or a lazy import would keep a value that one test has patched
from tests.support.chrome import SharedChrome
from tests.support.processes import adopt_orphans, running, wait_until
from tests.support.project import Project
from tests.support.server import Site

settings.register_profile("quick", derandomize=True, database=None, deadline=None, max_examples=200)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    """No test looks up a name, lets Selenium Manager go online, or inherits secrets."""
    real = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        if host == "localhost" or (host[0].isdigit() and ip_address(host).is_loopback):
            return real(host, *arguments, **options)
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    monkeypatch.setenv("SE_OFFLINE", "true")
    monkeypatch.setenv("SE_AVOID_STATS", "true")
    for name in [name for name in os.environ if name.startswith("SITECHART_") or name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def shared_chrome():
    yield (chrome := SharedChrome())
    chrome.end()


@pytest.fixture(autouse=True)
def browser(request, monkeypatch, shared_chrome):
    """A test gets Chrome only if it is marked, so that the quick tier needs none."""
    if request.node.get_closest_marker("own_chrome"):
        shared_chrome.end()  # such tests take every process for their own
    elif request.node.get_closest_marker("chrome"):
        monkeypatch.setattr("sitechart.browser.tab.Chrome", lambda _: shared_chrome)
    else:
        monkeypatch.setattr("sitechart.browser.tab.Chrome", lambda _: pytest.fail("mark this test `chrome`"))


@pytest.fixture(autouse=True)
def no_leftover_process(browser, shared_chrome):
    def left():
        expected = before | shared_chrome.processes()
        return {pid: command for pid, command in running().items() if pid not in expected}

    adopt_orphans()
    before = running().keys()
    yield
    with suppress(AssertionError):
        wait_until(lambda: not left(), 5)
    for pid in (leftovers := left()):
        os.kill(pid, signal.SIGKILL)
    assert leftovers == {}


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(closing(Site(*arguments, **options)))


@pytest.fixture
def site(serve):
    return serve()


@pytest.fixture
def other(serve):
    """A host that may be reached, but is not part of the site."""
    return serve("127.0.0.3")


@pytest.fixture
def forbidden(serve):
    """A host behind the address guard."""
    yield (site := serve("127.0.0.2"))
    assert site.asked == []


@pytest.fixture
def project(tmp_path, site):
    return Project(tmp_path / "project", site.origin)


@pytest.fixture
def days_later(monkeypatch):
    """Moves the wall clock forward."""

    def advance(days):
        monkeypatch.setattr(time, "time", lambda now=time.time: now() + days * 86400)

    return advance

"""Starting Chrome through Selenium, here or on a Grid, with no network of its own."""

import json
import mmap
import os
import re
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

from selenium.common import WebDriverException
from selenium.webdriver.chrome.options import Options
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.webdriver import WebDriver
from urllib3 import PoolManager
from urllib3.exceptions import HTTPError

from sitechart.browser.programs import find_programs, is_snap
from sitechart.core import urls
from sitechart.core.errors import BrowserMissing
from sitechart.core.text import one_line
from sitechart.settings import Settings

START_TIMEOUT = 60
_DRIVER_TRIES = 3
_LONGEST_LOG = 100_000
_CURES = {
    "No usable sandbox": "AppArmor may forbid this Chrome its sandbox: install Google Chrome's .deb, which it allows",
    "is not a snap cgroup": "a snap starts only in a login session, and not from cron: install Google Chrome's .deb",
    "outside of /home": "a snap needs a user whose home is under /home",
    "shared libraries": "a library that it needs is not installed",
}
_ARGUMENTS = (
    "--headless",
    # What the crawler does not answer goes to a proxy whose name cannot be resolved.
    "--proxy-server=http://blocked.invalid:1",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-crash-reporter",
    "--disable-sync",
    "--no-first-run",
    "--log-level=2",  # errors, and not what pages print
    # Fewer processes and caches, for a small machine.
    "--disable-gpu",
    "--in-process-gpu",
    "--disable-dev-shm-usage",
    "--enable-features=NetworkServiceInProcess2",
    "--disable-features=BackForwardCache,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,RenderDocument,"
    "ProactivelySwapBrowsingInstance,SpareRendererForSitePerProcess,Prerender2",
    "--js-flags=--max-old-space-size=400",
    "--blink-settings=imagesEnabled=false",
    "--window-size=1,1",  # only what fits is drawn, and nobody looks; the page is told of a larger one
)


class Chrome:
    """One browser session. `devtools_url` is its websocket."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._environment = settings.browser, settings.environment()
        self._folder = ""  # for its files
        self._watchdog: subprocess.Popen[str] | None = None
        self._driver: WebDriver | None = None
        self.devtools_url = ""

    def start(self) -> None:
        with tempfile.TemporaryFile("a+", errors="replace") as log:
            try:
                self._start(log)
            except (WebDriverException, HTTPError, OSError, KeyError, ValueError) as error:
                self.close()
                log.seek(0)
                cause = one_line(getattr(error, "msg", None) or str(error), 300)
                raise BrowserMissing(cause + _own_words(log.read(_LONGEST_LOG)), self._settings.remote_url) from error

    def _start(self, log: IO[str]) -> None:
        options = Options()
        options.page_load_strategy = "none"
        options.add_experimental_option("excludeSwitches", ["disable-popup-blocking"])
        for argument in _ARGUMENTS:
            options.add_argument(argument)
        if self._settings.remote_url:
            options.binary_location = str(self._settings.binary or "")
            address = self._settings.remote_url.rstrip("/")
        else:
            options.binary_location, driver = find_programs(self._settings.binary, self._settings.driver)
            address = self._start_driver(driver, log)
            if is_snap(driver):  # whose /tmp is its own, where the watchdog cannot clean up
                options.add_argument(f"--user-data-dir={self._folder}/profile")
        # Chrome refuses to start as root with its sandbox. A Grid elsewhere runs as its own user.
        if hasattr(os, "geteuid") and os.geteuid() == 0 and urls.host(address) in ("127.0.0.1", "localhost"):
            options.add_argument("--no-sandbox")
        self._driver = WebDriver(address, options=options, client_config=_Direct(address, timeout=START_TIMEOUT))
        self.devtools_url = self._driver.caps.get("se:cdp") or _devtools_url(self._driver.caps)

    def _start_driver(self, driver: str, log: IO[str]) -> str:
        """chromedriver exits at once if the port that it picked is free for only one of IPv4 and IPv6."""
        for _ in range(_DRIVER_TRIES - 1):
            try:
                return self._run_driver(driver, log)
            except OSError:
                if not self._watchdog:  # it was closed meanwhile
                    raise
                self.close()
        return self._run_driver(driver, log)

    def _run_driver(self, driver: str, log: IO[str]) -> str:
        parent = [str(Path.home() / "snap/chromium/common")] if is_snap(driver) else []
        watchdog = self._watchdog = subprocess.Popen(  # noqa: S603
            [sys.executable, "-I", "-S", str(Path(__file__).with_name("watchdog.py")), driver, *parent],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=self._environment,
            text=True,
            errors="replace",
            start_new_session=True,  # a signal to our process group must not end it first
        )
        impatience = threading.Timer(START_TIMEOUT, watchdog.terminate)
        impatience.daemon = True
        impatience.start()
        try:
            lines = iter(watchdog.stdout or ())
            self._folder = next(lines, "").rstrip("\n")
            for line in lines:
                if port := re.search(r"successfully on port (\d+)", line):
                    return f"http://127.0.0.1:{port[1]}"
        finally:
            impatience.cancel()
        raise OSError(f"{driver} did not start")

    def memory(self) -> int:
        """The bytes that its processes do not share, where the system tells; else 0."""
        return _private_memory(self._watchdog.pid) if self._watchdog else 0

    def close(self) -> None:
        """May be called from any thread, at any time."""
        watchdog, driver, self._watchdog, self._driver = self._watchdog, self._driver, None, None
        if watchdog and watchdog.stdin:
            watchdog.stdin.close()
            watchdog.wait()
            if watchdog.stdout:
                watchdog.stdout.close()
        elif driver:
            with suppress(WebDriverException, HTTPError, OSError):
                driver.quit()


class _Direct(ClientConfig):
    def get_proxy_url(self) -> None:
        """Proxy variables are for the web, not for the driver."""


def _private_memory(pid: int) -> int:
    try:
        _, resident, shared, *_ = map(int, Path(f"/proc/{pid}/statm").read_text().split())
        children = " ".join(file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children")).split()
    except OSError:
        return 0
    return (resident - shared) * mmap.PAGESIZE + sum(_private_memory(int(child)) for child in children)


def _own_words(log: str) -> str:
    """What Chrome or its launcher said as it failed, and the cure if we know one."""
    lines = [line for line in log.splitlines() if line.strip()]
    for sign, cure in _CURES.items():
        if said := next((line for line in lines if sign in line), None):
            return f'. It said "{one_line(said, 300)}"; {cure}'
    said = next((line for line in lines if "FATAL" in line), lines[-1] if lines else "")
    return f'. It said "{one_line(said, 300)}"' if said else ""


def _devtools_url(capabilities: dict[str, dict[str, str]]) -> str:
    address = capabilities["goog:chromeOptions"]["debuggerAddress"]
    with PoolManager() as pool:
        answer = pool.request("GET", f"http://{address}/json/version", timeout=START_TIMEOUT)
    return str(json.loads(answer.data)["webSocketDebuggerUrl"])

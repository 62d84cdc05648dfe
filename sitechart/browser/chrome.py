"""Finding and starting Chrome through Selenium, here or on a Grid, with no network of its own."""

import json
import mmap
import os
import re
import shutil
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from selenium.common import WebDriverException
from selenium.webdriver.chrome.options import Options
from selenium.webdriver.remote.client_config import ClientConfig
from selenium.webdriver.remote.webdriver import WebDriver
from urllib3 import PoolManager
from urllib3.exceptions import HTTPError

from sitechart.core import urls
from sitechart.core.errors import BrowserMissing
from sitechart.core.text import one_line
from sitechart.settings.secrets import environment_without_secrets
from sitechart.settings.tables import Browser

START_TIMEOUT = 60
_DRIVER_TRIES = 3
_BINARIES = (
    "chromium-headless-shell",  # about half the memory of the others
    "chrome-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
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
    # Fewer processes and caches, for a small machine.
    "--disable-gpu",
    "--in-process-gpu",
    "--disable-dev-shm-usage",
    "--enable-features=NetworkServiceInProcess2",
    "--disable-features=BackForwardCache,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,RenderDocument,"
    "ProactivelySwapBrowsingInstance,SpareRendererForSitePerProcess,Prerender2",
    "--js-flags=--max-old-space-size=400",
    "--blink-settings=imagesEnabled=false",
    "--window-size=1366,900",
)


class Chrome:
    """One browser session. `devtools_url` is its websocket."""

    def __init__(self, settings: Browser) -> None:
        self._settings = settings
        self._watchdog: subprocess.Popen[str] | None = None
        self._driver: WebDriver | None = None
        self.devtools_url = ""

    def start(self) -> None:
        options = Options()
        options.page_load_strategy = "none"
        options.add_experimental_option("excludeSwitches", ["disable-popup-blocking"])
        for argument in _ARGUMENTS:
            options.add_argument(argument)
        try:
            if self._settings.remote_url:
                options.binary_location = str(self._settings.binary or "")
                address = self._settings.remote_url.rstrip("/")
            else:
                options.binary_location, driver = find_programs(self._settings.binary, self._settings.driver)
                address = self._start_driver(driver)
            # Chrome refuses to start as root with its sandbox. A Grid elsewhere runs as its own user.
            if hasattr(os, "geteuid") and os.geteuid() == 0 and urls.host(address) in ("127.0.0.1", "localhost"):
                options.add_argument("--no-sandbox")
            self._driver = WebDriver(address, options=options, client_config=_Direct(address, timeout=START_TIMEOUT))
            self.devtools_url = self._driver.caps.get("se:cdp") or _devtools_url(self._driver.caps)
        except (WebDriverException, HTTPError, OSError, KeyError, ValueError) as error:
            self.close()
            raise BrowserMissing(
                one_line(getattr(error, "msg", None) or str(error), 300), self._settings.remote_url
            ) from error

    def _start_driver(self, driver: str) -> str:
        """chromedriver exits at once if the port that it picked is free for only one of IPv4 and IPv6."""
        for _ in range(_DRIVER_TRIES - 1):
            try:
                return self._run_driver(driver)
            except OSError:
                if not self._watchdog:  # it was closed meanwhile
                    raise
                self.close()
        return self._run_driver(driver)

    def _run_driver(self, driver: str) -> str:
        watchdog = self._watchdog = subprocess.Popen(  # noqa: S603
            [sys.executable, "-I", "-S", str(Path(__file__).with_name("watchdog.py")), driver],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment_without_secrets(),
            text=True,
            errors="replace",
            start_new_session=True,  # a signal to our process group must not end it first
        )
        impatience = threading.Timer(START_TIMEOUT, watchdog.terminate)
        impatience.daemon = True
        impatience.start()
        try:
            for line in watchdog.stdout or ():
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


def find_programs(set_binary: str | Path | None = None, set_driver: str | Path | None = None) -> tuple[str, str]:
    """Chrome and its driver: as set, else as installed, else from Selenium Manager."""
    for key, program in ("binary", set_binary), ("driver", set_driver):
        if program and not shutil.which(program):
            raise OSError(f"browser.{key}: there is no program {program}")
    binary = next(filter(None, map(shutil.which, [str(set_binary)] if set_binary else _BINARIES)), "")
    driver = shutil.which(str(set_driver or "chromedriver"))
    if binary and driver:
        return binary, driver
    from selenium.webdriver.common.selenium_manager import SeleniumManager

    known = ["--browser-path", binary] if binary else []
    found = SeleniumManager().binary_paths(["--browser", "chrome", "--avoid-stats", *known])
    if not (found["browser_path"] and (driver or found["driver_path"])):
        raise OSError("none is installed")
    return found["browser_path"], driver or found["driver_path"]


def _devtools_url(capabilities: dict[str, dict[str, str]]) -> str:
    address = capabilities["goog:chromeOptions"]["debuggerAddress"]
    with PoolManager() as pool:
        answer = pool.request("GET", f"http://{address}/json/version", timeout=START_TIMEOUT)
    return str(json.loads(answer.data)["webSocketDebuggerUrl"])

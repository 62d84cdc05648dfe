"""Finding Chrome and its driver."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from selenium.webdriver.common.selenium_manager import SeleniumManager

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
# Cron's PATH lacks /snap/bin.
_SNAP_DRIVERS = ("chromium.chromedriver", "/snap/bin/chromium.chromedriver")
_LONGEST_WRAPPER = 20_000  # bytes


def find_programs(set_binary: str | Path | None = None, set_driver: str | Path | None = None) -> tuple[str, str]:
    """Chrome and its driver: as set, else as installed, else from Selenium Manager.

    Ubuntu's Chromium is a snap. Its driver starts that one alone, and only if it is not told where it is.
    """
    for key, program in ("binary", set_binary), ("driver", set_driver):
        if program and not shutil.which(program):
            raise OSError(f"browser.{key}: there is no program {program}")
    binary = _first_outside_snaps([str(set_binary)] if set_binary else _BINARIES)
    driver = shutil.which(set_driver) if set_driver else _first_outside_snaps(["chromedriver"])
    if driver and is_snap(str(driver)):
        return "", str(driver)
    if binary and driver:
        return binary, str(driver)
    if not (binary or set_driver) and (snap := next(filter(None, map(shutil.which, _SNAP_DRIVERS)), None)):
        return "", snap
    known = ["--browser-path", binary] if binary else []
    found = SeleniumManager().binary_paths(["--browser", "chrome", "--avoid-stats", "--skip-driver-in-path", *known])
    if not (found["browser_path"] and (driver or found["driver_path"])):
        raise OSError("none is installed")
    return found["browser_path"], driver or found["driver_path"]


def is_snap(program: str) -> bool:
    """Or one of the scripts that Ubuntu keeps under the old names, which start the snap."""
    file = Path(program)
    if program.startswith("/snap/") or file.resolve().name == "snap":
        return True
    with suppress(OSError):
        return file.stat().st_size < _LONGEST_WRAPPER and b"exec /snap/bin/" in file.read_bytes()
    return False


def _first_outside_snaps(names: Iterable[str]) -> str:
    return next((found for found in map(shutil.which, names) if found and not is_snap(found)), "")

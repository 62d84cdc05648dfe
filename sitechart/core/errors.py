"""The errors that end a run. Each message names the cause and the fix."""


class SitechartError(Exception):
    """The run failed, or its result was withheld."""

    exit_code = 1
    is_reported = False  # the reports tell of it already


class SettingsError(SitechartError):
    """Bad usage or settings, found before any request."""

    exit_code = 2


class GuardError(SitechartError):
    """The address guard refused a start URL."""

    exit_code = 3


class FaultsFound(SitechartError):
    """The run was done, and `--audit` or `--strict` found something."""

    exit_code = 4


class Busy(SitechartError):
    """Another run holds the data folder."""


class BrowserMissing(SitechartError):
    """Chrome could not be started."""

    def __init__(self, cause: str, remote_url: str | None) -> None:
        install = (
            "install it (Debian: apt-get install chromium-headless-shell chromium-driver; Ubuntu: Google Chrome's .deb)"
        )
        fix = f"check the Grid at browser.remote_url, {remote_url}" if remote_url else install
        super().__init__(f'Chrome could not be started ({cause}); {fix}, or set browser.mode = "never"')


class BrowserError(Exception):
    """Chrome refused a command, hung or died. It costs one page."""

"""The errors that end a run. Each message names the cause and the fix."""


class SitechartError(Exception):
    """The run failed, or its result was withheld."""

    exit_code = 1


class SettingsError(SitechartError):
    """Bad usage or settings, found before any request."""

    exit_code = 2


class GuardError(SitechartError):
    """The address guard refused a start URL."""

    exit_code = 3

"""The owner's `on_change` command."""

import subprocess

from sitechart.core.errors import SitechartError
from sitechart.core.text import one_line
from sitechart.settings import Settings

TIMEOUT = 1800


def run_on_change(settings: Settings) -> None:
    command = settings.sitemap.on_change
    paths = {"SITECHART_SITEMAP": settings.sitemap.path, "SITECHART_SUMMARY": settings.data.dir / "summary.json"}
    try:
        subprocess.run(  # noqa: S603 - the owner's own command
            command,
            cwd=settings.folder,
            env=settings.environment() | {name: str(path) for name, path in paths.items()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=TIMEOUT,
            check=True,
        )
    except subprocess.CalledProcessError as error:
        cause = f"exit {error.returncode}: {one_line(error.output[-500:].decode(errors='replace'))}"
    except subprocess.TimeoutExpired:
        cause = f"not done in {TIMEOUT} s"
    except OSError as error:
        cause = str(error.strerror)
    else:
        return
    raise SitechartError(
        f"the sitemap is published, but sitemap.on_change ({command[0]}) failed ({cause}); it will run again next time"
    )

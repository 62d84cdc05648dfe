"""Real software on loopback. Needs Debian, npm, and leave to install packages."""

import mimetypes
import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.support.processes import wait_until
from tests.support.server import Answer

WORK = Path(__file__).with_name(".work")
QUIET = {
    "NEXT_TELEMETRY_DISABLED": "1",
    "NUXT_TELEMETRY_DISABLED": "1",
    "NG_CLI_ANALYTICS": "false",
    "SCARF_ANALYTICS": "false",
    "DO_NOT_TRACK": "1",
    "NO_UPDATE_NOTIFIER": "1",
    "DEBIAN_FRONTEND": "noninteractive",
}


def pytest_itemcollected(item):
    item.add_marker("own_chrome")


def run(*command, **options):
    done = subprocess.run(
        list(map(str, command)),
        env=os.environ | QUIET | options.pop("env", {}),
        capture_output=True,
        text=True,
        **options,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def debian(*packages):
    if subprocess.run(["dpkg", "-s", *packages], capture_output=True).returncode:
        run("apt-get", "update")
        run("apt-get", "install", "-y", "--no-install-recommends", *packages)


def venv(folder, *requirements):
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "install", "--disable-pip-version-check", *requirements)
    return folder / "bin"


def serve_files(site, folder):
    for file in folder.rglob("*"):
        if file.is_file():
            path = "/" + file.relative_to(folder).as_posix()
            answer = Answer(file.read_bytes(), type=mimetypes.guess_type(file)[0] or "text/plain", etag=True)
            site[path] = site[path + "?*"] = site[path.removesuffix(".html").removesuffix("index")] = answer


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def crawl_twice(project, days_later, **tables):
    """Returns what is listed. On the second night, no date may move."""
    listed, dates = project.run(**tables), project.dates
    print(f"\n{project.output}")
    days_later(1)
    project.run("--fresh")
    assert project.dates == dates
    project.run()
    assert project.dates == dates
    return listed


@pytest.fixture
def daemon():
    """Starts a server, and waits until it listens on its port."""

    def listens(port):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    def start(port, *command, **options):
        process = subprocess.Popen(
            list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options
        )
        stack.enter_context(process)
        stack.callback(process.terminate)
        wait_until(lambda: listens(port))

    with ExitStack() as stack:
        yield start


@pytest.fixture(scope="session")
def apps():
    return installed(".")


def installed(name):
    """A folder of `apps`, with its packages."""
    folder = WORK.with_name(f".work-{name}") if name != "." else WORK
    shutil.copytree(Path(__file__).with_name("apps") / name, folder, dirs_exist_ok=True)
    run(
        "npm",
        "install",
        "--ignore-scripts",
        "--engine-strict",
        "--no-audit",
        "--no-fund",
        "--no-update-notifier",
        cwd=folder,
    )
    return folder

"""Starting sites, and timing whole processes as cron would run them."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tests.support.project import ROOT, Project

WORK = Path(__file__).with_name(".work")
ENVIRONMENT = os.environ | {"PYTHONPATH": str(ROOT), "SE_OFFLINE": "true"}
PEERS = WORK / "peers/bin/python"


@dataclass
class Run:
    seconds: float
    megabytes: float  # the peak of the whole process tree, by PSS
    output: str
    pages: int = 0
    rendered: int = 0


@contextmanager
def serving(name, latency=0.0, hosts=1):
    """Yields the start URLs."""
    command = ["taskset", "-c", "1", sys.executable, "-m", "benchmarks.sites", name, str(latency), str(hosts)]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        yield [url + ("" if ":" in name else "index.html") for url in server.stdout.readline().split()]


def tree_megabytes(pid):
    with suppress(OSError, IndexError):
        own = int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("\nPss:")[1].split()[0]) / 1024
        children = " ".join(file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children")).split()
        return own + sum(map(tree_megabytes, children))
    return 0


def timed(*command, codes=(0,)):
    samples, done = [0], threading.Event()
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryDirectory() as elsewhere:
        began = time.monotonic()
        command = ["taskset", "-c", "0", *map(str, command)]
        child = subprocess.Popen(command, cwd=elsewhere, env=ENVIRONMENT, stdout=output, stderr=output)

        def sample():
            while not done.wait(0.25):
                samples.append(tree_megabytes(child.pid))

        threading.Thread(target=sample).start()
        child.wait()
        seconds = time.monotonic() - began
        done.set()
        output.seek(0)
        run = Run(seconds, max(samples), output.read())
    assert child.returncode in codes, run.output[-2000:]
    return run


def fresh_project(starts, name="project", **tables):
    shutil.rmtree(WORK / name, ignore_errors=True)
    project = Project(WORK / name, "")
    project.set(
        crawl={"start_urls": starts}, fetch={"retries": None, "allow_private": "127.0.0.0/8"}, browser={"mode": "never"}
    )
    project.set(**tables)
    return project


def ours(project, *flags, **options):
    run = timed(sys.executable, ROOT / "crawler.py", "--config", project.config, *flags, **options)
    if (project.data / "summary.json").exists():
        run.pages, run.rendered = project.summary["listed"], project.summary["rendered"]
    return run


def as_library(project):
    code = "import sys, crawler; crawler.Crawler(crawler.Settings.from_file(sys.argv[1])).crawl(publish=True)"
    return timed(sys.executable, "-c", code, project.config)


def peer(name, start):
    run = timed(PEERS, ROOT / f"benchmarks/peers/with_{name}.py", start)
    run.pages = run.output.count("PAGE ")
    return run


def table(*heads):
    print(f"\n| {' | '.join(heads)} |\n|{'---|' * len(heads)}")
    return lambda *cells: print(f"| {' | '.join(map(str, cells))} |", flush=True)

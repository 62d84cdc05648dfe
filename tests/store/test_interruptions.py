import random
import shutil
import signal
import time
from email.utils import formatdate

import pytest

from sitechart.model.stock import CANARY
from sitechart.store.lock import locked
from tests.support.processes import wait_until
from tests.support.project import Project
from tests.support.server import Answer, page, redirect
from tests.support.sites import NOINDEX, grow


@pytest.mark.parametrize("wait", [0, 30])
def test_a_killed_bad_night_is_not_resumed_as_if_it_were_true(project, site, days_later, wait):
    grow(site, 10)
    listed, healthy = project.run(), dict(site)
    site.update({path: NOINDEX + answer.body for path, answer in healthy.items()} | {"/p/9": Answer(delay=60)})
    site.log.clear()
    with project.spawn() as process:
        wait_until(lambda: "/p/9" in site.asked)
        time.sleep(1)
        process.kill()
    site.update(healthy)
    days_later(wait)
    assert project.run() == listed


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_run_and_the_next_goes_on(project, site, how):
    grow(site, 10)
    site["/p/9"] = [Answer(delay=60), page("late")]
    with project.spawn() as process:
        wait_until(lambda: "/p/9" in site.asked)
        time.sleep(1)
        process.send_signal(how)
        output, _ = process.communicate(timeout=5)
    assert (process.returncode, project.listed) == (1, [])
    assert "Traceback" not in output
    site.log.clear()
    assert len(project.run()) == 11
    assert sorted(site.asked) == ["/", "/p/9", f"/p/{CANARY}", "/robots.txt", f"/{CANARY}"]


def test_killed_at_random_moments(tmp_path, site):
    def publish(edition):
        for n in range(120):
            children = (f"/p/{child}" for child in range(3 * n + 1, min(3 * n + 4, 90 + 30 * edition)))
            date = formatdate(1_700_000_000 + 1000 * edition, usegmt=True)
            site[f"/p/{n}"] = Answer(
                page(f"{n} {edition * (n % 2)}", *children), headers={"Last-Modified": date}, delay=0.02
            )
        site["/"] = redirect("/p/0")

    publish(0)
    unbroken = Project(tmp_path / "unbroken", site.origin)
    unbroken.run()
    old = unbroken.sitemap.read_bytes()
    shutil.copytree(unbroken.folder, tmp_path / "first night")
    publish(1)
    began = time.monotonic()
    unbroken.spawn().communicate()
    duration, new = time.monotonic() - began, unbroken.sitemap.read_bytes()
    assert new != old
    chance, exits = random.Random(4), []
    for attempt in range(5):
        killed = Project(shutil.copytree(tmp_path / "first night", tmp_path / str(attempt)), site.origin)
        for _ in range(2):
            with killed.spawn() as process:
                time.sleep(chance.uniform(0.1, 1.05) * duration)
                process.kill()
            exits.append(process.returncode)
            assert killed.sitemap.read_bytes() in (old, new)
        killed.run()
        assert killed.sitemap.read_bytes() == new
        assert list(killed.sitemap.parent.iterdir()) == [killed.sitemap]
    assert exits.count(-signal.SIGKILL) >= 3


def test_overlapping_runs_are_kept_apart(project, site):
    grow(site, 1)
    project.data.mkdir()
    with locked(project.data), project.spawn() as process:
        assert "another run" in process.communicate()[0]
    assert (process.returncode, site.asked) == (1, [])
    assert project.run() == ["/", "/p/0"]

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from sitechart.browser.programs import find_programs
from tests.support.processes import descendants, running, wait_until
from tests.support.scripts import article, found, scripted
from tests.support.server import Answer, links, page

pytestmark = pytest.mark.own_chrome


@pytest.mark.parametrize(
    "hazard", ["for (;;);", "const hoard = []; for (;;) hoard.push(new Array(1e6).fill(1.5))", "get('hang')"]
)
def test_a_hazard_costs_one_page_and_its_links_are_kept(project, site, hazard):
    site.update({"/": page("home", "/bad", "/good"), "/hang": Answer(delay=20)})
    site["/bad"] = scripted(f"add(link(1)); setTimeout(() => {{ {hazard} }}, 300)")
    site["/good"] = Answer(scripted("add(link(2))"), delay=0.2)
    assert set(project.run(browser={"timeout": 2})) == {"/", "/bad", "/good", "/p-1", "/p-2"}
    assert "1 page not wholly rendered" in project.output


def test_a_killed_chrome_costs_one_page(project, site):
    def kill_chrome(_):
        watchdog, *_ = running()
        for pid in descendants(watchdog):
            os.kill(pid, signal.SIGKILL)
        return ""

    site.update({"/": page("home", "/bad", "/good"), "/bad": scripted("get('kill')"), "/kill": kill_chrome})
    site["/good"] = Answer(scripted("add(link(2))"), delay=0.2)
    assert "/p-2" in project.run()


def test_chrome_is_restarted_before_it_grows_large(project, site, monkeypatch):
    monkeypatch.setattr("sitechart.browser.tab._MAX_MEMORY", 1)
    browsers = set()
    site.update({"/": page("home", "/a", "/b"), "/ping": lambda _: browsers.add(next(iter(running()))) or ""})
    site.update({f"/{name}": scripted(f"get('ping'); add(link('{name}'))") for name in "ab"})
    assert {"/p-a", "/p-b"} < set(project.run())
    assert len(browsers) == 2


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_nothing_outlives_the_crawler(project, site, how):
    site.update({"/": scripted("get('hang')"), "/hang": Answer(delay=30)})
    temporary = Path(tempfile.mkdtemp())
    with project.spawn(TMPDIR=str(temporary)) as process:
        wait_until(lambda: "/hang" in site.asked)
        family = descendants(process.pid)
        assert len(family) > 3
        assert list(temporary.iterdir())
        process.send_signal(how)
        process.wait(5)
    states = ["ps", "-o", "stat=", "-p", ",".join(map(str, family))]
    wait_until(lambda: not subprocess.run(states, capture_output=True, text=True).stdout.strip("Zs\n "))
    temporary.rmdir()  # which fails unless it is empty


def test_without_chrome_a_partial_sitemap_is_not_passed_off_as_whole(project, site):
    site["/"] = article("home", "", links("/p-1"))
    assert project.run("-q", browser={"binary": "no-such-chrome"}) == found(1)
    assert "not checked" in project.output
    site["/"] = scripted("add(link(2))")
    assert project.run(code=1) == found(1)
    assert "apt-get install" in project.output
    project.run(code=1, browser={"binary": None, "driver": "false"})
    assert "did not start" in project.output
    assert project.run("--force", browser={"mode": "never"}) == ["/"]


def test_a_driver_that_dies_at_its_start_is_tried_again(project, site, tmp_path):
    driver = tmp_path / "driver"
    driver.write_text(f'#!/bin/sh\nmkdir "{tmp_path}/tried" 2>/dev/null && exit 1\nexec chromedriver "$@"\n')
    driver.chmod(0o755)
    site["/"] = scripted("add(link(1))")
    assert project.run(browser={"driver": str(driver)}) == found(1)
    assert (tmp_path / "tried").exists()


def test_remote_url(project, site):
    site["/"] = scripted("add(link(1))")
    with subprocess.Popen([shutil.which("chromedriver"), "--port=0"], stdout=subprocess.PIPE, text=True) as driver:
        port = next(line for line in driver.stdout if "successfully" in line).split()[-1].rstrip(".")
        binary = shutil.which("chromium-headless-shell")
        try:
            assert project.run(browser={"remote_url": f"http://127.0.0.1:{port}", "binary": binary}) == found(1)
        finally:
            driver.terminate()
    project.run("--fresh", code=1)
    assert "browser.remote_url" in project.output


def program(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text("#!/bin/sh\n" + text)
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize(
    ("words", "cure"),
    [("FATAL: No usable sandbox! See the docs", "AppArmor"), ("Something odd", "Something odd")],
)
def test_chromes_own_error_is_passed_on(project, site, tmp_path, words, cure):
    site["/"] = scripted("add(link(1))")
    project.run(code=1, browser={"binary": program(tmp_path / "chrome", f"echo '{words}' >&2; exit 1")})
    assert words in project.output
    assert cure in project.output


def test_ubuntus_snap_is_started_by_its_own_driver(tmp_path, monkeypatch):
    program(tmp_path / "bin/chromium-browser", 'exec /snap/bin/chromium "$@"')
    program(tmp_path / "bin/chromedriver", 'exec /snap/bin/chromium.chromedriver "$@"')
    (driver := tmp_path / "bin/chromium.chromedriver").symlink_to(program(tmp_path / "snap", ""))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert find_programs() == ("", str(driver))


def test_a_snap_keeps_its_profile_where_it_can_be_removed(project, site, tmp_path, monkeypatch):
    driver = tmp_path / "chromium.chromedriver"
    driver.symlink_to(program(tmp_path / "snap", 'exec chromedriver "$@"'))
    program(tmp_path / "bin/chrome", f'exec {find_programs()[0]} "$@"')
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(home := Path(tempfile.mkdtemp())))
    profiles = []
    site.update(
        {
            "/": scripted("get('look'); add(link(1))"),
            "/look": lambda _: profiles.extend(home.glob("snap/*/*/*/profile")) or "",
        }
    )
    assert project.run(browser={"driver": str(driver)}) == found(1)
    assert len(profiles) == 1
    assert list((home / "snap/chromium/common").iterdir()) == []
    shutil.rmtree(home)

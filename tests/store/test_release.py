"""Each folder in released/ has a site, and the files that a release wrote for it: 1 is version 0.1.0, and 2 is 0.2.0."""

import gzip
import shutil
import time
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("released")
STATES = sorted(RELEASED.glob("*/*.sqlite3.gz"))

pytestmark = pytest.mark.chrome


@pytest.fixture(params=STATES, ids=lambda state: f"{state.parent.name}-{state.name[:5]}")
def upgraded(project, request):
    packed = request.param
    shutil.copytree(packed.with_name("site"), project.folder / "site", copy_function=shutil.copy)
    project.data.mkdir()
    name = packed.stem if "@" in packed.name else "state-site.test.sqlite3"
    (project.data / name).write_bytes(gzip.decompress(packed.read_bytes()))
    project.sitemap.parent.mkdir()
    shutil.copy(packed.with_name("sitemap.xml"), project.sitemap)
    project.origin = "https://site.test"
    project.set(crawl={"start_urls": project.origin}, origins={project.origin: "site"})
    return project


def test_every_date_is_kept(upgraded, days_later):
    dates = {url.replace("b=2&z=1", "z=1&b=2"): date for url, date in upgraded.dates.items()}  # as the site spells it
    days_later(max(0, 1_799_200_000 - time.time()) / 86400)  # to after the files were written
    for _ in range(2):
        days_later(1)
        upgraded.run("-q")
        assert (upgraded.dates, upgraded.output) == (dates, "")
    assert len(list(upgraded.data.glob("*.sqlite3"))) == 1


def test_the_dates_come_from_the_state_file_alone(upgraded):
    date = upgraded.dates["/"]
    upgraded.sitemap.unlink()
    upgraded.run()
    assert upgraded.dates["/"] == date


def test_a_dry_run_and_explain_leave_the_file_as_it_is(upgraded):
    before = (state := next(upgraded.data.glob("*.sqlite3"))).read_bytes()
    assert f"lastmod: {upgraded.dates['/']}" in upgraded.explain("/")
    upgraded.run("--dry-run")
    assert state.read_bytes() == before


def test_an_edit_on_the_night_of_the_upgrade_is_dated(upgraded, days_later):
    home = upgraded.folder / "site/index.html"
    home.write_text(home.read_text() + "<p>Closed on Mondays.</p>")
    days_later(max(0, 1_799_200_000 - time.time()) / 86400 + 1)
    upgraded.run()
    assert upgraded.summary["changes"]["modified"] == [upgraded.origin + "/"]

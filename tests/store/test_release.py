"""The files in released/ were written by version 0.1.0, for the site beside them."""

import gzip
import shutil
import time
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(params=["published", "withheld"])
def upgraded(project, request):
    shutil.copytree(RELEASED / "site", project.folder / "site", copy_function=shutil.copy)
    project.data.mkdir()
    state = gzip.decompress((RELEASED / f"{request.param}.sqlite3.gz").read_bytes())
    (project.data / "state-site.test.sqlite3").write_bytes(state)
    project.sitemap.parent.mkdir()
    shutil.copy(RELEASED / "sitemap.xml", project.sitemap)
    project.origin = "https://site.test"
    project.set(crawl={"start_urls": project.origin}, origins={project.origin: "site"})
    return project


def test_every_date_is_kept(upgraded, days_later):
    dates = upgraded.dates
    dates["/a.html?z=1&b=2"] = dates.pop("/a.html?b=2&z=1")
    days_later(max(0, 1_798_950_000 - time.time()) / 86400)  # to after the files were written
    for _ in range(2):
        days_later(1)
        upgraded.run("-q")
        assert (upgraded.dates, upgraded.output) == (dates, "")
    assert len(list(upgraded.data.glob("*.sqlite3"))) == 1


def test_the_dates_come_from_the_state_file_alone(upgraded):
    upgraded.sitemap.unlink()
    upgraded.run()
    assert upgraded.dates["/"] == "2024-01-02T00:00:00+00:00"


def test_a_dry_run_and_explain_leave_the_file_as_it_is(upgraded):
    before = (state := upgraded.data / "state-site.test.sqlite3").read_bytes()
    assert "lastmod: 2024-01-02" in upgraded.explain("/")
    upgraded.run("--dry-run")
    assert state.read_bytes() == before

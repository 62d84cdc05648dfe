"""Memory between runs: revalidation, dates, safe publishing and resuming."""

import json
import random
import shutil
import signal
import sqlite3
import sys
import time
from contextlib import closing
from email.utils import formatdate

import pytest

from sitechart.core.files import locked
from sitechart.store import rows, schema
from sitechart.store.state import open_state
from tests.project import Project, read_entries
from tests.server import Answer, links, page, prose, redirect
from tests.test_browser import wait_until

JANUARY = "Tue, 02 Jan 2024 10:00:00 GMT"


def grow(site, count, **options):
    site.update({f"/p/{n}": Answer(page(f"page {n}"), etag=True, **options) for n in range(count)})
    site["/"] = Answer(page("home", *(f"/p/{n}" for n in range(count))), etag=True)


def database(project):
    return next(project.data.glob("*.sqlite3"))


def test_a_quiet_night_revalidates_and_touches_nothing(project, site):
    grow(site, 3)
    project.run()
    written = project.sitemap.stat()
    site.log.clear()
    project.run("-q")
    assert project.output == ""
    assert [hit.status for hit in site.log if hit.target in site] == [304] * 4
    assert (project.sitemap.stat().st_mtime_ns, project.summary["outcome"]) == (written.st_mtime_ns, "unchanged")
    site.log.clear()
    project.run("--fresh")
    assert 304 not in [hit.status for hit in site.log]
    assert project.summary["outcome"] == "unchanged"


def test_validators_are_echoed_as_servers_want_them(project, site):
    site["/"] = Answer(page("home"), headers={"ETag": '"5-gzip"', "Last-Modified": JANUARY})
    project.run()
    project.run()
    asked = [hit.headers for hit in site.log if hit.target == "/"][-1]
    assert (asked["If-None-Match"], asked["If-Modified-Since"]) == ('"5-gzip", "5"', JANUARY)


def test_new_rules_and_headers_apply_to_unmodified_pages(project, site):
    grow(site, 5)
    project.run()
    site["/robots.txt"] = "User-agent: *\nDisallow: /p/0"
    site["/p/1"].headers = {"X-Robots-Tag": "noindex"}
    assert project.run("--force", crawl={"exclude": "/p/2"}) == ["/", "/p/3", "/p/4"]
    assert project.run(sitemap={"skip_selectors": "body > p:only-child"}) == ["/"]


def test_lastmod(project, site, days_later):
    def declaring(date, text):
        return f'<meta property="article:modified_time" content="{date}">{page(text)}'

    site["/"] = page("home", "/declared", "/header", "/echo", "/future", "/noisy")
    site["/declared"] = declaring("2023-05-06T09:08:09+02:00", "a")
    site["/header"] = Answer(page("b"), headers={"Last-Modified": JANUARY})
    site["/echo"] = lambda _: Answer(page("c"), headers={"Last-Modified": formatdate(time.time(), usegmt=True)})
    site["/future"] = declaring("2999-01-01", "d")
    site["/noisy"] = lambda _: page("e") + f'<time class="ago">{time.time()}</time>'
    project.run(crawl={"ignore_selectors": ".ago"}, sitemap={"lastmod": "known"})
    known = {"/declared": "2023-05-06T07:08:09+00:00", "/header": "2024-01-02T10:00:00+00:00"}
    assert {path: date for path, date in project.dates.items() if date} == known
    project.run(sitemap={"lastmod": "auto"})
    first = project.dates

    days_later(2)
    site["/declared"] = declaring("2023-06-01", "edited")
    site["/header"].body = page("edited too")
    project.run()
    assert project.dates == first | {
        "/declared": "2023-06-01T00:00:00+00:00",
        "/header": project.records["/header"]["fetched_at"],
    }
    assert project.summary["changes"]["modified"] == [site.origin + "/declared", site.origin + "/header"]

    second = project.dates
    days_later(2)
    project.run(crawl={"ignore_selectors": [".ago", "a"]})  # a new way to read is no change
    assert project.dates == second
    project.run(sitemap={"lastmod": "off"})
    assert set(project.dates.values()) == {None}


@pytest.mark.parametrize("failure", [Answer(status=500), Answer(status=403), Answer(status=429), lambda _: None])
def test_a_failing_page_keeps_its_subtree_for_a_week(project, site, days_later, failure):
    site.update({"/": page("home", "/list", "/old"), "/list": page("list", "/item"), "/old": redirect("/new")})
    site.plain("/item", "/new")
    listed = project.run()
    site["/list"] = site["/old"] = failure
    for days in 1, 6:
        days_later(days)
        assert project.run("-q") == listed
        assert "/list" in project.output
    days_later(1.1)
    assert project.run("--force") == ["/"]


def test_a_withheld_run_is_no_baseline(project, site, days_later):
    grow(site, 12)
    project.run()
    dates, home = project.dates, site["/"]
    for site["/"], cause in (Answer(status=503), "503"), ("Back soon", "--force"), ("Back soon", "--force"):
        days_later(1)
        project.run(code=1)
        assert cause in project.output
        assert project.dates == dates
        assert project.summary["outcome"] == "withheld"
    site["/"] = home
    project.run()
    assert project.dates == dates
    site["/"] = "Closed for good"
    assert project.run("--force") == ["/"]
    assert len(read_entries(project.data / "previous/sitemap.xml")) == 13


@pytest.mark.parametrize(("before", "lost", "code"), [(40, 12, 0), (40, 13, 1), (20, 10, 0), (5, 3, 1), (3, 2, 0)])
def test_the_shrink_guard_holds_against_another_tools_sitemap(project, site, before, lost, code):
    grow(site, before - lost - 1)
    project.sitemap.parent.mkdir()
    theirs = project.sitemap.with_name("theirs.xml")
    locations = [site.origin, "https://another-site.test/", *(f"{site.origin}/p/{n}" for n in range(before - 1))]
    theirs.write_text(f"<urlset>{''.join(f'<url><loc>{each}</loc></url>' for each in locations)}</urlset>")
    project.sitemap.write_text(f"<sitemapindex><sitemap><loc>{site.origin}/theirs.xml</loc></sitemap></sitemapindex>")
    project.run(code=code)
    assert project.summary["removed"] == lost
    assert theirs.exists()
    project.run(sitemap={"max_shrink": 0.7})


def test_a_vanished_section_is_said(project, site):
    grow(site, 30)
    home = site["/"].body
    site.plain("/jobs/a", "/jobs/b", "/jobs/c")
    site["/"].body += links("/jobs/a", "/jobs/b", "/jobs/c")
    project.run()
    site["/"].body = home
    project.run("-q")
    assert "/jobs/ has vanished" in project.output


def test_the_same_config_can_point_at_another_site(project, site, other):
    grow(site, 20)
    other.plain("/")
    project.run()
    assert project.run(other.origin) == [other.origin + "/"]


def test_a_dry_run_says_what_would_change_and_writes_nothing(project, site):
    grow(site, 2)
    project.run("--dry-run")
    assert [file.name for file in project.folder.iterdir()] == ["config.toml"]
    project.run()
    files = {file: file.read_bytes() for file in project.folder.rglob("*") if file.is_file()}
    grow(site, 3)
    project.run("--dry-run")
    assert f"added {site.origin}/p/2" in project.output
    assert {file: file.read_bytes() for file in project.folder.rglob("*") if file.is_file()} == files


def test_a_run_cut_short_drops_nothing_that_it_did_not_see(project, site):
    grow(site, 20)
    project.run()
    dates = project.dates
    del site["/p/0"], dates["/p/0"], dates["/p/19"]
    for _ in range(2):
        project.run("--max-pages", "4", crawl={"exclude": "/p/19"})
        assert project.dates == dates
    assert "did not get" not in project.explain("/p/18")


def test_a_run_cut_short_keeps_the_dates_of_a_sitemap_that_it_does_not_remember(project, site, days_later):
    grow(site, 20)
    project.run()
    dates = project.dates
    shutil.rmtree(project.data)
    days_later(1)
    assert project.run("--max-pages", "2") == list(dates)
    assert project.dates["/p/9"] == dates["/p/9"]
    project.run()
    assert project.summary["modified"] == 0


def test_an_outage_at_the_start_url_ends_the_run_at_once(project, site):
    grow(site, 20)
    project.run()
    site.clear()
    site.log.clear()
    site.update({"/*": Answer(status=503), "/robots.txt": ""})
    project.run(code=1)
    assert site.asked == ["/robots.txt", "/"]


def test_a_large_site_is_finished_over_several_nights(project, site):
    grow(site, 40, delay=0.05)
    counts = []
    while not counts or not project.summary["complete"]:
        counts.append(len(project.run("-q", crawl={"max_time": 0.4, "workers": 2})))
        assert project.summary["complete"] or "max_time" in project.output
    assert counts == sorted(counts)
    assert counts[0] < counts[-1] == 41
    assert len(site.hits("/p/")) <= 40 + 2 * len(counts)
    assert len(project.run()) == 41  # and the next round, cut short too, drops nothing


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
    assert site.asked == ["/robots.txt", "/p/9"]


def test_killed_at_random_moments(tmp_path, site):
    def publish(edition):
        for n in range(400):
            children = (f"/p/{child}" for child in range(3 * n + 1, min(3 * n + 4, 300 + 100 * edition)))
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
    chance = random.Random(4)
    for attempt in range(5):
        killed = Project(shutil.copytree(tmp_path / "first night", tmp_path / str(attempt)), site.origin)
        for _ in range(2):
            with killed.spawn() as process:
                time.sleep(chance.uniform(0.1, 1.05) * duration)
                process.kill()
            assert killed.sitemap.read_bytes() in (old, new)
        killed.run()
        assert killed.sitemap.read_bytes() == new
        assert list(killed.sitemap.parent.iterdir()) == [killed.sitemap]


def random_page(chance, names):
    some = links(*chance.sample(names, chance.randint(0, 4)))
    kind = chance.choices(
        ["page", "noindex", "canonical", "copy", "guess", "redirect", "gone"], [12, 1, 2, 2, 1, 2, 1]
    )[0]
    if kind in ("redirect", "gone"):
        return redirect(chance.choice(names)) if kind == "redirect" else Answer(status=chance.choice([404, 410]))
    extra = {
        "noindex": '<meta name="robots" content="noindex">',
        "canonical": f'<link rel="canonical" href="{chance.choice(names)}">',
        "guess": f'<p data-url="{chance.choice(names)}">',
    }.get(kind, "")
    body = page("copy") if kind == "copy" else page(chance.random()) + extra + some
    return Answer(body, etag=chance.random() < 0.8)


@pytest.mark.parametrize("seed", range(12))
def test_a_run_with_memory_lists_what_a_first_run_lists(project, site, tmp_path, seed):
    chance = random.Random(seed)
    names = [f"/{folder}/{n}" for folder in "ab" for n in range(12)]
    site.update({name: random_page(chance, names) for name in names})
    for night in range(4):
        site.update({name: random_page(chance, names) for name in chance.sample(names, 4)})
        site["/"] = Answer(page("home", *names[night // 2 :: 5]), etag=True)
        site["/robots.txt"] = f"User-agent: *\nDisallow: {chance.choice(names)}$"
        rules = {"exclude": chance.choice(names) + "$", "max_depth": chance.choice([2, 3, 99])}
        first = Project(tmp_path / str(night), site.origin)
        assert project.run("--force", crawl=rules) == first.run(crawl=rules)
        assert {path: each["depth"] for path, each in project.records.items()} == {
            path: each["depth"] for path, each in first.records.items()
        }


def test_overlapping_runs_are_kept_apart(project, site):
    grow(site, 1)
    project.data.mkdir()
    with locked(project.data), project.spawn() as process:
        assert "another run" in process.communicate()[0]
    assert (process.returncode, site.asked) == (1, [])
    assert project.run() == ["/", "/p/0"]


def test_state_does_not_grow_when_pages_come_and_go(project, site):
    sizes = []
    site["/n/*"] = lambda hit: page(hit.target)
    for night in range(8):
        site["/"] = links(*(f"/n/{night}-{n}" for n in range(100)))
        project.run("--force")
        sizes.append(database(project).stat().st_size)
    assert sizes[-1] <= 1.1 * sizes[3]


@pytest.mark.parametrize(
    ("damage", "cause"), [("garbage", "corrupt"), ("half", "corrupt"), ("newer", "newer sitechart")]
)
def test_a_bad_database_is_named_and_the_sitemap_stays(project, site, damage, cause):
    grow(site, 200)
    listed = project.run()
    file = database(project)
    if damage == "newer":
        with closing(sqlite3.connect(file)) as db:
            db.execute("PRAGMA user_version = 99")
    else:
        file.write_bytes(b"junk" * 2000 if damage == "garbage" else file.read_bytes()[:20_000])
    assert project.run(code=1) == listed
    assert cause in project.output
    assert str(file) in project.output


def test_the_schema_has_a_column_for_each_field():
    with closing(sqlite3.connect("")) as db:
        schema.migrate(db, None)
        assert sorted([column[1] for column in db.execute("PRAGMA table_info(visits)")][4:]) == sorted(rows.COLUMNS)


def test_a_migration_keeps_what_is_stored_and_a_failed_one_changes_nothing(project, site, monkeypatch, days_later):
    grow(site, 2)
    project.run()
    dates, released = project.dates, schema.MIGRATIONS
    days_later(1)
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, "DELETE FROM visits; SELECT nonsense"])
    project.run(code=1)
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, "CREATE TABLE later (x)"])
    project.run()
    assert project.dates == dates
    with closing(sqlite3.connect(database(project))) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (len(released) + 1,)


@pytest.mark.parametrize("room", [100, 60_000, 400_000])
def test_a_full_disk_is_named_and_the_sitemap_stays(project, site, room):
    resource = pytest.importorskip("resource")
    grow(site, 5)
    listed = project.run()
    grow(site, 900)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        process = project.spawn()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    output, _ = process.communicate()
    assert (process.returncode, project.listed) == (1, listed)
    assert "space" in output
    assert "Traceback" not in output
    assert len(project.run()) == 901


@pytest.mark.parametrize(
    "table", [{"data": {"dir": "config.toml/x"}}, {"sitemap": {"path": "config.toml/sitemap.xml"}}]
)
def test_an_unwritable_folder_is_named_before_any_request(project, site, table):
    project.run(code=1, **table)
    assert "cannot write" in project.output
    assert site.asked == []


def test_indexnow_gets_the_changes_and_then_what_it_refused(project, site, other, monkeypatch):
    monkeypatch.setenv("SITECHART_INDEXNOW_KEY", "key-0123456789")
    monkeypatch.setattr("sitechart.publish.indexnow.MAX_URLS", 2)

    def night(status):
        other.log.clear()
        other["/now"] = Answer(status=status)
        project.run("-q", sitemap={"indexnow_endpoint": other.origin + "/now"})
        sent = [json.loads(hit.body) for hit in other.log]
        assert all((each["host"], each["key"]) == (site.origin[7:], "key-0123456789") for each in sent)
        return [url.removeprefix(site.origin) for each in sent for url in each["urlList"]]

    grow(site, 2)
    assert night(202) == ["/", "/p/0", "/p/1"]
    del site["/p/0"]
    assert night(500) == ["/p/0"]
    assert "IndexNow" in project.output
    site["/p/1"] = prose("edited")
    assert night(200) == ["/p/0", "/p/1"]
    assert night(200) == []
    assert b"key-0123456789" not in project.everything_written()


def test_on_change_runs_after_a_change_and_again_if_it_failed(project, site):
    grow(site, 1)
    code = "import os, sys; print(os.environ['SITECHART_SITEMAP'], file=open('calls', 'a')); sys.exit(os.path.exists('fail'))"
    (project.folder / "fail").touch()
    assert project.run(code=1, sitemap={"on_change": [sys.executable, "-c", code]}) == ["/", "/p/0"]
    assert "on_change" in project.output
    (project.folder / "fail").unlink()
    project.run()
    project.run()
    assert (project.folder / "calls").read_text().splitlines() == [str(project.sitemap)] * 2


def test_the_journal_may_keep_its_size_between_checkpoints(tmp_path):
    with open_state(tmp_path / "state.sqlite3") as state:
        assert state.value("PRAGMA journal_size_limit") == 100_000_000

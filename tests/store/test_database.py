import random
import sqlite3
from contextlib import closing

import pytest

from sitechart.store import rows, schema
from tests.support.project import Project
from tests.support.server import Answer, links, page, redirect
from tests.support.sites import grow


def database(project):
    return next(project.data.glob("*.sqlite3"))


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
        assert [project.records[path]["depth"] for path in first.records] == [
            each["depth"] for each in first.records.values()
        ]


def test_state_does_not_grow_when_pages_come_and_go(project, site, days_later):
    sizes = []
    site["/n/*"] = lambda hit: page(hit.target)
    for night in range(8):
        site["/"] = links(*(f"/n/{night}-{n}" for n in range(100)))
        project.run("--force")
        days_later(100)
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
        columns = {
            table: {each[1] for each in db.execute(f"PRAGMA table_info({table})")} for table in ("visits", "pages")
        }
    assert columns == {"visits": {"id", "taken", *rows.ANSWER}, "pages": {"id", *rows.PAGE}}


def test_a_migration_keeps_what_is_stored_and_a_failed_one_changes_nothing(project, site, monkeypatch, days_later):
    grow(site, 2, dated=True)
    project.run()
    dates, released = project.dates, schema.MIGRATIONS
    days_later(1)
    monkeypatch.setattr(schema, "MIGRATIONS", [*released, "DELETE FROM ledger; SELECT nonsense"])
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


@pytest.mark.parametrize(
    "damage",
    [
        "meta SET value = '{\"at' WHERE key = 'last_run'",
        "pages SET headings = '[\"a'",
        "pages SET rendering = '{'",
        "pages SET outline = x'0102', change_hash = ''",
    ],
)
def test_a_damaged_value_is_named_as_corruption(project, site, damage):
    grow(site, 3)
    listed = project.run()
    with closing(sqlite3.connect(database(project))) as db, db:
        db.execute(f"UPDATE {damage}")
    site["/p/1"] = page("edited")
    assert project.run(code=1) == listed
    assert "it is corrupt" in project.output

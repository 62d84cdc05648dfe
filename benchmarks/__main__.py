"""Sets up the peers and prints the tables of docs/performance.md: python -m benchmarks [TABLE...]

Needs Debian, and leave to install its packages. Every site is served on loopback.
"""

import compileall
import shutil
import subprocess
import sys
from statistics import geometric_mean, median

import requests

from benchmarks.measure import PEERS, WORK, as_library, fresh_project, ours, peer, serving, table, timed
from tests.support.project import ROOT, read_entries

MANUALS = {
    "PostgreSQL manual": "/usr/share/doc/postgresql-doc-15/html",
    "Python manual": "/usr/share/doc/python3.11/html",
    "JDK manual": "/usr/share/doc/openjdk-17-doc/api",
}
SITES = MANUALS | {"Catalogue": "catalogue:5000"}
MODES = "auto", "never"
PACKAGES = ["postgresql-doc-15", "python3.11-doc", "openjdk-17-doc", "wget2", "chromium"]


def set_up():
    WORK.mkdir(exist_ok=True)
    if subprocess.run(["dpkg", "-s", *PACKAGES], capture_output=True).returncode:
        subprocess.run(["apt-get", "update"], check=True)
        subprocess.run(["apt-get", "install", "-y", *PACKAGES], check=True)
    if not PEERS.with_name("scrapy").exists():
        subprocess.run([sys.executable, "-m", "venv", PEERS.parent.parent], check=True)
        subprocess.run([PEERS, "-m", "pip", "install", "-q", "scrapy", "crawlee[parsel,playwright]"], check=True)
    compileall.compile_dir(ROOT / "sitechart", quiet=1)  # as pip has done for the peers
    compileall.compile_dir(ROOT, maxlevels=0, quiet=1)


def peers():
    row = table("Site", "Pages", "Mode", "Rendered", "sitechart", "Memory", "Scrapy", "Crawlee", "wget2")
    others = "scrapy", "crawlee", "wget2"
    ratios = {(mode, each): [] for mode in MODES for each in others}
    for name, site in SITES.items():
        with serving(site) as starts:
            rounds = [
                {mode: ours(fresh_project(starts, browser={"mode": mode})) for mode in MODES}
                | {each: peer(each, *starts) for each in others}
                for _ in range(1 if name == "JDK manual" else 3)  # which takes the peers minutes
            ]
        for mode in MODES:
            run = rounds[0][mode]
            assert all(abs(run.pages - rounds[0][each].pages) <= run.pages / 100 for each in others[:2]), "other work"
            for each in others:
                ratios[mode, each].append(median(runs[each].seconds / runs[mode].seconds for runs in rounds))
            seconds, megabytes = median(r[mode].seconds for r in rounds), max(r[mode].megabytes for r in rounds)
            figures = f"{seconds:.1f} s", f"{megabytes:.0f} MB", *(f"{ratios[mode, each][-1]:.2f}x" for each in others)
            row(name, f"{run.pages:,}", f"`{mode}`", run.rendered, *figures)
    for mode in MODES:
        means = (f"{geometric_mean(ratios[mode, each]):.2f}x" for each in others)
        row("Geometric mean", "", f"`{mode}`", "", "", "", *means)


def latency():
    row = table("Site", "Workers", "Time", "Requests x latency / workers", "Over")
    for name in "PostgreSQL manual", "Python manual":
        for workers in 8, 32:
            with serving(MANUALS[name], 0.05) as starts:
                run = ours(project := fresh_project(starts, crawl={"workers": workers}))
            ideal = project.summary["requested"] * 0.05 / workers
            row(name, workers, f"{run.seconds:.1f} s", f"{ideal:.1f} s", f"{run.seconds / ideal - 1:.0%}")


def browser():
    row = table("Work", "Pages", "Rendered", "Time", "Memory")

    def report(name, starts, **options):
        run = ours(fresh_project(starts, browser={"mode": "auto"}), **options)
        row(name, f"{run.pages:,}", run.rendered, f"{run.seconds:.1f} s", f"{run.megabytes:.0f} MB")

    with serving("job_board:60", 0.05) as starts:
        report("Job board", starts)
        report("Job board, on one core", starts, through=["taskset", "-c", "0"])
        run = peer("playwright", *starts)
        row("Job board, all in Playwright", run.pages, run.pages, f"{run.seconds:.1f} s", f"{run.megabytes:.0f} MB")
    with serving("long_list:50000") as starts:
        report('A "view more" list of 50,000', starts)


def nights():
    row = table("Site", "First night", "Second night", "Bodies downloaded again", "Files rewritten")
    for name, site in {"Python manual": MANUALS["Python manual"], "Job board": "job_board:60"}.items():
        with serving(site) as starts:
            project = fresh_project(starts, browser={"mode": "auto"})
            first, size, second = ours(project), project.summary["downloaded_bytes"], ours(project)
        again, written = project.summary["downloaded_bytes"] / size, len(project.summary["files_written"])
        row(name, f"{first.seconds:.2f} s", f"{second.seconds:.2f} s", f"{again:.1%}", written)


def quick():
    row = table("Run", "Requests", "Share", "At ten a second")
    with serving("classifieds:10000") as starts:
        project = fresh_project(starts)
        scrapy = peer("scrapy", *starts).pages

        def report(name, count):
            row(name, f"{count:,}", f"{count / scrapy:.1%}", f"{count / 10:,.0f} s")

        report("Scrapy, a full crawl", scrapy)
        listed = ours(project).pages
        report("A full night", project.summary["requested"])
        for name, posts in {"25 new offers": 1, "nothing new": 0}.items():
            for _ in range(posts):
                requests.get(starts[0] + "post", timeout=5)
            assert ours(project, "--quick").pages >= listed + 25
            report(f"`--quick`, {name}", project.summary["requested"])


def features():
    row = table("Feature", "200 pages", "as a library", "5,000 pages", "as a library")
    for name, (site, hosts, tables) in {
        "None": ("shop", 1, {}),
        "`[extract]`, two selectors": ("shop", 1, {"extract": {"price": ".price", "images": "main img@src"}}),
        "`ignore_selectors`": ("shop", 1, {"crawl": {"ignore_selectors": [".price", "main > .advert"]}}),
        "`skip_selectors`": ("shop", 1, {"sitemap": {"skip_selectors": ["main .sold-out"]}}),
        "`fetch.headers`": ("shop", 1, {"fetch": {"headers": {"X-Crawler": "yes"}}}),
        "`images`": ("shop", 1, {"sitemap": {"images": True}}),
        "`hreflang`": ("shop", 1, {"sitemap": {"hreflang": True}}),
        "gzip": ("shop", 1, {"sitemap": {"path": "out/sitemap.xml.gz"}}),
        "`seed_sitemaps`": ("shop", 1, lambda start: {"crawl": {"seed_sitemaps": start + "seeds.xml"}}),
        "200 `exclude` patterns": ("shop", 1, {"crawl": {"exclude": [rf"/old-{n}/.*\.html$" for n in range(200)]}}),
        "robots.txt of 500 KB": ("strict_shop", 1, {}),
        "50 hosts": ("shop", 50, {}),
    }.items():
        times = []
        for size in 200, 5000:
            with serving(f"{site}:{size // hosts}", hosts=hosts) as starts:
                chosen = tables(*starts) if callable(tables) else tables
                times += [way(fresh_project(starts, **chosen)).seconds for way in (ours, as_library)]
        row(name, *(f"{seconds:.2f} s" for seconds in times))
    row = table("Flag", "200 pages", "5,000 pages")
    for flag in "--audit", "--strict", "--dry-run":
        times = []
        for size in 200, 5000:
            with serving(f"shop:{size}") as starts:
                flags = [flag, starts[0] + "seeds.xml"] if flag == "--audit" else [flag]
                times.append(ours(fresh_project(starts), *flags, codes=(0, 4)).seconds)
        row(f"`{flag}`", *(f"{seconds:.2f} s" for seconds in times))
    row = table("Folder origin", "Command", "Library")
    for name, folder in MANUALS.items():
        projects = (fresh_project(["https://a.test/index.html"], origins={"https://a.test": folder}) for _ in range(2))
        row(name, *(f"{way(project).seconds:.2f} s" for way, project in zip((ours, as_library), projects, strict=True)))


def start_up():
    row = table("Command", "Time")
    project = fresh_project(["a.test"], crawl={"max_page": 1})
    for name, flags in {"`--help`": ["--help"], "A bad config": []}.items():
        row(name, f"{median(ours(project, *flags, codes=(0, 2)).seconds for _ in range(9)):.2f} s")


def scale(sizes=(100_000, 1_000_000)):
    row = table("Catalogue", "Night", "Time", "Per page", "Memory")
    for size in sizes:
        with serving(f"catalogue:{size}") as starts:
            project = fresh_project(starts, "scale")
            for night in 1, 2:
                run = ours(project)
                row(
                    f"{size:,}",
                    night,
                    f"{run.seconds:.0f} s",
                    f"{run.seconds / size * 1000:.2f} ms",
                    f"{run.megabytes:.0f} MB",
                )
                assert run.pages == size
            hourly, megabytes = ours(project, "--quick"), sum(f.stat().st_size for f in project.data.iterdir()) >> 20
            row(f"{size:,}", "`--quick`", f"{hourly.seconds:.1f} s", "", f"{hourly.megabytes:.0f} MB")
            print(f"The data folder has {megabytes:,} MB.", file=sys.stderr)
    assert len(set(read_entries(project.sitemap))) == size
    row = table(f"With {size:,} entries", "Time")
    row("`--explain`", f"{ours(project, '--explain', f'/item/{size - 1}').seconds:.2f} s")
    for line in timed(sys.executable, "-m", "benchmarks.stages", project.config).output.splitlines():
        row(*line.split("\t"))
    shutil.rmtree(project.folder)


TABLES = {each.__name__: each for each in (peers, latency, browser, nights, quick, features, start_up, scale)}

if __name__ == "__main__":
    set_up()
    for chosen in sys.argv[1:] or TABLES:
        TABLES[chosen]()

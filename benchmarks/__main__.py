"""Sets up the peers and prints the tables of docs/performance.md: python -m benchmarks [TABLE...]

Needs Debian, and leave to install its packages. Every site is served on loopback, from another core than the
one that the crawler has.
"""

import compileall
import subprocess
import sys
from collections import defaultdict
from statistics import geometric_mean

import requests

from benchmarks.measure import PEERS, WORK, as_library, fresh_project, ours, peer, serving, table
from tests.support.project import ROOT

MANUALS = {
    "PostgreSQL manual": "/usr/share/doc/postgresql-doc-15/html",
    "Python manual": "/usr/share/doc/python3.11/html",
    "JDK manual": "/usr/share/doc/openjdk-17-doc/api",
}
SITES = MANUALS | {"Catalogue": "catalogue:5000"}
PACKAGES = ["postgresql-doc-15", "python3.11-doc", "openjdk-17-doc", "chromium"]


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


def one_round(starts):
    """Our runs, by their kind, and those of the peers."""
    runs = {"Default mode": ours(fresh_project(starts, browser={"mode": "auto"}))}
    runs |= {"No Chrome": ours(project := fresh_project(starts)), "Second night, no Chrome": ours(project)}
    others = [peer(each, *starts) for each in ("scrapy", "crawlee")]
    assert all(abs(run.pages - other.pages) <= run.pages / 100 for run in runs.values() for other in others)
    return runs, others


def peers():
    """Each ratio is the peer's time over ours. Each time is the median of three rounds."""
    row = table("Site", "Pages", "Run", "Rendered", "Time", "Memory", "Scrapy", "Crawlee")
    ratios = defaultdict(list)
    for name, site in SITES.items():
        with serving(site) as starts:
            our_rounds, their_rounds = zip(*(one_round(starts) for _ in range(3)), strict=True)
        others = [median_run(runs) for runs in zip(*their_rounds, strict=True)]
        for kind in our_rounds[0]:
            run = median_run([runs[kind] for runs in our_rounds])
            ratios[kind].append([other.seconds / run.seconds for other in others])
            figures = f"{run.seconds:.1f} s", f"{run.megabytes:.0f} MB", *(f"{each:.1f}x" for each in ratios[kind][-1])
            row(name, f"{run.pages:,}", kind, run.rendered, *figures)
    for kind, rows in ratios.items():
        means = (f"{geometric_mean(column):.1f}x" for column in zip(*rows, strict=True))
        row("Geometric mean", "", kind, "", "", "", *means)


def median_run(runs):
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def browser():
    row = table("Work", "Pages", "Rendered", "Time", "Memory")

    def report(name, starts):
        run = ours(fresh_project(starts, browser={"mode": "auto"}))
        row(name, f"{run.pages:,}", run.rendered, f"{run.seconds:.1f} s", f"{run.megabytes:.0f} MB")

    with serving("job_board:60", 0.05) as starts:
        report("Job board", starts)
        run = peer("playwright", *starts)
        row("Job board, all in Playwright", run.pages, run.pages, f"{run.seconds:.1f} s", f"{run.megabytes:.0f} MB")
    with serving("long_list:50000") as starts:
        report('A "view more" list of 50,000', starts)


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


def commands():
    sizes, times = (1000, 100_000), defaultdict(list)
    for size in sizes:
        with serving(f"catalogue:{size}") as starts:
            project = fresh_project(starts)
            times["A first night"].append(ours(project))
            times["`--quick`, nothing new"].append(ours(project, "--quick"))
            times["`--explain`"].append(ours(project, "--explain", f"/item/{size - 1}"))
            times["`--audit`"].append(ours(project, "--audit", project.sitemap))
            times["A second night"].append(ours(project))
            times["A third, as a library"].append(as_library(project))
    row = table("Command", *(f"{size:,} pages" for size in sizes))
    for name, runs in times.items():
        row(name, *(f"{run.seconds:.1f} s, {run.megabytes:.0f} MB" for run in runs))


TABLES = {each.__name__: each for each in (peers, browser, quick, commands, features)}

if __name__ == "__main__":
    set_up()
    for chosen in sys.argv[1:] or TABLES:
        TABLES[chosen]()

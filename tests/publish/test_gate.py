import pytest

from tests.support.project import read_entries
from tests.support.server import Answer, page, redirect
from tests.support.sites import grow


def canonical(target, name):
    return f'<link rel="canonical" href="{target}">{page(name)}'


def test_several_start_urls_of_which_one_fails(project, site):
    site.plain("/a", "/b")
    assert project.run("-q", crawl={"start_urls": [f"{site.origin}/{name}" for name in "abc"]}) == ["/a", "/b"]
    assert "/c" in project.output


@pytest.mark.parametrize(
    ("pages", "cause"),
    [
        ({}, "404"),
        ({"/": Answer(status=403)}, "403"),
        ({"/": '<meta name="robots" content="noindex">'}, "noindex"),
        ({"/": Answer("{}", type="application/json")}, "not an HTML page"),
        ({"/": redirect("https://elsewhere.test/")}, "https://elsewhere.test/, which is outside the site"),
        ({"/": redirect("/a"), "/a": redirect("/")}, "redirects never reach"),
        ({"/": canonical("https://live.test/", "staging")}, "https://live.test/"),
        ({"/robots.txt": "User-agent: *\nDisallow: /"}, "robots.txt"),
        ({"/robots.txt": "User-agent: *\nCrawl-delay: 86400"}, "Crawl-delay"),
    ],
)
def test_with_nothing_to_list_nothing_is_written_and_the_cause_is_named(project, site, pages, cause):
    site.update(pages)
    assert project.run("-q", code=1) == []
    assert cause in project.output


def test_a_sitemap_of_one_url_comes_with_a_reason(project, site):
    site["/"] = page("home", "https://shop.elsewhere.test/", "#/route")
    assert project.run() == ["/"]
    assert "shop.elsewhere.test" in project.output
    assert "#/ routes" in project.output


def test_redirects_to_the_home_page_are_losses_and_no_moves(project, site):
    grow(site, 20)
    project.run()
    site.update({f"/p/{n}": redirect("/", 301) for n in range(20)})
    project.run(code=1)
    assert "would lose 20" in project.output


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
    locations = [site.origin, *(f"{site.origin}/p/{n}" for n in range(before - 1))]
    theirs.write_text(f"<urlset>{''.join(f'<url><loc>{each}</loc></url>' for each in locations)}</urlset>")
    project.sitemap.write_text(f"<sitemapindex><sitemap><loc>{site.origin}/theirs.xml</loc></sitemap></sitemapindex>")
    project.run(code=code)
    assert project.summary["removed"] == lost
    assert theirs.exists()
    project.run(sitemap={"max_shrink": 0.7})


def test_another_sites_sitemap_is_replaced_only_by_force(project, site, other):
    grow(site, 20)
    other.plain("/")
    assert project.run() == project.run(other.origin, code=1)
    assert ("another site" in project.output, other.asked) == (True, [])
    assert project.run(other.origin, "--force") == [other.origin + "/"]


def test_a_dry_run_says_what_would_change_and_writes_only_its_reports(project, site):
    def files():
        found = (file for file in project.folder.rglob("*") if file.is_file() and file.parent.name != "dry-run")
        return {file: file.read_bytes() for file in found}

    grow(site, 2)
    project.run("--dry-run")
    assert list(files()) == [project.config]
    project.run()
    before = files()
    grow(site, 3)
    project.run("--dry-run")
    assert f"added {site.origin}/p/2" in project.output
    assert files() == before


def test_an_outage_at_the_start_url_ends_the_run_at_once(project, site):
    grow(site, 20)
    project.run()
    site.clear()
    site.log.clear()
    site.update({"/*": Answer(status=503), "/robots.txt": ""})
    project.run(code=1)
    assert site.asked == ["/robots.txt", "/"]


def test_a_withheld_run_says_in_words_why_pages_would_go(project, site):
    grow(site, 20)
    project.run()
    site.update({f"/p/{n}": Answer(status=404) for n in range(20)})
    project.run(code=1)
    assert "(the server says that it does not exist). If that is right" in project.output

from tests.support.server import Answer, page, redirect
from tests.support.sites import stamped


def urlset(*locations):
    return f"<urlset>{''.join(f'<url><loc>{each}</loc></url>' for each in locations)}</urlset>"


def index(*locations):
    return urlset(*locations).replace("urlset", "sitemapindex").replace("url>", "sitemap>")


def test_seeds_are_judged_like_any_page_and_orphans_are_reported(project, site, forbidden):
    at = site.origin
    site.update({"/": page("home", "/a"), "/a": page("a", "/b"), "/orphan": page("orphan", "/b", "/island")})
    site.plain("/b", "/island", "/from-file")
    site["/index.xml"] = index(f"{at}/index.xml", f"{at}/moved.xml", f"{at}/deep/0")
    site.update(
        {"/moved.xml": redirect("/s.xml"), "/s.xml": urlset(f"{at}/b", f"{at}/orphan", f"{at}/dead", forbidden.origin)}
    )
    site["/deep/*"] = lambda hit: index(f"{at}{hit.target}0")
    (project.folder / "old.txt").write_text(f"{at}/from-file\n")
    listed = project.run(crawl={"seed_sitemaps": [f"{at}/index.xml", "old.txt"]})
    assert listed == ["/", "/a", "/b", "/from-file", "/island", "/orphan"]
    assert sorted(url for url, *_ in project.issues("orphan")) == ["/from-file", "/island", "/orphan"]
    assert (project.records["/b"]["depth"], len(site.hits("/deep"))) == (2, 3)
    site["/index.xml"] = Answer(status=503)
    assert project.run("-q") == listed
    assert "index.xml" in project.output


def dated_urlset(site, dates):
    entries = (f"<url><loc>{site.origin}{path}</loc><lastmod>{date}</lastmod></url>" for path, date in dates.items())
    return f"<urlset>{''.join(entries)}</urlset>"


def test_robots_txt_names_seeds_but_not_our_own_and_a_missing_one_is_no_warning(project, site):
    site["/robots.txt"] = "".join(f"Sitemap: {site.origin}/{name}.xml\n" for name in ("sitemap", "copy", "cms", "gone"))
    site.update({"/": page("home", "/a"), "/cms.xml": dated_urlset(site, {"/orphan": ""})})
    site.plain("/a", "/orphan")
    assert project.run("-q") == ["/", "/a", "/orphan"]
    assert project.output == ""
    site.update({"/": page("home"), "/copy.xml": project.sitemap.read_text()})
    assert project.run("--force") == ["/", "/orphan"]
    assert "/sitemap.xml" not in site.asked


def test_orphans_are_said_to_be_none_only_if_some_were_looked_for(project, site):
    site.plain("/")
    said = [project.run() and project.summary["checked_for_orphans"] for _ in range(2)]
    assert said == [False, True]


def test_a_page_without_links_to_it_stays_a_week_and_comes_back_with_its_date(project, site, days_later):
    site.update({"/": page("home", "/a"), "/a": stamped("a")})
    project.run()
    site.update({"/": page("home"), "/a": stamped("a", "Tue, 09 Jan 2024 10:00:00 GMT")})
    assert project.run("-q") == ["/", "/a"]
    assert ("lost the last link" in project.output, [url for url, *_ in project.issues("orphan")]) == (True, ["/a"])
    days_later(6)
    assert (project.run("-q"), project.output) == (["/", "/a"], "")
    days_later(2)
    assert project.run() == ["/"]
    days_later(80)
    project.run()
    site["/"] = page("home", "/a")
    project.run()
    assert project.dates["/a"].startswith("2024-01-02")

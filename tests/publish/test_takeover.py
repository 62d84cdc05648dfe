"""The first night on a site that has a sitemap already."""

import gzip
import shutil
import xml.etree.ElementTree as ET

import pytest

from tests.support.project import Project
from tests.support.server import Answer, page
from tests.support.sites import NOINDEX

SPACES = 'xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:x="x" xmlns:i="i" xmlns:v="v" xmlns:n="n"'


def urlset(site, entries):
    """Paths to what each entry holds besides its URL."""
    entries = entries if isinstance(entries, dict) else dict.fromkeys(entries, "")
    body = "".join(f"<url><loc>@{path}</loc>{more}</url>" for path, more in entries.items())
    return f"<urlset {SPACES}>{body}</urlset>".replace("@", site.origin)


def index(*locations):
    return (
        f"<sitemapindex {SPACES}>{''.join(f'<sitemap><loc>{url}</loc></sitemap>' for url in locations)}</sitemapindex>"
    )


def publish(project, files):
    for name, content in files.items():
        (file := project.sitemap.parent / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())


def originals(project):
    folder = project.data / "original"
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_an_entry_stays_for_as_long_as_it_answers_as_a_page(project, site, days_later):
    site.update({"/": page("home"), "/offer": page("offer", "/terms")})
    site.plain("/terms", "/ended", "/hidden")
    publish(project, {"sitemap.xml": urlset(site, ["/", "/offer", "/ended", "/hidden", "/dead"])})
    for _ in range(3):
        assert project.run("-q") == ["/", "/ended", "/hidden", "/offer", "/terms"]
        assert project.output == ""
        days_later(8)
    site.update({"/ended": Answer(status=410), "/hidden": NOINDEX + page("/hidden")})
    assert project.run() == ["/", "/offer", "/terms"]
    site.plain("/hidden")
    site.log.clear()
    assert project.run("--force") == ["/", "/hidden", "/offer", "/terms"]
    assert not {"/dead", "/ended"} & set(site.asked)


def test_extensions_follow_it_unless_they_are_set(project, site):
    site["/"] = page("home", "/a", "/guide.pdf") + '<img src="/new.jpg">'
    site.update({"/a": page("a") + '<img src="/a.jpg">', "/guide.pdf": Answer("%PDF", type="application/pdf")})
    publish(project, {"sitemap.xml": urlset(site, {"/": "<i:image><i:loc>@/old.jpg</i:loc></i:image>", "/b.pdf": ""})})
    for _ in range(2):
        assert project.run() == ["/", "/a", "/guide.pdf"]
        assert [name in project.sitemap.read_text() for name in ("new.jpg", "a.jpg", "old.jpg")] == [True, True, False]
        shutil.rmtree(project.data)  # then our own file tells
    assert project.run(sitemap={"images": False, "documents": False}) == ["/", "/a"]
    assert "image" not in project.sitemap.read_text()


def test_what_only_the_old_sitemap_said_of_a_page_is_kept(project, site):
    versions = '<x:link rel="alternate" hreflang="en" href="@/"/><x:link rel="alternate" hreflang="de" href="@/de"/>'
    image = "<i:image><i:loc>@/hero.jpg</i:loc></i:image><i:image><i:loc>@/x.jpg?Expires=1</i:loc></i:image>"
    video = "<v:video><v:thumbnail_loc>@/t.jpg</v:thumbnail_loc><v:title>T &amp; U</v:title><v:description>D</v:description><v:player_loc>@/play</v:player_loc></v:video>"
    site.update({"/": page("home", "/de"), "/de": page("de")})
    publish(project, {"sitemap.xml": urlset(site, {"/": versions + image + video, "/de": versions})})

    def counts():
        project.run()
        root = ET.fromstring(project.sitemap.read_text())
        return [len(root.findall(f".//{{*}}{name}")) for name in ("link", "image", "player_loc")]

    assert counts() == counts() == [4, 1, 1]
    site["/"] = page("another home", "/de")  # its pictures may have gone with the edit
    assert counts() == [4, 0, 0]


def test_news_that_would_go_are_named(project, site):
    site["/"] = page("home", "/a")
    site.plain("/a")
    publish(project, {"sitemap.xml": urlset(site, {"/": "<n:news><n:title>Today</n:title></n:news>"})})
    project.run("-q")
    assert "sitemap.news = true" in project.output
    project.run("-q")
    assert project.output == ""


def test_parts_in_subfolders_or_on_the_server_are_read_and_the_original_is_kept(project, site):
    site.update({"/": page("home"), "/p/*": lambda hit: page(hit.target), "/live.xml": urlset(site, ["/p/live"])})
    parts = ["/maps/en/sitemap.xml", "/maps/de/sitemap.xml.gz", "/live.xml", "/gone.xml", "/../config.toml"]
    files = {
        "sitemap.xml": index(*(site.origin + part for part in parts)).encode(),
        "en/sitemap.xml": urlset(site, ["/p/en"]).encode(),
        "de/sitemap.xml.gz": gzip.compress(urlset(site, ["/p/de"]).encode()),
    }
    publish(project, files)
    assert project.run() == ["/", "/p/de", "/p/en", "/p/live"]
    publish(project, {"sitemap.xml": urlset(site, ["/p/rebuilt"])})
    assert "/p/rebuilt" in project.run()
    assert originals(project) == files
    assert (project.sitemap.parent / "en/sitemap.xml").exists()


def test_a_part_that_cannot_be_read_stops_the_run(project, site):
    site.update({"/": page("home"), "/posts.xml": Answer(status=503)})
    publish(project, {"sitemap.xml": (old := index(f"{site.origin}/posts.xml"))})
    with project.spawn() as run:
        assert "/posts.xml (HTTP 503)" in run.communicate()[0]
    assert (run.returncode, project.sitemap.read_text()) == (1, old)
    assert project.run("--force") == ["/"]


def test_two_sitemaps_with_one_name_both_keep_their_originals(project, site, tmp_path):
    site.update({"/": page("home", "/a"), "/a": page("a")})
    second = Project(tmp_path / "second", site.origin)
    second.set(data={"dir": str(project.data)})
    for each, path in (project, "/"), (second, "/a"):
        publish(each, {"sitemap.xml": urlset(site, [path])})
        each.run()
    assert set(originals(project).values()) == {urlset(site, [path]).encode() for path in ("/", "/a")}


def test_other_tools_sitemaps_are_named_in_the_index_and_left_alone(project, site):
    site["/"] = page("home")
    theirs, shop = urlset(site, ["/blog/1"]), f"{site.origin}/sitemap-blog.xml"
    publish(project, {"sitemap-blog.xml": theirs})
    project.run(sitemap={"also": [shop]})
    named = [each.findtext("{*}loc") for each in ET.fromstring(project.sitemap.read_text())]
    assert named == [f"{site.origin}/sitemap-pages.xml", shop]
    shutil.rmtree(project.data)
    assert project.run(sitemap={"also": []}) == ["/"]
    assert sorted(file.name for file in project.sitemap.parent.iterdir()) == ["sitemap-blog.xml", "sitemap.xml"]
    assert (project.sitemap.parent / "sitemap-blog.xml").read_text() == theirs
    assert "/blog/1" not in site.asked


@pytest.mark.parametrize("name", ["sitemap.xml", "sitemap-pages.xml"])
def test_another_tools_sitemap_cannot_have_the_name_of_ours(project, site, name):
    project.run(code=2, sitemap={"also": [f"{site.origin}/{name}"]})
    assert "sitemap.also" in project.output


def test_a_part_on_the_server_may_have_the_name_of_its_index(project, site):
    site.update({"/": page("home"), "/blog/post": page("post"), "/blog/sitemap.xml": urlset(site, ["/blog/post"])})
    publish(project, {"sitemap.xml": index(site.origin + "/blog/sitemap.xml")})
    assert project.run() == ["/", "/blog/post"]

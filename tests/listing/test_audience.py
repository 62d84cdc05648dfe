import json
import re
import time

import pytest

from sitechart.core.dates import write_date
from tests.support.server import Answer, page


def data(kind, **node):
    return f'<script type="application/ld+json">{json.dumps({"@type": kind} | node)}</script>'


def test_what_is_closed_to_the_reader_is_crawled_but_not_listed(project, site):
    site["/robots.txt"] = "User-agent: Googlebot\nDisallow: /print"
    site.update({"/": page("home", "/print", "/meta", "/a.pdf"), "/print": page("print", "/b"), "/b": page("b")})
    site["/meta"] = '<meta name="Googlebot" content="noindex">' + page("meta")
    site["/a.pdf"] = Answer(type="application/pdf", headers={"X-Robots-Tag": "googlebot: noindex"})
    assert project.run(sitemap={"documents": True}) == ["/", "/b"]
    assert "line 2: Disallow: /print" in project.explain("/print")
    assert project.run(fetch={"obey_robots": False}) == ["/", "/b", "/print"]
    assert project.run(sitemap={"read_by": "Bingbot"}, fetch={"obey_robots": True}) == [
        "/",
        "/a.pdf",
        "/b",
        "/meta",
        "/print",
    ]


def test_images_videos_and_news_obey_their_own_robots(project, site):
    site["/robots.txt"] = """User-agent: Googlebot-Image\nDisallow: /no
        User-agent: Googlebot-News\nDisallow: /blocked\nUser-agent: *\nDisallow: /films/"""
    article = data("NewsArticle", datePublished=write_date(int(time.time())))
    site["/"] = page("home", "/blocked", "/shy", "/news") + '<img src="/no.jpg"><img src="/yes.jpg">'
    site["/"] += '<video poster="/yes.png" src="/films/no.mp4"></video>'
    site.update({"/blocked": article + page("blocked"), "/news": article + page("news")})
    site["/shy"] = '<meta name="googlebot-news" content="noindex"><meta name="robots" content="noimageindex">'
    site["/shy"] += article + page("shy") + '<img src="/shy.jpg">'
    assert len(project.run(sitemap={"images": True, "videos": True, "news": True})) == 4
    assert re.findall(r"/\w+\.(?:jpg|mp4)", project.sitemap.read_text()) == ["/yes.jpg"]
    assert re.findall(r"/(\w+)</loc>", project.sitemap.with_name("sitemap-news.xml").read_text()) == ["news"]


def test_robots_txt_that_stops_us_is_quoted_with_the_way_in(project, site):
    site["/robots.txt"] = "User-agent: *\nDisallow: /"
    project.run(code=1)
    assert all(text in project.output for text in ("line 2: Disallow: /", '"User-agent: sitechart"', '"Allow: /"'))


def test_pages_that_only_we_may_not_read_are_a_warning(project, site):
    site["/robots.txt"] = "User-agent: Googlebot\nDisallow: /admin\n\nUser-agent: *\nDisallow: /admin\nDisallow: /jobs"
    site["/"] = page("home", "/admin", "/jobs")
    project.run("-q")
    assert "from 1 URL that googlebot may read" in project.output
    assert "Disallow: /jobs" in project.output


def test_an_https_site_has_no_http_twin(project, site, other):
    project.origin = "https://site.test"
    site["/"] = page("home", "http://www.site.test/old", "/named")
    site["/named"] = other["/named"] = '<link rel="canonical" href="http://www.site.test/named">' + page("named")
    site["/old"] = other["/old"] = page("old", "/older")
    site.plain("/older")
    origins = {project.origin: site.origin, "http://www.site.test": other.origin}
    assert project.run(crawl={"start_urls": "site.test"}, origins=origins) == ["/", "/named", "/old", "/older"]
    assert "/older" not in other.asked
    assert [file.name for file in project.sitemap.parent.iterdir()] == ["sitemap.xml"]


@pytest.mark.parametrize(
    "html",
    [
        '<p>Text</p><link rel="canonical" href="/">',
        '<title>T</title><main>Text</main><link rel="canonical" href="/">',
        '<link rel="canonical" hreflang="en" href="/"><p>Text',
        '<meta http-equiv="refresh" content="600; url=/"><p>Text',
        '<meta http-equiv="refresh" content="no-cache"><p>Text',
        '<meta http-equiv="refresh" content="5; url="><p>Text',
        *(data("JobPosting", validThrough=date) for date in ("1970-01-01", "0001-01-01T00:00:00", "2020-02-30")),
        data("JobPosting", datePosted="2024-05-01", validThrough="2024-01-01"),
    ],
)
def test_a_directive_that_a_search_engine_ignores_removes_no_page(project, site, html):
    site.update({"/": page("home", "/p"), "/p": html})
    assert project.run() == ["/", "/p"]


def test_hreflang_comes_in_headers_too(project, site):
    header = ['</>; rel="alternate"; hreflang=en', '</fr?z=1&a=2>;hreflang="fr";rel=alternate, </s.css>; rel=preload']
    site.update({path: Answer(page(path), headers={"Link": header}) for path in ("/", "/fr?z=1&a=2")})
    assert len(project.run(sitemap={"hreflang": True})) == 2
    assert re.findall(r'hreflang="(\w+)"', project.sitemap.read_text()) == ["en", "fr"] * 2


def test_a_video_is_never_its_own_page(project, site):
    site["/"] = data("VideoObject", name="A", thumbnailUrl="/t.jpg", embedUrl="/#player")
    site["/"] += data("VideoObject", name="B", thumbnailUrl="/t.jpg", embedUrl="/", contentUrl="/b.mp4")
    project.run(sitemap={"videos": True})
    assert re.findall("<video:(content|player)_loc>", project.sitemap.read_text()) == ["content"]


def test_the_index_says_when_each_part_last_changed(project, site, days_later):
    site.update({"/": page("home", "/jobs/1", "/jobs/2"), "/jobs/*": lambda hit: page(hit.target)})
    project.run(sitemap={"sections": [{"name": "jobs", "pattern": "/jobs/"}]})
    pages, jobs = re.findall("<lastmod>(.*?)<", project.sitemap.read_text())
    days_later(3)
    site["/jobs/2"] = Answer(status=410)
    project.run()
    pages_now, jobs_now = re.findall("<lastmod>(.*?)<", project.sitemap.read_text())
    assert (pages_now, jobs_now[:10]) == (pages, write_date(int(time.time()))[:10])
    assert jobs_now > jobs


def test_a_sitemap_outside_its_urls_folder_is_said_unless_robots_txt_names_it(project, site):
    site.update({"/": page("home", "/a"), "/a": page("a")})
    project.run("-q", sitemap={"base_url": site.origin + "/maps"})
    assert "outside the sitemap's folder" in project.output
    site["/robots.txt"] = f"Sitemap: {site.origin}/maps/sitemap.xml"
    project.run("-q")
    assert project.output == ""

"""Sites and pages that several tests use."""

import json
import re
import time
from email.utils import formatdate

from sitechart.core.dates import write_date
from tests.support.server import Answer, page


def many_pages(site, answer, count=400):
    site["/"] = page("home", *(f"/p/{n}" for n in range(count)))
    site["/p/*"] = lambda hit: answer(hit) or page(hit.target)


NOINDEX = '<meta name="robots" content="noindex">'


def with_every_extension(project, site):
    def data(**node):
        return f'<script type="application/ld+json">{json.dumps(node)}</script>'

    def article(name, age):
        date = write_date(int(time.time() - age))
        return (
            '<html lang="de-AT">'
            + data(**{"@type": "NewsArticle"}, headline=name, datePublished=date, publisher={"name": "Post"})
            + page(name)
        )

    alternates = '<link rel="alternate" hreflang="fr" href="/fr"><link rel="alternate" hreflang="de" href="/de">'
    video = data(
        **{"@type": "VideoObject"},
        name="K&\x01" + "n" * 200,
        thumbnailUrl=["/t.jpg"],
        embedUrl="/e?a=1&b=2",
        duration="PT1M30S",
        uploadDate="2024-01-02",
    )
    images = """<nav><img src="/logo.png"></nav><img src="data:," data-src="/lazy.jpg"><img srcset="/s.jpg 480w, /w_2,h_1/l.jpg 1080w">
        <picture><source srcset="/p.webp 2x"><img></picture><img src="/pixel.gif" width="1"><img src="https://cdn.test/i?b=1&amp;a=2">"""
    site["/"] = (
        page("home", "/today", "/old", "/a.pdf", "/a.zip")
        + alternates
        + video
        + images
        + '<video poster="/v.jpg"><source src="/v.mp4"></video>'
    )
    site["/fr"] = '<link rel="alternate" hreflang="en" href="/"><link rel="alternate" hreflang="fr" href="/fr">' + page(
        "fr"
    )
    site.update({"/today": article("Today", 3600), "/old": article("Old", 3 * 86400)})
    site.update({"/a.pdf": Answer("%PDF", type="application/pdf"), "/a.zip": Answer("PK", type="application/zip")})
    return project.run(sitemap=dict.fromkeys(("images", "videos", "hreflang", "news", "documents"), True))


def number_in(hit):
    return int(re.findall(r"-?\d+", hit.target)[-1])


JANUARY = "Tue, 02 Jan 2024 10:00:00 GMT"


def in_january(number, day=2):
    """Pages that all have one time have a build's, and not their own."""
    return {"Last-Modified": formatdate(1_704_067_200 + 86400 * (day - 1) + 7200 * (number % 12), usegmt=True)}


def grow(site, count, dated=False):
    for n in range(count):
        site[f"/p/{n}"] = Answer(page(f"page {n}"), etag=True, headers=in_january(n) if dated else {})
    site["/"] = Answer(page("home", *(f"/p/{n}" for n in range(count))), etag=True)


def declaring(date, text):
    return f'<meta property="article:modified_time" content="{date}">{page(text)}'


def stamped(text, date=JANUARY):
    return Answer(page(text), headers={"Last-Modified": date})

"""Images, translations and documents."""

import re

import pytest

from tests.support.server import Answer, page, redirect


def written(project, pattern):
    return re.findall(pattern, project.sitemap.read_text().replace(project.origin, ""))


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<a href="/full.JPG?v=2"><img src="/small.jpg"></a>', ["/full.JPG?v=2"]),
        ('<a href="/wiki/File:Oak.jpg"><img src="/oak.jpg"></a>', ["/oak.jpg"]),
        ('<img src="/own.jpg"><a href="/other"><img src="/other.jpg"></a>', ["/own.jpg"]),
        ('<a href="/a"><img src="/a.jpg"></a><a href="/b"><img src="/b.jpg"></a>', []),
        ('<a href="#zoom"><img src="/a.jpg"></a><a href="/"><img src="/b.jpg"></a>', ["/a.jpg", "/b.jpg"]),
        ('<a href="/full.jpg?Expires=9"><img src="/small.jpg"></a>', ["/small.jpg"]),
        ('<img src="/a.jpg?X-Goog-Expires=900"><img src="/b.jpg?sv=1&se=2027-01-01&sig=x">', []),
        ('<img src="/a.jpg?hdnts=exp=1~hmac=2"><img src="/b.jpg?s=signed">', ["/b.jpg?s=signed"]),
    ],
)
def test_the_pictures_that_are_written(project, site, markup, expected):
    site["/"] = page("home") + markup
    project.run(sitemap={"images": True})
    assert written(project, "<image:loc>(.*?)<") == expected


def test_only_translations_that_name_the_page_too_are_written(project, site):
    def naming(**versions):
        return "".join(f'<link rel="alternate" hreflang="{name}" href="{url}">' for name, url in versions.items())

    site["/"] = naming(en="/", de="/de", fr="/fr") + page("home", "/untranslated")
    site["/de"] = naming(en="/old-home", de="/de") + page("de")
    site["/untranslated"] = naming(en="/untranslated", de="/de") + page("untranslated")
    site.update({"/fr": naming(fr="/fr") + page("fr"), "/old-home": redirect("/", 301)})
    project.run(sitemap={"hreflang": True})
    assert written(project, 'hreflang="(.*?)" href="(.*?)"') == [("de", "/de"), ("en", "/")] * 2


def test_documents_are_known_by_type_or_name_and_obey_their_headers(project, site):
    stream, pdf = "application/octet-stream", "application/pdf"
    site["/a.pdf?v=1"] = Answer("%PDF", type=stream)
    site["/get/7"] = Answer("%PDF", type=stream, headers={"Content-Disposition": 'attachment; filename="b.pdf"'})
    site["/setup.exe"] = Answer("MZ", type=stream)
    site["/copy.pdf"] = Answer("%PDF", type=pdf, headers={"Link": '</page>; rel="canonical"'})
    site["/hidden.pdf"] = Answer("%PDF", type=pdf, headers={"X-Robots-Tag": "noindex"})
    site["/"] = page("home", *site)
    site.plain("/page")
    assert project.run(sitemap={"documents": True}) == ["/", "/a.pdf?v=1", "/get/7", "/page"]

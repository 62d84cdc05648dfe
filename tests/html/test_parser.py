import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitechart.core.dates import read_date
from sitechart.core.records import MORE_CONTROL, SHELL, Reply
from sitechart.crawl.rewriting import Rewriter
from sitechart.parser import Parser
from sitechart.settings import Settings

SITE = "https://a.test"


EVERYTHING = {"sitemap": {"images": True, "videos": True, "news": True}}


def parse(html, url="/x/y", headers=None, **settings):
    body = html if isinstance(html, bytes) else html.encode()
    reply = Reply(SITE + url, 200, {"content-type": "text/html", **(headers or {})}, body)
    settings = Settings.from_env(**settings)
    return Parser(settings, Rewriter(settings)).parse(reply)


def paths(found):
    return [url.removeprefix(SITE) for url in found]


def test_every_kind_of_link():
    page = parse("""<base href="/b/"><link rel="Next" href="n"><link rel="alternate" hreflang="pt_BR" href="/pt">
        <link rel="alternate" type="application/rss+xml" hreflang="en" href="/feed"><link rel="stylesheet" href="/s">
        <A HREF="?a=1&copy=2">a</A><area href="/area"><iframe src="/frame"></iframe><a href="#top">b</a>
        <a rel="ugc NoFollow" href="/no">c</a><!-- <a href="/old"> --><template><a href="/{{x}}"></a></template>
        <p><template shadowrootmode="open"><a href="/shadow">d</a></template></p><svg><title>Icon</title></svg>
        </body></html><a href="/after">e</a>""")
    assert paths(page.links) == ["/b/?a=1&copy=2", "/area", "/shadow", "/after", "/frame", "/b/n", "/pt"]
    assert (page.alternates, page.title) == ({"pt-BR": SITE + "/pt"}, "")


def test_urls_are_guessed_from_attributes_and_scripts():
    page = parse(r"""<div data-href="item.html" data-size="10" data-img="/a.png" data-props='{"to": "/json"}'></div>
        <p onClick="location.href='click'"></p><select><option value="/jump"><option value="3"></select>
        <script>push("{\"url\":\"\u002Fescaped\"}"); route('/user/:id'); type = "text/html"; go(`/p/${n}`)</script>""")
    assert sorted(paths(page.guesses)) == ["/escaped", "/json", "/jump", "/x/click", "/x/item.html"]


@pytest.mark.parametrize(
    ("body", "charset"),
    [
        ("<title>Größe – 5 €</title>".encode(), ""),
        ("<meta charset=latin1><title>Größe – 5 €</title>".encode("utf-16"), "latin1"),
        ("<meta charset=utf-8><title>Größe – 5 €</title>".encode("cp1252"), "ISO-8859-1"),
        ("<meta charset=iso-8859-1><title>Größe – 5 €</title>".encode("cp1252"), "no-such"),
        ("<meta charset=utf-8><title>Größe – 5 €</title>".encode() + b"\xff\xe9", ""),
        ('<meta charset="utf-16"><title>Größe – 5 €</title>'.encode(), ""),
    ],
    ids=["undeclared", "BOM wins", "header wins", "meta", "bad bytes", "UTF-16 that cannot be"],
)
def test_the_declared_charset_wins(body, charset):
    assert parse(body, headers={"content-type": f"text/html; charset={charset}"}).title == "Größe – 5 €"


@pytest.mark.parametrize(
    ("header", "noindex"),
    [
        ("none", True),
        ("otherbot: noindex, nofollow", False),
        ("otherbot: nofollow\nnoindex", True),
        ("otherbot: nofollow, sitechart: noindex", True),
        ("max-image-preview: none", False),
        ("max-snippet: 20, NOINDEX", True),
    ],
)
def test_robots_header(header, noindex):
    assert bool(parse("<p>x", headers={"x-robots-tag": header}).noindex) == noindex


@pytest.mark.parametrize(
    "date", ["2020-06-25", "25 Jun 2020 00:00:00 GMT", "Thursday, 25-Jun-20 00:00:00 UTC", "25 Jun 2020"]
)
def test_expiry_dates(date):
    assert parse(f'<meta name="robots" content="unavailable_after: {date}, noarchive">').expires == read_date(
        "2020-06-25"
    )


@pytest.mark.parametrize(
    ("html", "target"),
    [
        ("<meta http-equiv=REFRESH content=\"5;url='/new'\">", SITE + "/new"),
        ('<meta http-equiv="refresh" content="30">', ""),
        ('<meta http-equiv="refresh" content="30; url=y">', ""),
        ('<noscript><meta http-equiv="refresh" content="0; url=/nojs"></noscript>', ""),
    ],
)
def test_a_refresh_is_read_as_a_browser_reads_it(html, target):
    assert parse(html).refresh == target


ARTICLE = """<title>Oak</title><script src="/app.3fa9c1d2.js"></script><header><a href="/">Logo</a> Monday</header>
    <script type="application/ld+json">{"@type": "Product", "price": 10, "dateModified": "2020-01-01"}</script>
    <nav><a href="/one">One</a></nav><h1>Oak</h1><p>A tall tree. <input type="hidden" value="t1">
    <a href="/acorn">Acorn</a><img src="/oak.jpg"></p>
    <footer>Served in 12 ms</footer>"""


@pytest.mark.parametrize(
    ("old", "new", "is_change"),
    [
        *[
            (*edit, True)
            for edit in [
                ("tall", "small"),
                ("<title>Oak", "<title>Elm"),
                ("/acorn", "/nut"),
                ("/oak.", "/elm."),
                (": 10", ": 12"),
            ]
        ],
        *[
            (*edit, False)
            for edit in [
                *(("3fa9c1d2", "77aa00ff"), ("Monday", "Tuesday"), ("/one", "/two"), ("t1", "t2"), ("12 ms", "7 ms")),
                *(("2020", "2021"), ("A tall", "A\n  tall"), ("<p>", '<p class="new">')),
            ]
        ],
    ],
)
def test_the_fingerprint_moves_only_for_what_a_reader_sees(old, new, is_change):
    assert (parse(ARTICLE).change_hash != parse(ARTICLE.replace(old, new)).change_hash) == is_change


@pytest.mark.parametrize(
    ("html", "need"),
    [
        ('<nav><a href="/">Home</a></nav><div id="r"></div><noscript>Enable JavaScript</noscript>', SHELL),
        ('<h1>Shop</h1><div id="root">Loading…</div>', SHELL),
        ("<h1>Thanks</h1>", ""),
        *[
            (f"<h1>Jobs</h1><button>{label}</button>", MORE_CONTROL)
            for label in ("Load 20 more ↓", "Mehr Jobs laden", "もっと見る", "더보기")
        ],
        ('<h1>Jobs</h1><a href="#">Voir plus</a>', MORE_CONTROL),
        ('<h1>Jobs</h1><a href="/all">View more</a><button>Read more</button><button>More</button>', ""),
    ],
)
def test_a_page_shows_its_need_for_chrome(html, need):
    assert parse(html + '<script src="/a.js"></script>').need == need


@pytest.mark.parametrize(
    "html", ["<nav>{}<h1>Oak</h1>", '<div class="sidebar"><h1>Oak</h1>{}</div>', '<p>Lunch</p><div id="menu">{}</div>']
)
def test_content_is_not_mistaken_for_a_menu(html):
    assert parse(html.format("soup")).change_hash != parse(html.format("stew")).change_hash


def test_a_date_in_microdata():
    assert parse('<time itemprop="dateModified" datetime="2020-06-25">June</time>').modified == read_date("2020-06-25")


def test_a_handler_alone_can_load_more():
    assert parse('<h1>Jobs</h1><button onclick="this.remove()">Show more</button>').need == MORE_CONTROL


def test_data_scripts_are_no_scripts():
    page = parse('<div id="root"></div><script type="application/ld+json">{}</script>')
    assert (page.need, page.layout) == ("", "")


EXTREMES = {
    "siblings beside a hidden one": lambda n: (
        "<p hidden>x</p>" + "<div><b>x</b></div><a>y</a><time>z</time>" * (n // 2)
    ),
    "unclosed tags": lambda n: "<div>" * n,
    "unclosed inline tags and stray ends": lambda n: "<b>x" * n + "</i>" * n,
    "nested headings and menus": lambda n: "<h2><nav><div>" * (n // 10),
    "links": lambda n: "".join(f'<a href="/p/{number}">x</a>' for number in range(n // 2)),
    "script": lambda n: "<script>" + "'/" * n + "x" * 50 * n + "</script>",
    "long URLs": lambda n: f'<a href="/{"%" * n}">x</a>' + f'<img src="/{"a1." * 5000}?{"=a" * 100}">' * (n // 5000),
    "repeated openings": lambda n: "<meta " * (n // 4) + ">" + "data-onclick=" * (n // 4),
    "long attributes": lambda n: f'<meta name=robots content="{" " * n}x{":" * n}"><img srcset="{", " * n}x">',
    "deep JSON": lambda n: '<script type="application/ld+json">' + "[" * n + "</script>",
}


@pytest.mark.parametrize("kind", EXTREMES)
def test_extreme_pages_lose_no_link_and_do_not_hang(kind):
    began = time.process_time()
    assert SITE + "/last" in parse(EXTREMES[kind](200_000) + '<a href="/last">x</a>', "/1", **EVERYTHING).links
    assert time.process_time() - began < 30  # quadratic work would take many minutes


@pytest.mark.parametrize("tag", ["<div>", "<font size=2>", "<a-card>", "<table><tr><td>"])
def test_a_link_below_3000_unclosed_tags_is_found_with_its_text(tag):
    page = parse("<title>Deep</title>" + tag * 3000 + '<h1>Down <b>here</b></h1><a href="/deep">x</a>')
    assert (page.title, page.headings, paths(page.links)) == ("Deep", ["Down here"], ["/deep"])


FRAGMENTS = """<a href=|<base href=|<link rel=canonical href=|<meta name=robots content=|<meta charset=|<meta http-equiv=refresh content=
    |<script>|<script type=application/ld+json>|</script>|{"@type":"VideoObject","name":|{"@graph":|"\\ud800"|[|]|}|1e999|null|"|>|<main>
    |</html>|<template>|<title>|<img srcset=|<video poster=x src=|<div id=root>|<nav>|<frameset>|<?xml |<!--|\0|\x1b|&#1;|&#xffff;|http://[|/|é
    |unavailable_after:|99999-1-1|utf-16|idna|hex|<button>|<h1>|<body>|<head>| """.replace("\n    ", "").split("|")


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join) | st.binary(max_size=200))
def test_the_parser_never_raises(html):
    page = parse(html, "/1", **EVERYTHING)
    assert all(url.startswith("http") and url.isascii() and " " not in url for url in [*page.links, *page.guesses])
    assert not {"\0", "\x1b", "\x01"} & set(page.title + page.description + "".join(page.headings))


@pytest.mark.parametrize("selector", ["div.pay > b", "b:-soup-contains('4')", "[class=PAY i] b", "b:nth-child(1 of b)"])
def test_selectors_that_lxml_knows_and_those_that_only_beautiful_soup_does(selector):
    html = '<p>Text</p><div class="pay"><b>4<i>0</i><script>x</script>0</b></div>'
    assert parse(html, extract={"pay": selector}).fields == {"pay": ["400"]}
    assert parse(html, crawl={"ignore_selectors": selector}).change_hash == parse("<p>Text</p>").change_hash

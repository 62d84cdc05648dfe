"""Is it a page? Each row is judged after a home page and a list of hats."""

from contextlib import closing

import pytest

from sitechart.core.records import Discovery, Reply
from sitechart.model.content import Content, Template, holds_name
from sitechart.model.pages import ListedPages
from sitechart.model.stock import has_lost_its_content, is_same_answer
from sitechart.parser import Parser
from sitechart.settings import Settings
from sitechart.store.index import Index
from tests.support.server import WORDS, prose

SITE = "https://site.test"
PARSER = Parser(Settings.from_env(), lambda url: url)


def read(path, body):
    return PARSER.parse(Reply(SITE + path, 200, {"content-type": "text/html; charset=utf-8"}, body.encode()))


def titled(name, body=""):
    return f"<title>{name} | Fen</title><h1>{name}</h1>{body}"


def items(*names):
    return "".join(f'<p><a href="/hat/{name}">The {name} hat</a>' for name in names)


CHOICES = """<a href="/hats?page=2">2</a> <a href="/hats/sale">Hats on sale</a> <a href="/hats/ask">Write to us</a>
    <p>A short note on felt. <a href="/note">#</a>"""
HATS = titled("Hats", prose("hats") + items("red", "blue") + CHOICES)
LISTED = {"/": titled("Welcome", prose("home")), "/hats": HATS}
SEARCH = '<form><input name="q"></form>'


@pytest.mark.parametrize(
    ("path", "body", "reason"),
    [
        ("/caps", titled("Caps"), None),
        ("/hats/sale", titled("Hats on sale"), None),
        ("/hats/ask", titled("Ask about Hats"), "view"),
        ("/hats/ask", titled("Ask about Hats", "<p>We answer on Mondays."), None),
        ("/copy", HATS, "duplicate"),
        ("/copy", HATS + "<p>Seen 31 times", None),
        ("/copy", HATS + '<img src="/big.jpg">', None),
        ("/note", titled("Welcome", "<p>A short note on felt."), None),
        ("/hats?sort=up", titled("Hats", items("blue", "red")), "view"),
        ("/hats?colour=green", titled("Hats", items("green")), "view"),
        ("/hats?colour=none", titled("Hats", "<p>Nic tu nie ma."), "view"),
        ("/hats?colour=red", titled("Hats", prose("red") + items("red")), None),
        ("/hats?page=2", titled("Hats", items("green")), None),
        ("/hats?page=2", titled("Hats", items("red")), "view"),
        ("/hats?sid=" + "a1" * 16, titled("Hello"), "view"),
        ("/enter", titled("Вход", '<input type="password">'), "utility_page"),
        ("/forum", titled("Forum", '<input type="password">' + prose("forum")), None),
        ("/find?q=felt", titled("Felt", SEARCH + items("red")), "search_results"),
        ("/find?topic=felt", titled("Felt", SEARCH + items("red")), None),
    ],
)
def test_a_page_is_listed_if_it_adds_something(path, body, reason):
    pages = {SITE + each: read(each, html) for each, html in LISTED.items()}
    found = Discovery(SITE + path, 2, found_on=SITE + "/hats", is_pager="page=" in path)
    with closing(Index()) as index:
        listed = ListedPages(index, pages.get, Template())
        for url, page in pages.items():
            listed.add(url, page)
        judgement = listed.judge(found, read(path, body))
    assert judgement.reason == reason
    assert judgement.repeats == (SITE + "/hats" if reason in ("view", "duplicate") else "")


@pytest.mark.parametrize(("names", "is_template"), [(WORDS[:6], True), (["one"] * 6, False), (WORDS[:4], False)])
def test_the_template_is_what_stands_under_many_names(names, is_template):
    sample = [Content(f"{SITE}/{n}", read("/", titled(name, "<p>Free delivery"))) for n, name in enumerate(names)]
    assert Template(sample).own_blocks(sample[0]) == ([] if is_template else [("free", "delivery")])


@pytest.mark.parametrize(
    ("name", "other", "holds"),
    [
        ("Review Kettle | Fen", "Kettle | Fen", True),
        ("Kettle (for printing)", "Kettle | Fen", True),
        ("Teapot | Fen", "Kettle | Fen", False),
        ("やかんのレビュー", "やかん", True),
        ("Kettle", "", False),
    ],
)
def test_a_name_may_hold_another(name, other, holds):
    assert holds_name(name, other, "Welcome | Fen") == holds


@pytest.mark.parametrize(
    ("path", "body", "is_stock"),
    [
        ("/shop/kettle", titled("Oj", "<p>Nie ma /shop/kettle tutaj"), True),
        ("/shop/old-kettle", titled("Oj", "<p>Nie ma old kettle tutaj" + items("red")), True),
        ("/shop/kettle", titled("Oj", "<p>Czajnik stalowy"), False),
        ("/shop/kettle", titled("Kettle", "<p>Nie ma tutaj"), False),
        ("/shop/", titled("Oj", "<p>Nie ma /shop/ tutaj"), False),
    ],
)
def test_a_stock_answer_is_what_a_made_up_url_gets(path, body, is_stock):
    answer = Content(SITE + "/shop/made-up", read("/shop/made-up", titled("Oj", "<p>Nie ma /shop/made-up tutaj")))
    assert is_same_answer(Content(SITE + path, read(path, body)), answer, Template()) == is_stock


@pytest.mark.parametrize(
    ("body", "has_lost"),
    [
        ("<title>Chyba</title>Zkuste to později", True),
        (titled("Hats", "<p>Sold out" + items("red", "blue")), False),
        ('<meta http-equiv="refresh" content="0; url=/caps">', False),
    ],
)
def test_a_known_page_may_lose_nearly_all_that_it_said(body, has_lost):
    assert has_lost_its_content(read("/hats", HATS), read("/hats", body)) == has_lost

"""A Polish bookshop in table markup, with no names that a word list could know."""

import random
from collections import Counter
from urllib.parse import parse_qsl, urlencode

from tests.support.server import Answer

PER_PAGE = 8
FILTERS = {"okl": ["twarda", "miekka"], "jez": ["pl", "en", "de"], "kol": ["cena", "tytul"], "arch": ["tak"]}


def text(seed, count):
    chance = random.Random(str(seed))
    return " ".join("".join(chance.choices("abcdeklmnoprstuwyz", k=7)) for _ in range(count))


def link(href, label):
    return f'<a href="{href}">{label}</a> '


class Shop:
    def __init__(self, shelves=4, books=30):
        self.shelves = {f"/dzial-{text(n, 1)}": [*range(100 * n, 100 * n + books)] for n in range(shelves)}
        self.archive = {shelf: [1000 + n * 10 + k for k in range(3)] for n, shelf in enumerate(self.shelves)}
        self.prices, self.edits, self.hits, self.day = Counter(), Counter(), Counter(), 0

    def books(self):
        return {f"/k/{n}" for books in (*self.shelves.values(), *self.archive.values()) for n in books}

    def pages(self):
        later = {
            f"{shelf}?nr={page}"
            for shelf, books in self.shelves.items()
            for page in range(2, (len(books) - 1) // PER_PAGE + 2)
        }
        return {"/", *self.shelves, *later, *self.books()}

    def __call__(self, hit):
        path, _, query = hit.target.partition("?")
        choices = dict(parse_qsl(query))
        if path == "/":
            return self._page("Księgarnia", path, f"<p>{text('home', 50)}")
        if path in self.shelves:
            return self._shelf(path, choices)
        if path in self.books():
            return self._book(path, int(path[3:]))
        if path.startswith("/zapytaj/") and f"/k/{path[9:]}" in self.books():
            form = "<form method=post>Imię <input name=a> <textarea name=b></textarea></form>"
            return self._page(f"Pytanie: {text(path[9:], 2)}", path, form)
        if path == "/wejscie":
            return self._page("Wejście", "", "<form method=post><input name=u><input type=password name=h></form>")
        if path == "/znajdz":
            found = self._cards(random.Random(query).sample(next(iter(self.shelves.values())), 4))
            return self._page("Wyniki", "", f'<form><input name=fraza value="{choices["fraza"]}"></form>{found}')
        return Answer(status=404)

    def _page(self, title, here, body):
        menu = link("/", "Start") + "".join(link(shelf, shelf[7:]) for shelf in self.shelves)
        menu += link("/wejscie?" + urlencode({"dokad": here or "/"}), "Wejdź")
        banner = f"<p>Cytat dnia: {text(self.day, 9)}"
        return f"<title>{title}</title><table><tr><td>{menu}<tr><td><h2>{title}</h2>{body}<tr><td>{banner}</table>"

    def _cards(self, books, query=""):
        cards = (f"<div><h4>{link(f'/k/{n}{query}', text(n, 2))}</h4><p>{self._price(n)}</div>" for n in books)
        return f"<div>{''.join(cards)}</div>"

    def _price(self, n):
        return 20 + n % 37 + self.prices[n]

    def _book(self, path, n):
        self.hits[n] += 1
        others = random.sample([each for books in self.shelves.values() for each in books], 3)
        facts = f"<p>{self._price(n)}<p>{text(n, 1)}: {n % 50 + self.hits[n]} odsłon, wiek {n % 9 + self.day}"
        actions = f"<p>{link(f'/zapytaj/{n}', 'Zapytaj')}{link(f'/znajdz?fraza={text(n, 1)}', text(n, 1))}"
        body = f"{facts}<p>{text((n, self.edits[n]), 40)}{actions}<h3>Podobne</h3>{self._cards(others, f'?skad={n}')}"
        return self._page(text(n, 2), path, body)

    def _shelf(self, path, choices):
        books = (self.archive if "arch" in choices else self.shelves)[path]
        for name in "okl", "jez":
            books = [n for n in books if choices.get(name) in (None, FILTERS[name][n % len(FILTERS[name])])]
        books = sorted(books, key=lambda n: text((n, choices["kol"]), 1) if "kol" in choices else -n)
        number = int(choices.pop("nr", 1))
        controls = (link(f"{path}?{urlencode(choices | {k: v})}", v) for k, values in FILTERS.items() for v in values)
        pages = range(1, (len(books) - 1) // PER_PAGE + 2)
        pager = (link(f"{path}?{urlencode(choices | {'nr': page})}", page) for page in pages)
        cards = self._cards(books[(number - 1) * PER_PAGE : number * PER_PAGE])
        return self._page(path[7:], path, f"<p>{''.join(controls)}{cards}<p>{''.join(pager)}")

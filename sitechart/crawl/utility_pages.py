"""Pages that serve a visit and not a reader. Words only suggest one; its content must agree."""

import re
from urllib.parse import parse_qsl

from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.core.records import Page
from sitechart.html.content_model import ContentModel, masked
from sitechart.html.missing import own_name
from sitechart.html.outline import FORM, Block

_LITTLE_TEXT = 250  # characters of its own
_TEXT_FIELDS = frozenset({"text", "search", "email", "textarea", "tel"})
_BASKET_OR_PASSWORD = re.compile(
    r"(?:(?:your|my|shopping|view|ihr|mein|votre|mon|tu|mi|il tuo) )*(?:basket|cart|bag|checkout|wish ?list|warenkorb"
    r"|panier|carrito|cesta|carrello|carrinho|winkelwagen|winkelmand|koszyk|varukorg|корзина|カート|购物车|장바구니)"
    r"(?: is empty| ist leer| est vide)?"
    r"|(?:\w+ ){0,2}(?:password|passwort|mot de passe|contraseña|wachtwoord|senha|hasło|пароль)(?: \w+){0,2}\??",
    re.IGNORECASE,
)
_NOTHING_HERE = re.compile(
    r"\bno (?:\w+ ){0,2}(?:results?|products?|posts?|items?|jobs?|articles?|entries|listings?)\b|nothing (?:was )?found"
    r"|\b0 results|keine (?:\w+ )?(?:ergebnisse|treffer|produkte|artikel|beiträge)|nichts gefunden"
    r"|aucun (?:résultat|produit|article)|no se (?:han )?encontr|nessun (?:risultato|prodotto)|geen resultaten"
    r"|nenhum (?:resultado|produto)|brak wyników|ничего не найдено|見つかりませんでした",
    re.IGNORECASE,
)
_SEARCH_WORD = re.compile(
    r"[/?&_-](?:search|suche|recherche|buscar|busca|cerca|zoeken|szukaj|sok|haku|q|query|keywords?|s)(?![a-z-])",
    re.IGNORECASE,
)
_QUOTED = "[\"'“”„«»‘’「]\\s?{}\\s?[\"'“”«»‘’」]"


def may_be_utility(page: Page) -> bool:
    """For one without fields or a query: a quick look, so that most outlines need not be read."""
    return page.text_size < _LITTLE_TEXT or any(
        map(_BASKET_OR_PASSWORD.fullmatch, [own_name(page.title), *page.headings[:2]])
    )


def utility_kind(page: ContentModel, home: ContentModel | None) -> Reason | None:
    """`home` shows what is only the site's template."""
    if "?" in page.url and _echoes_its_query(page, home):
        return Reason.SEARCH
    own = own_blocks(page, home)
    said = sum(len(block.text) for block in own if FORM not in block.path or len(block.text) > _LITTLE_TEXT / 2)
    kinds = {kind for kind, *_ in _own_fields(page, home)}
    if "password" in kinds and said < 2 * _LITTLE_TEXT:
        return Reason.UTILITY
    if said > _LITTLE_TEXT or any(block.media for block in own):
        return None
    names = [own_name(page.page.title), *(block.text for block in own if block.is_heading)][:2]
    if any(_BASKET_OR_PASSWORD.fullmatch(name) for name in names) and _is_bare(own, kinds):
        return Reason.UTILITY
    if page.items:
        return None
    is_built = page.url.endswith(".html")  # as a manual's search page is, with the rest of its pages
    is_search = kinds & {"text", "search"} and "textarea" not in kinds and _SEARCH_WORD.search(urls.split(page.url)[1])
    if is_search and not is_built:
        return Reason.UTILITY
    if any(_NOTHING_HERE.search(block.text) for block in own) and said < _LITTLE_TEXT / 2:
        return Reason.EMPTY
    return None


def is_form_for(page: ContentModel, item: ContentModel, home: ContentModel | None) -> bool:
    """As /apply/12 is for /jobs/12: fields to fill, the item's name or id, and little else."""
    fields = [kind for kind, *_ in _own_fields(page, home) if kind in _TEXT_FIELDS]
    if not {"textarea", "email"}.intersection(fields) or urls.shape(page.url) == urls.shape(item.url):
        return False
    name, last = " ".join(item.headings[:1]), re.split("[/=]", item.url.rstrip("/"))[-1]
    names_it = name and name != page.page.title and any(name in each for each in [page.page.title, *page.headings[:2]])
    if not (names_it or last in re.split("[/=&]", page.url)[3:]):
        return False
    known = {masked(block.text) for block in item.blocks}
    own = [block for block in own_blocks(page, home) if masked(block.text) not in known and FORM not in block.path]
    return sum(len(block.text) for block in own) < _LITTLE_TEXT and not any(block.media for block in own)


def own_blocks(page: ContentModel, home: ContentModel | None) -> list[Block]:
    return [block for block in page.prose if not (home and home.has_like(block))]


def _own_fields(page: ContentModel, home: ContentModel | None) -> list[tuple[str, str, str]]:
    template = {field[:2] for field in home.fields} if home else set()
    return [field for field in page.fields if field[:2] not in template]


def _is_bare(own: list[Block], kinds: set[str]) -> bool:
    """A product may be called Basket, and an article Password Safety. Those have a price or prose, and no field."""
    texts = [block.text for block in own if not block.is_heading]
    said = " ".join(texts)
    return bool(kinds & _TEXT_FIELDS) or (len(said) < 100 and not re.search("[1-9]", said))


def _echoes_its_query(page: ContentModel, home: ContentModel | None) -> bool:
    """In a field, in quotes, or in the title of a page that has the word for searching in its URL."""
    names = " ".join([page.page.title, *page.headings[:2]])
    query = urls.split(page.url)[2]
    boxes = {name for kind, name, _ in [*page.fields, *(home.fields if home else ())] if kind in ("text", "search")}
    is_short = sum(len(block.text) for block in own_blocks(page, home)) < _LITTLE_TEXT
    for name, value in parse_qsl(query):
        filled = [
            field for field in page.fields if field[0] in _TEXT_FIELDS and field[2].strip() in (value.strip(), query)
        ]
        is_word = not value.strip().isdecimal()
        if any(field[1] == name for field in filled) and is_word:
            return True
        if filled and is_short and is_word and not page.items:
            return True
        is_named = is_word and value.lower() in names.lower() and (page.is_list or is_short)
        is_quoted = re.search(_QUOTED.format(re.escape(value)), names, re.IGNORECASE)
        if is_named and (is_quoted or name in boxes or _SEARCH_WORD.search(f"{urls.split(page.url)[1]}?{name}")):
            return True
    return False

"""Recognising, by its words, a page that only says that there is no page."""

import re
from collections.abc import Sequence

_SEPARATOR = re.compile(r" [|–—·:-] ")
_SHORT_TEXT = 300  # an article about error 404 is longer
_PHRASES = (
    r"(?:(?:page|product|job|article|post|item|file|content|user|category) )?not found|page (?:does not|doesn.t) exist"
    r"|(?:this |that )?page (?:could not|couldn.t|cannot|can.t) be found|(?:seite )?nicht gefunden"
    r"|page (?:introuvable|non trouvée)|página (?:no|não) encontrada|pagina (?:non trovata|niet gevonden)"
    r"|nie znaleziono strony|страница не найдена|ページが見つかりません|页面未找到|页面不存在|找不到页面"
    r"|페이지를 찾을 수 없습니다"
)
_MENTION = re.compile(rf"\b404\b|{_PHRASES}", re.IGNORECASE)
_STATEMENT = re.compile(
    rf"(?:(?:oops|sorry|error)\W++)?(?:404\W++(?:error\W++)?)?(?:{_PHRASES})\W*+(?:404\W*+)?|(?:error )?404(?: error)?",
    re.IGNORECASE,
)


def mentions_missing(title: str) -> bool:
    return bool(_MENTION.search(title))


def own_name(title: str) -> str:
    """Without the site's name after it."""
    return _SEPARATOR.split(title, 1)[0]


def says_missing(title: str, headings: Sequence[str], text_size: int) -> bool:
    """For a section with a not-found page of its own, such as a shop's "Product not found"."""
    if text_size > _SHORT_TEXT:
        return False
    name = own_name(title)
    if name == "404" and headings and not mentions_missing(headings[0]):  # a bus route, or a room
        return False
    return any(_STATEMENT.fullmatch(part) for part in [name, *headings[:1]])

"""The links that turn the pages of a list. This is all that is meant by a later page."""

import re
from functools import lru_cache

from sitechart.core import urls
from sitechart.html.controls import kind_of_control
from sitechart.html.document import Document
from sitechart.html.links import rels
from sitechart.html.tree import Element

# Only for pagers whose labels say nothing, and for guessing pages that no pager shows.
_PAGE_NUMBER = re.compile(r"[?&](?:paged?|pg|page_?(?:no|num|number)|seite|pagina)=([0-9]{1,6})(?=&|$)", re.IGNORECASE)
_NUMBER_OR_ARROW = re.compile(r"\W*+\d{1,4}\W*+|[^\w]{1,3}")
_DIGIT = re.compile("[0-9]")
_LONGEST_LABEL = 200  # with the white space around it


def pager_links(document: Document) -> list[str]:
    """Each has a number or a cursor in its URL, and a label, a rel or a parameter's name that says what it is for."""
    tags, start = document.tags, len(urls.origin(document.url))
    anchors = [*zip(tags["a"], document.anchors, strict=True)]
    anchors += [(link, document.base.one(link.get("href"))) for link in tags["link"] if "next" in rels(link)]
    numbered = ((element, url) for element, url in anchors if url and _DIGIT.search(url, start))
    return urls.distinct(url for element, url in numbered if _turns_pages(element) or _is_same_list(url, document.url))


def following_pages(url: str, count: int) -> list[str]:
    """What the next pages would be, if the URL has a page number."""
    if not (number := _PAGE_NUMBER.search(url)):
        return []
    before, after = url[: number.start(1)], url[number.end(1) :]
    return [f"{before}{int(number[1]) + step}{after}" for step in range(1, count + 1)]


def _turns_pages(link: Element) -> bool:
    label = "".join(map(str, link.itertext())) if len(link) else link.text or ""
    return _is_a_pagers(label[:_LONGEST_LABEL], link.get("rel", ""))


@lru_cache(4096)
def _is_a_pagers(label: str, rel: str) -> bool:
    label = " ".join(label.split()).strip("[]() ")
    if _NUMBER_OR_ARROW.fullmatch(label):
        return True
    return not _DIGIT.search(label) and ("next" in rel.lower().split() or bool(kind_of_control(label, "")))


def _is_same_list(link: str, url: str) -> bool:
    return "?" in link and bool(_PAGE_NUMBER.search(link)) and _unnumbered(link) == _unnumbered(url)


def _unnumbered(url: str) -> tuple[str, str]:
    address, _, query = url.partition("?")
    return address, _PAGE_NUMBER.sub("", "&" + query).strip("&")

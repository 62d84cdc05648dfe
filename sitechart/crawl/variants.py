"""The ways in which a URL may be another with something added: a parameter, a path segment or an extension."""

import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from sitechart.core import urls

_PAGING_NAME = re.compile(
    r"_?(?:paged?|pg|page_?(?:no|num|number|index)|seite|pagina|página|strona|sida|side|sivu|start|offset|skip)",
    re.IGNORECASE,
)
_CURSOR_NAME = re.compile(r"_?(?:after|before|cursor|next|max_id|page_?token)", re.IGNORECASE)
_NAMED_SEGMENT = re.compile(r"([^\W\d_]*+)[-_:=,]?(.*)")
_EXPORT = re.compile(r"\.(?:json|csv|xml|rss|atom|ics|txt|md|pdf|diff|patch)$")
_MOST_PARAMETERS = 12


class Variant(NamedTuple):
    parent: str  # a key, which may be of no page
    name: str
    value: str
    in_path: bool = False

    @property
    def is_paging(self) -> bool:
        """By its name. A sign-in page's `next` holds a path, and a cursor does not."""
        if _CURSOR_NAME.fullmatch(self.name):
            return not re.search("/|%2F", self.value) and bool(self.value)
        return self.value.isdecimal() and bool(_PAGING_NAME.fullmatch(self.name))

    def is_paging_on_site(self, learnt_names: Set[str]) -> bool:
        return self.is_paging or (self.name in learnt_names and self.value.isdecimal())


def variants(url: str) -> list[Variant]:
    """A page number comes first, since any other part belongs to the list that it pages."""
    return sorted(_variants(urls.key(url)), key=lambda variant: not variant.is_paging)


def _variants(url: str) -> Iterator[Variant]:
    address, _, query = url.partition("?")
    origin, path, _ = urls.split(url)
    if export := _EXPORT.search(path):
        yield Variant(address[: -len(export[0])], export[0], "", in_path=True)
    elif query:
        pairs = query.split("&")
        for pair in pairs[:_MOST_PARAMETERS]:
            rest = "&".join(other for other in pairs if other != pair)
            name, _, value = pair.partition("=")
            yield Variant(f"{address}?{rest}" if rest else address, name, value)
    else:
        *folders, last = path.rstrip("/").split("/")
        if len(folders) > 1 and last.isdecimal() and _PAGING_NAME.fullmatch(folders[-1]):  # as in /blog/page/2/
            yield Variant(origin + ("/".join(folders[:-1]) or "/"), folders[-1], last, in_path=True)
        elif len(folders) > 1 and (parts := _NAMED_SEGMENT.fullmatch(last)):  # the home page is everything's parent
            yield Variant(origin + "/".join(folders), parts[1], parts[2], in_path=True)


def spellings_of(variant: Variant) -> list[str]:
    """Of its parent, and then of the page above that, since what is between may be no page, as in /shoes/size/9."""
    if not variant.in_path or variant.parent.endswith("/"):
        return list(dict.fromkeys([variant.parent, variant.parent.partition("?")[0]]))
    above = variant.parent.rpartition("/")[0]
    folders = [variant.parent, above] if above.count("/") > 2 else [variant.parent]
    return [folder + slash for folder in folders for slash in ("", "/")]


def without(url: str, variant: Variant) -> str:
    """The URL less a parameter, with the rest as the site spells it."""
    address, _, query = url.partition("?")
    rest = "&".join(pair for pair in query.split("&") if pair.partition("=")[0].lower() != variant.name.lower())
    return f"{address}?{rest}" if rest else address

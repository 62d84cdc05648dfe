"""The URLs that a page links to, and those that it only mentions."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice
from urllib.parse import urlencode

from lxml import etree

from sitechart.core import urls
from sitechart.core.text import one_line
from sitechart.html.tree import Element, Tags

Resolve = Callable[[str, str, str], str | None]  # href, base, encoding

_CACHED_LINKS = 30_000
_LONGEST_HREF = 8 * urls.MAX_LENGTH  # longer ones are data, not links worth reporting
_FOLLOWED_RELS = frozenset({"next", "prev", "previous"})
_DATA_ATTRIBUTES = etree.XPath("descendant::*/@*[starts-with(name(), 'data-')]")
_HANDLERS = etree.XPath("descendant::*/@onclick", smart_strings=False)
# A search of the markup is far quicker than a look at each attribute, and most pages have nothing to find.
_PROMISING_DATA = re.compile(
    rb"""data-(?:[\w-]{0,60}+ ?= ?["']?(?:[/{\[]|\.\.?/|http)|[\w-]{0,60}(?:href|url|link|route) ?=)"""
)
_PROMISING_HANDLER = re.compile(rb"onclick ?=[^<>]{0,500}?(?:/|location|open\(|=>)")
_HASH_ROUTE = re.compile(r"(?!\w*+:?//)[^#]*+#!?/.")
_NAMES_A_LINK = ("href", "url", "link", "route")
_NAMES_A_WRITE = re.compile(
    r"[_-](?:update|upload|success|save|submit|create|delete|remove|destroy|edit|toggle|patch|put|post-to|endpoint)"
    r"(?![a-rt-z])"
)
_METHODS = ("data-method", "data-turbo-method", "data-link-method", "data-ajax-method", "data-http-method")
_CONFIRMATIONS = ("data-confirm", "data-turbo-confirm", "hx-confirm", "hx-delete")
_MAY_ACT = frozenset({*_METHODS, *_CONFIRMATIONS, "onclick"})
_MEANT_FOR_THE_WEB = re.compile(r"\s*+(?:h{0,2}t{1,3}p{1,2}s{0,2}:|//)", re.IGNORECASE)
_MAX_MALFORMED = 20
_QUOTED_URL = re.compile(r"""["'`]((?:https?:)?/[^"'`\s<>]*+)(?=["'`])""")
_NAVIGATION = re.compile(r"""(?:location(?:\.href)? ?= ?|location\.\w{6,7}\(|window\.open\()["']([^"'\s<>]++)["']""")
_SCRIPT_ESCAPES = (("\\u002F", "/"), ("\\u002f", "/"), ("\\u0026", "&"), ("\\/", "/"), ('\\"', '"'), ("\\'", "'"))
_NOT_A_PAGE = re.compile(
    r"[{}\[\]*<>\\|^$\s]|/:|/_next/|/wp-(?:json|content|includes|admin)\b"  # templates, patterns and assets
    r"|\.(?:m?js|css|json|map|xml|txt|png|jpe?g|gif|svg|webp|avif|ico|woff2?|ttf|mp[34]|webm|pdf|zip|gz)(?:[?#]|$)",
    re.IGNORECASE,
)


def caching_resolver(rewrite: urls.Rewrite) -> Resolve:
    """Menus repeat on every page, so each link is resolved once for its folder."""

    def resolve(href: str, base: str, encoding: str) -> str | None:
        return rewrite(urls.resolve(href, base, encoding)) or None

    return lru_cache(maxsize=_CACHED_LINKS)(resolve)


class Base:
    """What one document's links are relative to."""

    def __init__(self, url: str, tags: Tags, encoding: str, resolve: Resolve) -> None:
        written = next((href for base in tags["base"] if (href := base.get("href")) is not None), None)
        self.url = (written and urls.resolve(written, url)) or url
        self._folder = urls.folder(self.url)
        self._root = urls.origin(self.url) + "/"
        self._encoding = "utf-8" if encoding.startswith("utf") else encoding  # of queries
        self._resolve = resolve

    def one(self, href: str | None) -> str:
        return (href and self.each([href])[0]) or ""

    def each(self, hrefs: Iterable[str]) -> list[str | None]:
        """The URL of each, or None for one that has none or only jumps within the page."""
        resolve, encoding, root, folder = self._resolve, self._encoding, self._root, self._folder
        found: list[str | None] = []
        for href in hrefs:
            bare = href.partition("#")[0]
            # Each is resolved against the shortest base that gives the same result, so that the cache serves it.
            if not bare or len(bare) > _LONGEST_HREF:
                found.append(None)
            elif bare[0] == "/":
                found.append(resolve(bare, root, encoding))
            elif bare[0] == "?" or bare[0] <= " ":
                found.append(resolve(bare, self.url, encoding))
            else:
                found.append(resolve(bare, folder, encoding))
        return found

    def all(self, hrefs: Iterable[str]) -> list[str]:
        return urls.distinct(self.each(hrefs))


def rels(element: Element | Mapping[str, str]) -> list[str]:
    return element.get("rel", "").lower().split()


def acts(element: Element) -> bool:
    """Whether its markup says that pressing it changes something, in whatever language it is labelled."""
    if _MAY_ACT.isdisjoint(element.keys()):
        return False
    if any(element.get(name, "").strip().lower() not in ("", "get") for name in _METHODS):
        return True
    return "confirm(" in element.get("onclick", "") or any(element.get(name) is not None for name in _CONFIRMATIONS)


def malformed(hrefs: list[str], found: list[str | None], base: str) -> list[str]:
    """Links to the web that name no URL, such as http://[oops or htp://example.com."""
    if all(found):
        return []
    lost = dict.fromkeys(href for href, url in zip(hrefs, found, strict=True) if not url)
    bad = (href for href in lost if _MEANT_FOR_THE_WEB.match(href) and not urls.resolve(href, base))
    return [one_line(href, 200) for href in islice(bad, _MAX_MALFORMED)]


def other_links(tags: Tags) -> Iterator[str]:
    for frame in tags["iframe"]:
        yield frame.get("src", "")
    for link in tags["link"]:
        if not _FOLLOWED_RELS.isdisjoint(rels(link)):
            yield link.get("href", "")


def guesses(root: Element, tags: Tags, lowered: bytes) -> list[str]:
    """What might be a page's URL in data attributes, handlers, inline scripts and jump menus."""
    found = [option.get("value", "") for option in tags["option"] if _is_rooted(option.get("value", ""))]
    found += (href for form in tags["form"] for href in _as_links(form))
    code = [script.text for script in tags["script"] if script.text]
    if _PROMISING_DATA.search(lowered):
        for value in _DATA_ATTRIBUTES(root):
            if not value.startswith(("{", "[")) and (_NAMES_A_WRITE.search(value.attrname) or acts(value.getparent())):
                continue
            if _is_rooted(value) or (value.attrname.endswith(_NAMES_A_LINK) and re.search(r"[/?]|\.\w+$", value)):
                found.append(str(value))
            elif value.startswith(("{", "[")):
                code.append(value)
    if _PROMISING_HANDLER.search(lowered):
        code += _HANDLERS(root)
    script = "\n".join(code)
    for escaped, plain in _SCRIPT_ESCAPES:
        script = script.replace(escaped, plain)
    found += _QUOTED_URL.findall(script) + _NAVIGATION.findall(script)
    return [href for href in dict.fromkeys(found) if not _NOT_A_PAGE.search(href)]


def _as_links(form: Element) -> list[str]:
    """A GET form with nothing to fill in, or only one choice to make, is a link."""
    inputs = [(each.get("type", "").lower(), each) for each in form.iter("input", "textarea")]
    selects = [each for each in form.iter("select") if each.get("name")]
    has_fields = any(kind not in ("hidden", "submit") for kind, _ in inputs) or len(selects) > 1
    if form.get("method", "get").lower() != "get" or has_fields or any(map(acts, form.iter("form", "button", "input"))):
        return []
    fixed = {name: each.get("value", "") for kind, each in inputs if kind == "hidden" and (name := each.get("name"))}
    options = (option.get("value") for select in selects for option in select.iter("option"))
    choices = [{selects[0].get("name", ""): value} for value in options if value] if selects else [{}]
    action = form.get("action", "").partition("?")[0]
    return [f"{action}?{urlencode(fixed | choice)}" for choice in choices if fixed or choice]


def has_hash_routes(hrefs: list[str]) -> bool:
    joined = "\n".join(hrefs)
    return ("#/" in joined or "#!/" in joined) and any(_HASH_ROUTE.match(href) for href in hrefs)


def _is_rooted(value: str) -> bool:
    return value.startswith(("/", "./", "../", "http://", "https://"))

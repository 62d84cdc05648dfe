"""Signs, in a page as served, that scripts add to it."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from sitechart.core.text import digest
from sitechart.html.content import Content
from sitechart.html.controls import kind_of_control
from sitechart.html.document import Document
from sitechart.html.selectors import Selection
from sitechart.html.tree import Element, text_of
from sitechart.settings.tables import Browser

_SCRIPT_TYPES = re.compile(
    r"|module|(?:text|application)/(?:x-)?(?:java|ecma)script|\w+-text/javascript", re.IGNORECASE
)
_APP_MOUNT = re.compile(r"_*(?:root|app|main|next|nuxt|gatsby|svelte|content|application|[\w-]+[_-](?:root|app))")
_PLACEHOLDER = re.compile(r"|(?:loading|please wait|laden|chargement|cargando)\b.{0,30}|\W+", re.IGNORECASE)
_SHELL_TEXT = 200  # room for a heading and a line beside the app
_VARYING = re.compile(r"""[0-9a-f]{8,}+|[0-9]++|"[^"]*+"|'[^']*+'|\s++""")
_CONTAINERS = ("div", "ul", "ol", "tbody", "section")


class Scripts:
    """What a document's scripts and controls are. Read before its menus are cut away."""

    def __init__(self, document: Document, selection: Selection, settings: Browser) -> None:
        tags, is_auto = document.tags, settings.mode == "auto"
        scripts = list(filter(_would_run, tags["script"]))
        self.would_run = bool(scripts)
        self._names = list(map(_name_of_script, scripts)) if is_auto else []
        is_live = bool(self._names) or (is_auto and b"onclick" in document.lowered)
        self._leaves = [each for each in document.root.iter(_CONTAINERS) if not len(each)] if is_live else []
        self._controls = _controls(document, self._leaves) if is_live else set()
        self._buttons = _kinds(tags["button"]) if self._names else []
        self.offer_more = "more" in self._controls or (is_live and selection.first_matching(settings.more_selectors))

    def layout(self, main: Element) -> str:
        """Equal for pages from one template: the same scripts, buttons, blocks, and empty elements to be filled."""
        if not self._names:
            return ""
        parts = {*self._names, *self._buttons, *self._controls, *_kinds(_landmarks(main, self._leaves))}
        return digest("\n".join(sorted(parts)).encode())[:12]


def _would_run(script: Element) -> bool:
    return bool(_SCRIPT_TYPES.fullmatch(script.get("type", "").strip()))


def _name_of_script(script: Element) -> str:
    """Its file, or how its code begins."""
    source = script.get("src", "")
    return _outline(source.partition("?")[0].rpartition("/")[2] if source else (script.text or "")[:80])


@lru_cache(maxsize=4096)
def _outline(text: str) -> str:
    return _VARYING.sub("", text)[:30]


def _controls(document: Document, leaves: list[Element]) -> set[str]:
    """The kinds of "view more" and "next" control on the page. A link that leads somewhere is none."""
    tags = document.tags
    candidates = [
        *document.inert_links(),
        *tags["button"],
        *(each for each in tags["input"] if each.get("type") == "button"),
    ]
    candidates += [each for each in leaves if 0 < len((each.text or "").strip()) < 40 and each.tag == "div"]
    return {
        kind_of_control(text_of(each, 100) or each.get("value") or each.get("aria-label", ""), _names(each))
        for each in candidates
    } - {""}


def _names(element: Element) -> str:
    return f"{element.get('id', '')} {element.get('class', '')} rel={element.get('rel')}"


def is_shell(content: Content, text_size: int) -> bool:
    """Nothing to read yet, or next to nothing beside the empty element that an app will fill."""
    if text_size > _SHELL_TEXT:
        return False
    if not content.links and not content.media and _PLACEHOLDER.fullmatch(text_of(content.root)):
        return True
    return any(
        (each.tag == "app-root" or _APP_MOUNT.fullmatch(each.get("id", "")))
        and each.find(".//a") is None
        and _PLACEHOLDER.fullmatch(text_of(each))
        for each in content.root.iter("div", "main", "app-root")
    )


def _landmarks(main: Element, leaves: list[Element]) -> Iterator[Element]:
    body = main.find("body")
    yield from (main if body is None else body).iterchildren("div", "ul", "ol")
    for leaf in leaves:
        is_empty = not (text := leaf.text) or text.isspace() or text.startswith("Loading")
        if is_empty and (leaf is main or main in leaf.iterancestors()):
            yield leaf


def _kinds(elements: Iterable[Element]) -> list[str]:
    named = ((each.tag, each.get("class", "").partition(" ")[0] or each.get("id", "")) for each in elements)
    return [f"{tag!s} {_outline(name)}" for tag, name in set(named)]

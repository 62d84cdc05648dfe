"""What a page as served gives its scripts to act on."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from sitechart.core import urls
from sitechart.core.decoding import as_utf8
from sitechart.core.records import Reply
from sitechart.core.text import digest
from sitechart.html.tree import Element, build_tree

_WORD = re.compile(r"[\w-]++")
# What follows a quote and reads like a selector, or follows a slash. Strings are not paired up, which could go wrong.
_NAMING = re.compile(r"""["'`]([\w.#/\[][\w\s.#/>+~,:()\[\]-]{0,200}+)|/([\w-]++)""")
_DIGITS = re.compile(r"[0-9]++")
_LIVE_TAGS = frozenset({"button", "details", "form", "iframe", "input", "select", "template", "textarea"})
_NAMES = frozenset({"id", "class", "name", "rel", "role", "type", "itemprop"})  # attributes


class Cues(NamedTuple):
    scripts: str  # equal for pages that have the same
    inline_words: frozenset[str]  # of those scripts
    inputs: set[str]  # which a script can use without naming them: controls, custom elements, data and handlers
    names: set[str]  # which a script must name to act on: classes, ids, and the page's section and file


def read_cues(document: Reply) -> Cues:
    url, root = document.url, build_tree(as_utf8(document)[0])
    _, path, query = urls.split(url)
    segments = unquote(path).strip("/").split("/")
    inputs, names = set(_WORD.findall(query)), {*segments[:2], segments[-1].partition(".")[0]}
    for element in root.iter():
        if "-" in (tag := str(element.tag)) or tag in _LIVE_TAGS:
            inputs.add(f"<{tag}>")
        for attribute, value in element.items():
            inputs.add(f"[{attribute}]")
            if attribute.startswith("on"):  # a row of tabs differs in its numbers
                inputs.update(_WORD.findall(_DIGITS.sub("", value)))
            elif "-" in attribute.removeprefix("aria-") or ":" in attribute or attribute == "value":
                inputs.add(f"{attribute}={value}")
            elif attribute in _NAMES:
                names.update(value.split())
    scripts = [each for each in root.iter("script") if "ld+json" not in each.get("type", "").lower()]
    inline_words = [word for each in scripts for word in _WORD.findall(each.text or "")]
    identity = digest(" ".join([*(_source(each, url) for each in scripts), *inline_words]).encode())
    return Cues(identity, frozenset(inline_words), inputs, names)


def names_in(code: str) -> frozenset[str]:
    """Those that a script's file may use to find an element or to know a page."""
    naming = " ".join(map("".join, _NAMING.findall(code)))
    return frozenset([*naming.split(), *_WORD.findall(naming)])


def _source(script: Element, url: str) -> str:
    written = script.get("src", "")
    return written and (urls.resolve(written, url) or written)

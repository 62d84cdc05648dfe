"""One parsed document, with what every reading of it needs."""

from itertools import islice

from sitechart.html import links
from sitechart.html.tree import Element, Tags, build_tree, index_tags, is_inside, text_of


class Document:
    def __init__(self, markup: bytes, url: str, encoding: str, resolve: links.Resolve) -> None:
        self.markup, self.url, self.encoding = markup, url, encoding
        self.lowered = markup.lower()
        self.root: Element = build_tree(markup)
        self.tags: Tags = index_tags(self.root)
        self.base = links.Base(url, self.tags, encoding, resolve)
        self._read_anchors()

    def _read_anchors(self) -> None:
        self.hrefs = [anchor.get("href", "") for anchor in self.tags["a"]]
        self.anchors = self.base.each(self.hrefs)

    def remove(self, elements: list[Element]) -> None:
        for element in elements:
            element.clear(keep_tail=True)
            element.tag = "span"
        self.tags = index_tags(self.root)
        self._read_anchors()

    def title(self) -> str:
        return next((text_of(title) for title in self.tags["title"] if not is_inside(title, "svg")), "")

    def name(self) -> str:
        """Its title and main heading. A heading that is a link names another page, such as an item of a list."""
        headings = ((text_of(each, 300), each.find(".//a")) for each in self.tags["heading"] if each.tag == "h1")
        own = (text for text, link in headings if link is None or text_of(link, 300) != text)
        return " ".join([self.title(), *islice(own, 2)]).strip()

    def inert_links(self) -> list[Element]:
        """Those that lead nowhere without a script. One that names a place in the page is a real link."""
        found = zip(self.tags["a"], self.hrefs, self.anchors, strict=True)
        return [a for a, href, target in found if target in (None, self.url) and (len(href) < 3 or "#" not in href)]

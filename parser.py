"""HTML into a `Page`: links, directives and content. No I/O; a rendered page takes the same way as a static one."""

from itertools import islice
from typing import Any

from sitechart.core import urls
from sitechart.core.decoding import as_utf8
from sitechart.core.hooks import PageProcessor
from sitechart.core.records import MORE_CONTROL, SHELL, Page, Reply
from sitechart.core.text import REDACTED, one_line
from sitechart.core.tokens import without_tokens
from sitechart.html import content, directives, forms, links, media, scripting, structured
from sitechart.html.document import Document
from sitechart.html.outline import write_outline
from sitechart.html.pagers import pager_links
from sitechart.html.selectors import Selection
from sitechart.html.times import shown_date
from sitechart.html.tree import text_of
from sitechart.settings import Settings

MAX_HEADINGS = 100

Fields = dict[str, Any]  # of a Page


class Parser:
    """Thread-safe."""

    def __init__(self, settings: Settings, rewrite: urls.Rewrite, processor: PageProcessor | None = None) -> None:
        self._settings, self._processor = settings, processor
        self._resolve = links.caching_resolver(rewrite)
        self._resolve_media = links.caching_resolver(self._media_url)

    def parse(self, reply: Reply) -> Page:
        document = self._document(reply)
        selection = Selection(document, self._settings)
        head = directives.Head(document, reply.headers, self._settings.robots)
        scripts = scripting.Scripts(document, selection, self._settings.browser)
        page = self._description(document, head) | self._links(document, head) | self._selected(document, selection)
        data = structured.steady_text(head.nodes)
        ignored = selection.cut_ignored()  # from here on, the tree is altered
        main = content.main_content(document)
        page |= self._content(document, main, data, page["title"])
        page |= self._need_for_chrome(scripts, main, page["text_size"])
        page |= self._media(document, head, main, page["title"], page["description"])
        return Page(**page, ignored=ignored, outline=write_outline(main.root, document.lowered, data))

    def parse_headers(self, reply: Reply) -> Page:
        """All that is known of a PDF or the like, whose body is not read."""
        document = self._document(reply._replace(body=b""))
        head = directives.Head(document, reply.headers, self._settings.robots)
        return Page(**self._description(document, head), **self._links(document, head))

    def _document(self, reply: Reply) -> Document:
        markup, encoding = as_utf8(reply)
        return Document(markup, reply.url, encoding, self._resolve)

    def _description(self, document: Document, head: directives.Head) -> Fields:
        headings = filter(None, (text_of(heading, 300) for heading in document.tags["heading"]))
        canonical, bad_canonical = head.canonical()
        refresh = head.refresh()
        return {
            "title": document.title(),
            "name": document.name(),
            "description": one_line(structured.first(head.meta, "description", "og:description")),
            "headings": list(islice(headings, MAX_HEADINGS)),
            "canonical": document.url if without_tokens(canonical) == document.url else canonical,
            "bad_canonical": bad_canonical,
            "refresh": "" if refresh == document.url else refresh,
            "noindex": head.rules.noindex,
            "expires": head.rules.expires or structured.valid_through(head.nodes),
            "modified": structured.modified(head.nodes, head.meta) if head.nodes or head.meta else 0,
            "shown_date": shown_date(document) if b"<time" in document.lowered else 0,
            "wall": forms.kind_of_wall(document),
            "is_search": forms.is_search(document),
            "closed": b"</html>" in document.lowered[-1000:],
        }

    def _links(self, document: Document, head: directives.Head) -> Fields:
        found, guesses = [], []
        if self._settings.crawl.follow_nofollow or not head.rules.nofollow:
            found = urls.distinct([*self._followed(document), *document.base.each(links.other_links(document.tags))])
            if guesses := document.base.all(links.guesses(document.root, document.tags, document.lowered)):
                linked = {*found, *document.anchors}
                guesses = [url for url in guesses if url not in linked]
        alternates = head.alternates()
        return {
            "links": urls.distinct([*found, *alternates.values()]) if alternates else found,
            "guesses": guesses,
            "pager": pager_links(document),
            "alternates": alternates,
            "malformed": links.malformed(document.hrefs, document.anchors, document.base.url),
            "hash_routes": links.has_hash_routes(document.hrefs),
        }

    def _followed(self, document: Document) -> list[str | None]:
        obeys_nofollow = not self._settings.crawl.follow_nofollow and b"nofollow" in document.lowered
        anchors = zip(document.tags["a"], document.anchors, strict=True)
        return [url for a, url in anchors if not (links.acts(a) or (obeys_nofollow and "nofollow" in links.rels(a)))]

    def _selected(self, document: Document, selection: Selection) -> Fields:
        return {
            "skipped_by": selection.first_matching(self._settings.sitemap.skip_selectors),
            "fields": selection.fields(self._processor),
        }

    def _content(self, document: Document, main: content.Content, data: bytes, title: str) -> Fields:
        hashes = content.hashes(main, document.url, title, data, document.markup)
        return hashes._asdict() | {"blocks": content.blocks(main) if self._settings.has_credentials else ()}

    def _need_for_chrome(self, scripts: scripting.Scripts, main: content.Content, text_size: int) -> Fields:
        need = ""
        if scripts.would_run and scripting.is_shell(main, text_size):
            need = SHELL
        elif scripts.offer_more:
            need = MORE_CONTROL
        return {"need": need, "has_scripts": scripts.would_run, "layout": scripts.layout(main.root)}

    def _media(
        self, document: Document, head: directives.Head, main: content.Content, title: str, description: str
    ) -> Fields:
        wanted, url = self._settings.sitemap, document.url
        if not (wanted.images or wanted.videos or wanted.news):
            return {}
        base = links.Base(document.base.url, {"base": []}, document.encoding, self._resolve_media)
        is_news = wanted.news and not head.rules_for(f"{wanted.read_by}-news").noindex
        return {
            "images": media.images(main.root, base, url) if wanted.images and not head.rules.no_images else (),
            "videos": media.videos(main.root, head.nodes, title, description, base, url) if wanted.videos else (),
            "news": media.news(document.root, head.nodes, head.meta, title, url) if is_news else {},
        }

    def _media_url(self, url: str | None) -> str:
        """It may be signed, and so must stay as it is."""
        if not url or media.expires(url):
            return ""
        return "" if self._settings.has_secrets and REDACTED in url else url

"""HTML into links, metadata and a fingerprint. No I/O; a rendered page takes the same way as a static one."""

from collections.abc import Callable
from itertools import islice

from sitechart.core.decoding import charset, decode
from sitechart.core.hooks import PageProcessor
from sitechart.core.records import MORE_CONTROL, SHELL, Page, Reply
from sitechart.core.text import REDACTED, one_line
from sitechart.core.tokens import without_tokens
from sitechart.html import content, directives, links, media, novelty, scripting, structured
from sitechart.html.missing import says_missing
from sitechart.html.selectors import Selection
from sitechart.html.tree import Element, Tags, build_tree, index_tags, is_inside, text_of
from sitechart.html.walls import kind_of_wall
from sitechart.settings import Settings

MAX_HEADINGS = 100


class _Document:
    def __init__(self, markup: bytes, url: str, encoding: str, resolve: links.Resolve) -> None:
        self.lowered = markup.lower()
        self.root: Element = build_tree(markup)
        self.tags: Tags = index_tags(self.root)
        self.base = links.Base(url, self.tags, encoding, resolve)
        self.hrefs = [anchor.get("href", "") for anchor in self.tags["a"]]
        self.anchors = self.base.each(self.hrefs)

    def inert_links(self, url: str) -> list[Element]:
        """Those that lead nowhere without a script. One that names a place in the page is a real link."""
        found = zip(self.tags["a"], self.hrefs, self.anchors, strict=True)
        return [a for a, href, target in found if target in (None, url) and (len(href) < 3 or "#" not in href)]

    def main_content(self) -> content.Content:
        """This takes the rest out of the tree."""
        return content.main_content(self.root, self.tags, self.lowered, self.anchors, self.base)


class Parser:
    """Thread-safe. `rewrite` turns each resolved link into the URL that the crawl knows it by."""

    def __init__(
        self, settings: Settings, rewrite: Callable[[str], str], processor: PageProcessor | None = None
    ) -> None:
        self._settings = settings
        self._resolve = links.caching_resolver(rewrite)
        self._resolve_media = links.caching_resolver(self._media_url)
        self._processor = processor

    def parse(self, reply: Reply) -> Page:
        settings, url, headers = self._settings, reply.url, reply.headers
        text, encoding = decode(reply.body, charset(headers.get("content-type", "")))
        markup = text.encode(errors="replace")
        del text  # up to four times the page's size
        document = _Document(markup, url, encoding, self._resolve)
        tags, base = document.tags, document.base
        selection = Selection(markup, settings)

        meta = directives.meta_values(tags)
        nodes = structured.read_nodes(tags)
        title = next((text_of(title) for title in tags["title"] if not is_inside(title, "svg")), "")
        description = one_line(structured.first(meta, "description", "og:description"))
        headings = list(islice(filter(None, (text_of(heading, 300) for heading in tags["heading"])), MAX_HEADINGS))
        rules = directives.robots_rules(meta, headers, *settings.robots)
        canonical, bad_canonical = directives.canonical(tags, headers, base)
        refresh = directives.refresh(tags, headers, base)
        alternates = directives.alternates(tags, headers, base)
        found, guesses = self._links(document, rules.nofollow)
        has_scripts = any(map(scripting.would_run, tags["script"]))
        scripts = scripting.scripts_of(tags) if settings.browser.mode == "auto" else []
        is_live = scripts or (settings.browser.mode == "auto" and b"onclick" in document.lowered)
        controls = scripting.controls(document.root, tags, document.inert_links(url)) if is_live else set()
        offers_more = "more" in controls or (is_live and selection.first_matching(settings.browser.more_selectors))
        skipped_by = selection.first_matching(settings.sitemap.skip_selectors)
        fields = selection.fields(url, self._processor)

        trimmed = selection.without_ignored()
        steady = _Document(trimmed, url, encoding, self._resolve) if trimmed else document
        buttons = scripting.kinds(tags["button"]) if scripts else []
        main = steady.main_content()
        hashes = content.hashes(main, url, title, structured.steady_text(nodes), markup)
        is_shell = has_scripts and scripting.is_shell(main, hashes.text_size)
        page = Page(
            title=title,
            description=description,
            headings=headings,
            links=links.distinct([*found, *alternates.values()]) if alternates else found,
            guesses=guesses,
            malformed=links.malformed(document.hrefs, document.anchors, base.url),
            canonical=url if without_tokens(canonical) == url else canonical,
            bad_canonical=bad_canonical,
            refresh="" if refresh == url else refresh,
            noindex=rules.noindex,
            skipped_by=skipped_by,
            expires=rules.expires or structured.valid_through(nodes),
            modified=structured.modified(nodes, meta) if nodes or meta else 0,
            fingerprint=hashes.fingerprint,
            content=hashes.content,
            wording=hashes.wording,
            says_missing=says_missing(title, headings, hashes.text_size),
            wall=kind_of_wall(steady.tags, main, hashes.text_size),
            text_size=hashes.text_size,
            blocks=content.blocks(main) if settings.secrets.has_credentials else (),
            lines=novelty.line_hashes(main, url, hashes.text_size) if novelty.may_be_endless(url) else (),
            layout=scripting.layout(main.root, [*scripts, *buttons, *controls]) if scripts else "",
            need=SHELL if is_shell else MORE_CONTROL if offers_more else "",
            hash_routes=links.has_hash_routes(document.hrefs),
            closed=b"</html>" in document.lowered[-1000:],
            alternates=alternates,
            fields=fields,
        )
        wanted = settings.sitemap
        if not (wanted.images or wanted.videos or wanted.news):
            return page
        base = links.Base(base.url, {"base": []}, encoding, self._resolve_media)
        is_news = wanted.news and not directives.rules_for(meta, headers, f"{wanted.read_by}-news").noindex
        return page._replace(
            images=media.images(main.root, base) if wanted.images and not rules.no_images else (),
            videos=media.videos(main.root, nodes, title, description, base, url) if wanted.videos else (),
            news=media.news(document.root, nodes, meta, title, url) if is_news else {},
        )

    def _media_url(self, url: str) -> str:
        """It may be signed, and so must stay as it is."""
        return "" if self._settings.secrets.has_credentials and REDACTED in url else url

    def _links(self, document: _Document, nofollow: bool) -> tuple[list[str], list[str]]:
        """The links to follow, and the guesses."""
        tags, base, anchors = document.tags, document.base, document.anchors
        if self._settings.secrets.has_credentials:
            anchors = [None if links.acts(a) else url for a, url in zip(tags["a"], anchors, strict=True)]
        if not self._settings.crawl.follow_nofollow:
            if nofollow:
                return [], []
            if b"nofollow" in document.lowered:
                anchors = [url for a, url in zip(tags["a"], anchors, strict=True) if "nofollow" not in links.rels(a)]
        found = links.distinct([*anchors, *base.each(links.other_links(tags))])
        if guesses := base.all(links.guesses(document.root, tags, document.lowered)):
            linked = {*found, *document.anchors}
            guesses = [url for url in guesses if url not in linked]
        return found, guesses

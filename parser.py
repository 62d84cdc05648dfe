"""HTML into links, metadata and a fingerprint. No I/O; a rendered page takes the same way as a static one."""

from collections.abc import Callable
from dataclasses import replace

from sitechart.hooks import PageProcessor
from sitechart.html import content, directives, links, media, novelty, scripting, structured
from sitechart.html.decoding import charset, decode
from sitechart.html.missing import says_missing
from sitechart.html.selectors import Selection
from sitechart.html.tree import Element, Tags, build_tree, is_inside, rare_tags, text_of
from sitechart.net.robots import product_token
from sitechart.records import MORE_CONTROL, SHELL, Page, Reply
from sitechart.settings import Settings
from sitechart.text import one_line

MAX_HEADINGS = 100


class Parser:
    """Thread-safe. `rewrite` turns each resolved link into the URL that the crawl knows it by."""

    def __init__(
        self, settings: Settings, rewrite: Callable[[str], str], processor: PageProcessor | None = None
    ) -> None:
        self._settings = settings
        self._agent = product_token(settings.fetch.user_agent)
        self._resolve = links.caching_resolver(rewrite)
        self._resolve_media = links.caching_resolver(str)  # an image's URL may be signed, and must stay as it is
        self._rewrite = rewrite
        self._processor = processor

    def parse(self, reply: Reply) -> Page:
        settings, url, headers = self._settings, reply.url, reply.headers
        text, encoding = decode(reply.body, charset(headers.get("content-type", "")))
        markup = text.encode(errors="replace")
        root = build_tree(markup)
        tags = rare_tags(root)
        base = links.Base(url, tags, encoding, self._resolve)
        selection = Selection(text, settings)

        meta = directives.meta_values(tags)
        nodes = structured.read_nodes(tags)
        title = next((text_of(title) for title in tags["title"] if not is_inside(title, "svg")), "")
        description = one_line(structured.first(meta, "description", "og:description"))
        headings = _headings(root)
        rules = directives.robots_rules(meta, headers, self._agent)
        canonical, bad_canonical = directives.canonical(tags, headers, base)
        refresh = directives.refresh(tags, headers, base)
        alternates = directives.alternates(tags, base)

        found, guesses, hrefs = self._links(root, tags, markup, base, rules.nofollow)
        scripts = scripting.scripts_of(tags) if settings.browser.mode == "auto" else []
        offers_more = bool(scripts) and (
            scripting.has_more_control(root, tags, any(map(scripting.is_dead_link, set(hrefs))))
            or bool(selection.first_matching(settings.browser.more_selectors))
        )
        has_scripts = bool(tags["script"])
        skipped_by = selection.first_matching(settings.sitemap.skip_selectors)
        fields = selection.fields(url, self._processor)

        # From here on, the tree holds only the page's own content.
        if trimmed := selection.without_ignored():
            root = build_tree(trimmed)
            tags = rare_tags(root)
        main = content.main_content(root, tags, markup)
        hashes = content.hashes(main, url, title, structured.steady_text(nodes), base)
        is_shell = has_scripts and scripting.is_shell(main, hashes.text_size, hashes.is_bare)
        page = Page(
            title=title,
            description=description,
            headings=headings,
            links=list(dict.fromkeys([*found, *alternates.values()])) if alternates else found,
            guesses=guesses,
            canonical=canonical,
            bad_canonical=bad_canonical,
            refresh="" if refresh == url else refresh,
            noindex=rules.noindex,
            skipped_by=skipped_by,
            expires=rules.expires or structured.valid_through(nodes),
            modified=structured.modified(nodes, meta),
            fingerprint=hashes.fingerprint,
            content=hashes.content,
            wording=hashes.wording,
            says_missing=says_missing(title, headings, hashes.text_size),
            text_size=hashes.text_size,
            lines=novelty.line_hashes(main, url, hashes.text_size) if novelty.may_be_endless(url, found) else (),
            layout=scripting.layout(main, scripts, tags) if scripts else "",
            need=SHELL if is_shell else MORE_CONTROL if offers_more else "",
            hash_routes=(b"#/" in markup or b"#!/" in markup) and any(map(_is_hash_route, hrefs)),
            closed=b"</html>" in markup[-1000:].lower(),
            alternates=alternates,
            fields=fields,
        )
        wanted = settings.sitemap
        if not (wanted.images or wanted.videos or wanted.news):
            return page
        base = links.Base(url, tags, encoding, self._resolve_media)
        return replace(
            page,
            images=media.images(main, base) if wanted.images else (),
            videos=media.videos(main, nodes, title, description, base) if wanted.videos else (),
            news=media.news(root, nodes, meta, title, url) if wanted.news else {},
        )

    def _links(
        self, root: Element, tags: Tags, markup: bytes, base: links.Base, nofollow: bool
    ) -> tuple[list[str], list[str], list[str | None]]:
        """The links to follow, the guesses, and the anchors as written."""
        obeys_nofollow = not self._settings.crawl.follow_nofollow
        if nofollow and obeys_nofollow:
            return [], [], []
        hrefs = links.anchors(
            root, obeys_nofollow and (b"nofollow" in markup or b"NOFOLLOW" in markup or b"NoFollow" in markup)
        )
        found = base.all([*hrefs, *links.other_links(tags)])
        guesses = base.all(links.guesses(root, tags, markup))
        return (
            found,
            [url for url in guesses if url not in linked] if (linked := guesses and set(found)) else guesses,
            hrefs,
        )


def _headings(root: Element) -> list[str]:
    found = []
    for heading in root.iter("h1", "h2", "h3"):
        if text := text_of(heading, 300):
            found.append(text)
            if len(found) == MAX_HEADINGS:
                break
    return found


def _is_hash_route(href: str | None) -> bool:
    return bool(href) and "//" not in href and href.partition("#")[2].removeprefix("!").startswith("/")

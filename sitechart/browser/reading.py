"""What a capture adds to the page as served, and whether it is a failed one."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from html import escape

from sitechart.browser.capture import Capture, Link
from sitechart.browser.sources import was_good
from sitechart.browser.traffic import Traffic
from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.core.records import SHELL, Page, Rendering, Reply, Source
from sitechart.core.text import digest, one_line
from sitechart.html.outline import Parts
from sitechart.net.effects import Effect
from sitechart.parser import Parser

LAST_SOURCES = 2
_MAX_SOURCES, _MAX_STEPS_NAMED, _MAX_EMPTY = 1000, 100, 10
_MIN_TEXT_GAIN, _LONGEST_NOT_FOUND = 40, 300  # characters
_LINKS_AT_ONCE = 5000  # so that a long list needs no large tree


@dataclass(frozen=True)
class Reader:
    parser: Parser
    rewrite: urls.Rewrite
    in_scope: Callable[[str], bool]

    def known_as(self, address: str) -> str:
        return self.rewrite(urls.resolve(address))

    def is_ours(self, address: str) -> bool:
        return bool(url := self.known_as(address)) and self.in_scope(url)

    def parse(self, document: Reply, html: str, links: Sequence[Link]) -> Page:
        """Through the same parser as any page, with the links that came and went as a menu at its end."""
        batches = (links[at : at + _LINKS_AT_ONCE] for at in range(0, len(links) or 1, _LINKS_AT_ONCE))
        first, *others = (self._with_menu(document, html, batch) for batch in batches)
        return first.with_links_of(first, *others)

    def _with_menu(self, document: Reply, html: str, links: Sequence[Link]) -> Page:
        menu = "".join(f"<a {_attributes({**others, 'href': href})}></a>" for href, others in links)
        headers = {**document.headers, "content-type": "text/html; charset=utf-8"}
        body = f"{html}<nav>{menu}</nav>".encode(errors="replace")
        return self.parser.parse(document._replace(headers=headers, body=body))

    def shown(self, capture: Capture, served: Page) -> Page:
        document = capture.traffic.document
        shown = self.parse(document, capture.html, capture.links)
        if not capture.html:
            return served._replace(links=shown.links)
        routes = [url for route in capture.routes if (url := self.known_as(route)) and url != document.url]
        redirect = self.known_as(capture.redirect)
        return shown._replace(
            guesses=[*shown.guesses, *routes],
            refresh=redirect if redirect not in ("", document.url) else shown.refresh,
        )

    def result(
        self, capture: Capture, served: Page, why: str, earlier: Rendering | None, anonymous: bool
    ) -> tuple[Page, Rendering]:
        traffic, shown = capture.traffic, self.shown(capture, served)
        known = {*served.links, *served.guesses, traffic.document.url}
        found = dict.fromkeys([*shown.links, *shown.guesses])
        blocked = {url: each for url, each in traffic.failures.copy().items() if each.reply.failure is Reason.ROBOTS}
        blocked_data = (url for url, each in blocked.items() if each.is_data and not self._is_a_widgets(url, traffic))
        is_empty = shown.need == SHELL
        steps = [(*step, times, len(capture.gains[step])) for step, times in capture.steps.items()]
        has_other_facts = _has_other_facts(served, shown)
        refused_write = traffic.held_back.get(Effect.WRITES, "") if is_empty else ""  # else it was not missed
        rendering = Rendering(
            why=why,
            gained_links=[url for url in found if url not in known and self.in_scope(url)],
            gained_content=has_other_facts or _has_more_text(served, shown),
            gained_text="" if has_other_facts else _hash_of_gain(served, shown),
            steps=sorted(steps, key=lambda step: not step[3])[:_MAX_STEPS_NAMED],
            expanded=capture.expanded,
            capped=capture.capped,
            blocked=list(blocked),
            blocked_data=next(blocked_data, ""),
            held_back=traffic.held_back.get(Effect.UNKNOWN, refused_write),
            socket=self._socket(capture, is_empty or capture.is_busy),
            is_late=capture.is_late,
            has_own_data=bool(traffic.own_statuses),
            empty_data=sorted(traffic.empty_data)[:_MAX_EMPTY],
            left_alone=one_line(capture.left_alone, 200),
            code=dict(traffic.code),
            sources=ends(traffic.data, _MAX_SOURCES, LAST_SOURCES),
            newest_first=bool(earlier and earlier.newest_first),
            threw=bool(capture.thrown),
            text_size=shown.text_size,
            served_hash=served.change_hash,
            shown_hash=shown.change_hash,
        )
        trouble = one_line(self._trouble(capture, rendering, earlier, is_empty, anonymous), 200)
        rendering = rendering._replace(trouble=trouble, repeatable=not trouble and len(traffic.data) <= _MAX_SOURCES)
        return _merged(served, shown, rendering, _lacks_its_data(traffic, shown)), rendering

    def _trouble(
        self, capture: Capture, rendering: Rendering, earlier: Rendering | None, is_empty: bool, anonymous: bool
    ) -> str:
        """Why this is a failed render, and not a page that has become empty."""
        if capture.error:
            return capture.error
        known = {**earlier.code, **earlier.sources} if earlier else {}
        were_good = {name.partition(" ")[0]: was_good(source) for name, source in known.items()}
        for url, failure in capture.traffic.failures.copy().items():
            reply, is_closed = failure.reply, failure.reply.status in (401, 403)
            is_gone = reply.status in (404, 410) and failure.kind != "Script"
            if is_gone or reply.failure is Reason.ROBOTS or (anonymous and is_closed):
                continue
            is_its_data = url in capture.traffic.own_statuses and not is_closed
            is_ours = is_its_data or (reply.is_trouble and self.in_scope(url))
            if is_empty or were_good.get(url, is_ours):
                return f"{url}: {failure.problem}"
        is_newly_broken = earlier and not earlier.threw and _has_lost_much(earlier, rendering)
        if capture.thrown and (is_empty or is_newly_broken):
            return capture.thrown
        if earlier and earlier.expanded and capture.clicked_more and not capture.expanded:
            return 'its "view more" control gave nothing'
        return ""

    def _is_a_widgets(self, url: str, traffic: Traffic) -> bool:
        """Another company's script asks for it, and not the site's own."""
        domain = urls.host(url).split(".")[-2:]
        scripts = (script for script in traffic.code if not self.in_scope(script))
        is_our_domain = domain == urls.host(traffic.document.url).split(".")[-2:]
        return not is_our_domain and any(urls.host(script).split(".")[-2:] == domain for script in scripts)

    def _socket(self, capture: Capture, is_empty: bool) -> str:
        """One that may have held the page's links. Another company's is most often a chat's."""
        addresses = (urls.resolve(re.sub("^ws", "http", address)) for address in capture.sockets)
        wanted = (url for url in addresses if url and not capture.traffic.sources.is_ignored(url))
        return next((url for url in wanted if is_empty or self.in_scope(url)), "")


def ends(sources: Mapping[str, Source], first: int, last: int) -> dict[str, Source]:
    """They are in the order of their requests, so the last are where a list ended."""
    pairs = list(sources.items())
    return dict(pairs[:first] + pairs[-last:])


def _attributes(values: Mapping[str, str]) -> str:
    return " ".join(f'{escape(name)}="{escape(value)}"' for name, value in values.items())


def _has_lost_much(earlier: Rendering, now: Rendering) -> bool:
    return 2 * len(now.gained_links) < len(earlier.gained_links) or 2 * now.text_size < earlier.text_size


def _lacks_its_data(traffic: Traffic, shown: Page) -> bool:
    """As when /api/job/7 is gone for /job/7. A good page may lack its comments, or a translation that its URL names."""
    statuses = traffic.own_statuses.copy()
    is_gone = set(statuses.values()) <= {404, 410} and shown.text_size <= _LONGEST_NOT_FOUND
    return is_gone and urls.stem(traffic.document.url) in filter(None, map(urls.stem, statuses))


def _merged(served: Page, shown: Page, rendering: Rendering, lacks_its_data: bool) -> Page:
    as_served = served._replace(duplicate_hash=shown.duplicate_hash) if rendering.gained_links else served
    page, is_shell = shown if rendering.is_the_page else as_served, served.need == SHELL
    return page.with_links_of(served, shown)._replace(
        hash_routes=served.hash_routes or shown.hash_routes,
        layout=served.layout,
        closed=served.closed,
        lacks_data=is_shell and lacks_its_data,
        # What failed to render is still a shell, and must not be taken for a copy of another.
        need=SHELL if is_shell and (rendering.trouble or rendering.blocked) else "",
    )


def _has_more_text(served: Page, shown: Page) -> bool:
    """A widget adds too little to count."""
    return shown.text_size - served.text_size > max(served.text_size / 2, _MIN_TEXT_GAIN)


def _hash_of_gain(served: Page, shown: Page) -> str:
    """Of the words that it gained, so that it is equal for a banner on each page."""
    before, now = (Counter(" ".join(Parts(page.outline).prose).split()) for page in (served, shown))
    gained = " ".join(sorted(now - before))
    return digest(gained.encode()) if len(gained) > _MIN_TEXT_GAIN or _has_more_text(served, shown) else ""


def _has_other_facts(served: Page, shown: Page) -> bool:
    has_fields = any(values and not served.fields.get(name) for name, values in shown.fields.items())
    has_a_heading = len(re.findall(r"\w+", shown.name)) > len(re.findall(r"\w+", served.name))
    return has_fields or has_a_heading or listing_facts(served) != listing_facts(shown)


def listing_facts(page: Page) -> tuple[object, ...]:
    return page.title, bool(page.noindex), page.canonical, page.refresh, page.skipped_by, page.expires

"""What a capture adds to the page as served, and whether it is a failed one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from html import escape

from sitechart.browser.capture import Capture, Link
from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.core.records import SHELL, Page, Rendering, Reply, Source
from sitechart.core.text import digest, one_line
from sitechart.html.links import distinct
from sitechart.html.outline import Parts
from sitechart.parser import Parser

LAST_SOURCES = 2
_MAX_SOURCES, _MAX_STEPS_NAMED = 1000, 100
_MIN_TEXT_GAIN = 40
_LINKS_AT_ONCE = 5000  # so that a long list needs no large tree


@dataclass(frozen=True)
class Reader:
    parser: Parser
    rewrite: Callable[[str], str]
    in_scope: Callable[[str], bool]

    def known_as(self, address: str) -> str:
        return self.rewrite(url) if (url := urls.resolve(address)) else ""

    def is_ours(self, address: str) -> bool:
        return bool(url := self.known_as(address)) and self.in_scope(url)

    def parse(self, document: Reply, html: str, links: Sequence[Link]) -> Page:
        """Through the same parser as any page, with the links that came and went as a menu at its end."""
        batches = (links[at : at + _LINKS_AT_ONCE] for at in range(0, len(links) or 1, _LINKS_AT_ONCE))
        first, *others = (self._with_menu(document, html, batch) for batch in batches)
        return first._replace(links=distinct(link for page in (first, *others) for link in page.links))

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
        redirect = self.known_as(capture.redirect) if capture.redirect else ""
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
        blocked = [url for url, failed in traffic.failures.copy().items() if failed.failure is Reason.ROBOTS]
        steps = [(*step, times, len(capture.gains[step])) for step, times in capture.steps.items()]
        has_other_facts = _has_other_facts(served, shown)
        rendering = Rendering(
            why=why,
            gained_links=[url for url in found if url not in known and self.in_scope(url)],
            gained_content=has_other_facts or _has_more_text(served, shown),
            gained_text="" if has_other_facts else _hash_of_gain(served, shown),
            steps=sorted(steps, key=lambda step: not step[3])[:_MAX_STEPS_NAMED],
            expanded=capture.expanded,
            capped=capture.capped,
            blocked=blocked,
            blocked_data=next((url for url in blocked if url in traffic.statuses and self.in_scope(url)), ""),
            left_alone=one_line(capture.left_alone, 200),
            code=dict(traffic.code),
            sources=ends(traffic.data, _MAX_SOURCES, LAST_SOURCES),
            newest_first=bool(earlier and earlier.newest_first),
            threw=bool(capture.thrown),
            text_size=shown.text_size,
            served_hash=served.change_hash,
            shown_hash=shown.change_hash,
        )
        trouble = one_line(self._trouble(capture, rendering, earlier, shown.need == SHELL, anonymous), 200)
        rendering = rendering._replace(trouble=trouble, repeatable=not trouble and len(traffic.data) <= _MAX_SOURCES)
        return _merged(served, shown, rendering, _lacks_its_data(traffic.document.url, traffic.statuses)), rendering

    def _trouble(
        self, capture: Capture, rendering: Rendering, earlier: Rendering | None, is_empty: bool, anonymous: bool
    ) -> str:
        """Why this is a failed render, and not a page that has become empty."""
        if capture.error:
            return capture.error
        for url, reply in capture.traffic.failures.copy().items():
            known = (earlier.sources.get(url) or earlier.code.get(url)) if earlier else None
            is_new_fault = known[0].startswith(("2", "3")) if known else reply.is_trouble and self.in_scope(url)
            is_expected = reply.failure is Reason.ROBOTS or (anonymous and reply.status in (401, 403))
            if not is_expected and (is_new_fault or is_empty):
                return f"{url}: {reply.summary}"
        complaint = capture.traffic.complaint
        if complaint and not anonymous and (is_empty or _has_lost_much(earlier, rendering)):
            return f"{complaint}: an error, sent with a 200"
        if capture.thrown and (is_empty or (earlier and not earlier.threw and _has_lost_much(earlier, rendering))):
            return capture.thrown
        if earlier and earlier.expanded and capture.clicked_more and not capture.expanded:
            return 'its "view more" control gave nothing'
        return ""


def ends(sources: Mapping[str, Source], first: int, last: int) -> dict[str, Source]:
    """They are in the order of their requests, so the last are where a list ended."""
    pairs = list(sources.items())
    return dict(pairs[:first] + pairs[-last:])


def _attributes(values: Mapping[str, str]) -> str:
    return " ".join(f'{escape(name)}="{escape(value)}"' for name, value in values.items())


def _has_lost_much(earlier: Rendering | None, now: Rendering) -> bool:
    if not earlier:
        return False
    return 2 * len(now.gained_links) < len(earlier.gained_links) or 2 * now.text_size < earlier.text_size


def _merged(served: Page, shown: Page, rendering: Rendering, lacks_its_data: bool) -> Page:
    as_served = served._replace(duplicate_hash=shown.duplicate_hash) if rendering.gained_links else served
    page, is_shell = shown if rendering.is_the_page else as_served, served.need == SHELL
    return page._replace(
        links=list(dict.fromkeys([*served.links, *shown.links])),
        guesses=list(dict.fromkeys([*served.guesses, *shown.guesses])),
        pager=list(dict.fromkeys([*served.pager, *shown.pager])),
        hash_routes=served.hash_routes or shown.hash_routes,
        layout=served.layout,
        closed=served.closed,
        lacks_data=is_shell and lacks_its_data,
        # What failed to render is still a shell, and must not be taken for a copy of another.
        need=SHELL if is_shell and (rendering.trouble or rendering.blocked) else "",
    )


def _lacks_its_data(url: str, statuses: Mapping[str, int]) -> bool:
    """Whether every request for data that is named as the page is, such as /api/job/7 for /job/7, found nothing."""

    def name(address: str) -> str:
        return urls.split(address)[1].removesuffix(".json").rstrip("/").rpartition("/")[2]

    own = [status for address, status in dict(statuses).items() if name(address) == name(url) != ""]
    return bool(own) and all(status in (404, 410) for status in own)


def _has_more_text(served: Page, shown: Page) -> bool:
    """A widget adds too little to count."""
    return shown.text_size - served.text_size > max(served.text_size / 2, _MIN_TEXT_GAIN)


def _hash_of_gain(served: Page, shown: Page) -> str:
    gained = set(Parts(shown.outline).prose).difference(Parts(served.outline).prose)
    return digest(*(" ".join(block.split()).encode() for block in sorted(gained))) if gained else ""


def _has_other_facts(served: Page, shown: Page) -> bool:
    has_fields = any(values and not served.fields.get(name) for name, values in shown.fields.items())
    return has_fields or listing_facts(served) != listing_facts(shown)


def listing_facts(page: Page) -> tuple[object, ...]:
    return page.title, bool(page.noindex), page.canonical, page.refresh, page.skipped_by, page.expires

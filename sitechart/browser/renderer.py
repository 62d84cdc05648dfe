"""Rendering a page, and telling what that added to the page as served."""

import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from html import escape
from typing import TYPE_CHECKING

from sitechart.browser.lookout import Lookout
from sitechart.browser.sources import Sources
from sitechart.core import urls
from sitechart.core.errors import BrowserMissing, SitechartError
from sitechart.core.reasons import Reason
from sitechart.core.records import SAMPLE, SHELL, FoundBy, Page, Rendering, Reply, Task
from sitechart.core.text import one_line
from sitechart.fetcher import Fetcher
from sitechart.parser import Parser
from sitechart.settings import Settings

if TYPE_CHECKING:
    from sitechart.browser.tab import Capture, Tab

_REQUESTS_AT_ONCE = 6  # as in a browser
_MAX_SOURCES = 1000
_FIRST_SOURCES, _LAST_SOURCES = 8, 2  # that a quick run checks
_MIN_TEXT_GAIN = 40


class Renderer:
    """Thread-safe: each thread that renders gets a Chrome of its own, when it first needs one."""

    def __init__(
        self,
        settings: Settings,
        is_ours: Callable[[str], bool],
        fetcher: Fetcher,
        parser: Parser,
        rewrite: Callable[[str], str],
    ) -> None:
        self._settings, self._is_ours, self._parse, self._rewrite = settings, is_ours, parser.parse, rewrite
        self._sources = Sources(fetcher, anonymous=False)
        self._public_sources = Sources(fetcher, anonymous=True)
        self._pool = ThreadPoolExecutor(_REQUESTS_AT_ONCE * settings.browser.workers, "browser-request")
        self._tabs: dict[int, Tab] = {}
        self._is_closed = False
        self.is_quick = False  # then a list is expanded only as far as it may have something new
        self.missing: BrowserMissing | None = None

    def close(self) -> None:
        self._is_closed = True
        self._pool.shutdown(wait=False, cancel_futures=True)
        for tab in list(self._tabs.values()):
            tab.close()

    def is_current(self, rendering: Rendering) -> bool:
        """Whether all that a rendering depended on is as it was."""
        if self.is_quick and rendering.gained_links and not rendering.trouble:
            return self._sources.are_unchanged(_ends(rendering.sources, _FIRST_SOURCES, _LAST_SOURCES))
        return (
            rendering.repeatable
            and self._sources.are_unchanged(rendering.sources)
            and self._public_sources.are_unchanged(rendering.public_sources)
        )

    def render(self, task: Task, reply: Reply, served: Page, anonymous: bool) -> tuple[Page, Rendering | None]:
        earlier = task.before.rendering if task.before else None
        if earlier and anonymous:
            earlier = earlier._replace(sources=earlier.public_sources, expanded=False)
        try:
            capture = self._capture(reply, self._public_sources if anonymous else self._sources, self._lookout(task))
        except BrowserMissing as error:
            self.missing = error
            is_trial = task.render_why == SAMPLE or task.found_by & FoundBy.GUESS
            if is_trial and not (earlier and earlier.gained_links):  # no proof that anything is lost
                return served, None
            raise SitechartError(f"{task.url} needs Chrome ({task.render_why}), but {error}") from error
        shown = self._read(capture, reply, served)
        if capture.is_partial and earlier and task.before and (before := task.before.page):
            links = list(dict.fromkeys([*shown.links, *before.links]))
            newest_first = earlier.newest_first or len(links) > len(before.links)
            sources = {**earlier.sources, **capture.traffic.sources}
            return before._replace(links=links), earlier._replace(
                newest_first=newest_first, sources=sources, repeatable=False
            )
        known = {*served.links, *served.guesses, task.url}
        gained = [url for url in [*shown.links, *shown.guesses] if url not in known and self._is_ours(url)]
        trouble = self._trouble(capture, earlier, shown.need == SHELL, anonymous)
        traffic = capture.traffic
        blocked = [url for url, failed in traffic.failures.copy().items() if failed.failure is Reason.ROBOTS]
        rendering = Rendering(
            why=task.render_why,
            gained_links=gained,
            gained_content=_gained_content(served, shown),
            expanded=capture.expanded,
            capped=capture.capped,
            trouble=trouble,
            blocked=blocked,
            blocked_data=next((url for url in blocked if url in traffic.statuses and self._is_ours(url)), ""),
            left_alone=one_line(capture.left_alone, 200),
            repeatable=not (trouble or traffic.has_posted or len(traffic.sources) > _MAX_SOURCES),
            sources=_ends(traffic.sources, _MAX_SOURCES, _LAST_SOURCES),
            newest_first=bool(earlier and earlier.newest_first),
            served_hash=served.change_hash,
            shown_hash=shown.change_hash,
        )
        page = (
            shown
            if rendering.is_the_page
            else served._replace(duplicate_hash=shown.duplicate_hash if gained else served.duplicate_hash)
        )
        page = page._replace(
            links=list(dict.fromkeys([*served.links, *shown.links])),
            guesses=list(dict.fromkeys([*served.guesses, *shown.guesses])),
            hash_routes=served.hash_routes or shown.hash_routes,
            layout=served.layout,
            closed=served.closed,
            says_missing=page.says_missing or (served.need == SHELL and _lacks_its_data(task.url, traffic.statuses)),
            # What failed to render is still a shell, and must not be taken for a copy of another.
            need=SHELL if served.need == SHELL and (trouble or rendering.blocked) else "",
        )
        return page, rendering

    def _lookout(self, task: Task) -> Lookout | None:
        before = task.before
        if not (self.is_quick and before and before.page and (earlier := before.rendering) and earlier.gained_links):
            return None
        known = {*before.page.links, *before.page.guesses}
        has_no_new_end = earlier.newest_first or self._sources.are_unchanged(_ends(earlier.sources, 0, _LAST_SOURCES))
        return Lookout(
            lambda href: self._is_ours(url) and url not in known if (url := self._known_as(href)) else False,
            has_no_new_end,
        )

    def _capture(self, reply: Reply, sources: Sources, lookout: Lookout | None) -> "Capture":
        # Selenium is slow to load, and many crawls never need it.
        from sitechart.browser.tab import Tab

        if self.missing:
            raise self.missing
        thread = threading.get_ident()
        if thread not in self._tabs:
            self._tabs[thread] = Tab(self._settings)
        try:
            return self._tabs[thread].capture(reply, sources, self._pool, lookout)
        finally:
            if self._is_closed:  # while it was starting
                self._tabs[thread].close()

    def _read(self, capture: "Capture", reply: Reply, served: Page) -> Page:
        """The rendered page through the same parser, with the links that came and went as a menu at its end."""
        menu = "".join(f'<a href="{escape(href)}" rel="{escape(rel)}"></a>' for href, rel in capture.links)
        headers = {**reply.headers, "content-type": "text/html; charset=utf-8"}
        body = f"{capture.html}<nav>{menu}</nav>".encode(errors="replace")
        shown = self._parse(reply._replace(headers=headers, body=body))
        if not capture.html:
            return served._replace(links=shown.links)
        routes = [url for route in capture.routes if (url := self._known_as(route)) and url != reply.url]
        redirect = self._known_as(capture.redirect) if capture.redirect else ""
        return shown._replace(
            guesses=[*shown.guesses, *routes],
            refresh=redirect if redirect not in ("", reply.url) else shown.refresh,
        )

    def _known_as(self, address: str) -> str:
        return self._rewrite(url) if (url := urls.resolve(address)) else ""

    def _trouble(self, capture: "Capture", earlier: Rendering | None, is_empty: bool, anonymous: bool) -> str:
        """Why this is a failed render, and not a page that has become empty."""
        if capture.error:
            return one_line(capture.error, 200)
        for url, reply in capture.traffic.failures.copy().items():
            known = earlier.sources.get(url) if earlier else None
            is_new_fault = known[0].startswith(("2", "3")) if known else reply.is_trouble and self._is_ours(url)
            is_expected = reply.failure is Reason.ROBOTS or (anonymous and reply.status in (401, 403))
            if not is_expected and (is_new_fault or is_empty):
                return f"{url}: {reply.summary}"
        if is_empty and capture.thrown:
            return one_line(capture.thrown, 200)
        if earlier and earlier.expanded and capture.clicked_more and not capture.expanded:
            return 'its "view more" control gave nothing'
        return ""


def _ends(sources: Mapping[str, Sequence[str]], first: int, last: int) -> dict[str, Sequence[str]]:
    """They are in the order of their requests, so the last are where a list ended."""
    pairs = list(sources.items())
    return dict(pairs[:first] + pairs[-last:])


def _lacks_its_data(url: str, statuses: Mapping[str, int]) -> bool:
    """Whether every request for data that is named as the page is, such as /api/job/7 for /job/7, found nothing."""

    def name(address: str) -> str:
        return urls.split(address)[1].removesuffix(".json").rstrip("/").rpartition("/")[2]

    own = [status for address, status in dict(statuses).items() if name(address) == name(url) != ""]
    return bool(own) and all(status in (404, 410) for status in own)


def _gained_content(served: Page, shown: Page) -> bool:
    """Its main text, or what decides its listing. A cookie banner or a widget adds too little to count."""
    has_text = shown.text_size - served.text_size > max(served.text_size / 2, _MIN_TEXT_GAIN)
    has_fields = any(values and not served.fields.get(name) for name, values in shown.fields.items())
    return has_text or has_fields or _listing_facts(served) != _listing_facts(shown)


def _listing_facts(page: Page) -> tuple[object, ...]:
    return page.title, bool(page.noindex), page.canonical, page.refresh, page.skipped_by, page.expires

"""Rendering a page, unless an earlier rendering still holds, and once more if the result is in doubt."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

from sitechart.browser.capture import Capture, Link
from sitechart.browser.deploys import Deploys, skeleton
from sitechart.browser.early_stop import EarlyStop
from sitechart.browser.reading import LAST_SOURCES, Reader, ends
from sitechart.browser.sources import Sources
from sitechart.browser.tabs import Tabs
from sitechart.browser.traffic import Traffic
from sitechart.core import urls
from sitechart.core.errors import BrowserError, BrowserMissing, SitechartError
from sitechart.core.records import SAMPLE, Page, Rendering, Reply, Task
from sitechart.fetcher import Fetcher
from sitechart.parser import Parser
from sitechart.settings import Settings

# These load Selenium, which many crawls never need.
lazy from sitechart.browser.explorer import Explorer
lazy from sitechart.browser.probing import Probe

_REQUESTS_AT_ONCE = 6  # as in a browser
_FIRST_SOURCES = 8  # that a quick run checks
_LONG_LIST, _TURNOVER = 1000, 0.2  # links; and the share that such a list may lose without a second rendering


class Renderer:
    """Thread-safe."""

    def __init__(
        self,
        settings: Settings,
        in_scope: Callable[[str], bool],
        fetcher: Fetcher,
        parser: Parser,
        rewrite: urls.Rewrite,
    ) -> None:
        self._settings, self._reader = settings, Reader(parser, rewrite, in_scope)
        self._is_public = not settings.has_credentials
        self._sources = Sources(fetcher, settings.browser, anonymous=False, is_public=self._is_public)
        self._public_sources = Sources(fetcher, settings.browser, anonymous=True, is_public=False)
        self._pool = ThreadPoolExecutor(_REQUESTS_AT_ONCE * settings.browser.workers, "browser-request")
        self._tabs, self._deploys = Tabs(settings), Deploys()
        self.early_links: SimpleQueue[tuple[Task, Sequence[str]]] = SimpleQueue()  # of lists that are still growing
        self.rendered = 0
        self.is_quick = False  # then a list is expanded only as far as it may have something new
        self.missing: BrowserMissing | None = None

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._tabs.close()

    def is_current(self, rendering: Rendering) -> bool:
        """Whether all that a rendering depended on is as it was."""
        if self.is_quick and rendering.gained_links and not rendering.trouble:
            return self._sources.are_unchanged(
                {**rendering.code, **ends(rendering.sources, _FIRST_SOURCES, LAST_SOURCES)}
            )
        return (
            rendering.repeatable
            and self._sources.are_unchanged({**rendering.code, **rendering.sources})
            and self._public_sources.are_unchanged(rendering.public_sources)
        )

    def render_or_reuse(self, task: Task, document: Reply, served: Page) -> tuple[Page, Rendering | None]:
        """For a page whose earlier rendering would hold, if its code and its data were the same."""
        if not (self._is_public and (before := _as_rendered_before(task))):
            return self.render(task, document, served, anonymous=False)
        old_page, earlier = before
        kind = self._deploys.kind_of(document, served, old_page, earlier)
        if not (kind and self._sources.are_unchanged(earlier.sources)):
            return self.render(task, document, served, anonymous=False)
        if kind.is_proven:
            return old_page._replace(layout=served.layout), earlier._replace(code=kind.code)
        page, rendering = self.render(task, document, served, anonymous=False)
        if rendering:
            kind.compare(before, (page, rendering))
        return page, rendering

    def render(self, task: Task, document: Reply, served: Page, anonymous: bool) -> tuple[Page, Rendering | None]:
        earlier = task.before.rendering if task.before else None
        if earlier and anonymous:
            earlier = earlier._replace(
                code={}, sources=earlier.public_sources, expanded=False, gained_links=(), text_size=0
            )
        try:
            return self._render(task, document, served, earlier, anonymous)
        except BrowserMissing as error:
            self.missing = error
            is_trial = task.render_why == SAMPLE or task.is_guess
            if is_trial and not (earlier and earlier.gained_links):  # no proof that anything is lost
                return served, None
            raise SitechartError(f"{task.url} needs Chrome ({task.render_why}), but {error}") from error

    def _render(
        self, task: Task, document: Reply, served: Page, earlier: Rendering | None, anonymous: bool
    ) -> tuple[Page, Rendering]:
        sources = self._public_sources if anonymous else self._sources
        capture = self._capture(task, Traffic(document, sources, self._pool))
        self.rendered += not anonymous
        if capture.is_partial and earlier and task.before and task.before.page:
            return self._with_start_of_list(capture, served, task.before.page, earlier)
        page, rendering = self._reader.result(capture, served, task.render_why, earlier, anonymous)
        if earlier and not anonymous and _is_in_doubt(earlier, rendering):
            first, traffic = capture, Traffic(document, sources, self._pool, capture.traffic.answers)
            capture = self._capture(task, traffic)
            capture.links += first.links
            capture.routes += first.routes
            page, rendering = self._reader.result(capture, served, task.render_why, earlier, anonymous)
        return page, rendering._replace(skeleton=skeleton(document))

    def _early_stop(self, task: Task) -> EarlyStop | None:
        page, earlier = _as_rendered_before(task) or (Page(), Rendering())
        if not (self.is_quick and earlier.gained_links):
            return None
        known, reader = {*page.links, *page.guesses}, self._reader
        has_no_new_end = earlier.newest_first or self._sources.are_unchanged(ends(earlier.sources, 0, LAST_SOURCES))
        return EarlyStop(lambda href: reader.is_ours(href) and reader.known_as(href) not in known, has_no_new_end)

    def _capture(self, task: Task, traffic: Traffic) -> Capture:
        def hand_over(robots_tags: str, links: list[Link]) -> None:
            self.early_links.put((task, self._reader.parse(traffic.document, robots_tags, links).links))

        capture, early_stop = Capture(traffic), self._early_stop(task)
        if self.missing:
            raise self.missing
        try:
            with self._tabs.one() as tab, tab.showing(traffic):
                explorer = Explorer(
                    tab,
                    capture,
                    self._settings,
                    self._reader.is_ours,
                    early_stop,
                    hand_over if self._is_public else None,
                )
                explorer.explore()
                if not capture.redirect:
                    Probe(explorer).run()
        except BrowserError as error:
            capture.error = str(error)
        return capture

    def _with_start_of_list(
        self, capture: Capture, served: Page, before: Page, earlier: Rendering
    ) -> tuple[Page, Rendering]:
        links = urls.distinct([*self._reader.shown(capture, served).links, *before.links])
        return before._replace(links=links), earlier._replace(
            newest_first=earlier.newest_first or len(links) > len(before.links),
            code=dict(capture.traffic.code),
            sources={**earlier.sources, **capture.traffic.data},
            repeatable=False,
        )


def _as_rendered_before(task: Task) -> tuple[Page, Rendering] | None:
    before = task.before
    return (before.page, before.rendering) if before and before.page and before.rendering else None


def _is_in_doubt(earlier: Rendering, now: Rendering) -> bool:
    """A loss or a change may be a page that had not come to rest."""
    if now.trouble:  # nothing of it is believed anyway
        return False
    lost = len(set(earlier.gained_links).difference(now.gained_links))
    if len(earlier.gained_links) > _LONG_LIST:
        return lost > _TURNOVER * len(earlier.gained_links)
    return lost > 0 or (now.is_the_page and now.shown_hash != earlier.shown_hash)

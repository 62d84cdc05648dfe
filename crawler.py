"""The breadth-first crawl, `Crawler` for programs, and `main()` for the command line.

A URL's journey: frontier -> fetch -> (render) -> parse -> state -> listing -> sitemap and reports.
"""

from __future__ import annotations

import gc
import os
import sys
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import Self

from sitechart.browser.renderer import Renderer
from sitechart.browser.sources import Gateway
from sitechart.cli.arguments import parse_arguments, settings_from
from sitechart.cli.console import Console
from sitechart.cli.process import prepare_process
from sitechart.core.dates import write_date
from sitechart.core.errors import SitechartError
from sitechart.core.hooks import Downloader, Hooks, PageProcessor, Scheduler, UrlPolicy
from sitechart.core.reasons import NOT_REQUESTED, Reason
from sitechart.core.records import SHELL, Discovery, Download, FoundBy, Reply, Request, Visit
from sitechart.crawl.dispatch import Workers
from sitechart.crawl.following import LinkFollower
from sitechart.crawl.frontier import BROWSER, HELD, Frontier
from sitechart.crawl.redirects import Bounces, RoundTrips
from sitechart.crawl.render_policy import RenderPolicy
from sitechart.crawl.responses import ResponseClassifier
from sitechart.crawl.rewriting import Sessions, rewriter
from sitechart.crawl.scope import Scope
from sitechart.crawl.seeds import Seeds
from sitechart.crawl.trials import Trials
from sitechart.crawl.visitor import Visitor
from sitechart.publish.finish import Ending
from sitechart.publish.walls import is_hopeless, is_refused
from sitechart.reports.explain import explain
from sitechart.reports.jsonl import records
from sitechart.reports.stats import PageRecord, Result, Stats
from sitechart.settings import Settings
from sitechart.store.workspace import Options, open_workspace

__all__ = ["Crawler", "PageRecord", "Reply", "Request", "Result", "Settings", "SitechartError", "Stats", "main"]

_MOST_HELD = 500


class _Run:
    """One crawl. Its thread alone owns the frontier, the database and the counters; workers only visit."""

    def __init__(
        self, crawler: Crawler, starts: Sequence[str], options: Options, stop: threading.Event, stack: ExitStack
    ) -> None:
        # These load requests and lxml, which --help and a bad config should not wait for.
        from sitechart.fetcher import Fetcher
        from sitechart.parser import Parser
        from sitechart.sitemap import read_sitemap, write_sitemaps

        self._settings = settings = crawler.settings
        self._began = time.monotonic()
        hooks = crawler.hooks
        self._fetcher = fetcher = stack.enter_context(closing(Fetcher(settings, starts, hooks.downloader, stop)))
        self._stop, sessions = stop, Sessions()
        rewrite = rewriter(settings, fetcher.public, sessions, hooks.url_policy)
        starts = list(dict.fromkeys(rewriter(settings, fetcher.public, sessions)(url) or url for url in starts))
        self.stats = Stats(starts, write_date(int(time.time())), sitemap=str(settings.sitemap.path))
        scope = Scope(settings, starts)

        self.state = state = stack.enter_context(open_workspace(settings, starts[0], options))
        self.stats.resumed = state.begin(settings.signature(starts), options.fresh)
        trips = RoundTrips(fetcher.fetch, rewrite, scope)
        trials = Trials(
            sessions, lambda request: self._reader.trial(trips.get(request)[0]), settings.secrets.has_credentials
        )
        self._frontier = Frontier(state, scope, trials, settings.crawl.max_queue, hooks.scheduler)
        self._bounces = Bounces(state, self._frontier)
        self._trail = LinkFollower(state, self._frontier, scope, self.stats.resumed)
        self._chooser = RenderPolicy(settings.browser, state)
        stack.callback(self._chooser.spool.close)
        if on_page := crawler.on_page:
            self._frontier.on_saved = lambda ids: [on_page(record) for record in records(state, ids)]

        parse = Parser(settings, rewrite, hooks.processor).parse
        gateway = Gateway(fetcher.fetch, fetcher.public, fetcher.pace)
        self._renderer = stack.enter_context(closing(Renderer(settings, scope, gateway, parse, rewrite)))
        # What a hook would do with a page cannot be remembered, so with one each page is read anew.
        revalidates = not (options.fresh or hooks.processor or hooks.url_policy)
        hides_private = settings.secrets.has_credentials and not settings.sitemap.list_private
        self._reader: ResponseClassifier = ResponseClassifier(settings, parse, rewrite, settings.recipe())
        visitor = Visitor(trips, self._reader, self._renderer, revalidates, hides_private)
        self._workers = stack.enter_context(closing(Workers(settings, visitor, fetcher.room)))
        handed = fetcher.fetch, read_sitemap, write_sitemaps
        self._ending = Ending(settings, options, state, self.stats, scope, rewrite, *handed, self._began)
        self._seeds = Seeds(settings, state, self._frontier, fetcher.fetch_following, read_sitemap, rewrite)
        self._requests = state.requests_made()
        self._refused = 0
        self._minds_refusals = not (options.force or state.value("SELECT 1 FROM memory"))
        self._has_retried = not settings.fetch.retries

    def run(self, progress: Callable[[int, int], None]) -> None:
        frontier, workers, stopped = self._frontier, self._workers, self._stop
        deadline = self._began + (self._settings.crawl.max_time or float("inf"))
        for url in self.stats.start_urls:
            frontier.offer(Discovery(url))
        frontier.save()
        while not stopped.is_set() and time.monotonic() < deadline:
            if self._minds_refusals and is_hopeless(self._refused, self._requests):
                break
            self._dispatch()
            if not workers.in_flight and not self._find_more_work():
                break
            # Pages are parsed here: threads that parse only fight over the GIL, and each holds a tree in memory.
            downloads = workers.downloads()
            if stopped.is_set():  # which has cut them short
                break
            for download, visit in [(each, self._reader.read(each)) for each in downloads]:
                self._record(download, visit)
            frontier.save_if_due(workers.are_idle)
            progress(self._requests - workers.in_flight, frontier.waiting.total() + workers.in_flight)
        frontier.save()
        self._conclude(stopped.is_set(), is_late=time.monotonic() >= deadline)

    def _dispatch(self) -> None:
        if self._frontier.waiting[HELD] >= _MOST_HELD:
            self._frontier.release_held()
        while lane := self._workers.open_lane(self._lanes()):
            lead, task = self._frontier.take(lane)
            if lane == BROWSER:
                self._workers.submit(lane, task._replace(reply=self._chooser.spool.pop(task.url)))
            elif self._trail.traps.cuts(lead):
                self._frontier.refuse(lead.url, Reason.TRAP)
            else:
                self._requests += not lead.doubts & FoundBy.CANARY
                self._workers.submit(lane, task._replace(cookies=self._bounces.due.pop(task.url, ())))

    def _lanes(self) -> list[str]:
        may_request = self._requests < self._settings.crawl.max_pages
        return [lane for lane in self._frontier.waiting if lane == BROWSER or (may_request and lane != HELD)]

    def _record(self, download: Download, visit: Visit) -> None:
        lead, novelty = self._frontier.standing(visit.url)
        render_why = self._chooser.why_render(lead, download, visit)
        # Links are followed while the page waits for Chrome, unless only Chrome can tell what the page is.
        if render_why != SHELL and not (render_why and lead.doubts & FoundBy.PROBE):
            novelty = max(novelty, self._trail.novelty(lead, visit))
            self._trail.follow(lead, visit, novelty)
        self._frontier.finish(visit, novelty, render_why)
        self._bounces.note(download, visit)
        self._refused += is_refused(visit) and not lead.doubts & FoundBy.GUESS
        self._requests -= visit.reason in NOT_REQUESTED and not lead.doubts & FoundBy.CANARY
        self.stats.rendered += bool(download.task.render_why and visit.rendering)

    def _find_more_work(self) -> bool:
        """With nothing under way: links held back, then seed sitemaps, then pages that need Chrome or a second try."""
        self._frontier.save()
        if self._frontier.waiting[HELD] and self._requests < self._settings.crawl.max_pages:
            self._frontier.release_held()
            return True
        if not self._frontier.waiting:
            self._frontier.requeue_twins()
        while not self._frontier.waiting and self._seeds.offer_some():
            self._frontier.save()
        if self._frontier.waiting[HELD] and self._requests < self._settings.crawl.max_pages:
            return True
        if not self._lanes() and not self._renderer.missing:
            for wanted, why in self._chooser.catch_up():
                self._frontier.requeue(wanted, why)
        if not self._frontier.waiting and not self._has_retried:  # by now the pace is under the rate limit
            self._has_retried = True
            limited = self.state.db.execute("SELECT url FROM visits WHERE status = 429").fetchall()
            self._requests -= self._frontier.requeue(url for (url,) in limited)
        return bool(self._lanes())

    def _conclude(self, is_stopped: bool, is_late: bool) -> None:
        stats, (unvisited, passed_over) = self.stats, self._frontier.unvisited()
        self._workers.close()
        self._renderer.close()
        is_paused = is_stopped or is_late
        stats.complete = not (is_paused or unvisited or passed_over)
        if is_stopped:
            stats.outcome = "stopped"
        elif is_late or (unvisited and self._requests >= self._settings.crawl.max_pages):
            limit, sequel = ("max_time", "the next run goes on") if is_late else ("max_pages", "raise it to see them")
            stats.warnings.append(f"crawl.{limit} was reached with {unvisited:,} URLs to go; {sequel}")
        stats.warnings += self._seeds.problems
        if self._renderer.missing:
            stats.warnings.append(f"Pages with scripts were not checked for further links: {self._renderer.missing}")
        earlier = self.state.get("robots", {}) if stats.resumed else {}
        self.state.set("robots", earlier | self._fetcher.robots.texts())  # for --explain
        self._ending.conclude(is_paused)


class Crawler:
    """Crawls one site at a time. Several crawlers can run side by side."""

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        on_page: Callable[[PageRecord], object] | None = None,
        on_complete: Callable[[Result], object] | None = None,
        downloader: Downloader | None = None,
        processor: PageProcessor | None = None,
        scheduler: Scheduler | None = None,
        url_policy: UrlPolicy | None = None,
    ) -> None:
        self.settings = settings or Settings.from_env()
        self.on_page, self.on_complete = on_page, on_complete
        self.hooks = Hooks(downloader, processor, scheduler, url_policy)
        self._stops: set[threading.Event] = set()
        self._background = ThreadPoolExecutor(1, "crawl")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._background.shutdown()

    def crawl(self, *start_urls: str, publish: bool = False) -> Result:
        """Crawl, and return the pages. Only with `publish` is anything written or remembered."""
        return self._crawl(start_urls, publish, self._new_stop())

    def start(self, *start_urls: str, publish: bool = False) -> Future[Result]:
        """As `crawl`, in the background."""
        return self._background.submit(self._crawl, start_urls, publish, self._new_stop())

    def stop(self) -> None:
        """End the crawl soon, with the pages that it has so far. Nothing is published."""
        for stop in self._stops.copy():
            stop.set()

    def _new_stop(self) -> threading.Event:
        self._stops.add(stop := threading.Event())
        return stop

    def _crawl(self, start_urls: Sequence[str], publish: bool, stop: threading.Event) -> Result:
        with ExitStack() as stack:
            stack.callback(self._stops.discard, stop)
            run = _Run(self, self.settings.starts(start_urls), Options(remembers=publish), stop, stack)
            run.run(lambda done, waiting: None)
            result = Result(list(records(run.state)), run.stats)
        if self.on_complete:
            self.on_complete(result)
        return result


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse_arguments(argv)
    console = Console(arguments.verbose, arguments.quiet)
    prepare_process()
    try:
        settings = settings_from(arguments)
        if arguments.explain:
            for line in explain(settings, arguments.explain):
                console.say(line)
            return 0
        crawler = Crawler(settings, on_page=console.page if arguments.verbose else None)
        options = Options(
            dry_run=arguments.dry_run, force=arguments.force, fresh=arguments.fresh, jsonl=arguments.jsonl
        )
        with ExitStack() as stack:
            run = _Run(crawler, settings.crawl.start_urls, options, threading.Event(), stack)
            try:
                run.run(console.progress)
            finally:
                if run.stats.outcome != "crawled":  # it got as far as a verdict
                    console.summary(run.stats)
    except SitechartError as error:
        console.error(error)
        return error.exit_code
    except OSError as error:
        console.error(f"{error.strerror or error}: {error.filename or 'check the disk and its permissions'}")
        return 1
    except KeyboardInterrupt:
        console.error("interrupted; the sitemap is whole, and the next run goes on from here")
        os._exit(1)  # a worker may be in a DNS look-up or a TLS handshake, which nothing can interrupt
    gc.freeze()  # spares the interpreter a last collection on its way out
    return 0


if __name__ == "__main__":
    sys.exit(main())
elif __name__ == "crawler":  # so that its classes are the package's own, not copies of them
    sys.modules[__name__] = sys.modules["sitechart.crawler"]

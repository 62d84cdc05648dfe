"""The breadth-first crawl, `Crawler` for programs, and `main()` for the command line.

A URL's journey: frontier -> fetch -> (render) -> parse -> stage -> listing -> ledger -> sitemap and reports.
"""

import logging
import os
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from typing import Self

from sitechart.cli.arguments import options_from, parse_arguments, settings_from
from sitechart.cli.console import Console
from sitechart.cli.process import prepare_process
from sitechart.core.errors import Busy, SitechartError
from sitechart.core.hooks import Downloader, Hooks, PageProcessor, Scheduler, UrlPolicy
from sitechart.core.lanes import BROWSER, HELD, LEDGER
from sitechart.core.options import Options
from sitechart.core.records import SHELL, Discovery, Download, FoundBy, Novelty, Page, Rendering, Reply, Request, Visit
from sitechart.reports.stats import PageRecord, Result, Stats
from sitechart.settings import Settings

# These load requests and lxml, which --help and a bad config should not wait for.
lazy from sitechart.crawl.backlog import Backlog
lazy from sitechart.crawl.run import Run
lazy from sitechart.publish.finish import finish_run, prepare_run
lazy from sitechart.reports.audit import Audit
lazy from sitechart.reports.explain import explain
lazy from sitechart.reports.faults import audit_lines
lazy from sitechart.reports.jsonl import records

__all__ = ["Crawler", "PageRecord", "Reply", "Request", "Result", "Settings", "SitechartError", "Stats", "main"]

log = logging.getLogger("sitechart")
log.addHandler(logging.NullHandler())

Progress = Callable[[int, int, float], None]  # the URLs done, those waiting, and the seconds left

_MOST_HELD = 500
_FROM_LEDGER_AT_ONCE = 200


def _crawl(run: Run, progress: Progress) -> None:
    """This thread alone owns the frontier and the store; workers only visit."""
    frontier, workers, budget, backlog = run.frontier, run.workers, run.budget, Backlog(run)
    for found in [*map(Discovery, run.starts), *run.schedule.places_to_look()]:
        frontier.offer(found)
    while not (run.stop.is_set() or budget.is_late or budget.is_hopeless):
        if frontier.waiting[HELD] >= _MOST_HELD:
            frontier.release_held()
        while lane := workers.open_lane(backlog.lanes()):
            _dispatch(run, lane)
        for _ in range(min(frontier.waiting[LEDGER], _FROM_LEDGER_AT_ONCE)):
            _take_from_ledger(run)
        if not (workers.in_flight or backlog.lanes() or frontier.has_unfollowed):
            if run.follower.is_outage or not backlog.find_work():
                break
            continue
        downloads = workers.downloads(waits=not frontier.has_unfollowed)
        _follow_growing_lists(run)  # before any of them is recorded as finished
        for download in [] if run.stop.is_set() else downloads:  # stopping cuts them short
            _record(run, download)
        frontier.save_if_due(workers.are_idle)
        progress(
            *run.forecast.update(budget.requests - workers.in_flight, frontier.waiting.total() + workers.in_flight)
        )
    frontier.save()


def _dispatch(run: Run, lane: str) -> None:
    queued, task = run.frontier.take(lane)
    if lane == BROWSER:
        run.workers.submit(lane, task._replace(reply=run.render_policy.spool.pop(task.url)))
    elif run.screen.lets_through(queued, task):
        run.budget.spend(task)
        run.workers.submit(lane, task._replace(cookies=run.bounces.due.pop(task.url, ())))


def _take_from_ledger(run: Run) -> None:
    queued, task = run.frontier.take(LEDGER)
    if task.before:
        run.learner.note_taken(task.before)
        run.follower.follow(queued.discovery, task.before)
    run.frontier.defer(task.url)
    if run.schedule.is_urgent(task.url):
        run.frontier.hurry([task.url])


def _follow_growing_lists(run: Run) -> None:
    """So that a long list loses nothing if the run ends before it does."""
    while not run.renderer.early_links.empty():
        task, links = run.renderer.early_links.get()
        visit = Visit(task.url, novelty=Novelty.LINKS, page=Page(links=links), rendering=Rendering(gained_links=links))
        run.schedule.note(task, visit)
        run.follower.follow(run.frontier.discovery(task.url), visit)


def _record(run: Run, download: Download) -> None:
    # Workers do not parse: they would only fight over the GIL, and each would hold a tree in memory.
    task, visit = download.task, run.classifier.classify(download)
    found = run.frontier.discovery(task.url)
    render_why = run.render_policy.why_render(found, download, visit)
    # Links are followed while the page waits for Chrome, unless only Chrome can tell what the page is.
    if render_why != SHELL and not (render_why and found.found_by & FoundBy.PROBE):
        as_served = run.store.stage.novelty(task.url) if task.render_why else 0
        visit = run.learner.judged(found, visit)
        visit = visit._replace(novelty=max(as_served, run.follower.novelty(found, visit)))
        further_pages = run.schedule.note(task, visit)
        run.follower.follow(found, visit)
        run.frontier.hurry(further_pages)
    run.frontier.finish(visit, render_why)
    run.bounces.note(download, visit)
    run.budget.note(task, visit)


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
        return self._result(start_urls, publish, self._new_stop())

    def start(self, *start_urls: str, publish: bool = False) -> Future[Result]:
        """As `crawl`, in the background."""
        return self._background.submit(self._result, start_urls, publish, self._new_stop())

    def stop(self) -> None:
        """End the crawl soon, with the pages that it has so far. Nothing is published."""
        for stop in self._stops.copy():
            stop.set()

    def _new_stop(self) -> threading.Event:
        self._stops.add(stop := threading.Event())
        return stop

    def _result(self, start_urls: Sequence[str], publish: bool, stop: threading.Event) -> Result:
        try:
            result = self._run(self.settings.starts(start_urls), Options(remembers=publish), stop, None)
        finally:
            self._stops.discard(stop)
        if self.on_complete:
            self.on_complete(result)
        return result

    def _run(self, starts: Sequence[str], options: Options, stop: threading.Event, console: Console | None) -> Result:
        run = Run(self.settings, starts, options, self.hooks, stop)
        with run.opened():
            files, audit = prepare_run(run), Audit(run, options.audit) if options.audit else None
            with run.crawling():
                if self.on_page or log.isEnabledFor(logging.INFO):
                    run.frontier.on_saved = lambda ids: self._tell(records(run.store, ids))
                if audit:
                    run.seeds.audited = audit.read()
                _crawl(run, console.progress if console else lambda *_: None)
            stats, error = finish_run(run, files, audit)
            if console:
                console.summary(stats, [] if error else audit_lines(run.store, stats))
            for warning in stats.warnings:
                log.warning("%s", warning)
            if error:
                raise error
            return Result([] if console else records(run.store), stats)

    def _tell(self, visited: list[PageRecord]) -> None:
        for record in visited:
            log.info("%s", record)
            if self.on_page:
                self.on_page(record)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parse_arguments(argv)
    prepare_process()
    with Console(arguments.verbose, arguments.quiet) as console:
        try:
            settings = settings_from(arguments)
            if arguments.explain:
                console.say(*explain(settings, arguments.explain))
            else:
                Crawler(settings)._run(settings.crawl.start_urls, options_from(arguments), threading.Event(), console)
        except Busy as error:
            if not arguments.quick:  # which has nothing to add to the run that is under way
                log.error("%s", error)
                return error.exit_code
        except SitechartError as error:
            console.fail(error)
            return error.exit_code
        except OSError as error:
            log.error("%s: %s", error.strerror or error, error.filename or "check the disk and its permissions")
            return 1
        except KeyboardInterrupt:
            log.error("interrupted; the sitemap is whole, and a run in the next hours goes on from here")
            os._exit(1)  # a worker may be in a DNS look-up or a TLS handshake, which nothing can interrupt
    return 0


if __name__ == "__main__":
    sys.exit(main())
elif __name__ == "crawler":  # so that its classes are the package's own, not copies of them
    sys.modules[__name__] = import_module("sitechart.crawler")

"""The breadth-first crawl, `Crawler` for programs, and `main()` for the command line.

A URL's journey: frontier -> fetch -> (render) -> parse -> stage -> model -> ledger -> sitemap and reports.
"""

import logging
import os
import sys
import threading
import time
from argparse import Namespace
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from importlib import import_module
from typing import Self

from sitechart.cli.arguments import data_folder, options_from, parse_arguments, settings_from
from sitechart.cli.console import Console
from sitechart.cli.process import prepare_process
from sitechart.core.errors import Busy, SitechartError
from sitechart.core.hooks import Downloader, Hooks, PageProcessor, Scheduler, UrlPolicy
from sitechart.core.options import Options
from sitechart.core.records import (
    BROWSER,
    SHELL,
    Answer,
    Discovery,
    Page,
    Rendering,
    Reply,
    Request,
    Task,
    Visit,
    Worth,
)
from sitechart.reports.stats import PageRecord, Result, Stats
from sitechart.settings import Settings

# These load requests and lxml, which --help and a bad config should not wait for.
lazy from sitechart.crawl.admission import Admission
lazy from sitechart.crawl.budget import Budget
lazy from sitechart.crawl.canaries import lender_of
lazy from sitechart.crawl.cookie_retries import CookieRetries
lazy from sitechart.crawl.following import Follower
lazy from sitechart.crawl.forecast import Forecast
lazy from sitechart.crawl.frontier import Frontier
lazy from sitechart.crawl.night import Night
lazy from sitechart.crawl.redirects import RoundTrips
lazy from sitechart.crawl.render_policy import RenderPolicy
lazy from sitechart.crawl.rewriting import Rewriter
lazy from sitechart.crawl.schedule import Plan, Schedule, plan_for
lazy from sitechart.crawl.scope import Scope
lazy from sitechart.crawl.seeds import Seeds
lazy from sitechart.crawl.trust import Trust
lazy from sitechart.crawl.turns import Turns, links_whose_turn_it_is
lazy from sitechart.crawl.visitor import Visitor, new_visitor
lazy from sitechart.crawl.window import Window
lazy from sitechart.crawl.workers import Workers
lazy from sitechart.crawl.worth import RoughVerdicts
lazy from sitechart.fetcher import Fetcher
lazy from sitechart.publish.finish import finish_run, prepare_run
lazy from sitechart.reports.audit import Audit
lazy from sitechart.reports.explain import explain
lazy from sitechart.reports.faults import audit_lines
lazy from sitechart.reports.jsonl import records
lazy from sitechart.reports.verdict import note_failure
lazy from sitechart.store.lifecycle import Store
lazy from sitechart.store.location import opened_store
lazy from sitechart.store.queue import Progress, Queued

__all__ = ["Crawler", "PageRecord", "Reply", "Request", "Result", "Settings", "SitechartError", "Stats", "main"]

log = logging.getLogger("sitechart")
log.addHandler(logging.NullHandler())


_COMMIT_EVERY = 0.5  # seconds
_WINDOW_UNDER_A_SCHEDULER = 16  # what has been asked for cannot be overtaken


class _Crawl:
    """One thread owns the frontier and the store; workers only visit."""

    def __init__(
        self, settings: Settings, options: Options, store: Store, visitor: Visitor, scheduler: Scheduler | None
    ) -> None:
        self._settings, self._options, self._store, self._visitor = settings, options, store, visitor
        self._scope, self._fetcher = scope, fetcher = visitor.trips.scope, visitor.trips.fetcher
        is_first = not store.ledger.has_pages()
        self._schedule = schedule = Schedule(settings, store, plan_for(settings, store, scope.starts, options.quick))
        self._is_quick = visitor.renderer.is_quick = schedule.plan is Plan.QUICK
        self._budget = Budget(settings.crawl, minds_refusals=is_first and not options.force)
        self._forecast = Forecast(settings, fetcher.pace(scope.home), self._budget.began, is_first)
        self._frontier = Frontier(store.queue, Admission(store, scope, schedule, settings.crawl.max_queue, scheduler))
        self._follower = Follower(store, self._frontier, scope.starts)
        self._window = Window(_WINDOW_UNDER_A_SCHEDULER) if scheduler else Window()
        self._workers = Workers(settings, visitor)
        self._verdicts = RoughVerdicts(store, scope, self._is_quick)
        self._rendering = RenderPolicy(settings.browser, store, sees_all=schedule.plan is Plan.FULL)
        self._seeds = Seeds(settings, store, visitor.trips, self._is_quick)
        self._cookie_retries, self._trust, self._turns = CookieRetries(store.stage), Trust(store), Turns(store)
        self._resumes, self._has_retried = False, not settings.fetch.retries

    def run(self, audit: Audit | None) -> Generator[list[int]]:
        """Yields often, with the ids of the URLs that are done."""
        self._resumes = self._store.begin(self._settings.parse_key, self._options.fresh, tidies=not self._is_quick)
        self._seeds.audited = audit.read() if audit else ()
        for found in [*map(Discovery, self._scope.starts), *self._schedule.places_to_look()]:
            self._frontier.offer(found)
        with (
            closing(self._verdicts),
            closing(self._rendering.spool),
            closing(self._visitor.renderer),
            closing(self._workers),
        ):
            self._ask()
            while not self._must_end() and (self._window or self._find_work()):
                batch = self._window.next_batch()
                yield self._record(batch)
                if batch or (self._window.has_only_renders and self._follow_growing_lists()):
                    self._ask()
                self._collect(waits=not batch)
            self._follow_growing_lists()
            yield self._record(self._window.rest())
            self._follower.admit_offers()

    def progress(self) -> tuple[int, int, float]:
        under_way = len(self._window)
        return self._forecast.update(max(self._budget.requests - under_way, 0), len(self._frontier) + under_way)

    def _must_end(self) -> bool:
        return self._fetcher.is_stopped or self._budget.is_late or self._budget.is_hopeless

    def _ask(self) -> None:
        """Fill the window from the frontier."""
        frontier, window = self._frontier, self._window
        self._follower.admit_offers()
        frontier.release(is_idle=not (window or frontier.queued))
        for lane in list(frontier.queued):
            room = window.room(lane)
            # Near a limit, what is found next can still overtake.
            if lane != BROWSER and not self._schedule.is_surveying:
                room = min(room, (self._budget.left - window.count(lane) + 1) // 2)
            for queued in frontier.take(lane, max(room, 0)):
                window.ask(lane, queued.found.url)
                self._start(queued, lane)

    def _start(self, queued: Queued, lane: str) -> None:
        found = queued.found
        is_due = not self._is_quick and self._turns.of_a_page(found, queued.before)
        task = Task(
            found.url,
            queued.id,
            found.is_guess,
            queued.before,
            queued.had_content,
            is_trusted=self._trust.holds,
            is_due=is_due,
            lent_by=lender_of(found),
        )
        if lane == BROWSER:
            self._workers.submit(task._replace(render_why=queued.note, reply=self._rendering.spool.pop(task.url)))
        elif self._schedule.is_surveying and not (self._budget.left and self._schedule.is_urgent(found)):
            self._window.answer(Answer(task, queued.before, is_deferred=True))
        else:
            staged = self._store.stage.interrupted(task.url) if self._resumes else None
            task = task._replace(staged=staged, cookies=self._cookie_retries.cookies.get(task.url, ()))
            self._budget.spend(task)
            self._workers.submit(task)

    def _collect(self, waits: bool) -> None:
        """Read and stage each download as it comes. Workers do not parse: they would only fight over the GIL."""
        downloads = self._workers.downloads(waits)
        if self._fetcher.is_stopped:  # which has cut them short
            return
        for download in downloads:
            task, visit = download.task._replace(reply=None), self._visitor.classifier.classify(download)
            self._store.stage.add(task.id, visit)
            self._rendering.keep_document(download, visit)
            self._cookie_retries.remember(download)
            self._budget.count_answer(task, visit)
            self._window.answer(Answer(task, visit))
        self._store.checkpoint(every=_COMMIT_EVERY)

    def _record(self, answers: list[Answer]) -> list[int]:
        """In the order of asking: see what each is worth, and follow its links."""
        if not answers:
            return []
        self._store.stage.save()
        rows = self._store.queue.rows([answer.task.url for answer in answers])
        done, finders, urgent = [], set(), set()
        for task, visit, is_deferred in answers:
            row = rows[task.url]
            render_why = self._rendering.why_render(task, visit) if visit and not is_deferred else ""
            worth = row.worth
            # Links are followed while a page waits for Chrome, unless only Chrome can tell what the page is.
            is_unknown = render_why == SHELL or (render_why and task.is_guess)
            if visit and not is_unknown:
                worth = max(worth or 0, self._verdicts.worth(row.found, task, visit))
                self._follower.follow(row.found, visit, worth, task.before)
                finders.add(row.found.found_on if worth == Worth.CONTENT else "")
            if visit and not is_deferred:
                self._budget.refund_if_not_sent(task, visit)
                self._trust.check(task.before, visit)
                if worth or task.before:
                    urgent |= self._schedule.hurry_what_is_new(row.found, task.before, visit.page)
                self._frontier.refund_if_failed(row, visit)
                done += [] if render_why else [row.id]
            self._frontier.finish(row, Progress.DEFERRED if is_deferred else Progress.DONE, worth, render_why)
        self._frontier.save()
        self._follower.credit_ways(finders)
        self._frontier.requeue(urgent, Progress.DEFERRED)
        return done

    def _follow_growing_lists(self) -> bool:
        """So that a long list loses nothing if the run ends before it does."""
        lists = self._visitor.renderer.early_links
        for task, links in [lists.get() for _ in range(lists.qsize())]:
            if found := self._store.queue.discovery(task.url):
                visit = Visit(task.url, page=Page(links=links), rendering=Rendering(gained_links=links))
                self._schedule.hurry_what_is_new(found, task.before, visit.page)
                self._follower.follow(found._replace(is_guess=False), visit, Worth.CONTENT)
        return bool(self._frontier.offers)

    def _find_work(self) -> bool:
        """With nothing under way: the work that has waited for that, in the order that it is taken up."""
        if self._store.stage.are_all_down(self._scope.starts):  # nothing will be published, so the site is spared
            return False
        steps = (
            self._render_after_all,
            self._ask_again,
            self._offer_seeds,
            self._give_turns,
            self._frontier.release_deferred,
            self._retry_rate_limited,
        )
        for step in steps:
            step()
            self._ask()
            if self._window:
                return True
        return False

    def _render_after_all(self) -> None:
        if not self._visitor.renderer.missing:
            for wanted, why in self._rendering.catch_up():
                self._frontier.requeue(wanted, Progress.DONE, why)

    def _ask_again(self) -> None:
        self._frontier.requeue(self._cookie_retries.due(), Progress.DONE)
        self._frontier.requeue(self._store.queue.twins_needed_after_all(), Progress.REFUSED)

    def _offer_seeds(self) -> None:
        while not self._frontier.queued and (batch := self._seeds.next_batch()):
            for found in batch:
                self._frontier.offer(found)
            self._follower.admit_offers()

    def _give_turns(self) -> None:
        if not (self._is_quick or self._frontier.queued):
            chosen = links_whose_turn_it_is(self._store.queue, self._frontier.tally, self._turns)
            self._frontier.requeue(chosen, Progress.WAITING)

    def _retry_rate_limited(self) -> None:
        """By now the pace is under the limit."""
        if not self._has_retried:
            self._has_retried = True
            self._frontier.requeue(self._store.stage.with_status(429), Progress.DONE)

    def end(self) -> Night:
        store, budget, renderer = self._store, self._budget, self._visitor.renderer
        is_stopped = self._fetcher.is_stopped
        store.set("robots", store.get("robots", {}) | self._fetcher.robots.texts())
        self._rendering.conclude()
        put_off = self._frontier.put_off_the_rest()
        unvisited, never_seen = store.queue.unvisited()
        followed_all = self._seeds.are_spent and not (self._is_quick or is_stopped or self._schedule.is_surveying)
        warnings = [*self._seeds.problems, *budget.warnings(never_seen)]
        if renderer.missing:
            warnings.append(f"Pages with scripts were not checked for further links: {renderer.missing}")
        return Night(
            self._settings,
            self._options,
            store,
            self._scope,
            started_at=budget.started_at,
            began=budget.began,
            time=int(time.time()),
            clock_error=self._fetcher.clock.correction(store.get("last_run", {}).get("at", 0)),
            clock_lag=self._visitor.classifier.clock_lag,
            is_quick=self._is_quick,
            resumed=self._resumes,
            stopped=is_stopped,
            met_all=followed_all and not unvisited,
            knows_links=followed_all and not (never_seen if self._schedule.plan is Plan.LIMITED else unvisited),
            may_request=bool(budget.left) and not (budget.is_late or is_stopped),
            rendered=renderer.rendered,
            seeds=self._seeds.read,
            secure_homes=self._follower.secure_homes,
            error_pages=self._visitor.classifier.error_pages,
            put_off=put_off,
            warnings=warnings,
        )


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
        settings, hooks = self.settings, self.hooks
        with closing(Fetcher(settings, starts, hooks.downloader, stop)) as fetcher:
            clean = Rewriter(settings, fetcher.public)
            starts = [clean(url) or url for url in starts]
            scope = Scope(settings, starts)
            trips = RoundTrips(fetcher, Rewriter(settings, fetcher.public, hooks.url_policy), scope)
            with opened_store(settings, starts[0], options) as store:
                files = prepare_run(settings, options, store, trips)
                settings = settings.following(store.get("extensions", ()))
                visitor = new_visitor(settings, options, hooks, trips, store.clock_lag())
                audit = Audit(store, scope, visitor, options.audit) if options.audit else None
                crawl = _Crawl(settings, options, store, visitor, hooks.scheduler)
                with closing(crawl.run(audit)) as steps:
                    for done in steps:
                        if done and (self.on_page or log.isEnabledFor(logging.INFO)):
                            self._tell(records(store, done))
                        progress = crawl.progress()
                        if console:
                            console.progress(*progress)
                stats, error = finish_run(crawl.end(), files, visitor, audit)
                if console:
                    console.summary(stats, [] if error else audit_lines(store, stats))
                for warning in stats.warnings:
                    log.warning("%s", warning)
                if error:
                    raise error
                return Result([] if console else records(store), stats)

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
            return _fail(error, console, arguments)
        except OSError as error:
            cause = f"{error.strerror or error}: {error.filename or 'check the disk and its permissions'}"
            return _fail(SitechartError(cause), console, arguments)
        except KeyboardInterrupt:
            cause = "interrupted; the sitemap is whole, and a run in the next hours goes on from here"
            # A worker may be in a DNS look-up or a TLS handshake, which nothing can interrupt.
            os._exit(_fail(SitechartError(cause), console, arguments))
    return 0


def _fail(error: SitechartError, console: Console, arguments: Namespace) -> int:
    console.fail(error)
    if not (error.is_reported or arguments.explain or arguments.dry_run or arguments.audit):
        note_failure(data_folder(arguments), str(error))
    return error.exit_code


if __name__ == "__main__":
    sys.exit(main())
elif __name__ == "crawler":  # so that its classes are the package's own, not copies of them
    sys.modules[__name__] = import_module("sitechart.crawler")

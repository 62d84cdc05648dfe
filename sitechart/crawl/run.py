"""One run's parts, put together."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from sitechart.browser.renderer import Renderer
from sitechart.core.files import make_folder
from sitechart.core.hooks import Hooks
from sitechart.core.options import Options
from sitechart.core.records import Page, Request
from sitechart.crawl.admission import Admission
from sitechart.crawl.bounces import Bounces
from sitechart.crawl.budget import Budget
from sitechart.crawl.dispatch import Workers
from sitechart.crawl.following import LinkFollower
from sitechart.crawl.forecast import Forecast
from sitechart.crawl.frontier import Frontier
from sitechart.crawl.learning import Learner
from sitechart.crawl.page_kinds import PageKinds
from sitechart.crawl.redirects import RoundTrips
from sitechart.crawl.render_policy import RenderPolicy
from sitechart.crawl.responses import ResponseClassifier
from sitechart.crawl.rewriting import Sessions, rewriter
from sitechart.crawl.schedule import Plan, Schedule
from sitechart.crawl.scope import Scope
from sitechart.crawl.screen import Screen
from sitechart.crawl.seeds import Seeds
from sitechart.crawl.trials import Trials
from sitechart.crawl.visitor import Visitor
from sitechart.fetcher import Fetcher
from sitechart.parser import Parser
from sitechart.settings import Settings
from sitechart.store.lifecycle import open_store
from sitechart.store.location import Location
from sitechart.store.lock import locked


class Run:
    """Opened in two steps, since the ledger must be brought up to the files on disk in between."""

    def __init__(
        self, settings: Settings, starts: Sequence[str], options: Options, hooks: Hooks, stop: threading.Event
    ) -> None:
        self.settings, self.options, self.stop = settings, options, stop
        self.started_at, self.began = int(time.time()), time.monotonic()
        self._hooks, self._sessions = hooks, Sessions()
        self.fetcher = Fetcher(settings, starts, hooks.downloader, stop)
        self.rewrite = rewriter(settings, self.fetcher.public, self._sessions, hooks.url_policy)
        clean = rewriter(settings, self.fetcher.public, self._sessions)
        self.starts = list(dict.fromkeys(clean(url) or url for url in starts))
        self.scope = Scope(settings, self.starts)
        self.report_folder = settings.data.dir / options.reports_apart

    @contextmanager
    def opened(self) -> Iterator[None]:
        """With the folders, the lock and the store."""
        settings, options = self.settings, self.options
        with closing(self.fetcher), ExitStack() as stack:
            if options.writes:
                make_folder(settings.data.dir, 0o700, "data.dir")
                stack.enter_context(locked(settings.data.dir, options.quick))
                make_folder(settings.sitemap.path.parent, 0o755, "sitemap.path")
            elif options.reports_apart:
                make_folder(settings.data.dir, 0o700, "data.dir")
                make_folder(self.report_folder, 0o700, "data.dir")
            if options.remembers:
                self.store = stack.enter_context(Location(settings, self.starts[0]).open(options.writes))
            else:
                self.store = stack.enter_context(open_store())
            yield

    @contextmanager
    def crawling(self) -> Iterator[None]:
        """With the parts that find and visit URLs."""
        settings, options, store = self.settings, self.options, self.store
        self.schedule = Schedule(settings, store, self.starts, options.quick)
        is_quick = self.schedule.plan is Plan.QUICK
        self.resumed = store.begin(settings.parse_key, options.fresh, tidies=not is_quick)
        self.budget = Budget(settings.crawl, self.began, minds_refusals=not (options.force or store.ledger.has_pages()))
        self.forecast = Forecast(settings, self.fetcher.pace(self.starts[0]), self.began, not store.ledger.has_pages())
        self.seeds = Seeds(settings, store, self.fetcher, self.rewrite, self.starts[0], is_quick)
        self.render_policy = RenderPolicy(settings.browser, store, sees_all=self.schedule.plan is Plan.FULL)
        self.visitor = visitor = self._new_visitor()
        self.workers = Workers(settings, visitor, self.fetcher)
        trials = Trials(self._sessions, visitor, settings.secrets.has_credentials)
        kinds = PageKinds(store, self.scope, self.rewrite, save=lambda: self.frontier.save_visits())
        self.learner = Learner(store, self.scope, kinds, is_full=self.schedule.plan is Plan.FULL)
        admission = Admission(
            store, self.scope, trials, self.schedule, self.learner, settings.crawl.max_queue, self._hooks.scheduler
        )
        self.frontier: Frontier = Frontier(store, admission, self.resumed)
        self.follower = LinkFollower(store, self.frontier, self.scope, self.learner, visitor)
        self.screen = Screen(self.frontier, self.follower, self.learner, self.scope)
        self.bounces = Bounces(store.stage, self.frontier)
        with closing(self.render_policy.spool), closing(self.renderer), closing(self.workers):
            yield
        self.learner.conclude()
        store.set("error_pages", sorted(self.classifier.error_pages))

    def look_again(self, url: str) -> Page | None:
        """A second reading of a page as the public gets it, if the budget allows."""
        if self.budget.is_late or not self.budget.has_requests or self.stop.is_set():
            return None
        return self.visitor.look_at(Request(url, html_only=True, anonymous=not self.settings.sitemap.list_private)).page

    def _new_visitor(self) -> Visitor:
        settings, hooks = self.settings, self._hooks
        parser = Parser(settings, self.rewrite, hooks.processor)
        self.renderer = Renderer(settings, self.scope.__contains__, self.fetcher, parser, self.rewrite)
        self.renderer.is_quick = self.schedule.plan is Plan.QUICK
        self.classifier = ResponseClassifier(settings, parser, self.rewrite, trusts_damage=self.options.force)
        # What a hook would do with a page cannot be remembered, so with one each page is read anew.
        revalidates = not (self.options.fresh or hooks.read_pages)
        return Visitor(RoundTrips(self.fetcher, self.rewrite, self.scope), self.classifier, self.renderer, revalidates)

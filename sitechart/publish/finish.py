"""All that follows the crawl: judge it, publish it if it is fit, report on it, and tell whoever should know."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from sitechart.core.errors import SitechartError
from sitechart.core.records import Fetch
from sitechart.crawl.scope import Scope
from sitechart.listing.audience import Audience
from sitechart.listing.verdicts import Listing
from sitechart.publish.carrying import carry_over
from sitechart.publish.entries import entries
from sitechart.publish.indexnow import post_to_outbox, send_outbox
from sitechart.publish.on_change import run_on_change
from sitechart.publish.swap import Publisher, ReadSitemap, WriteSitemaps
from sitechart.publish.walls import check_for_walls
from sitechart.reports.jsonl import write_jsonl
from sitechart.reports.stats import Stats
from sitechart.reports.summary import write_reports
from sitechart.reports.warnings import check_publishable, sum_up, warn_about_base_url
from sitechart.settings import Settings
from sitechart.store.state import Phase, State
from sitechart.store.workspace import Options


@dataclass(frozen=True)
class Ending:
    settings: Settings
    options: Options
    state: State
    stats: Stats
    scope: Scope
    rewrite: Callable[[str], str]
    fetch: Fetch
    read: ReadSitemap
    write: WriteSitemaps
    began: float  # by the monotonic clock

    def conclude(self, is_paused: bool) -> None:
        """A crawl that `is_paused` is published as far as it got, and the next run goes on with it."""
        state, stats = self.state, self.stats
        state.db.commit()
        refusal = None
        try:
            self._judge_and_publish()
        except SitechartError as error:
            refusal = error
        except OSError as error:
            refusal = SitechartError(
                f"cannot write {error.filename or stats.sitemap}: {error.strerror};"
                " free some space, or check sitemap.path"
            )
        if refusal:
            stats.outcome, stats.error = "withheld", str(refusal)
        is_published = stats.outcome in ("published", "unchanged")
        if not is_paused:
            state.set("phase", Phase.PUBLISHED if is_published else Phase.WITHHELD)
        elif is_published:
            state.set("partly_published", True)
            state.db.execute("UPDATE visits SET changed = 0 WHERE changed")
        state.db.commit()
        self._report(notifies=is_published)
        if refusal:
            raise refusal
        if is_published and state.get("on_change_due"):
            if self.settings.sitemap.on_change:
                run_on_change(self.settings)
            state.set("on_change_due", False)
            state.db.commit()

    def _judge_and_publish(self) -> None:
        settings, options, state, stats = self.settings, self.options, self.state, self.stats
        publisher = Publisher(settings, state, stats)
        if options.remembers:
            publisher.read_published(self.read, self.scope, self.rewrite)
            if not stats.complete:
                carry_over(state, self.scope)
        listing = Listing(state, stats.start_urls[0], audience := Audience(settings, state))
        listing.decide()
        sum_up(state, listing, stats)
        state.db.execute("DELETE FROM changes")
        if stats.outcome == "stopped":
            return
        if not options.force:
            check_for_walls(state, stats, is_first=not state.value("SELECT 1 FROM memory"))
        check_publishable(state, stats, audience)
        warn_about_base_url(settings, state, stats)
        if not options.remembers:
            return
        publisher.compare()
        if not options.force:
            publisher.guard_against_shrinking()
        if options.dry_run:
            stats.outcome = "dry run"
        else:
            publisher.publish(self.write, entries(state, settings.sitemap, listing.home, audience), self._note_change)

    def _note_change(self) -> None:
        """Stored before the files change, so that no kill can lose it."""
        self.state.set("on_change_due", True)
        if self.settings.secrets.indexnow_key:
            post_to_outbox(self.state)

    def _report(self, notifies: bool) -> None:
        settings, state, stats = self.settings, self.state, self.stats
        if notifies and (key := settings.secrets.indexnow_key):
            post_to_outbox(state)  # without lastmod, a modified page changes no file
            if problem := send_outbox(state, self.fetch, settings.sitemap.indexnow_endpoint, key):
                stats.warnings.append(problem)
        stats.seconds = round(time.monotonic() - self.began, 2)
        if self.options.jsonl:
            write_jsonl(state, self.options.jsonl)
        if self.options.writes:
            write_reports(state, stats, settings.data.dir)
        state.db.commit()

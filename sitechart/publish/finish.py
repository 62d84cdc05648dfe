"""All that follows the crawl: judge it, publish it if it is fit, report on it, and tell whoever should know."""

import time
from dataclasses import replace
from itertools import islice

from sitechart.core.dates import write_date
from sitechart.core.errors import SitechartError
from sitechart.core.options import Options
from sitechart.crawl.list_ends import choose_list_ends
from sitechart.crawl.night import Night
from sitechart.crawl.redirects import RoundTrips
from sitechart.crawl.schedule import failing_folders
from sitechart.crawl.visitor import Visitor
from sitechart.fetcher import Fetcher
from sitechart.listing.dates import date_pages
from sitechart.listing.verdicts import Listing, judge
from sitechart.publish import gate
from sitechart.publish.entries import entries
from sitechart.publish.indexnow import send_outbox
from sitechart.publish.on_change import run_on_change
from sitechart.publish.swap import PublishedFiles
from sitechart.publish.walls import check_for_walls
from sitechart.reports.audit import Audit
from sitechart.reports.counts import sum_up
from sitechart.reports.faults import audit_faults, strict_faults
from sitechart.reports.jsonl import write_jsonl
from sitechart.reports.rotation import Rotation
from sitechart.reports.stats import Stats
from sitechart.reports.summary import write_reports
from sitechart.reports.unusual import Unusual
from sitechart.reports.verdict import note_failure, note_start
from sitechart.settings import Settings
from sitechart.store.lifecycle import Phase, Store

_CHANGES_SHOWN = 1000


def prepare_run(settings: Settings, options: Options, store: Store, trips: RoundTrips) -> PublishedFiles:
    """Before the crawl: bring the ledger up to the files on disk."""
    files = PublishedFiles(settings, store)
    if options.writes and not options.quick:
        note_start(settings.data.dir)
    if options.remembers:
        unread = files.tell_ledger(trips)
        if not options.force:
            gate.check_readable(settings, unread)
            gate.check_owner(settings, store, trips.scope)
    return files


def finish_run(
    night: Night, files: PublishedFiles, visitor: Visitor, audit: Audit | None
) -> tuple[Stats, SitechartError | None]:
    """The stats, and the error to end with once they have been shown."""
    store, listing = night.store, judge(night)
    date_pages(night, visitor.trips.rewrite)
    publication = _Publication(night, listing, files, sum_up(night, listing))
    error = None
    try:
        publication.attempt(audit)
    except SitechartError as refusal:
        error = refusal
    except OSError as failure:
        path = failure.filename or night.settings.sitemap.path
        error = SitechartError(f"cannot write {path}: {failure.strerror}; free some space, or check sitemap.path")
    stats = publication.stats
    if error:
        store.end(Phase.WITHHELD)
        stats = replace(stats, outcome="withheld", error=str(error))
    is_published = stats.outcome in ("published", "unchanged")
    stats = _report(night, _notify(night, visitor.trips.fetcher, stats) if is_published else stats)
    error = error or (_run_command(night) if is_published else None)
    error = error or (audit_faults(store, stats) if audit else None)
    error = error or (strict_faults(store, stats) if night.options.strict else None)
    if error:
        error.is_reported = True
    return stats, error


class _Publication:
    """`stats` holds what is known so far, for when a step refuses."""

    def __init__(self, night: Night, listing: Listing, files: PublishedFiles, stats: Stats) -> None:
        self._night, self._store, self._listing, self._files, self.stats = night, night.store, listing, files, stats

    def attempt(self, audit: Audit | None) -> None:
        night, store = self._night, self._store
        if night.stopped:
            store.end(Phase.STOPPED)
            self._learn(outcome="stopped")
            return
        if not night.options.force:
            check_for_walls(store, self.stats)
        self._warn(gate.check_starts(self._night, self.stats, self._listing.audience))
        if audit:
            found = audit.conclude(self._night, self._listing.audience)
            self._learn(outcome="audited", audited=str(night.options.audit), audit=found)
        if not night.options.remembers:
            return
        with store.trying():
            self._enter_ledger()
            if night.options.dry_run:
                self._learn(outcome="dry run")
            else:
                self._swap_files()

    def _enter_ledger(self) -> None:
        night, ledger, findings = self._night, self._store.ledger, self._store.findings
        published = ledger.count_published()
        ledger.merge_stage(night.steady_time, night.knows_links)
        if not night.is_quick:
            ledger.apply_rules(night.scope.reason_against)
        ledger.note_changes()
        counts = findings.count_changes()
        shown = {
            kind: list(islice(findings.changes(kind), _CHANGES_SHOWN)) for kind in ("added", "removed", "modified")
        }
        self._learn(listed=ledger.count_listed(), changes=shown, **{kind: counts[kind] for kind in shown})
        self._warn(Unusual(night, published).warnings())
        if self._files.loses_news:
            self._warn(
                ["The sitemap that is replaced has news entries; to go on listing them, set sitemap.news = true"]
            )
        if not (night.met_all or self.stats.quick):
            rotation = Rotation(night, self.stats.requested)
            self._learn(oldest_check=write_date(rotation.oldest), notes=[*self.stats.notes, *rotation.notes()])
            self._warn(rotation.warnings())
        if not night.options.force:
            gate.check_shrinking(night, published)

    def _swap_files(self) -> None:
        night, store = self._night, self._store
        is_idle = self.stats.quick and not any(self.stats.changes.values()) and not night.settings.sitemap.news
        if is_idle and self._files.are_as_left:  # writing a large sitemap only to compare it would take most of the run
            self._remember()
            store.end(Phase.PUBLISHED)
            self._learn(outcome="unchanged")
            return
        listed = entries(store, night.settings.sitemap, self._listing.home, self._listing.audience, night.true_time)
        with self._files.staged(listed) as changed:
            self._remember()
            if changed:
                store.set("on_change_due", True)
            store.end(Phase.PUBLISHED)  # before the files change, so that no kill can lose what is owed
        store.checkpoint()
        self._learn(outcome="published" if changed else "unchanged", files_written=changed)

    def _remember(self) -> None:
        night, store = self._night, self._store
        store.ledger.mark_published(night.time)
        store.set("seeds", night.seeds if self.stats.quick or night.knows_links else {})
        if night.settings.secrets.indexnow_key:
            store.outbox.post_changes(night.time)
        if night.knows_links:
            store.ledger.forget_old(night.true_time)
            store.set("complete_under", night.settings.reach_key(night.starts))
        store.set("to_retry", store.findings.broken_new_pages(night.is_quick))
        if not night.is_quick:
            store.learn("list_ends", choose_list_ends(store))
            effort = {"requested": self.stats.requested, "seconds": time.monotonic() - night.began}
            store.set("last_run", effort | {"complete": night.met_all, "at": night.true_time})
            if night.met_all:
                store.set("check_ages", [])
            store.set("failing_folders", [] if night.met_all else failing_folders(store))

    def _learn(self, **facts: object) -> None:
        self.stats = replace(self.stats, **facts)  # type: ignore[arg-type]

    def _warn(self, warnings: list[str]) -> None:
        self._learn(warnings=[*self.stats.warnings, *warnings])


def _notify(night: Night, fetcher: Fetcher, stats: Stats) -> Stats:
    key = night.settings.secrets.indexnow_key
    problem = key and send_outbox(night.store, fetcher, night.settings.sitemap.indexnow_endpoint, key)
    return replace(stats, warnings=[*stats.warnings, problem]) if problem else stats


def _report(night: Night, stats: Stats) -> Stats:
    stats = replace(stats, seconds=round(time.monotonic() - night.began, 2))
    folder = night.settings.data.dir / night.options.reports_apart
    if night.options.jsonl:
        write_jsonl(night.store, night.options.jsonl)
    if night.options.reports_apart and not stats.quick:
        stats = replace(stats, report=str(folder / "report.html"))
    if night.options.writes or stats.report:
        write_reports(night.settings, night.store, stats, folder)
    night.store.checkpoint()
    return stats


def _run_command(night: Night) -> SitechartError | None:
    if not night.store.get("on_change_due"):
        return None
    try:
        if night.settings.sitemap.on_change:
            run_on_change(night.settings)
    except SitechartError as error:
        note_failure(night.settings.data.dir, str(error), is_published=True)
        return error
    night.store.set("on_change_due", False)
    night.store.checkpoint()
    return None

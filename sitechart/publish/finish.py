"""All that follows the crawl: judge it, publish it if it is fit, report on it, and tell whoever should know."""

import time
from itertools import islice

from sitechart.core.errors import SitechartError
from sitechart.core.options import Options
from sitechart.crawl.list_ends import choose_list_ends
from sitechart.crawl.night import Night
from sitechart.crawl.redirects import RoundTrips
from sitechart.crawl.schedule import failing_folders
from sitechart.crawl.visitor import Visitor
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
from sitechart.reports.rotation import report_rotation
from sitechart.reports.stats import Stats
from sitechart.reports.summary import write_reports
from sitechart.reports.unusual import Unusual
from sitechart.reports.verdict import note_failure, note_start
from sitechart.settings import Settings
from sitechart.store.lifecycle import Phase, Store

_CHANGES, _CHANGES_SHOWN = ("added", "removed", "modified"), 1000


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
    stats, error = sum_up(night, listing), None
    try:
        _publish(night, listing, files, audit, stats)
    except SitechartError as refusal:
        error = refusal
    except OSError as failure:
        path = failure.filename or night.settings.sitemap.path
        error = SitechartError(f"cannot write {path}: {failure.strerror}; free some space, or check sitemap.path")
    if error:
        store.end(Phase.WITHHELD)
        stats.outcome, stats.error = "withheld", str(error)
    if stats.is_published and (key := night.settings.secrets.indexnow_key):
        stats.warnings += send_outbox(store, visitor.trips.fetcher, night.settings.sitemap.indexnow_endpoint, key)
    _report(night, stats)
    if stats.is_published:
        error = _run_command(night)
    error = error or audit_faults(store, stats)
    if night.options.strict:
        error = error or strict_faults(store, stats)
    if error:
        error.is_reported = True
    return stats, error


def _publish(night: Night, listing: Listing, files: PublishedFiles, audit: Audit | None, stats: Stats) -> None:
    """Each step adds to `stats`, which so tell of all that was known if one refuses."""
    store = night.store
    if night.stopped:
        store.end(Phase.STOPPED)
        stats.outcome = "stopped"
        return
    if not night.options.force:
        check_for_walls(store, stats)
    stats.warnings += gate.check_starts(night, stats, listing.audience)
    if audit:
        stats.audit = audit.conclude(night, listing.audience)
        stats.outcome, stats.audited = "audited", str(night.options.audit)
    if not night.options.remembers:
        return
    with store.trying():
        _enter_ledger(night, stats, files.loses_news)
        if night.options.dry_run:
            stats.outcome = "dry run"
            return
        is_idle = night.is_quick and not any(stats.changes.values()) and not night.settings.sitemap.news
        if is_idle and files.are_as_left:  # writing a large sitemap only to compare it would take most of the run
            _remember(night, stats, [])
        else:
            listed = entries(store, night.settings.sitemap, listing.home, listing.audience, night.true_time)
            with files.staged(listed) as changed:
                _remember(night, stats, changed)  # before the files change, so that no kill can lose what is owed
            store.checkpoint()
            stats.files_written = changed
        stats.outcome = "published" if stats.files_written else "unchanged"


def _enter_ledger(night: Night, stats: Stats, loses_news: bool) -> None:
    ledger, findings = night.store.ledger, night.store.findings
    published = ledger.count_published()
    ledger.merge_stage(night.steady_time, night.knows_links)
    if not night.is_quick:
        ledger.apply_rules(night.scope.reason_against)
    ledger.note_changes()
    stats.listed, counts = ledger.count_listed(), findings.count_changes()
    stats.changes = {kind: list(islice(findings.changes(kind), _CHANGES_SHOWN)) for kind in _CHANGES}
    stats.added, stats.removed, stats.modified = (counts[kind] for kind in _CHANGES)
    stats.warnings += Unusual(night, published).warnings()
    if loses_news:
        stats.warnings.append(
            "The sitemap that is replaced has news entries; to go on listing them, set sitemap.news = true"
        )
    if not (night.met_all or night.is_quick):
        report_rotation(night, stats)
    if not night.options.force:
        gate.check_shrinking(night, published)


def _remember(night: Night, stats: Stats, changed_files: list[str]) -> None:
    store = night.store
    store.ledger.mark_published(night.time)
    store.set("seeds", night.seeds if night.is_quick or night.knows_links else {})
    if changed_files:
        store.set("on_change_due", True)
    if night.settings.secrets.indexnow_key:
        store.outbox.post_changes(night.time)
    if night.knows_links:
        store.ledger.forget_old(night.true_time)
        store.set("complete_under", night.settings.reach_key(night.starts))
    store.set("to_retry", store.findings.broken_new_pages(night.is_quick))
    if not night.is_quick:
        store.learn("list_ends", choose_list_ends(store))
        effort = {"requested": stats.requested, "seconds": time.monotonic() - night.began}
        store.set("last_run", effort | {"complete": night.met_all, "at": night.true_time})
        if night.met_all:
            store.set("check_ages", [])
        store.set("failing_folders", [] if night.met_all else failing_folders(store))
    store.end(Phase.PUBLISHED)


def _report(night: Night, stats: Stats) -> None:
    stats.seconds = round(time.monotonic() - night.began, 2)
    folder = night.settings.data.dir / night.options.reports_apart
    if night.options.jsonl:
        write_jsonl(night.store, night.options.jsonl)
    if night.options.reports_apart and not stats.quick:
        stats.report = str(folder / "report.html")
    if night.options.writes or stats.report:
        write_reports(night.settings, night.store, stats, folder)
    night.store.checkpoint()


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

"""All that follows the crawl: judge it, publish it if it is fit, report on it, and tell whoever should know."""

import time
from dataclasses import replace
from itertools import islice

from sitechart.core.dates import write_date
from sitechart.core.errors import SitechartError
from sitechart.core.records import Discovery
from sitechart.crawl.run import Run
from sitechart.crawl.schedule import Plan, failing_folders
from sitechart.listing.changes import Changes
from sitechart.listing.dates import Dates
from sitechart.listing.night import Night
from sitechart.listing.verdicts import Listing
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
from sitechart.store.lifecycle import Phase

_CHANGES_SHOWN = 1000


def prepare_run(run: Run) -> PublishedFiles:
    """Before the crawl: bring the ledger up to the files on disk."""
    files = PublishedFiles(run.settings, run.store)
    if run.options.remembers:
        files.tell_ledger(run.rewrite)
        if not run.options.force:
            gate.check_owner(run.settings, run.store, run.scope)
    return files


def finish_run(run: Run, files: PublishedFiles, audit: Audit | None) -> tuple[Stats, SitechartError | None]:
    """The stats, and the error to end with once they have been shown."""
    publication = _Publication(run, files)
    error = None
    try:
        publication.attempt(audit)
    except SitechartError as refusal:
        error = refusal
    except OSError as failure:
        path = failure.filename or run.settings.sitemap.path
        error = SitechartError(f"cannot write {path}: {failure.strerror}; free some space, or check sitemap.path")
    stats = publication.stats
    if error:
        run.store.end(Phase.WITHHELD)
        stats = replace(stats, outcome="withheld", error=str(error))
    is_published = stats.outcome in ("published", "unchanged")
    stats = _report(run, _notify(run, stats) if is_published else stats)
    error = error or (_run_command(run) if is_published else None)
    error = error or (audit_faults(run.store, stats) if audit else None)
    return stats, error or (strict_faults(run.store, stats) if run.options.strict else None)


class _Publication:
    """`stats` holds what is known so far, for when a step refuses."""

    def __init__(self, run: Run, files: PublishedFiles) -> None:
        self._run, self._store, self._files = run, run.store, files
        run.store.set("robots", run.store.get("robots", {}) | run.fetcher.robots.texts())
        self._night = _night(run)
        self._listing = Listing(self._night)
        self._listing.decide()
        Dates(self._night, Changes(self._night, run.rewrite, run.look_again)).decide()
        self.stats = sum_up(run, self._night, self._listing)

    def attempt(self, audit: Audit | None) -> None:
        run, store = self._run, self._store
        if run.stop.is_set():
            store.end(Phase.STOPPED)
            self._learn(outcome="stopped")
            return
        if not run.options.force:
            check_for_walls(store, self.stats)
        self._warn(gate.check_starts(self._night, self.stats, self._listing.audience))
        if audit:
            found = audit.conclude(self._night, self._listing.audience)
            self._learn(outcome="audited", audited=str(run.options.audit), audit=found)
        if not run.options.remembers:
            return
        with store.trying():
            self._enter_ledger()
            if run.options.dry_run:
                self._learn(outcome="dry run")
            else:
                self._swap_files()

    def _enter_ledger(self) -> None:
        run, night, ledger, findings = self._run, self._night, self._store.ledger, self._store.findings
        published = ledger.count_published()
        ledger.merge_stage(night.time, night.knows_links)
        if run.schedule.plan is not Plan.QUICK:
            ledger.apply_rules(lambda url: (run.scope.refusal(Discovery(url)) or ("",))[0])
        ledger.note_changes()
        counts = findings.count_changes()
        shown = {
            kind: list(islice(findings.changes(kind), _CHANGES_SHOWN)) for kind in ("added", "removed", "modified")
        }
        self._learn(listed=ledger.count_listed(), changes=shown, **{kind: counts[kind] for kind in shown})
        self._warn(Unusual(night, published).warnings())
        if not (night.met_all or self.stats.quick):
            rotation = Rotation(night, self.stats.requested)
            self._learn(oldest_check=write_date(rotation.oldest), notes=[*self.stats.notes, *rotation.notes()])
            self._warn(rotation.warnings())
        if not run.options.force:
            gate.check_shrinking(night, published)

    def _swap_files(self) -> None:
        run, night, store = self._run, self._night, self._store
        is_idle = self.stats.quick and not any(self.stats.changes.values()) and not run.settings.sitemap.news
        if is_idle and self._files.are_as_left:  # writing a large sitemap only to compare it would take most of the run
            self._remember()
            store.end(Phase.PUBLISHED)
            self._learn(outcome="unchanged")
            return
        listed = entries(store, run.settings.sitemap, self._listing.home, self._listing.audience, night.true_time)
        with self._files.staged(listed) as changed:
            self._remember()
            if changed:
                store.set("on_change_due", True)
            store.end(Phase.PUBLISHED)  # before the files change, so that no kill can lose what is owed
        store.checkpoint()
        self._learn(outcome="published" if changed else "unchanged", files_written=changed)

    def _remember(self) -> None:
        run, night, store = self._run, self._night, self._store
        store.ledger.mark_published(night.time)
        store.set("seeds", run.seeds.read if self.stats.quick or night.knows_links else {})
        run.schedule.list_ends.remember(knows_site=not self.stats.quick)
        if run.settings.secrets.indexnow_key:
            store.outbox.post_changes(night.time)
        if night.knows_links:
            store.ledger.forget_old(night.true_time)
            store.set("complete_under", run.settings.reach_key(run.starts))
        if run.schedule.plan is not Plan.QUICK:
            effort = {"requested": self.stats.requested, "seconds": time.monotonic() - run.began}
            store.set("last_run", effort | {"complete": night.met_all, "at": night.true_time})
            if night.met_all:
                store.set("check_ages", [])
            store.set("failing_folders", [] if night.met_all else failing_folders(store))

    def _learn(self, **facts: object) -> None:
        self.stats = replace(self.stats, **facts)  # type: ignore[arg-type]

    def _warn(self, warnings: list[str]) -> None:
        self._learn(warnings=[*self.stats.warnings, *warnings])


def _night(run: Run) -> Night:
    unvisited, never_seen = run.store.queue.unvisited()
    followed_all = run.seeds.are_spent and run.schedule.plan is not Plan.QUICK and not run.stop.is_set()
    has_stored_links = run.schedule.plan is Plan.LIMITED and not (never_seen or run.frontier.has_unfollowed)
    return Night(
        run.settings,
        run.store,
        run.starts,
        run.scope,
        run.options.force,
        met_all=followed_all and not unvisited,
        knows_links=followed_all and (not unvisited or has_stored_links),
        time=int(time.time()),
        clock_error=run.fetcher.clock.correction(run.store.get("last_run", {}).get("at", 0)),
    )


def _notify(run: Run, stats: Stats) -> Stats:
    key = run.settings.secrets.indexnow_key
    problem = key and send_outbox(run.store, run.fetcher, run.settings.sitemap.indexnow_endpoint, key)
    return replace(stats, warnings=[*stats.warnings, problem]) if problem else stats


def _report(run: Run, stats: Stats) -> Stats:
    stats = replace(stats, seconds=round(time.monotonic() - run.began, 2))
    if run.options.jsonl:
        write_jsonl(run.store, run.options.jsonl)
    if run.options.reports_apart and not stats.quick:
        stats = replace(stats, report=str(run.report_folder / "report.html"))
    if run.options.writes or stats.report:
        write_reports(run.store, stats, run.report_folder)
    run.store.checkpoint()
    return stats


def _run_command(run: Run) -> SitechartError | None:
    if not run.store.get("on_change_due"):
        return None
    try:
        if run.settings.sitemap.on_change:
            run_on_change(run.settings)
    except SitechartError as error:
        return error
    run.store.set("on_change_due", False)
    run.store.checkpoint()
    return None

"""Summing up a judged crawl."""

from sitechart.core.dates import write_date
from sitechart.core.reasons import Reason
from sitechart.crawl.run import Run
from sitechart.crawl.schedule import Plan
from sitechart.listing.night import Night
from sitechart.listing.verdicts import Listing
from sitechart.reports.patterns import learnt
from sitechart.reports.stats import Stats
from sitechart.reports.warnings import notes, warnings, why_only_one


def sum_up(run: Run, night: Night, listing: Listing) -> Stats:
    findings = night.store.findings
    left_out, flagged = dict(findings.left_out().most_common()), findings.flagged()
    requested, not_modified, downloaded_bytes = findings.traffic()
    listed = findings.count_listed()
    traps = sorted(listing.traps.by_family.values(), key=lambda trap: trap.first)
    return Stats(
        start_urls=run.starts,
        started_at=write_date(run.started_at),
        sitemap=str(run.settings.sitemap.path),
        complete=night.met_all,
        resumed=run.resumed,
        checked_for_orphans=night.knows_links and bool(run.seeds.read or night.store.ledger.has_pages()),
        listed=listed,
        requested=requested,
        rendered=run.renderer.rendered,
        not_modified=not_modified,
        downloaded_bytes=downloaded_bytes,
        robots_skipped=left_out.get(Reason.ROBOTS, 0),
        security_blocked=left_out.get(Reason.GUARD, 0),
        left_out=left_out,
        traps=[{"example": trap.first, "urls": trap.urls, "exclude": trap.exclude} for trap in traps],
        patterns=learnt(run.learner.patterns),
        quick=run.schedule.plan is Plan.QUICK,
        warnings=[*_about_the_run(run), *warnings(night, listing, flagged, left_out)],
        notes=[
            *notes(listing, flagged, night.store),
            *[why_only_one(night, left_out)] * (listed == 1 and night.met_all),
        ],
    )


def _about_the_run(run: Run) -> list[str]:
    said = list(run.seeds.problems)
    _, never_seen = run.store.queue.unvisited()
    if never_seen and (run.budget.is_late or not run.budget.has_requests):
        limit = "max_pages" if not run.budget.has_requests else "max_time"
        said.append(f"crawl.{limit} was reached with {never_seen:,} URLs never seen; the next run goes on")
    if run.renderer.missing:
        said.append(f"Pages with scripts were not checked for further links: {run.renderer.missing}")
    return said

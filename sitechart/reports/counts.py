"""Summing up a judged crawl."""

from sitechart.core.dates import write_date
from sitechart.core.reasons import Reason
from sitechart.crawl.night import Night
from sitechart.listing.verdicts import Listing
from sitechart.reports.patterns import put_off
from sitechart.reports.stats import Stats
from sitechart.reports.warnings import notes, warnings, why_only_one


def sum_up(night: Night, listing: Listing) -> Stats:
    findings = night.store.findings
    left_out, flagged = dict(findings.left_out().most_common()), findings.flagged()
    requested, not_modified, downloaded_bytes = findings.traffic()
    listed = findings.count_listed()
    patterns, ran_out = put_off(night)
    concerns = [*night.warnings, *ran_out, *warnings(night, listing, flagged, left_out)]
    if listed == 1 and night.met_all and night.settings.crawl.max_depth != 0:
        concerns.append(f"{why_only_one(night, left_out)} If the site has no more, set crawl.max_depth = 0")
    return Stats(
        start_urls=night.starts,
        started_at=write_date(night.started_at),
        sitemap=str(night.settings.sitemap.path),
        complete=night.met_all,
        resumed=night.resumed,
        checked_for_orphans=night.knows_links and bool(night.seeds or night.store.ledger.has_pages()),
        listed=listed,
        requested=requested,
        rendered=night.rendered,
        not_modified=not_modified,
        downloaded_bytes=downloaded_bytes,
        robots_skipped=left_out.get(Reason.ROBOTS, 0),
        security_blocked=left_out.get(Reason.GUARD, 0),
        left_out=left_out,
        patterns=patterns,
        quick=night.is_quick,
        warnings=concerns,
        notes=list(notes(listing, flagged)),
    )

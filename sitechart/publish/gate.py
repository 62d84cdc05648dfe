"""What must stop a crawl from being published. Each check raises, with the cause."""

from collections.abc import Collection

from sitechart.core.errors import GuardError, SitechartError
from sitechart.core.reasons import BROKEN, NO_PAGE, Reason, describe
from sitechart.core.text import counted
from sitechart.crawl.night import Night
from sitechart.crawl.scope import Scope
from sitechart.listing.audience import Audience
from sitechart.reports.stats import Stats
from sitechart.reports.unusual import is_too_many
from sitechart.reports.warnings import with_rule
from sitechart.settings import Settings
from sitechart.store.lifecycle import Store

_DEMO = "https://demo.example/"  # the bundled one, whose sitemap is there to be replaced


def check_readable(settings: Settings, unread_part: str) -> None:
    """Before the crawl: what is not known cannot be guarded."""
    if unread_part:
        raise SitechartError(
            f"{settings.sitemap.path} names a part that is not in its folder and could not be read: {unread_part}."
            " Name it in sitemap.also to keep it, or run again with --force to do without"
        )


def check_owner(settings: Settings, store: Store, scope: Scope) -> None:
    """Before the crawl: the sitemap on disk must not be another site's."""
    if any(url in scope or url.startswith(_DEMO) for url in store.ledger.published()):
        return
    if other := next(store.ledger.published(), None):
        raise SitechartError(
            f"{settings.sitemap.path} is the sitemap of another site ({other}). Give this one its own sitemap.path,"
            " or run again with --force to replace it"
        )


def check_starts(night: Night, stats: Stats, audience: Audience) -> list[str]:
    """Returns a warning for each start URL that failed, if not all did."""
    store = night.store
    failures: list[str] = []
    remarks: list[str] = []
    for url in night.starts:
        landing = store.stage.landing(url)
        subject = url if landing == url else f"{url} redirects to {landing}"
        visit = store.stage.visit(landing)
        verdict = (visit.reason, visit.detail) if visit and visit.is_down else store.findings.verdict(landing)
        if not store.queue.discovery(landing):
            failures.append(f"{subject}, which is outside the site; put that URL in crawl.start_urls")
        elif verdict and verdict[0] == Reason.GUARD:
            raise GuardError(f"{subject}: {describe(*verdict)}")
        elif verdict:
            has_failed = verdict[0] in BROKEN or not (visit and visit.page)
            (failures if has_failed else remarks).append(
                f"{subject}: {describe(*with_rule(landing, verdict, audience))}"
            )
    if len(failures) == len(night.starts):
        raise SitechartError("nothing could be crawled. " + ". ".join(failures))
    if not stats.listed:
        causes = [f"{counted(count, 'URL')}: {describe(reason)}" for reason, count in stats.left_out.items()]
        raise SitechartError("there is no page to list. " + ". ".join([*remarks, *causes[:3]]))
    return [f"A start URL failed. {failure}" for failure in failures]


def check_shrinking(night: Night, published: int) -> None:
    """For a run whose stage has entered the ledger. A page that has lost its last link counts as lost."""
    allowed, lost, no_pages, example = night.settings.sitemap.max_shrink, 0, 0, ""
    homes: Collection[str] = ()
    if night.is_quick:  # it has asked for a sample of the site, which must stand for the whole
        published = night.store.findings.count_published_requested()
        homes = {url for start in night.starts for url in night.store.stage.redirects_from(start)}
    for url, reason in night.store.findings.losses(night.steady_time):
        why = reason and describe(reason).partition(";")[0]  # without its cure
        if url in homes:
            raise SitechartError(f"the start page {url} would leave the sitemap ({why}); a full run will judge that")
        lost, no_pages, example = lost + 1, no_pages + (reason in NO_PAGE), example or f"{url} ({why})"
    views = f" {no_pages:,} are filters, searches or other views, which report.html shows." if no_pages else ""
    share = lost / max(published, 1)
    if is_too_many(lost, published, allowed):
        raise SitechartError(
            f"the sitemap would lose {lost:,} of its {counted(published, 'URL')} ({share:.0%}; see"
            f" sitemap.max_shrink), such as {example}.{views} If that is right, run again with --force"
        )

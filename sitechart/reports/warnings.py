"""Summing up a judged crawl: its counts, what its owner should know, and what must stop it from being published."""

from collections import Counter
from urllib.parse import quote

from sitechart.core import urls
from sitechart.core.errors import GuardError, SitechartError
from sitechart.core.reasons import BROKEN, Reason, describe
from sitechart.core.records import SHELL, FoundBy
from sitechart.core.text import counted
from sitechart.listing.audience import Audience
from sitechart.listing.traps import Trap
from sitechart.listing.verdicts import LISTED, Listing, count_listed_under
from sitechart.reports.stats import Stats
from sitechart.settings import Settings
from sitechart.store.state import Stage, State


def _rendering(field: str) -> str:
    return f"json_extract(nullif(rendering, ''), '$.{field}')"


# Each is a condition on a visit, what to quote from the first that meets it, and what to say of them all.
_WARNINGS = [
    ("failing_since AND links NOT NULL", "url || ': ' || detail", "failed, and kept from the last crawl"),
    ("reason = 'host_down'", "detail", "not requested, because the host had stopped answering"),
    ("reason = 'internal_error'", "url || ': ' || detail", "lost to an error in sitechart or in a hook"),
    (f"{_rendering('trouble')} != ''", f"url || ': ' || {_rendering('trouble')}", "not wholly rendered"),
    (f"{_rendering('capped')}", "url", "still giving links at browser.max_expansions"),
    (
        f"{_rendering('blocked')} != '[]' AND need = :shell",
        f"url || ' needs ' || {_rendering('blocked[0]')}",
        "kept from rendering by robots.txt, which stops search engines too",
    ),
]
_NOTES = [
    ("hash_routes", "url", "with links to #/ routes, which no sitemap can list; use history routing"),
    (
        "bad_canonical != ''",
        "url || ' names ' || bad_canonical",
        "with a canonical that is not one http(s) URL; ignored",
    ),
    ("need = :shell AND rendering = '' AND links NOT NULL", "url", "empty without JavaScript, and not rendered"),
    (
        f"{_rendering('blocked')} != '[]' AND need != :shell",
        f"url || ' asks for ' || {_rendering('blocked[0]')}",
        "rendered without something that robots.txt forbids",
    ),
]


def sum_up(state: State, listing: Listing, stats: Stats) -> None:
    _count(state, stats)
    _flag_pages(state, stats, listing.audience)
    _warn_about_robots(state, stats, listing.audience)
    for objection, count in listing.ignored_canonicals.items():
        stats.notes.append(
            f"{counted(count, 'canonical')} ignored, as {objection}: {listing.ignored_examples[objection]}"
        )
    for trap in sorted(listing.traps.by_family.values(), key=lambda trap: trap.first):
        _report_trap(state, stats, trap)
    for limit in Reason.MAX_DEPTH, Reason.MAX_QUEUE:
        if unvisited := stats.left_out.get(limit):
            stats.warnings.append(f"crawl.{limit} was reached, so {counted(unvisited, 'URL')} went unvisited")


def _report_trap(state: State, stats: Stats, trap: Trap) -> None:
    stats.traps.append({"example": trap.first, "urls": trap.urls, "exclude": trap.exclude})
    also = count_listed_under(state, trap.start)
    advice = f"exclude = ['{trap.exclude}']" + (f" (which also matches {counted(also, 'listed page')})" if also else "")
    stats.notes.append(f"A trap was cut at {counted(trap.urls, 'URL')} like {trap.first}; to skip it: {advice}")


def _count(state: State, stats: Stats) -> None:
    db = state.db
    reasons = Counter(dict(db.execute("SELECT reason, count(*) FROM left_out GROUP BY reason")))
    stats.listed = state.value("SELECT count(*) FROM visits") - reasons.total()
    refused = "SELECT note, count(*) FROM urls WHERE stage = ? AND NOT doubts & ? GROUP BY note"
    reasons.update(dict(db.execute(refused, (Stage.REFUSED, FoundBy.GUESS))))
    del reasons[Reason.WRONG_GUESS]
    stats.left_out = dict(reasons.most_common())
    stats.robots_skipped, stats.security_blocked = reasons[Reason.ROBOTS], reasons[Reason.GUARD]
    stats.requested = state.requests_made()
    stats.not_modified, stats.downloaded_bytes = db.execute(
        "SELECT count(*) FILTER (WHERE status = 304), ifnull(sum(size), 0) FROM visits WHERE NOT carried"
    ).fetchone()


def _flag_pages(state: State, stats: Stats, audience: Audience) -> None:
    """In one pass, since a pass over a million pages takes seconds."""
    checks = [(stats.warnings, *each) for each in _WARNINGS] + [(stats.notes, *each) for each in _NOTES]
    columns = ", ".join(
        f"count(*) FILTER (WHERE {test}), min({example}) FILTER (WHERE {test})" for _, test, example, _ in checks
    )
    query = f"SELECT {columns} FROM visits WHERE id NOT IN (SELECT id FROM left_out WHERE reason = 'wrong_guess')"
    found = state.db.execute(query, {"shell": SHELL}).fetchone()
    for (messages, _, _, what), count, example in zip(checks, found[::2], found[1::2], strict=True):
        if count:
            if "robots.txt" in what:
                example += "; " + audience.rule_against(example.rpartition(" ")[2], audience.us)
            messages.append(f"{counted(count, 'page')} {what} (such as {example})")


def fate(state: State, url: str, audience: Audience) -> tuple[str, str] | None:
    """Why a URL is not listed; None if it is, or if the crawl did not get to it."""
    row: tuple[str, str] | None = state.db.execute(
        "SELECT ifnull(l.reason, note), ifnull(l.detail, u.detail) FROM urls u LEFT JOIN left_out l USING (id)"
        " WHERE url = ? AND (l.id OR stage = ? AND u.id NOT IN (SELECT id FROM visits))",
        (url, Stage.REFUSED),
    ).fetchone()
    if row and (robot := {Reason.ROBOTS.value: audience.us, Reason.READER_ROBOTS.value: audience.reader}.get(row[0])):
        return row[0], audience.rule_against(url, robot)
    return row


def _warn_about_robots(state: State, stats: Stats, audience: Audience) -> None:
    """A page that is closed to all is meant to be. One that is closed to us alone is missing from the sitemap."""
    query = "SELECT url FROM left_out JOIN urls USING (id) WHERE reason = ? AND NOT doubts & ? ORDER BY url"
    closed = (url for (url,) in state.db.execute(query, (Reason.ROBOTS, FoundBy.GUESS)))
    if missed := [url for url in closed if audience.may_show(url)]:
        stats.warnings.append(
            f"robots.txt keeps {audience.us} from {counted(len(missed), 'URL')} that {audience.reader} may read,"
            f" such as {missed[0]} ({audience.rule_against(missed[0], audience.us)})"
        )


def warn_about_base_url(settings: Settings, state: State, stats: Stats) -> None:
    """By the protocol, a sitemap speaks only for its own folder, unless the site's robots.txt names it."""
    if not settings.sitemap.base_url:
        return
    folder = settings.sitemap.base_url.rstrip("/") + "/"
    address, home = folder + quote(settings.sitemap.path.name), urls.origin(state.landing(stats.start_urls[0]))
    query = f"SELECT count(*) FROM {LISTED} AND instr(url, ?) = 1 AND instr(url, ?) != 1"
    outside = state.value(query, home + "/", folder)
    if outside and address not in state.get("robots", {}).get(home, ""):
        stats.warnings.append(
            f"sitemap.base_url puts {counted(outside, 'URL')} outside the sitemap's folder, {folder}, where search"
            f' engines may ignore them. Serve it from the root, or add "Sitemap: {address}" to {home}/robots.txt'
        )


def check_publishable(state: State, stats: Stats, audience: Audience) -> None:
    """Raise, with the cause, if the start URLs failed or if there is nothing to list."""
    failures: list[str] = []
    remarks: list[str] = []
    for url in stats.start_urls:
        landing = state.landing(url)
        subject = url if landing == url else f"{url} redirects to {landing}"
        visit = state.visit(landing)
        verdict = (visit.reason, visit.detail) if visit and visit.is_down else fate(state, landing, audience)
        if not state.lead(landing):
            failures.append(f"{subject}, which is outside the site; put that URL in crawl.start_urls")
        elif verdict and verdict[0] == Reason.GUARD:
            raise GuardError(f"{subject}: {describe(*verdict)}")
        elif verdict:
            has_failed = verdict[0] in BROKEN or not (visit and visit.page)
            (failures if has_failed else remarks).append(f"{subject}: {describe(*verdict)}")
    if len(failures) == len(stats.start_urls):
        raise SitechartError("nothing could be crawled. " + ". ".join(failures))
    stats.warnings += [f"A start URL failed. {failure}" for failure in failures]
    if not stats.listed:
        causes = [f"{counted(count, 'URL')}: {describe(reason)}" for reason, count in stats.left_out.items()]
        raise SitechartError("there is no page to list. " + ". ".join([*remarks, *causes[:3]]))
    if stats.listed == 1 and stats.complete:
        stats.notes.append(_why_only_one(state, stats))


def _why_only_one(state: State, stats: Stats) -> str:
    if reason := next(iter(stats.left_out), None):
        return f"Only one page is listed. Of the others, the commonest fate is that {describe(reason)}"
    visit = state.visit(state.landing(stats.start_urls[0]))
    hosts = (
        Counter(urls.authority(link) for link in visit.page.links if link != visit.url)
        if visit and visit.page
        else None
    )
    if hosts:
        commonest = hosts.most_common()[0][0]
        return f"Only one page is listed: its links lead elsewhere, mostly to {commonest}; see crawl.allowed_hosts"
    return "Only one page is listed: it has no links to follow. Are they nofollow, or made by a script?"

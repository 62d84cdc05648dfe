"""`--explain URL`: what became of a URL in the stored crawl. No request is made."""

from collections.abc import Iterator

from sitechart.core import urls
from sitechart.core.dates import write_date
from sitechart.core.errors import SettingsError, SitechartError
from sitechart.core.reasons import Reason, describe
from sitechart.core.records import Discovery, FoundBy, Visit
from sitechart.core.text import counted
from sitechart.core.tokens import without_tokens
from sitechart.crawl.rewriting import Cleaner
from sitechart.crawl.scope import Scope
from sitechart.listing.audience import Audience
from sitechart.reports.warnings import fate
from sitechart.settings import Settings
from sitechart.store.state import Phase, State, open_state, state_path

_LONGEST_PATH = 1000


def explain(settings: Settings, written: str) -> list[str]:
    clean = Cleaner(settings)
    starts = [clean(url) for url in settings.crawl.start_urls]
    if not (url := urls.resolve(written, starts[0]) if written.startswith("/") else urls.typed(written)):
        raise SettingsError("--explain takes an http(s) URL, or a path such as /about")
    path = state_path(settings.data.dir, starts[0])
    if not path.is_file():
        raise SitechartError(f"there is no stored crawl of {starts[0]} in {settings.data.dir}; run a crawl first")
    with open_state(path, read_only=True) as state:
        if written.startswith("/"):
            url = urls.origin(state.landing(starts[0])) + url[len(urls.origin(url)) :]
        url = clean(url) or url
        twin = state.value("SELECT url FROM urls WHERE url = ?1 OR key = ?1 ORDER BY stage", urls.key(url))
        lead = state.lead(url) or state.lead(twin) or state.lead(without_tokens(url))
        url = lead.url if lead else url
        lines = _seen(settings, state, lead) if lead else _never_seen(settings, state, Scope(settings, starts), url)
        return [url, *(f"  {line}" for line in lines)]


def _seen(settings: Settings, state: State, lead: Discovery) -> Iterator[str]:
    visit, verdict = state.visit(lead.url), fate(state, lead.url, Audience(settings, state))
    if not state.get("judged"):
        yield "Undecided: the last crawl has not finished; run it again"
    elif verdict:
        yield f"Not listed ({verdict[0]}): {describe(*verdict)}"
    elif not visit:
        yield "Not listed: the crawl reached a limit before it got there"
    elif state.get("phase") == Phase.WITHHELD:
        yield "It belongs in the sitemap, but the last run's sitemap was withheld; see report.html"
    else:
        yield "Listed"
    if visit:
        yield from _visited(visit, is_listed=not verdict)
    yield from _way_there(state, lead)


def _visited(visit: Visit, is_listed: bool) -> Iterator[str]:
    if visit.status:
        yield f"Status: {visit.status}, at {write_date(visit.fetched_at)}"
    if visit.failing_since:
        cause = describe(visit.reason, visit.detail)
        yield f"Failing since {write_date(visit.failing_since)}, and kept as it was: {cause}"
    if not (page := visit.page):
        return
    if page.bad_canonical or (is_listed and page.canonical not in ("", visit.url)):
        yield f"Canonical: {page.bad_canonical or page.canonical}, which was ignored"
    if rendering := visit.rendering:
        gains = counted(len(rendering.gained_links), "link") + (" and its content" if rendering.gained_content else "")
        yield f"Rendered: yes ({rendering.why}); it gained {gains}" + (
            f"; {rendering.trouble}" if rendering.trouble else ""
        )
        yield from (f"robots.txt kept it from loading {url}" for url in rendering.blocked)
    else:
        yield f"Rendered: no ({page.need or 'it showed no need'})"
    yield f"lastmod: {write_date(visit.lastmod)}, from {visit.lastmod_source}"


def _way_there(state: State, lead: Discovery) -> Iterator[str]:
    if lead.depth is None:
        yield "Kept from an earlier crawl, because the last one was cut short"
        return
    steps = [lead]
    while (earlier := state.lead(steps[-1].found_on)) and earlier not in steps and len(steps) < _LONGEST_PATH:
        steps.append(earlier)
    yield (
        "Path from a seed sitemap:"
        if lead.doubts & FoundBy.SEEDED
        else f"Path, {counted(lead.depth, 'click')} from the start:"
    )
    for step in reversed(steps):
        yield f"  {step.url}{_how(state, step)}"


def _how(state: State, lead: Discovery) -> str:
    parent = state.visit(lead.found_on)
    if not parent or not parent.page:
        return " (by a redirect)" if parent else ""
    if parent.rendering and lead.url in parent.rendering.gained_links:
        return " (seen only after rendering)"
    if lead.url in (parent.page.refresh, parent.page.canonical):
        return " (by a redirect)" if lead.url == parent.page.refresh else " (as its canonical)"
    if lead.url in parent.page.links:
        return ""
    return " (guessed from its markup)" if lead.url in parent.page.guesses else " (the next page number)"


def _never_seen(settings: Settings, state: State, scope: Scope, url: str) -> Iterator[str]:
    if refusal := scope.refusal(Discovery(url, depth=1)):
        yield f"Not listed, and never seen. It would be refused ({refusal[0]}): {describe(*refusal)}"
    elif line := Audience(settings, state).rule_against(url, settings.robots[0]):
        yield f"Not listed, and never seen. It would be refused (robots): {describe(Reason.ROBOTS, line)}"
    else:
        yield "Not listed: nothing links to it from the pages that were crawled, unless with nofollow"
    rest = url[len(urls.origin(url)) :]
    for similar in (
        twin + ending for twin in urls.origin_twins(url) for ending in {rest, rest + "/", rest.rstrip("/") or "/"}
    ):
        if state.lead(similar):
            yield f"Did you mean {similar}?"

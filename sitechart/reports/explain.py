"""`--explain URL`: what became of a URL, by the last run or else by the ledger. No request is made."""

from collections.abc import Iterator

from sitechart.core import urls
from sitechart.core.dates import write_date
from sitechart.core.errors import SettingsError, SitechartError
from sitechart.core.reasons import NO_PAGE, Reason, describe
from sitechart.core.records import Discovery, FoundBy, Visit
from sitechart.core.text import counted
from sitechart.core.tokens import without_tokens
from sitechart.crawl.rewriting import Rewriter
from sitechart.crawl.scope import Scope
from sitechart.listing.audience import Audience
from sitechart.reports.patterns import exactly
from sitechart.reports.warnings import with_rule
from sitechart.settings import Settings
from sitechart.store.ledger import Standing
from sitechart.store.lifecycle import Phase, Store, open_store
from sitechart.store.location import Location

_LONGEST_PATH = 1000
_STEPS = {
    "more": "Pressed",
    "next": "Turned the page with",
    "open": "Opened",
    "scroll": "Scrolled",
    "wake": "Woke",
    "wait": "Waited for timers of",
    "cards": "Clicked the cards",
    "select": "Tried the options of",
}


def explain(settings: Settings, written: str) -> list[str]:
    clean = Rewriter(settings)
    starts = [clean(url) for url in settings.crawl.start_urls]
    if not (url := urls.resolve(written, starts[0]) if written.startswith("/") else urls.typed(written)):
        raise SettingsError("--explain takes an http(s) URL, or a path such as /about")
    if not (path := Location(settings, starts[0]).nearest()):
        raise SitechartError(f"there is no stored crawl of {starts[0]} in {settings.data.dir}; run a crawl first")
    with open_store(path, read_only=True) as store:
        if written.startswith("/"):
            url = urls.origin(store.stage.landing(starts[0])) + url[len(urls.origin(url)) :]
        return _Explanation(store, Scope(settings, starts), Audience(settings, store)).of(clean(url) or url)


class _Explanation:
    def __init__(self, store: Store, scope: Scope, audience: Audience) -> None:
        self._store, self._scope, self._audience = store, scope, audience

    def of(self, url: str) -> list[str]:
        found = self._way_to(url) or self._way_to(self._store.queue.spelt_as(url)) or self._way_to(without_tokens(url))
        lines = self._seen(found) if found else self._never_seen(url)
        return [found.url if found else url, *(f"  {line}" for line in lines)]

    def _way_to(self, url: str) -> Discovery | None:
        return self._store.queue.discovery(url) or self._store.ledger.discovery(url)

    def _seen(self, found: Discovery) -> Iterator[str]:
        standing, visit = self._store.ledger.standing(found.url), self._store.visit(found.url)
        yield (verdict := self._verdict(found.url, standing))
        if any(f"({reason})" in verdict for reason in {*NO_PAGE, Reason.PUT_OFF}):
            yield f"To list it all the same, add '{exactly(found.url)}' to crawl.keep"
        if visit:
            yield from _visited(visit, is_listed=verdict == "Listed")
        if standing and standing.unlinked_since:
            yield f"An orphan: nothing has linked to it since {write_date(standing.unlinked_since)}"
        if standing and standing.lastmod:
            yield f"lastmod: {write_date(standing.lastmod)}, from {standing.lastmod_source}"
        elif standing and standing.listed:
            yield "lastmod: none, since nothing tells when it last changed"
        if standing and standing.new_text:
            yield f'New at its last change: "{standing.new_text}"'
        yield from self._path(found)

    def _verdict(self, url: str, standing: Standing | None) -> str:
        store = self._store
        if store.phase in (Phase.CRAWLING, Phase.STOPPED) and not standing:
            return "Undecided: the last crawl has not finished; run it again"
        verdict = store.findings.verdict(url)
        is_withheld = store.stage.visit(url) and store.phase == Phase.WITHHELD
        if not (verdict or is_withheld) and standing and standing.verdict:
            verdict = standing.verdict, standing.verdict_detail
        if verdict:
            return f"Not listed ({verdict[0]}): {describe(*with_rule(url, verdict, self._audience))}"
        if is_withheld:
            return "It belongs in the sitemap, but the last run's sitemap was withheld; see report.html"
        if standing and standing.listed is None:
            return "Undecided: the last crawl was an earlier release's; run it again"
        return "Listed" if standing and standing.listed else "Not listed: the crawl reached a limit before it got there"

    def _path(self, found: Discovery) -> Iterator[str]:
        if found.found_by == FoundBy.LEDGER:
            return
        steps = [found]
        while (earlier := self._way_to(steps[-1].found_on)) and earlier not in steps and len(steps) < _LONGEST_PATH:
            steps.append(earlier)
        if found.found_by == FoundBy.SEED:
            yield "Path from a seed sitemap, or from the one that was taken over:"
        else:
            yield f"Path, {counted(found.depth, 'click')} from the start:"
        for step in reversed(steps):
            yield f"  {step.url}{_how(self._store.visit(step.found_on), step.url)}"

    def _never_seen(self, url: str) -> Iterator[str]:
        if refusal := self._scope.refusal(Discovery(url, depth=1)):
            yield f"Not listed, and never seen. It would be refused ({refusal[0]}): {describe(*refusal)}"
        elif rule := self._audience.rule_against(url, self._audience.us):
            yield f"Not listed, and never seen. It would be refused (robots): {describe(Reason.ROBOTS, rule)}"
        else:
            yield "Not listed: nothing links to it from the pages that were crawled, unless by nofollow or as an action"
        rest = url[len(urls.origin(url)) :]
        endings = {rest, rest + "/", rest.rstrip("/") or "/"}
        for similar in (twin + ending for twin in urls.origin_twins(url) for ending in endings):
            if self._way_to(similar):
                yield f"Did you mean {similar}?"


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
        trouble = f"; {rendering.trouble}" if rendering.trouble else ""
        yield f"Rendered: yes ({rendering.why}); it gained {gains}{trouble}"
        for kind, label, times, gained in rendering.steps:
            yield f"  {_STEPS[kind]} {label}, {counted(times, 'time')}: {counted(gained, 'link')}"
        if rendering.left_alone:
            yield f"  Left alone: {rendering.left_alone}"
        yield from (f"robots.txt kept it from loading {url}" for url in rendering.blocked)
    else:
        yield f"Rendered: no ({page.need or 'it showed no need'})"


def _how(parent: Visit | None, url: str) -> str:
    if not parent or not parent.page:
        return " (by a redirect)" if parent else ""
    if parent.rendering and url in parent.rendering.gained_links:
        return " (seen only after rendering)"
    if url in (parent.page.refresh, parent.page.canonical):
        return " (by a redirect)" if url == parent.page.refresh else " (as its canonical)"
    if url in parent.page.links:
        return ""
    return " (guessed from its markup)" if url in parent.page.guesses else " (the next page number)"

"""`--audit`: what another sitemap has wrong or lacks, or where each of a list of old URLs now leads."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from pathlib import Path

from sitechart.core import urls
from sitechart.core.dates import read_date
from sitechart.core.errors import SettingsError, SitechartError
from sitechart.core.reasons import BROKEN, NO_PAGE, Reason, describe
from sitechart.core.records import MAX_HOPS, FoundBy, Request, Visit
from sitechart.core.text import counted
from sitechart.crawl.night import Night
from sitechart.crawl.scope import Scope
from sitechart.crawl.sitemap_files import SitemapFile, SitemapFiles
from sitechart.crawl.visitor import Visitor
from sitechart.listing.audience import Audience
from sitechart.reports import issues
from sitechart.reports.issues import Issue
from sitechart.reports.protocol import breaches_of_entry, breaches_of_file, why_false
from sitechart.reports.stats import MOVED, UNCHECKED, UNLINKED
from sitechart.reports.warnings import with_rule
from sitechart.sitemap import are_stamped
from sitechart.store.auditing import Audited
from sitechart.store.lifecycle import Store

_LEAST_STAMPED, _NEARLY_ALL = 3, 0.8
_AT_ONCE = 200
_PERMANENT = (301, 308)
_KINDS = {
    issues.DEAD: BROKEN - {Reason.GUARD, Reason.CRAWL_DELAY, Reason.CHALLENGE},
    issues.NOINDEX: {Reason.NOINDEX, Reason.EXPIRED},
    issues.BLOCKED: {Reason.ROBOTS, Reason.READER_ROBOTS, Reason.PRIVATE, Reason.CHALLENGE},
    issues.NOT_CANONICAL: {Reason.CANONICAL, Reason.DUPLICATE, Reason.TWIN, Reason.INSECURE},
    issues.NO_PAGE: {*NO_PAGE, Reason.ACTION} - {Reason.DUPLICATE},
}
_KIND_OF = {str(reason): kind for kind, reasons in _KINDS.items() for reason in reasons}


class Audit:
    def __init__(self, store: Store, scope: Scope, visitor: Visitor, source: str | Path) -> None:
        self._store, self._scope, self._visitor, self._source = store, scope, visitor, source
        name = str(source).lower().rpartition("/")[2]
        # Old URLs should redirect, and need not be all of the site.
        is_list = isinstance(source, Path) and "sitemap" not in name and not name.endswith((".xml", ".gz"))
        self._is_of_old_urls = is_list or name.endswith(".csv")

    def read(self) -> Iterator[str]:
        """Before the crawl. Returns the URLs for it to request."""
        auditing = self._store.auditing
        auditing.begin()
        for file in SitemapFiles(self._visitor.trips).walk([SitemapFile(self._source, is_the_owners=True)]):
            is_empty = not (file.nesting or file.pages or file.parts)
            if is_empty and (file.error or self._is_of_old_urls):
                error = SettingsError if isinstance(file.source, Path) else SitechartError
                raise error(f"--audit: cannot read {file.source}: {file.error or 'it holds no URL'}")
            self._take(file)
        return (entry.url for entry in auditing.entries())

    def _take(self, file: SitemapFile) -> None:
        auditing, name = self._store.auditing, str(file.source)
        resolved = [(page, urls.resolve(page.url, file.base)) for page in file.pages]
        dates = (read_date(page.lastmod) for page in file.pages)
        is_stamped = not file.is_ours and are_stamped(dates, max(_LEAST_STAMPED, _NEARLY_ALL * len(file.pages)))
        known = ((page, url, self._visitor.trips.rewrite(url) or url) for page, url in resolved if url)
        auditing.add(
            Audited(urls.key(url), url, written, page.lastmod, name, is_stamped) for page, written, url in known
        )
        if self._is_of_old_urls:
            auditing.add_findings([Issue(issues.BREACH, name, file.error)] if file.error else [])
            return
        auditing.add_findings(Issue(issues.BREACH, name, breach) for breach in breaches_of_file(file))
        for page, url in resolved:
            auditing.add_findings(
                Issue(issues.BREACH, page.url, each, name) for each in breaches_of_entry(page, url, self._scope)
            )

    def conclude(self, night: Night, audience: Audience) -> dict[str, int]:
        """After the listing. Returns how many findings there are of each kind."""
        auditing, entries = self._store.auditing, self._store.auditing.entries()
        with ThreadPoolExecutor(night.settings.crawl.workers) as pool:
            for batch in batched(entries, _AT_ONCE, strict=False):
                unseen = [entry.url for entry in batch if night.may_request and self._leaves_the_site(entry.url)]
                trails = dict(zip(unseen, pool.map(self._look_at, unseen), strict=True))
                for entry in batch:
                    trail = trails.get(entry.url) or self._trail(entry.url)
                    auditing.add_findings(list(self._judge(entry, trail, night, audience)))
        if not self._is_of_old_urls:
            auditing.add_findings(
                Issue(issues.BREACH, url, f"it stands {counted(n, 'time')}", file)
                for url, n, file in auditing.repeated()
            )
            auditing.add_findings(
                Issue(issues.MISSING, url, "it belongs in the sitemap", page) for url, page in auditing.lacking()
            )
        auditing.keep_worst(issues.AUDIT_KINDS)
        totals = auditing.totals()
        return {kind: totals[kind] for kind in issues.AUDIT_KINDS if totals[kind]}

    def _leaves_the_site(self, url: str) -> bool:
        """Then the crawl has not seen where it ends."""
        if url not in self._scope:
            return self._is_of_old_urls
        return self._store.stage.landing(url) not in self._scope

    def _look_at(self, url: str) -> list[Visit]:
        """On a worker. Where a redirect leads to another site, the entry's own site has said all that it will."""
        trail = [self._visitor.look_at(Request(url, html_only=True))]
        while (target := _target(trail[-1])) and len(trail) <= MAX_HOPS and all(each.url != target for each in trail):
            if target not in self._scope and urls.origin(target) not in urls.origin_twins(url):
                break
            trail.append(self._visitor.look_at(Request(target, html_only=True)))
        return trail

    def _trail(self, url: str) -> list[Visit]:
        return [self._store.stage.visit(each) or Visit(each) for each in self._store.stage.redirects_from(url)]

    def _judge(self, entry: Audited, trail: list[Visit], night: Night, audience: Audience) -> Iterator[Issue]:
        if entry.url not in self._scope and not self._is_of_old_urls:
            return  # which is a breach
        last = trail[-1]
        verdict = self._verdict(trail)
        said = describe(*with_rule(last.url, verdict, audience)) if verdict else ""
        if _target(trail[0]):
            yield self._redirected(entry, trail, _target(last) or last.url, verdict, said)
        elif verdict and not self._is_the_only_entry_for(*verdict):
            yield Issue(_KIND_OF.get(verdict[0], UNCHECKED), entry.written, said, entry.file)
        elif not last.status and not verdict:
            yield Issue(UNCHECKED, entry.written, "the crawl reached a limit before it", entry.file)
        elif not self._is_of_old_urls:
            yield from self._about_a_page(entry, last, night)

    def _verdict(self, trail: list[Visit]) -> tuple[str, str] | None:
        """On where the entry ends. A document is a fair entry, though we list none unless asked."""
        last = trail[-1]
        if len(trail) > MAX_HOPS or any(each.url == _target(last) for each in trail):
            return Reason.REDIRECT_LOOP, ""
        if last.reason in BROKEN or last.reason == Reason.ROBOTS:
            return last.reason, last.detail
        verdict = self._store.findings.verdict(last.url)
        if not verdict and last.page and last.page.noindex:
            return Reason.NOINDEX, last.page.noindex
        return None if verdict and verdict[0] in (Reason.NOT_HTML, Reason.REDIRECT) else verdict

    def _redirected(
        self, entry: Audited, trail: list[Visit], landing: str, verdict: tuple[str, str] | None, said: str
    ) -> Issue:
        hops = [each for each in trail if _target(each)]
        statuses = ", ".join(str(each.status) if each.redirect else "refresh" for each in hops[:5])
        kind = _KIND_OF.get(verdict[0]) if verdict else None
        detail = f"it leads to {landing} ({statuses})" + (f", where {said}" if kind else "")
        if kind == issues.DEAD or (self._is_of_old_urls and kind in (issues.NOINDEX, issues.BLOCKED)):
            return Issue(kind or "", entry.written, detail, entry.file)
        if not self._is_of_old_urls:
            return Issue(issues.REDIRECTED, entry.written, detail, entry.file)
        if any(each.status not in _PERMANENT for each in hops):
            return Issue(issues.REDIRECTED, entry.written, f"{detail}, but not for good", entry.file)
        if urls.place(landing) == "/" and urls.folder(entry.url) != urls.origin(entry.url) + "/":
            return Issue(issues.REDIRECTED, entry.written, f"{detail}, which is only the home page", entry.file)
        return Issue(MOVED, entry.written, detail, entry.file)

    def _is_the_only_entry_for(self, reason: str, page: str) -> bool:
        """Of a page's several URLs, a sitemap may choose another than we would."""
        auditing = self._store.auditing
        if reason == Reason.TWIN:
            return True
        return reason == Reason.DUPLICATE and not auditing.has(urls.key(page)) and auditing.stand_for(page)

    def _about_a_page(self, entry: Audited, visit: Visit, night: Night) -> Iterator[Issue]:
        found = self._store.queue.discovery(entry.url)
        if urls.key(entry.written) != entry.key and entry.written in self._scope:
            yield Issue(issues.NOT_CANONICAL, entry.written, f"it only adds parameters to {entry.url}", entry.file)
        if night.knows_links and visit.page and found and found.found_by == FoundBy.SEED:
            yield Issue(UNLINKED, entry.written, "no links lead to it from a start URL", entry.file)
        if why := why_false(entry, visit, night.true_time):
            yield Issue(issues.FALSE_DATE, entry.written, why, entry.file)


def _target(visit: Visit) -> str:
    return visit.redirect or (visit.page.refresh if visit.page else "")

"""A worker's job: ask for one URL, revalidating what is remembered of it, or render it."""

from dataclasses import dataclass

from sitechart.browser.renderer import Renderer
from sitechart.core.errors import SitechartError
from sitechart.core.hooks import Hooks
from sitechart.core.options import Options
from sitechart.core.records import Download, Reply, Request, Task, Visit
from sitechart.core.text import digest
from sitechart.crawl.privacy import as_the_public_sees, public_hash
from sitechart.crawl.redirects import RoundTrips
from sitechart.crawl.responses import ResponseClassifier, crashed
from sitechart.net.validators import conditions, directives
from sitechart.parser import Parser
from sitechart.settings import Settings


@dataclass(frozen=True)
class Visitor:
    trips: RoundTrips
    classifier: ResponseClassifier
    renderer: Renderer
    revalidates: bool

    def visit(self, task: Task) -> Download:
        try:
            if task.staged:
                refusal = self.trips.fetcher.refusal(task.url)
                return Download(task, refusal) if refusal else Download(task, Reply(task.url), visit=task.staged)
            return self._render(task) if task.render_why else self._download(task)
        except SitechartError:
            raise
        except Exception as error:  # one page must never end the crawl
            return Download(task, crashed(task.url, error))

    def look_at(self, request: Request) -> Visit:
        """For a request outside the frontier."""
        return self.classifier.classify(Download(Task(request.url), self.trips.get(request)[0]))

    def _download(self, task: Task) -> Download:
        before = task.before
        if not (before and self._may_reuse(before)):
            return self._with_public_view(self._get(task, {}))
        headers = conditions(before.etag, before.last_modified) if task.is_trusted and not task.is_due else {}
        download = self._with_public_view(self._get(task, headers))
        if not (task.is_due and before.rendering) and self._is_unchanged(before, download):
            return download._replace(is_unchanged=True)
        return self._get(task, {})._replace(public=download.public) if download.reply.status == 304 else download

    def _render(self, task: Task) -> Download:
        download = self._with_public_view(Download(task, task.reply) if task.reply else self._get(task, {}))
        visit = self._rendered(task, download.reply, anonymous=False)
        if public := download.public:
            visit = as_the_public_sees(visit, self._rendered(task, public, anonymous=True), public, task.before)
        return download._replace(visit=visit)

    def _rendered(self, task: Task, reply: Reply, anonymous: bool) -> Visit:
        served = self.classifier.answer(reply)
        if not served.page or not reply.is_html:
            return served
        before = None if anonymous or task.is_due else task.before
        if before and self._may_reuse(before) and served.directives == before.directives:
            page, rendering = self.renderer.render_or_reuse(task, reply, served.page)
        else:
            page, rendering = self.renderer.render(task, reply, served.page, anonymous)
        return served._replace(page=page, rendering=rendering)

    def _may_reuse(self, before: Visit) -> bool:
        return self.revalidates and bool(before.page) and before.parse_key == self.classifier.settings.parse_key

    def _get(self, task: Task, headers: dict[str, str]) -> Download:
        is_long_shot = task.is_guess and not task.before
        request = Request(task.lent_by or task.url, headers, html_only=True, retries=1 if is_long_shot else None)
        reply, reached = self.trips.get(request, task.cookies)
        return Download(task, reply._replace(url=task.url), reached=reached)

    def _is_unchanged(self, before: Visit, download: Download) -> bool:
        reply = download.reply
        # A header can be added to a file whose ETag stays the same.
        if reply.failure or directives(reply) != before.directives:
            return False
        if download.public and public_hash(download.public) != before.public_hash:
            return False
        has_same_body = reply.status == 200 and reply.is_html and digest(reply.body) == before.body_hash
        if not (has_same_body or reply.status == 304):
            return False
        return not before.rendering or self.renderer.is_current(before.rendering)

    def _with_public_view(self, download: Download) -> Download:
        """Members may be sent on from a page that the public reads, such as the home page."""
        settings = self.classifier.settings
        hides_private = settings.has_credentials and not settings.sitemap.list_private
        if hides_private and download.reply.status in (200, 304, 302, 303, 307):
            public, _ = self.trips.get(Request(download.task.url, html_only=True, anonymous=True))
            return download._replace(public=public)
        return download


def new_visitor(settings: Settings, options: Options, hooks: Hooks, trips: RoundTrips, clock_lag: int) -> Visitor:
    parser = Parser(settings, trips.rewrite, hooks.processor)
    renderer = Renderer(settings, trips.scope.__contains__, trips.fetcher, parser, trips.rewrite)
    classifier = ResponseClassifier(settings, parser, trips.rewrite, options.force, clock_lag)
    # What a hook would do with a page cannot be remembered, so with one each page is read anew.
    return Visitor(trips, classifier, renderer, revalidates=not (options.fresh or hooks.read_pages))

"""A worker's job: ask for one URL, revalidating what is remembered of it, or render it."""

from dataclasses import dataclass

from sitechart.browser.renderer import Renderer
from sitechart.core.errors import SitechartError
from sitechart.core.records import Download, FoundBy, Reply, Request, Task, Visit
from sitechart.core.text import digest
from sitechart.crawl.privacy import as_the_public_sees, public_hash
from sitechart.crawl.redirects import RoundTrips
from sitechart.crawl.responses import ResponseClassifier, crashed
from sitechart.net.validators import conditions, directives


@dataclass(frozen=True)
class Visitor:
    trips: RoundTrips
    reader: ResponseClassifier
    renderer: Renderer
    revalidates: bool
    hides_private: bool

    def __call__(self, task: Task) -> Download:
        try:
            return self._render(task) if task.render_why else self._download(task)
        except SitechartError:
            raise
        except Exception as error:  # one page must never end the crawl
            return Download(task, crashed(task.url, error))

    def _download(self, task: Task) -> Download:
        before = task.before
        if not (self.revalidates and before and before.page and before.recipe == self.reader.recipe):
            return self._with_public_view(self._get(task, {}))
        download = self._with_public_view(self._get(task, conditions(before.etag, before.last_modified)))
        if self._is_unchanged(before, download):
            return download._replace(is_unchanged=True)
        return self._get(task, {})._replace(public=download.public) if download.reply.status == 304 else download

    def _render(self, task: Task) -> Download:
        download = self._with_public_view(Download(task, task.reply) if task.reply else self._get(task, {}))
        visit = self._rendered(task, download.reply, anonymous=False)
        if public := download.public:
            visit = as_the_public_sees(visit, self._rendered(task, public, anonymous=True), public, task.before)
        return download._replace(rendered=visit)

    def _rendered(self, task: Task, reply: Reply, anonymous: bool) -> Visit:
        served = self.reader.answer(reply, task.before)
        if not served.page or not reply.is_html:
            return served
        page, rendering = self.renderer.render(task, reply, served.page, anonymous)
        return served._replace(page=page, rendering=rendering)

    def _get(self, task: Task, headers: dict[str, str]) -> Download:
        is_long_shot = task.doubts & FoundBy.GUESS and not task.doubts & FoundBy.PROBE and not task.before
        request = Request(task.url, headers, html_only=True, retries=1 if is_long_shot else None)
        reply, bounce = self.trips.get(request, task.cookies)
        return Download(task, reply, bounce=bounce)

    def _is_unchanged(self, before: Visit, download: Download) -> bool:
        reply = download.reply
        # A header can be added to a file whose ETag stays the same.
        if reply.failure or directives(reply) != before.directives:
            return False
        if download.public and public_hash(download.public) != before.public_hash:
            return False
        if not (rendering := before.rendering):
            return reply.status == 304
        is_same_document = reply.status == 304 or (reply.status == 200 and digest(reply.body) == rendering.document)
        return is_same_document and self.renderer.is_current(rendering)

    def _with_public_view(self, download: Download) -> Download:
        """Members may be sent on from a page that the public reads, such as the home page."""
        if self.hides_private and download.reply.status in (200, 304, 302, 303, 307):
            public, _ = self.trips.get(Request(download.task.url, html_only=True, anonymous=True))
            return download._replace(public=public)
        return download

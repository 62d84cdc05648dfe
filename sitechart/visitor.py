"""A worker's job: ask for one URL, revalidating what is remembered of it, or render it."""

from collections.abc import Callable
from dataclasses import dataclass

from sitechart.browser.renderer import Renderer
from sitechart.errors import SitechartError
from sitechart.net.validators import conditions, directives
from sitechart.reader import Reader, crashed
from sitechart.records import SHELL, Doubt, Download, Fetch, Rendering, Reply, Request, Task, Visit
from sitechart.text import digest

_SELF_REDIRECTS = 3


@dataclass(frozen=True)
class Visitor:
    fetch: Fetch
    rewrite: Callable[[str], str]
    reader: Reader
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
            return self._with_public_view(Download(task, self._get(task, {})))
        reply = self._get(task, conditions(before.etag, before.last_modified))
        if self._is_unchanged(before, reply):
            has_private_data = self._has_private_data(before.rendering)
            return self._with_public_view(Download(task, reply, is_unchanged=True, has_private_data=has_private_data))
        return self._with_public_view(Download(task, self._get(task, {}) if reply.status == 304 else reply))

    def _render(self, task: Task) -> Download:
        download = self._with_public_view(Download(task, task.reply or self._get(task, {})))
        served = self.reader.as_served(download)
        if not served.page or not download.reply.is_html:
            return download
        page, rendering = self.renderer.render(task, download.reply, served.page)
        private = served.private or self._has_private_data(rendering)
        return download._replace(rendered=served._replace(page=page, rendering=rendering, private=private))

    def _get(self, task: Task, headers: dict[str, str]) -> Reply:
        is_long_shot = task.doubts & Doubt.GUESS and not task.doubts & Doubt.PROBE and not task.before
        reply = self.fetch(Request(task.url, headers, html_only=True, retries=1 if is_long_shot else None))
        # Such as /a to /a?sid=..., which would be a loop if it were normalised.
        for _ in range(_SELF_REDIRECTS):
            if not (target := reply.location) or self.rewrite(target) != task.url:
                break
            is_same_place = target.startswith(task.url.partition("?")[0])  # not so if a hook or [origins] rewrote it
            request = Request(target if is_same_place else task.url, headers, html_only=True)
            reply = self.fetch(request)._replace(url=task.url)
        return reply

    def _is_unchanged(self, before: Visit, reply: Reply) -> bool:
        # A header can be added to a file whose ETag stays the same.
        if reply.failure or directives(reply) != before.directives:
            return False
        if not (rendering := before.rendering):
            return reply.status == 304
        is_same_document = reply.status == 304 or (reply.status == 200 and digest(reply.body) == rendering.document)
        return is_same_document and self.renderer.is_current(rendering)

    def _with_public_view(self, download: Download) -> Download:
        if self.hides_private and download.reply.status in (200, 304):
            return download._replace(public=self.fetch(Request(download.task.url, html_only=True, anonymous=True)))
        return download

    def _has_private_data(self, rendering: Rendering | None) -> bool:
        """An app's shell is the same for everyone, so it is its data that must answer without credentials."""
        return bool(
            self.hides_private and rendering and rendering.why == SHELL and self.renderer.needs_credentials(rendering)
        )

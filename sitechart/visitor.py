"""A worker's job: one URL in, one `Visit` out, failures included."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from sitechart.browser.renderer import Renderer
from sitechart.errors import SitechartError
from sitechart.lastmod import dated
from sitechart.net.validators import conditions, validators
from sitechart.reasons import FAILURES, Reason
from sitechart.records import (
    REDIRECTS,
    SHELL,
    Doubt,
    Fetch,
    Outcome,
    Page,
    Parse,
    Reply,
    Request,
    Task,
    Visit,
    media_type,
)
from sitechart.settings import Settings
from sitechart.text import digest, one_line

_SELF_REDIRECTS = 3
_DOCUMENT_TYPE = re.compile(r"application/(?:pdf|rtf|postscript|epub\+zip|msword|vnd\.(?:ms-[ep]|openxml|oasis).*)")
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "sg-captcha")
_CHALLENGE_TITLE = re.compile(
    r"just a moment(?:\.\.\.|…)|attention required! \| cloudflare|checking your browser.*|ddos-guard"
    r"|one moment, please\.\.\.|pardon our interruption|request rejected|making sure you're not a bot!",
    re.IGNORECASE,
)
_PASSWORD_FIELD = re.compile(rb"""type=["']?password""", re.IGNORECASE)


@dataclass(frozen=True)
class Visitor:
    settings: Settings
    fetch: Fetch
    parse: Parse
    rewrite: Callable[[str], str]
    renderer: Renderer
    recipe: str
    revalidates: bool

    def __call__(self, task: Task) -> Outcome:
        try:
            visit, reply = self._render(task) if task.render_why else self._visit(task)
        except SitechartError:
            raise
        except Exception as error:  # one page must never end the crawl
            visit, reply = _failed(task.url, 0, Reason.CRASH, one_line(f"{type(error).__name__}: {error}", 200)), None
        if visit.reason in FAILURES:
            return Outcome(task, self._kept(visit, task.before))
        return Outcome(task, dated(visit, visit.page, task.before) if visit.page else visit, reply)

    def _visit(self, task: Task) -> tuple[Visit, Reply | None]:
        before = task.before
        if not (self.revalidates and before and before.page and before.recipe == self.recipe):
            return self._read(task, self._get(task, {}))
        reply = self._get(task, conditions(before.etag, before.last_modified))
        if self._is_unchanged(before, reply):
            etag, last_modified = (before.etag, before.last_modified) if reply.status == 304 else validators(reply)
            reused = replace(before, etag=etag, last_modified=last_modified, failing_since=0, changed=False)
            return self._with_privacy(_stamped(reused, reply), reply, task), None
        return self._read(task, self._get(task, {}) if reply.status == 304 else reply)

    def _get(self, task: Task, headers: dict[str, str]) -> Reply:
        retries = 0 if task.doubts & Doubt.GUESS and not task.doubts & Doubt.PROBE and not task.before else None
        reply = self.fetch(Request(task.url, headers, html_only=True, retries=retries))
        # Such as /a to /a?sid=..., which would be a loop if it were normalised.
        for _ in range(_SELF_REDIRECTS):
            if not (target := reply.location) or self.rewrite(target) != task.url:
                break
            as_written = target if target.startswith(task.url.partition("?")[0].rstrip("/")) else task.url
            reply = replace(self.fetch(Request(as_written, headers, html_only=True)), url=task.url)
        return reply

    def _is_unchanged(self, before: Visit, reply: Reply) -> bool:
        # A header can be added to a file whose ETag stays the same.
        if reply.failure or _directives(reply) != before.directives:
            return False
        if not (rendering := before.rendering):
            return reply.status == 304
        is_same_document = reply.status == 304 or (reply.status == 200 and digest(reply.body) == rendering.document)
        return is_same_document and self.renderer.is_current(rendering)

    def _read(self, task: Task, reply: Reply) -> tuple[Visit, Reply | None]:
        if verdict := self._without_page(reply):
            return verdict, None
        if not reply.is_html:  # a document, which is not read
            identity = digest(repr([*validators(reply), reply.headers.get("content-length")]).encode())
            page = Page(title=reply.url.rpartition("/")[2], fingerprint=identity)
        else:
            page = self.parse(reply)
            if page.text_size < 1000 and _CHALLENGE_TITLE.fullmatch(page.title):
                return _failed(task.url, reply.status, Reason.CHALLENGE, page.title), None
            if task.before and task.before.page and _is_cut_off(reply, page, task.before.page):
                return _failed(task.url, reply.status, Reason.BAD_RESPONSE, "the page ends too soon"), None
        etag, last_modified = validators(reply)
        visit = Visit(
            task.url,
            reply.status,
            int(time.time()),
            reply.seconds,
            len(reply.body),
            etag=etag,
            last_modified=last_modified,
            directives=_directives(reply),
            recipe=self.recipe,
            page=page,
        )
        return self._with_privacy(visit, reply, task), reply if reply.is_html else None

    def _without_page(self, reply: Reply) -> Visit | None:
        url, status = reply.url, reply.status
        if reply.failure:
            return _failed(url, status, reply.failure, reply.detail)
        if any(name in reply.headers for name in _CHALLENGE_HEADERS):
            return _failed(url, status, Reason.CHALLENGE, reply.summary)
        if status in REDIRECTS:
            if not (target := reply.location):
                written = one_line(reply.headers.get("location", "none"), 200)
                return _failed(url, status, Reason.BAD_RESPONSE, f"HTTP {status} with Location: {written}")
            return _stamped(Visit(url, redirect=self.rewrite(target)), reply, Reason.REDIRECT)
        if status != 200:
            reason = Reason.NOT_FOUND if status in (404, 410) else Reason.HTTP_ERROR
            return _stamped(Visit(url), reply, reason, reply.summary)
        kind = media_type(reply.headers)
        is_wanted = self.settings.sitemap.documents and _DOCUMENT_TYPE.fullmatch(kind)
        if reply.is_html or (is_wanted and "noindex" not in reply.headers.get("x-robots-tag", "").lower()):
            return None
        return _stamped(Visit(url), reply, Reason.NOINDEX if is_wanted else Reason.NOT_HTML, one_line(kind, 100))

    def _render(self, task: Task) -> tuple[Visit, None]:
        visit, reply = self._read(task, task.reply or self._get(task, {}))
        if not (reply and visit.page):
            return visit, None
        earlier = task.before.rendering if task.before else None
        page, rendering = self.renderer.render(task, reply, visit.page)
        visit = replace(visit, page=page, rendering=rendering)
        if rendering and rendering.trouble and task.before and earlier and earlier.trouble != rendering.trouble:
            kept = self._kept(_failed(task.url, reply.status, Reason.RENDER_FAILED, rendering.trouble), task.before)
            if kept.page:
                links = list(dict.fromkeys([*kept.page.links, *page.links]))
                return replace(
                    visit, reason=kept.reason, detail=kept.detail, page=replace(kept.page, links=links)
                ), None
        return self._with_private_data(visit, task), None

    def _kept(self, failed: Visit, before: Visit | None) -> Visit:
        """A failing URL keeps its last good page, or its redirect, for `keep_failing`."""
        if not before or not (before.page or before.redirect):
            return failed
        since = before.failing_since or failed.fetched_at
        if failed.fetched_at - since >= self.settings.sitemap.keep_failing:
            return failed
        kept = replace(before, page=failed.page or before.page, failing_since=since, changed=False, size=0)
        return replace(
            kept, status=failed.status, fetched_at=failed.fetched_at, reason=failed.reason, detail=failed.detail
        )

    @property
    def _hides_private(self) -> bool:
        return self.settings.secrets.has_credentials and not self.settings.sitemap.list_private

    def _with_privacy(self, visit: Visit, reply: Reply, task: Task) -> Visit:
        """With credentials, a page is public only if it also answers without them, and not with a login form."""
        if not self._hides_private or not visit.page:
            return replace(visit, private=False) if visit.private else visit
        public = self.fetch(Request(task.url, html_only=True, anonymous=True))
        if public.is_trouble and task.before and task.before.page:
            return replace(visit, private=task.before.private)
        is_private = public.status != 200 or bool(public.failure)
        if not is_private and public.is_html and public.body != reply.body:
            seen = self.parse(public)
            asks_login = _PASSWORD_FIELD.search(public.body) and seen.content != visit.page.content
            is_private = bool(seen.noindex or seen.refresh or asks_login) or (
                not visit.rendering and seen.title != visit.page.title
            )
        return self._with_private_data(replace(visit, private=is_private), task)

    def _with_private_data(self, visit: Visit, task: Task) -> Visit:
        """An app's shell is the same for everyone, so it is its data that must answer without credentials."""
        if self._hides_private and not visit.private and visit.rendering and visit.rendering.why == SHELL:
            return replace(visit, private=self.renderer.needs_credentials(visit.rendering))
        return visit


def _stamped(visit: Visit, reply: Reply, reason: str = "", detail: str = "") -> Visit:
    return replace(
        visit,
        status=reply.status,
        fetched_at=int(time.time()),
        seconds=reply.seconds,
        size=len(reply.body),
        reason=reason,
        detail=detail,
    )


def _failed(url: str, status: int, reason: Reason, detail: str) -> Visit:
    return Visit(url, status, int(time.time()), reason=reason, detail=detail)


def _directives(reply: Reply) -> str:
    link = reply.headers.get("link", "")
    return reply.headers.get("x-robots-tag", "") + (link if "canonical" in link.lower() else "")


def _is_cut_off(reply: Reply, page: Page, earlier: Page) -> bool:
    """Without a length to check, or inside gzip, a lost ending shows only in the markup."""
    if not reply.body.strip():
        return bool(earlier.text_size or earlier.links)
    has_length = "content-length" in reply.headers and "content-encoding" not in reply.headers
    return earlier.closed and not page.closed and not has_length

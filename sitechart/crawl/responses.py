"""What a download means: a page, a redirect or a failure, with its date, and what is kept if it failed."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass

from sitechart.core.reasons import FAILURES, Reason
from sitechart.core.records import REDIRECTS, Download, Page, Parse, Reply, Task, Visit, media_type
from sitechart.core.text import digest, one_line
from sitechart.crawl.lastmod import dated
from sitechart.crawl.privacy import as_the_public_sees, public_hash
from sitechart.html.directives import robots_rules
from sitechart.net.validators import directives, validators
from sitechart.settings import Settings

_DOCUMENT_TYPE = re.compile(r"application/(?:pdf|rtf|postscript|epub\+zip|msword|vnd\.(?:ms-[ep]|openxml|oasis).*)")
_READ_FROM_THE_PAGE = ("page", "rendering", "private", "public_hash", "members_hash", "directives", "recipe")


def crashed(url: str, error: Exception) -> Reply:
    return Reply(url, failure=Reason.CRASH, detail=one_line(f"{type(error).__name__}: {error}", 200))


@dataclass(frozen=True)
class ResponseClassifier:
    settings: Settings
    parse: Parse
    rewrite: Callable[[str], str]
    recipe: str

    def read(self, download: Download) -> Visit:
        before = download.task.before
        try:
            visit = download.rendered or self.as_served(download)
        except Exception as error:  # one page must never end the crawl
            visit = self.as_served(Download(download.task, crashed(download.task.url, error)))
        if before and visit.reason in FAILURES:
            return self._kept(before, visit) or visit
        if before and (kept := self._kept_after_failed_render(before, visit)):
            return kept
        return dated(visit, visit.page, before) if visit.page else visit

    def trial(self, reply: Reply) -> Visit:
        """For a request outside the frontier."""
        return self.read(Download(Task(reply.url), reply))

    def as_served(self, download: Download) -> Visit:
        before, reply = download.task.before, download.reply
        if before and download.is_unchanged:
            etag, last_modified = (before.etag, before.last_modified) if reply.status == 304 else validators(reply)
            kept = {name: getattr(before, name) for name in _READ_FROM_THE_PAGE}
            return _visit(reply)._replace(etag=etag, last_modified=last_modified, **kept)
        visit = self.answer(reply, before)
        if not (public := download.public):
            return visit
        is_same = public_hash(public) == public_hash(reply) and public.is_html == reply.is_html
        return as_the_public_sees(visit, visit if is_same else self.answer(public, before), public, before)

    def answer(self, reply: Reply, before: Visit | None = None) -> Visit:
        """What one reply says."""
        if verdict := self._without_page(reply):
            return verdict
        page = self.parse(reply) if reply.is_html else _document(reply)
        if before and before.page and reply.is_html and _is_cut_off(reply, page, before.page):
            return _visit(reply, Reason.BAD_RESPONSE, "the page ends too soon")
        etag, last_modified = validators(reply)
        return _visit(reply)._replace(
            etag=etag, last_modified=last_modified, directives=directives(reply), recipe=self.recipe, page=page
        )

    def _without_page(self, reply: Reply) -> Visit | None:
        if reply.failure:
            return _visit(reply, reply.failure, reply.detail)
        if reply.status in REDIRECTS:
            if target := reply.location:
                return _visit(reply, Reason.REDIRECT)._replace(redirect=self.rewrite(target))
            written = one_line(reply.headers.get("location", "none"), 200)
            return _visit(reply, Reason.BAD_RESPONSE, f"{reply.summary} with Location: {written}")
        if reply.status != 200:
            return _visit(reply, Reason.NOT_FOUND if reply.status in (404, 410) else Reason.HTTP_ERROR, reply.summary)
        if reply.is_html:
            return None
        kind = media_type(reply.headers)
        if not (self.settings.sitemap.documents and _DOCUMENT_TYPE.fullmatch(kind)):
            return _visit(reply, Reason.NOT_HTML, one_line(kind, 100))
        noindex = robots_rules({}, reply.headers, *self.settings.robots).noindex
        return _visit(reply, Reason.NOINDEX, noindex) if noindex else None

    def _kept(self, before: Visit, failed: Visit) -> Visit | None:
        """A failing URL keeps its last good page, or its redirect, for `keep_failing`."""
        since = before.failing_since or failed.fetched_at
        if not (before.page or before.redirect) or failed.fetched_at - since >= self.settings.sitemap.keep_failing:
            return None
        return before._replace(
            status=failed.status,
            fetched_at=failed.fetched_at,
            size=failed.size,
            reason=failed.reason,
            detail=failed.detail,
            failing_since=since,
            changed=False,
        )

    def _kept_after_failed_render(self, before: Visit, visit: Visit) -> Visit | None:
        """What is kept also gets the links that did appear. A page that always fails alike has nothing better."""
        trouble = visit.rendering.trouble if visit.rendering else ""
        if not (trouble and visit.page and before.page and before.rendering) or trouble == before.rendering.trouble:
            return None
        if not (before.rendering.gained_links or before.rendering.gained_content):  # so nothing can be lost
            return None
        page = before.page._replace(links=list(dict.fromkeys([*before.page.links, *visit.page.links])))
        return self._kept(before._replace(page=page), visit._replace(reason=Reason.RENDER_FAILED, detail=trouble))


def _visit(reply: Reply, reason: str = "", detail: str = "") -> Visit:
    return Visit(reply.url, reply.status, int(time.time()), reply.seconds, len(reply.body), reason, detail)


def _document(reply: Reply) -> Page:
    """A PDF or the like is not read, so only its headers can tell a change."""
    identity = repr([*validators(reply), reply.headers.get("content-length")])
    return Page(title=reply.url.rpartition("/")[2], fingerprint=digest(identity.encode()))


def _is_cut_off(reply: Reply, page: Page, earlier: Page) -> bool:
    """Without a length to check, or inside gzip, a lost ending shows only in the markup."""
    if not reply.body or reply.body.isspace():
        return bool(earlier.text_size or earlier.links)
    has_length = "content-length" in reply.headers and "content-encoding" not in reply.headers
    return bool(earlier.closed) and not page.closed and not has_length

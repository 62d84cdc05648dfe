"""What a download means: a page, a redirect or a failure, with its date, and what is kept if it failed."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass

from sitechart.lastmod import dated
from sitechart.net.validators import directives, validators
from sitechart.reasons import FAILURES, Reason
from sitechart.records import REDIRECTS, Download, Page, Parse, Reply, Visit, media_type
from sitechart.settings import Sitemap
from sitechart.text import digest, one_line

_DOCUMENT_TYPE = re.compile(r"application/(?:pdf|rtf|postscript|epub\+zip|msword|vnd\.(?:ms-[ep]|openxml|oasis).*)")
_CHALLENGE_HEADERS = frozenset({"cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated", "sg-captcha"})
_CHALLENGE_TITLE = re.compile(
    r"just a moment(?:\.\.\.|…)|attention required! \| cloudflare|checking your browser.*|ddos-guard"
    r"|one moment, please\.\.\.|pardon our interruption|request rejected|making sure you're not a bot!",
    re.IGNORECASE,
)
_PASSWORD_FIELD = re.compile(rb"""type=["']?password""", re.IGNORECASE)


def crashed(url: str, error: Exception) -> Reply:
    return Reply(url, failure=Reason.CRASH, detail=one_line(f"{type(error).__name__}: {error}", 200))


@dataclass(frozen=True)
class Reader:
    settings: Sitemap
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

    def as_served(self, download: Download) -> Visit:
        before, reply = download.task.before, download.reply
        if before and download.is_unchanged:
            etag, last_modified = (before.etag, before.last_modified) if reply.status == 304 else validators(reply)
            page, rendering = before.page, before.rendering
        else:
            if verdict := self._without_page(reply):
                return verdict
            etag, last_modified = validators(reply)
            page, rendering = self.parse(reply) if reply.is_html else _document(reply), None
            if page.text_size < 1000 and _CHALLENGE_TITLE.fullmatch(page.title):
                return _visit(reply, Reason.CHALLENGE, page.title)
            if before and before.page and reply.is_html and _is_cut_off(reply, page, before.page):
                return _visit(reply, Reason.BAD_RESPONSE, "the page ends too soon")
        return _visit(reply)._replace(
            private=bool(page and download.public and self._is_private(download, download.public, page)),
            etag=etag,
            last_modified=last_modified,
            directives=directives(reply),
            recipe=self.recipe,
            page=page,
            rendering=rendering,
        )

    def _without_page(self, reply: Reply) -> Visit | None:
        if reply.failure:
            return _visit(reply, reply.failure, reply.detail)
        if not _CHALLENGE_HEADERS.isdisjoint(reply.headers):
            return _visit(reply, Reason.CHALLENGE, reply.summary)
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
        if not (self.settings.documents and _DOCUMENT_TYPE.fullmatch(kind)):
            return _visit(reply, Reason.NOT_HTML, one_line(kind, 100))
        is_hidden = re.search(r"noindex|(?<![:\w])none", reply.headers.get("x-robots-tag", "").lower())
        return _visit(reply, Reason.NOINDEX, "X-Robots-Tag") if is_hidden else None

    def _is_private(self, download: Download, public: Reply, page: Page) -> bool:
        """With credentials, a page is public only if it also answers without them, and not with a login form."""
        before = download.task.before
        if public.is_trouble and before and before.page:
            return bool(before.private)
        if public.failure or public.status != 200 or download.has_private_data:
            return True
        if not public.is_html or public.body == download.reply.body:
            return False
        seen = self.parse(public)
        if download.is_unchanged and before and before.rendering:  # the remembered page is not as it is served
            return bool(before.private)
        asks_login = _PASSWORD_FIELD.search(public.body) and seen.content != page.content
        return bool(seen.noindex or seen.refresh or asks_login) or seen.title != page.title

    def _kept(self, before: Visit, failed: Visit) -> Visit | None:
        """A failing URL keeps its last good page, or its redirect, for `keep_failing`."""
        since = before.failing_since or failed.fetched_at
        if not (before.page or before.redirect) or failed.fetched_at - since >= self.settings.keep_failing:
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

"""What a download means: a page, a redirect or a failure, and what is kept if it failed."""

import logging
import time
from dataclasses import dataclass, field

from sitechart.core import urls
from sitechart.core.documents import is_document
from sitechart.core.reasons import FAILURES, Reason
from sitechart.core.records import REDIRECTS, Download, Page, Reply, Visit, media_type
from sitechart.core.text import digest, one_line
from sitechart.crawl.privacy import as_the_public_sees, public_hash
from sitechart.model.stock import has_lost_its_content
from sitechart.net.validators import directives, validators
from sitechart.parser import Parser
from sitechart.settings import Settings

log = logging.getLogger(__name__)

_MOST_ERROR_PAGES = 1000


def crashed(url: str, error: Exception) -> Reply:
    log.debug("%s was lost to an internal error", url, exc_info=error)
    return Reply(url, failure=Reason.CRASH, detail=one_line(f"{type(error).__name__}: {error}", 200))


@dataclass(frozen=True)
class ResponseClassifier:
    settings: Settings
    parser: Parser
    rewrite: urls.Rewrite
    trusts_damage: bool  # with --force, a page that looks like an error is taken as it is
    clock_lag: int  # how far this machine's clock has stepped back
    error_pages: set[str] = field(default_factory=set)  # the duplicate hashes of those that known pages turned into

    def classify(self, download: Download) -> Visit:
        before = download.task.before
        try:
            visit = download.visit or self._as_served(download)
        except Exception as error:  # one page must never end the crawl
            visit = self.answer(crashed(download.task.url, error))
        if not before or download.is_unchanged or visit is download.task.staged:
            return visit
        if failure := self._as_failure(before, visit, download.reply):
            return kept(*failure, self.settings.sitemap.keep_failing, self.clock_lag) or visit
        return visit

    def answer(self, reply: Reply) -> Visit:
        """What one reply says."""
        if verdict := self._without_page(reply):
            return verdict
        etag, last_modified = validators(reply)
        now = int(time.time())
        return Visit(
            reply.url,
            reply.status,
            now,
            reply.seconds,
            len(reply.body),
            etag=etag,
            last_modified=last_modified,
            directives=directives(reply),
            parse_key=self.settings.parse_key,
            body_hash=digest(reply.body),
            read_at=now,
            page=self.parser.parse(reply) if reply.is_html else _document(reply, self.parser.parse_headers(reply)),
        )

    def _as_served(self, download: Download) -> Visit:
        before, reply = download.task.before, download.reply
        if before and download.is_unchanged:
            return _unchanged(before, reply)
        visit = self.answer(reply)
        if not (public := download.public):
            return visit
        is_same = public_hash(public) == public_hash(reply) and public.is_html == reply.is_html
        return as_the_public_sees(visit, visit if is_same else self.answer(public), public, before)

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
        if is_document(reply.url, reply.headers):
            if self.settings.sitemap.documents:
                return None
            if noindex := self.parser.parse_headers(reply).noindex:  # which an audit must know
                return _visit(reply, Reason.NOINDEX, noindex)
        return _visit(reply, Reason.NOT_HTML, one_line(media_type(reply.headers), 100))

    def _as_failure(self, before: Visit, visit: Visit, reply: Reply) -> tuple[Visit, Visit] | None:
        """If a known URL has failed: what to keep of it, and the failure."""
        if visit.reason in FAILURES:
            return before, visit
        if not (visit.page and before.page):
            return None
        if trouble := _new_render_trouble(before, visit):  # what is kept also gets the links that did appear
            page = before.page.with_links_of(before.page, visit.page)
            return before._replace(page=page, page_id=None), visit._replace(reason=Reason.RENDER_FAILED, detail=trouble)
        old, new = before.page, visit.page
        if self.trusts_damage or not (old.duplicate_hash and new.duplicate_hash):
            return None
        if not visit.rendering and _is_cut_off(reply, old, new):
            return before, visit._replace(reason=Reason.BAD_RESPONSE, detail="the page ends too soon")
        is_comparable = visit.rendering or not before.rendering  # as served, it lacks what Chrome added
        if is_comparable and has_lost_its_content(old, new):
            if len(self.error_pages) < _MOST_ERROR_PAGES:
                self.error_pages.add(new.duplicate_hash)
            detail = f'it has lost its content, and its title is "{new.title}"'
            return before, visit._replace(reason=Reason.ERROR_PAGE, detail=detail)
        return None


def kept(before: Visit, failed: Visit, keep_failing: float, clock_lag: int) -> Visit | None:
    """A failing URL keeps its last good page, or its redirect, for a while."""
    if not (before.page or before.redirect or not before.fetched_at):  # the last is known only from a file
        return None
    now = failed.fetched_at + clock_lag
    since = min(before.failing_since or now, now)
    was_asked = failed.reason != Reason.HOST_DOWN
    if was_asked and now - since >= keep_failing:
        return None
    return before._replace(
        status=failed.status,
        fetched_at=failed.fetched_at,
        size=failed.size,
        reason=failed.reason,
        detail=failed.detail,
        failing_since=since,
        page=before.page or (None if before.redirect else Page()),
    )


def _is_cut_off(reply: Reply, old: Page, new: Page) -> bool:
    """A server that fails halfway through a page may still send it with a 200, and even with its length."""
    if not reply.body or reply.body.isspace():
        return bool(old.text_size or old.links)
    if new.closed or not old.closed:
        return False
    # A minifier drops </html> too, but nothing else.
    is_a_beginning = list(new.links) == list(old.links[: len(new.links)]) and new.text_size <= old.text_size
    return is_a_beginning and (len(new.links) < len(old.links) or new.text_size < 0.8 * old.text_size)


def _visit(reply: Reply, reason: str, detail: str = "") -> Visit:
    return Visit(reply.url, reply.status, int(time.time()), reply.seconds, len(reply.body), reason, detail)


def _unchanged(before: Visit, reply: Reply) -> Visit:
    now = int(time.time())
    if reply.status != 304:
        etag, last_modified = validators(reply)
        before = before._replace(etag=etag, last_modified=last_modified, read_at=now)
    return before._replace(
        status=reply.status,
        fetched_at=now,
        seconds=reply.seconds,
        size=len(reply.body),
        reason="",
        detail="",
        failing_since=0,
    )


def _document(reply: Reply, page: Page) -> Page:
    """A PDF or the like is not read, so only its headers can tell a change."""
    length = reply.headers.get("content-length")
    change_hash = digest(repr([*validators(reply), length]).encode())
    size = int(length) if length and length.isdecimal() else 0
    return page._replace(title=reply.url.rpartition("/")[2], change_hash=change_hash, text_size=size)


def _new_render_trouble(before: Visit, visit: Visit) -> str:
    """A page that always fails alike has nothing better to keep, and nor has one that never gained from Chrome."""
    earlier, trouble = before.rendering, visit.rendering.trouble if visit.rendering else ""
    has_more = earlier and trouble != earlier.trouble and (earlier.gained_links or earlier.gained_content)
    return trouble if has_more else ""

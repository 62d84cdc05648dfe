"""The values that pass from one part to the next. Times are seconds since the epoch.

They are named tuples, which are several times quicker to make and to copy than frozen dataclasses.
"""

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from string import punctuation
from typing import Any, NamedTuple
from urllib.parse import quote

from sitechart.core import urls
from sitechart.core.reasons import Reason

HTML_TYPES = frozenset({"text/html", "application/xhtml+xml"})
REDIRECTS = frozenset({301, 302, 303, 307, 308})
MAX_HOPS = 20  # redirects and canonicals in a row
_STARTS_AS_HTML = re.compile(rb"(?:\xef\xbb\xbf)?\s*+<(?!\?xml)")  # for a reply that does not say what it is
_NOTHING: Mapping[str, Any] = frozendict()


def media_type(headers: Mapping[str, str]) -> str:
    return headers.get("content-type", "").rpartition("\n")[2].partition(";")[0].strip().lower()


class Request(NamedTuple):
    url: str
    headers: Mapping[str, str] = _NOTHING  # names in lower case
    method: str = "GET"
    body: bytes | None = None
    html_only: bool = False  # any other body is dropped after its headers
    max_bytes: int | None = None  # in place of the setting
    truncate: bool = False  # keep the first `max_bytes` instead of failing
    anonymous: bool = False  # without the owner's credentials
    retries: int | None = None  # at most
    ignore_robots: bool = False

    def wants_body(self, status: int, headers: Mapping[str, str]) -> bool:
        if status in REDIRECTS:
            return False
        return not self.html_only or (status == 200 and media_type(headers) in {*HTML_TYPES, ""})


class Reply(NamedTuple):
    """An HTTP response, or the failure to get one."""

    url: str
    status: int = 0
    headers: Mapping[str, str] = _NOTHING  # names in lower case; repeats joined by newlines
    body: bytes = b""
    seconds: float = 0.0  # until the headers came
    failure: Reason | None = None
    detail: str = ""

    @property
    def is_html(self) -> bool:
        kind = media_type(self.headers)
        return kind in HTML_TYPES if kind else bool(_STARTS_AS_HTML.match(self.body))

    @property
    def location(self) -> str | None:
        """Where a redirect leads. Header bytes are read as Latin-1, and browsers send them on as they came."""
        written = self.headers.get("location", "").partition("\n")[0]
        if self.status not in REDIRECTS or not written:
            return None
        return urls.resolve(quote(written, punctuation + " ", "latin-1", "replace"), self.url)

    @property
    def is_trouble(self) -> bool:
        """Whether asking again might give a better answer."""
        return self.failure in _PASSING or self.status >= 500 or self.status in (408, 429)

    @property
    def is_refusal(self) -> bool:
        """As a firewall gives."""
        return self.status == 403 or self.failure is Reason.CHALLENGE

    @property
    def summary(self) -> str:
        return self.detail or self.failure or f"HTTP {self.status}"


_PASSING = frozenset(
    {
        Reason.DNS,
        Reason.CONNECTION,
        Reason.PROXY,
        Reason.TIMEOUT,
        Reason.BAD_RESPONSE,
        Reason.ROBOTS_UNREADABLE,
        Reason.HOST_DOWN,
    }
)
Cookies = tuple[tuple[str, str], ...]  # each Set-Cookie header of one chain of redirects, after the URL that sent it


class Page(NamedTuple):
    """What the parser reads from one document."""

    title: str = ""
    name: str = ""  # its title and main heading
    description: str = ""
    headings: Sequence[str] = ()
    links: Sequence[str] = ()
    guesses: Sequence[str] = ()
    pager: Sequence[str] = ()  # those of its links that turn the pages of a list
    malformed: Sequence[str] = ()  # links that no browser could follow, as written
    canonical: str = ""
    bad_canonical: str = ""  # as written, where it is no http(s) URL
    refresh: str = ""  # where a meta refresh or a script sends the reader
    noindex: str = ""  # the tag or header that says so
    skipped_by: str = ""  # the selector
    expires: int = 0
    modified: int = 0  # the date that the page declares
    shown_date: int = 0  # in a `time` element of its own
    change_hash: str = ""  # if it stays, nothing has changed; if it moves, the outlines tell what has
    outline: bytes = b""  # its main content as marked text, compressed
    ignored: Mapping[str, bool] = _NOTHING  # each of `ignore_selectors`, and whether it matched
    duplicate_hash: str = ""  # equal for copies of one page, whatever their titles
    not_found_hash: str = ""  # equal for a not-found page under any URL
    lacks_data: bool = False  # it is an app's page, and the data that bears its name is gone
    wall: str = ""  # SIGN_IN or CONSENT, if it has such a form
    text_size: int = 0
    blocks: Sequence[str] = ()  # its text, read only to tell what is private, and never stored
    is_search: bool = False  # its URL fills in a text field of its own GET form
    has_scripts: bool = False
    layout: str = ""  # empty if it has no scripts
    need: str = ""  # why it plainly needs a browser
    hash_routes: bool = False
    closed: bool = False  # it ends with </html>
    alternates: Mapping[str, str] = _NOTHING  # language to URL
    images: Sequence[str] = ()
    videos: Sequence[Mapping[str, str]] = ()
    news: Mapping[str, str] = _NOTHING
    fields: Mapping[str, Any] = _NOTHING

    def with_links_of(self, *versions: Page) -> Page:
        return self._replace(
            links=urls.distinct([*page.links for page in versions]),
            guesses=urls.distinct([*page.guesses for page in versions]),
            pager=urls.distinct([*page.pager for page in versions]),
        )


SIGN_IN, CONSENT = "sign-in", "consent"
BROWSER = "(browser)"  # the lane of pages to render; each other lane is a host
# Reasons to render.
SAMPLE = "a sample of its layout"
LAYOUT = "its layout gains from scripts"
SHELL = "empty shell"
MORE_CONTROL = '"view more" control'


Source = Sequence[str]  # what tells whether a response has changed


class Rendering(NamedTuple):
    """What Chrome added to a page, and what that depended on."""

    why: str = ""
    gained_links: Sequence[str] = ()
    gained_content: bool = False
    gained_text: str = ""  # a hash of the words that it gained, if those are all its gain
    steps: Sequence[tuple[str, str, int, int]] = ()  # what was pressed: its kind, label, times, and the links it gave
    expanded: bool = False  # a "view more" control gave links
    newest_first: bool = False  # a quick run has found new links at its start
    capped: bool = False  # max_expansions was reached
    trouble: str = ""
    blocked: Sequence[str] = ()  # scripts and data that robots.txt kept from it
    blocked_data: str = ""  # the first of those that it would have read
    left_alone: str = ""  # a selector for a control that was not followed
    held_back: str = ""  # a request that was not sent, since it may write
    socket: str = ""  # one that was refused, and may have held links
    is_late: bool = False  # it was still waiting for a timer
    has_own_data: bool = False  # it read some that is named as the page is
    empty_data: Sequence[str] = ()  # those of its sources that held nothing
    repeatable: bool = False  # the document, `code` and `sources` are all that it depended on
    code: Mapping[str, Source] = _NOTHING  # scripts and styles
    sources: Mapping[str, Source] = _NOTHING  # data
    public_sources: Mapping[str, Source] = _NOTHING  # both, for the rendering without credentials
    skeleton: str = ""  # a hash of the document without the names of its build
    threw: bool = False
    text_size: int = 0
    served_hash: str = ""
    shown_hash: str = ""

    @property
    def is_the_page(self) -> bool:
        """A sample that gained no content stays as served, so that it looks like its siblings."""
        return self.gained_content or self.why != SAMPLE


class Visit(NamedTuple):
    """The outcome of requesting one URL. While a page is failing, it holds the last good `page`."""

    url: str
    status: int = 0
    fetched_at: int = 0
    seconds: float = 0.0
    size: int = 0
    reason: str = ""  # why there is no page to list
    detail: str = ""
    redirect: str = ""
    failing_since: int = 0
    private: bool = False
    public_hash: str = ""  # of the answer without credentials
    members_hash: str = ""  # of the page with credentials, if it has text that the public one lacks
    etag: str = ""
    last_modified: str = ""
    directives: str = ""  # the headers that bear on listing
    parse_key: str = ""  # the settings that `page` was read with
    body_hash: str = ""
    read_at: int = 0  # when its body last came, rather than a 304
    page_id: int | None = None  # where `page` is stored, once it is
    page: Page | None = None
    rendering: Rendering | None = None

    @property
    def is_down(self) -> bool:
        """Whether it is only remembered. A page that answered but did not render shows that the site is up."""
        return bool(self.failing_since) and self.reason != Reason.RENDER_FAILED


class FoundBy(IntEnum):
    """Where the way to a URL begins. The lowest is the surest."""

    START = 0
    SEED = 1
    LEDGER = 2  # it was listed, but nothing links to it now: an orphan
    CANARY = 3  # it is made up, to learn the site's stock answer


class Discovery(NamedTuple):
    """The best way to a URL, with what any way to it has shown."""

    url: str
    depth: int = 0
    found_by: int = FoundBy.START
    found_on: str = ""
    hops: int = 0  # redirects and canonicals in a row before it
    detour: int = 0  # useless pages in a row before it
    is_guess: bool = False  # no link names it
    is_scripted: bool = False  # only Chrome sees a way to it
    is_pager: bool = False  # a pager leads to it
    is_new: bool = False  # a listed page links to it, and did not last time
    is_seeded: bool = False  # a seed sitemap names it
    is_named: bool = False  # by a redirect, a canonical or an audit, so that a verdict rests on it


class Worth(IntEnum):
    """What a page adds to those before it."""

    NOTHING = 0
    NUMBER = 1  # only another number in a known name, as a day of a calendar does
    LINKS = 2  # only links, which have yet to prove that they lead anywhere
    CONTENT = 3  # words, a picture or a name; or it is the way to a page that has them


class Task(NamedTuple):
    """A URL handed to a worker."""

    url: str
    id: int = 0  # in the queue
    is_guess: bool = False
    before: Visit | None = None  # from the ledger
    had_content: bool = False  # as the rough verdict on that was
    is_trusted: bool = False  # its validators are
    is_due: bool = False  # it is its turn to be downloaded whole, and rendered
    lent_by: str = ""  # for a made-up URL in an app: the page whose document is to be shown under it
    staged: Visit | None = None  # from a run that was interrupted a short while ago
    render_why: str = ""  # set if it is Chrome's turn
    reply: Reply | None = None  # the document to render, if it was kept
    cookies: Cookies = ()  # from the redirects that lead to it, if it answers only with them


class Download(NamedTuple):
    """What a worker returns, failures included."""

    task: Task
    reply: Reply
    is_unchanged: bool = False  # so is all that it depends on, and `task.before` holds
    public: Reply | None = None  # the answer without credentials
    reached: tuple[str, Cookies] | None = None  # the page that its redirects reached, with their cookies
    visit: Visit | None = None  # if the worker has read it already


class Answer(NamedTuple):
    """What a task gave."""

    task: Task
    visit: Visit | None
    is_deferred: bool = False  # no request was made, and the visit is the ledger's


class Location(NamedTuple):
    """A URL as a sitemap or feed that is read gives it."""

    url: str
    is_sitemap: bool = False
    lastmod: str = ""
    extensions: Mapping[str, Any] = _NOTHING  # by the names of their settings


class Entry(NamedTuple):
    """One URL of a sitemap."""

    url: str
    file: str = ""  # what its sitemap's name adds to the main one's
    section: str = ""
    lastmod: str = ""
    changefreq: str = ""
    priority: str = ""
    alternates: Mapping[str, str] = _NOTHING
    images: Sequence[str] = ()
    videos: Sequence[Mapping[str, str]] = ()
    news: Mapping[str, str] = _NOTHING

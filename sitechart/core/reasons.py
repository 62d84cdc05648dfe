"""Every reason for which a URL is left out of the sitemap, with what it means."""

from enum import StrEnum
from typing import Self


class Reason(StrEnum):
    # Not requested.
    OUT_OF_SCOPE = "out_of_scope", "its host is not part of the site; see crawl.allowed_hosts"
    EXCLUDED = "excluded", "it matches a pattern in crawl.exclude"
    NOT_INCLUDED = "not_included", "it matches no pattern in crawl.include"
    ACTION = "action", "it looks like an action, such as logging out or deleting"
    TOO_LONG = "url_too_long", "a sitemap takes only URLs of under 2,048 characters"
    MAX_DEPTH = "max_depth", "it is more clicks away than crawl.max_depth"
    MAX_QUEUE = "max_queue", "the queue had reached crawl.max_queue"
    PUT_OFF = "barren_pattern", "it was put off, since the links like it that were requested gave too few pages"
    TWIN = "other_spelling", "the site also spells it another way, with other escapes or another order of parameters"
    ROBOTS = "robots", "robots.txt forbids it; allow it there, or set fetch.obey_robots = false"
    GUARD = "security_blocked", "its address is not public; to reach a private one, add it to fetch.allow_private"
    # Failed, perhaps only tonight.
    ROBOTS_UNREADABLE = "robots_unreadable", "robots.txt could not be read, so nothing on its host may be crawled"
    CRAWL_DELAY = (
        "crawl_delay",
        "robots.txt sets a Crawl-delay under which no crawl could end; give sitechart a group there",
    )
    HOST_DOWN = "host_down", "its host had stopped answering"
    DNS = "dns_error", "its host name could not be resolved; check the spelling"
    TLS = "tls_error", "the secure connection failed; for a private authority, set fetch.ca_bundle"
    CONNECTION = "connection_error", "the connection failed; check that the server is up"
    PROXY = "proxy_error", "the proxy failed or refused; check fetch.proxy"
    TIMEOUT = "timeout", "it did not arrive within fetch.timeout"
    BAD_RESPONSE = "bad_response", "the server's answer was incomplete or malformed"
    TOO_LARGE = "too_large", "it is larger than fetch.max_bytes"
    HTTP_ERROR = "http_error", "the server answered with an error"
    CHALLENGE = "challenge", "a firewall answered with a challenge; let the crawler through, or use [origins]"
    ERROR_PAGE = "error_page", "it looks like an error page; if it is the real page, run again with --force"
    RENDER_FAILED = "render_failed", "it could not be rendered"
    CRASH = "internal_error", "an error occurred while it was being read"
    # Answered, but does not belong.
    NOT_FOUND = "not_found", "the server says that it does not exist"
    REDIRECT = "redirect", "it redirects"
    REDIRECT_LOOP = "redirect_loop", "its redirects never reach a page"
    NOT_HTML = "not_html", "it is not an HTML page"
    NOINDEX = "noindex", "it is marked noindex"
    READER_ROBOTS = "robots_for_reader", "robots.txt forbids it to the search engine; see sitemap.read_by"
    INSECURE = "http_twin", "it is the http twin of an https site's page"
    EXPIRED = "expired", "it has expired"
    SKIPPED = "skip_selector", "it matches sitemap.skip_selectors"
    UNLISTED = "sitemap_exclude", "it matches a pattern in sitemap.exclude"
    PRIVATE = "private", "it needs credentials; see sitemap.list_private"
    SOFT_404 = "soft_404", "it is the site's not-found page, served with a 200"
    CANONICAL = "canonical", "it names another page as canonical"
    WRONG_GUESS = "wrong_guess", "it was only a guess, and proved to be no page"
    UNLINKED = "unlinked", "nothing has linked to it for sitemap.keep_failing"
    # Adds nothing to the pages that are listed.
    DUPLICATE = "duplicate", "it repeats a listed page"
    VIEW = "view", "it is only a view of another page, such as a filter or an order"
    SEARCH = "search_results", "it shows the results of the site's own search form, and next to no words of its own"
    UTILITY = "utility_page", "it asks for a password, and has next to no words of its own"

    meaning: str

    def __new__(cls, code: str, meaning: str = "") -> Self:
        reason = str.__new__(cls, code)
        reason._value_, reason.meaning = code, meaning
        return reason


Verdict = tuple[Reason, str]  # with its detail

# After one of these, a page keeps its entry and its links for `keep_failing`.
FAILURES = frozenset(
    {
        Reason.GUARD,
        Reason.ROBOTS_UNREADABLE,
        Reason.CRAWL_DELAY,
        Reason.HOST_DOWN,
        Reason.DNS,
        Reason.TLS,
        Reason.CONNECTION,
        Reason.PROXY,
        Reason.TIMEOUT,
        Reason.BAD_RESPONSE,
        Reason.TOO_LARGE,
        Reason.HTTP_ERROR,
        Reason.CHALLENGE,
        Reason.ERROR_PAGE,
        Reason.RENDER_FAILED,
        Reason.CRASH,
    }
)
BROKEN = FAILURES | {Reason.NOT_FOUND, Reason.SOFT_404, Reason.REDIRECT_LOOP}
# crawl.keep overrides these.
NO_PAGE = frozenset({Reason.DUPLICATE, Reason.VIEW, Reason.SEARCH, Reason.UTILITY})
# The fetcher gives these without sending anything.
NOT_REQUESTED = frozenset({Reason.ROBOTS, Reason.GUARD, Reason.ROBOTS_UNREADABLE, Reason.CRAWL_DELAY, Reason.HOST_DOWN})


def describe(reason: str, detail: str = "") -> str:
    meaning = Reason(reason).meaning
    return f"{meaning} ({detail})" if detail else meaning

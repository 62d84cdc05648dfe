"""Every reason for which a URL is left out of the sitemap."""

from enum import StrEnum


class Reason(StrEnum):
    # Not requested.
    OUT_OF_SCOPE = "out_of_scope"
    EXCLUDED = "excluded"
    NOT_INCLUDED = "not_included"
    ACTION = "action"
    TOO_LONG = "url_too_long"
    MAX_DEPTH = "max_depth"
    MAX_QUEUE = "max_queue"
    PUT_OFF = "barren_pattern"
    TWIN = "other_spelling"
    ROBOTS = "robots"
    GUARD = "security_blocked"
    # Failed, perhaps only tonight.
    ROBOTS_UNREADABLE = "robots_unreadable"
    CRAWL_DELAY = "crawl_delay"
    HOST_DOWN = "host_down"
    DNS = "dns_error"
    TLS = "tls_error"
    CONNECTION = "connection_error"
    PROXY = "proxy_error"
    TIMEOUT = "timeout"
    BAD_RESPONSE = "bad_response"
    TOO_LARGE = "too_large"
    HTTP_ERROR = "http_error"
    CHALLENGE = "challenge"
    ERROR_PAGE = "error_page"
    RENDER_FAILED = "render_failed"
    CRASH = "internal_error"
    # Answered, but does not belong.
    NOT_FOUND = "not_found"
    REDIRECT = "redirect"
    REDIRECT_LOOP = "redirect_loop"
    NOT_HTML = "not_html"
    NOINDEX = "noindex"
    READER_ROBOTS = "robots_for_reader"
    INSECURE = "http_twin"
    EXPIRED = "expired"
    SKIPPED = "skip_selector"
    UNLISTED = "sitemap_exclude"
    PRIVATE = "private"
    SOFT_404 = "soft_404"
    CANONICAL = "canonical"
    WRONG_GUESS = "wrong_guess"
    UNLINKED = "unlinked"
    # Adds nothing to the pages that are listed.
    DUPLICATE = "duplicate"
    VIEW = "view"
    SEARCH = "search_results"
    UTILITY = "utility_page"

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


Verdict = tuple[Reason, str]  # with its detail

_MEANINGS = {
    Reason.OUT_OF_SCOPE: "its host is not part of the site; see crawl.allowed_hosts",
    Reason.EXCLUDED: "it matches a pattern in crawl.exclude",
    Reason.NOT_INCLUDED: "it matches no pattern in crawl.include",
    Reason.ACTION: "it looks like an action, such as logging out or deleting",
    Reason.TOO_LONG: "a sitemap takes only URLs of under 2,048 characters",
    Reason.MAX_DEPTH: "it is more clicks away than crawl.max_depth",
    Reason.MAX_QUEUE: "the queue had reached crawl.max_queue",
    Reason.PUT_OFF: "it was put off, since the links like it that were requested gave too few pages",
    Reason.TWIN: "the site also spells it another way, with other escapes or another order of parameters",
    Reason.ROBOTS: "robots.txt forbids it; allow it there, or set fetch.obey_robots = false",
    Reason.GUARD: "its address is not public; to reach a private one, add it to fetch.allow_private",
    Reason.ROBOTS_UNREADABLE: "robots.txt could not be read, so nothing on its host may be crawled",
    Reason.CRAWL_DELAY: "robots.txt sets a Crawl-delay under which no crawl could end; give sitechart a group there",
    Reason.HOST_DOWN: "its host had stopped answering",
    Reason.DNS: "its host name could not be resolved; check the spelling",
    Reason.TLS: "the secure connection failed; for a private authority, set fetch.ca_bundle",
    Reason.CONNECTION: "the connection failed; check that the server is up",
    Reason.PROXY: "the proxy failed or refused; check fetch.proxy",
    Reason.TIMEOUT: "it did not arrive within fetch.timeout",
    Reason.BAD_RESPONSE: "the server's answer was incomplete or malformed",
    Reason.TOO_LARGE: "it is larger than fetch.max_bytes",
    Reason.HTTP_ERROR: "the server answered with an error",
    Reason.CHALLENGE: "a firewall answered with a challenge; let the crawler through, or use [origins]",
    Reason.ERROR_PAGE: "it looks like an error page; if it is the real page, run again with --force",
    Reason.RENDER_FAILED: "it could not be rendered",
    Reason.CRASH: "an error occurred while it was being read",
    Reason.NOT_FOUND: "the server says that it does not exist",
    Reason.REDIRECT: "it redirects",
    Reason.REDIRECT_LOOP: "its redirects never reach a page",
    Reason.NOT_HTML: "it is not an HTML page",
    Reason.NOINDEX: "it is marked noindex",
    Reason.READER_ROBOTS: "robots.txt forbids it to the search engine; see sitemap.read_by",
    Reason.INSECURE: "it is the http twin of an https site's page",
    Reason.EXPIRED: "it has expired",
    Reason.SKIPPED: "it matches sitemap.skip_selectors",
    Reason.UNLISTED: "it matches a pattern in sitemap.exclude",
    Reason.PRIVATE: "it needs credentials; see sitemap.list_private",
    Reason.SOFT_404: "it is the site's not-found page, served with a 200",
    Reason.CANONICAL: "it names another page as canonical",
    Reason.DUPLICATE: "it repeats a listed page",
    Reason.WRONG_GUESS: "it was only a guess, and proved to be no page",
    Reason.UNLINKED: "nothing has linked to it for sitemap.keep_failing",
    Reason.VIEW: "it is only a view of another page, such as a filter or an order",
    Reason.SEARCH: "it shows the results of the site's own search form, and next to no words of its own",
    Reason.UTILITY: "it asks for a password, and has next to no words of its own",
}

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

"""What the owner of a judged crawl should know. A warning needs attention, and a note does not."""

from collections import Counter
from collections.abc import Iterator, Mapping
from urllib.parse import quote

from sitechart.core import urls
from sitechart.core.reasons import Reason, describe
from sitechart.core.text import counted
from sitechart.crawl.night import Night
from sitechart.listing.audience import Audience
from sitechart.listing.verdicts import Listing
from sitechart.store.findings import Flag
from sitechart.store.lifecycle import Store

Flagged = Mapping[Flag, tuple[int, str]]

_LEAST_FOR_ONE_CANONICAL = 5

_WARNINGS = {
    Flag.FAILING: "failed, and kept from the last crawl",
    Flag.HOST_DOWN: "not requested, because the host had stopped answering",
    Flag.CRASHED: "lost to an error in sitechart or in a hook; -vv shows where",
    Flag.RENDER_TROUBLE: "not wholly rendered",
    Flag.CAPPED: "still giving links at browser.max_expansions",
    Flag.SHELL_BLOCKED: "kept from rendering by robots.txt, which stops search engines too",
    Flag.DATA_BLOCKED: "rendered without data that robots.txt forbids, so links may be missing;"
    " allow it there, or add it to browser.ignore_requests",
    Flag.HELD_BACK: "with a request that was not sent, since it may write. If it only reads, add it to"
    " browser.safe_posts; if not, to browser.ignore_requests",
    Flag.SOCKET: "with a WebSocket or an event stream, which Chrome is refused. Name the pages behind it in"
    " crawl.seed_sitemaps, and add it to browser.ignore_requests",
    Flag.LATE: "still loading when the wait ended; raise browser.settle",
    Flag.LEFT_ALONE: 'with a pager or "view more" that was not followed; browser.more_selectors can name it',
}
_NOTES = {
    Flag.HASH_ROUTES: "with links to #/ routes, which no sitemap can list; use history routing",
    Flag.BAD_CANONICAL: "with a canonical that is not one http(s) URL; ignored",
    Flag.UNRENDERED: "empty without JavaScript, and not rendered",
    Flag.PART_BLOCKED: "rendered without something that robots.txt forbids",
}


def warnings(night: Night, listing: Listing, flagged: Flagged, left_out: Mapping[str, int]) -> Iterator[str]:
    yield from _about_flags(_WARNINGS, flagged, listing.audience)
    for limit in Reason.MAX_DEPTH, Reason.MAX_QUEUE:
        if unvisited := left_out.get(limit):
            yield f"crawl.{limit} was reached, so {counted(unvisited, 'URL')} went unvisited"
    for canonical, count, example in night.store.judging.shared_canonicals(_LEAST_FOR_ONE_CANONICAL):
        yield (
            f"{count:,} pages with different titles, such as {example}, name {canonical} as canonical, and so are not"
            " listed. If they are pages of their own, mend their canonical; if not, add them to sitemap.exclude"
        )
    yield from _about_robots(night.store, listing.audience)
    yield from _about_base_url(night)
    if night.clock_error:
        yield f"This machine's clock is {abs(night.clock_error) / 3600:,.0f} hours off; the site's dated the pages"


def notes(listing: Listing, flagged: Flagged) -> Iterator[str]:
    yield from _about_flags(_NOTES, flagged, listing.audience)
    for objection, count in listing.canonicals.ignored.items():
        yield f"{counted(count, 'canonical')} ignored, as {objection}: {listing.canonicals.examples[objection]}"


def why_only_one(night: Night, left_out: Mapping[str, int]) -> str:
    if reason := next(iter(left_out), None):
        return f"Only one page is listed. Of the others, the commonest fate is that {describe(reason)}."
    visit = night.store.stage.visit(night.store.stage.landing(night.starts[0]))
    links = [link for link in visit.page.links if link != visit.url] if visit and visit.page else []
    if hosts := Counter(map(urls.authority, links)):
        commonest = hosts.most_common()[0][0]
        return f"Only one page is listed: its links lead elsewhere, mostly to {commonest}; see crawl.allowed_hosts."
    return "Only one page is listed: it has no links to follow. Are they nofollow, or made by a script?"


def with_rule(url: str, verdict: tuple[str, str], audience: Audience) -> tuple[str, str]:
    """The verdict, with the line of robots.txt if that is the cause."""
    robot = {Reason.ROBOTS.value: audience.us, Reason.READER_ROBOTS.value: audience.reader}.get(verdict[0])
    return (verdict[0], audience.rule_against(url, robot)) if robot else verdict


def _about_flags(meanings: Mapping[Flag, str], flagged: Flagged, audience: Audience) -> Iterator[str]:
    for flag, (count, example) in flagged.items():
        if flag in meanings:
            if flag in (Flag.SHELL_BLOCKED, Flag.DATA_BLOCKED, Flag.PART_BLOCKED):
                example += "; " + audience.rule_against(example.rpartition(" ")[2], audience.us)
            yield f"{counted(count, 'page')} {meanings[flag]} (such as {example})"


def _about_robots(store: Store, audience: Audience) -> Iterator[str]:
    """A page that is closed to all is meant to be. One that is closed to us alone is missing from the sitemap."""
    if missed := [url for url in store.findings.linked_with(Reason.ROBOTS) if audience.may_show(url)]:
        yield (
            f"robots.txt keeps {audience.us} from {counted(len(missed), 'URL')} that {audience.reader} may read,"
            f" such as {missed[0]} ({audience.rule_against(missed[0], audience.us)})"
        )


def _about_base_url(night: Night) -> Iterator[str]:
    """By the protocol, a sitemap speaks only for its own folder, unless the site's robots.txt names it."""
    sitemap, store = night.settings.sitemap, night.store
    if not sitemap.base_url:
        return
    folder, home = sitemap.base_url.rstrip("/") + "/", urls.origin(store.stage.landing(night.starts[0]))
    address = folder + quote(sitemap.path.name)
    outside = sum(url.startswith(home + "/") and not url.startswith(folder) for url in store.findings.listed())
    if outside and address not in store.get("robots", {}).get(home, ""):
        yield (
            f"sitemap.base_url puts {counted(outside, 'URL')} outside the sitemap's folder, {folder}, where search"
            f' engines may ignore them. Serve it from the root, or add "Sitemap: {address}" to {home}/robots.txt'
        )

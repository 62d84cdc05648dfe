"""Which URLs belong to the site, and which of those may be requested."""

from collections.abc import Sequence
from functools import lru_cache

from sitechart.core import actions, urls
from sitechart.core.reasons import Reason
from sitechart.core.records import MAX_HOPS, Discovery, FoundBy
from sitechart.settings import Settings


class Scope:
    def __init__(self, settings: Settings, start_urls: Sequence[str]) -> None:
        self._crawl = crawl = settings.crawl
        self._has_credentials = settings.has_credentials
        self._unlisted = settings.sitemap.exclude
        self.starts, self.home = dict.fromkeys(start_urls).keys(), start_urls[0]
        self._origins = {twin for url in start_urls for twin in urls.origin_twins(url)}
        self._domains = tuple(name[1:] for name in crawl.allowed_hosts if name.startswith("*."))
        if crawl.allow_subdomains:
            self._domains += tuple("." + urls.host(url).removeprefix("www.") for url in start_urls)
        self._covers = lru_cache(maxsize=1024)(self._covers_origin)

    def __contains__(self, url: str) -> bool:
        return self._covers(urls.origin(url))

    def _covers_origin(self, origin: str) -> bool:
        host = urls.host(origin)
        return origin in self._origins or host in self._crawl.allowed_hosts or host.endswith(self._domains)

    def keeps(self, url: str) -> bool:
        """Whether the owner has overruled every heuristic."""
        return bool(urls.first_match(self._crawl.keep, url))

    def unlisted_by(self, url: str) -> str:
        """The pattern in sitemap.exclude that the URL matches."""
        return urls.first_match(self._unlisted, url)

    def reason_against(self, url: str) -> str:
        """For a listed page that the run has not requested."""
        if refusal := self.refusal(Discovery(url)):
            return refusal[0]
        return Reason.UNLISTED if self.unlisted_by(url) else ""

    def refusal(self, discovery: Discovery) -> tuple[Reason, str] | None:
        """Why the URL may not be queued, with the rule that says so. robots.txt is the fetcher's to apply."""
        url, crawl = discovery.url, self._crawl
        if url not in self:
            return Reason.OUT_OF_SCOPE, ""
        if len(url) > urls.MAX_LENGTH:
            return Reason.TOO_LONG, ""
        if matched := urls.first_match(crawl.exclude, url):
            return Reason.EXCLUDED, matched
        if discovery.hops > MAX_HOPS:
            return Reason.REDIRECT_LOOP, f"more than {MAX_HOPS} in a row"
        if url in self.starts or discovery.found_by == FoundBy.CANARY:
            return None
        # At depth 0, it is where a start URL redirects to.
        if crawl.include and discovery.depth and not urls.first_match(crawl.include, url):
            return Reason.NOT_INCLUDED, ""
        if self._is_action(discovery) and not self.keeps(url):
            return Reason.ACTION, ""
        if crawl.max_depth is not None and discovery.depth > crawl.max_depth:
            return Reason.MAX_DEPTH, ""
        return None

    def _is_action(self, discovery: Discovery) -> bool:
        if discovery.is_guess and not discovery.is_pager and actions.looks_like_action(discovery.url):
            return True
        return actions.is_action(discovery.url) or (self._has_credentials and actions.is_members_action(discovery.url))

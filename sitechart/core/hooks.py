"""The four parts of a crawl that a program can replace."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

lazy from bs4 import BeautifulSoup

from sitechart.core.records import Reply, Request


class Downloader(Protocol):
    """Makes one exchange, without following redirects. Called from several threads.

    robots.txt, the pace and retries still apply. It opens its own sockets, so the address guard does not.
    """

    def __call__(self, request: Request, /) -> Reply: ...


class PageProcessor(Protocol):
    """Returns JSON values to add to a page's `fields`. Called from several threads."""

    def __call__(self, url: str, soup: BeautifulSoup, /) -> Mapping[str, Any] | None: ...


class Scheduler(Protocol):
    """Ranks a queued URL; the lowest rank on each host goes first. The built-in rank is the depth."""

    def __call__(self, url: str, depth: int, /) -> float: ...


class UrlPolicy(Protocol):
    """Filters each URL that is found, then rewrites it. The result still meets the scope, robots.txt and the guard."""

    def allows(self, url: str, /) -> bool: ...

    def rewrite(self, url: str, /) -> str: ...


@dataclass(frozen=True)
class Hooks:
    downloader: Downloader | None = None
    processor: PageProcessor | None = None
    scheduler: Scheduler | None = None
    url_policy: UrlPolicy | None = None

    @property
    def read_pages(self) -> bool:
        """Whether any has a say in what a page is parsed into."""
        return bool(self.processor or self.url_policy)

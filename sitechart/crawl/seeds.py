"""Pages from `seed_sitemaps`, which no link may reach."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from sitechart.core import urls
from sitechart.core.reasons import describe
from sitechart.core.records import Discovery, Fetch, FoundBy, Request
from sitechart.crawl.frontier import Frontier
from sitechart.publish.swap import ReadSitemap
from sitechart.settings import Settings
from sitechart.store.state import State

MAX_FILES = 5000
MAX_NESTING = 3  # an index of indexes is against the protocol, but common
_MAX_BYTES = 60_000_000
_BATCH = 10_000


class Seeds:
    """Offered once the links are exhausted, so that a page that a link reaches has its click path."""

    def __init__(
        self,
        settings: Settings,
        state: State,
        frontier: Frontier,
        fetch: Fetch,
        read: ReadSitemap,
        rewrite: Callable[[str], str],
    ) -> None:
        self.problems: list[str] = []
        self._state, self._frontier, self._rewrite = state, frontier, rewrite
        self._urls = chain(_named_by(settings.crawl.seed_sitemaps, fetch, read, self.problems), self._remembered())

    def offer_some(self) -> bool:
        """False once there are no more."""
        batch = list(islice(self._urls, _BATCH))
        for url in self._frontier.unknown(filter(None, map(self._rewrite, batch)), 1, FoundBy.SEEDED):
            self._frontier.offer(Discovery(url, 1, FoundBy.SEEDED))
        return bool(batch)

    def _remembered(self) -> Iterator[str]:
        """A seed that fails tonight must not take its pages with it."""
        if self.problems:
            yield from (
                url
                for (url,) in self._state.db.execute(
                    "SELECT url FROM memory WHERE seeded AND links NOT NULL"
                ).fetchall()
            )


def _named_by(seeds: Iterable[str | Path], fetch: Fetch, read: ReadSitemap, problems: list[str]) -> Iterator[str]:
    """Each page that the seeds name. What cannot be read is added to `problems`."""
    queue: deque[tuple[str | Path, int]] = deque((seed, 0) for seed in seeds)
    seen = {seed for seed, _ in queue}
    while queue:
        source, nesting = queue.popleft()
        base = source if isinstance(source, str) else ""
        try:
            for location, is_sitemap, _ in read(_contents(source, fetch)):
                if not (url := urls.resolve(location, base)):
                    continue
                if not is_sitemap:
                    yield url
                elif url not in seen:
                    if nesting >= MAX_NESTING or len(seen) >= MAX_FILES:
                        raise ValueError(f"indexes may nest {MAX_NESTING} deep and name {MAX_FILES:,} files in all")
                    seen.add(url)
                    queue.append((url, nesting + 1))
        except (OSError, ValueError) as error:
            problems.append(f"The seed sitemap {source} could not be read in full: {error}")


def _contents(source: str | Path, fetch: Fetch) -> bytes:
    if isinstance(source, Path):
        if source.stat().st_size > _MAX_BYTES:
            raise ValueError(f"it is larger than {_MAX_BYTES:,} bytes")
        return source.read_bytes()
    reply = fetch(Request(source, {"accept": "*/*"}, max_bytes=_MAX_BYTES))
    if reply.failure or reply.status != 200:
        raise ValueError(describe(reply.failure, reply.detail) if reply.failure else reply.summary)
    return reply.body

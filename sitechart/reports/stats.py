"""What a run has to say for itself."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

UNLINKED, MOVED, UNCHECKED = "orphan entry", "moved", "not checked"  # what an audit finds that is no fault


@dataclass
class Stats:
    """`to_dict()` is what summary.json holds."""

    start_urls: list[str] = field(default_factory=list)
    started_at: str = ""
    seconds: float = 0.0
    outcome: str = "crawled"  # or: published, unchanged, dry run, audited, withheld, stopped
    error: str = ""  # why it was withheld
    complete: bool = True  # false if a limit cut it short
    resumed: bool = False
    quick: bool = False
    oldest_check: str = ""  # of a listed page, after a run that did not request them all
    checked_for_orphans: bool = False  # a seed or the ledger named pages, and all links were followed
    listed: int = 0
    requested: int = 0
    rendered: int = 0
    not_modified: int = 0
    downloaded_bytes: int = 0
    robots_skipped: int = 0
    security_blocked: int = 0
    left_out: dict[str, int] = field(default_factory=dict)
    added: int = 0
    removed: int = 0
    modified: int = 0
    changes: dict[str, list[str]] = field(default_factory=dict)  # the first URLs of each kind
    sitemap: str = ""
    files_written: list[str] = field(default_factory=list)
    patterns: list[dict[str, Any]] = field(default_factory=list)  # the groups of links that were put off
    audited: str = ""  # the sitemap, under --audit
    audit: dict[str, int] = field(default_factory=dict)  # how many of each kind of finding
    report: str = ""  # the path of report.html, if it is apart from the real one
    warnings: list[str] = field(default_factory=list)  # these need attention
    notes: list[str] = field(default_factory=list)

    @property
    def is_published(self) -> bool:
        return self.outcome in ("published", "unchanged")

    @property
    def audit_faults(self) -> int:
        return sum(count for kind, count in self.audit.items() if kind not in (UNLINKED, MOVED, UNCHECKED))

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class PageRecord:
    """One line of pages.jsonl. While the crawl is under way, `in_sitemap` is None."""

    url: str
    status: int | None
    depth: int
    title: str
    description: str
    headings: list[str]
    link_count: int
    content_hash: str | None
    fetched_at: str
    found_on: str | None
    rendered: bool
    render_reason: str | None
    redirects_to: str | None
    in_sitemap: bool | None
    reason: str | None
    detail: str | None
    lastmod: str | None
    fields: dict[str, Any]

    def __str__(self) -> str:
        remarks = [
            self.reason,
            self.detail,
            self.redirects_to,
            self.render_reason and f"rendered: {self.render_reason}",
        ]
        return f"{self.status or '---'} {self.url} {'; '.join(filter(None, remarks))}".rstrip()


@dataclass(frozen=True)
class Result:
    """Unpacks as `pages, stats`."""

    requested: list[PageRecord]  # every URL, with redirects and failures
    stats: Stats

    @property
    def pages(self) -> list[PageRecord]:
        """The final pages: those that gave a document of their own, whether or not it is listed."""
        return [
            page
            for page in self.requested
            if page.content_hash and not page.redirects_to and page.reason != "wrong_guess"
        ]

    def __iter__(self) -> Iterator[Any]:
        return iter((self.pages, self.stats))

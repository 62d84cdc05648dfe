"""Every setting, declared once with its default, its check and its help."""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from ipaddress import IPv4Network, IPv6Network
from pathlib import Path
from typing import Any, Self

import sitechart.settings.checks as checks
import sitechart.settings.variables as variables
from sitechart.core import urls
from sitechart.core.errors import SettingsError
from sitechart.core.files import sibling
from sitechart.core.text import digest
from sitechart.core.version import __version__
from sitechart.settings.checks import flag, many, one_of, whole
from sitechart.settings.loading import Tables, build, build_table, overlay, read_toml, setting
from sitechart.settings.secrets import Login, Secrets

MAX_PAGES = 2_000_000
_FOLLOWING = ("images", "videos", "hreflang", "documents")

Patterns = tuple[re.Pattern[str], ...]


@dataclass(frozen=True, kw_only=True)
class Crawl:
    start_urls: tuple[str, ...] = setting([], many(checks.url), "Where to start. Without a scheme, a URL is https.")
    allowed_hosts: tuple[str, ...] = setting(
        [], many(checks.host), "More hosts to crawl, on any port. `*.example.com` covers subdomains."
    )
    allow_subdomains: bool = setting(False, flag, "Also crawl the subdomains of the start hosts.")
    include: Patterns = setting(
        [], many(checks.pattern), "Regular expressions; a URL must hold one. Start URLs are always crawled."
    )
    exclude: Patterns = setting([], many(checks.pattern), "Regular expressions; a URL that holds one is not requested.")
    keep: Patterns = setting(
        [], many(checks.pattern), "Regular expressions; a URL that holds one is crawled and listed, view or not."
    )
    drop_params: tuple[str, ...] = setting(
        [], many(checks.text), "Query parameters to drop, besides tracking and session ones. `*` is a wildcard."
    )
    follow_nofollow: bool = setting(False, flag, "Follow links that are marked `nofollow`.")
    seed_sitemaps: tuple[str | Path, ...] = setting(
        [], many(checks.url_or_path), "Sitemaps, feeds and lists of URLs to crawl too, besides those in robots.txt."
    )
    ignore_selectors: tuple[str, ...] = setting(
        [], many(checks.selector), "Parts of a page that are no change, where that is not learnt by itself."
    )
    workers: int = setting(8, whole(1, 256), "Requests at a time.")
    max_pages: int = setting(MAX_PAGES, whole(1), "Stop after requesting this many URLs.")
    max_depth: int | None = setting(None, whole(0), "Go no more clicks than this from a start URL.")
    max_queue: int | None = setting(None, whole(1), "Pass over new URLs while this many are waiting.")
    max_time: float | None = setting(None, checks.some_time, "Stop after this long; the next run goes on from there.")


@dataclass(frozen=True, kw_only=True)
class Fetch:
    user_agent: str = setting(
        f"sitechart/{__version__}",
        checks.header_text,
        "Sent with each request. Its product name is used in robots.txt.",
    )
    delay: float = setting(0.1, checks.duration, "Between requests to one host. `Crawl-delay` raises it.")
    timeout: float = setting(30, checks.some_time, "For one whole exchange.")
    retries: int = setting(3, whole(0, 10), "Further tries after a network error, 408, 429 or 5xx.")
    max_bytes: int = setting(15_000_000, whole(1), "The largest response, after decompression.")
    obey_robots: bool = setting(True, flag, "Obey robots.txt.")
    allow_private: tuple[IPv4Network | IPv6Network, ...] = setting(
        [], many(checks.private_range), 'Private ranges that may be reached, such as `"10.1.0.0/16"`.'
    )
    ca_bundle: Path | None = setting(None, checks.path, "A PEM file of authorities to trust, besides the usual ones.")
    headers: Mapping[str, variables.Filled] = setting(
        {}, variables.headers, "Sent to the site alone. `$NAME` in a value is read from the environment, and is secret."
    )
    proxy: variables.Proxy | None = setting(
        None, variables.proxy, "An HTTP proxy for every request, Chrome's too. Give its password as `$NAME`."
    )

    @property
    def secrets(self) -> dict[str, str]:
        """The secrets that these settings take from the environment."""
        values = [*self.headers.values(), *([self.proxy.login] if self.proxy else [])]
        return {name: secret for value in values for name, secret in value.secrets.items()}


@dataclass(frozen=True, kw_only=True)
class Browser:
    mode: str = setting("auto", one_of("auto", "always", "never"), "Which pages to render: `auto`, `always`, `never`.")
    workers: int = setting(1, whole(1, 64), "Browsers at a time. Each wants a core and about 300 MB.")
    timeout: float = setting(30, checks.some_time, "Give up on a page after this long without progress.")
    settle: float = setting(2, checks.duration, "The longest wait for a page's timers and animations, at each step.")
    max_expansions: int = setting(
        50_000, whole(0), "Clicks and scrolls on one page. A list ends sooner, once it gives nothing new."
    )
    more_selectors: tuple[str, ...] = setting(
        [], many(checks.selector), 'Controls to click, besides the built-in "view more" patterns.'
    )
    render_urls: Patterns = setting(
        [], many(checks.pattern), "Regular expressions for URLs that `auto` always renders."
    )
    safe_posts: Patterns = setting(
        [], many(checks.pattern), "Regular expressions for URLs where a page's POST only reads, and may always be sent."
    )
    ignore_requests: Patterns = setting(
        [], many(checks.pattern), "Regular expressions for a page's requests that are neither sent nor warned of."
    )
    binary: str | Path | None = setting(None, checks.program, "Chrome or Chromium, if it is not found by itself.")
    driver: str | Path | None = setting(None, checks.program, "chromedriver, if it is not found by itself.")
    remote_url: str | None = setting(None, checks.url, "A Selenium Grid to render on.")


@dataclass(frozen=True, kw_only=True)
class Section:
    name: str = setting("", lambda name: name and _file_name_part(name), "Its URLs go to `sitemap-NAME.xml`.")
    pattern: re.Pattern[str] = setting(None, checks.pattern, "A regular expression; the first section to match wins.")
    changefreq: str | None = setting(
        None, one_of("always", "hourly", "daily", "weekly", "monthly", "yearly", "never"), "From `always` to `never`."
    )
    priority: float | None = setting(None, checks.share, "From 0 to 1.")


def _file_name_part(name: object) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,60}", checks.text(name)):
        raise ValueError("it becomes part of a file name, so use only letters, digits, - and _")
    return checks.text(name)


def _section(table: object) -> Section:
    section = build_table(Section, table, "sitemap.sections", Path())
    if not section.pattern:
        raise ValueError('each section needs a pattern, as in { name = "jobs", pattern = "/jobs/" }')
    return section


def _sitemap_path(value: object) -> Path:
    if not checks.path(value).name.lower().endswith((".xml", ".xml.gz")):
        raise ValueError('expected a file name that ends in .xml or .xml.gz, such as "public/sitemap.xml"')
    return checks.path(value)


@dataclass(frozen=True, kw_only=True)
class Sitemap:
    path: Path = setting("output_sitemaps/sitemap.xml", _sitemap_path, "The file to write. `.xml.gz` compresses it.")
    base_url: str | None = setting(None, checks.url, "Where its folder is served, if not at the site's root.")
    also: tuple[str, ...] = setting([], many(checks.url), "URLs of other tools' sitemaps, to name in the index.")
    max_shrink: float = setting(0.3, checks.share, "Withhold a sitemap that would lose more than this share of URLs.")
    keep_failing: float = setting(
        "7d", checks.duration, "How long a page that is failing, or that nothing links to, stays listed."
    )
    lastmod: str = setting(
        "auto",
        one_of("auto", "known", "off"),
        "`known` omits dates that are only when a page appeared; `off` omits all.",
    )
    read_by: str = setting(
        "googlebot", checks.robot, "The robot whose `noindex` and robots.txt rules also decide what is listed."
    )
    exclude: Patterns = setting(
        [], many(checks.pattern), "Regular expressions; a URL that holds one is crawled and followed, but not listed."
    )
    skip_selectors: tuple[str, ...] = setting([], many(checks.selector), "A page that matches one is not listed.")
    list_private: bool = setting(False, flag, "Also list pages that answer only with credentials.")
    images: bool | None = setting(None, flag, "List each page's images.")
    videos: bool | None = setting(None, flag, "List each page's videos.")
    hreflang: bool | None = setting(None, flag, "List each page's translations.")
    news: bool = setting(False, flag, "Write the articles of the last two days to `sitemap-news.xml`.")
    documents: bool | None = setting(None, flag, "Also list PDF and office documents.")
    sections: tuple[Section, ...] = setting([], many(_section), "Named parts of the sitemap; see below.")
    indexnow_endpoint: str = setting(
        "https://api.indexnow.org/indexnow", checks.url, "Where changes are sent, if `SITECHART_INDEXNOW_KEY` is set."
    )
    on_change: tuple[str, ...] = setting(
        [], checks.command, "A command, as a list, to run in the config file's folder when the sitemap has changed."
    )


@dataclass(frozen=True, kw_only=True)
class Data:
    dir: Path = setting("crawl_data", checks.path, "For the database, the reports and earlier sitemaps. Private.")


def _origin_source(value: object) -> str | Path:
    is_server = isinstance(value, str) and "://" in value
    return checks.origin(value) if is_server else checks.path(value)


TABLES: Tables = {
    "crawl": Crawl,
    "fetch": Fetch,
    "origins": (checks.origin, _origin_source),
    "browser": Browser,
    "sitemap": Sitemap,
    "data": Data,
    "extract": (checks.text, checks.extractor),
}


@dataclass(frozen=True, kw_only=True)
class Settings:
    crawl: Crawl
    fetch: Fetch
    origins: Mapping[str, str | Path]
    browser: Browser
    sitemap: Sitemap
    data: Data
    extract: Mapping[str, tuple[str, str]]
    folder: Path  # where relative paths start
    secrets: Secrets = field(default_factory=Secrets.from_env)

    @classmethod
    def from_file(cls, path: str | Path, **overrides: Any) -> Self:
        """Read a TOML file. The environment overrides it, and `overrides`, as for `from_env`, override both."""
        return cls._layered(read_toml(Path(path)), overrides, Path(path).absolute().parent)

    @classmethod
    def from_env(cls, **overrides: Any) -> Self:
        """Takes the [crawl] and [fetch] keys by name, and any table as a dict: `browser={"mode": "never"}`."""
        return cls._layered({}, overrides, Path.cwd())

    @classmethod
    def _layered(cls, tables: dict[str, Any], overrides: Mapping[str, Any], folder: Path) -> Self:
        if agent := os.environ.get("SITECHART_USER_AGENT", "").strip():
            overlay(tables, {"fetch": {"user_agent": agent}})
        fetch_keys = {each.name for each in fields(Fetch)}
        for key, value in overrides.items():
            overlay(
                tables, {key: value} if key in TABLES else {"fetch" if key in fetch_keys else "crawl": {key: value}}
            )
        return cls(**build(TABLES, tables, folder), folder=folder)

    @cached_property
    def robots(self) -> tuple[str, str]:
        """Our name and that of the sitemap's reader, as robots.txt and robots tags know them."""
        agent = self.fetch.user_agent  # such as "Mozilla/5.0 (compatible; name/1.0)"
        named = re.search(r"compatible; *+([\w-]++)", agent) or re.search(r"([\w-]++)", agent)
        return named[1].lower() if named else "sitechart", self.sitemap.read_by

    @cached_property
    def login(self) -> Login:
        return self.secrets.login(self.fetch.headers)

    @cached_property
    def has_credentials(self) -> bool:
        return bool(self.login.authorization or self.login.cookies)

    @cached_property
    def has_secrets(self) -> bool:
        """Whether answers are searched for any."""
        return self.has_credentials or bool(self.fetch.secrets)

    def following(self, extensions: Collection[str]) -> Self:
        """With each extension that is unset turned on or off, by those of the sitemap that was taken over."""
        unset: dict[str, Any] = {name: name in extensions for name in _FOLLOWING if getattr(self.sitemap, name) is None}
        return replace(self, sitemap=replace(self.sitemap, **unset))

    def environment(self) -> dict[str, str]:
        """For the programs that we start: ours, without the secrets."""
        hidden = {*Secrets.variables(), *self.fetch.secrets}
        return {name: value for name, value in os.environ.items() if name not in hidden}

    def starts(self, given: Sequence[str]) -> Sequence[str]:
        """The start URLs that a program gave, checked, or else those of the settings."""
        starts = build_table(Crawl, {"start_urls": given}, "crawl", self.folder).start_urls or self.crawl.start_urls
        if not starts:
            raise SettingsError("no start URL; pass one, or set crawl.start_urls")
        return starts

    def reach_key(self, start_urls: Sequence[str]) -> str:
        """Stands for all that decides which pages a crawl finds. Only under the same one is a page known to be new."""
        crawl = replace(self.crawl, start_urls=tuple(start_urls), workers=1, max_pages=1, max_time=None)
        groups = crawl.include, crawl.exclude, crawl.keep, self.sitemap.exclude
        patterns = [[each.pattern for each in group] for group in groups]  # repr cuts long ones
        reading = self.browser.mode, self.browser.more_selectors, self.has_credentials
        return digest(repr((crawl, patterns, self.fetch.obey_robots, reading)).encode())

    @cached_property
    def parse_key(self) -> str:
        """Stands for all that decides what is read from a page. A stored page is reused only under the same one."""
        crawl, sitemap, browser = self.crawl, self.sitemap, self.browser
        reading = (
            (__version__, self.fetch.user_agent, self.origins, self.extract, self.has_credentials),
            (crawl.ignore_selectors, crawl.drop_params, crawl.follow_nofollow, sitemap.read_by, sitemap.list_private),
            (sitemap.skip_selectors, sitemap.images, sitemap.videos, sitemap.news, sitemap.documents),
            (browser.mode, browser.more_selectors, browser.render_urls, browser.max_expansions, browser.settle),
            (browser.safe_posts, browser.ignore_requests),
        )
        return digest(repr(reading).encode())[:8]

    def _own_files(self) -> set[str]:
        """Their URLs, for the main host."""
        sitemap = self.sitemap
        folders = [sitemap.base_url.rstrip("/")] if sitemap.base_url else map(urls.origin, self.crawl.start_urls)
        names = ["", "pages", *(section.name for section in sitemap.sections)]
        return {f"{folder}/{sibling(sitemap.path, name).name}" for folder in folders for name in names}

    def __post_init__(self) -> None:
        public = self.sitemap.path.parent.resolve()
        if self.data.dir.resolve() == public:
            raise SettingsError(f"data.dir is private, but {public} is the sitemap's folder; choose another")
        if self.sitemap.news and any(section.name == "news" for section in self.sitemap.sections):
            raise SettingsError('sitemap.sections: the name "news" is taken by sitemap.news; choose another')
        for url in self._own_files().intersection(self.sitemap.also):
            raise SettingsError(f"sitemap.also: sitechart writes {url} itself; give sitemap.path another name")
        if self.fetch.ca_bundle and not self.fetch.ca_bundle.is_file():
            raise SettingsError(f"fetch.ca_bundle: there is no file {self.fetch.ca_bundle}; name a PEM file")
        for seed in self.crawl.seed_sitemaps:
            if isinstance(seed, Path) and not seed.is_file():
                raise SettingsError(f"crawl.seed_sitemaps: there is no file {seed}; a URL starts with https://")

"""The command line's flags, and the settings that they make."""

import argparse
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from sitechart.core import urls
from sitechart.core.errors import SettingsError
from sitechart.core.options import Options
from sitechart.core.version import __version__
from sitechart.settings import Settings, checks
from sitechart.settings.loading import read_toml


def parse_arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="sitechart",
        description="Crawl a website and keep its XML sitemap true. Flags override the config file.",
        epilog="Exit: 0 up to date, 1 failed or withheld, 2 bad settings, 3 start URL refused by the address guard,"
        " 4 --audit or --strict found something.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("urls", nargs="*", metavar="URL", help="where to start, in place of crawl.start_urls")
    add("-c", "--config", type=Path, metavar="FILE", help="a TOML file of settings")
    add("-o", "--output", type=_from_here, metavar="PATH", help="the sitemap to write")
    add("--jsonl", type=_from_here, metavar="PATH", help="also write the page records here")
    add("--max-pages", type=int, metavar="N", help="stop after requesting N URLs")
    add("--max-depth", type=int, metavar="N", help="go no more than N clicks from a start URL")
    add("--delay", metavar="S", help="seconds between requests to one host")
    add("--allow-subdomains", action="store_true", default=None, help="also crawl the start hosts' subdomains")
    add("--quick", action="store_true", help="look only where new pages appear, and publish them")
    add("--dry-run", action="store_true", help="say what would change; publish and remember nothing")
    add("--force", action="store_true", help="publish even if many URLs would go")
    add("--fresh", action="store_true", help="do not resume or revalidate; dates are kept")
    add("--strict", action="store_true", help="do the run, then exit 4 on a broken link or a warning")
    add("--audit", type=_sitemap, metavar="SITEMAP", help="say what this sitemap, or list of old URLs, has wrong")
    add("--explain", metavar="URL", help="say why a URL is or is not listed, from the stored crawl")
    loudness = parser.add_mutually_exclusive_group()
    loudness.add_argument(
        "-v", "--verbose", action="count", default=0, help="print a line for each page; twice, tracebacks too"
    )
    loudness.add_argument("-q", "--quiet", action="store_true", help="print nothing unless something needs attention")
    add("--version", action="version", version=f"sitechart {__version__}")
    arguments = parser.parse_intermixed_args(argv)
    if arguments.audit and (arguments.quick or arguments.explain):
        parser.error("--audit crawls the whole site, so it does not go with --quick or --explain")
    return arguments


def _sitemap(text: str) -> str | Path:
    """A file, or else a URL, which may be typed without its scheme."""
    is_url = "://" in text or (re.match(r"[\w-]+(?:\.[\w-]+)+(?::\d+)?/", text) and not Path(text).exists())
    try:
        return checks.url(text) if is_url else _from_here(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _from_here(text: str) -> Path:
    """A flag's path starts at the working folder, unlike one in the file."""
    return Path(text).absolute()


def options_from(arguments: argparse.Namespace) -> Options:
    flags = {name: value for name, value in vars(arguments).items() if name in Options._fields}
    return Options(remembers=not arguments.audit, **flags)


def data_folder(arguments: argparse.Namespace) -> Path:
    """As far as that can be told when the settings may be bad."""
    default = Path("crawl_data")
    if not arguments.config:
        return default
    folder: Path = arguments.config.parent
    with suppress(SettingsError, KeyError, TypeError, ValueError):
        return folder / checks.path(read_toml(arguments.config)["data"]["dir"])
    return folder / default


def settings_from(arguments: argparse.Namespace) -> Settings:
    if files := [url for url in arguments.urls if url.lower().endswith(".toml")]:
        raise SettingsError(f"to read settings from a file, write --config {files[0]}")
    if arguments.jsonl and arguments.jsonl.is_dir():
        raise SettingsError(f"--jsonl: {arguments.jsonl} is a folder; name a file")
    flags = {name: getattr(arguments, name) for name in ("max_pages", "max_depth", "delay", "allow_subdomains")}
    flags |= {"start_urls": arguments.urls or None, "sitemap": arguments.output and {"path": arguments.output}}
    given = {name: value for name, value in flags.items() if value is not None}
    load = partial(Settings.from_file, arguments.config) if arguments.config else Settings.from_env
    if not (settings := load(**given)).crawl.start_urls:
        if isinstance(arguments.audit, str):
            return load(**given, start_urls=urls.origin(arguments.audit))
        if arguments.explain and not arguments.config:
            return Settings.from_env(**given, start_urls=arguments.explain)
        raise SettingsError(
            'no start URL; give one, or --config with a file that has start_urls = ["https://..."] under [crawl]'
        )
    return settings

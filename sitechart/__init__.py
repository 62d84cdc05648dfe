"""Crawls a website and keeps its XML sitemap true.

crawler.py, fetcher.py, parser.py and sitemap.py are imported as parts of this package, so that a program's own
parser.py cannot be taken for ours. A wheel has them in this folder, and a checkout in the one above.
"""

from pathlib import Path

lazy from sitechart.core.errors import SitechartError
lazy from sitechart.core.records import Reply, Request
lazy from sitechart.core.version import __version__
lazy from sitechart.crawler import Crawler
lazy from sitechart.reports.stats import PageRecord, Result, Stats
lazy from sitechart.settings import Settings

__all__ = ["Crawler", "PageRecord", "Reply", "Request", "Result", "Settings", "SitechartError", "Stats", "__version__"]

if not Path(__file__).with_name("crawler.py").exists():
    __path__.append(str(Path(__file__).parent.parent))

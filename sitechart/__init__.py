"""Crawls a website and keeps its XML sitemap true.

crawler.py, fetcher.py, parser.py and sitemap.py are links to the files at the top of the project. They are imported
from here, so that a program's own parser.py cannot be taken for ours.
"""

from sitechart.core.errors import SitechartError
from sitechart.core.records import Reply, Request
from sitechart.core.version import __version__
from sitechart.crawler import Crawler
from sitechart.reports.stats import PageRecord, Result, Stats
from sitechart.settings import Settings

__all__ = ["Crawler", "PageRecord", "Reply", "Request", "Result", "Settings", "SitechartError", "Stats", "__version__"]

"""Installed at the top of a wheel, for `from crawler import Crawler`."""

from sitechart.crawler import *  # noqa: F403

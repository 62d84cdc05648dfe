"""The parts that crawler.py, fetcher.py, parser.py and sitemap.py are built from."""

__version__ = "0.2.0"

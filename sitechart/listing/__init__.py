"""After the crawl: which pages are listed, and how they are dated."""

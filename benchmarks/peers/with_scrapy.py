import sys

import scrapy
from reading import NewLinks, report
from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor

START = sys.argv[1]


class Spider(scrapy.Spider):
    name = "site"
    start_urls = (START,)
    extractor, new = LinkExtractor(), NewLinks(START)

    def parse(self, response):
        if isinstance(response, scrapy.http.HtmlResponse):
            report(response.url, response.selector)
            yield from map(scrapy.Request, self.new.among(link.url for link in self.extractor.extract_links(response)))


settings = {"CONCURRENT_REQUESTS": 8, "CONCURRENT_REQUESTS_PER_DOMAIN": 8, "DOWNLOAD_DELAY": 0, "ROBOTSTXT_OBEY": True}
process = CrawlerProcess(settings | {"LOG_LEVEL": "ERROR", "TELNETCONSOLE_ENABLED": False, "COOKIES_ENABLED": False})
process.crawl(Spider)
process.start()

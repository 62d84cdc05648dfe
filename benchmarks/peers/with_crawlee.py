import asyncio
import sys
from urllib.parse import urljoin

from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler
from crawlee.storage_clients import MemoryStorageClient
from reading import NewLinks, report


async def main(start):
    new = NewLinks(start)

    async def handle(context):
        if context.http_response.status_code == 200 and "html" in context.http_response.headers.get("content-type", ""):
            report(url := context.request.url, context.selector)
            hrefs = {href.partition("#")[0] for href in context.selector.xpath("//a/@href").getall()}
            await context.add_requests(new.among(urljoin(url, href) for href in hrefs))

    await ParselCrawler(
        request_handler=handle,
        concurrency_settings=ConcurrencySettings(min_concurrency=8, desired_concurrency=8, max_concurrency=8),
        storage_client=MemoryStorageClient(),
        respect_robots_txt_file=True,
        ignore_http_error_status_codes=[404],
        configure_logging=False,
    ).run([start])


asyncio.run(main(sys.argv[1]))

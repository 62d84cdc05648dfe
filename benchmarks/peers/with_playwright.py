"""Renders every page in eight tabs, scrolling and clicking "view more" until nothing changes."""

import asyncio
import shutil
import sys

from parsel import Selector
from playwright.async_api import async_playwright
from reading import NewLinks, report

OFFLINE = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--disable-background-networking",
    "--no-proxy-server",
]
EXPAND = """() => { const links = document.links.length; scrollTo(0, document.body.scrollHeight);
    [...document.querySelectorAll('button')].find(each => /more/.test(each.textContent))?.click(); return links }"""


async def work(tab, queue, new):
    while True:
        await tab.goto(url := await queue.get(), wait_until="networkidle")
        known = -1
        while (count := await tab.evaluate(EXPAND)) > known:
            known = count
            await asyncio.sleep(0.3)
        report(url, Selector(await tab.content()))
        for link in new.among(await tab.evaluate("[...document.links].map(link => link.href)")):
            queue.put_nowait(link)
        queue.task_done()


async def main(start):
    queue, new = asyncio.Queue(), NewLinks(start)
    queue.put_nowait(start)
    async with async_playwright() as playwright, asyncio.TaskGroup() as group:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        workers = [group.create_task(work(await browser.new_page(), queue, new)) for _ in range(8)]
        await queue.join()
        for worker in workers:
            worker.cancel()


asyncio.run(main(sys.argv[1]))

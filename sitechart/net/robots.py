"""robots.txt by RFC 9309: one file per origin, and nothing is allowed while it cannot be read."""

import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable

from protego import Protego

from sitechart.core import urls
from sitechart.core.decoding import decode
from sitechart.core.reasons import Reason, describe
from sitechart.core.records import Reply, Request

MAX_BYTES = 1_000_000
MAX_CRAWL_DELAY = 600
_MAX_AGE = 24 * 3600
_AGENT_LINE = re.compile(r"^([ \t]*+user-agent[ \t]*+:[ \t]*+)([\w-]++).*+", re.IGNORECASE | re.MULTILINE)


def groups_in(text: str) -> set[str]:
    """The robots that have rules of their own."""
    return {name.lower() for _, name in _AGENT_LINE.findall("\n".join(text.splitlines()))}


def sitemaps_in(text: str) -> list[str]:
    return list(Protego.parse(text).sitemaps) if "sitemap" in text.lower() else []


class Rules:
    def __init__(self, text: str, agent: str) -> None:
        self.text = text
        self._agent = agent.lower()
        self._parsed = Protego.parse(_AGENT_LINE.sub(self._whole_name, "\n".join(text.splitlines())))

    def _whole_name(self, line: re.Match[str]) -> str:
        """Protego would take "site" for our name and not "sitechart/1.0"; the RFC has it the other way."""
        return line[1] + (self._agent if line[2].lower() == self._agent else "~another~")

    def allows(self, url: str) -> bool:
        return self._parsed.can_fetch(url, self._agent)

    @property
    def crawl_delay(self) -> float:
        return self._parsed.crawl_delay(self._agent) or 0.0

    def against(self, url: str) -> str:
        """The rule that forbids the URL, and the lines that would lift it."""
        group = f'"User-agent: {self._agent}"'
        if self._agent in groups_in(self.text):
            cure = f'put "Allow: {url[len(urls.origin(url)) :]}" under {group}'
        else:
            cure = f'add the lines {group} and "Allow: /", with any Disallow lines that should still hold'
        return f"{self._line_against(url)}; to let {self._agent} in, {cure}"

    def _line_against(self, url: str) -> str:
        """The line that forbids the URL: the longest one that does so without the other Disallow lines."""
        lines = self.text.splitlines()
        matching = [
            number
            for number, line in enumerate(lines)
            if not Protego.parse(f"User-agent: *\n{line}").can_fetch(url, self._agent)
        ]
        for number in sorted(matching, key=lambda number: -len(lines[number].partition("#")[0].strip())):
            others = set(matching) - {number}
            alone = "\n".join("Disallow:" if at in others else line for at, line in enumerate(lines))
            if not Rules(alone, self._agent).allows(url):
                return f"line {number + 1}: {lines[number].strip()}"
        return ""


def read_rules(body: bytes, agent: str) -> Rules:
    if len(body) > MAX_BYTES:
        body = body[:MAX_BYTES].rpartition(b"\n")[0]  # half a rule is another rule
    return Rules(decode(body, "utf-8")[0], agent)


class Robots:
    """Each origin's rules, fetched by the first worker that needs them."""

    def __init__(self, fetch_following: Callable[[Request], Reply], agent: str) -> None:
        self._fetch = fetch_following
        self._agent = agent
        self._known: dict[str, tuple[float, Rules | Reply]] = {}
        self._locks: dict[str, threading.Lock] = defaultdict(threading.Lock)

    def rules_for(self, url: str) -> Rules | Reply:
        """The rules, or the failure that stands for the answer to every URL of that origin."""
        origin = urls.origin(url)
        with self._locks[origin]:
            if origin not in self._known or self._known[origin][0] < time.monotonic():
                self._known[origin] = time.monotonic() + _MAX_AGE, self._load(origin + "/robots.txt")
            return self._known[origin][1]

    def texts(self) -> dict[str, str]:
        return {origin: rules.text for origin, (_, rules) in self._known.copy().items() if isinstance(rules, Rules)}

    def _load(self, url: str) -> Rules | Reply:
        reply = self._fetch(Request(url, max_bytes=MAX_BYTES, truncate=True, ignore_robots=True))
        if reply.failure is Reason.GUARD and reply.url == url:
            return reply
        if reply.failure or reply.is_trouble:
            cause = describe(reply.failure, reply.detail) if reply.failure else reply.summary
            return Reply(url, failure=Reason.ROBOTS_UNREADABLE, detail=f"{url}: {cause}")
        rules = read_rules(reply.body if 200 <= reply.status < 300 else b"", self._agent)
        if rules.crawl_delay > MAX_CRAWL_DELAY:
            return Reply(url, failure=Reason.CRAWL_DELAY, detail=f"{rules.crawl_delay:,.0f} s")
        return rules

"""Links that a parameter's name makes doubtful. They are held back until a few requests have shown what it means.

`?sid=...` may name a visitor or a story, and `?action=info` may be a wiki's tool or a shop's product.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from urllib.parse import unquote

from sitechart.core import urls
from sitechart.core.records import SHELL, Discovery, Page, Request, Visit
from sitechart.core.tokens import has_token, without_tokens
from sitechart.crawl.actions import tool_of
from sitechart.crawl.rewriting import Sessions
from sitechart.crawl.visitor import Visitor

_SAMPLES = 3
_LEAST_PAGES_WITH_TOOL = 2
_LONGEST_FORM = 300  # characters; a longer page with a password field only has a box for signing in
_TICKING_SHARE = 0.02  # of a page's text: clocks and counters

Group = tuple[str, str]  # a parameter with its value, and the place where it is used


class Trials:
    def __init__(self, sessions: Sessions, visitor: Visitor, has_credentials: bool) -> None:
        self.sessions, self._read, self._has_credentials = sessions, visitor.look_at, has_credentials
        self._is_tool: dict[Group, bool] = {}
        self._failed: dict[Group, set[str]] = defaultdict(set)  # samples that were no pages
        self._pages_with_tool: Counter[Group] = Counter()

    def is_undecided(self, url: str) -> bool:
        if has_token(url):
            return self.sessions.is_session(url) is None
        return bool(tool_of(url)) and _group(url) not in self._is_tool and url not in self._failed[_group(url)]

    def is_tool(self, discovery: Discovery) -> bool:
        """For a link that is not undecided."""
        if not tool_of(discovery.url) or has_token(discovery.url):
            return False
        group = _group(discovery.url)
        is_repeated = self._pages_with_tool[group] >= _LEAST_PAGES_WITH_TOOL
        return self._is_tool.get(group, True) or (is_repeated and _acts_on_its_page(discovery))

    def decide(self, held: Sequence[Discovery]) -> None:
        tokens: dict[str, list[Discovery]] = defaultdict(list)
        tools: dict[Group, list[Discovery]] = defaultdict(list)
        for discovery in sorted(held):
            (
                tokens[discovery.url.partition("?")[0]] if has_token(discovery.url) else tools[_group(discovery.url)]
            ).append(discovery)
        for discoveries in tokens.values():
            while discoveries := [discovery for discovery in discoveries if self.is_undecided(discovery.url)]:
                self.sessions.learn(discoveries[0].url, self._is_session(discoveries))
        for group, discoveries in tools.items():
            self._try_tool(group, discoveries)

    def _is_session(self, discoveries: Sequence[Discovery]) -> bool:
        """All is asked without credentials, since a token may be what lets a link act, or opens a private page."""
        first = discoveries[0]
        again = self._links_on(first.found_on) if first.found_on else []
        if not {discovery.url for discovery in discoveries}.intersection(again):
            is_reissued = any(has_token(link) and without_tokens(link) == without_tokens(first.url) for link in again)
            if is_reissued or self._has_credentials:
                return True
        needless = 0
        for discovery in discoveries[:_SAMPLES]:
            if page := self._anonymous(discovery.url).page:
                if not _is_same_page(page, self._anonymous(without_tokens(discovery.url)).page):
                    return False
                needless += 1
            if needless == 2:  # one is not enough, since a bare URL may show the latest story
                break
        return bool(needless)

    def _links_on(self, url: str) -> list[str]:
        visit = self._anonymous(url)
        return [*visit.page.links, *visit.page.guesses] if visit.page else [visit.redirect]

    def _anonymous(self, url: str) -> Visit:
        return self._read(Request(url, html_only=True, anonymous=True))

    def _try_tool(self, group: Group, discoveries: list[Discovery]) -> None:
        own = [discovery for discovery in discoveries if _acts_on_its_page(discovery)]
        self._pages_with_tool[group] += len({discovery.found_on for discovery in own})
        if self._pages_with_tool[group] >= _LEAST_PAGES_WITH_TOOL:
            discoveries = [discovery for discovery in discoveries if not _acts_on_its_page(discovery)]
            if len(discoveries) <= len(own):
                self._is_tool[group] = True
                return
        failed = self._failed[group]
        for discovery in discoveries:
            if _is_a_page(self._read(Request(discovery.url, html_only=True))):
                self._is_tool[group] = False
                return
            failed.add(discovery.url)
            if len(failed) == _SAMPLES:
                self._is_tool[group] = True
                return


def _group(url: str) -> Group:
    return tool_of(url), url.partition("?")[0] if "&" in url else urls.folder(url)


def _acts_on_its_page(discovery: Discovery) -> bool:
    """Whether the link names the page that holds it, as /w?title=Oak&action=edit does on /wiki/Oak."""
    tool = tool_of(discovery.url)
    if not discovery.found_on or tool_of(discovery.found_on):
        return False
    address, _, query = discovery.url.partition("?")
    values = [pair.partition("=")[2] for pair in query.split("&") if pair != tool]
    if not any(values):
        return address == discovery.found_on.partition("?")[0]
    holder = unquote(discovery.found_on[len(urls.origin(discovery.found_on)) :])
    # A number or a short word is in many URLs by chance, so then the script must be the same too.
    is_same_script = address == discovery.found_on.partition("?")[0]
    names = [unquote(value) for value in values if value and (is_same_script or not value.isdigit())]
    return any(re.search(rf"[/=]{re.escape(name)}(?:/?$|[&?])", holder) for name in names)


def _is_a_page(visit: Visit) -> bool:
    if not (page := visit.page):
        return visit.status in (301, 308)
    is_elsewhere = page.refresh or urls.key(page.canonical or visit.url) != urls.key(visit.url)
    return not (page.noindex or page.says_missing or is_elsewhere or (page.wall and page.text_size < _LONGEST_FORM))


def _is_same_page(one: Page, other: Page | None) -> bool:
    if not other or one.need == SHELL:  # unrendered, all of an app's pages look alike
        return False
    is_as_long = abs(one.text_size - other.text_size) <= _TICKING_SHARE * one.text_size
    return is_as_long and (one.title, one.headings) == (other.title, other.headings)

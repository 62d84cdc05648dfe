"""Which pages are worth rendering: those that show a need, samples of each layout, and layouts whose samples gain.

Samples are picked by hash, as those of links are, and each other page has its turn.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from sitechart.core import urls
from sitechart.core.records import LAYOUT, SAMPLE, Download, Page, Rendering, Task, Visit
from sitechart.model.links import luck
from sitechart.model.stock import CANARY
from sitechart.settings.tables import Browser
from sitechart.store.lifecycle import Store
from sitechart.store.spool import Spool

_SAMPLES, _MOST_REMEMBERED = 2, 20  # of one layout
_EARLY_ONE_IN = 100  # so that a large site need not be crawled to its end first
_FREE_SAMPLES, _PAGES_PER_FURTHER_SAMPLE = 100, 50  # for a site where every page has a layout of its own
_MOST_LAYOUTS = 5000
_LONGEST_SAMPLE = 50_000  # of text; such a page plainly has its content, and costs Chrome seconds


@dataclass
class _Layout:
    pages: int = 0
    asked: int = 0  # samples, tonight or on an earlier night
    luckiest: list[tuple[int, str]] = field(default_factory=list)  # of its pages that are not rendered
    fullest: tuple[int, str] = (0, "")  # the one of those with the most links, after their count
    most_links: int = 0  # that a sample has
    samples: dict[str, Rendering] = field(default_factory=dict)

    @property
    def may_gain(self) -> bool:
        gains = (each.gained_links or each.gained_content or each.gained_text for each in self.samples.values())
        return len(self.samples) < _SAMPLES or any(gains)

    def next_samples(self) -> list[str]:
        """The luckiest may be short lists, with no more to load."""
        chosen = {url for _, url in self.luckiest[: max(_SAMPLES - self.asked, 0)]}
        if not chosen and self.fullest[0] > self.most_links and self.fullest[1] not in self.samples:
            chosen, self.most_links = {self.fullest[1]}, self.fullest[0]
        self.luckiest = [each for each in self.luckiest if each[1] not in chosen]
        self.asked += len(chosen)
        return sorted(chosen)


class RenderPolicy:
    def __init__(self, settings: Browser, store: Store, sees_all: bool) -> None:
        self._settings, self._store = settings, store
        self.spool = Spool()
        self._layouts: dict[str, _Layout] = defaultdict(_Layout)
        self._spent = 0  # samples
        self._wanted = set(store.get("rendered_layouts", ()))  # each of their pages is rendered
        self._proven: set[str] = set() if sees_all else set(self._wanted)

    def keep_document(self, download: Download, visit: Visit) -> None:
        """If Chrome may yet want it, so that it is not downloaded twice."""
        if download.reply.body and (page := self._renderable(visit)):
            may_gain = page.layout not in self._layouts or self._layouts[page.layout].may_gain
            is_open = page.layout and (may_gain or page.layout in self._wanted or download.task.is_due)
            if is_open or self._plain_need(visit.url, page):
                self.spool.put(download.reply)

    def why_render(self, task: Task, visit: Visit) -> str:
        """The reason to render a page that has just been visited, or nothing."""
        if visit.page and visit.rendering and visit.rendering.why in (SAMPLE, LAYOUT):
            self._learn(task, visit.page, visit.rendering)
        if task.render_why or not (page := self._renderable(visit)):
            return ""
        return self._plain_need(task.url, page) or self._need_of_its_layout(task, page)

    def _renderable(self, visit: Visit) -> Page | None:
        page = visit.page
        if self._settings.mode == "never" or visit.rendering or visit.reason or not page:
            return None
        return page if page.duplicate_hash and not page.refresh else None

    def _plain_need(self, url: str, page: Page) -> str:
        if self._settings.mode == "always":
            return 'browser.mode is "always"'
        if urls.first_match(self._settings.render_urls, url):
            return "browser.render_urls"
        return page.need

    def _need_of_its_layout(self, task: Task, page: Page) -> str:
        if page.layout in self._wanted:
            return LAYOUT
        if not page.layout or page.noindex or CANARY in task.url:
            return ""
        earlier = task.before.rendering if task.before else None
        if task.is_due or (earlier and self._store.ledger.found_on(task.url, earlier.gained_links)):
            return SAMPLE
        has_room = page.layout in self._layouts or len(self._layouts) <= _MOST_LAYOUTS
        if page.text_size > _LONGEST_SAMPLE or not has_room:
            return ""
        layout = self._layouts[page.layout]
        layout.pages += 1
        if layout.asked < _SAMPLES and luck(task.url) % _EARLY_ONE_IN == 0 and not task.before:
            layout.asked += 1
            return SAMPLE
        layout.luckiest = sorted([*layout.luckiest, (luck(task.url), task.url)])[:_SAMPLES]
        layout.fullest = max(layout.fullest, (len(page.links), task.url))
        return ""

    def _learn(self, task: Task, page: Page, rendering: Rendering) -> None:
        layout = self._layouts[page.layout]
        if len(layout.samples) < _MOST_REMEMBERED or task.render_why == SAMPLE:
            layout.samples[task.url] = rendering._replace(code={})
        layout.asked = max(layout.asked, len(layout.samples))
        layout.most_links = max(layout.most_links, len(set(page.links).difference(rendering.gained_links)))

    def catch_up(self) -> Iterator[tuple[list[str], str]]:
        """Once the queue is empty: the samples or, when there are no more, the pages that need rendering after all."""
        spent = self._spent
        allowance = _FREE_SAMPLES + sum(each.pages for each in self._layouts.values()) // _PAGES_PER_FURTHER_SAMPLE
        for name, layout in sorted(self._layouts.items(), key=lambda each: (-each[1].pages, each[0])):
            if name not in self._wanted and self._spent < allowance and (chosen := layout.next_samples()):
                self._spent += len(chosen)
                yield chosen, SAMPLE
        if self._spent > spent:
            return
        for name in sorted(self.conclude() - self._wanted):
            self._wanted.add(name)
            samples = self._layouts[name].samples
            as_served = [url for url, sample in samples.items() if sample.gained_text and not sample.is_the_page]
            yield [*self._store.stage.unrendered(name), *as_served], LAYOUT

    def conclude(self) -> set[str]:
        """The layouts of which a sample gained something of its own. What several gain is a menu or a banner."""
        samples = [(name, each) for name, layout in self._layouts.items() for each in layout.samples.values()]
        havers = Counter(gain for _, each in samples for gain in (*each.gained_links, each.gained_text, *each.sources))
        for name, sample in samples:
            own_links = (link for link in sample.gained_links if havers[link] == 1)
            has_own_text = havers[sample.gained_text] == 1 if sample.gained_text else sample.gained_content
            # An empty answer about one page says nothing of the next.
            may_differ = any(havers[source] == 1 for source in sample.empty_data)
            # A link that the site has elsewhere too is a widget's.
            if has_own_text or may_differ or any(map(self._store.stage.only_chrome_found, own_links)):
                self._proven.add(name)
        self._store.learn("rendered_layouts", sorted(self._proven))
        return self._proven

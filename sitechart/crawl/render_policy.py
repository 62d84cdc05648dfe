"""Which pages are worth rendering: those that show a need, a sample of each layout, and layouts whose sample gained."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from sitechart.core import urls
from sitechart.core.records import LAYOUT, SAMPLE, Page, Rendering, Reply, Task, Visit
from sitechart.model.stock import CANARY
from sitechart.settings.tables import Browser
from sitechart.store.lifecycle import Store
from sitechart.store.spool import Spool

SAMPLES_PER_LAYOUT = 2
_FREE_SAMPLES, _PAGES_PER_FURTHER_SAMPLE = 100, 50  # for a site where every page has a layout of its own
_LONGEST_SAMPLE = 50_000  # of text; such a page plainly has its content, and costs Chrome seconds


class RenderPolicy:
    def __init__(self, settings: Browser, store: Store, sees_all: bool) -> None:
        self._settings, self._store = settings, store
        self.spool = Spool()
        self._pages = 0
        # Earlier nights' samples stay the samples, so that an unchanged site needs no browser.
        self._samples: dict[str, set[str]] = defaultdict(set)
        self._gains: dict[str, dict[str, set[str]]] = defaultdict(dict)  # by layout and sample: the links gained
        self._gained_texts: dict[str, set[str]] = defaultdict(set)  # by layout
        self._fullest: dict[str, tuple[int, str]] = {}  # each layout's page with the most links, and their count
        self._sampled_links: Counter[str] = Counter()  # the most that a sample of each layout has
        self._caught_up: set[str] = set()
        self._gained_last_time = set(store.get("rendered_layouts", ()))
        # A run that sees only part of the site may not meet the samples.
        self._rendered_layouts: set[str] = set() if sees_all else set(self._gained_last_time)
        for url, layout in store.samples.all():
            self._samples[layout].add(url)

    def keep_document(self, reply: Reply, visit: Visit) -> None:
        """If Chrome may yet want it, so that it is not downloaded twice."""
        if visit.page and visit.rendering:
            self._learn(visit.url, visit.page, visit.rendering)
        elif page := self._renderable(visit):
            if _may_be_a_sample(page) and CANARY not in visit.url:
                self._fullest[page.layout] = max(self._fullest.get(page.layout, (0, "")), (len(page.links), visit.url))
            if reply.body and (self._plain_need(visit.url, page) or self._may_be_rendered(visit.url, page.layout)):
                self.spool.put(reply)

    def why_render(self, task: Task, visit: Visit) -> str:
        """The reason to render a page that has just been visited, or nothing."""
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
        if any(urls.matches(pattern, url) for pattern in self._settings.render_urls):
            return "browser.render_urls"
        return page.need

    def _need_of_its_layout(self, task: Task, page: Page) -> str:
        if not page.layout:
            return ""
        if page.layout in self._rendered_layouts:
            return LAYOUT
        self._pages += 1
        is_sample = _may_be_a_sample(page) and CANARY not in task.url and self._takes_sample(task.url, page)
        if is_sample or (task.before and task.before.rendering and task.before.rendering.gained_links):
            return LAYOUT if page.layout in self._gained_last_time else SAMPLE
        return ""

    def _takes_sample(self, url: str, page: Page) -> bool:
        layout = page.layout
        samples = self._samples.get(layout, ())
        allowance = (_FREE_SAMPLES + self._pages // _PAGES_PER_FURTHER_SAMPLE) // SAMPLES_PER_LAYOUT
        if not samples and len(self._samples) >= allowance:
            return False
        if url not in samples and len(samples) < SAMPLES_PER_LAYOUT:
            self._add_sample(url, layout)
        return url in self._samples[layout]

    def _add_sample(self, url: str, layout: str) -> None:
        self._samples[layout].add(url)
        self._store.samples.add(url, layout)

    def _may_be_rendered(self, url: str, layout: str) -> bool:
        gains = self._gains.get(layout, {})
        is_undecided = len(gains) < SAMPLES_PER_LAYOUT or any(gains.values())
        is_fullest = layout in self._fullest and url == self._fullest[layout][1]
        return bool(layout) and (is_undecided or is_fullest or layout in self._rendered_layouts)

    def _learn(self, url: str, page: Page, rendering: Rendering) -> None:
        if url not in self._samples.get(page.layout, ()):
            return
        self._gains[page.layout][url] = set(rendering.gained_links)
        self._sampled_links |= Counter({page.layout: len(page.links)})
        # Text that every sample gains is a banner.
        texts = self._gained_texts[page.layout]
        texts.add(rendering.gained_text if rendering.gained_content else "")
        if len(texts) > 1 or (rendering.gained_content and not rendering.gained_text):
            self._rendered_layouts.add(page.layout)

    def catch_up(self) -> Iterator[tuple[list[str], str]]:
        """Once the queue is empty: the pages that prove to need rendering after all, and why."""
        # The first samples may have been short lists with no more to load, or may have gone since last night.
        fullest, self._fullest = self._fullest, {}
        for layout, (count, url) in sorted(fullest.items()):
            is_fuller = layout not in self._gains or count > self._sampled_links[layout]
            is_open = layout in self._samples and layout not in self._rendered_layouts
            if is_fuller and is_open and url not in self._samples[layout]:
                self._add_sample(url, layout)
                yield [url], SAMPLE
        # A link that every sample gains is a menu or a banner. One that the site also links to is a widget's.
        finders = Counter(link for gains in self._gains.values() for links in gains.values() for link in links)
        for layout, gains in self._gains.items():
            own = (link for links in gains.values() for link in links if finders[link] == 1)
            if layout not in self._rendered_layouts and any(map(self._store.stage.only_chrome_found, own)):
                self._rendered_layouts.add(layout)
        self._store.learn("rendered_layouts", sorted(self._rendered_layouts))
        for layout in sorted(self._rendered_layouts - self._caught_up):
            self._caught_up.add(layout)
            yield self._store.stage.unrendered(layout), LAYOUT


def _may_be_a_sample(page: Page) -> bool:
    return bool(page.layout) and not (page.need or page.noindex) and page.text_size < _LONGEST_SAMPLE

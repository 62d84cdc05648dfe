"""Which pages are worth rendering: those that show a need, a sample of each layout, and layouts whose sample gained."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from sitechart.core import urls
from sitechart.core.records import LAYOUT, SAMPLE, Discovery, Download, FoundBy, Page, Visit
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
        self._fullest: dict[str, tuple[int, str]] = {}  # each layout's page with the most links, and their count
        self._sampled_links: Counter[str] = Counter()  # the most that a sample of each layout has
        self._caught_up: set[str] = set()
        self._gained_last_time = set(store.get("rendered_layouts", ()))
        # A run that sees only part of the site may not meet the samples.
        self._rendered_layouts: set[str] = set() if sees_all else set(self._gained_last_time)
        for url, layout in store.samples.all():
            self._samples[layout].add(url)

    def why_render(self, discovery: Discovery, download: Download, visit: Visit) -> str:
        """The reason to render a page that has just been visited, or nothing."""
        if visit.rendering or download.task.render_why:
            self._learn(visit)
            return ""
        page = visit.page
        if self._settings.mode == "never" or visit.reason or not page or not page.duplicate_hash or page.refresh:
            return ""
        why = self._reason(discovery, page, download.task.before)
        if download.reply.body and (why or self._may_be_rendered(discovery.url, page.layout)):
            self.spool.put(download.reply)  # so that it is not downloaded twice
        return why

    def _reason(self, discovery: Discovery, page: Page, before: Visit | None) -> str:
        if self._settings.mode == "always":
            return 'browser.mode is "always"'
        if any(urls.matches(pattern, discovery.url) for pattern in self._settings.render_urls):
            return "browser.render_urls"
        if page.need or not page.layout:
            return page.need
        if page.layout in self._rendered_layouts:
            return LAYOUT
        self._pages += 1
        is_fit = not (discovery.found_by & FoundBy.CANARY or page.noindex) and page.text_size < _LONGEST_SAMPLE
        is_sample = is_fit and self._takes_sample(discovery.url, page)
        if is_sample or (before and before.rendering and before.rendering.gained_links):
            return LAYOUT if page.layout in self._gained_last_time else SAMPLE
        return ""

    def _takes_sample(self, url: str, page: Page) -> bool:
        layout = page.layout
        samples = self._samples.get(layout, ())
        allowance = (_FREE_SAMPLES + self._pages // _PAGES_PER_FURTHER_SAMPLE) // SAMPLES_PER_LAYOUT
        if not samples and len(self._samples) >= allowance:
            return False
        if len(page.links) > self._fullest.get(layout, (-1,))[0]:
            self._fullest[layout] = len(page.links), url
        if url not in samples and len(samples) < SAMPLES_PER_LAYOUT:
            self._add_sample(url, layout)
        return url in self._samples[layout]

    def _add_sample(self, url: str, layout: str) -> None:
        self._samples[layout].add(url)
        self._store.samples.add(url, layout)

    def _may_be_rendered(self, url: str, layout: str) -> bool:
        gains = self._gains.get(layout, {})
        is_undecided = len(gains) < SAMPLES_PER_LAYOUT or any(gains.values())
        return layout in self._fullest and (is_undecided or url == self._fullest[layout][1])

    def _learn(self, visit: Visit) -> None:
        if visit.page and visit.rendering and visit.url in self._samples.get(visit.page.layout, ()):
            self._gains[visit.page.layout][visit.url] = set(visit.rendering.gained_links)
            self._sampled_links |= Counter({visit.page.layout: len(visit.page.links)})
            if visit.rendering.gained_content:
                self._rendered_layouts.add(visit.page.layout)

    def catch_up(self) -> Iterator[tuple[list[str], str]]:
        """Once the queue is empty: the pages that prove to need rendering after all, and why."""
        # The first samples may have been short lists with no more to load, or may have gone since last night.
        fullest, self._fullest = self._fullest, {}
        for layout, (count, url) in fullest.items():
            is_fuller = layout not in self._gains or count > self._sampled_links[layout]
            if is_fuller and url not in self._samples[layout] and layout not in self._rendered_layouts:
                self._add_sample(url, layout)
                yield [url], SAMPLE
        # A link that every sample gains is a menu or a banner. One that the site also links to is a widget's.
        finders = Counter(link for gains in self._gains.values() for links in gains.values() for link in links)
        for layout, gains in self._gains.items():
            own = (link for links in gains.values() for link in links if finders[link] == 1)
            if layout not in self._rendered_layouts and any(map(self._store.stage.only_chrome_found, own)):
                self._rendered_layouts.add(layout)
        self._store.set("rendered_layouts", sorted(self._rendered_layouts))
        for layout in self._rendered_layouts - self._caught_up:
            self._caught_up.add(layout)
            yield self._store.stage.unrendered(layout), LAYOUT

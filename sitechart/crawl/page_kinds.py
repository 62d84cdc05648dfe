"""Whether a visited page is one of its own, by the pages around it. Most are told at once, by their titles."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.core.records import LATER_PAGE, NO_PARENT_YET, SHELL, SIGN_IN, Discovery, FoundBy, Page, Visit
from sitechart.crawl.menu import Menu
from sitechart.crawl.scope import Scope
from sitechart.crawl.utility_pages import is_form_for, may_be_utility, utility_kind
from sitechart.crawl.variants import Variant, spellings_of, variants
from sitechart.crawl.views import Likeness, likeness
from sitechart.html.content_model import ContentModel
from sitechart.store.lifecycle import Store

_LONGEST_FORM = 3000  # characters, with a template that is not marked as one
_MODELS = 32
_TITLES = 100_000


class Judgement(NamedTuple):
    kind: str = ""
    parent: str = ""
    variant: Variant | None = None
    is_same: bool = False  # as its parent, so the variant's part does nothing
    is_combination: bool = False  # of its part and another


class PageKinds:
    def __init__(self, store: Store, scope: Scope, rewrite: Callable[[str], str], save: Callable[[], None]) -> None:
        self._store, self._scope, self._rewrite, self._save = store, scope, rewrite, save
        self._home: ContentModel | None = None
        self.menu = Menu(store.get("menu", []))
        self._titles: set[int] = set()
        self._model = lru_cache(_MODELS)(self._read_model)

    def judge(self, found: Discovery, visit: Visit) -> Judgement:
        page = visit.page
        if not page or not page.outline or page.need == SHELL or found.found_by & FoundBy.CANARY:
            return Judgement()
        self.menu.note(found.url, page)
        model = ContentModel(found.url, page, self._rewrite, self.menu.links)
        is_title_new = self._note_title(page)
        if not found.depth:
            self._home = self._home or model
            return Judgement()
        if self._scope.keeps(found.url):
            return Judgement()
        has_query = "?" in found.url
        judgement = self._as_a_variant(found, model) if has_query or not is_title_new else Judgement()
        if judgement.kind == Reason.VIEW or not (has_query or page.wall == SIGN_IN or page.text_size < _LONGEST_FORM):
            return judgement
        return self._as_a_utility(found, model, judgement) or judgement

    def judge_again(self, found: Discovery, visit: Visit) -> Judgement:
        if visit.page:
            self._titles.add(hash(visit.page.title))
        return self.judge(found, visit)

    def parent_of(self, url: str) -> tuple[Variant, Visit] | None:
        """The visited page that a URL adds something to."""
        for variant in variants(url):
            for spelling in spellings_of(variant):
                if (visit := self._visit(spelling)) and visit.page:
                    return variant, visit
        return None

    def _note_title(self, page: Page) -> bool:
        if len(self._titles) > _TITLES:
            self._titles.clear()
        is_new = hash(page.title) not in self._titles
        self._titles.add(hash(page.title))
        return is_new

    def _as_a_variant(self, found: Discovery, model: ContentModel) -> Judgement:
        is_guess = found.found_by & FoundBy.GUESS and not found.found_by & FoundBy.PROBE
        judgement = Judgement(parent=NO_PARENT_YET)
        for variant in variants(found.url):
            for parent, its_kind in filter(None, map(self._parent, spellings_of(variant))):
                alike = likeness(model, parent, variant, bool(is_guess))
                is_of_a_view = its_kind in (Reason.VIEW, Reason.SEARCH)
                if alike is Likeness.LATER_PAGE and not is_of_a_view:
                    return Judgement(LATER_PAGE, parent.url, variant)
                if alike is not Likeness.OWN:
                    is_combination = is_of_a_view or urls.key(parent.url).rstrip("/") != variant.parent.rstrip("/")
                    return Judgement(Reason.VIEW, parent.url, variant, alike is Likeness.SAME, is_combination)
                judgement = Judgement(variant=variant)
        return judgement

    def _as_a_utility(self, found: Discovery, model: ContentModel, judgement: Judgement) -> Judgement | None:
        page = model.page
        is_suspect = "?" in found.url or page.has_fields or may_be_utility(page)
        if is_suspect and (kind := utility_kind(model, self._home)):
            return Judgement(kind, "", judgement.variant)
        item = self._parent(found.found_on) if page.has_fields and found.depth > 1 else None
        if item and is_form_for(model, item[0], self._home):
            return Judgement(Reason.FORM, found.found_on, judgement.variant)
        return None

    def _parent(self, url: str) -> tuple[ContentModel, str] | None:
        try:
            return self._model(url)
        except LookupError:  # which is not cached, since the page may be visited yet
            return None

    def _read_model(self, url: str) -> tuple[ContentModel, str]:
        visit = self._visit(url)
        if not (visit and visit.page and visit.page.outline) or visit.page.need == SHELL:
            raise LookupError(url)
        return ContentModel(visit.url, visit.page, self._rewrite, self.menu.links), visit.kind

    def _visit(self, url: str) -> Visit | None:
        self._save()
        if urls.may_have_twins(url):
            url = self._store.queue.spelt_as(url) or url
        return self._store.stage.visit(url) or self._store.ledger.visit(url)

"""The rough verdict that steers a crawl: did this request give anything? It lists nothing, and leaves nothing out."""

from sitechart.core.records import Discovery, FoundBy, Task, Visit, Worth
from sitechart.crawl.scope import Scope
from sitechart.model.content import Template
from sitechart.model.pages import ListedPages
from sitechart.store.index import Index
from sitechart.store.lifecycle import Store


class RoughVerdicts:
    """It knows only the pages so far, and so no template. A quick run has the ledger's too."""

    def __init__(self, store: Store, scope: Scope, is_quick: bool) -> None:
        self._store, self._scope, self._is_quick = store, scope, is_quick
        self._index = Index()
        self._listed = ListedPages(self._index, store.page, Template())

    def close(self) -> None:
        self._index.close()

    def worth(self, found: Discovery, task: Task, visit: Visit) -> Worth:
        page = visit.page
        if not page or page.refresh or found.found_by == FoundBy.CANARY:
            return Worth.NOTHING
        if not found.depth or self._scope.keeps(found.url):
            return self._listed.add(found.url, page)
        if page.noindex:
            return Worth.NOTHING
        if self._is_quick and self._store.ledger.is_listed(found.url):
            return self._listed.add(found.url, page)
        if self._is_quick and "?" in found.url:
            bare = found.url.partition("?")[0]
            if bare_page := self._store.page(bare):
                self._listed.add(bare, bare_page)
        # An unchanged page is judged too. Or those like it would seem to add more than on the first night.
        is_as_before = task.had_content and task.before is not None and task.before.page_id == visit.page_id
        worth = self._listed.judge(found, page, weighs_numbered=not is_as_before).worth
        return Worth.CONTENT if is_as_before and worth is Worth.NUMBER else worth

"""What robots.txt closes to the search engine that reads the sitemap, and to us."""

from sitechart.core import urls
from sitechart.net.robots import Rules, groups_in
from sitechart.settings import Settings
from sitechart.store.lifecycle import Store


class Audience:
    """Knows the robots.txt files that the crawl has read. Any other host allows everything."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._texts: dict[str, str] = store.get("robots", {}) if settings.fetch.obey_robots else {}
        self.us, self.reader = settings.robots
        self._rules: dict[tuple[str, str], Rules] = {}
        self._with_own_rules = {
            origin for origin, text in self._texts.items() if groups_in(text).intersection(settings.robots)
        }

    def may_list(self, url: str) -> bool:
        """For a page that we were let in to. Mostly the same rules hold for both, and need no second look."""
        return not self._with_own_rules or urls.origin(url) not in self._with_own_rules or self.may_show(url)

    def may_show(self, url: str, kind: str = "") -> bool:
        """`kind` is "image", "video" or "news", which may have a robot of its own."""
        return self._rules_for(url, f"{self.reader}-{kind}" if kind else self.reader).allows(url)

    def rule_against(self, url: str, robot: str) -> str:
        rules = self._rules_for(url, robot)
        return "" if rules.allows(url) else rules.against(url)

    def _rules_for(self, url: str, robot: str) -> Rules:
        origin = urls.origin(url) if urls.origin(url) in self._texts else ""
        if (origin, robot) not in self._rules:
            text = self._texts.get(origin, "")
            falls_back = robot != self.us and robot not in groups_in(text)
            self._rules[origin, robot] = Rules(text, self.reader if falls_back else robot)
        return self._rules[origin, robot]

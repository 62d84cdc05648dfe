"""A seeded site over many nights, against a model of the site as its owner means it."""

import random
import shutil
from itertools import count

import pytest

from tests.support.server import Answer, links, prose
from tests.support.sites import NOINDEX

HUBS = ["/hats/", "/bags/", "/toys/", "/maps/", "/tins/"]
MISHAPS = ["hub fails", "hub is empty", "error pages", "noindex", "blocked", "down", "limit", "lost state", "trial"]
ERROR = "<title>Oops</title>No database"


class Model:
    def __init__(self, seed):
        self.chance, self._numbers = random.Random(seed), count()
        self.versions = {}
        self.mishap = self.hub = ""
        for _ in range(30):
            self._add()

    def _add(self):
        self.versions[f"{self.chance.choice(HUBS)}{next(self._numbers)}"] = 0

    def live_a_day(self):
        edited, gone = self.chance.sample(sorted(self.versions), 2)
        self.versions[edited] += 1
        del self.versions[gone]
        self._add()

    def __call__(self, hit):
        path = hit.target
        if path == "/robots.txt":
            return "User-agent: *\nDisallow: " + ("/" if self.mishap == "blocked" else "")
        if self.mishap == "down" or (self.mishap == "hub fails" and path == self.hub):
            return Answer(status=500)
        if path not in ("/", *HUBS, *self.versions):
            return Answer(status=404)
        if self.mishap == "error pages" and path.startswith(self.hub):
            return ERROR
        is_empty = path not in HUBS or (self.mishap == "hub is empty" and path == self.hub)
        items = [] if is_empty else [item for item in self.versions if item.startswith(path)]
        head = (
            f'<title>{path}</title><meta name="last-modified" content="{2000 + len(path) + ord(path[-1]) % 10}-01-01">'
            + NOINDEX * (self.mishap == "noindex")
        )
        return Answer(
            f"{head}<nav>{links(*HUBS)}</nav>{prose((path, self.versions.get(path)))}{links(*items)}", etag=True
        )


@pytest.mark.parametrize("seed", range(4))
def test_no_bad_night_costs_a_page_or_a_date(project, site, days_later, seed):
    site["/*"] = model = Model(seed)
    project.run()
    dated = {path: (project.dates[path], 0) for path in model.versions}  # the date, and the version that it is for
    for mishap in [each for bad in model.chance.sample(MISHAPS, len(MISHAPS)) for each in (bad, "")]:
        model.mishap, model.hub, before = mishap, model.chance.choice(HUBS), project.dates
        days_later(1)
        if mishap == "lost state":  # an edit on that very night could not be known
            shutil.rmtree(project.data)
        else:
            model.live_a_day()
        flags = {"limit": ["--max-pages", "12"], "trial": ["-o", str(project.folder / "trial.xml"), "--max-pages", "3"]}
        project.run(*flags.get(mishap, ()), code=(0, 1) if mishap else 0)
        dates = project.dates
        assert before.keys() & model.versions.keys() <= dates.keys(), mishap
        assert mishap or dates.keys() == {"/", *HUBS, *model.versions}
        for path in dates.keys() & model.versions.keys():
            date, version = dated.setdefault(path, (dates[path], model.versions[path]))
            if dates[path] != date:
                assert (version != model.versions[path], dates[path] > date) == (True, True), (mishap, path)
                dated[path] = dates[path], model.versions[path]
            assert mishap or dated[path][1] == model.versions[path], path

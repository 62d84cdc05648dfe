"""Over a month of random noise and random edits, every edit is dated and next to nothing else is."""

import random
from collections import Counter

import pytest

from tests.support.server import WORDS, links, page, prose

PATHS = [f"/{section}/{word}" for section in ("shop", "blog") for word in WORDS[:15]]
EDITS = "words", "price", "picture"


class NoisySite:
    def __init__(self, seed):
        self.chance, self.night, self.theme = random.Random(seed), 0, 0
        self.versions, self.views = Counter(), Counter()

    def html(self, path):
        chance, version = self.chance, {edit: self.versions[path, edit] for edit in EDITS}
        self.views[path] += chance.randrange(1, 9)
        crumbs = f'<div><a href="/">Start</a> / {path[1:5]} / {path[6:]}</div>' * (self.theme % 2)
        related = "".join(f'<li><a href="{other}">{other[6:]}</a>' for other in chance.sample(PATHS, 3))
        return f"""<title>{path} | {["Acme", "Best", "Core"][self.theme]} Ltd</title>{crumbs}<h1>{path}</h1>
            <img src="/media{path}-{WORDS[version["picture"]]}.jpg?build={self.theme}x{len(path)}">
            {prose(path)}{prose((path, version["words"]), 8)}<div>{100 + 3 * PATHS.index(path) + 5 * version["price"]} Kč</div>
            <div>Zobrazeno {self.views[path]} krát, vloženo před {self.night + len(path)} dny</div>
            <blockquote>{prose(chance.randrange(3), 9)}</blockquote><h2>Více</h2><ul>{related}</ul>"""


@pytest.mark.parametrize("seed", range(2))
def test_every_edit_is_dated_within_two_nights_and_few_other_dates_move(project, site, days_later, seed):
    noisy, undated, false_dates = NoisySite(seed), {}, 0
    site["/"] = page("home") + links(*PATHS)
    for noisy.night in range(31):
        noisy.theme += noisy.night in (9, 20)
        edits = [(path, noisy.chance.choice(EDITS)) for path in noisy.chance.sample(PATHS, 3)]
        if noisy.night == 14:
            edits += [(path, "price") for path in PATHS]
        noisy.versions.update(edits)
        undated = {path: noisy.night for path, _ in edits if noisy.night} | undated
        site.update({path: noisy.html(path) for path in PATHS})
        before = project.dates
        days_later(1)
        project.run()
        for path in (path for path, date in project.dates.items() if date != before.get(path)):
            false_dates += undated.pop(path, None) is None
        assert all(night == noisy.night for night in undated.values()), undated
    assert false_dates <= 0.01 * 30 * len(PATHS)

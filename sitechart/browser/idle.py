"""Scripts that had nothing to do on several pages. A further sample that gives them nothing new is spared.

A generated manual has one set of scripts and dozens of layouts, which differ in blocks that no script names.
"""

from dataclasses import dataclass, field
from functools import lru_cache

from sitechart.browser.sources import Sources
from sitechart.core.records import SPARED, Page, Rendering, Request, Source
from sitechart.html.cues import Cues, names_in

_LEAST_SAMPLES = 4  # more than one layout has
_LONG_LIST = 50  # links beyond the menu's; a script that waits for a full batch has had one
_MOST_SAMPLES, _MOST_FILES = 200, 64  # that are remembered


@dataclass
class _Trial:
    """The samples that had one set of scripts."""

    is_idle: bool = True
    inputs: set[str] = field(default_factory=set)
    samples: list[tuple[set[str], int]] = field(default_factory=list)  # the names of each, and its count of links
    code: dict[str, Source] = field(default_factory=dict)


def was_idle(rendering: Rendering) -> bool:
    """Its scripts added nothing and asked for no data, and nothing kept them from it."""
    was_busy = rendering.gained_links or rendering.gained_content or rendering.sources or rendering.left_alone
    return not (was_busy or rendering.trouble or rendering.blocked or rendering.threw)


class IdleScripts:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._trials: dict[str, _Trial] = {}
        self._room = _MOST_SAMPLES
        self._names_in = lru_cache(_MOST_FILES)(self._read_names)

    def spare(self, cues: Cues, served: Page) -> Rendering | None:
        """What stands for the page's rendering, if it needs none. It holds for as long as the scripts stay the same."""
        trial = self._trials.get(cues.scripts)
        if not (trial and trial.is_idle and len(trial.samples) >= _LEAST_SAMPLES and cues.inputs <= trial.inputs):
            return None
        code = trial.code.copy()
        named = {name for known in (cues.inline_words, *map(self._names_in, code)) for name in cues.names & known}
        # One sample must have had it all: a script may need two names together, or count a list's rows.
        enough = min(len(served.links), min(links for _, links in trial.samples) + _LONG_LIST)
        if not any(named <= names and links >= enough for names, links in trial.samples):
            return None
        unchanged = served.change_hash
        return Rendering(
            SPARED, repeatable=True, code=code, text_size=served.text_size, served_hash=unchanged, shown_hash=unchanged
        )

    def learn(self, cues: Cues, served: Page, rendering: Rendering) -> None:
        if cues.scripts not in self._trials and self._room <= 0:
            return
        trial = self._trials.setdefault(cues.scripts, _Trial())
        trial.is_idle &= was_idle(rendering)
        self._room -= 1
        if trial.is_idle and self._room >= 0:
            trial.code |= rendering.code
            trial.inputs |= cues.inputs
            trial.samples.append((cues.names, len(served.links)))

    def _read_names(self, url: str) -> frozenset[str]:
        reply, _ = self._sources.asset(Request(url, {"accept": "*/*"}))
        is_style = "css" in reply.headers.get("content-type", "")
        return names_in("" if is_style else reply.body.decode(errors="replace"))

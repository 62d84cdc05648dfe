"""What was seen of a page in Chrome."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from sitechart.browser.traffic import Traffic

Link = tuple[str, Mapping[str, str]]  # its href, and the attributes that tell whether to follow it


@dataclass
class Capture:
    """Up to the end, or up to `error`."""

    traffic: Traffic
    html: str = ""
    links: list[Link] = field(default_factory=list)  # as they appeared
    routes: list[str] = field(default_factory=list)  # where clicks would have led
    redirect: str = ""
    steps: Counter[tuple[str, str]] = field(default_factory=Counter)  # by kind and label
    gains: dict[tuple[str, str], list[str]] = field(default_factory=dict)  # the links and routes that those gave
    capped: bool = False
    is_partial: bool = False  # a quick run had seen enough
    left_alone: str = ""  # a selector
    sockets: list[str] = field(default_factory=list)  # that it tried to open
    is_busy: bool = False  # at the end, it shows a spinner or nothing
    is_late: bool = False  # and waits for a timer
    thrown: str = ""  # the first error that its scripts did not catch
    error: str = ""

    def add_step(self, kind: str, label: str, gained: list[str], times: int = 1) -> None:
        self.steps[kind, label] += times
        self.gains.setdefault((kind, label), []).extend(gained)

    @property
    def clicked_more(self) -> bool:
        return any(kind == "more" for kind, _ in self.steps)

    @property
    def expanded(self) -> bool:
        return any(kind == "more" and gained for (kind, _), gained in self.gains.items())

"""Forms that may stand between a visitor and the page."""

import re

from sitechart.core.records import CONSENT, SIGN_IN
from sitechart.html.content import Content
from sitechart.html.tree import Tags, text_of

_LONGEST_CONSENT = 2000  # characters
_ASKS_CONSENT = re.compile(
    r"cookie|consent|\b(?:18|21)\b|\bage\b|agree|accept|zustimm|einwillig|akzept|acept|accett", re.IGNORECASE
)


def kind_of_wall(tags: Tags, content: Content, text_size: int) -> str:
    if any(field.get("type", "").lower() == "password" for field in tags["input"]):
        return SIGN_IN
    if text_size > _LONGEST_CONSENT or not (tags["button"] or tags["input"]):
        return ""
    is_only_a_choice = content.root.find(".//textarea") is None and len(content.links) <= 10
    has_control = next(content.root.iter("button", "input"), None) is not None
    asks = is_only_a_choice and has_control and _ASKS_CONSENT.search(text_of(content.root, _LONGEST_CONSENT))
    return CONSENT if asks else ""

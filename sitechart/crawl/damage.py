"""Answers with a 200 that are failures all the same, as told by what the page was before."""

import re

from sitechart.core.reasons import Reason
from sitechart.core.records import SHELL, Page, Reply, Visit

_SHORT_TEXT = 300  # characters; an error page says little
_NEARLY_NONE = 0.1  # of what the page had
_SAYS_ERROR = re.compile(
    r"\b(?:error|exception|maintenance|unavailable|access denied|blocked|fehler|wartung|erreur|errore|erro|ошибка)",
    re.IGNORECASE,
)


def damage(before: Visit, visit: Visit, reply: Reply) -> tuple[Reason, str] | None:
    old, new = before.page, visit.page
    if not (old and new and old.duplicate_hash and new.duplicate_hash):
        return None
    if not visit.rendering and _is_cut_off(reply, old, new):
        return Reason.BAD_RESPONSE, "the page ends too soon"
    # As served, a page that was rendered lacks what Chrome added.
    is_comparable = visit.rendering or not before.rendering
    awaits_chrome = new.need == SHELL and not new.noindex
    if is_comparable and not awaits_chrome and _is_error_page(old, new):
        return Reason.ERROR_PAGE, f'it has lost its content, and its title is "{new.title}"'
    return None


def _is_cut_off(reply: Reply, old: Page, new: Page) -> bool:
    """Without a length to check, or inside gzip, a lost ending shows only in the markup."""
    if not reply.body or reply.body.isspace():
        return bool(old.text_size or old.links)
    has_length = "content-length" in reply.headers and "content-encoding" not in reply.headers
    if has_length or new.closed or not old.closed:
        return False
    # A minifier drops </html> too, but nothing else.
    is_a_beginning = list(new.links) == list(old.links[: len(new.links)]) and new.text_size <= old.text_size
    return is_a_beginning and (len(new.links) < len(old.links) or new.text_size < 0.8 * old.text_size)


def _is_error_page(old: Page, new: Page) -> bool:
    """It has lost nearly all its text and links, and says neither where it has gone nor that it has."""
    if new.text_size > _SHORT_TEXT or len(new.links) > _NEARLY_NONE * len(old.links):
        return False
    if new.refresh or new.says_missing or new.canonical or new.wall or old.noindex:
        return False
    says_error = _SAYS_ERROR.search(" ".join([new.title, *new.headings]))
    if says_error and not _SAYS_ERROR.search(" ".join([old.title, *old.headings])):
        return True
    if new.noindex:  # the owner's word, unless it is a firewall's blank page
        return bool(old.links) and not (new.title or new.text_size) and new.has_scripts
    has_lost_text = old.text_size > _SHORT_TEXT and new.text_size < _NEARLY_NONE * old.text_size
    return bool(old.links) and (new.title != old.title or has_lost_text)

"""Is it the site's stock answer? Not-found pages, walls and errors may all come with a 200."""

from sitechart.core import urls
from sitechart.core.records import SHELL, Page
from sitechart.model.content import Content, Template

CANARY = "sitechart-not-found-check"  # ends each URL that is made up

_SHORT_TEXT = 300  # characters; an error page says little
_NEARLY_NONE = 0.1  # of what the page had


def is_same_answer(content: Content, answer: Content, template: Template) -> bool:
    """Whether a page is what a made-up URL got. Its links may differ, as suggestions do."""
    # A server that ignores the rest of a path shows the page above.
    if answer.url.startswith(content.url.rstrip("/") + "/") or content.url == urls.folder(answer.url):
        return False
    if content.page.not_found_hash == answer.page.not_found_hash:
        return content.pictures <= answer.pictures
    if content.page.name != answer.page.name:
        return False
    said = {*content.without_echoes(block) for block in template.own_blocks(content)}
    return bool(said) and said <= {*block for block in answer.blocks} and content.pictures <= answer.pictures


def has_lost_its_content(old: Page, new: Page) -> bool:
    """It has lost nearly all its text and links, and does not say where it has gone."""
    if new.text_size > _SHORT_TEXT or len(new.links) > _NEARLY_NONE * len(old.links):
        return False
    if new.refresh or new.canonical or new.wall or old.noindex:
        return False
    if new.noindex:  # the owner's word, unless it is a firewall's blank page
        return bool(old.links) and not (new.title or new.text_size) and new.has_scripts
    if new.need == SHELL or new.lacks_data:
        return False
    has_lost_text = old.text_size > _SHORT_TEXT and new.text_size < _NEARLY_NONE * old.text_size
    has_other_name = new.title != old.title
    return (has_lost_text or has_other_name) if old.links else has_lost_text and has_other_name

"""The date that a page shows as its own, rather than a comment's or that of an item in a list."""

from sitechart.core.dates import read_date
from sitechart.html.document import Document
from sitechart.html.tree import Element, is_inside

_MOST = 2  # published and updated; more are those of a list


def shown_date(document: Document) -> int:
    """It stands in the article that has the main heading, or else right under that heading."""
    own: list[Element] = []
    is_under_the_title = False
    for element in document.root.iter("h1", "h2", "h3", "h4", "time"):
        if element.tag != "time":
            is_under_the_title = element.tag == "h1"
        elif not is_inside(element, "li", "tr", "aside", "nav"):
            article = next(element.iterancestors("article"), None)
            if is_under_the_title if article is None else _has_the_title(article):
                own.append(element)
    return max((read_date(each.get("datetime", "")) for each in own), default=0) if len(own) <= _MOST else 0


def _has_the_title(article: Element) -> bool:
    """A teaser's heading is a link."""
    return (title := article.find(".//h1")) is not None and title.find(".//a") is None

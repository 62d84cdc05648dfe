"""What a page's forms say of it, by their structure alone."""

from urllib.parse import parse_qs

from sitechart.core.records import CONSENT, SIGN_IN
from sitechart.html.document import Document
from sitechart.html.tree import Element

_TEXT_FIELDS = ("text", "search")


def kind_of_wall(document: Document) -> str:
    """A password field, or a form that only asks for a press, may stand between a visitor and the site."""
    if any(_kind(field) == "password" for field in document.tags["input"]):
        return SIGN_IN
    for form in document.tags["form"]:
        fields = {_kind(field) for field in form.iter("input", "textarea")}
        if _method(form) == "post" and fields <= {"hidden", "submit", "checkbox"}:
            return CONSENT
    return ""


def is_search(document: Document) -> bool:
    """Whether its URL is what one of its own GET forms gives when something is typed into it."""
    address, _, query = document.url.partition("?")
    if not (typed := parse_qs(query)):
        return False
    for form in document.tags["form"]:
        target = document.base.one(form.get("action")) or address
        names = (field.get("name") for field in form.iter("input") if _kind(field) in _TEXT_FIELDS)
        if _method(form) == "get" and target.partition("?")[0] == address and any(name in typed for name in names):
            return True
    return False


def _kind(field: Element) -> str:
    return field.get("type", "text").lower()


def _method(form: Element) -> str:
    return form.get("method", "get").lower()

"""The files besides pages that search engines index: PDF, office and the like."""

import re
from collections.abc import Mapping

from sitechart.core.records import media_type

_TYPE = re.compile(r"application/(?:(?:x-)?pdf|rtf|postscript|epub\+zip|msword|vnd\.(?:ms-[ep]|openxml|oasis).*)")
_ANY_BYTES = re.compile(r"|\w+/(?:octet-stream|(?:x-|force-)?download)")
_NAME = re.compile(r"""\.(?:pdf|rtf|ps|epub|docx?|xlsx?|pptx?|od[tsp])(?:["';]|$)""", re.IGNORECASE)


def is_named_as_document(url: str) -> bool:
    return bool(_NAME.search(url.partition("?")[0]))


def is_document(url: str, headers: Mapping[str, str]) -> bool:
    """By its type or, if it is served as mere bytes, by its name."""
    if _ANY_BYTES.fullmatch(kind := media_type(headers)):
        return is_named_as_document(url) or bool(_NAME.search(headers.get("content-disposition", "")))
    return bool(_TYPE.fullmatch(kind))

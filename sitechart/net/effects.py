"""What a page's request for data would do to the site, as far as the request itself shows."""

import re
from enum import Enum, auto
from urllib.parse import unquote_plus

from sitechart.core import actions, urls
from sitechart.core.records import Request

_MUTATION = re.compile(r"(?:\b|\\n)mutation\b[\w\s]{0,200}+[({@]")
_QUERY = re.compile(r"""(?:^|query"?\s*+[:=]\s*+"?)(?:\s|\\n)*+(?:query\b|fragment\b|\{(?:\s|\\n)*+\w)""")
_COMMAND = re.compile(r"""\b(?:action|method|op|cmd|task|operationName)\W{1,8}([\w.-]++)""")
_PAGING = re.compile(
    r"(?<![a-z])(?:(?:(?:current|next|per)_?)?page(?:d|_?(?:no|num|number|index|size))?|offset|skip|limit|draw)"
    r"""\W{1,8}[0-9]{1,7}(?![0-9:/-])|(?:cursor|page_?token|"after)"?\s*+[:=]""",
    re.IGNORECASE,
)
_READING = re.compile(r"search|query|queries|list|filter|get|fetch|load|loadmore|find|lookup|results|browse|more")
_WRITING = re.compile(
    r"add|create|update|delete|remove|save|submit|send|(?:un)?subscribe|vote|like|cart|basket|checkout|reserve|hold"
    r"|answers?|draft|track|views?|visits?|hits?|impressions?|log|collect|beacon|consent"
)


class Effect(Enum):
    READS = auto()
    WRITES = auto()
    UNKNOWN = auto()


def effect_of(request: Request) -> Effect:
    _, path, query = urls.split(request.url)
    said = unquote_plus(f"{(request.body or b'').decode(errors='replace')} {query}")
    if _MUTATION.search(said) or actions.is_action(request.url):
        return Effect.WRITES
    if request.body is None:  # HTTP says that it reads, but not every site has heard
        return Effect.UNKNOWN if actions.looks_like_action(request.url) and not _PAGING.search(said) else Effect.READS
    if _QUERY.search(said):
        return Effect.READS
    names = [segment for segment in path.split("/") if not re.search("^$|[0-9]", segment)]
    words = actions.words_of(" ".join([*names[-1:], *_COMMAND.findall(said)]))
    reads = bool(_PAGING.search(said)) or any(map(_READING.fullmatch, words))
    if reads == any(map(_WRITING.fullmatch, words)):
        return Effect.UNKNOWN
    return Effect.READS if reads else Effect.WRITES

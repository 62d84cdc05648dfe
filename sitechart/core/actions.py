"""URLs that look as if they did something."""

import re

from sitechart.core import urls

_LOG_OUT = r"(?:log|sign)[_-]?(?:out|off)|abmelden|deconnexion"
_DEEDS = (
    rf"{_LOG_OUT}|delete|del|remove|destroy|trash|unsubscribe|purge|revert|rollback|vote|upvote|downvote"
    r"|(?:add|remove|empty|clear)(?:[_-]?(?:to|from))?[_-]?(?:cart|basket|bag|wishlist|compare|item)"
)
_COMMAND = r"[?&](?:action|act|do|cmd|op|task|mode)=(?:\w++\.)?"
_DEED_IN_QUERY = re.compile(
    rf"{_COMMAND}(?:{_DEEDS}|reset)(?:[_-][\w-]*+)?(?:&|$)|[?&](?:(?:{_DEEDS})(?:[=&]|$)|redirect=no(?:&|$))",
    re.IGNORECASE,
)
_DEED_ANYWHERE = re.compile(
    rf"(?<![a-z])(?:{_DEEDS}|reset|cancel|disable|approve|checkout|subscribe|unfollow|(?:cart|basket)/(?:add|clear|update))"
    r"(?-i:(?![a-z]))",
    re.IGNORECASE,
)
_MEMBERS_DEED = re.compile(
    rf"[/=_-](?:{_LOG_OUT})(?![a-z-])|{_COMMAND}(?:add|watch|unwatch)(?![^&])|[?&](?:token|nonce)=", re.IGNORECASE
)
_WORD = re.compile(r"[A-Z]?[a-z]++|[A-Z]++")
_DELETING = """delete remove destroy trash purge erase unsubscribe unpublish deactivate revoke
    loeschen loschen entfernen supprimer eliminar borrar excluir elimina verwijderen usun"""
_DELETING_VERBS = frozenset(_DELETING.split())
_MAY_DELETE = re.compile("|".join(["del", *sorted(_DELETING_VERBS)]))
_NAMES_A_THING = re.compile(r"\?|/(?:[0-9]++|[0-9a-f]{8,}+)(?![^/-])")  # a query, or an id in the path


def is_action(url: str) -> bool:
    """For any link. A manual may have a page /commands/delete, so the path must also name what is to go."""
    if "?" in url and _DEED_IN_QUERY.search(url):
        return True
    return any("-" not in segment for segment in _deleting_segments(url)) and bool(_NAMES_A_THING.search(url, 8))


def is_members_action(url: str) -> bool:
    """For a link that would be followed with the owner's credentials."""
    return bool(_MEMBERS_DEED.search(url, len(urls.origin(url))) or _deleting_segments(url))


def looks_like_action(url: str) -> bool:
    """The strict test, for a URL that no link names."""
    return bool(_DEED_ANYWHERE.search(url, len(urls.origin(url))) or is_action(url))


def words_of(name: str) -> list[str]:
    """In small letters, from a name such as addToCart or add_to_cart."""
    return [word.lower() for word in _WORD.findall(name)]


def _deleting_segments(url: str) -> list[str]:
    """As in /posts/7/delete or /deletePost.php?id=7, but not in /how-to-delete-files or /sql-delete.html."""
    _, path, query = urls.split(url)
    if not _MAY_DELETE.search(path.lower()) or (path.endswith((".html", ".htm")) and not query):
        return []
    has_number = re.search("[0-9]", path + query)

    def deletes(segment: str) -> bool:
        words = words_of(segment.partition(".")[0])
        return bool(words == ["del"] and has_number) or (len(words) <= 2 and not _DELETING_VERBS.isdisjoint(words))

    return list(filter(deletes, path.split("/")))

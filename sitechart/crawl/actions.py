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


def is_action(url: str) -> bool:
    """For any link."""
    return "?" in url and bool(_DEED_IN_QUERY.search(url))


def is_members_action(url: str) -> bool:
    """For a link that would be followed with the owner's credentials."""
    return bool(_MEMBERS_DEED.search(url, len(urls.origin(url)))) or _deletes_by_path(url)


def looks_like_action(url: str) -> bool:
    """The strict test, for a URL that no link names."""
    return bool(_DEED_ANYWHERE.search(url, len(urls.origin(url))) or is_action(url))


def _deletes_by_path(url: str) -> bool:
    """As in /posts/7/delete or /deletePost.php?id=7, but not in /how-to-delete-files or /sql-delete.html."""
    _, path, query = urls.split(url)
    if path.endswith((".html", ".htm")) and not query:
        return False
    for segment in path.split("/"):
        words = [word.lower() for word in _WORD.findall(segment.partition(".")[0])]
        if len(words) <= 2 and not _DELETING_VERBS.isdisjoint(words):
            return True
        if words == ["del"] and re.search("[0-9]", path + query):
            return True
    return False

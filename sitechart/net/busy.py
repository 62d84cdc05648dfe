"""URLs that ask for a longer pause than a run can make. They are left alone, while the rest of the site is crawled."""

from sitechart.core import urls
from sitechart.core.reasons import Reason
from sitechart.core.records import Reply
from sitechart.net.throttle import MAX_PAUSE, retry_after

_SPEAK_FOR_THEIR_KIND = 3  # in a row


class BusyUrls:
    def __init__(self) -> None:
        self._replies: dict[str, Reply] = {}  # by URL
        self._in_a_row: dict[str, list[Reply]] = {}  # by kind

    def remember(self, reply: Reply) -> None:
        if reply.is_trouble and retry_after(reply) > MAX_PAUSE:
            self._replies[reply.url] = reply = reply._replace(body=b"")
            self._in_a_row.setdefault(_kind(reply.url), []).append(reply)
        elif self._in_a_row:
            self._in_a_row.pop(_kind(reply.url), None)

    def refusal(self, url: str) -> Reply | None:
        """What stands for the answer, if the URL is not to be asked for."""
        alike = self._in_a_row.get(_kind(url), []) if self._in_a_row else []
        if url in self._replies or len(alike) < _SPEAK_FOR_THEIR_KIND:
            return self._replies.get(url)
        detail = f"{alike[0].url} and others like it asked for a pause of {retry_after(alike[0]):,.0f} s"
        return Reply(url, failure=Reason.HOST_DOWN, detail=detail)


def _kind(url: str) -> str:
    return urls.origin(url) + urls.shape(url)

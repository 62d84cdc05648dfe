"""When a quick run has seen enough of a list."""

from collections.abc import Callable, Iterable


class EarlyStop:
    def __init__(self, is_unseen: Callable[[str], bool], has_no_new_end: bool) -> None:
        self._is_unseen, self._may_stop = is_unseen, has_no_new_end

    def has_seen_enough(self, hrefs: Iterable[str]) -> bool:
        """For the links of one step. A list that starts with something new has nothing new at its end."""
        has_news = any(map(self._is_unseen, hrefs))
        self._may_stop |= has_news
        return self._may_stop and not has_news

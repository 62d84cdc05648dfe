"""What a page says, and which of that is only the site's template."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from itertools import filterfalse
from urllib.parse import unquote_plus

from sitechart.core import urls
from sitechart.core.records import Page
from sitechart.html.outline import Parts

type Words = tuple[str, ...]

# Chinese and Japanese have no spaces, so each character counts as a word. `\w` would split words at their vowel signs.
_WORD = re.compile(
    r"[\u3040-\u30ff\u4e00-\u9fff]|[^\0-/:-@\[-`{-\xbf\u2000-\u2bff\u3000-\u30ff\u4e00-\u9fff\uff00-\uff0f]++"
)
_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(r"\d++")
_LEAST_NAMES, _SHARE_OF_NAMES = 5, 0.1  # that a block of the template stands under
_SIGNATURE = re.compile(r"=(?=[^&0-9]{0,64}+[0-9])[\w%.-]{10,}+")  # or a time, which may differ with each request
_LEAST_THUMBNAILS = 3
_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif)\b", re.IGNORECASE)


def words(text: str) -> Words:
    return tuple(_WORD.findall(text.lower()))


@lru_cache(256)  # for the names of parents
def plain_words(text: str) -> Words:
    """Without numbers, and without tokens, which hold digits too."""
    found = words(text)
    return tuple(word for word in found if not _DIGIT.search(word)) if _DIGIT.search(text) else found


def url_words(url: str) -> set[str]:
    return set(words(unquote_plus(url[len(urls.origin(url)) :])))


def unnumbered(name: str) -> str:
    return _NUMBER.sub("#", name)


def holds_name(name: str, other: str, sites_name: str) -> bool:
    """As "Review Kettle" holds "Kettle". The site's own name counts only where the other is nothing else."""
    theirs = set(plain_words(other))
    return bool(theirs) and (theirs.difference(plain_words(sites_name)) or theirs) <= set(plain_words(name))


class Content:
    """Nothing is read until it is asked for, since most pages are settled by their names."""

    def __init__(self, url: str, page: Page) -> None:
        self.url, self.page = url, page

    @cached_property
    def parts(self) -> Parts:
        return Parts(self.page.outline)

    @cached_property
    def blocks(self) -> list[Words]:
        return list(filter(None, dict.fromkeys(map(plain_words, self.parts.prose))))

    @cached_property
    def echoes(self) -> set[str]:
        """The words that it has from its own URL and name."""
        return url_words(self.url).union(words(self.page.name))

    def without_echoes(self, block: Iterable[str]) -> Words:
        return tuple(filterfalse(self.echoes.__contains__, block))

    @cached_property
    def figures(self) -> dict[Words, Words]:
        """The blocks that have numbers of their own: with them, and without."""
        numbered = {self.without_echoes(words(text)): text for text in self.parts.prose if _DIGIT.search(text)}
        return {block: plain_words(text) for block, text in numbered.items() if any(map(str.isdecimal, block))}

    @cached_property
    def all_pictures(self) -> set[str]:
        return {_SIGNATURE.sub("", source) for source, _ in self.parts.pictures()}

    @cached_property
    def pictures(self) -> set[str]:
        """Without the thumbnails of a list, which are the pictures of the pages that they lead to."""
        thumbnails = {
            _SIGNATURE.sub("", source)
            for source, href in self.parts.pictures()
            if href and not _PICTURE_FILE.search(href)
        }
        return self.all_pictures - thumbnails if len(thumbnails) >= _LEAST_THUMBNAILS else self.all_pictures

    @cached_property
    def labels(self) -> set[Words]:
        return {plain_words(label) for _, label in self.parts.links()}

    @cached_property
    def labels_by_url(self) -> dict[str | None, list[str]]:
        labels, resolve = defaultdict(list), cache(urls.resolve)  # a long page links many places of one other
        for href, label in self.parts.links():
            labels[resolve(href.partition("#")[0], self.url)].append(label)
        return labels


class Template:
    """What stands under many names, in a sample of the site. A page's views have its name, and so count once."""

    def __init__(self, sample: Iterable[Content] = ()) -> None:
        self._sample = list({content.page.name: content for content in sample}.values())

    @cached_property
    def _common(self) -> set[Words | str]:
        counts: Counter[Words | str] = Counter()
        for content in self._sample:
            counts.update({*content.blocks, *map(content.without_echoes, content.blocks), *content.pictures})
        many = max(_LEAST_NAMES, _SHARE_OF_NAMES * len(self._sample))
        return {each for each, count in counts.items() if count >= many}

    def own_blocks(self, content: Content) -> list[Words]:
        said = ((block, content.without_echoes(block)) for block in content.blocks)
        return [block for block, bare in said if bare and self._common.isdisjoint((block, bare))]

    def own_pictures(self, content: Content) -> set[str]:
        return content.pictures and content.pictures - self._common

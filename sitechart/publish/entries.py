"""The listed pages as sitemap entries, in order."""

from collections.abc import Iterator, Mapping, Sequence

from sitechart.core import urls
from sitechart.core.dates import write_date
from sitechart.core.files import safe_name
from sitechart.core.languages import is_hreflang
from sitechart.core.records import Entry
from sitechart.listing.audience import Audience
from sitechart.listing.dates import APPEARED
from sitechart.settings.tables import Section, Sitemap
from sitechart.store.lifecycle import Store

_NEWS_SECONDS, _MAX_NEWS = 2 * 86400, 1000


def entries(store: Store, settings: Sitemap, home: str, audience: Audience, now: int) -> Iterator[Entry]:
    home = _main_host(store, home)
    files: dict[str, str] = {}
    for page in store.ledger.entries(with_pages=any([settings.hreflang, settings.images, settings.videos])):
        url = page.url
        if (authority := urls.authority(url)) not in files:
            files[authority] = _file_for(url, home)
        hides_date = settings.lastmod == "off" or (settings.lastmod == "known" and page.lastmod_source == APPEARED)
        entry = Entry(url, files[authority], lastmod="" if hides_date else write_date(page.lastmod))
        if settings.sections:
            entry = _in_its_section(entry, settings.sections)
        if page.alternates or page.images or page.videos:
            entry = entry._replace(
                alternates=_versions(store, url, page.alternates) if settings.hreflang else {},
                images=_images(page.images, audience) if settings.images else (),
                videos=_videos(page.videos, audience) if settings.videos else (),
            )
        yield entry
    if settings.news:
        articles = store.ledger.news(home, write_date(now - _NEWS_SECONDS), write_date(now + 86400), _MAX_NEWS)
        yield from (Entry(url, "news", news=news) for url, news in articles if audience.may_show(url, "news"))


def _file_for(url: str, home: str) -> str:
    if urls.authority(url) == home:
        return ""
    is_only_another_port = urls.host(url) == urls.host(f"https://{home}/")
    return safe_name(urls.authority(url) if is_only_another_port else urls.host(url))


def _in_its_section(entry: Entry, sections: Sequence[Section]) -> Entry:
    section = next((each for each in sections if urls.first_match([each.pattern], entry.url)), None)
    if not section:
        return entry
    return entry._replace(
        section="" if section.name == "pages" else section.name,
        changefreq=section.changefreq or "",
        priority="" if section.priority is None else f"{section.priority:.2f}".removesuffix("0"),
    )


def _images(images: Sequence[str], audience: Audience) -> list[str]:
    return [image for image in images if audience.may_show(image, "image")]


def _videos(videos: Sequence[Mapping[str, str]], audience: Audience) -> list[Mapping[str, str]]:
    return [
        video
        for video in videos
        if all(audience.may_show(url, "video") for name, url in video.items() if name.endswith("_loc"))
    ]


def _main_host(store: Store, home: str) -> str:
    """If the start URL's host has no page, another takes its file, which would otherwise stay as it was."""
    for prefix in f"https://{home}/", f"http://{home}/", "":
        if url := store.ledger.first_listed(prefix):
            return urls.authority(url)
    return home


def _versions(store: Store, url: str, alternates: Mapping[str, str]) -> dict[str, str]:
    """Only listed pages that name this one too, and the page itself, if need be by the name that another gives it."""

    def listed(target: str) -> tuple[str, dict[str, str]]:
        return store.ledger.alternates(target) or store.ledger.alternates(store.stage.landing(target)) or ("", {})

    versions: dict[str, str] = {}
    our_names: dict[str, str] = {}
    for language, (target, theirs) in ((name, listed(named)) for name, named in alternates.items() if named):
        naming_us = [name for name, named in theirs.items() if named == url]
        naming_us = naming_us or [name for name, named in theirs.items() if named and listed(named)[0] == url]
        if naming_us:
            versions[language] = target
            our_names |= dict.fromkeys(naming_us, url)
    if url not in versions.values():
        versions |= our_names
    versions = {language: target for language, target in versions.items() if is_hreflang(language)}
    is_whole = url in versions.values() and len(set(versions.values())) > 1
    return dict(sorted(versions.items())) if is_whole else {}

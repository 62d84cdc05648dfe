"""A page's images, videos and news details, in the form that the sitemap extensions take."""

import re
from collections.abc import Iterator, Mapping

from sitechart.core import urls
from sitechart.core.dates import read_date, write_date
from sitechart.core.text import one_line
from sitechart.core.tokens import identity
from sitechart.html.links import Base
from sitechart.html.structured import Node, first, published, string, types_of
from sitechart.html.tree import Element

Meta = Mapping[str, list[str]]

VIDEO_FIELDS = ("thumbnail_loc", "title", "description", "content_loc", "player_loc", "duration", "publication_date")
MAX_IMAGES, _MAX_VIDEOS = 1000, 100
MAX_DURATION = 28_800
_LAZY_SOURCES = ("data-src", "data-lazy-src", "data-original")
_PICTURE = re.compile(r"/[^/:]*\.(?:jpe?g|png|gif|webp|avif|bmp|svg)$", re.IGNORECASE)  # and no wiki's File:Oak.jpg
# As S3, Google Cloud, CloudFront, Azure, Akamai and nginx write it.
_EXPIRY = re.compile(r"(?:^|[&=~])(?:[\w-]*expir(?:es?|y)|exp|se|policy)=", re.IGNORECASE)
_CANDIDATE = re.compile(r"[\s,]*+(\S++)(?:(?<!,)\s++([0-9]++(?:\.[0-9]++)?)[wx])?")
_DURATION = re.compile(r"P(?:0[YMD])*T(?:([0-9]{1,6})H)?(?:([0-9]{1,6})M)?(?:([0-9]{1,6})(?:\.[0-9]++)?S)?")


def expires(url: str) -> bool:
    """A signed address that has an end would be dead by the time that a search engine asks for it."""
    return bool(_EXPIRY.search(url.partition("?")[2]))


def images(main: Element, base: Base, url: str) -> list[str]:
    """A picture that links to another page is that one's thumbnail, unless it is the only picture."""
    own, thumbnails = [], []
    for image in (each for each in main.iter("img") if each.get("width") not in ("0", "1")):
        href = next((link.get("href", "") for link in image.iterancestors("a")), "")
        target = base.one(href)
        if target and _PICTURE.search(urls.split(target)[1]):
            own.append(href)
        elif target and target != url:
            thumbnails.append(_image_source(image))
        else:
            own.append(_image_source(image))
    found = base.all(own or (thumbnails if len(thumbnails) == 1 else []))
    return [each for each in found if len(each) <= urls.MAX_LENGTH][:MAX_IMAGES]


def _image_source(image: Element) -> str:
    """One URL for each picture: what a lazy loader would put in, else `src`, else the largest of its srcset."""
    written = [*(image.get(name, "") for name in _LAZY_SOURCES), _largest(image.get("data-srcset", ""))]
    written += [image.get("src", ""), _largest(image.get("srcset", ""))]
    for picture in image.iterancestors("picture"):
        written += [_largest(source.get("srcset", "")) for source in picture.iter("source")]
    return next((source for source in written if source and not source.startswith("data:")), "")


def _largest(srcset: str) -> str:
    sized = [(float(size or 1), url.rstrip(",")) for url, size in _CANDIDATE.findall(srcset.rstrip(", \t\n"))]
    return str(max(sized)[1]) if sized else ""


def videos(
    root: Element, nodes: list[Node], title: str, description: str, base: Base, url: str
) -> list[dict[str, str]]:
    """Those with all that search engines require. Keys are the element names, in the schema's order."""
    found: dict[str, dict[str, str]] = {}
    for node in [*(node for node in nodes if "VideoObject" in types_of(node)), *_video_elements(root)]:
        name = one_line(string(node.get("name")) or title, 100)
        video = {
            "thumbnail_loc": base.one(string(node.get("thumbnailUrl") or node.get("thumbnail"))),
            "title": name,
            "description": one_line(string(node.get("description")) or description or name, 2048),
            "content_loc": base.one(string(node.get("contentUrl"))),
            "player_loc": base.one(string(node.get("embedUrl"))),
            "duration": _seconds(string(node.get("duration"))),
            "publication_date": write_date(read_date(string(node.get("uploadDate")))),
        }
        video |= {key: "" for key in ("content_loc", "player_loc") if identity(video[key]) == identity(url)}
        if name and video["thumbnail_loc"] and (source := video["content_loc"] or video["player_loc"]):
            found.setdefault(source, {key: value for key, value in video.items() if value})
    return list(found.values())[:_MAX_VIDEOS]


def _video_elements(root: Element) -> Iterator[Node]:
    for video in root.iter("video"):
        sources = [each.get("src") for each in video.iter("video", "source") if each.get("src")]
        yield {"name": video.get("title"), "thumbnailUrl": video.get("poster"), "contentUrl": sources}


def _seconds(duration: str) -> str:
    parts = _DURATION.fullmatch(duration)
    total = sum(int(part or 0) * unit for part, unit in zip(parts.groups(), (3600, 60, 1), strict=True)) if parts else 0
    return str(total) if 0 < total <= MAX_DURATION else ""


def news(root: Element, nodes: list[Node], meta: Meta, title: str, url: str) -> dict[str, str]:
    """Empty unless the page is an article with a date of publication."""
    article = next(
        (node for node in nodes if any(kind.endswith(("Article", "BlogPosting")) for kind in types_of(node))), {}
    )
    date = published([article], meta)
    headline = one_line(string(article.get("headline")) or first(meta, "og:title") or title)
    if not date or not headline:
        return {}
    tag = (root.get("lang") or string(article.get("inLanguage")) or first(meta, "og:locale")).lower().replace("_", "-")
    if tag.startswith("zh"):
        language = "zh-tw" if re.search("tw|hk|hant", tag) else "zh-cn"
    else:
        language = code[0] if (code := re.match(r"[a-z]{2,3}\b", tag)) else "en"
    name = one_line(string(article.get("publisher"), "name") or first(meta, "og:site_name")) or urls.host(url)
    return {"name": name, "language": language, "publication_date": write_date(date), "title": headline}

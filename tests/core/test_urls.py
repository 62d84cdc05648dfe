import pytest
import requests
from hypothesis import given
from urllib3.util import parse_url

from sitechart.core import urls
from sitechart.core.tokens import identity
from sitechart.crawl.rewriting import Rewriter
from sitechart.settings import Settings
from tests.support.strategies import hrefs

BASE = "https://a.test/x/y?q=1"


@pytest.mark.parametrize(
    ("href", "url"),
    [
        ("", BASE),
        ("?", "https://a.test/x/y"),
        ("?z=2#top", "https://a.test/x/y?z=2"),
        (" z \n", "https://a.test/x/z"),
        ("p//q", "https://a.test/x/p//q"),
        ("..\\up", "https://a.test/up"),
        ("/a/%2e%2E/b/.", "https://a.test/b/"),
        ("/100%/%7e%c3%a9", "https://a.test/100%25/%7e%c3%a9"),
        ("/f?k[]=é", "https://a.test/f?k%5B%5D=%C3%A9"),
        ("//B.test:443", "https://b.test/"),
        ("https:rel", "https://a.test/x/rel"),
        ("http://user:pw@b.test:080/", "http://b.test/"),
        ("http://a.test\\@b.test/", "http://a.test/@b.test/"),
        ("http://faß.de/", "http://xn--fa-hia.de/"),
        ("http://my_shop.bücher.test/", "http://my_shop.xn--bcher-kva.test/"),
        ("http://127.1/", "http://127.0.0.1/"),
        ("http://0x7f000001/", "http://127.0.0.1/"),
        ("http://[0:0::1]:81/", "http://[::1]:81/"),
        *[
            (bad, None)
            for bad in ("http://[x/", "http://x:port/", "http://x:99999/", "mailto:a@b", "file:///x", "http://")
        ],
    ],
)
def test_links_resolve_as_in_a_browser(href, url):
    assert urls.resolve(href, BASE) == url


def test_a_query_is_in_the_pages_encoding_and_a_path_in_utf8():
    assert urls.resolve("/é?q=é", BASE, "windows-1252") == "https://a.test/%C3%A9?q=%E9"


@pytest.mark.parametrize(
    ("typed", "url"),
    [("example.com", "https://example.com/"), ("localhost:3000/a", "https://localhost:3000/a"), ("ftp://x.test", None)],
)
def test_a_typed_url_is_https(typed, url):
    assert urls.typed(typed) == url


@pytest.mark.parametrize(
    ("given_query", "kept"),
    [
        ("?b=2&a=9&a=1&flag&x=%e9&", "?b=2&a=9&a=1&flag&x=%e9&"),
        ("?utm_source=x&gclid=1&PHPSESSID=0", ""),
        ("?sid=0123456789abcdef0123", "?sid=0123456789abcdef0123"),
        (";jsessionid=AB12?sort_by=x&id=1", "?id=1"),
    ],
)
def test_noise_is_dropped_and_the_rest_kept_as_written(given_query, kept):
    assert (
        Rewriter(Settings.from_env(drop_params="sort_*"))("https://a.test/p" + given_query) == "https://a.test/p" + kept
    )


@given(hrefs)
def test_normalising_twice_equals_once(href):
    if url := urls.resolve(href, BASE):
        assert urls.resolve(url) == url
        assert urls.key(urls.key(url)) == urls.key(url)


@pytest.mark.parametrize(
    ("rest", "key"),
    [
        ("?b=2&a=9&a=1&&b=2", "?a=9&a=1&b=2"),
        ("%7e%c3%a9%2f?x=%e9", "~%C3%A9%2F?x=%E9"),
        ("?sid=0123456789abcdef0123&session=keynote", "?session=keynote"),
    ],
)
def test_twins_have_one_identity(rest, key):
    assert identity("https://a.test/p" + rest) == "https://a.test/p" + key


@given(hrefs)
def test_the_libraries_see_the_host_that_was_checked(href):
    if (url := urls.resolve(href, BASE)) and not urls.host(url).startswith("."):
        assert parse_url(url).host == requests.utils.urlparse(url).netloc.removesuffix(f":{parse_url(url).port}")
        assert parse_url(url).host == urls.host(url)

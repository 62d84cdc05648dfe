"""Scores sitechart against other people's test data and schemas: python -m tests.public_data FOLDER

The data is not part of the project, so this is no pytest test. docs/testing.md says what FOLDER holds.
"""

import base64
import json
import re
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup

from sitechart.core import urls
from sitechart.core.records import Reply
from sitechart.net.robots import read_rules
from sitechart.parser import Parser
from sitechart.settings import Settings
from sitechart.sitemap import read_sitemap
from tests.support.project import Project
from tests.support.server import Site
from tests.support.sites import with_every_extension

# A path that each file allows, and one that it forbids, to a crawler that it does not name.
ROBOTS_FILES = {
    "arxiv.org": ("/abs/1234", "/user"),
    "cc-rfc9309-example-longest-match-robots": ("/example/page/", "/example/page/disallowed.gif"),
    "cc-rfc9309-example-simple-robots": ("/example/page.html", "/example/other.html"),
    "cc-robots-with-utf16le-bom": ("/", "/profile"),
    "cc-robots-with-utf8-bom": ("/", "/profile"),
    "developer.mozilla.org": ("/en-US/docs/Web", "/admin/"),
    "en.wikipedia.org": ("/wiki/Sitemaps", "/w/index.php?title=A"),
    "github.com": ("/humans.txt", "/a/b/pulse"),
    "maps.google.com": ("/maps/about/", "/search"),
    "rpg.stackexchange.com": ("/questions/1/a", "/posts/1"),
    "wordpress.org": ("/plugins/", "/search"),
    "www.birmingham.ac.uk": ("/study", None),  # an HTML page, which forbids nothing
}
# A word from each page's title, model-labelled.
TITLE_WORDS = {
    "arbeitsagentur.de-arbeitsmarkt": "Bundesagentur für",
    "archive.org.he.xinhuanet.com.25340717": "河北",
    "auto-presse.de-minisuv": "Mini-SUV",
    "automobilwoche.de-VW-Betriebsversammlung": "Aufsichtsräten",
    "landwirt.com.sensortechnik": "Kuhstall",
    "mozilla.org.firefox.developer": "Firefox",
    "nhk.or.jp.k100": "子ども",
    "readability-gmw": "宇航员",
    "readability-v8-blog": "· V8",
    "readability-wikipedia": "Mozilla",
    "readability-wordpress": "– WordPress",
    "winfuture.de-NASA": "Gebühren",
}
SITE = "https://a.test"


def robots_cases(folder):
    for case in json.loads((folder / "robots_cases.json").read_text()):
        if not case["google_specific"]:
            body = base64.b64decode(case["robots_base64"]) if "robots_base64" in case else case["robots"].encode()
            yield case["source"], read_rules(body, case["agent"]).allows(case["url"]) == case["allowed"]


def robots_files(folder):
    for file in sorted((folder / "robots").iterdir()):
        rules = read_rules(file.read_bytes(), "foobot" if "rfc9309" in file.name else "sitechart")
        allowed, forbidden = ROBOTS_FILES[file.stem]
        yield file.name, rules.allows(SITE + allowed) and not (forbidden and rules.allows(SITE + forbidden))


def url_cases(folder):
    """Equal means the same request, up to the spelling of escapes. Credentials and fragments are never sent."""
    for case in json.loads((folder / "urltestdata.json").read_text()):
        if isinstance(case, dict) and not case.get("failure") and case["protocol"] in ("http:", "https:"):
            got = urls.resolve(case["input"], urls.resolve(case["base"] or "") or "")
            right = f"{case['protocol']}//{case['host']}{case['pathname']}{case['search']}"
            yield repr(case["input"]), got is not None and unquote(got, "latin-1") == unquote(right, "latin-1")


def saved_pages(folder):
    """Titles against their labels, and links against a second parser."""
    parse = Parser(Settings.from_env(follow_nofollow=True), str).parse
    for file in sorted((folder / "pages").iterdir()):
        page = parse(Reply("https://a.test/x/", 200, {"content-type": "text/html"}, file.read_bytes()))
        soup = BeautifulSoup(file.read_bytes().decode("latin-1"), "html.parser")
        hrefs = [
            a["href"].strip() for a in soup.select("a[href]") if re.match(r"\s*(/\w|https?://\w)[ -~]*$", a["href"])
        ]
        missing = {urlsplit(urls.resolve(href, "https://a.test/")).path for href in hrefs} - {
            urlsplit(url).path for url in page.links
        }
        yield f"{file.name}: {page.title} {missing}", TITLE_WORDS.get(file.stem, "?") in page.title and not missing


def sitemap_files(folder):
    for file in sorted((folder / "sitemaps").iterdir()):
        found = [url for url, *_ in read_sitemap(file.read_bytes())]
        text = subprocess.check_output(["gzip", "-cdf", file], text=True)
        expected = len(re.findall(r'<(?:url|sitemap)[ >]|atom03(?:.html)?"', text)) or len(text.split())
        yield f"{file.name}: {len(found)} of {expected}", len(found) == expected and all(map(urls.resolve, found))


def schemas(folder):
    with tempfile.TemporaryDirectory() as name, closing(Site()) as site:
        project = Project(Path(name), site.origin)
        project.set(sitemap={"sections": [{"name": "french", "pattern": "/fr", "changefreq": "daily", "priority": 1}]})
        with_every_extension(project, site)
        for file in sorted(project.sitemap.parent.iterdir()):
            schema = folder / "xsd" / ("siteindex.xsd" if file == project.sitemap else "urlset-all.xsd")
            checked = subprocess.run(["xmllint", "--nonet", "--noout", "--schema", schema, file], capture_output=True)
            yield f"{file.name}: {checked.stderr}", checked.returncode == 0


LEAST_RIGHT = {robots_cases: 119, robots_files: 12, url_cases: 244, saved_pages: 12, sitemap_files: 12, schemas: 4}


def main(folder):
    short = False
    for check, least in LEAST_RIGHT.items():
        results = list(check(folder))
        right = sum(is_right for _, is_right in results)
        print(
            f"{check.__name__}: {right} of {len(results)}",
            *(name for name, is_right in results if not is_right),
            sep="\n  ",
        )
        short |= right < least
    return short


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

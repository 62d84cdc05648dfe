"""report.html, as an owner uses it: in Chrome, at a desk and on a phone."""

import csv
import io
import os
import re
import tomllib
from contextlib import closing

import pytest

from sitechart.browser.chrome import Chrome
from sitechart.reports.patterns import exactly, like
from sitechart.settings import Settings
from tests.support.processes import wait_until
from tests.support.server import WORDS, Answer, links, page, prose

NASTY = "=1+1 </script><img src=x onerror=alert(1)><!--later-->"


class Reader:
    """With REPORT_SCREENSHOTS set to a folder, it saves what it sees there."""

    def __init__(self, driver, width):
        self.driver, self._width = driver, width
        driver.set_window_size(width, 1000)

    def open(self, file, name):
        self.driver.get("about:blank")
        wait_until(lambda: not self.run("return document.title"))
        self.driver.get(file.as_uri())
        wait_until(lambda: self.run("return !!document.querySelector('details')"))
        assert self.run("return [document.body.scrollWidth <= innerWidth, innerWidth]") == [True, self._width]
        if folder := os.environ.get("REPORT_SCREENSHOTS"):
            self.driver.save_screenshot(f"{folder}/{name}-{self._width}.png")
        return self.run("const top = document.querySelector('header'); return [top.className, top.innerText]")

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def search(self, words):
        box = self.driver.find_element("id", "search")
        box.clear()
        box.send_keys(words)

    def table(self, title):
        return self.driver.find_element("xpath", f"//details[starts-with(summary, '{title}')]")

    def rows(self, title):
        rows = "[...arguments[0].querySelectorAll('tbody tr')].map(row => [...row.cells].map(td => td.textContent))"
        return self.run(f"arguments[0].open = true; return {rows}", self.table(title))

    def press(self, title, label):
        self.rows(title)
        self.table(title).find_element("xpath", f".//button[. = '{label}']").click()


@pytest.fixture(params=[1200, 380], ids=["desk", "phone"])
def reader(request):
    with closing(Chrome(Settings.from_env())) as chrome:
        chrome.start()
        yield Reader(chrome._driver, request.param)


@pytest.fixture
def shop(site):
    items = [f"/shop/{word}-{n}" for word in WORDS for n in range(5)]
    views = [f"/shop/?colour={word}" for word in WORDS]
    site.update({path: page(path) + f"<footer>{links('/imprint')}</footer>" for path in items})
    site["/shop/"] = site["/shop/?*"] = page("Shop", *items, *views)
    site.update({"/": page("Home", "/shop/", "/about", "/about-us", "/caf%C3%A9"), "/imprint": page("Imprint")})
    site["/about"] = site["/about-us"] = page("About")
    site["/caf%C3%A9"] = f"<title>{NASTY.replace('<', '&lt;')}</title>{prose('café')}"
    return items


@pytest.mark.chrome
def test_a_healthy_night(project, site, shop, reader):
    project.run()
    site["/imprint"] += f"<p>{NASTY.replace('<', '&lt;')}"
    project.run()
    mood, said = reader.open(project.data / "report.html", "healthy")
    assert (mood, said.splitlines()[-1]) == ("good", "The sitemap was updated")
    assert reader.rows("What changed") == [["/imprint", "Given a new date", f"it now says “{NASTY}”"]]
    assert reader.run("return document.images.length") == 0
    assert "81 listed · 10 left out · 6 put off" in reader.run("return document.querySelector('.sections').innerText")

    reader.search("café")
    assert [row[:2] for row in reader.rows("Every URL")] == [["/caf%C3%A9", "Listed"]]
    reader.search("pine-4")
    reader.press("Every URL", "Details")
    assert "The way to it: / → /shop/ → /shop/pine-4" in reader.rows("Every URL")[0][2]
    reader.search("nowhere")
    assert "No URL here matches" in reader.run("return document.body.innerText")


@pytest.mark.chrome
def test_what_is_ticked_becomes_one_setting_that_lists_it(project, site, shop, reader):
    project.run(crawl={"keep": ["/it's"]})
    reader.open(project.data / "report.html", "first")
    assert reader.rows("Closest calls")[0][::3] == ["/about-us", "/about"]
    for title in "Closest calls", "Links that were put off":
        reader.rows(title)
        reader.run("arguments[0].querySelector('input').click()", reader.table(title))
    setting = tomllib.loads(reader.run("return document.querySelector('pre').textContent"))
    assert setting["keep"][0] == "/it's"
    assert {"/about-us", *(f"/shop/?colour={word}" for word in WORDS)} < set(project.run(crawl=setting))


@pytest.mark.chrome
def test_a_withheld_night_and_its_tables(project, site, shop, reader):
    project.run()
    site.update(dict.fromkeys([*shop[:40], "/imprint"], Answer(status=404)))
    project.run(code=1)
    mood, said = reader.open(project.data / "report.html", "withheld")
    assert mood == "bad"
    assert "run again with --force" in said
    assert {(row[1], row[2][-10:]) for row in reader.rows("What would have")} == {("Would be removed", "(HTTP 404)")}
    assert len(reader.rows("Broken links")) == 41
    for _ in range(2):
        reader.press("Broken links", "Pages that hold it")
    assert reader.rows("Broken links")[0][::3] == ["/imprint", "40"]

    reader.run("URL.createObjectURL = blob => (blob.text().then(text => (window.saved = text)), 'javascript:void 0')")
    reader.press("Broken links", "Save as CSV")
    wait_until(lambda: reader.run("return window.saved"))
    saved = list(csv.reader(io.StringIO(reader.run("return window.saved"))))
    assert (len(saved), saved[1][0]) == (42, site.origin + "/imprint")


@pytest.mark.chrome
def test_a_failed_night(project, site, shop, reader):
    project.run()
    project.run(code=2, fetch={"delay": "soon"})
    mood, said = reader.open(project.data / "report.html", "failed")
    assert (mood, project.summary["outcome"]) == ("bad", "failed")
    assert "The last run failed" in said
    assert "fetch.delay: expected seconds" in said


@pytest.mark.chrome
def test_an_audit(project, site, shop, reader):
    entries = [f"{site.origin}{path}" for path in ["/", "/gone", "/gone", "/about-us", "/about", *shop[1:]]]
    (file := project.folder / "sitemap.txt").write_text("\n".join(entries))
    project.run("--audit", str(file), code=4)
    mood, said = reader.open(project.data / "audit/report.html", "audit")
    assert mood == "bad"
    assert "Mend first: breach of the protocol (1)" in said
    assert reader.rows("Breach")[0][:2] == [
        "/gone",
        "it stands 2 times; the server says that it does not exist (HTTP 404)",
    ]


def top_of(project):
    text = (project.data / "report.html").read_text()
    return re.search(r'<header class="(\w+)">.*?<h1>(.*?)</h1>', text).groups()


def test_the_verdict_is_that_of_the_last_attempt(project, site, shop):
    project.run(code=1, sitemap={"on_change": ["false"]})
    assert top_of(project) == ("bad", "The command after the run failed")
    assert "on_change" in project.summary["error"]
    project.run(sitemap={"on_change": ["true"]})
    assert top_of(project) == ("good", "The sitemap is up to date")
    site.log.clear()
    site["/"] = Answer(site["/"], delay=1)
    with project.spawn() as run:
        wait_until(lambda: "/" in site.asked)
        run.kill()
    assert top_of(project) == ("warn", "A run has begun, and has not ended")


def test_a_large_loss_that_passes_the_gate_is_not_green(project, site, shop):
    project.run()
    site.update({"/shop/": page("Shop", *shop[20:]), **dict.fromkeys(shop[:20], Answer(status=410))})
    project.run()
    assert top_of(project) == ("warn", "The sitemap was updated")


def test_past_its_size_it_says_what_it_lacks(project, shop, monkeypatch):
    monkeypatch.setattr("sitechart.reports.page.MOST_LISTED", 80)
    assert len(project.run()) == 85
    report = (project.data / "report.html").read_text()
    assert "Its search lacks 5 pages" in report
    assert """Policy" content="default-src 'none';""" in report


@pytest.mark.parametrize(
    ("pattern", "matching", "others"),
    [
        (exactly("https://a.test/it's"), ["/it's"], ["/x/it's", "/it's/x", "/its"]),
        (like("https://a.test/shop/a?c=1"), ["/shop/b?c=2"], ["/shop/b?c=2&d=1", "/shop/b?cc=1", "/x/b?c=1"]),
    ],
)
def test_a_pattern_that_is_offered_matches_no_more_than_it_says(pattern, matching, others):
    read = tomllib.loads(f"keep = '{pattern}'")["keep"]
    assert [path for path in matching + others if re.search(read, "https://a.test" + path)] == matching

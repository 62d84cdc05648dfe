import pytest

from sitechart import Crawler, Reply, Settings, SitechartError
from tests.support.processes import wait_until
from tests.support.server import Answer, links, page, redirect


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Settings.from_env(delay=0, retries=0, allow_private=["127.0.0.1", "127.0.0.3"], allowed_hosts="127.0.0.2")


def paths(records):
    return sorted("/" + record.url.split("/", 3)[3] for record in records)


def test_a_crawl_returns_pages_and_writes_nothing_unless_asked(site, settings, tmp_path):
    site.update({"/": page("home", "/old", "/gone"), "/old": redirect("/new"), "/new": page("new")})
    seen, finished = [], []
    with Crawler(settings, on_page=seen.append, on_complete=finished.append) as crawler:
        pages, stats = result = crawler.crawl(site.origin)
        assert (paths(pages), [each.in_sitemap for each in pages], stats.to_dict()["listed"]) == (
            ["/", "/new"],
            [True] * 2,
            2,
        )
        assert paths(result.requested) == paths(seen) == ["/", "/gone", "/new", "/old"]
        assert finished == [result]
        assert list(tmp_path.iterdir()) == []
        crawler.crawl(site.origin, publish=True)
    assert (tmp_path / "output_sitemaps/sitemap.xml").exists()


def test_errors_are_raised_with_their_cause(site, settings):
    with Crawler(settings) as crawler:
        with pytest.raises(SitechartError, match="404"):
            crawler.start(site.origin).result()
        with pytest.raises(SitechartError, match="no start URL"):
            crawler.crawl()
    with pytest.raises(SitechartError, match="did you mean max_pages"):
        Settings.from_env(max_page=1)


def test_crawlers_run_side_by_side_and_one_can_be_stopped(site, other, settings, tmp_path):
    site.update({"/": page("home", "/hang"), "/hang": Answer(delay=60)})
    other.update({"/": page("other", "/a"), "/a": page("a")})
    with Crawler(settings) as first, Crawler(settings) as second:
        hanging = first.start(site.origin, publish=True)
        wait_until(lambda: "/hang" in site.asked)
        assert paths(second.start(other.origin).result().pages) == ["/", "/a"]
        first.stop()
        pages, stats = hanging.result(timeout=10)
    assert (paths(pages), stats.outcome, stats.complete) == (["/"], "stopped", False)
    assert list((tmp_path / "output_sitemaps").iterdir()) == []


def test_a_downloader_and_a_processor_and_their_errors(settings):
    def download(request):
        if request.url.endswith("/raises"):
            raise RuntimeError("boom")
        body = {"/": page("home", "/raises", "/untitled"), "/untitled": "<p>"}.get(
            request.url.removeprefix("https://a.test")
        )
        return (
            Reply(request.url, 200, {"Content-Type": "text/html"}, body.encode()) if body else Reply(request.url, 404)
        )

    with Crawler(
        settings, downloader=download, processor=lambda _, soup: {"shout": soup.title.text.upper()}
    ) as crawler:
        result = crawler.crawl("a.test")
    assert [(each.fields, each.reason) for each in result.requested] == [
        ({"shout": "HOME"}, None),
        *[({}, "internal_error")] * 2,
    ]


def test_a_scheduler_sets_the_order(site):
    site["/"] = links(*"abcdef")
    settings = Settings.from_env(delay=0, allow_private="127.0.0.1", max_pages=3)
    with Crawler(settings, scheduler=lambda url, _: -ord(url[-1])) as crawler:
        assert paths(crawler.crawl(site.origin).requested) == ["/", "/e", "/f"]


def test_a_url_policy_filters_then_rewrites_and_cannot_pass_the_guard(site, forbidden, settings):
    class Policy:
        def allows(self, url):
            return "/no" not in url

        def rewrite(self, url):
            return forbidden.origin if url.endswith("/sneak") else url.replace("/old", "/now")

    site.update({"/": page("home", "/no", "/old", "/sneak"), "/now": page("now")})
    with Crawler(settings, url_policy=Policy()) as crawler:
        pages, stats = crawler.crawl(site.origin)
    assert (paths(pages), stats.security_blocked) == (["/", "/now"], 1)


def test_stopping_does_not_wait_for_a_seed(site):
    site.update({"/": page("home"), "/seed.xml": Answer(delay=60)})
    settings = Settings.from_env(delay=0, allow_private="127.0.0.1", seed_sitemaps=site.origin + "/seed.xml")
    with Crawler(settings) as crawler:
        future = crawler.start(site.origin)
        wait_until(lambda: "/seed.xml" in site.asked)
        crawler.stop()
        assert future.result(timeout=10).stats.outcome == "stopped"


def test_a_program_can_listen_to_the_log(site, settings, caplog):
    site.update({"/": page("home", "/a"), "/a": "<p>"})
    with (
        caplog.at_level("DEBUG", "sitechart"),
        Crawler(settings, processor=lambda _, soup: {"n": soup.title.text}) as crawler,
    ):
        crawler.crawl(site.origin)
    assert {record.levelname for record in caplog.records} == {"DEBUG", "INFO", "WARNING"}
    assert f"200 {site.origin}/" in caplog.messages


def test_the_old_import_gives_the_same_classes():
    import crawler

    assert (crawler.Crawler, crawler.Settings) == (Crawler, Settings)

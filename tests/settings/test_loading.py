import pytest

from sitechart import crawler
from sitechart.settings import Settings


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("[crawl]\nmax_page = 5", ["crawl.max_page", "did you mean max_pages"]),
        ("[crawl]\ndelay = 5", ["crawl.delay", "[fetch]"]),
        ("[fecth]", ["fecth", "did you mean fetch"]),
        ("workers = 2", ["workers", "[crawl]"]),
        ("[[crawl]]", ["crawl", "expected a table"]),
        ('[crawl]\nworkers = "8"', ["crawl.workers", "without quotes"]),
        ("[crawl]\nworkers = 0", ["crawl.workers", "from 1"]),
        ("[crawl]\nmax_pages = nan", ["crawl.max_pages", "whole number"]),
        ('[crawl]\nexclude = ["*.pdf"]', ["crawl.exclude", ".*"]),
        ('[crawl]\nexclude = ["\\.pdf"]', ["line 2", "single quotes"]),
        ("[crawl]\nexclude = [“a”]", ["line 2", "curly"]),
        ('[crawl]\nseed_sitemaps = "none.xml"', ["crawl.seed_sitemaps", "no file"]),
        ('[fetch]\ntimeout = "soon"', ["fetch.timeout", '"90m"']),
        ("[fetch]\ndelay = -1", ["fetch.delay", "seconds"]),
        ('[fetch]\nobey_robots = "no"', ["fetch.obey_robots", "true or false"]),
        ('[fetch]\nauth_token = "hunter2-secret"', ["fetch.auth_token", "environment"]),
        ('[fetch]\nuser_agent = "a\\r\\nX: y"', ["fetch.user_agent", "control character"]),
        ('[fetch]\nca_bundle = "config.toml"', ["fetch.ca_bundle", "PEM"]),
        *[
            (f'[fetch]\nallow_private = "{each}"', ["fetch.allow_private", "10.1.0.0/16"])
            for each in ("0.0.0.0/0", "::/0", "169.254.0.0/16", "lan")
        ],
        ('[origins]\n"https://a.test/blog" = "."', ["origins", "no path"]),
        ('[origins]\n"https://a.test" = "http://ann:hunter2-secret@127.0.0.1"', ["origins", "SITECHART_BASIC_AUTH"]),
        ('[origins]\n"https://ann:hunter2-secret@a.test" = "."', ["origins", "SITECHART_BASIC_AUTH"]),
        ('[origins]\n"{site}" = "dist"', ["origins", "no folder"]),
        ('[browser]\nmode = "sometimes"', ["browser.mode", '"auto"']),
        ('[sitemap]\npath = "public"', ["sitemap.path", ".xml"]),
        ("[sitemap]\nmax_shrink = 30", ["sitemap.max_shrink", "0.3"]),
        ('[sitemap]\non_change = "rsync a b"', ["sitemap.on_change", "as a list"]),
        ('[[sitemap.sections]]\nname = "../x"\npattern = "a"', ["sitemap.sections.name", "letters"]),
        ('[[sitemap.sections]]\nname = "x"', ["sitemap.sections", "pattern"]),
        ('[data]\ndir = "output_sitemaps"', ["data.dir", "private"]),
        ('[extract]\npay = "div >> ["', ['extract."pay"', "selector"]),
    ],
)
def test_bad_settings_exit_2_before_any_request(project, site, text, phrases):
    project.config.write_text(text.replace("{site}", site.origin), encoding="utf-8")
    with project.spawn(site.origin) as process:
        output = process.communicate()[0]
    assert process.returncode == 2
    assert [phrase for phrase in phrases if phrase not in output] == [], output
    assert "hunter2" not in output
    assert "Traceback" not in output
    assert site.asked == []


def test_a_bad_secret_is_not_shown(project, monkeypatch):
    monkeypatch.setenv("SITECHART_AUTH_TOKEN", "hunter2\nX: y")
    project.run(code=2)
    assert "SITECHART_AUTH_TOKEN" in project.output
    assert "hunter2" not in project.output


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_as_notepad_saves_it(tmp_path, encoding):
    text = '[crawl]\nstart_urls = " Example.com "\nmax_time = "90m"\n[sitemap]\npath = "été 2/map.xml"\n'
    (tmp_path / "c.toml").write_text(text, encoding=encoding, newline="\r\n")
    settings = Settings.from_file(tmp_path / "c.toml")
    assert (settings.crawl.start_urls, settings.crawl.max_time) == (("https://example.com/",), 5400)
    assert settings.sitemap.path == tmp_path / "été 2/map.xml"


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_another_encoding_is_named(project, capsys, encoding):
    project.config.write_text("# été", encoding=encoding)
    assert crawler.main(["--config", str(project.config)]) == 2
    assert "save it as UTF-8" in capsys.readouterr().err

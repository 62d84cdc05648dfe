import json
import sys

from tests.support.server import Answer, prose
from tests.support.sites import grow


def test_indexnow_gets_the_changes_and_then_what_it_refused(project, site, other, monkeypatch):
    monkeypatch.setenv("SITECHART_INDEXNOW_KEY", "key-0123456789")
    monkeypatch.setattr("sitechart.publish.indexnow.MAX_URLS", 2)

    def night(status):
        other.log.clear()
        other["/now"] = Answer(status=status)
        project.run("-q", sitemap={"indexnow_endpoint": other.origin + "/now"})
        sent = [json.loads(hit.body) for hit in other.log]
        assert all((each["host"], each["key"]) == (site.origin[7:], "key-0123456789") for each in sent)
        return [url.removeprefix(site.origin) for each in sent for url in each["urlList"]]

    grow(site, 2)
    assert night(202) == ["/", "/p/0", "/p/1"]
    del site["/p/0"]
    assert night(500) == ["/p/0"]
    assert "IndexNow" in project.output
    site["/p/1"] = prose("edited")
    assert night(200) == ["/p/0", "/p/1"]
    assert night(200) == []
    assert b"key-0123456789" not in project.everything_written()


def test_on_change_runs_after_a_change_and_again_if_it_failed(project, site):
    grow(site, 1)
    code = "import os, sys; print(os.environ['SITECHART_SITEMAP'], file=open('calls', 'a')); sys.exit(os.path.exists('fail'))"
    (project.folder / "fail").touch()
    assert project.run(code=1, sitemap={"on_change": [sys.executable, "-c", code]}) == ["/", "/p/0"]
    assert "(exit 1" in project.output
    (project.folder / "fail").unlink()
    project.run()
    project.run()
    assert (project.folder / "calls").read_text().splitlines() == [str(project.sitemap)] * 2

import json
import time
from itertools import count

import pytest

from sitechart.browser.traffic import Traffic
from tests.support.scripts import article, found, scripted
from tests.support.server import WORDS, Answer, page, prose, script


def test_a_list_that_a_script_fills_moves_the_date_and_a_widget_does_not(project, site, days_later):
    site["/"] = page("home", "/list", "/post", "/p-1", "/p-2")
    site["/list"] = article("list", "get('rows').then(name => add(link(name)))", '<script src="/list.js"></script>')
    site["/post"] = article("post", "get('widget').then(name => add(link(name)))")
    site.update({"/list.js": script(""), "/rows": ["a", "b"], "/widget": ["1", "2"]})
    project.run()
    days_later(1)
    project.run()
    assert project.summary["changes"]["modified"] == [site.origin + "/list"]


@pytest.fixture
def app(site):
    code = "get('data').then(JSON.parse).then(names => add(names.map(name => link(name)).join('')))"
    site["/"] = Answer(scripted("", '<script type="module" src="/app.js"></script>'), etag=True)
    site.update({"/app.js": script(code, etag=True), "/data": Answer(json.dumps([1, 2]), etag=True)})


def test_an_unchanged_app_needs_no_browser_and_a_changed_one_does(project, site, app, days_later):
    assert project.run() == found(1, 2)
    dates = project.dates
    days_later(1)
    site.log.clear()
    assert project.run(browser={"binary": "no-such-chrome"}) == found(1, 2)
    assert project.dates == dates
    assert [hit.status for hit in site.log if hit.target in ("/", "/app.js", "/data")] == [304] * 3
    site["/data"] = Answer("[2, 3]", etag=True)
    assert project.run("--force", browser={"binary": None}) == found(2, 3)
    assert project.summary["changes"]["modified"] == [site.origin + "/"]


@pytest.mark.parametrize(("broken", "status"), [("/data", 503), ("/data", 403), ("/app.js", 404)])
def test_a_failed_render_is_not_an_empty_page(project, site, app, days_later, broken, status):
    project.run()
    dates, working, site[broken] = project.dates, site[broken], Answer(status=status)
    for _ in range(2):
        days_later(1)
        project.run("-q")
        assert project.dates == dates
        assert broken in project.output
    site[broken] = working
    project.run("-q")
    assert (project.dates, project.output) == (dates, "")


def test_a_shell_whose_library_cannot_be_loaded_says_so(project, site, forbidden):
    site["/"] = scripted("", f'<script src="{forbidden.origin}/app.js"></script>')
    project.run("-q")
    assert forbidden.origin + "/app.js" in project.output


def test_view_more_that_suddenly_gives_nothing_is_a_failed_render(project, site):
    code = "b.onclick = () => get('data').then(name => name && (add(link(name)), b.remove()))"
    site.update({"/": article("home", code, '<button id="b">View more</button>'), "/data": "1"})
    assert project.run() == found(1)
    site["/data"] = ""
    assert project.run() == found(1)
    assert project.run(sitemap={"keep_failing": 0}) == ["/"]


@pytest.fixture
def board(site):
    """Returns a function that deploys it."""

    def deploy(build, more=""):
        code = """const name = location.pathname.slice(1) || 'all'; get('api/' + name).then(text => {
            document.title = name; add(name == 'all' ? JSON.parse(text).map(each => link(each)).join('') : text) });"""
        site[f"/app.{build}.js"] = script(code + more, etag=True)
        shell = Answer(scripted("", f'<script type="module" src="/app.{build}.js"></script>'), etag=True)
        site.update({"/": shell, "/p-*": shell})

    site.update({"/api/all": json.dumps(list(range(12))), "/api/p-*": lambda hit: prose(hit.target)})
    return deploy


def test_after_a_deploy_only_a_sample_and_what_has_changed_are_rendered(project, site, board, days_later):
    board("one")
    project.run()
    board("two")
    site["/api/p-9"] = prose("edited")
    days_later(1)
    project.run()
    assert project.summary["rendered"] < 9
    assert project.summary["changes"] == {"added": [], "removed": [], "modified": [site.origin + "/p-9"]}
    assert project.run(browser={"binary": "no-such-chrome"}) == found(*range(12))


def test_a_deploy_that_changes_what_pages_show_renders_them_all(project, site, board):
    board("one")
    project.run()
    board("two", "name == 'all' || add('<meta name=robots content=noindex>', document.head)")
    assert project.run("--force") == ["/"]


def test_a_post_is_sent_again_in_place_of_a_rendering(project, site):
    views = count()
    code = "get('view', {method: 'POST'}); get('query', {method: 'POST', body: 'rows'}).then(name => add(link(name)))"
    site.update({"/": scripted(code), "/view": lambda _: f'{{"n": {next(views)}}}'})
    site["/query"] = lambda hit: "1" if hit.body == b"rows" else ""
    project.run()
    assert project.run(browser={"binary": "no-such-chrome"}) == found(1)
    site["/query"] = "2"
    assert project.run("--force", browser={"binary": None}) == found(2)


def test_a_loss_is_believed_only_if_a_second_rendering_agrees(project, site):
    site["/"] = scripted("add(link(1) + link(2))")
    project.run()
    late = "const first = !window.name; window.name = 'seen'; add(link(1) + (first ? '' : link(2)))"
    site["/"] = scripted(late)
    assert project.run("--force") == found(1, 2)


@pytest.mark.parametrize("answer", ['{"error": "database is down"}', "<h1>Back soon</h1>"])
def test_an_error_sent_with_a_200_is_a_failed_render(project, site, answer):
    code = """add('<h1>Jobs</h1><p>' + 'All our jobs. '.repeat(30));
        fetch('/' + 'rows').then(got => got.json()).then(({rows = []}) => add(rows.map(each => link(each)).join('')))"""
    site.update({"/": scripted(code), "/rows": '{"rows": [1, 2]}'})
    project.run()
    site["/rows"] = answer
    assert project.run("-q", "--force") == found(1, 2)
    assert "failed, and kept" in project.output


def test_text_in_the_bundle_is_not_spared_after_a_deploy(project, site):
    site.update({"/": page("home", *(f"/post/{n}" for n in range(8)))})
    site.update({f"/post/{n}": scripted("", '<script defer src="/app.js"></script>') for n in range(8)})
    texts = {n: f"<h1>Post {WORDS[n]}</h1>{prose(n)}" for n in range(8)}

    def deploy():
        site["/app.js"] = script(f"add({json.dumps(texts)}[location.pathname.slice(6)] ?? '<h1>Nothing here')")
        return project.run()

    deploy()
    texts[7] += "<p>A correction."
    del texts[6]
    assert "/post/6" not in deploy() + project.run()
    assert [path for path, date in project.dates.items() if date] == ["/post/7"]


def test_a_rendering_has_its_turn_though_nothing_it_read_has_changed(project, site, days_later):
    starts = int(time.time() * 1000) + 4000  # by Chrome's clock, which goes on as it is
    site["/"] = page("home", "/offers")
    site["/offers"] = Answer(scripted(f"add('<h1>Offers' + (Date.now() > {starts} ? link(1) : ''))"), etag=True)
    project.run()
    time.sleep(max(starts / 1000 - time.time(), 0))
    days_later(28)
    assert "/p-1" in project.run()


@pytest.mark.parametrize(
    "failure",
    [Answer(status=400), Answer(status=403), Answer('{"data": {"job": null}, "errors": [{"message": "down"}]}')],
)
def test_an_apis_error_is_no_edit(project, site, failure):
    code = """fetch('/graph' + 'ql', {method: 'POST', body: '{ job }'}).then(got => got.json())
        .then(({data}) => data.job.text).catch(() => '<h1>Sorry</h1>').then(text => add(link(1) + text))"""
    site.update({"/": scripted(code), "/graphql": json.dumps({"data": {"job": {"text": "<h1>Welder</h1>"}}})})
    project.run()
    dates, site["/graphql"] = project.dates, failure
    project.run("-q")
    assert project.dates == dates
    assert "failed, and kept" in project.output


def test_a_short_answer_that_differs_only_in_digits_is_a_change(project, site):
    code = "get('search', {method: 'POST'}).then(JSON.parse).then(({ids}) => add(ids.map(id => link(id)).join('')))"
    site.update({"/": scripted(code), "/search": '{"count":2,"ids":[101,102]}'})
    project.run()
    site["/search"] = '{"count":2,"ids":[102,103]}'
    assert "/p-103" in project.run()


@pytest.mark.parametrize("code", ['<script src="/app.js"></script>', "<script>import('/app.js')</script>"])
def test_a_script_that_chrome_keeps_is_sent_once_and_counts_for_every_page(project, site, monkeypatch, code):
    def deploy(build):
        site["/app.js"] = script(f"add(link('{build}' + location.pathname.at(-1)))", etag=True)
        return {path for path in project.run("--force") if path.startswith("/p-")}

    sent, fulfil = [], Traffic._fulfil
    monkeypatch.setattr(Traffic, "_fulfil", lambda *call: sent.append(call[2].url) or fulfil(*call))
    site.update({"/": page("home", *(f"/app/{n}" for n in range(4)))})
    site.update({f"/app/{n}": Answer(scripted("") + code, etag=True) for n in range(4)})
    assert deploy("old") == {f"/p-old{n}" for n in range(4)}
    assert sent.count(site.origin + "/app.js") == 1
    assert deploy("new") == {f"/p-new{n}" for n in range(4)}


def test_a_members_script_is_not_kept_for_the_public(project, site, monkeypatch):
    monkeypatch.setenv("SITECHART_AUTH_TOKEN", "a-members-token")
    members = script(f"add({json.dumps('<h1>Minutes</h1>' + prose('secret', 80))})")
    site["/app.js"] = lambda hit: members if hit.headers["Authorization"] else script("add('Please sign in')")
    site.update({"/": page("home", "/minutes"), "/minutes": scripted("") + '<script src="/app.js"></script>'})
    assert project.run() == ["/"]
    assert project.records["/minutes"]["reason"] == "private"

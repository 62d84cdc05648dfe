"""These drive a real Chrome, and fail without one."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
from itertools import pairwise
from pathlib import Path

import pytest

from tests.server import Answer, links, page, prose, redirect, script

# Each link is put together at run time, so that it cannot be guessed from the script's text.
HELPERS = """const link = (name, style = '') => `<a style="display:block;${style}" href="${location.origin}${'/'}p-${name}">${name}</a>`;
    const add = (html, where = r) => where.insertAdjacentHTML('beforeend', html);
    const get = (name, options) => fetch('/' + name, options).then(reply => reply.text());"""


def scripted(code, html=""):
    return f'<!doctype html>{html}<div id="r"></div><script>{HELPERS}{code}</script>'


def article(name, code, html=""):
    """Plenty to read, so no shell."""
    return scripted(code, f"<title>{name}</title>{prose(name, 80)}{html}")


def found(*names):
    return sorted(["/", *(f"/p-{name}" for name in names)])


@pytest.fixture(autouse=True)
def targets(site):
    site["/p-*"] = lambda hit: page(hit.target)


def rendered(project):
    return sorted(path for path, record in project.records.items() if record["rendered"])


def descendants(pid):
    table = [line.split() for line in subprocess.check_output(["ps", "-eo", "pid=,ppid="], text=True).splitlines()]
    children = [int(child) for child, parent in table if int(parent) == pid]
    return children + [each for child in children for each in descendants(child)]


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


EXPANSIONS = {
    "view more under a cookie banner": (
        '<button id="b">Mehr anzeigen</button><div style="position:fixed;inset:0">Cookies? <button>Accept</button></div>',
        "let n = 0; b.onclick = async () => { await get('slow'); add(link(n++)); b.hidden = n == 5 }",
    ),
    "view more in a div, after a timer": (
        '<div id="b"><span>加载更多</span></div>',
        "let n = 0; b.onclick = () => setTimeout(() => n < 5 && add(link(n++)), 300)",
    ),
    "view more that is disabled for a while": (
        '<button id="b">Load more</button>',
        "let n = 0; b.onclick = () => { b.disabled = true; add(link(n++)); setTimeout(() => b.disabled = n == 5, 200) }",
    ),
    "view more as a link to the page itself": (
        '<a href="/" id="b">Load more</a>',
        "let n = 0; b.onclick = event => { event.preventDefault(); n < 5 && add(link(n++)) }",
    ),
    "next, which replaces the rows": (
        '<a href="#" id="b">Next ›</a>',
        "let n = 0; r.innerHTML = link(0); b.onclick = () => { r.innerHTML = link(++n); b.className = n == 4 ? 'disabled' : '' }",
    ),
    "window scroll, throttled": (
        '<div style="height:3000px"></div>',
        """let n = 0, timer; addEventListener('scroll', () => { clearTimeout(timer); timer = setTimeout(async () => {
            if (n < 5 && scrollY + innerHeight > document.body.scrollHeight - 50) { await get('slow'); add(link(n++, 'height:900px')) } }, 100) })""",
    ),
    "inner container": (
        "<style>#r { height: 200px; overflow: auto }</style>",
        "let n = 0; add(link(n++, 'height:400px')); r.onscroll = () => n < 5 && r.scrollTop + 250 > r.scrollHeight && add(link(n++, 'height:400px'))",
    ),
    "a marker that stays in view": (
        '<div id="e"></div>',
        "let n = 0; new IntersectionObserver(async seen => { if (seen[0].isIntersecting && n < 5) { await get('slow'); add(link(n++)) } }).observe(e)",
    ),
    "lazy blocks down a long page": (
        "".join(f'<div style="height:2000px"></div><div class="lazy" id="{n}"></div>' for n in range(5))
        + '<div style="height:2000px"></div>',
        """const watcher = new IntersectionObserver(seen => seen.forEach(each => each.isIntersecting && add(link(each.target.id), each.target)));
            document.querySelectorAll('.lazy').forEach(each => watcher.observe(each))""",
    ),
    "virtual list": (
        '<div id="v" style="height:300px;overflow:auto"><div id="rows" style="height:1500px"></div></div>',
        "(v.onscroll = () => rows.innerHTML = link(Math.round(v.scrollTop / 300)))()",
    ),
    "closed shadow root": (
        "",
        """const shadow = r.attachShadow({mode: 'closed'}); shadow.innerHTML = '<p></p><button>Show more</button>'; let n = 0;
            shadow.lastChild.onclick = () => n < 5 && add(link(n++), shadow.firstChild)""",
    ),
    "cards": (
        "",
        """for (let n = 0; n < 5; n++) { const card = r.appendChild(document.createElement('div')); card.textContent = 'Card';
            card.addEventListener('click', () => { get('track', {method: 'POST'}); const to = '/' + 'p-' + n;
                [() => location = to, () => history.pushState(0, '', to), () => open(to)][n % 3]() }) }""",
    ),
}


@pytest.mark.parametrize("kind", EXPANSIONS)
def test_what_a_page_holds_back_is_found(project, site, kind):
    html, code = EXPANSIONS[kind]
    site.update({"/": article("home", code, html), "/slow": Answer(delay=0.15)})
    assert project.run() == found(*range(5))
    assert site.asked.count("/") == 1
    assert "/track" not in site.asked


LATE_STARTS = {
    "a chain of timers": "let n = 0; (function again() { ++n < 8 ? setTimeout(again, 50) : add(link(1)) })()",
    "a long timer": "const shadow = r.attachShadow({mode: 'open'}); setTimeout(() => shadow.innerHTML = link(1), 2200)",
    "a reload": "document.cookie ? add(link(1)) : (document.cookie = 'seen=1', location.reload())",
    "a polyfill": "window.Promise = function () {}; add(link(1))",
    "a slow module": "import('/' + 'slow.js').then(() => add(link(1)))",
}


@pytest.mark.parametrize("kind", LATE_STARTS)
def test_a_shell_is_waited_for(project, site, kind):
    site.update({"/": scripted(LATE_STARTS[kind]), "/slow.js": script("", delay=0.5)})
    assert project.run() == found(1)


def test_more_selectors_and_max_expansions(project, site):
    site["/"] = article("home", "let n = 0; b.onclick = () => add(link(n++))", '<button id="b">Gimme</button>')
    assert project.run("-q", browser={"more_selectors": "#b", "max_expansions": 3}) == found(0, 1, 2)
    assert "max_expansions" in project.output


def test_no_form_is_sent_and_no_other_button_is_pressed(project, site):
    html = """<form action="/order"><button>Next</button><button>Show more</button></form><button id="a">Delete</button>
        <div role="button" id="b">Buy</div><div id="c">Remove</div><a href="#" id="d">Unsubscribe</a>"""
    code = "for (const each of [a, b, c, d]) each.onclick = () => get('pressed'); add(link(1)); confirm('Sure?') && get('pressed')"
    site["/"] = scripted(code + "; document.forms[0].submit(); get('thing', {method: 'DELETE'})", html)
    assert project.run() == found(1)
    assert not [target for target in site.asked if target.startswith(("/order", "/pressed", "/thing"))]


def test_an_app_with_redirects_and_a_not_found_view(project, site):
    code = """const name = location.pathname.slice(1), to = name => `<a href="${'/'}${name}">x</a>`;
        if (name == 'old') history.replaceState(0, '', '/' + 'new'); else if (name == 'away') location.replace('/' + 'p-1');
        else if (name == 'tidy') history.replaceState(0, '', '?tab=1');
        const text = {'': 'Welcome' + ['old', 'away', 'tidy', 'typo'].map(to), new: 'New', tidy: 'Tidy'}[name];
        document.title = text ? `Page ${name}` : 'App'; add(text ?? `Nothing at ${location.pathname}`)"""
    site.update({"/*": scripted(code), "/robots.txt": Answer(status=404)})
    assert project.run() == ["/", "/new", "/p-1", "/tidy"]
    assert (project.records["/typo"]["reason"], project.records["/new"]["title"]) == ("soft_404", "Page new")


def test_chrome_has_no_network_of_its_own(project, site, other, forbidden, monkeypatch):
    monkeypatch.setenv("SITECHART_AUTH_TOKEN", "tok-4f9a1c77")
    away = forbidden.origin
    html = f"""<iframe src="{away}/f"></iframe><link rel="prefetch" href="{away}/p"><link rel="preconnect" href="{away}">
        <img src="/logo.png"><video src="/film"></video><script src="/hop.js"></script><script src="{other.origin}/lib.js"></script>"""
    code = f"""const away = '{away}' + '/x'; fetch(away); navigator.sendBeacon(away); new WebSocket('ws' + away.slice(4)); open(away);
        new EventSource(away); new Worker(URL.createObjectURL(new Blob([`fetch('${{away}}')`]))); get('secret'); add(link(fromLibrary))"""
    site.update(
        {
            "/": scripted(code, html),
            "/hop.js": redirect(away + "/s.js"),
            "/robots.txt": "User-agent: *\nDisallow: /secret",
        }
    )
    other["/lib.js"] = script("var fromLibrary = 7")
    assert project.run(sitemap={"list_private": True}) == found(7)
    assert not {"/logo.png", "/film", "/secret"} & set(site.asked)
    assert not any("Authorization" in hit.headers for hit in other.log)
    assert "robots.txt" in project.output


def test_posts_and_cookies_reach_the_site_at_its_pace(project, site):
    code = """document.cookie = 'js=1'; Promise.all([1, 2, 3].map(n => get('api', {method: 'POST', body: n + document.cookie})))
        .then(names => add(names.map(name => link(name))))"""
    site["/"] = Answer(scripted(code), headers={"Set-Cookie": "csrf=x"})
    site["/api"] = lambda hit: (
        hit.body[:1].decode() if b"csrf=x" in hit.body and "js=1" in hit.headers["Cookie"] else ""
    )
    assert project.run(fetch={"delay": 0.2}) == found(1, 2, 3)
    assert min(later.at - earlier.at for earlier, later in pairwise(site.hits("/api"))) > 0.1


def test_an_app_whose_data_needs_credentials_is_private(project, site, monkeypatch):
    monkeypatch.setenv("SITECHART_AUTH_TOKEN", "tok-4f9a1c77")
    site.update({"/": page("home", "/inbox"), "/inbox": scripted("get('mail').then(add)")})
    site["/mail"] = lambda hit: prose("mail") if hit.headers["Authorization"] else Answer(status=401)
    assert project.run() == project.run() == ["/"]


@pytest.mark.parametrize(
    "polling", ["setInterval(() => get('tick?' + Date.now()), 20)", "(function again() { get('tick').then(again) })()"]
)
def test_a_page_that_never_rests_is_taken_as_it_is(project, site, polling):
    site["/"] = scripted(f"add(link(1)); {polling}; setInterval(() => add('<i>.</i>'), 10)")
    assert project.run("-q", browser={"settle": 0.3}) == found(1)
    assert project.output == ""


@pytest.mark.parametrize(
    "hazard", ["for (;;);", "const hoard = []; for (;;) hoard.push(new Array(1e6).fill(1.5))", "get('hang')"]
)
def test_a_hazard_costs_one_page_and_its_links_are_kept(project, site, hazard):
    site.update({"/": page("home", "/bad", "/good"), "/hang": Answer(delay=20)})
    site["/bad"] = scripted(f"add(link(1)); setTimeout(() => {{ {hazard} }}, 300)")
    site["/good"] = Answer(scripted("add(link(2))"), delay=0.2)
    assert set(project.run(browser={"timeout": 2})) == {"/", "/bad", "/good", "/p-1", "/p-2"}
    assert "1 page not wholly rendered" in project.output


def test_a_killed_chrome_costs_one_page(project, site):
    def kill_chrome(_):
        watchdog, *_ = descendants(os.getpid())
        for pid in descendants(watchdog):
            os.kill(pid, signal.SIGKILL)
        return ""

    site.update({"/": page("home", "/bad", "/good"), "/bad": scripted("get('kill')"), "/kill": kill_chrome})
    site["/good"] = Answer(scripted("add(link(2))"), delay=0.2)
    assert "/p-2" in project.run()


def test_chrome_is_restarted_before_it_grows_large(project, site, monkeypatch):
    monkeypatch.setattr("sitechart.browser.tab._MAX_MEMORY", 1)
    browsers = set()
    site.update({"/": page("home", "/a", "/b"), "/ping": lambda _: browsers.add(descendants(os.getpid())[0]) or ""})
    site.update({f"/{name}": scripted(f"get('ping'); add(link('{name}'))") for name in "ab"})
    assert {"/p-a", "/p-b"} < set(project.run())
    assert len(browsers) == 2


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_nothing_outlives_the_crawler(project, site, how):
    site.update({"/": scripted("get('hang')"), "/hang": Answer(delay=30)})
    temporary = Path(tempfile.mkdtemp())
    with project.spawn(TMPDIR=str(temporary)) as process:
        wait_until(lambda: "/hang" in site.asked)
        family = descendants(process.pid)
        assert len(family) > 3
        assert list(temporary.iterdir())
        process.send_signal(how)
        process.wait(5)
    running = ["ps", "-o", "stat=", "-p", ",".join(map(str, family))]
    wait_until(lambda: not subprocess.run(running, capture_output=True, text=True).stdout.strip("Zs\n "))
    temporary.rmdir()  # which fails unless it is empty


def test_a_banner_and_a_widget_are_no_gain(project, site):
    code = f"""add('<div class="cookie-banner">{prose("legal")}' + link('privacy') + '</div>');
        add(`<a href="${{'/'}}post/${{(Number(location.pathname.slice(6)) + 7) % 20}}">Read next</a>`)"""
    site.update({f"/post/{n}": Answer(article(f"post {n}", code), etag=True) for n in range(20)})
    site["/"] = page("home", *(f"/post/{n}" for n in range(20)))
    assert len(project.run()) == 22
    assert len(rendered(project)) == 2
    assert len(project.run()) == 22
    assert project.summary["rendered"] == 0


@pytest.mark.parametrize("gain", ["links", "text", "noindex"])
def test_a_layout_whose_sample_gains_is_rendered_throughout(project, site, gain):
    code = {
        "links": "add(link(location.pathname.slice(6)))",
        "text": f"add('{prose('late', 200)}')",
        "noindex": "add('<meta name=robots content=noindex>', document.head)",
    }[gain]
    posts = [f"/post/{n}" for n in range(6)]
    site.update({path: article(path, "", '<script defer src="/all.js"></script>') for path in posts})
    site.update({"/": page("home", *posts), "/all.js": script(code)})
    assert len(project.run()) == {"links": 13, "text": 7, "noindex": 1}[gain]
    assert rendered(project) == posts
    assert all(site.asked.count(path) == 1 for path in [*posts, "/all.js"])


def test_a_list_that_a_script_fills_moves_the_date_and_a_widget_does_not(project, site, days_later):
    site["/"] = page("home", "/list", "/post", "/p-1", "/p-2")
    site["/list"] = article("list", "get('rows').then(name => add(link(name)))", '<script src="/list.js"></script>')
    site["/post"] = article("post", "get('widget').then(name => add(link(name)))")
    site.update({"/list.js": script(""), "/rows": ["a", "b"], "/widget": ["1", "2"]})
    project.run()
    days_later(1)
    project.run()
    assert project.summary["changes"]["modified"] == [site.origin + "/list"]


def test_the_longest_list_of_a_layout_is_sampled_too(project, site):
    code = "onscroll = () => { onscroll = null; document.links.length > 2 && add(link(location.pathname.slice(6))) }"
    for n in range(6):
        site[f"/list/{n}"] = Answer(
            article(n, code, links(*["/", "/list/0", "/list/1"][: 1 if n < 4 else 3])), delay=0.3 * (n > 3)
        )
    site["/"] = page("home", *(f"/list/{n}" for n in range(6)))
    assert {"/p-4", "/p-5"} < set(project.run())


def test_a_route_that_renders_nothing_is_the_not_found_page(project, site):
    site["/*"] = scripted("""location.pathname == '/' && add(`<a href="${'/'}typo">x</a>`)""")
    assert project.run() == ["/"]


def test_always_render_urls_and_two_browsers(project, site):
    site.update({"/": page("home", "/a", "/b"), "/a": page("a"), "/b": page("b")})
    project.run(browser={"render_urls": "/a$"})
    assert rendered(project) == ["/a"]
    project.run(browser={"mode": "always", "workers": 2})
    assert rendered(project) == ["/", "/a", "/b"]


def test_extraction_sees_the_rendered_page(project, site):
    site["/"] = scripted("add('<b class=pay>' + 40 * 1000)")
    project.run(extract={"pay": ".pay"})
    assert project.records["/"]["fields"] == {"pay": ["40000"]}


def test_without_chrome_a_partial_sitemap_is_not_passed_off_as_whole(project, site):
    site["/"] = article("home", "", links("/p-1"))
    assert project.run("-q", browser={"binary": "no-such-chrome"}) == found(1)
    assert "not checked" in project.output
    site["/"] = scripted("add(link(2))")
    assert project.run(code=1) == found(1)
    assert "apt-get install" in project.output
    project.run(code=1, browser={"binary": None, "driver": "false"})
    assert "did not start" in project.output
    assert project.run(browser={"mode": "never"}) == ["/"]


def test_a_driver_that_dies_at_its_start_is_tried_again(project, site, tmp_path):
    driver = tmp_path / "driver"
    driver.write_text(f'#!/bin/sh\nmkdir "{tmp_path}/tried" 2>/dev/null && exit 1\nexec chromedriver "$@"\n')
    driver.chmod(0o755)
    site["/"] = scripted("add(link(1))")
    assert project.run(browser={"driver": str(driver)}) == found(1)
    assert (tmp_path / "tried").exists()


def test_remote_url(project, site):
    site["/"] = scripted("add(link(1))")
    with subprocess.Popen([shutil.which("chromedriver"), "--port=0"], stdout=subprocess.PIPE, text=True) as driver:
        port = next(line for line in driver.stdout if "successfully" in line).split()[-1].rstrip(".")
        binary = shutil.which("chromium-headless-shell")
        try:
            assert project.run(browser={"remote_url": f"http://127.0.0.1:{port}", "binary": binary}) == found(1)
        finally:
            driver.terminate()
    project.run("--fresh", code=1)
    assert "browser.remote_url" in project.output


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
    assert project.run(browser={"binary": None}) == found(2, 3)
    assert project.dates["/"] > dates["/"]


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

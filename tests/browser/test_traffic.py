from itertools import pairwise

import pytest

from tests.support.scripts import article, found, scripted
from tests.support.server import Answer, links, page, prose, redirect, script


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


def test_a_socket_of_the_sites_own_is_said_and_a_chats_is_not(project, site, other):
    site["/"] = article("home", f"add(link(1)); new WebSocket('{other.origin}'.replace('http', 'ws'))") + links("/live")
    site["/live"] = scripted(
        "add('<h1>Live</h1>'); new WebSocket(location.origin.replace('http', 'ws') + '/fe' + 'ed')"
    )
    project.run("-q")
    assert "1 page with a WebSocket" in project.output
    assert f"/live opens {site.origin}/feed" in project.output
    project.run("-q", browser={"ignore_requests": "/feed"})
    assert project.output == ""


def test_data_that_an_api_hosts_robots_txt_forbids_is_said(project, site, other):
    other["/robots.txt"] = "User-agent: *\nDisallow: /"
    site["/"] = article("home", f"add(link(1)); fetch('{other.origin}' + '/rows').catch(() => 0)")
    project.run("-q")
    assert f"asks for {other.origin}/rows" in project.output


@pytest.mark.own_chrome
def test_a_proxy_variable_does_not_come_between_us_and_chrome(project, site, forbidden, monkeypatch):
    monkeypatch.setenv("http_proxy", forbidden.origin)
    site["/"] = scripted("add(link(1))")
    assert project.run() == found(1)

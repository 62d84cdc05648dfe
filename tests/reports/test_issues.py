from tests.support.server import links, page, redirect


def test_malformed_links_are_reported_with_their_page_and_a_mail_stand_in_is_not(project, site):
    site["/"] = page("home", "http://[oops", "htp://a.test/", "mailto:a@b.test", "/cdn-cgi/l/email-protection#0a", "#")
    project.run()
    assert [(url, holder) for url, _, holder in project.issues("broken link")] == [
        ("http://[oops", "/"),
        ("htp://a.test/", "/"),
    ]
    assert 'href="htp:' not in (project.data / "report.html").read_text()


def test_a_long_chain_of_redirects_is_reported_in_short(project, site):
    site.update({f"/r/{n}": redirect(f"/r/{n + 1}") for n in range(60)})
    site.update({"/": links(*site), "/r/60": page("end")})
    assert project.run() == ["/", "/r/60"]
    assert ("/r/0", "→ /r/1 → /r/2 → /r/3 → /r/4 → /r/5 → …", "/") in project.issues("redirect")

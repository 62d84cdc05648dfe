import ssl

import pytest
import trustme

from tests.support.server import Answer, page, redirect


def test_a_folder_answers_as_a_static_host_and_cannot_be_escaped(project, tmp_path):
    folder = project.folder / "my bühne"
    (folder / "docs").mkdir(parents=True)
    (tmp_path / "secret.html").write_text(page("secret"))
    (folder / "out.html").symlink_to(tmp_path / "secret.html")
    escapes = [
        "/out.html",
        "/..%2F..%2Fsecret.html",
        "/%2e%2e/%2e%2e/secret.html",
        f"/%2F{tmp_path}/secret.html",
        "/%00",
    ]
    (folder / "index.html").write_text(page("home", "/docs", "/é x", "/" + "n" * 300, *escapes))
    (folder / "docs/index.html").write_text(page("docs"))
    (folder / "é x.html").write_text(page("pretty"))
    project.origin = "https://site.test"
    assert project.run(crawl={"start_urls": "site.test"}, origins={project.origin: "my bühne"}) == [
        "/",
        "/%C3%A9%20x",
        "/docs/",
    ]
    assert {record["status"] for record in project.records.values()} == {200, 301, 404}


def test_a_stand_in_server_is_published_as_the_public_origin(project, site):
    site.update({"/": page("home", site.origin + "/a", "/b"), "/b": redirect(site.origin + "/c")})
    site.plain("/a", "/c")
    project.origin = "https://www.site.test"
    tables = {"crawl": {"start_urls": [project.origin]}, "fetch": {"allow_private": []}}
    assert project.run(**tables, origins={project.origin: site.origin}) == ["/", "/a", "/c"]


def crawl_stand_in(project, server, **fetch):
    project.origin = "https://www.site.test"
    return project.run(crawl={"start_urls": project.origin}, origins={project.origin: server.origin}, fetch=fetch)


def test_a_server_named_by_address_is_asked_under_the_public_name(project, site):
    def virtual_host(hit):
        if (hit.headers["Host"], hit.headers["X-Forwarded-Proto"]) != ("www.site.test", "https"):
            return "<title>Welcome to nginx!</title>"
        pages = {
            "/": page("home", "/a", "/b"),
            "/a": redirect(f"http://www.site.test:{site.port}/a/"),
            "/a/": page("a"),
        }
        return pages.get(hit.target, Answer(status=403))

    site["/*"] = virtual_host
    assert crawl_stand_in(project, site) == ["/", "/a/"]


@pytest.mark.parametrize("refusal", [Answer("Blocked request", 403), Answer(status=400), Answer("Invalid Host header")])
def test_a_development_server_that_refuses_the_public_name_is_asked_under_its_own(project, site, refusal):
    pages = {"/": page("home", "/a"), "/a": page("a")}
    site["/*"] = lambda hit: (
        refusal if "site.test" in hit.headers["Host"] else pages.get(hit.target, Answer(status=404))
    )
    assert crawl_stand_in(project, site) == ["/", "/a"]
    assert site.asked.count("/a") == 1


@pytest.mark.parametrize("name", ["www.site.test", "127.0.0.1"])
def test_a_secure_stand_in_may_have_a_certificate_for_either_name(project, serve, tmp_path, name):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    server = serve(tls=context)
    server.plain("/")
    assert crawl_stand_in(project, server, ca_bundle=str(tmp_path / "ca.pem")) == ["/"]

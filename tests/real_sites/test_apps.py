import json
import shutil
import urllib.request
from contextlib import suppress

import pytest

from tests.real_sites.conftest import crawl_twice, debian, free_port, installed, run, serve_files
from tests.support.processes import wait_until
from tests.support.project import read_entries
from tests.support.server import Answer, prose

APP_PAGES = sorted(["/", "/about", "/cards", "/posts", *(f"/posts/{n}" for n in range(15))])


def serve_app(site, apps, entry, folder):
    options = ["--bundle", "--splitting", "--format=esm", "--minify", "--jsx=automatic", "--entry-names=main"]
    run(apps / "node_modules/.bin/esbuild", apps / entry, *options, f"--outdir={folder}")
    serve_files(site, folder)
    site["/*"] = Answer(
        '<title>App</title><div id="root"></div><script type="module" src="/main.js"></script>', etag=True
    )
    serve_api(site)


def serve_api(site):
    for n in range(15):
        site[f"/api/list/{n}"] = Answer(json.dumps([*range(n, n + 4)]), type="application/json", etag=True, delay=0.05)
        site[f"/api/post/{n}"] = Answer(json.dumps(prose(n)), type="application/json", etag=True, delay=0.05)


@pytest.mark.parametrize("entry", ["react.jsx", "vue.js"])
def test_an_app_with_history_routing(project, site, apps, tmp_path, days_later, entry):
    serve_app(site, apps, entry, tmp_path / "dist")
    assert crawl_twice(project, days_later) == APP_PAGES
    assert project.run(browser={"binary": "no-such-chrome"}) == APP_PAGES  # an unchanged app needs none


@pytest.mark.parametrize(
    ("name", "command", "output"),
    [("nuxt", ["nuxi", "generate"], ".output/public"), ("angular", ["ng", "build"], "dist/app/browser")],
)
def test_an_app_of_a_framework(project, site, days_later, name, command, output):
    folder = installed(name)
    run(folder / "node_modules/.bin" / command[0], *command[1:], cwd=folder)
    serve_files(site, folder / output)
    site["/*"] = site["/index.html"]
    serve_api(site)
    assert crawl_twice(project, days_later) == APP_PAGES


def test_docusaurus(project, site, days_later):
    folder = installed("docusaurus")
    texts = {f"docs/{name}": "" for name in ("index", "guide/one", "guide/two", "guide/deep/three", "api/call")}
    texts |= {f"blog/2024-01-0{n}-post-{n}": f"---\ntags: [{'ab'[n % 2]}]\n---\n" for n in range(1, 6)}
    for name, head in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.md").write_text(f"{head}# {name}\n\n{prose(name, 90)}\n")
    run(folder / "node_modules/.bin/docusaurus", "build", cwd=folder, env={"SITE_URL": site.origin})
    serve_files(site, folder / "build")
    own = {url.removeprefix(site.origin) for url, _ in read_entries(folder / "build/sitemap.xml")}
    assert set(crawl_twice(project, days_later)) == own - {"/blog/archive/"}  # which nothing links to


def test_next_js(project, site, apps, days_later):
    run(apps / "node_modules/.bin/next", "build", cwd=apps / "next")
    serve_files(site, apps / "next/out")
    built = {
        file.relative_to(apps / "next/out").with_suffix("").as_posix() for file in (apps / "next/out").rglob("*.html")
    }
    assert crawl_twice(project, days_later) == sorted(
        "/" + name.removesuffix("index") for name in built - {"404", "_not-found"}
    )


@pytest.mark.parametrize("mode", ["history", "hash"])
def test_docsify(project, site, apps, days_later, mode):
    serve_files(site, apps / "node_modules/docsify/dist")
    config = f"window.$docsify = {{ loadSidebar: true, routerMode: '{mode}', alias: {{ '/.*/_sidebar.md': '/_sidebar.md' }} }}"
    site["/*"] = Answer(
        f'<title>Docs</title><body><div id="app"></div><script>{config}</script><script src="/docsify.js"></script>',
        etag=True,
    )
    texts = {"README": "", "install": "", "guide/usage": "[Deep](/guide/deep)", "guide/deep": "## Part\n[Gone](/gone)"}
    site.update(
        {
            f"/{name}.md": Answer(f"# {name}\n{prose(name)}\n\n{text}", type="text/markdown", etag=True)
            for name, text in texts.items()
        }
    )
    site["/_sidebar.md"] = Answer(
        "* [Home](/)\n* [Install](/install)\n* [Usage](/guide/usage)", type="text/markdown", etag=True
    )
    for missing in "/gone.md", "/sitechart-not-found-check.md", "/robots.txt":
        site[missing] = Answer(status=404)
    if mode == "history":
        assert crawl_twice(project, days_later) == ["/", "/guide/deep", "/guide/usage", "/install"]
    else:
        assert project.run() == ["/"]
        assert "#/ routes" in project.output


def test_selenium_grid(project, site, apps, tmp_path, daemon):
    if not shutil.which("java"):
        debian("default-jre-headless")
    serve_app(site, apps, "react.jsx", tmp_path / "dist")
    port, jar = free_port(), next(apps.glob("node_modules/@nightwatch/selenium-server/lib/*.jar"))
    (
        tmp_path / "grid.toml"
    ).write_text(f"""[node]\ndetect-drivers = false\n[[node.driver-configuration]]\ndisplay-name = "chrome"
        max-sessions = 2\nwebdriver-executable = "{shutil.which("chromedriver")}"\nstereotype = '{{"browserName": "chrome"}}'""")
    options = [
        "--host",
        "127.0.0.1",
        "--port",
        port,
        "--tracing",
        "false",
        "--selenium-manager",
        "false",
        "--config",
        tmp_path / "grid.toml",
    ]
    daemon(port, "java", "-jar", jar, "standalone", *options)

    def grid():
        with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/status") as answer:
            return json.load(answer)["value"]

    wait_until(lambda: (grid() or {}).get("ready"))
    browser = {
        "remote_url": f"http://127.0.0.1:{port}",
        "workers": 2,
        "binary": shutil.which("chromium-headless-shell"),
    }
    assert project.run(browser=browser) == APP_PAGES
    assert [slot["session"] for slot in grid()["nodes"][0]["slots"]] == [None, None]

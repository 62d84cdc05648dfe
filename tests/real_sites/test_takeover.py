"""A month after taking over the sitemaps of real generators."""

import shutil
import xml.etree.ElementTree as ET

from tests.real_sites.conftest import debian, run, serve_files, venv
from tests.support.server import prose


def said_by(files):
    """Each URL, alone and with each of its translations."""
    entries = [entry for file in files for entry in ET.fromstring(file.read_bytes()).findall("{*}url")]
    alone = {(entry.findtext("{*}loc"),) for entry in entries}
    return alone | {
        (entry.findtext("{*}loc"), link.get("hreflang"), link.get("href"))
        for entry in entries
        for link in entry.findall("{*}link")
    }


def take_over(project, site, built, days_later):
    serve_files(site, built)
    shutil.copytree(built, project.sitemap.parent)
    files = list(built.rglob("sitemap.xml"))
    for _ in range(30):
        project.run("-q", browser={"mode": "never"})
        assert project.output == ""
        days_later(1)
    assert said_by(files) <= said_by([project.sitemap])
    for file in files:
        assert (project.data / "original" / file.relative_to(built)).read_bytes() == file.read_bytes()
    print(f"\n{len(files)} files said {len(said_by(files))} things, and ours says {len(said_by([project.sitemap]))}")
    return said_by(files)


def test_hugos_index_of_languages(project, site, tmp_path, days_later):
    """Its pages name no translations, and nothing links to the German ones."""
    debian("hugo")
    files = {
        "config.toml": f'baseURL = "{site.origin}/"\ndisableKinds = ["taxonomy", "term", "RSS"]\n'
        "[languages.en]\nweight = 1\n[languages.de]\nweight = 2\n",
        "layouts/_default/single.html": "<title>{{ .Title }}</title>{{ .Content }}",
        "layouts/_default/list.html": "<title>{{ .Title }} {{ .Lang }}</title>"
        '{{ range first 10 .Pages }}<a href="{{ .Permalink }}">{{ .Title }}</a>{{ end }}',
    }
    for name in (f"{n}.{language}" for n in range(15) for language in ("en", "de")):
        files[f"content/posts/note-{name}.md"] = f"---\ntitle: Note {name}\n---\n{prose(name)[3:-4]}"
    for name, text in files.items():
        (file := tmp_path / "hugo" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    run("hugo", cwd=tmp_path / "hugo")
    assert any(len(said) == 3 for said in take_over(project, site, tmp_path / "hugo/public", days_later))


def test_mkdocs_with_pages_outside_its_menu(project, site, tmp_path, days_later):
    programs = venv(tmp_path / "venv", "mkdocs<2")
    (tmp_path / "docs").mkdir()
    for name in "index", *(f"step-{n}" for n in range(20)):
        (tmp_path / f"docs/{name}.md").write_text(f"# {name}\n\n{prose(name)}")
    menu = ["index.md", *(f"step-{n}.md" for n in range(12))]
    (tmp_path / "mkdocs.yml").write_text(f"site_name: Docs\nsite_url: {site.origin}/\nnav: {menu}")
    run(programs / "mkdocs", "build", cwd=tmp_path)
    assert len(take_over(project, site, tmp_path / "site", days_later)) == 21

"""The docs stay true. To rewrite the tables in docs/settings.md: python -m tests.test_docs"""

import json
import re
import shutil
from dataclasses import fields

import pytest

from sitechart import crawler
from sitechart.core.reasons import Reason
from sitechart.settings.tables import TABLES, Section
from tests.support.project import ROOT, read_entries
from tests.support.server import page

SETTINGS = ROOT / "docs/settings.md"
DECLARED = {f"`[{name}]`": kind for name, kind in TABLES.items() if isinstance(kind, type)}
DECLARED["`[[sitemap.sections]]`"] = Section


def with_current_tables(text):
    for heading, kind in DECLARED.items():
        rows = ["| Key | Default | Meaning |", "|---|---|---|"]
        for each in fields(kind):
            default = each.metadata["default"]
            rows.append(
                f"| `{each.name}` | {'unset' if default in (None, '') else f'`{json.dumps(default)}`'} | {each.metadata['about']} |"
            )
        start = text.index(f"## {heading}\n\n") + len(heading) + 5
        text = text[:start] + re.sub(r"^(\|.*\n)*", lambda _, rows=rows: "\n".join(rows) + "\n", text[start:], count=1)
    return text


def test_the_reference_is_what_the_settings_declare():
    text = SETTINGS.read_text(encoding="utf-8")
    assert text == with_current_tables(text)


def test_every_reason_is_documented_and_has_a_meaning():
    text = (ROOT / "docs/reports.md").read_text(encoding="utf-8")
    assert [reason for reason in Reason if f"`{reason}`" not in text or not reason.meaning] == []


def test_links_between_pages_lead_somewhere():
    for file in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", file.read_text(encoding="utf-8")):
            target = file.parent / name if name else file
            assert target.exists(), (file.name, name)
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], file.name


def test_the_recipe_for_a_static_build(tmp_path, monkeypatch):
    text = (ROOT / "docs/checking.md").read_text(encoding="utf-8")
    config, command = re.search(r"```toml\n(.*?)```.*?```sh\nsitechart (.*?)\n```", text, re.DOTALL).groups()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sitechart.toml").write_text(config)
    (tmp_path / "public").mkdir()
    (tmp_path / "public/index.html").write_text(page("home", "/a.html", "/b.html"))
    (tmp_path / "public/a.html").write_text(page("a"))
    assert crawler.main(command.split()) == 4
    (tmp_path / "public/b.html").write_text(page("b"))
    assert crawler.main(command.split()) == 0
    assert len(read_entries(tmp_path / "public/sitemap.xml")) == 3


EXAMPLES = re.findall(
    r"```python\n(.*?)```\n\n```text\n(.*?)```", (ROOT / "docs/library.md").read_text(encoding="utf-8"), re.DOTALL
)


@pytest.mark.parametrize(("code", "output"), EXAMPLES, ids=range(len(EXAMPLES)))
@pytest.mark.chrome
def test_library_examples(tmp_path, monkeypatch, capsys, code, output):
    shutil.copytree(ROOT / "demo", tmp_path / "demo")
    shutil.copy(ROOT / "config.toml", tmp_path)
    monkeypatch.chdir(tmp_path)
    exec(code, {})  # noqa: S102
    assert capsys.readouterr().out == output


if __name__ == "__main__":
    SETTINGS.write_text(with_current_tables(SETTINGS.read_text(encoding="utf-8")), encoding="utf-8")

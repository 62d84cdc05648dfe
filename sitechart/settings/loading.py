"""Turning a TOML file's tables into checked settings, or into an error that names the key and the fix."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import field, fields
from pathlib import Path
from typing import Any
lazy from difflib import get_close_matches

from sitechart.core.errors import SettingsError
from sitechart.settings.checks import Check

# Each table is a dataclass of settings or, where users choose the keys, the checks for a key and its value.
Tables = Mapping[str, type | tuple[Check, Check]]


def setting(default: object, check: Check, about: str) -> Any:
    """Declare a setting. Its default is written as in the file, and None means unset."""
    return field(metadata={"default": default, "check": check, "about": about})


def read_toml(path: Path) -> dict[str, Any]:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except OSError as error:
        raise SettingsError(f"cannot read {path}: {error.strerror}; check the path after --config") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SettingsError(f"{path} is not UTF-8 (at line {line}); save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path}: {error}; {_toml_advice(text, str(error))}") from None


def _toml_advice(text: str, problem: str) -> str:
    number = problem.partition("at line ")[2].partition(",")[0]
    line = text.split("\n")[int(number) - 1] if number else ""
    if "\\" in line:
        return "put text that has backslashes in 'single quotes'"
    if set(line) & set("“”‘’„"):
        return 'use straight "quotes", not curly ones'
    if "\xa0" in line:
        return "the line holds a non-breaking space; type a plain one"
    if "twice" in problem or "overwrite" in problem:
        return "each table and key may stand only once"
    return 'a setting is written as key = "text", 12, true or ["a", "b"]'


def overlay(tables: dict[str, Any], overrides: Mapping[str, Any]) -> None:
    for name, keys in overrides.items():
        present = tables.get(name, {})
        if isinstance(present, dict):  # anything else is an error that `build` will name
            tables[name] = {**present, **keys} if isinstance(keys, dict) else keys


def build(declared: Tables, given: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    typed = [(name, kind) for name, kind in declared.items() if isinstance(kind, type)]
    homes = {each.name: name for name, kind in reversed(typed) for each in fields(kind)}
    for name, table in given.items():
        if name not in declared:
            hint = f"put it under [{homes[name]}]" if name in homes else _nearest(name, declared)
            raise SettingsError(f"{name} is not a table of settings; {hint}")
        if not isinstance(table, dict):
            raise SettingsError(f"{name}: expected a table, written as [{name}] with its keys below")
    built: dict[str, Any] = {}
    for name, kind in declared.items():
        table = given.get(name, {})
        if isinstance(kind, type):
            built[name] = build_table(kind, table, name, folder, homes)
        else:
            keys = (_checked(f"a key of [{name}]", kind[0], key, folder) for key in table)
            values = (_checked(f'{name}."{key}"', kind[1], value, folder) for key, value in table.items())
            built[name] = dict(zip(keys, values, strict=True))
    return built


def build_table[Table](
    kind: type[Table], given: object, name: str, folder: Path, homes: Mapping[str, str] | None = None
) -> Table:
    if not isinstance(given, dict):
        raise SettingsError(f"{name}: expected a table, such as {{ key = value }}")
    declared = {each.name: each.metadata for each in fields(kind)}  # type: ignore[arg-type]
    for key in given:
        if key not in declared:
            hint = f"it belongs under [{homes[key]}]" if homes and key in homes else _nearest(key, declared)
            raise SettingsError(f"{name}.{key} is not a setting; {hint}")
    checked = {}
    for key, about in declared.items():
        value = about["default"] if given.get(key) is None else given[key]
        checked[key] = None if value is None else _checked(f"{name}.{key}", about["check"], value, folder)
    return kind(**checked)


def _checked(key: str, check: Check, value: object, folder: Path) -> Any:
    try:
        return _anchored(check(value), folder)
    except ValueError as error:
        raise SettingsError(f"{key}: {error}") from None


def _anchored(value: object, folder: Path) -> object:
    """Relative paths start at the config file's folder, because cron's working folder is arbitrary."""
    if isinstance(value, tuple):
        return tuple(_anchored(item, folder) for item in value)
    return folder / value if isinstance(value, Path) else value


def _nearest(name: str, known: Iterable[str]) -> str:
    if any(word in name.lower() for word in ("token", "auth", "password", "cookie", "key")):
        return "secrets come only from the environment, as .env.example shows"
    close = get_close_matches(name.lower(), list(known), n=1)
    return f"did you mean {close[0]}?" if close else "the choices are " + ", ".join(known)

"""Settings whose values may name environment variables, as `$NAME` or `${NAME}`. What those hold is a secret."""

import os
import re
from dataclasses import dataclass, field
from string import Template
from urllib.parse import unquote

import sitechart.settings.checks as checks
from sitechart.core import urls

_HEADER_NAME = re.compile(r"[A-Za-z0-9!#%&'*+.^_`|~-]+")
_OUR_HEADERS = ("host", "connection", "content-length", "transfer-encoding", "accept-encoding", "proxy-authorization")
_PROXY = re.compile(r"(?:(?P<scheme>\w+)://)?(?:(?P<user>[^:]*?)(?::(?P<password>.*))?@)?(?P<place>[^@/]+)/?")


@dataclass(frozen=True)
class Filled:
    text: str = field(repr=False)
    secrets: dict[str, str] = field(repr=False)  # by variable


@dataclass(frozen=True)
class Proxy:
    url: str
    login: Filled  # as user:password


def _filled(written: str) -> Filled:
    template = Template(written)
    secrets = {name: os.environ.get(name, "").strip() for name in template.get_identifiers()}
    for name, value in secrets.items():
        if not value:
            raise ValueError(f"the environment variable {name} is not set; for a plain dollar sign, write $$")
        if not value.isprintable():
            raise ValueError(f"the environment variable {name} holds a control character")
    return Filled(template.safe_substitute(secrets), secrets)


def headers(table: object) -> dict[str, Filled]:
    if not isinstance(table, dict):
        raise ValueError('expected a table, such as { X-Pass = "$GATE_KEY" }')
    checked = {}
    for name, value in table.items():
        if not _HEADER_NAME.fullmatch(name := str(name).strip().lower()):
            raise ValueError(f"{name!r} is not the name of a header")
        if name in _OUR_HEADERS or name == "user-agent":
            advice = {"user-agent": "; set fetch.user_agent", "host": "; see [origins]"}.get(name, "")
            raise ValueError(f"sitechart sets {name} itself{advice}")
        checked[name] = _filled(checks.text(value).strip())
        checks.header_text(checked[name].text)
    return checked


def proxy(value: object) -> Proxy:
    """No error quotes it, since it may hold a password."""
    written = checks.text(value).strip()
    whole = _filled(written) if re.fullmatch(r"\$\{?\w+\}?", written) else None
    parts = _PROXY.fullmatch(whole.text if whole else written)
    if not (parts and (url := urls.resolve("http://" + parts["place"]))):
        raise ValueError('expected a URL such as "http://proxy.example:3128" or "http://me:$PROXY_PASSWORD@proxy:3128"')
    if (parts["scheme"] or "http").lower() != "http":
        raise ValueError("expected a proxy that starts with http://, which carries https too")
    if not parts["user"]:
        return Proxy(urls.origin(url), Filled("", {}))
    user, password = unquote(parts["user"]), parts["password"] or ""
    if whole:
        return Proxy(
            urls.origin(url), Filled(f"{user}:{unquote(password)}", dict.fromkeys(whole.secrets, unquote(password)))
        )
    if password and not _filled(password).secrets:
        raise ValueError("a password belongs in the environment; write $PROXY_PASSWORD in its place")
    return Proxy(urls.origin(url), _filled(f"{user}:{password}"))

"""The credentials and keys, which come only from the environment."""

import os
import re
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

from sitechart.core.errors import SettingsError
from sitechart.settings.variables import Filled

_SECRET_NAME = re.compile(r"sess|auth(?!or)|token|key|sid$|jwt|log(?:ged_)?in|pass|secret|srf|member", re.IGNORECASE)
_RANDOM_VALUE = re.compile(r"[0-9][A-Za-z]++[0-9]|[A-Za-z][0-9]++[A-Za-z]|[A-Za-z0-9]{16}")


@dataclass(frozen=True, repr=False)
class Login:
    """What a member's requests carry, and the public's do not."""

    authorization: str
    cookies: dict[str, str]


@dataclass(frozen=True, kw_only=True, repr=False)
class Secrets:
    """Read from SITECHART_ and the name in capitals, and from nowhere else."""

    auth_token: str = ""
    basic_auth: str = ""
    cookie: str = ""
    indexnow_key: str = ""

    @classmethod
    def variables(cls) -> dict[str, str]:
        """The field that each fills."""
        return {f"SITECHART_{each.name.upper()}": each.name for each in fields(cls)}

    @classmethod
    def from_env(cls) -> Self:
        found = {name: os.environ.get(variable, "").strip() for variable, name in cls.variables().items()}
        for name, value in found.items():
            if not value.isprintable() or not (value.isascii() or name == "basic_auth"):
                raise SettingsError(f"SITECHART_{name.upper()} holds a character that an HTTP header cannot")
        secrets = cls(**found)
        if secrets.basic_auth and ":" not in secrets.basic_auth:
            raise SettingsError("SITECHART_BASIC_AUTH: expected user:password")
        if secrets.basic_auth and secrets.auth_token:
            raise SettingsError("SITECHART_BASIC_AUTH and SITECHART_AUTH_TOKEN fill the same header; set only one")
        if secrets.cookie and "=" not in secrets.cookie:
            raise SettingsError("SITECHART_COOKIE: expected name=value, or several joined by ;")
        if secrets.indexnow_key and not re.fullmatch(r"[A-Za-z0-9-]{8,128}", secrets.indexnow_key):
            raise SettingsError("SITECHART_INDEXNOW_KEY: expected 8 to 128 letters, digits and dashes")
        return secrets

    def login(self, headers: Mapping[str, Filled]) -> Login:
        """With what `fetch.headers` holds of a member's, so that it meets the same guards."""
        authorization, cookie = (headers.get(name, Filled("", {})) for name in ("authorization", "cookie"))
        cookies = {
            name: value
            for name, value in cookie_pairs(cookie.text).items()
            if is_secret_cookie(name, value) or any(value and value in each for each in cookie.secrets.values())
        }
        return Login(self._authorization() or authorization.text, cookies | cookie_pairs(self.cookie))

    def _authorization(self) -> str:
        if self.auth_token:
            return "Bearer " + self.auth_token.removeprefix("Bearer ")
        return self.basic_auth and "Basic " + b64encode(self.basic_auth.encode()).decode()


def cookie_pairs(header: str) -> dict[str, str]:
    split = (pair.strip().partition("=") for pair in header.split(";") if "=" in pair)
    return {name: value for name, _, value in split}


def is_secret_cookie(name: str, value: str) -> bool:
    """Rather than a choice, such as region=australia."""
    return bool(_SECRET_NAME.search(name) or _RANDOM_VALUE.search(value))

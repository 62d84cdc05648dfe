"""The credentials and keys, which come only from the environment."""

import os
import re
from dataclasses import dataclass, fields
from typing import Self

from sitechart.core.errors import SettingsError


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

    @property
    def has_credentials(self) -> bool:
        return bool(self.auth_token or self.basic_auth or self.cookie)

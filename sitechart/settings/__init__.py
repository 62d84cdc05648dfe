"""The settings: their tables, loading and checking them, and the secrets."""

from sitechart.settings.tables import Settings

__all__ = ["Settings"]

"""What rows and boards are called."""

from collections.abc import Mapping

Basis = dict[str, str]
"""What the runs of one ranking have in common, in words. It holds no path."""


def told_apart(model: str, settings: Mapping[str, object]) -> str:
    shown = [key if value is True else f"{key}={value}" for key, value in settings.items()]
    return f"{model} ({', '.join(shown)})" if shown else model


def may_stand_for(typed: str, name: str) -> bool:
    """A model's name may do without its provider."""
    return f"/{name}".casefold().endswith(f"/{typed}".casefold())


def short_hash(sha256: str) -> str:
    return sha256[:12]

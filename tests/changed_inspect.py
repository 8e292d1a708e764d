"""Inspect as a later release may have it. Inspect's own code goes on working, as it would then."""

import sys
from importlib import import_module
from types import ModuleType

import pytest


def remove(piece, monkeypatch=None):
    """As if `piece` had moved to another module."""
    _replace(piece, None, monkeypatch or pytest.MonkeyPatch())


def alter(piece, monkeypatch):
    """As if `piece` needed another argument."""
    _replace(piece, lambda *args, new_argument, **options: None, monkeypatch)


def _replace(piece, stand_in, monkeypatch):
    path, _, name = f"inspect_ai.{piece}".rpartition(".")
    old, new = import_module(path), ModuleType(path)
    vars(new).update(vars(old))
    vars(new).pop(name, None)

    def find(wanted):
        if wanted != name or sys._getframe(1).f_globals["__name__"].startswith("inspect_ai"):
            return getattr(old, wanted)
        if stand_in:
            return stand_in
        raise AttributeError(f"module {path!r} has no attribute {name!r}")

    new.__getattr__ = find
    monkeypatch.setitem(sys.modules, path, new)
    parent, _, child = path.rpartition(".")
    monkeypatch.setattr(sys.modules[parent], child, new)

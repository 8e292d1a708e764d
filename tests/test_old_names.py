"""Every public module, function and class of a release still imports, and takes its arguments."""

import inspect
from importlib import import_module
from pathlib import Path

import pytest

from tests.files import ROOT

LINES = (ROOT / "tests/released/names.txt").read_text().splitlines()


def has(owner, name):
    fields = (*getattr(owner, "__dataclass_fields__", ()), *getattr(owner, "model_fields", ()))
    return name in (*fields, *getattr(owner, "__annotations__", ())) or hasattr(owner, name)


def takes(function, arguments):
    """By position in the same order, and by name."""
    before, _, after = (part.split() for part in arguments.replace(",", " ").partition("*"))
    now = inspect.signature(function).parameters
    names = [name for name in now if name != "self"]
    added = (now[name] for name in names if name not in before + after)
    required = [
        each for each in added if each.default is each.empty and each.kind.name[:3] != "VAR"
    ]
    return names[: len(before)] == before and set(after) <= set(names) and not required


@pytest.mark.parametrize("line", LINES, ids=lambda line: line.partition(":")[0])
def test_a_released_module_has_all_its_names(line):
    module_name, _, listed = line.partition(":")
    module, broken = import_module(module_name), []
    for entry in filter(None, map(str.strip, listed.split(";"))):
        path, is_call, arguments = entry.removesuffix(")").partition("(")
        holder, _, name = path.rpartition(".")
        owner = getattr(module, holder, None) if holder else module
        if not has(owner, name) or (is_call and not takes(getattr(owner, name), arguments)):
            broken.append(entry)
    assert broken == []


def test_an_old_name_is_the_same_object_as_the_new():
    import eyechart.results.standings as old
    from eyechart.seasons import archive

    from eyechart.game.results import standings as new
    from eyechart.runs.faults import Reach

    assert (old, Reach.PASSING, archive.Archive) == (new, Reach.TEMPORARY, archive.SeasonLogs)
    with pytest.raises(ImportError):
        from eyechart.runs.history import never_was  # noqa: F401


def test_an_audits_rows_are_still_found_below_a_title():
    from eyechart.audits.filled import sheet_rows

    Path("sheet.csv").write_text("Checked in May,\nitem,verdict\nx,1\n")
    assert list(sheet_rows(Path("sheet.csv"))) == [(3, {"item": "x", "verdict": "1"})]

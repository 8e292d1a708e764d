"""What a log calls a benchmark's own scorer. It changes with anything that could change a mark."""

import ast
import inspect
import re
import sysconfig
from collections.abc import Iterator, Set
from typing import Any, cast

from inspect_ai.scorer import Scorer

from eyechart.hashes import sha256_of
from eyechart.inspect_internals import task_arguments
from eyechart.scorers.scores import scorer_name

_ADDRESS = re.compile(r" at 0x\w+")


def fingerprint(scorer: Scorer) -> str:
    """Its name, with a hash of any arguments, and of its code unless that is a library's."""
    arguments = sorted(task_arguments(cast(Any, scorer)).items())
    parts = [*arguments, *_code_of(scorer, set())]
    return scorer_name(scorer) + (f" ({sha256_of(parts)[:12]})" if parts else "")


def _code_of(function: object, seen: set[object]) -> Iterator[str]:
    """The top-level statement that holds it, and those that it uses, without their comments."""
    function = inspect.unwrap(function) if callable(function) else function
    if not inspect.isfunction(function) or function in seen or _is_a_librarys(function):
        return
    seen.add(function)
    for value in inspect.getclosurevars(function).nonlocals.values():
        if callable(value):
            yield from _code_of(value, seen)
        elif not isinstance(value, list | dict):  # Those may be caches, which change as it runs.
            yield _ADDRESS.sub(
                "", repr(sorted(map(repr, value)) if isinstance(value, Set) else value)
            )
    try:
        lines, start = inspect.findsource(function)
    except OSError:  # It was typed at a prompt.
        return
    statements = ast.parse("".join(lines)).body
    used = [next(each for each in statements if start < (each.end_lineno or 0))]
    for statement in used:  # The list grows.
        yield ast.unparse(statement)
        for name in _names(statement, ast.Load):
            used += [each for each in statements if each not in used and _defines(each, name)]
            yield from _code_of(function.__globals__.get(name), seen)


def _is_a_librarys(function: Any) -> bool:
    file = function.__code__.co_filename
    is_installed = "-packages" in file or file.startswith(sysconfig.get_path("stdlib"))
    return is_installed or str(function.__module__).startswith(("eyechart.", "inspect_ai."))


def _defines(statement: ast.stmt, name: str) -> bool:
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return statement.name == name
    return name in _names(statement, ast.Store)


def _names(statement: ast.stmt, use: type[ast.expr_context]) -> list[str]:
    nodes = ast.walk(statement)
    return [node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, use)]

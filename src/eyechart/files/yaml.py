"""Reading a user's YAML into a typed model, with errors that name the line."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from eyechart.errors import EyechartError
from eyechart.files.text import read_text
from eyechart.options import closest

Model = TypeVar("Model", bound=BaseModel)
KeyPath = Sequence[str | int]
"""The keys and the positions in lists that lead to a value, such as ("models", 2, "name")."""


class BadValue(ValueError):
    """Raised by a validator, about the value at `path` below its model."""

    def __init__(self, cause: str, *path: str | int) -> None:
        super().__init__(cause)
        self.path = path


def unknown_key(key: str, known: Sequence[str]) -> BadValue:
    near = closest(key, known)
    return BadValue(f"no such setting{f'; did you mean {near}?' if near else ''}", key)


class YamlFile(NamedTuple):
    file: Path
    root: yaml.Node
    content: object

    @classmethod
    def read(cls, file: Path) -> "YamlFile":
        text = read_text(file).replace("\xa0", " ")  # Pasted from a web page.
        try:
            root, content = yaml.compose(text, yaml.SafeLoader), yaml.safe_load(text)
        except (yaml.YAMLError, ValueError, RecursionError) as error:
            mark, cause = getattr(error, "problem_mark", None), getattr(error, "problem", error)
            if "<stream end>" in str(cause):  # Blame what was opened and never closed.
                mark = getattr(error, "context_mark", None) or mark
            line, cause = mark.line if mark else 0, str(cause).splitlines()[0]
            raise _error(file, line, f"broken YAML: {cause}") from None
        if root is None:
            raise EyechartError(f"{file}: the file is empty.")
        _refuse_repeated_keys(file, root, set())
        return cls(file, root, content)

    def as_model(self, model: type[Model]) -> Model:
        try:
            return model.model_validate(self.content)
        except ValidationError as invalid:
            first = invalid.errors()[0]
            cause = first.get("ctx", {}).get("error", first["msg"])
            path = (*first["loc"], *getattr(cause, "path", ()))
            raise self.error(path, "missing" if first["type"] == "missing" else cause) from None

    def error(self, path: KeyPath, cause: object) -> EyechartError:
        node, line, name = self.root, self.root.start_mark.line, ""
        for step in path:
            name = step if isinstance(step, str) and step.isidentifier() else name
            if isinstance(node, yaml.SequenceNode) and isinstance(step, int):
                node = node.value[step]
                line = node.start_mark.line
            elif isinstance(node, yaml.MappingNode):
                for key, value in node.value:
                    if plain_key(key.value) == step:
                        node, line = value, key.start_mark.line
        return _error(self.file, line, f"{name}: {cause}" if name else cause)


def _error(file: Path, line_from_0: int, cause: object) -> EyechartError:
    return EyechartError.at(file, f"line {line_from_0 + 1}", cause)


def plain_key(key: object) -> str:
    return str(key).strip().lower().replace("-", "_").replace(" ", "_")


def _refuse_repeated_keys(file: Path, node: yaml.Node, visited: set[int]) -> None:
    """YAML lets the last one win, which hides a forgotten dash between two players."""
    if id(node) in visited or isinstance(node, yaml.ScalarNode):
        return
    visited.add(id(node))
    names = set()
    for item in node.value:
        if isinstance(node, yaml.MappingNode):
            key, item = item
            if (name := plain_key(key.value)) in names:
                raise _error(file, key.start_mark.line, f"{name}: given twice")
            names.add(name)
        _refuse_repeated_keys(file, item, visited)

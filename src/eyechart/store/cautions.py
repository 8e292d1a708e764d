"""Reasons to doubt a row, which every format, the site and `compare` must show."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from eyechart.phrases import Phrase, say

# What gateways and clouds put around a name: an owner, a region, a routing variant, a file type.
_AROUND = re.compile(r".*/|^(?:[a-z]+\.)+(?=[a-z]+-)|-v\d+:\d+$|:[a-z]+$|\.gguf$")
_SNAPSHOT = re.compile(r"[-@_](latest|\d{4}-\d\d-\d\d|\d\d-\d\d(?:\d\d)?|\d{8}|\d{6}|\d{4}|00\d)$")


class Caution(NamedTuple):
    name: str
    """Of the row."""
    phrase: Phrase

    @property
    def text(self) -> str:
        return str(self.phrase)

    def __str__(self) -> str:
        return f"{self.name}: {self.text}"


def cautions_on(name: str, **found: object) -> list[Caution]:
    """One for each value that is not empty. strings.yaml has a sentence for each keyword."""
    return [Caution(name, say(f"caution.{kind}", value=v)) for kind, v in found.items() if v]


def served_warning(asked: str, served: Iterable[str]) -> Phrase | None:
    """A sentence if the server named another model than `asked`, or more than one."""
    if not (names := sorted(set(filter(None, served)))):
        return None
    if len({_parts(name) for name in names}) > 1:
        return say("served.changed", asked=asked, names=", ".join(names))
    (wanted, wanted_date), (got, date) = _parts(asked), _parts(names[0])
    # A name without a date may be served by any dated snapshot of itself.
    if wanted != got or (wanted_date and date and wanted_date != date):
        return say("served.other", asked=asked, names=names[0])
    return None


def _parts(name: str) -> tuple[tuple[str, ...], str]:
    """A name's words and its snapshot. "claude-4.5-opus" has the words of "claude-opus-4-5"."""
    bare = _AROUND.sub("", _AROUND.sub("", name.casefold()))
    stem, snapshot, *_ = (*_SNAPSHOT.split(bare), "")
    words = sorted(re.findall(r"[^\W_]+", stem), key=lambda word: "" if word[0].isdigit() else word)
    return tuple(words), re.sub(r"\D", "", snapshot)

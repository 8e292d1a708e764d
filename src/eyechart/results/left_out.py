"""What a scorecard or a gate was given, and does not show."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from eyechart.results.plans import cell_of
from eyechart.results.tables import counted
from eyechart.store.sources import Skipped, Source

Kind = Literal[
    "earlier", "marked_again", "benchmark", "models", "failed", "beyond", "repeated", "games"
]
_TEXTS: dict[Kind, str] = {
    "earlier": "Runs on an earlier version of {name} are left out: {rows}.",
    "marked_again": "The first marks on {name} are left out, since the same answers were marked "
    "again: {rows}.",
    "benchmark": "Runs on {name} are left out, since they are not the suite's: {rows}.",
    "models": "Runs on {name} are left out, since the suite does not list their models: {rows}.",
    "failed": "An earlier run of {name}, in which {rows} gave no answer, is left out.",
    "beyond": "On {name}, answers beyond the suite's `limit` are left out: {rows}.",
    "repeated": "On {name}, only the fuller or later of repeated runs counts: {rows}.",
    "games": "Games are left out, since they ask no questions: {rows}.",
}


class LeftOut(NamedTuple):
    kind: Kind
    name: str
    """Mostly of a benchmark."""
    rows: Sequence[str]

    def __str__(self) -> str:
        return _TEXTS[self.kind].format(name=self.name, rows=", ".join(self.rows))


def earlier_data(logs: Sequence[Source]) -> list[LeftOut]:
    names: dict[str, dict[str, None]] = {}
    for log in logs:
        names.setdefault(cell_of(log).benchmark, {})[log.label or ""] = None
    return [LeftOut("earlier", benchmark, list(models)) for benchmark, models in names.items()]


def logs_left_out(skipped: Skipped) -> Iterator[str]:
    """Except those that can't be read."""
    yield from (f"{log} is left out: {cause}." for log, cause in skipped.unknown.items())
    yield from (f"{log} is left out: it is a game with no result." for log in skipped.resultless)
    if skipped.foreign:
        yield f"Left out: {counted(len(skipped.foreign), 'log')} of tasks that are not eyechart's."
    if skipped.jobs:
        yield f"Left out: {counted(len(skipped.jobs), 'log')} of audits, diagnoses and the like."

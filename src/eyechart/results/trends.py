"""Scores against the training step. Checkpoints with the same settings make one line."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from eyechart.results.columns import Column
from eyechart.results.plans import ModelRow
from eyechart.results.scorecard import Scorecard
from eyechart.stats.intervals import Estimate

# These say which checkpoint is asked, and not how.
_WEIGHTS = re.compile(r"(?:.*[._])?(?:revision|path|model|checkpoint|adapter)|.*lora.*")


class Trend(NamedTuple):
    name: str
    """What tells it from the column's other lines. It may be empty."""
    scores: dict[float, Estimate]
    """By step, in order. Only a finished run has one."""


def trend(card: Scorecard, column: Column) -> list[Trend]:
    """Empty unless some line has two steps."""
    rows = [row for row in card.rows if row.step is not None and row.name in column.clusters]
    settings = {row.name: dict(_flat(column.runs[row.name].settings)) for row in rows}
    alike = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row.step, row.name)):
        own = settings[row.name]
        telling = (key for key in own if any(s.get(key) != own[key] for s in settings.values()))
        alike[tuple((key, own[key]) for key in sorted(telling))].append(row)
    lines = [
        Trend(
            ", ".join(filter(None, [name, *(f"{key.split('.')[-1]}={v}" for key, v in telling)])),
            {row.step or 0: column.runs[row.name].score for row in own_rows},
        )
        for telling, with_these in sorted(alike.items())
        for name, own_rows in _training_runs(with_these).items()
    ]
    return lines if any(len(line.scores) > 1 for line in lines) else []


def _flat(settings: Mapping[str, object], within: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if _WEIGHTS.fullmatch(key):
            continue
        if isinstance(value, dict):
            yield from _flat(value, f"{within}{key}.")
        else:
            yield within + key, str(value)


def _training_runs(rows: Sequence[ModelRow]) -> dict[str, list[ModelRow]]:
    """Where steps repeat, they are of several runs: as few as their names allow."""
    namings: list[Callable[[ModelRow], str]] = [
        lambda row: "",
        lambda row: row.model,
        lambda row: _without_step(row.model, row),
        lambda row: _without_step(row.name, row),
        lambda row: row.name,
    ]
    ways = []
    for name in namings:
        runs = defaultdict(list)
        for row in rows:
            runs[name(row)].append(row)
        if all(len({row.step for row in own}) == len(own) for own in runs.values()):
            ways.append(runs)
    return dict(sorted(min(ways, key=len).items()))


def _without_step(name: str, row: ModelRow) -> str:
    """The step is the last number in the name that is the step's, or else its last number."""
    numbers = list(re.finditer(r"\d+(?:\.\d+)?", name))
    numbers = [each for each in numbers if float(each[0]) == row.step] or numbers
    return f"{name[: numbers[-1].start()]}*{name[numbers[-1].end() :]}" if numbers else name

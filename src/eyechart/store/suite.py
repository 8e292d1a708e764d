"""What a log holds about its suite. Logs depend on these shapes: add fields, change none."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pydantic import BaseModel

from eyechart.store.prices import Price

ORDER = "eyechart_order"
"""The sample metadata with a question's `Ordering`."""


class CellRecord(BaseModel):
    """One model on one benchmark. The model's name is the log's `name`."""

    file: str
    benchmark: str
    """Its name in the suite."""
    benchmarks: list[str]
    """All that the suite had."""
    size: int
    """The questions in the benchmark. A log's dataset is one slice of them."""
    planned: int
    """Those that the cell is to ask."""
    asking: str
    """A hash of all that could change a reply, except the model, the question and the line that
    closes an open one."""
    marking: str
    """A hash of the data, of how it is marked, and of that line."""
    step: int | float | None = None
    price: Price | None = None
    judge_price: Price | None = None
    share: str | None = None
    until_decided: bool = False
    labels: list[tuple[int | str, dict[str, Any]]] = []
    """The questions whose other columns have changed since they were logged, with the new ones."""


class Ordering(NamedTuple):
    """A question's place in the seeded order in which a suite asks its benchmark."""

    position: int
    """Of its cluster."""
    size: int
    """The questions in that cluster."""
    weight: float
    """Of its unit in the score, where the heaviest cluster weighs 1."""
    drawn_as: int | str | None = None
    """The id that gave it this position. In an older log it was its own."""


def ordering_of(metadata: Mapping[str, Any]) -> Ordering | None:
    return Ordering(*metadata[ORDER]) if ORDER in metadata else None

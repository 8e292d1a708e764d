"""A comparison of any benchmark, as it is printed. Every difference is A's score minus B's."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field, computed_field

from eyechart.errors import EyechartError, brief
from eyechart.game.results.boards import GameBoard
from eyechart.results.boards import Board
from eyechart.results.report import Report
from eyechart.results.runs import Run
from eyechart.stats.paired import Ahead, holm, who_is_ahead


@dataclass(frozen=True, eq=False)
class BoardRow:
    """A run, or a player of a game."""

    report: Report
    board: Board | GameBoard
    name: str

    @property
    def run(self) -> Run:
        assert isinstance(self.board, Board)
        return next(run for run in self.board.runs + self.board.failed if run.name == self.name)

    @property
    def board_label(self) -> str:
        notes = [f"{key}: {self.board.basis[key]}" for key in self.board.differs]
        return f"{self.board.title} [{'; '.join([self.board.benchmark, *notes])}]"

    @property
    def label(self) -> str:
        return brief(f"{self.name} on {self.board_label}")


class Unfinished(EyechartError):
    """The input is good, but what it would compare is still missing."""

    exit_code = 1


class Gap(BaseModel):
    name: str
    count: int
    a: float
    b: float
    difference: float
    low: float
    high: float
    a_better: int
    b_better: int
    p: float
    p_holm: float | None = None
    """Corrected for the number of groups; None overall."""
    detectable: float | None
    same_answers: bool = Field(default=False, exclude=True)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ahead(self) -> Ahead:
        p = self.p if self.p_holm is None else self.p_holm
        ahead = who_is_ahead(self.low, self.high, p, is_one_of_many=self.p_holm is not None)
        return "neither" if self.same_answers else ahead


class ThresholdGap(BaseModel):
    """One family of the eye chart."""

    name: str
    a: dict[str, Any]
    b: dict[str, Any]
    ratio: float | None = None
    """A's threshold over B's, if both have one."""
    low: float | None = None
    high: float | None = None
    p: float = 1
    p_holm: float = 1
    leads: Literal["a", "b"] = Field(default="a", exclude=True)
    ahead: Ahead = "neither"
    """The one that gives out at the harder level."""


class Flip(BaseModel):
    """A question or a word on which the two differ."""

    id: int | str
    group: str
    a: float
    b: float
    details: dict[str, str] = {}


class Difference(BaseModel):
    """In how two runs were made."""

    name: str
    a: str
    b: str

    def __str__(self) -> str:
        return f"The runs differ in {self.name}: A has {self.a}, B has {self.b}."


class GapPart(BaseModel):
    """The part of a gap that lies in one kind of lost question."""

    cause: str
    a_lost: int
    b_lost: int
    difference: float


class Compared(BaseModel):
    name: str
    model: str | None


class Comparison(BaseModel):
    benchmark: str
    title: str
    a: Compared
    b: Compared
    unit: str
    """What is paired: "question"."""
    grouping: str
    """What `groups` are: "capability"."""
    method: str
    shared: int
    left_out: dict[str, int]
    overall: Gap | None
    """None only for eye charts of different seeds."""
    parts: list[Gap] = []
    """Scores that `overall` is made of."""
    groups: list[Gap]
    fields: list[Gap] = []
    column: str | None = None
    """A's, in a suite."""
    thresholds: list[ThresholdGap] = []
    flipped: list[Flip]
    """The widest first."""
    warnings: list[str]
    complete: bool
    same_answers: bool = False
    """A and B are one set of answers marked twice, so neither is ever ahead."""
    same_model: bool = False
    partial_marks: bool = False
    differences: list[Difference] = []
    causes: list[GapPart] = []
    could_be: list[Ahead] = []
    """What else `overall.ahead` could be, given the replies that were unread or cut off."""
    doubt: str | None = None
    """Which replies those are, and how to settle them."""


def corrected(gaps: Sequence[Gap]) -> list[Gap]:
    adjusted = holm([gap.p for gap in gaps])
    return [gap.model_copy(update={"p_holm": p}) for gap, p in zip(gaps, adjusted, strict=True)]


def widest_first(flips: Sequence[Flip]) -> list[Flip]:
    return sorted(flips, key=lambda flip: -round(abs(flip.a - flip.b), 9))


def in_words(left_out: dict[str, int]) -> str:
    """For example: 2 only in A, 1 edited."""
    words = {"only_in_a": "only in A", "only_in_b": "only in B", "missing": "missing in either"}
    words["in_broken_groups"] = "in groups that the runs don't share whole"
    return ", ".join(f"{n:,} {words.get(why, why)}" for why, n in left_out.items() if n) or "none"

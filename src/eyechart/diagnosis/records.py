"""What a diagnosis keeps in its logs. Add fields, and change none."""

from enum import StrEnum
from typing import NamedTuple

from pydantic import BaseModel

from eyechart.store.outcomes import Outcome


class Cause(StrEnum):
    CUT_OFF = "cut_off"
    UNREAD = "unread"
    UNSTABLE = "unstable"
    OPTION_ORDER = "option_order"
    RESOLUTION = "resolution"
    REASONING = "reasoning"
    UNEXPLAINED = "unexplained"


class Change(StrEnum):
    """How a try differs from the run's own request."""

    SAME_LIMIT = "same_limit"
    HIGHER_LIMIT = "higher_limit"
    RESTATED = "restated"
    REPEAT = "repeat"
    VARIED = "varied"
    ENLARGED = "enlarged"
    DESCRIPTION = "description"
    DESCRIBED = "described"
    BLIND = "blind"


class Step(NamedTuple):
    change: Change
    number: int = 0
    """Which try with this change. For a higher limit, that limit."""

    def __str__(self) -> str:
        return f"{self.change} {self.number}"

    @property
    def variant(self) -> int:
        """0 for the question as it was. The others rotate its options, or add a courtesy."""
        return 0 if self.change in (Change.REPEAT, Change.HIGHER_LIMIT) else self.number


class Try(BaseModel):
    step: Step
    reply: str = ""
    outcome: Outcome | None = None
    """None for a description, which is not marked."""
    letter: str = ""
    option: str = ""
    """The letter that the chosen option has in the question as it was."""
    cut_off: bool = False

    @property
    def is_right(self) -> bool:
        return self.outcome is Outcome.CORRECT


CaseKey = tuple[str, int | str, int]
Tries = dict[Step, Try]


class Case(BaseModel):
    """One answer of a run, with all that decides how it is examined."""

    run: str
    """The task id of the log that has it. Two checkpoints can be alike in everything else."""
    id: int | str
    epoch: int = 1
    outcome: Outcome
    question: str = ""
    answer: str = ""
    reply: str = ""
    letter: str = ""
    categories: list[str] = []
    cluster: int | str | None = None
    options: int = 0
    """How many answers there are to choose from; 0 for an open question."""
    rotates: bool = False
    higher_limit: int | None = None
    """The token limit to try, if the reply hit its own."""
    may_be_unread: bool = False
    experiments: list[Cause] = []
    """Which of resolution and reasoning it is tried for."""

    @property
    def key(self) -> CaseKey:
        return self.run, self.id, self.epoch

    @property
    def is_failure(self) -> bool:
        return self.outcome is not Outcome.CORRECT

    @property
    def rotations(self) -> int:
        return self.options if self.rotates else 1

"""The experiment on one question: what to ask next, and what the replies show.

It makes no call. Logs keep each `Case` and `Try`, so add fields to those, and change none.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from math import comb, inf
from typing import NamedTuple

from inspect_ai.model import ModelOutput
from pydantic import BaseModel

from eyechart.hashes import sha256_of
from eyechart.store.marks import Outcome

NO_ANSWER_GIVEN = "NONE"
_REPEATS = 2
_MOST_TRIES = 8
"""With one change."""


class Cause(StrEnum):
    CUT_OFF = "cut_off"
    UNREAD = "unread"
    UNSTABLE = "unstable"
    OPTION_ORDER = "option_order"
    RESOLUTION = "resolution"
    FRAMES = "frames"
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
    MORE_FRAMES = "more_frames"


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


class _MarkedReply(BaseModel):
    reply: str = ""
    outcome: Outcome | None = None
    """None for a description, which is not marked."""
    partial_mark: float = 0
    letter: str = ""

    @property
    def is_right(self) -> bool:
        return self.outcome is Outcome.CORRECT

    @property
    def mark(self) -> float:
        return self.partial_mark or float(self.is_right)


class Try(_MarkedReply):
    step: Step
    option: str = ""
    """The letter that the chosen option has in the question as it was."""
    cut_off: bool = False


Tries = dict[Step, Try]
Ask = Callable[[Step], Try]
_CHANGES = {Cause.RESOLUTION: Change.ENLARGED, Cause.REASONING: Change.DESCRIBED}
_CHANGES[Cause.FRAMES] = Change.MORE_FRAMES


class Case(_MarkedReply):
    """One answer of a run, with all that decides how it is examined."""

    run: str
    """The task id of the log that has it. Two checkpoints can be alike in everything else."""
    id: int | str
    logged_id: int | str | None = None
    """Its id in that log, if its row has since moved."""
    epoch: int = 1
    question: str = ""
    answer: str = ""
    categories: list[str] = []
    cluster: int | str | None = None
    options: int = 0
    """How many answers there are to choose from; 0 for an open question."""
    rotates: bool = False
    higher_limit: int | None = None
    """The token limit to try, if the reply hit its own."""
    may_be_unread: bool = False
    experiments: list[Cause] = []
    """Which of frames, resolution and reasoning it is tried for."""

    def gain(self, made: Try) -> float:
        """The share of its lost marks that a try regains. Below 0 if that does worse."""
        return round((made.mark - self.mark) / (1 - self.mark), 9)

    def replay_key(self, step: Step | str) -> tuple[int | str, int, str]:
        """Under which a reply that was never marked is given again."""
        return self.id, self.epoch, f"{self.run} {step}"

    @property
    def rotations(self) -> int:
        return self.options if self.rotates else 1

    @property
    def tries_needed(self) -> int:
        """A change rescues it if it does better this many times running."""
        return 4 if self.options == 2 else 3


@dataclass
class CaseEvidence:
    """A rescue is the share of the case's lost marks that is regained: on 0/1 marks, 0 or 1."""

    cause: Cause = Cause.UNEXPLAINED
    is_clear: bool = False
    """Whether this question's own tries leave little doubt of its cause."""
    rescued: dict[Cause, float] = field(default_factory=dict)
    controls: dict[tuple[Cause, str], float] = field(default_factory=dict)
    """What would have been counted as a rescue without the cause's change."""
    harm: dict[Cause, float] = field(default_factory=dict)
    """The opposite of a rescue. Of a right answer, the chance of moving to one given other."""
    is_right_blind: bool = False


@dataclass
class Examined:
    """A case, with all that has been paid for on it."""

    case: Case
    tries: Tries = field(default_factory=dict)
    outdated: Tries = field(default_factory=dict)
    """Tries that were marked by another key or rule. Their replies still stand."""
    unmarked: dict[str, list[ModelOutput]] = field(default_factory=dict)
    """By step, the replies to tries that were never finished."""
    logged_at: tuple[str, int | str] | None = None
    """The log that has its pictures, and its id there."""

    @property
    def next_step(self) -> Step | None:
        try:
            _ = self.evidence
        except KeyError as lacking:
            return Step(*lacking.args[0])
        return None

    @cached_property
    def evidence(self) -> CaseEvidence:
        """Once it has no `next_step`."""
        return examine(self.case, self.tries.__getitem__)


def examine(case: Case, ask: Ask) -> CaseEvidence:
    if case.is_right:
        return _right_answer(case, ask)
    found = CaseEvidence()
    found.cause, found.is_clear = _failure(case, ask, found)
    return found


def _failure(case: Case, ask: Ask, found: CaseEvidence) -> tuple[Cause, bool]:
    if case.higher_limit:
        found.controls[Cause.CUT_OFF, "plain"] = again = _held(case, [ask(Step(Change.SAME_LIMIT))])
        if gain := _held(case, [ask(Step(Change.HIGHER_LIMIT, case.higher_limit))]):
            found.rescued = {Cause.CUT_OFF: gain, Cause.UNSTABLE: again}
            return Cause.CUT_OFF, again < gain / 2
    if case.may_be_unread:
        gain = _held(case, [restated := ask(Step(Change.RESTATED))])
        has_none = restated.reply.strip(" .*\"'").upper() == NO_ANSWER_GIVEN
        if gain or (case.outcome is Outcome.NO_ANSWER and not has_none):
            found.rescued = {Cause.UNREAD: gain or 1}
            # Among options, a model that ignores its own reply can hit the right one by luck.
            return Cause.UNREAD, bool(gain) and not case.options

    repeats = list(_tries(ask, Change.REPEAT, _REPEATS))
    varied = list(_tries(ask, Change.VARIED, case.tries_needed))
    plain = [*repeats, *varied]
    found.rescued[Cause.UNSTABLE] = _held(case, repeats[:1])
    # A model that never varies fails each exact repeat, so those would flatter any change.
    found.controls |= {(cause, "plain"): _held(case, varied) for cause in case.experiments}
    if causes := [cause for cause in case.experiments if _helps(case, ask, cause, plain, found)]:
        return causes[0], True

    if case.rotates and case.letter:
        found.controls[Cause.OPTION_ORDER, "chance"] = case.options**-3
        if all(each.letter == case.letter for each in plain):
            found.rescued[Cause.OPTION_ORDER] = 1
            return Cause.OPTION_ORDER, True
    if any(case.gain(each) > 0 for each in plain):
        return Cause.UNSTABLE, any(case.gain(each) > 0 for each in repeats)
    return Cause.UNEXPLAINED, not any(found.rescued.values())


def _held(case: Case, tries: Iterable[Try], sign: int = 1) -> float:
    """The gain that all of them reach, or with -1 the loss. It stops at one that has none."""
    least = inf
    for made in tries:
        if (least := min(least, sign * case.gain(made))) <= 0:
            return 0
    return least


def _tries(ask: Ask, change: Change, times: int) -> Iterator[Try]:
    first = int(change is Change.VARIED)  # Variant 0 would be a repeat.
    return (ask(Step(change, first + n)) for n in range(times))


def _helps(case: Case, ask: Ask, cause: Cause, plain: list[Try], found: CaseEvidence) -> bool:
    """Whether the change does better so many times running that plain tries can't explain it."""
    needed, change, blind = case.tries_needed, _CHANGES[cause], 0.0
    if cause is Cause.REASONING:
        found.controls[cause, "blind"] = blind = _held(case, _tries(ask, Change.BLIND, needed))
        if not ask(Step(Change.DESCRIPTION)).reply:
            return False
    found.harm[cause] = _held(case, _tries(ask, change, needed), -1)
    found.rescued[cause] = gain = _held(case, _tries(ask, change, needed))

    def differs(streak: int, plain: list[Try]) -> bool:
        """By Fisher's exact test, one-sided at 5%."""
        as_good = sum(case.gain(each) >= gain / 2 for each in plain)
        return 20 * comb(streak + as_good, streak) < comb(streak + len(plain), streak)

    if blind >= gain / 2 or sum(case.gain(each) < gain / 2 for each in plain) < 2:
        return False
    for streak in range(needed, _MOST_TRIES + 1):
        if _held(case, _tries(ask, change, streak)) < gain / 2:
            return False
        if differs(streak, plain):
            return True
    return differs(_MOST_TRIES, [*plain[:_REPEATS], *_tries(ask, Change.VARIED, _MOST_TRIES)])


def _right_answer(case: Case, ask: Ask) -> CaseEvidence:
    """A change that only shakes answers up moves right ones as readily as wrong ones."""
    # In the order that it was right in, a model that always says A would seem to need no picture.
    rotation = int(sha256_of(str(case.id)), 16) % case.rotations
    blind = ask(Step(Change.BLIND, rotation))
    found = CaseEvidence(is_right_blind=blind.is_right)
    for cause in case.experiments:
        # What it says with no description at all is not the description's doing.
        anyway = cause is Cause.REASONING and not blind.is_right
        if (others := max(case.options, 2) - 1 - anyway) < 1:
            continue
        if cause is Cause.REASONING and not ask(Step(Change.DESCRIPTION)).reply:
            continue
        first = ask(Step(_CHANGES[cause]))
        moved = first.outcome in (Outcome.WRONG, Outcome.PARTIAL)
        moved &= not (anyway and first.option == blind.option)
        later = _tries(ask, _CHANGES[cause], case.tries_needed)
        stays = moved and all((t.outcome, t.option) == (first.outcome, first.option) for t in later)
        found.harm[cause] = stays / others
    return found


def calls_left(case: Case, tries: Tries, free: Collection[Step] = ()) -> list[Counter[Change]]:
    """By change: the fewest, the likely ones and the most. The tries in `free` take no call."""

    def count(*right: Step | Change) -> Counter[Change]:
        """If only these tries, and those with these changes, turn out right."""
        asked = set()

        def ask(step: Step) -> Try:
            asked.add(step)
            reply = NO_ANSWER_GIVEN if step.change is Change.RESTATED else "?"
            made = Try(step=step, outcome=Outcome.CORRECT, reply=reply, option=step.change)
            if step not in right and step.change not in right:
                made.outcome, made.partial_mark = Outcome.WRONG, case.partial_mark
            return tries.get(step, made)

        examine(case, ask)
        return Counter(step.change for step in asked.difference(tries, free))

    if case.is_right:
        ways = [count(*Change), count(), count(*_CHANGES.values()), count(Change.BLIND)]
    else:
        blind = [Step(Change.BLIND, n) for n in range(case.tries_needed - 1)]
        varied = [Step(Change.VARIED, n + 1) for n in range(case.tries_needed)]
        ways = [count(Change.HIGHER_LIMIT, Change.RESTATED), count()]
        ways += [count(*_CHANGES.values(), *blind, *varied[:n]) for n in range(len(varied) + 1)]
    return [min(ways, key=Counter.total), ways[0], max(ways, key=Counter.total)]

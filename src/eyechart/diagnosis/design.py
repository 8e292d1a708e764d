"""The experiment on one question: what to ask next, and what the replies show.

It makes no call. docs/reference/diagnosis.md gives the reasons for each control.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from math import comb

from eyechart.diagnosis.records import Case, Cause, Change, Step, Tries, Try
from eyechart.hashes import sha256_of
from eyechart.store.outcomes import Outcome

Ask = Callable[[Step], Try]

NO_ANSWER_GIVEN = "NONE"
_REPEATS = 2
_MOST_TRIES = 8
"""With one change."""
_CHANGES = {Cause.RESOLUTION: Change.ENLARGED, Cause.REASONING: Change.DESCRIBED}


@dataclass
class Evidence:
    cause: Cause = Cause.UNEXPLAINED
    is_clear: bool = False
    """Whether this question's own tries leave little doubt of its cause."""
    rescued: set[Cause] = field(default_factory=set)
    controls: dict[tuple[Cause, str], float] = field(default_factory=dict)
    """What would have been counted as a rescue without the cause's change."""
    luck: dict[Cause, float] = field(default_factory=dict)
    """Of a right answer: the chance that the change moves it to one given other answer."""
    is_right_blind: bool = False

    def shows(self, cause: Cause, is_clear: bool) -> "Evidence":
        self.cause, self.is_clear = cause, is_clear
        return self


class _Due(Exception):
    """Carries a step that has not been made."""


def progress(case: Case, tries: Tries) -> Evidence | Step:
    """What the tries show; or, if they are not enough, the next to make."""

    def ask(step: Step) -> Try:
        if step not in tries:
            raise _Due(step)
        return tries[step]

    try:
        return examine(case, ask)
    except _Due as due:
        step: Step = due.args[0]
        return step


def examine(case: Case, ask: Ask) -> Evidence:
    return _failure(case, ask) if case.is_failure else _right_answer(case, ask)


def _failure(case: Case, ask: Ask) -> Evidence:
    found = Evidence()
    if case.higher_limit:
        again = ask(Step(Change.SAME_LIMIT)).is_right
        found.controls[Cause.CUT_OFF, "plain"] = again
        if ask(Step(Change.HIGHER_LIMIT, case.higher_limit)).is_right:
            found.rescued = {Cause.CUT_OFF, *[Cause.UNSTABLE] * again}
            return found.shows(Cause.CUT_OFF, not again)
    if case.may_be_unread:
        restated = ask(Step(Change.RESTATED))
        has_none = restated.reply.strip(" .*\"'").upper() == NO_ANSWER_GIVEN
        if restated.is_right or (case.outcome is Outcome.NO_ANSWER and not has_none):
            found.rescued = {Cause.UNREAD}
            # Among options, a model that ignores its own reply can hit the right one by luck.
            return found.shows(Cause.UNREAD, restated.is_right and not case.options)

    repeats = [ask(Step(Change.REPEAT, n)) for n in range(_REPEATS)]
    varied = _varied(ask, tries_needed(case))
    plain = [*repeats, *varied]
    found.rescued |= {Cause.UNSTABLE} if repeats[0].is_right else set()
    # A model that never varies fails each exact repeat, so those would flatter any change.
    by_luck = all(each.is_right for each in varied)
    found.controls |= {(cause, "plain"): by_luck for cause in case.experiments}
    if causes := [cause for cause in case.experiments if _helps(case, ask, cause, plain, found)]:
        return found.shows(causes[0], True)

    if case.rotates and case.letter:
        found.controls[Cause.OPTION_ORDER, "chance"] = case.options**-3
        if all(each.letter == case.letter for each in plain):
            found.rescued.add(Cause.OPTION_ORDER)
            return found.shows(Cause.OPTION_ORDER, True)
    if any(each.is_right for each in plain):
        return found.shows(Cause.UNSTABLE, any(each.is_right for each in repeats))
    return found.shows(Cause.UNEXPLAINED, not found.rescued)


def _varied(ask: Ask, times: int) -> list[Try]:
    return [ask(Step(Change.VARIED, n + 1)) for n in range(times)]


def _helps(case: Case, ask: Ask, cause: Cause, plain: list[Try], found: Evidence) -> bool:
    """Whether the change is right so many times running that the plain tries can't explain it."""
    needed, change = tries_needed(case), _CHANGES[cause]

    def holds(change: Change, times: int) -> bool:
        return all(ask(Step(change, n)).is_right for n in range(times))

    if cause is Cause.REASONING:
        found.controls[cause, "blind"] = holds(Change.BLIND, needed)
        if not ask(Step(Change.DESCRIPTION)).reply:
            return False
    if not holds(change, needed):
        return False
    found.rescued.add(cause)
    if found.controls.get((cause, "blind")) or sum(not each.is_right for each in plain) < 2:
        return False
    for streak in range(needed, _MOST_TRIES + 1):
        if not holds(change, streak):
            return False
        if _differs(streak, plain):
            return True
    return _differs(_MOST_TRIES, [*plain[:_REPEATS], *_varied(ask, _MOST_TRIES)])


def tries_needed(case: Case) -> int:
    """A change rescues a question if it is right this many times running."""
    return 4 if case.options == 2 else 3


def _differs(streak: int, plain: list[Try]) -> bool:
    """By Fisher's exact test, one-sided at 5%."""
    right = sum(each.is_right for each in plain)
    return 20 * comb(streak + right, streak) < comb(streak + len(plain), streak)


def _right_answer(case: Case, ask: Ask) -> Evidence:
    """A change that only shakes answers up moves right ones as readily as wrong ones."""
    # In the order that it was right in, a model that always says A would seem to need no picture.
    rotation = int(sha256_of(str(case.id)), 16) % case.rotations
    blind = ask(Step(Change.BLIND, rotation))
    found = Evidence(is_right_blind=blind.is_right)
    for cause in case.experiments:
        # What it says with no description at all is not the description's doing.
        anyway = cause is Cause.REASONING and not blind.is_right
        if (others := max(case.options, 2) - 1 - anyway) < 1:
            continue
        if cause is Cause.REASONING and not ask(Step(Change.DESCRIPTION)).reply:
            continue
        first = ask(Step(_CHANGES[cause]))
        moved = first.outcome is Outcome.WRONG and not (anyway and first.option == blind.option)
        later = (ask(Step(_CHANGES[cause], n)) for n in range(1, tries_needed(case)))
        stays = moved and all((t.outcome, t.option) == (first.outcome, first.option) for t in later)
        found.luck[cause] = stays / others
    return found


def calls_left(case: Case, tries: Tries) -> tuple[Counter[Change], ...]:
    """By change: the fewest, those if every reply is as the run's was, and the most."""

    def count(is_right: Callable[[Step], bool]) -> Counter[Change]:
        asked = set()

        def ask(step: Step) -> Try:
            if step in tries:
                return tries[step]
            asked.add(step)
            outcome = Outcome.CORRECT if is_right(step) else Outcome.WRONG
            reply = NO_ANSWER_GIVEN if step.change is Change.RESTATED else "?"
            return Try(step=step, outcome=outcome, reply=reply, option=step.change)

        examine(case, ask)
        return Counter(step.change for step in asked)

    def longest(plainly_right: int) -> Counter[Change]:
        if not case.is_failure:
            return count(lambda step: step.change is Change.BLIND)
        return count(
            lambda step: (
                step.change in _CHANGES.values()
                or (step.change is Change.VARIED and step.number <= plainly_right)
                or (step.change is Change.BLIND and step.number < tries_needed(case) - 1)
            )
        )

    hopeful = count(lambda step: step.change in (Change.HIGHER_LIMIT, Change.RESTATED))
    as_before = count(lambda _: not case.is_failure)
    soonest = count(lambda step: not case.is_failure and step.change is not Change.BLIND)
    ways = [hopeful, as_before, soonest, *map(longest, range(tries_needed(case) + 1))]
    likely = hopeful if case.is_failure else as_before
    return min(ways, key=Counter.total), likely, max(ways, key=Counter.total)

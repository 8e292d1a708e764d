"""A family's result: a threshold in its own unit, or the reason that there is none."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from inspect_ai.log import EvalLog, EvalSampleSummary
from inspect_ai.scorer import Score

from eyechart.generated.chart_families import CHART_FAMILIES, ChartFamily
from eyechart.store.outcomes import Outcome, outcome_of, score_of

if TYPE_CHECKING:
    from eyechart.generated.curve import Fit

ALPHA = 0.004
"""For each family, so that a guesser passes in any of the eleven less than one time in twenty."""
_SUGGESTIVE = 0.05
_NOTABLE = 0.2
"""A lapse rate that a threshold should not be quoted without."""


class Status(StrEnum):
    MEASURED = "measured"
    AT_CHANCE = "at_chance"
    NEVER_FAILS = "never_fails"
    """Still better than halfway at the hardest level."""
    FAILS_EASIEST = "fails_easiest"
    """Above chance, but not halfway to perfect even at the easiest level."""
    IRREGULAR = "irregular"
    """Clearly better at harder levels, so that no curve fits."""
    UNANSWERED = "unanswered"
    """Nine replies in ten gave none of the answers."""
    TOO_FEW = "too_few"
    """Better than chance, but not clearly; or so little was asked that no score could tell."""


_WITHOUT_A_VALUE = {
    Status.AT_CHANCE: "at chance throughout",
    Status.NEVER_FAILS: "never gives out, up to the hardest level asked",
    Status.FAILS_EASIEST: "above chance, but unreliable even at the easiest level asked",
    Status.IRREGULAR: "better at harder levels, so no curve fits",
    Status.UNANSWERED: "hardly any reply gives an answer",
    Status.TOO_FEW: "too few answers to tell",
}


class LevelAnswer(NamedTuple):
    """How one reply went, at one level of a family."""

    question_id: object
    family: str
    amount: float
    options: int
    outcome: Outcome
    stray: bool = False
    """Wrong, and not even one of the level's answers."""

    @classmethod
    def of(cls, id: object, sample: Mapping[str, Any], score: Score | None) -> "LevelAnswer":
        """From a sample's metadata and its score."""
        level = sample["category"], sample["amount"], sample["options"]
        return cls(
            id, *level, outcome_of(score), bool(score and (score.metadata or {}).get("stray"))
        )

    @property
    def gives_no_option(self) -> bool:
        return self.outcome is Outcome.NO_ANSWER or (self.stray and self.outcome is Outcome.WRONG)


@dataclass(frozen=True)
class Level:
    amount: float
    chance: float
    count: int
    """Of questions with an outcome, however many times each was asked."""
    hits: float
    credit: float = 0
    """What guessing would have earned where a reply gave none of the answers. The fit adds it."""


@dataclass(frozen=True)
class Threshold:
    family: ChartFamily
    levels: tuple[Level, ...]
    """Easiest first."""
    missing: int = 0
    """Answers that the curve lacks. They are not the model's doing, so they are not failures."""
    no_answer: int = 0
    status: Status = Status.TOO_FEW
    p: float = 1.0
    """That guessing would do as well."""
    fit: "Fit | None" = None
    value: float | None = None
    low: float | None = None
    high: float | None = None
    """With `low`, the 95% interval. An end that lies beyond the levels is None."""

    @property
    def count(self) -> int:
        return sum(level.count for level in self.levels)

    def share_right(self, amount: float) -> float:
        """The fitted curve, for a threshold that has a `fit`."""
        import numpy as np

        assert self.fit is not None
        known = sorted((math.log(level.amount), level.chance) for level in self.levels)
        chance = np.interp(math.log(amount), [at for at, _ in known], [c for _, c in known])
        return self.fit.share_right(self.family.ease(amount), float(chance))

    def ends(self, under: str = "under ", over: str = "over ") -> tuple[str, str]:
        """Of a threshold's interval, rounded outward."""
        amounts, shown = [level.amount for level in self.levels], self.family.shown
        low = shown(self.low, math.floor) if self.low else f"{under}{min(amounts):g}"
        high = shown(self.high, math.ceil) if self.high else f"{over}{max(amounts):g}"
        return low, high

    @property
    def ceiling(self) -> float:
        """The fitted share right at the easiest level asked."""
        return self.share_right(self.levels[0].amount)

    def __str__(self) -> str:
        if self.value is None:
            text = _WITHOUT_A_VALUE[self.status]
        else:
            claim = self.family.claim.format(self.family.shown(self.value))
            text = f"{claim} ({' to '.join(self.ends())})"
        able = self.status in (Status.MEASURED, Status.NEVER_FAILS)
        doubtful = able and self.fit and self.fit.lapse > _NOTABLE
        return f"{text}; at best {self.ceiling:.0%} right" if doubtful else text


def thresholds(answers: Iterable[LevelAnswer]) -> dict[str, Threshold]:
    """By family, in the chart's order."""
    found = _grouped(answers, lambda answer: answer.family)
    return {
        name: _of_family(each, found[name])
        for name, each in CHART_FAMILIES.items()
        if name in found
    }


def _of_family(family: ChartFamily, answers: list[LevelAnswer]) -> Threshold:
    marked = [answer for answer in answers if answer.outcome is not Outcome.MISSING]
    levels = []
    for (amount, options), at_level in _grouped(marked, lambda a: (a.amount, a.options)).items():
        asked = _grouped(at_level, lambda answer: answer.question_id).values()
        hits = math.fsum(fmean(a.outcome is Outcome.CORRECT for a in epochs) for epochs in asked)
        # Else a model that admits it can't see would give out sooner than one that guesses.
        passed = math.fsum(fmean(a.gives_no_option for a in epochs) for epochs in asked)
        levels.append(Level(amount, 1 / options, len(asked), hits, credit=passed / options))
    unread = sum(answer.outcome is Outcome.NO_ANSWER for answer in marked)
    result = replace(
        threshold(family, levels), missing=len(answers) - len(marked), no_answer=unread
    )
    silent = result.p > ALPHA and unread >= 0.9 * len(marked) > 0
    return replace(result, status=Status.UNANSWERED, fit=None) if silent else result


def _grouped(
    answers: Iterable[LevelAnswer], key: Callable[[LevelAnswer], Any]
) -> dict[Any, list[LevelAnswer]]:
    groups = defaultdict(list)
    for answer in answers:
        groups[key(answer)].append(answer)
    return groups


def threshold(family: ChartFamily, levels: Iterable[Level]) -> Threshold:
    from eyechart.generated.curve import Trials, fit, guessing_p, is_reversed

    ordered = tuple(sorted(levels, key=lambda level: -family.ease(level.amount)))
    trials = [Trials(family.ease(v.amount), v.chance, v.count, v.hits + v.credit) for v in ordered]
    result = Threshold(family, ordered, p=guessing_p(trials) if trials else 1.0)
    if len(trials) < 2 or guessing_p([t._replace(hits=t.asked) for t in trials]) > ALPHA:
        return result
    if is_reversed(trials):
        return replace(result, status=Status.IRREGULAR)
    result = replace(result, fit=(curve := fit(trials)))
    easiest, hardest = trials[0].ease, trials[-1].ease
    if result.p > ALPHA:
        return result if result.p < _SUGGESTIVE else replace(result, status=Status.AT_CHANCE)
    midpoint = curve.midpoint()
    if curve.unreliable > 0.5 and midpoint <= easiest:  # It never had an ability to give out.
        return replace(result, status=Status.FAILS_EASIEST, fit=None)
    if not hardest <= midpoint <= easiest:
        beyond = Status.NEVER_FAILS if midpoint < hardest else Status.FAILS_EASIEST
        return replace(result, status=beyond)
    ends = sorted((curve.midpoint(0.025), curve.midpoint(0.975)), key=family.amount_at)
    low, high = (family.amount_at(end) if hardest <= end <= easiest else None for end in ends)
    value = family.amount_at(midpoint)
    return replace(result, status=Status.MEASURED, value=value, low=low, high=high)


def threshold_notice(log: EvalLog, samples: list[EvalSampleSummary]) -> str:
    """A metric is a bare number, with no unit and no interval."""
    found = thresholds(LevelAnswer.of(s.id, s.metadata, score_of(log, s)) for s in samples)
    lines = [f"  {name:10}{result}" for name, result in found.items()]
    return "\n".join([f"Thresholds of {log.eval.model}, with 95% intervals:", *lines]) * bool(lines)

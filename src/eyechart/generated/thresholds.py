"""A family's result: a threshold in its own unit, or the reason that there is none."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from inspect_ai.log import EvalLog, EvalSampleSummary
from inspect_ai.scorer import Score

from eyechart.generated.acuity_families import CHART_FAMILIES, ChartFamily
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


class QuestionLevel(NamedTuple):
    """Where a question stands."""

    family: str
    amount: float
    options: int

    @classmethod
    def of(cls, metadata: Mapping[str, Any]) -> "QuestionLevel":
        return cls(metadata["category"], metadata["amount"], metadata["options"])


class LevelResult(NamedTuple):
    id: object
    """Its question's."""
    rung: QuestionLevel
    outcome: Outcome
    stray: bool = False
    """Wrong, and not even one of the level's answers."""

    @classmethod
    def of(cls, id: object, metadata: Mapping[str, Any], score: Score | None) -> "LevelResult":
        stray = bool(score and (score.metadata or {}).get("stray"))
        return cls(id, QuestionLevel.of(metadata), outcome_of(score), stray)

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

    def __str__(self) -> str:
        able = self.status in (Status.MEASURED, Status.NEVER_FAILS)
        doubtful = able and self.fit and self.fit.lapse > _NOTABLE
        ceiling = f"; at best {self.ceiling:.0%} right" if doubtful else ""
        return self._verdict() + ceiling

    @property
    def ceiling(self) -> float:
        """The fitted share right at the easiest level asked."""
        return self.share_right(self.levels[0].amount)

    def _verdict(self) -> str:
        if self.value is not None:
            claim = self.family.claim.format(self.family.shown(self.value))
            return f"{claim} ({' to '.join(self.ends())})"
        return {
            Status.AT_CHANCE: "at chance throughout",
            Status.NEVER_FAILS: "never gives out, up to the hardest level asked",
            Status.FAILS_EASIEST: "above chance, but unreliable even at the easiest level asked",
            Status.IRREGULAR: "better at harder levels, so no curve fits",
            Status.UNANSWERED: "hardly any reply gives an answer",
            Status.TOO_FEW: "too few answers to tell",
        }[self.status]


def thresholds(answers: Iterable[LevelResult]) -> dict[str, Threshold]:
    """By family, in the chart's order."""
    results: dict[QuestionLevel, dict[object, list[LevelResult]]] = defaultdict(
        lambda: defaultdict(list)
    )
    ended: dict[str, Counter[Outcome]] = defaultdict(Counter)
    for answer in answers:
        ended[answer.rung.family][answer.outcome] += 1
        if answer.outcome is not Outcome.MISSING:
            results[answer.rung][answer.id].append(answer)
    levels = defaultdict(list)
    for place, questions in results.items():
        levels[place.family].append(_level(place, list(questions.values())))
    return {
        name: _counted(threshold(family, levels[name]), ended[name])
        for name, family in CHART_FAMILIES.items()
        if name in ended
    }


def _level(place: QuestionLevel, questions: list[list[LevelResult]]) -> Level:
    hits = math.fsum(fmean(a.outcome is Outcome.CORRECT for a in epochs) for epochs in questions)
    # Else a model that admits it can't see would give out sooner than one that guesses.
    passed = math.fsum(fmean(a.gives_no_option for a in epochs) for epochs in questions)
    return Level(
        place.amount, 1 / place.options, len(questions), hits, credit=passed / place.options
    )


def _counted(result: Threshold, ended: Counter[Outcome]) -> Threshold:
    missing, no_answer = ended[Outcome.MISSING], ended[Outcome.NO_ANSWER]
    result = replace(result, missing=missing, no_answer=no_answer)
    silent = result.p > ALPHA and no_answer >= 0.9 * (ended.total() - missing) > 0
    return replace(result, status=Status.UNANSWERED, fit=None) if silent else result


def threshold(family: ChartFamily, levels: Iterable[Level]) -> Threshold:
    from eyechart.generated.curve import Trials, fit, guessing_p, is_reversed

    ordered = tuple(sorted(levels, key=lambda level: -family.ease(level.amount)))
    result = Threshold(family, ordered)
    trials = [Trials(family.ease(v.amount), v.chance, v.count, v.hits + v.credit) for v in ordered]
    if trials:
        result = replace(result, p=guessing_p(trials))
    if len(trials) < 2 or guessing_p([replace(t, hits=t.count) for t in trials]) > ALPHA:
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
    found = thresholds(LevelResult.of(s.id, s.metadata, score_of(log, s)) for s in samples)
    lines = [f"  {name:10}{result}" for name, result in found.items()]
    return "\n".join([f"Thresholds of {log.eval.model}, with 95% intervals:", *lines]) * bool(lines)

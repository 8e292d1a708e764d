"""A family's result: a threshold in its own unit, or the reason that there is none."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from statistics import fmean
from typing import TYPE_CHECKING, Any, NamedTuple

from eyechart.acuity.families import LADDERS, Ladder
from eyechart.results.outcomes import Outcome

if TYPE_CHECKING:
    from eyechart.acuity.curve import Fit

ALPHA = 0.004
"""For each family, so that a guesser passes in any of the eleven less than one time in twenty."""
_SUGGESTIVE = 0.05


class Status(StrEnum):
    MEASURED = "measured"
    AT_CHANCE = "at_chance"
    NEVER_FAILS = "never_fails"
    """Still better than halfway at the hardest level."""
    FAILS_EASIEST = "fails_easiest"
    """Above chance, but not halfway even at the easiest level."""
    TOO_FEW = "too_few"
    """Better than chance, but not clearly; or so little was asked that no score could tell."""


class Rung(NamedTuple):
    """Where a question stands."""

    family: str
    amount: float
    options: int

    @classmethod
    def of(cls, metadata: Mapping[str, Any]) -> "Rung":
        return cls(metadata["category"], metadata["amount"], metadata["options"])


@dataclass(frozen=True)
class Level:
    amount: float
    chance: float
    count: int
    """Of questions with an outcome, however many times each was asked."""
    hits: float


@dataclass(frozen=True)
class Threshold:
    family: Ladder
    levels: tuple[Level, ...]
    """Easiest first."""
    missing: int
    """Answers that the curve lacks. They are not the model's doing, so they are not failures."""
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
        if self.value is not None:
            claim = self.family.claim.format(self.family.shown(self.value))
            return f"{claim} ({' to '.join(self.ends())})"
        return {
            Status.AT_CHANCE: "at chance throughout",
            Status.NEVER_FAILS: "never gives out, up to the hardest level asked",
            Status.FAILS_EASIEST: "above chance, but gives out before the easiest level asked",
            Status.TOO_FEW: "too few answers to tell",
        }[self.status]


def thresholds(answers: Iterable[tuple[object, Rung, Outcome]]) -> dict[str, Threshold]:
    """By family, in the chart's order. An answer starts with its question's id."""
    results: dict[Rung, dict[object, list[bool]]] = defaultdict(lambda: defaultdict(list))
    missing: dict[str, int] = defaultdict(int)
    for question, rung, outcome in answers:
        missing[rung.family] += outcome is Outcome.MISSING
        if outcome is not Outcome.MISSING:
            results[rung][question].append(outcome is Outcome.CORRECT)
    levels = defaultdict(list)
    for rung, questions in results.items():
        hits = math.fsum(map(fmean, questions.values()))
        levels[rung.family].append(Level(rung.amount, 1 / rung.options, len(questions), hits))
    return {
        name: threshold(family, levels[name], missing[name])
        for name, family in LADDERS.items()
        if name in missing
    }


def threshold(family: Ladder, levels: Iterable[Level], missing: int = 0) -> Threshold:
    from eyechart.acuity.curve import Trials, fit, guessing_p

    ordered = tuple(sorted(levels, key=lambda level: -family.ease(level.amount)))
    result = Threshold(family, ordered, missing)
    trials = [Trials(family.ease(v.amount), v.chance, v.count, v.hits) for v in ordered]
    if trials:
        result = replace(result, p=guessing_p(trials))
    if len(trials) < 2 or guessing_p([replace(t, hits=t.count) for t in trials]) > ALPHA:
        return result
    result = replace(result, fit=(curve := fit(trials)))
    easiest, hardest = trials[0].ease, trials[-1].ease
    if result.p > ALPHA:
        return result if result.p < _SUGGESTIVE else replace(result, status=Status.AT_CHANCE)
    if not hardest <= (midpoint := curve.midpoint()) <= easiest:
        beyond = Status.NEVER_FAILS if midpoint < hardest else Status.FAILS_EASIEST
        return replace(result, status=beyond)
    ends = sorted((curve.midpoint(0.025), curve.midpoint(0.975)), key=family.amount_at)
    low, high = (family.amount_at(end) if hardest <= end <= easiest else None for end in ends)
    value = family.amount_at(midpoint)
    return replace(result, status=Status.MEASURED, value=value, low=low, high=high)

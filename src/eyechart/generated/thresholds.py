"""A family's result: a threshold in its own unit, or the reason that there is none.

    p(right) = chance + (1 - chance) × (1 - lapse) × logistic((ease - midpoint) / spread)

`ease` is the logarithm of a level's amount, signed so that more is easier. The threshold is at the
midpoint, halfway between chance and the ceiling. Its posterior is summed on a grid, which needs no
optimiser or random numbers, and stays honest when the data are one clean step between levels.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from inspect_ai.log import EvalLog, EvalSampleSummary
from inspect_ai.scorer import Score

from eyechart.generated.chart_families import CHART_FAMILIES, ChartFamily
from eyechart.store.marks import Outcome, outcome_of, score_of

ALPHA = 0.004
"""For each family, so that a guesser passes in any of the eleven less than one time in twenty."""
_SUGGESTIVE = 0.05
_NOTABLE = 0.2
"""A lapse rate that a threshold should not be quoted without."""
_MIDPOINTS, _SPREADS, _LAPSES = 241, 10, 14
_QUANTILES = (np.arange(400) + 0.5) / 400
# From a step that no spacing of levels resolves, to a slope that spans all of them.
_STEEPEST, _GENTLEST = 0.05, 1 / 4
# Nine parts Beta(1, 9), which is a tenth on average, and one part flat.
_LAPSE_PRIOR, _FLAT_SHARE = 9, 0.1
_MOST_LAPSES = 0.5


class Status(StrEnum):
    MEASURED = "measured"
    AT_CHANCE = "at_chance"
    NEVER_FAILS = "never_fails"
    FAILS_EASIEST = "fails_easiest"
    IRREGULAR = "irregular"
    UNANSWERED = "unanswered"
    TOO_FEW = "too_few"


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
        stray = bool(score and (score.metadata or {}).get("stray"))
        return cls(id, *level, outcome_of(score), stray)


@dataclass(frozen=True)
class Level:
    amount: float
    chance: float
    count: int
    """Of questions with an outcome, however many times each was asked."""
    hits: float
    credit: float = 0
    """What guessing would have earned where a reply gave none of the answers. The fit adds it."""


class Fit(NamedTuple):
    midpoints: tuple[float, ...]
    """Evenly spaced quantiles of the posterior."""
    spread: float
    lapse: float
    """Like the two above, supposing that the model lapses less than half of the time."""
    unreliable: float
    """The probability that it doesn't."""

    def midpoint(self, quantile: float = 0.5) -> float:
        return float(np.interp(quantile, _QUANTILES, self.midpoints))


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
    fit: Fit | None = None
    value: float | None = None
    low: float | None = None
    high: float | None = None
    """With `low`, the 95% interval. An end that lies beyond the levels is None."""

    @property
    def count(self) -> int:
        return sum(level.count for level in self.levels)

    def share_right(self, amount: float) -> float:
        """The fitted curve, for a threshold that has a `fit`."""
        assert self.fit is not None
        known = sorted((math.log(level.amount), level.chance) for level in self.levels)
        chance = float(np.interp(math.log(amount), [at for at, _ in known], [c for _, c in known]))
        beyond = (self.family.ease(amount) - self.fit.midpoint()) / self.fit.spread
        return chance + (1 - chance) * (1 - self.fit.lapse) * (1 + math.tanh(beyond / 2)) / 2

    def ends(self, under: str = "under ", over: str = "over ") -> tuple[str, str]:
        """Of a threshold's interval, rounded outward."""
        amounts, written = [level.amount for level in self.levels], self.family.format_amount
        low = written(self.low, math.floor) if self.low else f"{under}{min(amounts):g}"
        high = written(self.high, math.ceil) if self.high else f"{over}{max(amounts):g}"
        return low, high

    @property
    def ceiling(self) -> float:
        """The fitted share right at the easiest level asked."""
        return self.share_right(self.levels[0].amount)

    def __str__(self) -> str:
        if self.value is None:
            text = _WITHOUT_A_VALUE[self.status]
        else:
            claim = self.family.claim.format(self.family.format_amount(self.value))
            text = f"{claim} ({' to '.join(self.ends())})"
        able = self.status in (Status.MEASURED, Status.NEVER_FAILS)
        doubtful = able and self.fit and self.fit.lapse > _NOTABLE
        return f"{text}; at best {self.ceiling:.0%} right" if doubtful else text


def thresholds(answers: Iterable[LevelAnswer]) -> dict[str, Threshold]:
    """By family, in the chart's order."""
    found: dict[str, list[LevelAnswer]] = {name: [] for name in CHART_FAMILIES}
    for answer in answers:
        found.get(answer.family, []).append(answer)
    return {name: _of_family(CHART_FAMILIES[name], own) for name, own in found.items() if own}


def _of_family(family: ChartFamily, answers: list[LevelAnswer]) -> Threshold:
    marked = [answer for answer in answers if answer.outcome is not Outcome.MISSING]
    missing, levels = len(answers) - len(marked), []
    for amount, options in dict.fromkeys((a.amount, a.options) for a in marked):
        asked = defaultdict(list)  # Each question's outcome in each epoch.
        for a in (a for a in marked if (a.amount, a.options) == (amount, options)):
            is_stray = a.stray and a.outcome is Outcome.WRONG
            asked[a.question_id].append(Outcome.NO_ANSWER if is_stray else a.outcome)
        hits = math.fsum(each.count(Outcome.CORRECT) / len(each) for each in asked.values())
        # Else a model that admits it can't see would give out sooner than one that guesses.
        passed = math.fsum(each.count(Outcome.NO_ANSWER) / len(each) for each in asked.values())
        levels.append(Level(amount, 1 / options, len(asked), hits, credit=passed / options))
    unread = sum(answer.outcome is Outcome.NO_ANSWER for answer in marked)
    result = replace(threshold(family, levels), missing=missing, no_answer=unread)
    silent = result.p > ALPHA and unread >= 0.9 * len(marked) > 0
    return replace(result, status=Status.UNANSWERED, fit=None) if silent else result


def threshold(family: ChartFamily, levels: Iterable[Level]) -> Threshold:
    levels = tuple(sorted(levels, key=lambda level: -family.ease(level.amount)))
    result = Threshold(family, levels, p=guessing_p(levels) if levels else 1.0)
    perfect = [replace(level, hits=level.count, credit=0) for level in levels]
    if len(levels) < 2 or guessing_p(perfect) > ALPHA:  # No score could rule out guessing.
        return result
    rows = [(family.ease(v.amount), v.chance, v.count, v.hits + v.credit) for v in levels]
    ease, chance, count, hits = np.array(rows).T
    if _is_reversed(np.cumsum(count), np.cumsum(hits)):
        return replace(result, status=Status.IRREGULAR)
    result = replace(result, fit=(curve := _fit(ease, chance, count, hits)))
    easiest, hardest = ease[0], ease[-1]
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


def _fit(ease: np.ndarray, chance: np.ndarray, count: np.ndarray, hits: np.ndarray) -> Fit:
    hardest, span = ease.min(), np.ptp(ease)
    edges = hardest + span * np.linspace(-0.5, 1.5, _MIDPOINTS + 1)
    midpoints = (edges[1:] + edges[:-1]) / 2
    spreads = np.geomspace(_STEEPEST, max(span * _GENTLEST, 2 * _STEEPEST), _SPREADS)
    # Cells that widen toward the large lapses, which the prior makes rare but doesn't rule out.
    lapse_edges = np.linspace(0, 1, _LAPSES + 1) ** 2
    lapses = (lapse_edges[1:] + lapse_edges[:-1]) / 2

    seen = (1 + np.tanh((ease - midpoints[:, None, None]) / spreads[:, None] / 2)) / 2
    right = chance + (1 - chance) * (1 - lapses[:, None]) * seen[:, :, None, :]
    likelihood = np.log(right) @ hits + np.log1p(-right) @ (count - hits)
    # Flat over the levels, and fading to nothing half their span beyond either end.
    outside = np.maximum(abs(midpoints - hardest - span / 2) / span - 0.5, 0)
    prior = np.cos(np.pi * outside)[:, None, None] ** 2
    above = (1 - _FLAT_SHARE) * (1 - lapse_edges) ** _LAPSE_PRIOR + _FLAT_SHARE * (1 - lapse_edges)
    log_posterior = likelihood + np.log(prior * -np.diff(above))
    whole = np.exp(log_posterior - log_posterior.max())
    reliable = lapses < _MOST_LAPSES
    posterior = np.exp(log_posterior[..., reliable] - log_posterior[..., reliable].max())
    posterior /= posterior.sum()

    below = np.concatenate([[0], np.cumsum(posterior.sum(axis=(1, 2)))])
    return Fit(
        midpoints=tuple(np.interp(_QUANTILES, below, edges).tolist()),
        spread=math.exp(posterior.sum(axis=(0, 2)) @ np.log(spreads)),
        lapse=float(posterior.sum(axis=(0, 1)) @ lapses[reliable]),
        unreliable=float(whole[..., ~reliable].sum() / whole.sum()),
    )


def _is_reversed(count: np.ndarray, hits: np.ndarray) -> bool:
    """Whether the easiest levels went far worse than the rest, by their running totals."""
    easy, hard, share = count[:-1], count[-1] - count[:-1], hits[-1] / count[-1]
    gain = (hits[-1] - hits[:-1]) / hard - hits[:-1] / easy
    error = np.sqrt(share * (1 - share) * (1 / easy + 1 / hard))
    return bool(np.any((gain > 3.5 * error) & (gain > 0.25)))


def guessing_p(levels: Sequence[Level]) -> float:
    """The exact probability that guessing does as well, on any number of the first levels.

    One test of the total would drown two good levels in five impossible ones.
    """
    draws = []
    for level in levels:  # Not SciPy's binomial, whose import would stall a run for a second.
        n, chance = np.arange(level.count + 1), level.chance
        ways = np.concatenate([[0], np.cumsum(np.log(n[:0:-1] / n[1:]))])
        draws.append(np.exp(ways + n * math.log(chance) + n[::-1] * math.log1p(-chance)))
    tails = [np.cumsum(totals[::-1])[::-1] for totals in accumulate(draws, np.convolve)]
    hits = np.floor(np.cumsum([level.hits + level.credit for level in levels]) + 1e-9).astype(int)
    best = min(tail[hit] for tail, hit in zip(tails, hits, strict=True))
    not_yet, p = np.ones(1), 0.0
    for draw, tail in zip(draws, tails, strict=True):
        not_yet = np.convolve(not_yet, draw)
        as_good = tail <= best * (1 + 1e-9)
        p += float(not_yet[as_good].sum())
        not_yet[as_good] = 0
    return min(p, 1.0)


def threshold_notice(log: EvalLog, samples: list[EvalSampleSummary]) -> str:
    """A metric is a bare number, with no unit and no interval."""
    found = thresholds(LevelAnswer.of(s.id, s.metadata, score_of(log, s)) for s in samples)
    lines = [f"  {name:10}{result}" for name, result in found.items()]
    return "\n".join([f"Thresholds of {log.eval.model}, with 95% intervals:", *lines]) * bool(lines)

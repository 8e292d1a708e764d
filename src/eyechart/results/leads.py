"""Whether one run leads another, quickly enough to ask of every pair on a large scorecard."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from math import fsum

from eyechart.results.answers import Answer
from eyechart.results.doubts import other_verdicts
from eyechart.results.runs import Run
from eyechart.stats import ranking, weighted
from eyechart.stats.paired import Differences
from eyechart.stats.sequential import Evidence, evidence
from eyechart.store.figures import SCORE, count
from eyechart.store.outcomes import Outcome


@dataclass(frozen=True)
class Clusters:
    """A run's score, split among its independent clusters of questions."""

    totals: dict[Hashable, float]
    weights: dict[Hashable, float]
    has_partial_marks: bool
    at_best: "Clusters | None" = None
    """If every reply that was unread or cut off were right."""

    @classmethod
    def of(cls, run: Run) -> "Clusters":
        totals, weights = defaultdict[Hashable, float](float), defaultdict[Hashable, float](float)
        units = run.figures.counted.units
        for unit, weight in zip(units, weighted.weights(units), strict=True):
            totals[unit.cluster] += weight * unit.value
            weights[unit.cluster] += weight
        at_best = cls.of(run.at_best) if run.at_best else None
        return cls(totals, weights, run.figures.has_partial_marks, at_best)

    @classmethod
    def mean(cls, benchmarks: Sequence["Clusters"]) -> "Clusters":
        def joined(parts: Iterable[dict[Hashable, float]]) -> dict[Hashable, float]:
            share = 1 / len(benchmarks)
            return {(n, k): v * share for n, part in enumerate(parts) for k, v in part.items()}

        is_sure = not any(each.at_best for each in benchmarks)
        at_best = None if is_sure else cls.mean([b.at_best or b for b in benchmarks])
        totals, weights = (b.totals for b in benchmarks), (b.weights for b in benchmarks)
        is_partial = any(each.has_partial_marks for each in benchmarks)
        return cls(joined(totals), joined(weights), is_partial, at_best)

    def is_ahead_of(self, other: "Clusters") -> bool:
        values = [
            (t - other.totals.get(key, 0)) / self.weights[key] for key, t in self.totals.items()
        ]
        is_partial = self.has_partial_marks or other.has_partial_marks
        return Differences(values, list(self.weights.values()), is_partial).is_a_ahead


def tiers(best_first: Sequence[Clusters]) -> list[int]:
    return ranking.tiers(best_first, Clusters.is_ahead_of)


def in_doubt(best_first: Sequence[Clusters], found: Sequence[int]) -> list[int]:
    """The places of the runs whose unread or cut-off replies could change the tiers `found`."""

    doubted: set[int] = set()
    for tier in set(found):
        leader, *others = (n for n, own in enumerate(found) if own >= tier)
        for other in others:
            # A leader that is ahead can only get further ahead.
            is_ahead = found[other] > tier
            known = doubted | {leader} if is_ahead else doubted
            first, second = (
                replace(best_first[n], at_best=None) if n in known else best_first[n]
                for n in (leader, other)
            )
            sides = other_verdicts(first, second, _lead, int(is_ahead))
            doubted |= {(leader, other)[side] for side in sides}
    return sorted(doubted)


def _lead(first: Clusters, second: Clusters) -> int:
    if sum(first.totals.values()) < sum(second.totals.values()):
        return -second.is_ahead_of(first)
    return int(first.is_ahead_of(second))


def sequential_evidence(first: Iterable[Answer], second: Iterable[Answer]) -> Evidence:
    """From the clusters that both runs have settled whole, in the order of their suite."""
    theirs = {attempt[:2]: attempt for attempt in second if attempt.outcome is not Outcome.MISSING}
    clusters = defaultdict(list)
    for ours in first:
        other = theirs.get(ours[:2])
        if (
            other
            and ours.outcome is not Outcome.MISSING
            and (turn := ours.ordering or other.ordering)
        ):
            clusters[turn.position].append((ours, other, turn))
    leads = []
    for _, members in sorted(clusters.items()):
        if len({ours.id for ours, _, _ in members}) == members[0][2].size:
            weights = {
                a.weightings[SCORE].part: t.weight for a, _, t in members if SCORE in a.weightings
            }
            a = count(ours.as_answer() for ours, _, _ in members).units
            b = count(other.as_answer() for _, other, _ in members).units
            both = zip(a, b, strict=True)
            leads.append(fsum(weights[x.part] * (x.value - y.value) for x, y in both))
    return evidence(leads)

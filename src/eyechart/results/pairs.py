"""The paired test of two runs, on the questions that both have settled."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from math import fsum

from eyechart.errors import EyechartError
from eyechart.results.answers import Answer
from eyechart.results.comparison import Gap
from eyechart.results.doubts import other_verdicts
from eyechart.results.runs import Run
from eyechart.stats import paired, ranking, weighted
from eyechart.stats.paired import Differences
from eyechart.stats.sequential import Evidence, evidence
from eyechart.stats.weighted import Unit
from eyechart.store.figures import SCORE, Scored, count


@dataclass(frozen=True)
class Pair:
    """One question's settled answers, as many in A as in B."""

    a: Sequence[Answer]
    b: Sequence[Answer]

    @property
    def lead(self) -> float:
        return round(sum(x.score - y.score for x, y in zip(self.a, self.b, strict=True)), 12)


def is_same_question(first: Run, second: Run, a: Answer, b: Answer) -> bool:
    """Imported questions may lack their images and have another wording, so their keys must do."""
    ours, theirs = (a.key, b.key) if first.imported or second.imported else (a.sha256, b.sha256)
    return not (ours and theirs) or ours == theirs


def pairs_of(first: Run, second: Run, by_id: bool = True) -> tuple[list[Pair], dict[str, int], int]:
    """The shared questions in whole groups, the others' counts, and the answers with no partner.

    Without `by_id`, no question is taken to be in both.
    """
    a, b = ({str(id): own for id, own in run.questions.items()} for run in (first, second))
    shared = [id for id in a if by_id and id in b]
    left_out = {"only_in_a": len(a) - len(shared), "only_in_b": len(b) - len(shared)}
    left_out |= {"edited": 0, "missing": 0}
    pairs, unpaired = [], 0
    for id in shared:
        ours, theirs = _settled(a[id]), _settled(b[id])
        if not (ours and theirs):
            left_out["missing"] += 1
        elif not all(is_same_question(first, second, ours[0], each) for each in ours + theirs):
            left_out["edited"] += 1
        else:
            # The test swaps A and B, which is sound only if they had the same number of tries.
            epochs = min(len(ours), len(theirs))
            unpaired += abs(len(ours) - len(theirs))
            pairs.append(Pair(ours[:epochs], theirs[:epochs]))
    if (first.imported or second.imported) and left_out["edited"] > len(shared) / 10:
        raise EyechartError(
            f"{first.name} and {second.name} have other keys on {left_out['edited']:,} of the "
            f"{len(shared):,} ids that they share, so their ids don't stand for the same questions."
        )
    groups = [pair.a[0].weightings[SCORE] for pair in pairs]
    present = Counter(each.group for each in groups)
    whole = [
        pair for pair, own in zip(pairs, groups, strict=True) if present[own.group] >= own.size
    ]
    if len(whole) < len(pairs):
        left_out["in_broken_groups"] = len(pairs) - len(whole)
    return whole, left_out, unpaired


def _settled(answers: Sequence[Answer]) -> list[Answer]:
    return sorted((each for each in answers if not each.is_missing), key=lambda each: each.epoch)


def units_of(pairs: Sequence[Pair], figure: str | None) -> tuple[list[Unit], list[Unit]]:
    """A's and B's, in step. A's log says how each question counts."""

    def units(sides: Iterable[Sequence[Answer]]) -> list[Unit]:
        scored = (
            Scored(pair.a[0].id, epoch, answer.score, pair.a[0].weightings, pair.a[0].cluster)
            for pair, side in zip(pairs, sides, strict=True)
            for epoch, answer in enumerate(side)
        )
        return count(scored, figure).units

    return units(pair.a for pair in pairs), units(pair.b for pair in pairs)


def is_mcnemar(units: Sequence[Unit]) -> bool:
    return weighted.is_plain(units) and all(len(unit.results) == 1 for unit in units)


def gap(
    name: str,
    pairs: Sequence[Pair],
    same_answers: bool = False,
    figure: str | None = None,
    alpha: float = paired.ALPHA,
) -> Gap:
    """In `figure`, or else in the mean mark. A gap counts as detected at the level `alpha`."""
    ours, theirs = units_of(pairs, figure)
    both = list(zip(ours, theirs, strict=True))
    found = Clusters.of_units(ours).less(Clusters.of_units(theirs))
    if weighted.is_plain(ours):
        found = replace(found, leads=[round(sum(a.results) - sum(b.results)) for a, b in both])
    if is_mcnemar(ours) and not found.has_partial_marks:
        detectable = paired.mcnemar_detectable(len(ours), sum(map(bool, found.values)), alpha)
    else:
        detectable = paired.detectable(found.error, len(found.values), alpha)
    counted = [pair for pair in pairs if figure is None or figure in pair.a[0].weightings]
    return Gap(
        name=name,
        count=len(counted),
        a=weighted.mean(ours),
        b=weighted.mean(theirs),
        difference=weighted.mean([a._replace(results=[a.value - b.value]) for a, b in both]),
        low=found.interval[0],
        high=found.interval[1],
        a_better=sum(pair.lead > 0 for pair in counted),
        b_better=sum(pair.lead < 0 for pair in counted),
        p=found.p,
        detectable=detectable,
        same_answers=same_answers,
    )


@dataclass(frozen=True)
class Clusters:
    """A score, split among its independent clusters of questions."""

    totals: dict[Hashable, float]
    weights: dict[Hashable, float]
    has_partial_marks: bool
    at_best: "Clusters | None" = None
    """If every reply that was unread or cut off were right."""

    @classmethod
    def of(cls, run: Run) -> "Clusters":
        at_best = cls.of(run.at_best) if run.at_best else None
        return replace(cls.of_units(run.figures.counted.units), at_best=at_best)

    @classmethod
    def of_units(cls, units: Sequence[Unit]) -> "Clusters":
        totals, weights = defaultdict[Hashable, float](float), defaultdict[Hashable, float](float)
        for unit, weight in zip(units, weighted.weights(units), strict=True):
            totals[unit.cluster] += weight * unit.value
            weights[unit.cluster] += weight
        return cls(totals, weights, weighted.has_partial_marks(units))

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

    def less(self, other: "Clusters") -> Differences:
        values = [(self.totals[k] - other.totals.get(k, 0)) / w for k, w in self.weights.items()]
        is_partial = self.has_partial_marks or other.has_partial_marks
        return Differences(values, list(self.weights.values()), is_partial)

    def is_ahead_of(self, other: "Clusters") -> bool:
        return self.less(other).is_a_ahead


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
    theirs = {answer[:2]: answer for answer in second if not answer.is_missing}
    clusters = defaultdict(list)
    for ours in first:
        other = theirs.get(ours[:2])
        if other and not ours.is_missing and (ordering := ours.ordering or other.ordering):
            clusters[ordering.position].append((ours, other, ordering))
    leads = []
    for _, members in sorted(clusters.items()):
        if len({ours.id for ours, _, _ in members}) == members[0][2].size:
            a = [ours.as_answer() for ours, _, _ in members]
            b = [other.as_answer() for _, other, _ in members]
            weights = {
                x.weightings[SCORE].part: o.weight for x, _, o in members if SCORE in x.weightings
            }
            both = zip(count(a).units, count(b).units, strict=True)
            leads.append(fsum(weights[x.part] * (x.value - y.value) for x, y in both))
    return evidence(leads)

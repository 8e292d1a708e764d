"""The paired test of two runs, on the questions that both have settled."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import fsum
from typing import NamedTuple, Self

from eyechart.errors import EyechartError
from eyechart.results.answers import Answer
from eyechart.results.comparison import Gap
from eyechart.results.figures import count_answers
from eyechart.results.runs import Run
from eyechart.stats import paired, weighted
from eyechart.stats.paired import Differences, Evidence
from eyechart.stats.weighted import Unit
from eyechart.store.marks import SCORE, Scored, count


class Pair(NamedTuple):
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
        both = (sorted(side[id], key=lambda answer: answer.epoch) for side in (a, b))
        ours, theirs = ([answer for answer in own if not answer.is_missing] for own in both)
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
    whole = [p for p, own in zip(pairs, groups, strict=True) if present[own.group] >= own.size]
    if len(whole) < len(pairs):
        left_out["in_broken_groups"] = len(pairs) - len(whole)
    return whole, left_out, unpaired


def parts_of(pairs: Sequence[Pair]) -> dict[tuple[str, str], list[Pair]]:
    """The pairs in each ("category", NAME), and those marked on each ("field", NAME)."""
    found = defaultdict(list)
    fields = dict.fromkeys(name for a, b in pairs for answer in (*a, *b) for name in answer.fields)
    for pair in pairs:
        for category in pair.a[0].category_names:
            found["category", category].append(pair)
        for name in fields:
            if all(name in each.fields or not each.fields for each in (*pair.a, *pair.b)):
                found["field", name].append(
                    Pair(*([a.on_field(name) for a in own] for own in pair))
                )
    return dict(found)


def units_of(pairs: Sequence[Pair], figure: str | None) -> tuple[list[Unit], list[Unit]]:
    """A's and B's, in step. A's log says how each question counts."""
    ours, theirs = list[Scored](), list[Scored]()
    for a, b in pairs:
        for side, scored in ((a, ours), (b, theirs)):
            for epoch, answer in enumerate(side):
                scored.append(Scored(a[0].id, epoch, answer.score, a[0].weightings, a[0].cluster))
    return count(ours, figure).units, count(theirs, figure).units


def is_mcnemar(units: Sequence[Unit]) -> bool:
    return weighted.is_plain(units) and all(len(unit.results) == 1 for unit in units)


def gap(name: str, pairs: Sequence[Pair], figure: str | None, alpha: float = paired.ALPHA) -> Gap:
    """In `figure`, or else in the mean mark. A gap counts as detected at the level `alpha`.

    With 0, the slow search for the smallest such gap is left out.
    """
    ours, theirs = units_of(pairs, figure)
    both = list(zip(ours, theirs, strict=True))
    found = Clusters.of_units(ours).less(Clusters.of_units(theirs))
    if weighted.is_plain(ours):
        found = replace(found, leads=[round(sum(a.results) - sum(b.results)) for a, b in both])
    if not alpha:
        detectable = None
    elif is_mcnemar(ours) and not found.has_partial_marks:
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
    def of(cls, *runs: Run) -> Self:
        """Of the mean of these runs' scores."""
        found = cls.of_units(*(run.figures.counted.units for run in runs))
        best = ((run.at_best or run).figures.counted.units for run in runs)
        return replace(found, at_best=cls.of_units(*best)) if any(r.unsure for r in runs) else found

    @classmethod
    def of_units(cls, *benchmarks: Sequence[Unit]) -> Self:
        totals, weights = defaultdict[Hashable, float](float), defaultdict[Hashable, float](float)
        for n, units in enumerate(benchmarks):
            for unit, weight in zip(units, weighted.weights(units), strict=True):
                totals[n, unit.cluster] += weight / len(benchmarks) * unit.value
                weights[n, unit.cluster] += weight / len(benchmarks)
        return cls(totals, weights, any(map(weighted.has_partial_marks, benchmarks)))

    def less(self, other: "Clusters") -> Differences:
        values = [(self.totals[k] - other.totals.get(k, 0)) / w for k, w in self.weights.items()]
        is_partial = self.has_partial_marks or other.has_partial_marks
        return Differences(values, list(self.weights.values()), is_partial)

    def is_ahead_of(self, other: "Clusters") -> bool:
        return self.less(other).is_a_ahead


def tiers(best_first: Mapping[str, Clusters]) -> dict[str, int]:
    found = paired.tiers(list(best_first.values()), Clusters.is_ahead_of)
    return dict(zip(best_first, found, strict=True))


def in_doubt(rows: Mapping[str, Clusters], found: Mapping[str, int]) -> list[str]:
    """The rows whose unread or cut-off replies could change the tiers `found`."""
    doubted = set()
    for tier in set(found.values()):
        leader, *others = (name for name in rows if found[name] >= tier)
        for other in others:
            a, b, is_ahead = rows[leader], rows[other], found[other] > tier
            # A leader that is ahead can only get further ahead.
            if a.at_best and leader not in doubted and not is_ahead and _lead(a.at_best, b):
                doubted.add(leader)
            if b.at_best and other not in doubted and _lead(a, b.at_best) != is_ahead:
                doubted.add(other)
    return [name for name in rows if name in doubted]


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
        a, b, orderings = zip(*members, strict=True)
        if len({answer.id for answer in a}) == orderings[0].size:
            scored = ((x, ordering) for x, _, ordering in members if SCORE in x.weightings)
            weights = {x.weightings[SCORE].part: ordering.weight for x, ordering in scored}
            both = zip(count_answers(a).units, count_answers(b).units, strict=True)
            leads.append(fsum(weights[x.part] * (x.value - y.value) for x, y in both))
    return paired.evidence(leads)

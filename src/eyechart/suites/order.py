"""The seeded random order in which every model of a suite is asked a benchmark."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import accumulate

from inspect_ai.dataset import Sample

from eyechart.hashes import sha256_of
from eyechart.stats import weighted
from eyechart.store.figures import SCORE, Scored, cluster_of, count, weightings_of
from eyechart.store.suite import ORDER, Ordering

_SEED = "eyechart order 1"  # Fixed, so that nobody can try orders until one decides.
# A round asks at least this many more questions, and a fifth as many as all before it.
_ROUND, _GROWTH = 24, 1.2


def in_order(samples: Iterable[Sample]) -> list[list[Sample]]:
    """The clusters of related questions, shuffled. Each sample is given its `Ordering`."""
    clusters: dict[Hashable, list[Sample]] = defaultdict(list)
    of_group: dict[Hashable, Hashable] = {}
    answers = []
    for sample in samples:
        metadata = sample.metadata or {}
        weightings, cluster = weightings_of(metadata), cluster_of(metadata)
        key: Hashable = ("question", sample.id) if cluster is None else ("cluster", cluster)
        if SCORE in weightings and (group := weightings[SCORE].group) is not None:
            key = of_group.setdefault(group, key)
        clusters[key].append(sample)
        answers.append(Scored(sample.id, 1, 0, weightings, repr(key)))
    units = count(answers).units
    heaviest = max(weighted.cluster_totals(units, [1] * len(units)), default=1)
    weights = {u.part: w / heaviest for u, w in zip(units, weighted.weights(units), strict=True)}
    # By a hash, so that adding a question moves no other.
    ordered = [clusters[key] for key in sorted(clusters, key=lambda key: sha256_of([_SEED, key]))]
    for position, members in enumerate(ordered):
        for sample in members:
            weighting = weightings_of(metadata := sample.metadata or {}).get(SCORE)
            weight = weights.get(weighting.part, 0) if weighting else 0
            sample.metadata = metadata | {ORDER: list(Ordering(position, len(members), weight))}
    return ordered


def round_ends(clusters: Sequence[Sequence[Sample]]) -> Iterator[int]:
    """The position of the cluster before which each round of `--until-decided` ends."""
    asked = 0
    for position, reached in enumerate(accumulate(map(len, clusters)), 1):
        if reached >= max(asked + _ROUND, asked * _GROWTH) or position == len(clusters):
            asked = reached
            yield position

"""The seeded random order in which every model of a suite is asked a benchmark."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate

from inspect_ai.dataset import Sample

from eyechart.hashes import sha256_of
from eyechart.stats import weighted
from eyechart.store.figures import SCORE, Scored, cluster_of, count, weightings_of
from eyechart.store.suite import ORDER, Ordering

_SEED = "eyechart order 1"  # Fixed, so that nobody can try orders until one decides.
# A round asks at least this many more questions, and a fifth as many as all before it.
_ROUND, _GROWTH = 24, 1.2


def in_order(
    samples: Iterable[Sample], drawn_as: Mapping[int | str, int | str] | None = None
) -> list[list[Sample]]:
    """The clusters of related questions, shuffled by their ids. Each sample gets its `Ordering`.

    `drawn_as` has the ids that some questions had before, so that an inserted row moves no other.
    """
    samples = list(samples)
    ids = _ids_to_draw([each.id for each in samples if each.id is not None], drawn_as or {})
    clusters: dict[Hashable, list[Sample]] = defaultdict(list)
    of_group: dict[Hashable, Hashable] = {}
    answers = []
    for sample in samples:
        metadata = sample.metadata or {}
        weightings, cluster = weightings_of(metadata), cluster_of(metadata)
        key: Hashable = ("question", ids[sample.id]) if cluster is None else ("cluster", cluster)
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
            ordering = Ordering(position, len(members), weight, ids[sample.id])
            sample.metadata = metadata | {ORDER: list(ordering)}
    return ordered


def _ids_to_draw(
    ids: Sequence[int | str], drawn_as: Mapping[int | str, int | str]
) -> dict[int | str | None, int | str]:
    """A question whose own id is taken gets one of those that nobody uses any more."""
    taken = set(drawn_as.values())
    spare = (id for id in ids if id in drawn_as and id not in taken)
    return {
        id: drawn_as[id] if id in drawn_as else next(spare) if id in taken else id for id in ids
    }


def round_ends(clusters: Sequence[Sequence[Sample]]) -> Iterator[int]:
    """The position of the cluster before which each round of `--until-decided` ends."""
    asked = 0
    for position, reached in enumerate(accumulate(map(len, clusters)), 1):
        if reached >= max(asked + _ROUND, asked * _GROWTH) or position == len(clusters):
            asked = reached
            yield position

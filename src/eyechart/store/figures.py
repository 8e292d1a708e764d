"""How each answer counts in a benchmark's figures. Samples carry this, so no reader needs its code.

A figure is the headline, `score`, or another number that the benchmark's authors report.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, NamedTuple

from eyechart.stats.weighted import Unit

SCORE = "score"


class Weighting(NamedTuple):
    """A question's place in one figure."""

    part: str = ""
    """A figure is a weighted mean of its parts."""
    weight: float = 1
    """Its part's share of the figure."""
    group: str | None = None
    """Questions that count as one, which is right only if all of them are."""
    size: int = 1
    """Of the whole group."""


Weightings = Mapping[str, Weighting]
PLAIN: Weightings = {SCORE: Weighting()}


def weightings_of(metadata: Mapping[str, Any]) -> Weightings:
    """A sample's, by figure."""
    stored = metadata.get("counts_as")
    return {name: Weighting(**each) for name, each in stored.items()} if stored else PLAIN


def as_metadata(weightings: Weightings) -> dict[str, Any]:
    defaults = Weighting._field_defaults
    return {
        name: {key: value for key, value in weighting._asdict().items() if value != defaults[key]}
        for name, weighting in weightings.items()
    }


def cluster_of(metadata: Mapping[str, Any]) -> int | str | None:
    cluster: int | str | None = metadata.get("cluster", metadata.get("group"))
    return cluster


class Scored(NamedTuple):
    """As much of an answer as a figure needs."""

    id: Hashable
    epoch: int
    value: float
    weightings: Weightings = PLAIN
    cluster: int | str | None = None


class Counted(NamedTuple):
    units: list[Unit]
    broken: int
    """Groups that are left out, since only some of their questions were asked."""


def count(answers: Iterable[Scored], figure: str | None = SCORE) -> Counted:
    """The units of `figure`. With None, each question counts alone and alike: the accuracy."""
    members: dict[Hashable, list[Scored]] = defaultdict(list)
    weightings = {}
    for answer in answers:
        if weighting := (answer.weightings.get(figure) if figure else PLAIN[SCORE]):
            key: Hashable = (
                ("question", answer.id) if weighting.group is None else ("group", weighting.group)
            )
            members[key].append(answer)
            weightings[key] = weighting
    units = []
    for key, own in members.items():
        weighting, by_epoch = weightings[key], defaultdict(list)
        for answer in own:
            by_epoch[answer.epoch].append(answer.value)
        if results := [
            math.prod(each) for each in by_epoch.values() if len(each) >= weighting.size
        ]:
            cluster = key if own[0].cluster is None else own[0].cluster
            units.append(Unit(results, cluster, weighting.part, weighting.weight))
    return Counted(units, len(members) - len(units))

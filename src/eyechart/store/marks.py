"""What a log records of a question: its mark, its outcome, and how it counts in a figure.

A figure is the headline, `score`, or another number that the benchmark's authors report. Samples
say how they count in each, so that no reader needs the benchmark's code.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from enum import StrEnum
from typing import Any, Literal, NamedTuple

from inspect_ai.log import EvalLog, EvalSample, EvalSampleSummary
from inspect_ai.scorer import Score

from eyechart.stats.weighted import Unit
from eyechart.store.description import SHORT_NAMES

SCORE = "score"
ORDER = "eyechart_order"
"""The sample metadata with a question's `Ordering`."""
FIELDS = "fields"
"""The score metadata with the marks of an answer's named parts, each from 0 to 1."""
FAULTS = "faults"
"""The score metadata that says, for each of those parts that lost marks, in what way."""
NO_JSON = "the reply holds no JSON object"
LABELS = "labels"
"""The score metadata with the texts of the right option and of the one that was chosen."""
POINTED = "pointed"
"""The score metadata with a reply's `Pointed`."""
_GRADES = {"C": 1, "P": 0.5}
"""Inspect's letters, which a person who edits a score may give."""


class Outcome(StrEnum):
    CORRECT = "correct"
    PARTIAL = "partial"
    """A mark between 0 and 1."""
    WRONG = "wrong"
    NO_ANSWER = "no_answer"
    """The model's own doing: an empty reply or a refusal."""
    MISSING = "missing"
    """Not the model's doing: the API, the judge or the image failed. `complete` tries again."""


def mark_of(score: Score | None) -> float:
    """From 0 to 1."""
    value = score and (_GRADES.get(score.value) if isinstance(score.value, str) else score.value)
    return float(value) if isinstance(value, int | float) and 0 <= value <= 1 else 0


def outcome_for(mark: float) -> Outcome:
    return Outcome.CORRECT if mark == 1 else Outcome.PARTIAL if mark else Outcome.WRONG


def outcome_of(score: Score | None) -> Outcome:
    """The value outranks the metadata, since people can edit scores."""
    if score is None:
        return Outcome.MISSING
    mark, recorded = mark_of(score), (score.metadata or {}).get("outcome")
    is_unmarked = not mark and recorded in (Outcome.NO_ANSWER, Outcome.MISSING)
    return Outcome(str(recorded)) if is_unmarked else outcome_for(mark)


def count_outcomes(outcomes: Iterable[Outcome]) -> dict[Outcome, int]:
    """In order. `PARTIAL` is there only if some mark is, since most benchmarks have none."""
    counts = Counter(outcomes)
    return {each: counts[each] for each in Outcome if counts[each] or each is not Outcome.PARTIAL}


def score_of(log: EvalLog, sample: EvalSample | EvalSampleSummary) -> Score | None:
    """The score that the run's own scorer gave `sample`; None if it never got that far."""
    if sample.error or not log.eval.scorers:
        return None
    return (sample.scores or {}).get(log.eval.scorers[0].name)


def questions_asked(log: EvalLog) -> int:
    """The denominator: every question that the run set out to ask, in every epoch."""
    return len(log.eval.dataset.sample_ids or []) * (log.eval.config.epochs or 1)


def metrics_of(log: EvalLog) -> dict[str, float]:
    """The run's metrics by name. Inspect stores means and counts as separate entries."""
    scores = log.results.scores if log.results else []
    own = [score for score in scores if score.name == scores[0].name]
    return {name: m.value for score in reversed(own) for name, m in score.metrics.items()}


def is_complete(log: EvalLog) -> bool:
    """Whether every question has an outcome other than missing."""
    metrics = metrics_of(log)
    settled = sum(metrics.get(outcome, 0) for outcome in Outcome if outcome != Outcome.MISSING)
    if "words" in metrics and "fouls" in metrics:  # Draw & Guess counts missing calls, not words.
        settled = 0 if metrics["missing"] else metrics["words"]
    return log.status == "success" and settled == questions_asked(log)


def categories_of(metadata: Mapping[str, Any]) -> list[str]:
    """A sample's categories as they are shown. They are listed only if `category` won't do."""
    category = metadata.get("category")
    return metadata.get("categories") or ([SHORT_NAMES.get(category, category)] if category else [])


def target_text(target: str | list[str]) -> str:
    """A question's answer, or all that it accepts."""
    return target if isinstance(target, str) else " | ".join(target)


class Ordering(NamedTuple):
    """A question's place in the seeded order in which a suite asks its benchmark."""

    position: int
    """Of its cluster."""
    size: int
    """The questions in that cluster."""
    weight: float
    """Of its unit in the score, where the heaviest cluster weighs 1."""
    drawn_as: int | str | None = None
    """The id that gave it this position. In an older log it was its own."""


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
    epochs: Literal["mean", "any", "all"] = "mean"
    """Whether it takes the mean of a question's epochs, their best or their worst."""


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


def figure_names(answers: Iterable[Scored]) -> dict[str, str]:
    """As each is shown: "pass@k" is "pass@5" after five epochs, and after one it is no figure."""
    epochs, kinds = set(), dict[str, str]()
    for answer in answers:
        epochs.add(answer.epoch)
        kinds |= {name: each.epochs for name, each in answer.weightings.items()}
    return {
        name: name if kind == "mean" else f"{name.removesuffix('k')}{len(epochs)}"
        for name, kind in kinds.items()
        if kind == "mean" or len(epochs) > 1
    }


def count(answers: Iterable[Scored], figure: str | None = SCORE) -> Counted:
    """The units of `figure`. With None, each question counts alone and alike: the accuracy."""
    members: dict[Hashable, list[Scored]] = defaultdict(list)
    weightings: dict[Hashable, Weighting] = {}
    for answer in answers:
        if weighting := (answer.weightings.get(figure) if figure else PLAIN[SCORE]):
            key = ("question", answer.id) if weighting.group is None else ("group", weighting.group)
            members[key].append(answer)
            weightings[key] = weighting
    units = []
    for name, own in members.items():
        weighting, by_epoch = weightings[name], defaultdict(list)
        for answer in own:
            by_epoch[answer.epoch].append(answer.value)
        results = [math.prod(each) for each in by_epoch.values() if len(each) >= weighting.size]
        if results and weighting.epochs != "mean":
            results = [max(results) if weighting.epochs == "any" else min(results)]
        if results:
            cluster = name if own[0].cluster is None else own[0].cluster
            units.append(Unit(results, cluster, weighting.part, weighting.weight))
    return Counted(units, len(members) - len(units))

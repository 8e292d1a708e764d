"""The numbers shown beside accuracy."""

import math
from collections import defaultdict
from statistics import fmean

from inspect_ai.scorer import Metric, SampleScore, accuracy, metric, value_to_float

from eyechart.calls.display import without_markup
from eyechart.capabilities import SHORT_NAMES
from eyechart.stats import weighted
from eyechart.store.figures import SCORE, Scored, cluster_of, count, weightings_of
from eyechart.store.outcomes import (
    FIELDS,
    Outcome,
    categories_of,
    count_outcomes,
    mark_of,
    outcome_of,
)

_RESERVED = {"accuracy", "stderr", "incomplete", "cut_off", "fitted", "zooms", *Outcome}
_RESERVED |= {"score_stderr", "authors_score", "broken_groups", "judged", "mean_mark"}


def _answers(scores: list[SampleScore]) -> list[Scored]:
    to_float, answers = value_to_float(), []
    for position, sample in enumerate(scores):
        metadata, notes = sample.sample_metadata or {}, sample.score.metadata or {}
        id = position if sample.sample_id is None else sample.sample_id
        # Without groups, the epochs need only be told apart.
        epoch, value = notes.get("epoch", position), to_float(sample.score.value)
        answers.append(Scored(id, epoch, value, weightings_of(metadata), cluster_of(metadata)))
    return answers


@metric
def error() -> Metric:
    """`stderr`, of the accuracy. It equals Inspect's own, unless questions come in clusters."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        units = count(_answers(scores), None).units
        return {"stderr": weighted.standard_error(units) if units else 0}

    return compute


def _accuracy(answers: list[Scored]) -> dict[str, float]:
    units = count((a._replace(value=a.value == 1) for a in answers), None).units
    return {"accuracy": weighted.mean(units), "stderr": weighted.standard_error(units)}


@metric
def reduced_marks() -> Metric:
    """`accuracy` if every question's mark is whole once its epochs are reduced; else `mean_mark`.

    A reduced 0.5 may be one right answer in two epochs or two half marks, so it has no accuracy.
    """

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        answers = _answers(scores)
        if all(answer.value in (0, 1) for answer in answers):
            return _accuracy(answers) if answers else {}
        return {"mean_mark": fmean(answer.value for answer in answers)}

    return compute


@metric(scores="unreduced")
def wholly_right() -> Metric:
    """`accuracy` in all epochs, where `reduced_marks` gives none for their mean."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        answers = _answers(scores)
        is_whole = all(unit.value in (0, 1) for unit in count(answers, None).units)
        return {} if is_whole else _accuracy(answers)

    return compute


@metric(scores="unreduced")
def field_means() -> Metric:
    """Each field's mean mark. An answer that has no fields gives its own mark to all of them."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        given = [((s.score.metadata or {}).get(FIELDS), mark_of(s.score)) for s in scores]
        marks = defaultdict(list)
        for fields, _ in given:
            for name, mark in (fields or {}).items():
                marks[name].append(mark)
        others = [mark for fields, mark in given if not fields]
        return {f"field {without_markup(name)}": fmean(marks[name] + others) for name in marks}

    return compute


@metric(scores="unreduced")
def headline() -> Metric:
    """`score`, which is the authors' headline, and the benchmark's other figures."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        answers = _answers(scores)
        names = dict.fromkeys([SCORE, *(name for answer in answers for name in answer.weightings)])
        counted = {name: count(answers, name) for name in names}
        figures = {name: weighted.mean(c.units) for name, c in counted.items() if c.units}
        units, broken = counted[SCORE]
        notes = [sample.score.metadata or {} for sample in scores]
        is_partial = any(0 < answer.value < 1 for answer in answers)
        if units and (is_partial or any("epoch" in note for note in notes)):
            figures["score_stderr"] = weighted.standard_error(units)
        if units and any("authors_correct" in note for note in notes):
            marks = (note.get("authors_correct", False) for note in notes)
            theirs = (a._replace(value=mark) for a, mark in zip(answers, marks, strict=True))
            figures["authors_score"] = weighted.mean(count(theirs).units)
        # With no whole group there is no score.
        return {SCORE: math.nan} | figures | ({"broken_groups": broken} if broken else {})

    return compute


@metric(scores="unreduced")
def judged() -> Metric:
    """The replies that went to the judge because no rule could read them."""

    def compute(scores: list[SampleScore]) -> dict[str, int]:
        return {"judged": sum("unread" in (sample.score.metadata or {}) for sample in scores)}

    return compute


@metric
def categories() -> Metric:
    """The mean mark in each category that has questions, the paper's capabilities first."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        to_float = value_to_float()
        values: dict[str, list[float]] = defaultdict(list, {n: [] for n in SHORT_NAMES.values()})
        for sample in scores:
            for category in categories_of(sample.sample_metadata or {}):
                values[category].append(to_float(sample.score.value))
        means: dict[str, float] = {}
        taken = _RESERVED.union(*(weightings_of(sample.sample_metadata or {}) for sample in scores))
        for category, group in values.items():
            name = without_markup(category)
            while name in taken or name in means:
                name = f"category {name}"
            if group:
                means[name] = fmean(group)
        return means

    return compute


@metric(scores="unreduced")
def outcomes() -> Metric:
    """In all epochs: how many ended each way, hit the token limit or had an image fitted."""

    def compute(scores: list[SampleScore]) -> dict[str, int]:
        counts = count_outcomes(outcome_of(sample.score) for sample in scores)
        notes = [sample.score.metadata or {} for sample in scores]
        return {outcome.value: count for outcome, count in counts.items()} | {
            flag: sum(bool(note.get(flag)) for note in notes) for flag in ("cut_off", "fitted")
        }

    return compute


@metric(scores="unreduced")
def zooms() -> Metric:
    """Crops for each question that was answered. Present only in a run with `zoom`."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        notes = [sample.score.metadata or {} for sample in scores]
        counts = [note["zooms"] for note in notes if "zooms" in note]
        return {"zooms": fmean(counts)} if counts else {}

    return compute


@metric
def incomplete() -> Metric:
    """Present only if something is missing. The viewer's header has room for means, not counts."""

    def compute(scores: list[SampleScore]) -> dict[str, int]:
        lacking = count_outcomes(outcome_of(sample.score) for sample in scores)[Outcome.MISSING]
        return {"incomplete": 1} if lacking else {}

    return compute


def question_metrics() -> list[Metric]:
    return [accuracy(), error(), incomplete(), categories(), headline(), outcomes(), zooms()]


def mark_metrics() -> list[Metric]:
    """For a scorer whose marks may be partial."""
    reduced = [reduced_marks(), incomplete(), categories()]
    return [*reduced, wholly_right(), headline(), field_means(), outcomes(), zooms()]

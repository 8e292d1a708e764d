"""The figures in a log's header, which Inspect prints and its viewer shows."""

import math
from collections import defaultdict
from collections.abc import Callable
from statistics import fmean
from typing import Any, Literal

from inspect_ai.scorer import Metric, SampleScore, accuracy, metric, stderr

from eyechart.calls.display import without_markup
from eyechart.capabilities import SHORT_NAMES
from eyechart.stats import weighted
from eyechart.store import outcomes as counting
from eyechart.store.figures import SCORE, Scored, cluster_of, count, weightings_of
from eyechart.store.outcomes import FIELDS, Outcome, categories_of, mark_of, outcome_of

_RESERVED = {"accuracy", "stderr", "incomplete", "cut_off", "fitted", "zooms", *Outcome}
_RESERVED |= {"score_stderr", "authors_score", "broken_groups", "judged", "mean_mark"}


def _metric(scores: Literal["auto", "unreduced"]) -> Callable[[Any], Callable[[], Metric]]:
    """Registers a metric that has no arguments. An unreduced one gets a score for each epoch."""
    return lambda compute: metric(compute.__name__, scores=scores)(lambda: compute)


def _notes(scores: list[SampleScore]) -> list[dict[str, Any]]:
    return [sample.score.metadata or {} for sample in scores]


def _answers(scores: list[SampleScore]) -> list[Scored]:
    answers = []
    for position, sample in enumerate(scores):
        metadata, notes = sample.sample_metadata or {}, sample.score.metadata or {}
        id = position if sample.sample_id is None else sample.sample_id
        # Without groups, the epochs need only be told apart.
        epoch, mark = notes.get("epoch", position), mark_of(sample.score)
        answers.append(Scored(id, epoch, mark, weightings_of(metadata), cluster_of(metadata)))
    return answers


def _accuracy(answers: list[Scored]) -> dict[str, float]:
    units = count((a._replace(value=a.value == 1) for a in answers), None).units
    return {"accuracy": weighted.mean(units), "stderr": weighted.standard_error(units)}


@_metric("auto")
def error(scores: list[SampleScore]) -> dict[str, float]:
    """`stderr`, of the accuracy. It equals Inspect's own, unless questions come in clusters."""
    units = count(_answers(scores), None).units
    return {"stderr": weighted.standard_error(units) if units else 0}


@_metric("auto")
def reduced_marks(scores: list[SampleScore]) -> dict[str, float]:
    """`accuracy` if every question's mark is whole once its epochs are reduced; else `mean_mark`.

    A reduced 0.5 may be one right answer in two epochs or two half marks, so it has no accuracy.
    """
    answers = _answers(scores)
    if all(answer.value in (0, 1) for answer in answers):
        return _accuracy(answers) if answers else {}
    return {"mean_mark": fmean(answer.value for answer in answers)}


@_metric("unreduced")
def wholly_right(scores: list[SampleScore]) -> dict[str, float]:
    """`accuracy` in all epochs, where `reduced_marks` gives none for their mean."""
    answers = _answers(scores)
    is_whole = all(unit.value in (0, 1) for unit in count(answers, None).units)
    return {} if is_whole else _accuracy(answers)


@_metric("unreduced")
def headline(scores: list[SampleScore]) -> dict[str, float]:
    """`score`, which is the authors' headline, and the benchmark's other figures."""
    answers, notes = _answers(scores), _notes(scores)
    names = dict.fromkeys([SCORE, *(name for answer in answers for name in answer.weightings)])
    counted = {name: count(answers, name) for name in names}
    figures = {name: weighted.mean(c.units) for name, c in counted.items() if c.units}
    units, broken = counted[SCORE]
    is_partial = any(0 < answer.value < 1 for answer in answers)
    if units and (is_partial or any("epoch" in note for note in notes)):
        figures["score_stderr"] = weighted.standard_error(units)
    if units and any("authors_correct" in note for note in notes):
        marks = (note.get("authors_correct", False) for note in notes)
        theirs = (a._replace(value=mark) for a, mark in zip(answers, marks, strict=True))
        figures["authors_score"] = weighted.mean(count(theirs).units)
    # With no whole group there is no score.
    return {SCORE: math.nan} | figures | ({"broken_groups": broken} if broken else {})


@_metric("auto")
def categories(scores: list[SampleScore]) -> dict[str, float]:
    """The mean mark in each category that has questions, the paper's capabilities first."""
    marks: dict[str, list[float]] = defaultdict(list, {n: [] for n in SHORT_NAMES.values()})
    for sample in scores:
        for category in categories_of(sample.sample_metadata or {}):
            marks[category].append(mark_of(sample.score))
    means: dict[str, float] = {}
    taken = _RESERVED.union(*(weightings_of(sample.sample_metadata or {}) for sample in scores))
    for category in filter(marks.get, marks):
        name = without_markup(category)
        while name in taken or name in means:
            name = f"category {name}"
        means[name] = fmean(marks[category])
    return means


@_metric("unreduced")
def field_means(scores: list[SampleScore]) -> dict[str, float]:
    """Each field's mean mark. An answer that has no fields gives its own mark to all of them."""
    marks, others = defaultdict(list), []
    for sample, notes in zip(scores, _notes(scores), strict=True):
        for name, mark in notes.get(FIELDS, {}).items():
            marks[name].append(mark)
        if FIELDS not in notes:
            others.append(mark_of(sample.score))
    return {f"field {without_markup(name)}": fmean(marks[name] + others) for name in marks}


@_metric("unreduced")
def outcomes(scores: list[SampleScore]) -> dict[str, float]:
    """In all epochs: how many ended each way, hit the token limit or had an image fitted."""
    counts = counting.count_outcomes(outcome_of(sample.score) for sample in scores)
    return {outcome.value: count for outcome, count in counts.items()} | {
        flag: sum(bool(note.get(flag)) for note in _notes(scores)) for flag in ("cut_off", "fitted")
    }


@_metric("unreduced")
def judged(scores: list[SampleScore]) -> dict[str, float]:
    """The replies that went to the judge because no rule could read them."""
    return {"judged": sum("unread" in note for note in _notes(scores))}


@_metric("unreduced")
def zooms(scores: list[SampleScore]) -> dict[str, float]:
    """Crops for each question that was answered. Present only in a run with `zoom`."""
    counts = [note["zooms"] for note in _notes(scores) if "zooms" in note]
    return {"zooms": fmean(counts)} if counts else {}


@_metric("auto")
def incomplete(scores: list[SampleScore]) -> dict[str, float]:
    """Present only if something is missing. The viewer's header has room for means, not counts."""
    return {"incomplete": 1} if Outcome.MISSING in (outcome_of(s.score) for s in scores) else {}


@_metric("unreduced")
def any_missing(scores: list[SampleScore]) -> dict[str, float]:
    """The same beside `score`: the header shows only metrics of the headline's kind."""
    return {"incomplete": 1} if Outcome.MISSING in (outcome_of(s.score) for s in scores) else {}


@_metric("unreduced")
def family_thresholds(scores: list[SampleScore]) -> dict[str, float]:
    """The eye chart's, each in its own unit; or NaN, and a flag such as `count_at_chance`."""
    from eyechart.generated.thresholds import LevelAnswer, thresholds  # It loads NumPy.

    answers = (LevelAnswer.of(s.sample_id, s.sample_metadata or {}, s.score) for s in scores)
    found = thresholds(answers)
    values = {name: result.value or math.nan for name, result in found.items()}
    return values | {f"{name}_{r.status}": 1 for name, r in found.items() if not r.value}


# For scorers whose marks are 0 or 1, for those whose marks may be partial, and for the eye chart.
WHOLE_MARKS = [accuracy(), error(), incomplete(), categories(), headline(), outcomes(), zooms()]
_IN_ALL_EPOCHS = [any_missing(), wholly_right(), headline(), field_means(), outcomes(), zooms()]
PARTIAL_MARKS = [reduced_marks(), categories(), *_IN_ALL_EPOCHS]
THRESHOLDS = [accuracy(), stderr(), incomplete(), family_thresholds(), outcomes()]

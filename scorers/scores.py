"""Scores that carry their outcome, and the metrics over them that a log's header holds."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any, Literal, ParamSpec

from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, accuracy, metric, scorer, stderr
from inspect_ai.solver import TaskState
from inspect_ai.util import registry_info

from eyechart.calls.display import without_markup
from eyechart.calls.faults import remedy
from eyechart.calls.replies import is_cut_off, is_refusal, reply_text, why_no_text
from eyechart.datasets.choices import Choices
from eyechart.inspect_internals import outside_any_package
from eyechart.rules.authors import AUTHORS_RULES, Reply
from eyechart.solvers.ask import FITTED, MISSING, SPENT
from eyechart.solvers.zoom import ZOOMS
from eyechart.stats import weighted
from eyechart.store import marks
from eyechart.store.description import SHORT_NAMES
from eyechart.store.marks import FIELDS, SCORE, Outcome, Scored, count, mark_of, outcome_of

P = ParamSpec("P")
MarkValue = float | Mapping[str, float]
"""From 0 to 1, or such a number for each of an answer's fields."""
INCOMPLETE = "Missing, so the run is incomplete. `eyechart complete LOG` tries again."
NEEDS_A_CHANGE = "Missing, so the run is incomplete. It will fail again until this is changed:"
UNREADABLE = "invalid_response_format"
OVERLAYS = "\n\nThe target is green, and the answer pink.\n\n"
"""In an explanation, pictures follow this."""
_RESERVED = {"accuracy", "stderr", "incomplete", "cut_off", "fitted", "zooms", *Outcome}
_RESERVED |= {"score_stderr", "authors_score", "broken_groups", "judged", "mean_mark"}


def rescorable(
    metrics: Sequence[Metric], name: str | None = None
) -> Callable[[Callable[P, Scorer]], Callable[P, Scorer]]:
    """Like `@scorer`, and also registered without the "eyechart/" prefix.

    A log names its scorer without the prefix, and bare `inspect score LOG` looks up just that.
    """

    def register(factory: Callable[P, Scorer]) -> Callable[P, Scorer]:
        scorer(metrics, name)(outside_any_package(factory))
        return scorer(metrics, name)(factory)

    return register


def scorer_name(scorer: Scorer) -> str:
    return registry_info(scorer).name.rpartition("/")[2]


def scored(
    state: TaskState, mark: MarkValue | Outcome, answer: str, explanation: str, **metadata: Any
) -> Score:
    if isinstance(mark, Mapping):
        metadata[FIELDS], mark = dict(mark), fmean(mark.values())
    outcome = mark if isinstance(mark, Outcome) else marks.outcome_for(mark)
    is_right = outcome is Outcome.CORRECT
    if fitted := state.metadata.get(FITTED):
        explanation += f"\n\nChanged before sending: {'; '.join(fitted)}."
        metadata[FITTED] = True
    if ZOOMS in state.store and not state.store.get(MISSING):
        metadata["zooms"] = state.store.get(ZOOMS)
    metadata |= state.store.get(SPENT, {})
    if "counts_as" in state.metadata:  # A metric isn't told, and must pair a group's answers.
        metadata["epoch"] = state.epoch
    if rule := state.metadata.get("authors_rule"):
        options = Choices.of(state.metadata).by_letter if "options" in state.metadata else {}
        reply = Reply(reply_text(state.output), list(state.target), options, is_right, answer)
        has_reply = not (outcome is Outcome.MISSING or state.output.empty)
        theirs = float(has_reply and AUTHORS_RULES[rule](reply))
        metadata |= {"authors_score": theirs, "authors_correct": theirs == 1}
    return Score(
        value=mark if outcome is Outcome.PARTIAL else int(is_right),
        answer=answer,
        explanation=explanation,
        reason=metadata.pop("reason", None),
        metadata={"outcome": outcome.value, "cut_off": is_cut_off(state.output), **metadata},
    )


def missing(
    state: TaskState, cause: str, reason: str = "scoring_failed", answer: str = ""
) -> Score:
    explanation = f"{NEEDS_A_CHANGE if remedy(cause) else INCOMPLETE}\n\n{verbatim(cause)}"
    return scored(state, Outcome.MISSING, answer, explanation, reason=reason, cause=cause)


def unasked(state: TaskState) -> Score | None:
    """The score of a question that got no reply; None if it got one."""
    if (cause := state.store.get(MISSING)) or state.output.empty:
        return missing(state, cause or "a sample limit was reached before the reply")
    return None


def unanswered(state: TaskState) -> Score | None:
    """The score of a question that has no text to grade; None if it has some."""
    if lacking := unasked(state):
        return lacking
    if why := why_no_text(state.output):
        reason = "refusal" if is_refusal(state.output) else "no_response"
        return scored(state, Outcome.NO_ANSWER, "", f"No answer: {why}.", reason=reason, why=why)
    return None


def verbatim(text: str) -> str:
    """`text` for an explanation, which the viewer renders as Markdown."""
    if not re.search(r"[`*_<>\[\]$#|\\~&]|://|^\W", text, re.MULTILINE):
        return text
    return f"{_fence(text, 3)}text\n{text}\n{_fence(text, 3)}"


def in_table(text: str) -> str:
    """`text` for one line or one table cell of an explanation."""
    line = " ".join(text.split())
    if re.fullmatch(r"[^\W_](?:[^\W_]|[ ,'/:-])*", line) and "//" not in line:
        return line
    return f"{_fence(line, 1)} {line} {_fence(line, 1)}".replace("|", "\\|")


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall(r"`+", text))])


def _metric(scores: Literal["auto", "unreduced"], name: str = "") -> Callable[..., Any]:
    """Registers a metric that has no arguments. An unreduced one gets a score for each epoch."""
    return lambda compute: metric(name or compute.__name__, scores=scores)(lambda: compute)


def _notes(scores: list[SampleScore]) -> list[dict[str, Any]]:
    return [sample.score.metadata or {} for sample in scores]


def _answers(scores: list[SampleScore]) -> list[Scored]:
    answers = []
    for position, sample in enumerate(scores):
        metadata, notes = sample.sample_metadata or {}, sample.score.metadata or {}
        id = position if sample.sample_id is None else sample.sample_id
        # Without groups, the epochs need only be told apart.
        epoch, mark = notes.get("epoch", position), mark_of(sample.score)
        weightings, cluster = marks.weightings_of(metadata), marks.cluster_of(metadata)
        answers.append(Scored(id, epoch, mark, weightings, cluster))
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
    names = {SCORE: SCORE} | marks.figure_names(answers)
    counted = {shown: count(answers, name) for name, shown in names.items()}
    figures = {name: weighted.mean(c.units) for name, c in counted.items() if c.units}
    units, broken = counted[SCORE]
    is_partial = any(0 < answer.value < 1 for answer in answers)
    if units and (is_partial or any("epoch" in note for note in notes)):
        figures["score_stderr"] = weighted.standard_error(units)
    if units and any("authors_correct" in note for note in notes):
        values = (note.get("authors_score", note.get("authors_correct", 0)) for note in notes)
        theirs = (a._replace(value=mark) for a, mark in zip(answers, values, strict=True))
        figures["authors_score"] = weighted.mean(count(theirs).units)
    # With no whole group there is no score.
    return {SCORE: math.nan} | figures | ({"broken_groups": broken} if broken else {})


@_metric("auto")
def categories(scores: list[SampleScore]) -> dict[str, float]:
    """The mean mark in each category that has questions, the paper's capabilities first."""
    values: dict[str, list[float]] = defaultdict(list, {n: [] for n in SHORT_NAMES.values()})
    for sample in scores:
        for category in marks.categories_of(sample.sample_metadata or {}):
            values[category].append(mark_of(sample.score))
    means: dict[str, float] = {}
    taken = _RESERVED.union(*(marks.weightings_of(s.sample_metadata or {}) for s in scores))
    for category in filter(values.get, values):
        name = without_markup(category)
        while name in taken or name in means:
            name = f"category {name}"
        means[name] = fmean(values[category])
    return means


@_metric("unreduced")
def field_means(scores: list[SampleScore]) -> dict[str, float]:
    """Each field's mean mark. An answer that has no fields gives its own mark to all of them."""
    values, others = defaultdict(list), []
    for sample, notes in zip(scores, _notes(scores), strict=True):
        for name, mark in notes.get(FIELDS, {}).items():
            values[name].append(mark)
        if FIELDS not in notes:
            others.append(mark_of(sample.score))
    return {f"field {without_markup(name)}": fmean(values[name] + others) for name in values}


@_metric("unreduced")
def outcomes(scores: list[SampleScore]) -> dict[str, float]:
    """In all epochs: how many ended each way, hit the token limit or had an image fitted."""
    counts = marks.count_outcomes(outcome_of(sample.score) for sample in scores)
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


def _incomplete(scores: list[SampleScore]) -> dict[str, float]:
    """Present only if something is missing. The viewer's header has room for means, not counts."""
    return {"incomplete": 1} if Outcome.MISSING in (outcome_of(s.score) for s in scores) else {}


# The header shows only metrics of the headline's kind, and `score` is unreduced.
incomplete = _metric("auto", "incomplete")(_incomplete)
any_missing = _metric("unreduced", "any_missing")(_incomplete)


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

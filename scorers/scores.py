"""Scores that carry their outcome, and scorers that `inspect score` can find."""

import re
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any, ParamSpec

from inspect_ai.scorer import Metric, Score, Scorer, scorer
from inspect_ai.solver import TaskState
from inspect_ai.util import registry_info

from eyechart.calls.faults import remedy
from eyechart.calls.replies import is_cut_off, is_refusal, reply_text, why_no_text
from eyechart.datasets.choices import Choices
from eyechart.inspect_internals import outside_any_package
from eyechart.rules.authors import AUTHORS_RULES, Reply
from eyechart.solvers.ask import FITTED, MISSING, SPENT
from eyechart.solvers.zoom import ZOOMS
from eyechart.store.outcomes import FIELDS, Outcome, outcome_for

P = ParamSpec("P")
MarkValue = float | Mapping[str, float]
"""From 0 to 1, or such a number for each of an answer's fields."""
INCOMPLETE = "Missing, so the run is incomplete. `eyechart complete LOG` tries again."
NEEDS_A_CHANGE = "Missing, so the run is incomplete. It will fail again until this is changed:"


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
    outcome = mark if isinstance(mark, Outcome) else outcome_for(mark)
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
        reply = Reply(reply_text(state.output), state.target[0], options, is_right)
        has_reply = not (outcome is Outcome.MISSING or state.output.empty)
        metadata["authors_correct"] = has_reply and AUTHORS_RULES[rule](reply)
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

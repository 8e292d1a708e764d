"""Scoring open answers with no judge: by our rule, or by a benchmark's own."""

from typing import TYPE_CHECKING

from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Score, Scorer, Target, value_to_float
from inspect_ai.solver import TaskState

from eyechart.calls.replies import is_cut_off, reply_text
from eyechart.errors import brief
from eyechart.scorers.metrics import question_metrics
from eyechart.scorers.scores import missing, question_of, rescorable, scored, unanswered, verbatim
from eyechart.store.outcomes import Outcome

if TYPE_CHECKING:
    from eyechart.rules.rules import Rule


@rescorable(question_metrics())
def rule_match() -> Scorer:
    """Compare the response's final answer with the reference, by rule."""

    async def score(state: TaskState, target: Target) -> Score:
        return unanswered(state) or marked_by_rule(state, target) or unread(state)

    return score


def rule_of(state: TaskState) -> "Rule":
    from eyechart.rules.rules import RULES  # Compiling its patterns takes a moment.

    # Another dataset's samples may have a field of this name.
    return RULES[state.metadata.get("rule", "") if "question_sha256" in state.metadata else ""]


def marked_by_rule(state: TaskState, target: Target) -> Score | None:
    """None if the question's rule can't tell whether the reply is right."""
    rule, output = rule_of(state), state.output
    match = rule.told(question_of(state), list(target), reply_text(output), is_cut_off(output))
    if match is None:
        return None
    return scored(
        state,
        Outcome.CORRECT if match.correct else Outcome.WRONG,
        match.answer,
        f"{'Matches' if match.correct else 'Does not match'} the reference ({match.rule}). "
        "Scored by rule, with no judge.",
        rule_version=rule.version,
    )


def unread(state: TaskState) -> Score:
    explanation = "No answer: the rule can't tell whether the reply is right. A judge could."
    reason, version = "invalid_response_format", rule_of(state).version
    return scored(state, Outcome.NO_ANSWER, "", explanation, reason=reason, rule_version=version)


@rescorable(question_metrics())
def own_rule(rule: Scorer) -> Scorer:
    """Any Inspect scorer, which sees only replies that have text, and none of their reasoning."""
    to_float = value_to_float()

    async def score(state: TaskState, target: Target) -> Score:
        if settled := unanswered(state):
            return settled
        output = state.output
        state.output = ModelOutput.from_content(output.model, reply_text(output))
        try:
            given = await rule(state, target)
            # Inspect would make 0 of a list or a mapping.
            is_single = given and isinstance(given.value, str | int | float)
            value = to_float(given.value) if given and is_single else None
            cause = f"the scorer gave {given and given.value!r}, which is neither right nor wrong"
        except Exception as error:  # Raising would take the question out of the denominator.
            given, value, cause = None, None, brief(f"the scorer failed: {error!r}")
        state.output = output
        if given is None or value not in (0, 1):
            return missing(state, cause, "scoring_failed")
        outcome = Outcome.CORRECT if value else Outcome.WRONG
        return scored(state, outcome, given.answer or "", verbatim(given.explanation or ""))

    return score

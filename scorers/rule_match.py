"""Scoring open answers by rule, with no judge."""

from typing import TYPE_CHECKING

from inspect_ai.scorer import Score, Scorer, Target
from inspect_ai.solver import TaskState

from eyechart.calls.replies import is_cut_off, reply_text
from eyechart.scorers.metrics import question_metrics
from eyechart.scorers.scores import question_of, rescorable, scored, unanswered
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
        match.correct,
        match.answer,
        f"{'Matches' if match.correct else 'Does not match'} the reference ({match.rule}). "
        "Scored by rule, with no judge.",
        rule_version=rule.version,
    )


def unread(state: TaskState) -> Score:
    explanation = "No answer: the rule can't tell whether the reply is right. A judge could."
    reason, version = "invalid_response_format", rule_of(state).version
    return scored(state, Outcome.NO_ANSWER, "", explanation, reason=reason, rule_version=version)

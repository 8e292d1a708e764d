"""Scoring an imported reply by the verdict that another harness gave it."""

from inspect_ai.scorer import Score, Scorer, Target
from inspect_ai.solver import TaskState

from eyechart.calls.replies import reply_text
from eyechart.scorers.metrics import question_metrics
from eyechart.scorers.scores import missing, rescorable, scored, unanswered
from eyechart.store.outcomes import Outcome

RECORDED = "eyechart:recorded"
"""The store key with that verdict, from 0 to 1."""
_SHOWN = 200


@rescorable(question_metrics())
def recorded_verdict() -> Scorer:
    """Only a full mark counts as right."""

    async def score(state: TaskState, target: Target) -> Score:
        if settled := unanswered(state):
            return settled
        answer = reply_text(state.output)[-_SHOWN:]
        if (mark := state.store.get(RECORDED)) is None:
            return missing(state, "the file has no verdict on this reply", "scoring_failed", answer)
        outcome = Outcome.CORRECT if mark == 1 else Outcome.WRONG
        return scored(state, outcome, answer, "This is the verdict that the file records.")

    return score

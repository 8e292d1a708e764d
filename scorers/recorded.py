"""Scoring an imported reply by the verdict that another harness gave it."""

from inspect_ai.scorer import Score, Scorer, Target
from inspect_ai.solver import TaskState

from eyechart.calls.replies import reply_text
from eyechart.scorers.metrics import mark_metrics
from eyechart.scorers.scores import missing, rescorable, scored, unanswered

RECORDED = "eyechart:recorded"
"""The store key with that verdict, from 0 to 1."""
_SHOWN = 200


@rescorable(mark_metrics())
def recorded_verdict() -> Scorer:
    """Give each reply the mark that its file records."""

    async def score(state: TaskState, target: Target) -> Score:
        if settled := unanswered(state):
            return settled
        answer = reply_text(state.output)[-_SHOWN:]
        if (mark := state.store.get(RECORDED)) is None or not 0 <= mark <= 1:
            return missing(state, "the file has no verdict on this reply", "scoring_failed", answer)
        return scored(state, mark, answer, "This is the verdict that the file records.")

    return score

"""The eye chart's scorer, and its thresholds as metrics. It calls no model."""

import math

from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, accuracy, metric, stderr
from inspect_ai.solver import TaskState

from eyechart.acuity.families import LADDERS
from eyechart.acuity.thresholds import Rung, thresholds
from eyechart.results.outcomes import Outcome, outcome_of
from eyechart.runs.replies import reply_text
from eyechart.scorers.metrics import incomplete, outcomes
from eyechart.scorers.scores import rescorable, scored, unanswered


@metric(scores="unreduced")
def family_thresholds() -> Metric:
    """Each family's threshold in its own unit; or NaN, and a flag such as `count_at_chance`."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        found = thresholds(
            (each.sample_id, Rung.of(each.sample_metadata or {}), outcome_of(each.score))
            for each in scores
        )
        values = {name: result.value or math.nan for name, result in found.items()}
        return values | {f"{name}_{r.status}": 1 for name, r in found.items() if not r.value}

    return compute


@rescorable([accuracy(), stderr(), incomplete(), family_thresholds(), outcomes()])
def acuity_match() -> Scorer:
    """Read which answer the reply gives, by rule, and compare it with the exact one."""
    from eyechart.answers.chart import read_answer  # Compiling its patterns takes a moment.

    async def score(state: TaskState, target: Target) -> Score:
        if settled := unanswered(state):
            return settled
        rung, question = Rung.of(state.metadata), state.metadata["question"]
        answer = read_answer(rung.family, question, reply_text(state.output)) or ""
        if not (answer and LADDERS[rung.family].offers(rung.amount, question, answer)):
            why = "No answer: the reply gives none of the answers on offer, or several."
            return scored(state, Outcome.NO_ANSWER, answer, why, reason="invalid_response_format")
        outcome = Outcome.CORRECT if answer == target.text else Outcome.WRONG
        return scored(state, outcome, answer, f"Read as {answer}; the answer is {target.text}.")

    return score

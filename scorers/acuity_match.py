"""The eye chart's scorer, and its thresholds as metrics. It calls no model."""

import math

from inspect_ai.scorer import Metric, SampleScore, Score, Scorer, Target, accuracy, metric, stderr
from inspect_ai.solver import TaskState

from eyechart.calls.replies import reply_text
from eyechart.generated.chart_families import CHART_FAMILIES
from eyechart.rules.eye_chart import read_answer
from eyechart.scorers.metrics import incomplete, outcomes
from eyechart.scorers.scores import rescorable, scored, unanswered
from eyechart.store.outcomes import Outcome


@metric(scores="unreduced")
def family_thresholds() -> Metric:
    """Each family's threshold in its own unit; or NaN, and a flag such as `count_at_chance`."""

    def compute(scores: list[SampleScore]) -> dict[str, float]:
        from eyechart.generated.thresholds import LevelAnswer, thresholds  # It loads NumPy.

        answers = (LevelAnswer.of(s.sample_id, s.sample_metadata or {}, s.score) for s in scores)
        found = thresholds(answers)
        values = {name: result.value or math.nan for name, result in found.items()}
        return values | {f"{name}_{r.status}": 1 for name, r in found.items() if not r.value}

    return compute


@rescorable([accuracy(), stderr(), incomplete(), family_thresholds(), outcomes()])
def acuity_match() -> Scorer:
    """Read which answer the reply gives, by rule, and compare it with the exact one."""

    async def score(state: TaskState, target: Target) -> Score:
        if settled := unanswered(state):
            return settled
        family, question = state.metadata["category"], state.metadata["question"]
        answer = read_answer(family, question, reply_text(state.output))
        if answer is None:
            why = "No answer: the reply gives none that could be right, or several."
            return scored(state, Outcome.NO_ANSWER, "", why, reason="invalid_response_format")
        stray = not CHART_FAMILIES[family].offers(state.metadata["amount"], question, answer)
        explanation = f"Read as {answer}; the answer is {target.text}."
        return scored(state, answer == target.text, answer, explanation, stray=stray)

    return score

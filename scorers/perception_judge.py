"""Scoring by a judge model, which gives 0 or 1."""

from collections.abc import Mapping, Sequence
from typing import Any

from inspect_ai.model import GenerateConfig
from inspect_ai.scorer import Score, Scorer, Target
from inspect_ai.solver import TaskState

from eyechart.calls.call import CallFailed
from eyechart.calls.replay import is_resuming, known_verdict
from eyechart.calls.replies import reply_text, served_by
from eyechart.hashes import sha256_of
from eyechart.rules.verdicts import Verdict
from eyechart.scorers.grader import ask_judge, grader, has_grader
from eyechart.scorers.judge_prompt import JudgePrompt
from eyechart.scorers.metrics import question_metrics
from eyechart.scorers.rule_match import rule_of
from eyechart.scorers.scores import missing, question_of, rescorable, scored, unanswered, verbatim
from eyechart.store.outcomes import Outcome, outcome_of
from eyechart.store.settings import settings_of

_SHOWN = 200


@rescorable(question_metrics())
def perception_judge(judge_prompt: str | None = None) -> Scorer:
    """Ask the `grader` role whether the response gives the reference answer.

    Args:
        judge_prompt: A file with another prompt, such as the authors'.
    """
    prompt = JudgePrompt.load(judge_prompt)

    async def score(state: TaskState, target: Target) -> Score:
        return unanswered(state) or await marked_by_judge(prompt, state, target)

    return score


async def marked_by_judge(
    prompt: JudgePrompt, state: TaskState, target: Target, **notes: Any
) -> Score:
    response = rule_of(state).for_judge(reply_text(state.output))
    answer = response if len(response) <= _SHOWN else f"…{response[-_SHOWN:]}"
    reference = reference_of(state.metadata, list(target))
    try:
        verdict, judge = await verdict_on(prompt, state, question_of(state), response, reference)
    except CallFailed as failure:
        return missing(state, str(failure), "grader_failed", answer)
    outcome = Outcome.CORRECT if verdict.correct else Outcome.WRONG
    explanation = verbatim(verdict.reason) or "The judge gave no reason."
    return scored(state, outcome, answer, explanation, **judge, **notes)


def reference_of(metadata: Mapping[str, Any], target: str | Sequence[str]) -> str:
    """What a judge is told is right."""
    answers = [target] if isinstance(target, str) else target
    several = "Any one of these is right:\n" + "\n".join(f"- {answer}" for answer in answers)
    return metadata.get("judge_answer") or (several if len(answers) > 1 else "".join(answers))


def _judge_notes(prompt: JudgePrompt) -> dict[str, Any]:
    judge = grader()
    return {
        "judge": str(judge),
        "judge_settings": settings_of(judge.config, judge.model_args),
        "judge_prompt_sha256": prompt.sha256,
    }


def naming_judge(scorer: Scorer, prompt: JudgePrompt) -> Scorer:
    """A log that never needed its judge must still rank with those that did."""

    async def score(state: TaskState, target: Target) -> Score | None:
        marked = await scorer(state, target)
        if marked and marked.metadata and "judge" not in marked.metadata and has_grader():
            marked.metadata["fallback"] = _judge_notes(prompt)
        return marked

    return score


async def verdict_on(
    prompt: JudgePrompt, state: TaskState, question: str, response: str, reference: str
) -> tuple[Verdict, dict[str, Any]]:
    """The verdict, and what its score records of the judge. Raises `CallFailed`."""
    request, notes = prompt.fill(question, response, reference), _judge_notes(prompt)

    def id_with(sample_id: int | str, settings: object) -> str:
        judge = notes | {"judge_settings": settings}
        return sha256_of([sample_id, state.epoch, judge, request])[:24]

    if (known := known_verdict(state, id_with, notes["judge_settings"])) and known.metadata:
        verdict = Verdict(outcome_of(known) is Outcome.CORRECT, known.metadata["judge_reason"])
        served = known.metadata["judge_served"]
    else:
        # When completing, Inspect's cache would give the same unreadable reply again.
        config = GenerateConfig(cache=False if is_resuming() else None)
        verdict, output = await ask_judge(request, response, config)
        served = served_by(output)
    own = {"judge_served": served, "judge_reason": verdict.reason}
    return verdict, notes | {"verdict_id": id_with(state.sample_id, notes["judge_settings"])} | own

"""Scoring multiple choice: the letter that the reply chooses, against the label."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Score, Scorer, Target
from inspect_ai.solver import TaskState

from eyechart.calls.call import CallFailed
from eyechart.calls.replies import is_cut_off, reply_text, why_no_text
from eyechart.datasets.choices import Choices, rotated, rotated_letter
from eyechart.scorers.judge_prompt import JudgePrompt
from eyechart.scorers.metrics import judged, question_metrics
from eyechart.scorers.perception_judge import naming_judge, verdict_on
from eyechart.scorers.scores import missing, rescorable, scored, unasked, verbatim
from eyechart.solvers.circular import rotation_outputs
from eyechart.store.outcomes import Outcome


@dataclass(frozen=True)
class _Marked:
    outcome: Outcome
    letter: str
    rule: str
    explanation: str
    notes: Mapping[str, Any] = field(default_factory=dict)


@rescorable(question_metrics())
def letter_match() -> Scorer:
    """Read the letter by rule, never by guessing. In a circular run, all must be right."""
    return letter_scorer(None)


@rescorable([*question_metrics(), judged()])
def letter_or_judge(judge_prompt: str | None = None) -> Scorer:
    """Like `letter_match`, but the `grader` role marks a reply in which no rule finds a letter."""
    prompt = JudgePrompt.load(judge_prompt)
    return naming_judge(letter_scorer(prompt), prompt)


def letter_scorer(prompt: JudgePrompt | None) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        choices = Choices.of(state.metadata)
        rotations = rotation_outputs(state)
        if lacking := unasked(state):
            return lacking
        if rotations is not None and len(rotations) < len(choices.options):
            cause = "a sample limit was reached before the last rotation"
            return missing(state, cause, "scoring_failed")
        outputs = rotations or [state.output]
        marks = [_mark(output, choices, target.text, n) for n, output in enumerate(outputs)]
        for n, output in enumerate(outputs):
            if prompt and not marks[n].letter and not why_no_text(output):
                try:
                    marks[n] = await _judged(prompt, state, output, choices, target.text, n)
                except CallFailed as failure:
                    return missing(state, str(failure), "grader_failed")
        found = {mark.outcome for mark in marks}
        outcome = next(o for o in (Outcome.WRONG, Outcome.NO_ANSWER, Outcome.CORRECT) if o in found)
        notes: dict[str, object] = {"rule": marks[0].rule, "cut_off": any(map(is_cut_off, outputs))}
        notes |= {key: value for mark in marks for key, value in mark.notes.items()}
        explanation = marks[0].explanation
        if rotations:
            notes["letters"] = [mark.letter for mark in marks]
            explanation = "\n".join(f"{n}. {mark.explanation}" for n, mark in enumerate(marks, 1))
        if why := next(filter(None, map(why_no_text, outputs)), None):
            notes["why"] = why
        reason = "invalid_response_format" if outcome is Outcome.NO_ANSWER else None
        return scored(state, outcome, marks[0].letter, explanation, reason=reason, **notes)

    return score


def _mark(output: ModelOutput, choices: Choices, label: str, rotation: int) -> _Marked:
    from eyechart.rules.letters import read_letter  # Compiling its patterns takes a moment.

    if why := why_no_text(output):
        return _Marked(Outcome.NO_ANSWER, "", "no text", f"No answer: {why}.")
    options = rotated(choices.options, rotation)
    reading = read_letter(reply_text(output), options, choices.stem, cut_off=is_cut_off(output))
    if reading.letter is None:
        cut = " The reply hit the token limit." if is_cut_off(output) else ""
        return _Marked(Outcome.NO_ANSWER, "", reading.rule, f"No answer ({reading.rule}).{cut}")
    right = rotated_letter(label, len(choices.options), rotation)
    outcome = Outcome.CORRECT if reading.letter == right else Outcome.WRONG
    verdict = "That is right." if reading.letter == right else f"The right letter is {right}."
    explanation = f'Read {reading.letter} by the rule "{reading.rule}". {verdict}'
    return _Marked(outcome, reading.letter, reading.rule, explanation)


async def _judged(
    prompt: JudgePrompt,
    state: TaskState,
    output: ModelOutput,
    choices: Choices,
    label: str,
    rotation: int,
) -> _Marked:
    right = rotated_letter(label, len(choices.options), rotation)
    reference = f"({right}) {choices.by_letter[label]}".strip()
    verdict, notes = await verdict_on(
        prompt, state, choices.text(rotation), reply_text(output), reference
    )
    outcome = Outcome.CORRECT if verdict.correct else Outcome.WRONG
    explanation = f"No rule found a letter, so a judge marked it.\n\n{verbatim(verdict.reason)}"
    return _Marked(outcome, "", "judge", explanation, notes | {"unread": True})

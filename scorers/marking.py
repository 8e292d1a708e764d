"""The ways to mark a reply: by its letter, by a rule for open answers, or by a judge model."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from inspect_ai.model import ModelOutput
from inspect_ai.scorer import Score, Scorer, Target
from inspect_ai.solver import TaskState

from eyechart.calls.call import CallFailed
from eyechart.calls.replies import is_cut_off, reply_text, why_no_text
from eyechart.datasets.benchmark import JudgeMode, Marking
from eyechart.datasets.choices import Choices, rotated, rotated_letter
from eyechart.errors import EyechartError
from eyechart.generated.chart_families import CHART_FAMILIES
from eyechart.rules.boxes import POINTING
from eyechart.rules.eye_chart import read_answer
from eyechart.rules.letters import read_letter
from eyechart.rules.rules import RULES, Rule, RuleName, within
from eyechart.scorers import scores
from eyechart.scorers.fields import mark_fields
from eyechart.scorers.judge import JudgePrompt, has_grader, judge_notes, verdict_on
from eyechart.scorers.own_scorer import fingerprint, own_rule
from eyechart.scorers.pointing import mark_pointing, point_match
from eyechart.scorers.scores import missing, rescorable, scored, unanswered, unasked, verbatim
from eyechart.solvers.circular import rotation_outputs
from eyechart.store.marks import LABELS, Outcome, outcome_for

RECORDED = "eyechart:recorded"
"""The store key with the mark, from 0 to 1, that another harness gave an imported reply."""
_LONGEST_ANSWER, _LONGEST_LABEL = 200, 60


def by_letter() -> Marking:
    """Read the letter of the option chosen. With `-T judge=model`, unread replies go to a judge."""
    judge = letter_or_judge
    return Marking("match", letter_match, judge, judge, reads_letters=True, needs_choices=True)


def by_judge() -> Marking:
    """A judge model compares the reply with the answer. With `-T judge=match`, a rule does."""
    return Marking("model", rule_match, perception_judge, rule_or_judge)


def by_rule(scorer: Scorer | str | None = None) -> Marking:
    """Compare the reply's final answer by our rule, by a named one, or by any Inspect scorer."""
    if scorer is None:
        return Marking("match", rule_match, perception_judge, rule_or_judge)
    if isinstance(scorer, str):
        if scorer not in RULES:
            raise EyechartError(f"by_rule knows {', '.join(get_args(RuleName))}, not {scorer!r}.")
        if scorer in POINTING:
            return Marking("match", point_match, open_rule=scorer)
        judge = metric_or_judge
        by_metric = Marking("match", metric_match, judge, judge, reads_letters=True)
        marking = by_metric if RULES[scorer].is_metric else by_kind()
        return replace(marking, open_rule=scorer)
    rule = fingerprint(scorer)
    return Marking("match", partial(own_rule, scorer), perception_judge, rule=rule, own=scorer)


def by_kind(default: JudgeMode = "match") -> Marking:
    """For a mix: by letter where a question has choices, and else by rule or by a judge."""
    return Marking(default, letter_or_rule, question_judge, rule_or_judge, reads_letters=True)


@rescorable(scores.WHOLE_MARKS)
def letter_match() -> Scorer:
    """Read the letter by rule, never by guessing. In a circular run, all must be right."""
    return _scorer(_mark_letters)


@rescorable([*scores.WHOLE_MARKS, scores.judged()])
def letter_or_judge(judge_prompt: str | None = None) -> Scorer:
    """Like `letter_match`, but the `grader` role marks a reply in which no rule finds a letter."""
    return _scorer(_mark_letters, JudgePrompt.load(judge_prompt))


@rescorable(scores.WHOLE_MARKS)
def rule_match() -> Scorer:
    """Compare the response's final answer with the reference, by rule."""
    return _scorer(_mark_by_rule)


@rescorable(scores.WHOLE_MARKS, name="question_match")
def letter_or_rule() -> Scorer:
    """Read the letter of a multiple-choice question, and mark an open one by its rule."""
    return _scorer(_mark_by_kind)


@rescorable([*scores.WHOLE_MARKS, scores.judged()])
def rule_or_judge(judge_prompt: str | None = None) -> Scorer:
    """Like `letter_or_rule`, but the `grader` role marks the replies that no rule can tell."""
    return _scorer(_mark_by_kind, JudgePrompt.load(judge_prompt))


@rescorable([*scores.WHOLE_MARKS, scores.judged()])
def question_judge(judge_prompt: str | None = None) -> Scorer:
    """The `grader` role marks open answers, and any reply in which no rule finds a choice."""
    return _scorer(partial(_mark_by_kind, judge_first=True), JudgePrompt.load(judge_prompt))


@rescorable(scores.PARTIAL_MARKS)
def metric_match() -> Scorer:
    """Give the answer that is read from the reply its metric's mark, which may be partial."""
    return _scorer(_mark_by_kind)


@rescorable([*scores.PARTIAL_MARKS, scores.judged()])
def metric_or_judge(judge_prompt: str | None = None) -> Scorer:
    """Like `metric_match`, but the `grader` role marks a reply from which no answer is read."""
    return _scorer(_mark_by_kind, JudgePrompt.load(judge_prompt))


@rescorable(scores.WHOLE_MARKS)
def perception_judge(judge_prompt: str | None = None) -> Scorer:
    """Ask the `grader` role whether the reply is right. `judge_prompt` is a file, if not ours."""
    prompt = JudgePrompt.load(judge_prompt)
    return _scorer(lambda state, _: _mark_by_judge(state, prompt))


@rescorable(scores.THRESHOLDS)
def acuity_match() -> Scorer:
    """Read which of the eye chart's answers the reply gives, and compare it with the exact one."""

    async def score(state: TaskState, target: Target) -> Score:
        if settled := unanswered(state):
            return settled
        family, question = state.metadata["category"], state.metadata["question"]
        answer = read_answer(family, question, reply_text(state.output))
        if answer is None:
            why = "No answer: the reply gives none that could be right, or several."
            return scored(state, Outcome.NO_ANSWER, "", why, reason=scores.UNREADABLE)
        stray = not CHART_FAMILIES[family].offers(state.metadata["amount"], question, answer)
        explanation = f"Read as {answer}; the answer is {target.text}."
        return scored(state, answer == target.text, answer, explanation, stray=stray)

    return score


@rescorable(scores.PARTIAL_MARKS)
def recorded_verdict() -> Scorer:
    """Give an imported reply the mark that its file records."""

    async def score(state: TaskState, target: Target) -> Score:
        if settled := unanswered(state):
            return settled
        answer = reply_text(state.output)[-_LONGEST_ANSWER:]
        if (mark := state.store.get(RECORDED)) is None or not 0 <= mark <= 1:
            return missing(state, "the file has no verdict on this reply", "scoring_failed", answer)
        return scored(state, mark, answer, "This is the verdict that the file records.")

    return score


def _scorer(mark: Callable[..., Awaitable[Score]], prompt: JudgePrompt | None = None) -> Scorer:
    """With a `prompt`, a judge gets the replies that `mark`'s rules can't tell."""

    async def score(state: TaskState, target: Target) -> Score:
        marked = await mark(state, prompt)
        # A log that never needed its judge must still rank with those that did.
        if prompt and marked.metadata and "judge" not in marked.metadata and has_grader():
            marked.metadata["fallback"] = judge_notes(prompt)
        return marked

    return score


async def _mark_by_kind(
    state: TaskState, prompt: JudgePrompt | None, judge_first: bool = False
) -> Score:
    if "options" in state.metadata:
        return await _mark_letters(state, prompt)
    if prompt and judge_first and not _rule_of(state).comes_first:
        return await _mark_by_judge(state, prompt)
    return await _mark_by_rule(state, prompt)


async def _mark_by_rule(state: TaskState, prompt: JudgePrompt | None) -> Score:
    """A rule is a pure function from the reply and the key to a mark, or to None if unsure."""
    if _rule_of(state) in map(RULES.get, POINTING):
        return await mark_pointing(state)
    if _rule_of(state) is RULES["fields"]:
        return mark_fields(state)
    rule, reply, keys = _rule_of(state), reply_text(state.output), list(state.target)
    if settled := unanswered(state):
        marked = settled
    elif match := rule.mark(_question_of(state), keys, reply, is_cut_off(state.output)):
        verdict = {1.0: "Matches", 0.0: "Does not match"}.get(match.mark, "Partly matches")
        explanation = f"{verdict} the reference ({match.rule}). Scored by rule, with no judge."
        marked = scored(state, match.mark, match.answer, explanation)
    elif prompt:
        marked = await _mark_by_judge(state, prompt, unread=True)
    else:
        explanation = "No answer: the rule can't tell whether the reply is right. A judge could."
        marked = scored(state, Outcome.NO_ANSWER, "", explanation, reason=scores.UNREADABLE)
    marked.metadata = (marked.metadata or {}) | {"rule_version": rule.version}
    return marked


async def _mark_by_judge(state: TaskState, prompt: JudgePrompt, **notes: Any) -> Score:
    if settled := unanswered(state):
        return settled
    reply = _rule_of(state).for_judge(reply_text(state.output))
    answer = reply if len(reply) <= _LONGEST_ANSWER else f"…{reply[-_LONGEST_ANSWER:]}"
    reference = reference_of(state.metadata, list(state.target))
    try:
        verdict, judge = await verdict_on(prompt, state, _question_of(state), reply, reference)
    except CallFailed as failure:
        return missing(state, str(failure), "grader_failed", answer)
    explanation = verbatim(verdict.reason) or "The judge gave no reason."
    return scored(state, verdict.correct, answer, explanation, **judge, **notes)


def reference_of(metadata: Mapping[str, Any], target: str | Sequence[str]) -> str:
    """What a judge is told is right."""
    answers = [target] if isinstance(target, str) else list(dict.fromkeys(target))
    several = "Any one of these is right:\n" + "\n".join(f"- {answer}" for answer in answers)
    return metadata.get("judge_answer") or (several if len(answers) > 1 else "".join(answers))


def _question_of(state: TaskState) -> str:
    """The input of a sample of ours is only for people to read."""
    return str(state.metadata.get("question") or state.input_text)


def _rule_of(state: TaskState) -> Rule:
    # Another dataset's samples may have a field of this name.
    name = state.metadata.get("rule", "") if "question_sha256" in state.metadata else ""
    return within(state.metadata["rule_options"]) if name == "within" else RULES[name]


async def _mark_letters(state: TaskState, prompt: JudgePrompt | None) -> Score:
    """One reply, or one for each rotation of the options."""
    if lacking := unasked(state):
        return lacking
    choices, rotations = Choices.of(state.metadata), rotation_outputs(state.store)
    if rotations is not None and len(rotations) < len(choices.options):
        return missing(state, "a sample limit was reached before the last rotation")
    outputs, key = rotations or [state.output], state.target[0]
    notes: dict[str, Any] = {"cut_off": any(map(is_cut_off, outputs))}

    async def mark(rotation: int, output: ModelOutput) -> tuple[Outcome, str, str, str]:
        """The outcome, the letter read, the rule that decided, and the explanation."""
        if why := why_no_text(output):
            notes.setdefault("why", why)
            return Outcome.NO_ANSWER, "", "no text", f"No answer: {why}."
        reply, options = reply_text(output), rotated(choices.options, rotation)
        # There are several where the right option is given twice.
        rights = [rotated_letter(each, len(options), rotation) for each in state.target]
        right = rights[0]
        read = read_letter(reply, options, choices.stem, cut_off=is_cut_off(output))
        if read.letter:
            is_right = read.letter in rights
            told = "That is right." if is_right else f"The right letter is {right}."
            explanation = f'Read {read.letter} by the rule "{read.rule}". {told}'
            return outcome_for(is_right), read.letter, read.rule, explanation
        if not prompt:
            cut = " The reply hit the token limit." if is_cut_off(output) else ""
            return Outcome.NO_ANSWER, "", read.rule, f"No answer ({read.rule}).{cut}"
        reference = f"({right}) {choices.by_letter[key]}".strip()
        verdict, judge = await verdict_on(prompt, state, choices.text(rotation), reply, reference)
        notes.update(judge, unread=True)
        explanation = f"No rule found a letter, so a judge marked it.\n\n{verbatim(verdict.reason)}"
        return outcome_for(verdict.correct), "", "judge", explanation

    try:
        marks = [await mark(rotation, output) for rotation, output in enumerate(outputs)]
    except CallFailed as failure:
        return missing(state, str(failure), "grader_failed")
    outcomes, letters, rules, explanations = zip(*marks, strict=True)
    outcome = min(outcomes, key=[Outcome.WRONG, Outcome.NO_ANSWER, Outcome.CORRECT].index)
    explanation = explanations[0]
    if max(map(len, choices.options)) <= _LONGEST_LABEL:
        notes[LABELS] = [choices.by_letter[key], choices.by_letter.get(letters[0], "")]
    if rotations:
        notes["letters"] = list(letters)
        explanation = "\n".join(f"{n}. {each}" for n, each in enumerate(explanations, 1))
    reason = scores.UNREADABLE if outcome is Outcome.NO_ANSWER else None
    return scored(state, outcome, letters[0], explanation, reason=reason, rule=rules[0], **notes)

"""What one log says of each question, read from its summaries."""

import gc
import sys
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

from inspect_ai.log import EvalSampleSummary, read_eval_log_sample_summaries
from inspect_ai.model import ModelUsage
from inspect_ai.scorer import Score

from eyechart.results.outcomes import Outcome, outcome_of

QuestionId = int | str


class Spent(NamedTuple):
    """Tokens, and their cost if Inspect knew it. A tuple, since a report holds very many."""

    input: int
    output: int
    reasoning: int
    cache_read: int
    cache_write: int
    cost: float | None

    @classmethod
    def of(cls, usage: Mapping[str, Any] | None) -> "Spent | None":
        if not usage:
            return None
        names = ("input_tokens", "output_tokens", "reasoning_tokens")
        a, b, c = (usage.get(name) or 0 for name in names)
        read, write = (usage.get(f"input_tokens_cache_{way}") or 0 for way in ("read", "write"))
        return cls(a, b, c, read, write, usage.get("total_cost"))

    @property
    def tokens(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.output

    def as_usage(self) -> ModelUsage:
        return ModelUsage(
            input_tokens=self.input,
            output_tokens=self.output,
            input_tokens_cache_read=self.cache_read,
            input_tokens_cache_write=self.cache_write,
        )


class Attempt(NamedTuple):
    """One question in one epoch."""

    id: QuestionId
    epoch: int
    outcome: Outcome
    category: str | None = None
    """None for a question that no log reached."""
    sha256: str = ""
    options: int | None = None
    amount: float | None = None
    """Its level, on the eye chart."""
    stray: bool = False
    cut_off: bool = False
    fitted: bool = False
    seconds: float | None = None
    spent: Spent | None = None
    judge_spent: Spent | None = None
    log: str = ""


class Marking(NamedTuple):
    """Who scored. `inspect score` can make this differ from the log's header."""

    scorer: str
    judge: str | None = None
    judge_prompt_sha256: str | None = None


def read_attempts(location: str) -> dict[str, tuple[Marking, list[Attempt]]]:
    """By the name of each set of scores in the log, in order."""
    collecting = gc.isenabled()
    gc.disable()  # It would take a third of the time, and find nothing.
    try:
        summaries = read_eval_log_sample_summaries(location)
    finally:
        if collecting:
            gc.enable()
    names = list(dict.fromkeys(name for summary in summaries for name in summary.scores or ()))
    attempts: dict[str, list[Attempt]] = defaultdict(list)
    markings = {name: Marking(name.rstrip("0123456789")) for name in names or [""]}
    for summary in summaries:
        for name in markings:
            score = None if summary.error else (summary.scores or {}).get(name)
            attempts[name].append(_attempt(summary, score, location))
            if score and (notes := score.metadata) and "judge" in notes:
                judged = (notes["judge"], notes.get("judge_prompt_sha256"))
                markings[name] = Marking(markings[name].scorer, *judged)
    return {name: (marking, attempts[name]) for name, marking in markings.items()}


def _attempt(summary: EvalSampleSummary, score: Score | None, location: str) -> Attempt:
    notes = (score.metadata if score else None) or {}
    judge = summary.role_usage.get("grader")
    category = summary.metadata.get("category")
    return Attempt(
        id=summary.id,
        epoch=summary.epoch,
        outcome=outcome_of(score),
        category=category and sys.intern(category),
        sha256=sys.intern(summary.metadata.get("question_sha256", "")),
        options=summary.metadata.get("options"),
        amount=summary.metadata.get("amount"),
        stray=bool(notes.get("stray")),
        cut_off=bool(notes.get("cut_off")),
        fitted=bool(notes.get("fitted")),
        seconds=notes.get("seconds"),
        spent=Spent.of(notes.get("usage")),
        judge_spent=Spent.of(vars(judge) if judge else None),
        log=location,
    )

"""The verdicts of a run that can be checked, and a seeded sample of them."""

from dataclasses import dataclass
from functools import cached_property

from inspect_ai.log import EvalSample
from inspect_ai.model import ModelOutput

from eyechart.calls.replies import reply_text
from eyechart.errors import EyechartError
from eyechart.hashes import sha256_of
from eyechart.results.answers import Answer, QuestionId
from eyechart.results.boards import Board
from eyechart.results.paired_entries import only_run, run_named
from eyechart.results.runs import Run
from eyechart.scorers.perception_judge import reference_of
from eyechart.store.logs import stored_samples
from eyechart.store.outcomes import Outcome


@dataclass(frozen=True)
class Opinion:
    correct: bool
    reason: str = ""


@dataclass(frozen=True)
class Item:
    id: QuestionId
    epoch: int
    model: str
    problem: str
    output: ModelOutput
    reference: str
    first: Opinion
    prompt_sha256: str | None
    """Of the first judge's prompt; None if a rule scored it."""

    @cached_property
    def response(self) -> str:
        return reply_text(self.output)

    @cached_property
    def digest(self) -> str:
        """Of what is judged, so that a second opinion outlives a retry or a rescoring."""
        judged = [self.problem, self.response, self.reference]
        return sha256_of([self.model, str(self.id), self.epoch, *judged])[:16]


@dataclass(frozen=True)
class Judged:
    board: Board
    run: Run
    items: list[Item]
    """Every answer that was marked right or wrong, in all epochs."""

    @property
    def eligible(self) -> int:
        return len({item.id for item in self.items})

    @property
    def first_judge(self) -> str:
        return self.board.basis.get("judge") or self.board.basis["scoring"]

    def sample(self, size: int, seed: int) -> list[Item]:
        """One answer to each of `size` questions. A larger size extends a smaller."""
        # Epochs of one question are not independent, and the interval needs items that are.
        shuffled = sorted(self.items, key=lambda item: sha256_of([seed, str(item.id), item.epoch]))
        one_each = {item.id: item for item in shuffled}.values()
        return sorted(one_each, key=lambda item: sha256_of([seed, str(item.id)]))[:size]


def read_judged(location: str, board: str | None = None) -> Judged:
    entry = only_run(location, board)
    assert isinstance(entry.board, Board)
    for file, cause in entry.report.skipped.unreadable.items():
        raise EyechartError(f"{file}: can't be read, and may be part of this run: {cause}")
    run = run_named(entry.board, entry.name)
    if run.options.get("circular"):
        raise EyechartError(
            f"{location}: a circular run's verdicts rest on several responses each."
        )
    marked = {
        (attempt.log, attempt.id, attempt.epoch): attempt
        for attempt in run.answers
        if attempt.outcome in (Outcome.CORRECT, Outcome.WRONG)
    }
    if not marked:
        raise EyechartError(f"{location}: no answer in this run was judged.")
    items = [
        _item(sample, run.model, marked[key])
        for source in run.sources
        for sample in stored_samples(source.header)
        if (key := (source.location, sample.id, sample.epoch)) in marked
    ]
    return Judged(entry.board, run, items)


def _item(sample: EvalSample, model: str, attempt: Answer) -> Item:
    score = (sample.scores or {}).get(attempt.score_name)
    notes = (score.metadata if score else None) or {}
    reason = notes.get("judge_reason", score.explanation if score else "")
    return Item(
        id=sample.id,
        epoch=sample.epoch,
        model=model,
        problem=sample.metadata["question"],
        output=sample.output,
        reference=reference_of(sample.metadata, sample.target),
        first=Opinion(attempt.outcome is Outcome.CORRECT, reason or ""),
        prompt_sha256=notes.get("judge_prompt_sha256"),
    )

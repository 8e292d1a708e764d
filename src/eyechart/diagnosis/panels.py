"""The runs that answered the same questions, and what each model chose."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean

from eyechart.calls.replies import reply_text
from eyechart.datasets.questions import PLACEHOLDER
from eyechart.results.answers import Answer, QuestionId, samples_of
from eyechart.results.boards import Board
from eyechart.results.columns import is_control
from eyechart.results.figures import accuracy_of
from eyechart.results.runs import Run
from eyechart.store.outcomes import Outcome


@dataclass
class Panel:
    """Boards differ in their prompt or their judge too, which doesn't matter to a key."""

    boards: list[Board] = field(default_factory=list)

    @property
    def title(self) -> str:
        return self.boards[0].title

    @property
    def benchmark(self) -> str:
        return self.boards[0].benchmark

    @cached_property
    def runs(self) -> list[Run]:
        return [run for board in self.boards for run in board.runs]

    @cached_property
    def questions(self) -> dict[QuestionId, Answer]:
        """One attempt at each, for its key, its options and its category."""
        return {each.id: each for run in self.runs for each in run.answers if each.sha256}

    @cached_property
    def sighted(self) -> list[Run]:
        """One run for each model: its others would be the same opinion again."""
        return _one_each([run for run in self.runs if not is_control(run.options)])

    @cached_property
    def blind(self) -> list[Run]:
        return _one_each([run for run in self.runs if "blind" in run.options])

    @cached_property
    def able(self) -> list[Run]:
        """Those that are shown to do better than guessing."""

        def beats_chance(run: Run) -> bool:
            settled = [a for a in run.answers if a.outcome is not Outcome.MISSING]
            return accuracy_of(settled).low > fmean(map(chance_of, settled)) + 1e-9

        return list(filter(beats_chance, self.sighted))

    @cached_property
    def unread(self) -> dict[tuple[str, QuestionId, int], str]:
        """By log, id and epoch: whole replies to open questions that the rule couldn't tell."""
        attempts = (each for run in self.sighted for each in run.answers)
        found = samples_of([a for a in attempts if is_unread(a) and not a.cut_off])
        return {(a.log, a.id, a.epoch): reply_text(sample.output) for a, sample in found}

    def texts(self, ids: Sequence[QuestionId]) -> dict[QuestionId, str]:
        found = samples_of([self.questions[id] for id in ids])
        return {a.id: PLACEHOLDER.sub("", s.metadata.get("question", "")).strip() for a, s in found}


def panels_of(boards: Sequence[Board]) -> list[Panel]:
    found: dict[object, Panel] = defaultdict(Panel)
    for board in (board for board in boards if board.runs):
        found[board.benchmark, board.runs[0].sources[-1].record.data.sha256].boards.append(board)
    return list(found.values())


def is_unread(attempt: Answer) -> bool:
    return attempt.outcome is Outcome.NO_ANSWER and attempt.has_unread_text and not attempt.options


def chance_of(attempt: Answer) -> float:
    return 1 / attempt.options if attempt.options else 0.5 * (attempt.key.lower() in ("yes", "no"))


def _one_each(runs: Sequence[Run]) -> list[Run]:
    best_last = sorted(runs, key=lambda run: (run.counts["correct"], run.name))
    return list({run.label or run.model: run for run in best_last}.values())[::-1]

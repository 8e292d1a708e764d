"""Questions, replies and pictures from logs, in batches, so that no whole log is in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from inspect_ai.log import EvalSample

from eyechart.results.attempts import Attempt, QuestionId, samples_of
from eyechart.results.boards import Board
from eyechart.results.runs import Run
from eyechart.runs.replies import reply_text
from eyechart.site.pictures import Picture, pictures_in
from eyechart.site.site import Site
from eyechart.store.outcomes import Outcome, target_text
from eyechart.store.sources import Skipped

LONGEST_REPLY = 3000
_PICTURES_AT_ONCE = 8


@dataclass
class Answer:
    run: int
    epoch: int
    outcome: Outcome
    cut_off: bool
    reply: str | None = None
    """None if no log holds one."""
    shortened: bool = False
    marking: str = ""
    """The judge's reason, or how the rule read the reply."""


@dataclass
class Question:
    id: QuestionId
    text: str = ""
    target: str = ""
    pictures: list[Picture] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)


class SampleReader:
    def __init__(self, site: Site, board: Board) -> None:
        self.site, self.board = site, board
        self.skipped = Skipped()

    def questions(self, runs: Sequence[Run], ids: Sequence[QuestionId]) -> list[Question]:
        found = {id: Question(id) for id in ids}
        for number, run in enumerate(runs):
            attempts = [attempt for id in ids for attempt in run.questions.get(id, [])]
            answers = {
                (a.id, a.epoch): Answer(number, a.epoch, a.outcome, a.cut_off) for a in attempts
            }
            for (id, _), answer in answers.items():
                found[id].answers.append(answer)
            for attempt, sample in samples_of(attempts, guard=self.skipped.reading):
                question = found[attempt.id]
                question.text = sample.metadata.get("question", "")
                question.target = target_text(sample.target)
                self._fill(answers[attempt.id, attempt.epoch], attempt, sample, run)
        for run in sorted(runs, key=lambda run: "max_side" in run.options):
            self._add_pictures(run, found)
        return list(found.values())

    def _fill(self, answer: Answer, attempt: Attempt, sample: EvalSample, run: Run) -> None:
        # A circular run's last reply is to options in another order than the page shows.
        if not sample.output.empty and "circular" not in run.options:
            reply = reply_text(sample.output)
            answer.reply, answer.shortened = reply[-LONGEST_REPLY:], len(reply) > LONGEST_REPLY
        if answer.outcome is Outcome.MISSING:
            return  # Its cause quotes the provider's error, which may quote a key or a path.
        if score := (sample.scores or {}).get(attempt.score):
            reason = (score.metadata or {}).get("judge_reason", score.explanation)
            answer.marking = (reason or "")[-LONGEST_REPLY:]

    def _add_pictures(self, run: Run, found: dict[QuestionId, Question]) -> None:
        if "blind" in run.options:
            return
        bare = {s.location for s in run.sources if s.header.eval.config.log_images is False}
        wanted = [
            attempt
            for id, question in found.items()
            for attempt in run.questions.get(id, [])[:1]
            if not question.pictures and attempt.log not in bare
        ]
        for start in range(0, len(wanted), _PICTURES_AT_ONCE):
            batch = wanted[start : start + _PICTURES_AT_ONCE]
            for attempt, sample in samples_of(batch, with_images=True, guard=self.skipped.reading):
                found[attempt.id].pictures = pictures_in(self.site, sample)

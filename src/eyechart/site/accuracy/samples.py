"""Questions, replies and pictures from logs, in batches, so that no whole log is in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from inspect_ai.log import EvalSample

from eyechart.calls.replies import reply_text
from eyechart.results.answers import Answer, QuestionId, samples_of
from eyechart.results.boards import Board
from eyechart.results.runs import Run
from eyechart.site.pictures import Picture, pictures_in
from eyechart.site.site import Site
from eyechart.solvers.circular import outputs_in_store
from eyechart.store.outcomes import Outcome, target_text
from eyechart.store.sources import Skipped

LONGEST_REPLY = 3000
_PICTURES_AT_ONCE = 8
_WHY_NO_PICTURE = ("none", "unreadable", "unlogged", "imported", "blind", "unsent")
"""Where runs differ, the first of these that holds for any."""


@dataclass
class AnswerView:
    run: int
    epoch: int
    outcome: Outcome
    cut_off: bool
    reply: str | None = None
    """None if no log holds one."""
    shortened: bool = False
    marking: str = ""
    """The judge's reason, or how the rule read the reply."""
    rotations: list[str] = field(default_factory=list)
    """In a circular run, the replies to the other orders of the options."""


@dataclass
class QuestionView:
    id: QuestionId
    text: str = ""
    target: str = ""
    pictures: list[Picture] = field(default_factory=list)
    answers: list[AnswerView] = field(default_factory=list)
    why_no_picture: str = "unsent"


class SampleReader:
    def __init__(self, site: Site, board: Board) -> None:
        self.site, self.board = site, board
        self.skipped = Skipped()

    def questions(self, runs: Sequence[Run], ids: Sequence[QuestionId]) -> list[QuestionView]:
        found = {id: QuestionView(id) for id in ids}
        for number, run in enumerate(runs):
            attempts = [attempt for id in ids for attempt in run.questions.get(id, [])]
            answers = {
                (a.id, a.epoch): AnswerView(number, a.epoch, a.outcome, a.cut_off) for a in attempts
            }
            for (id, _), answer in answers.items():
                found[id].answers.append(answer)
            for attempt, sample in samples_of(
                attempts, with_store="circular" in run.options, guard=self.skipped.reading
            ):
                question = found[attempt.id]
                question.text = sample.metadata.get("question", "")
                question.target = target_text(sample.target)
                self._fill(answers[attempt.id, attempt.epoch], attempt, sample)
        for run in sorted(runs, key=lambda run: "max_side" in run.options):
            self._add_pictures(run, found)
        return list(found.values())

    def _fill(self, answer: AnswerView, attempt: Answer, sample: EvalSample) -> None:
        # A circular run's first reply is to the options in the order that the page shows.
        first, *others = outputs_in_store(sample.store) or [sample.output]
        answer.rotations = [reply_text(output)[-LONGEST_REPLY:] for output in others]
        if not first.empty:
            reply = reply_text(first)
            answer.reply, answer.shortened = reply[-LONGEST_REPLY:], len(reply) > LONGEST_REPLY
        if answer.outcome is Outcome.MISSING:
            return  # Its cause quotes the provider's error, which may quote a key or a path.
        if score := (sample.scores or {}).get(attempt.score_name):
            reason = (score.metadata or {}).get("judge_reason", score.explanation)
            answer.marking = (reason or "")[-LONGEST_REPLY:]

    def _add_pictures(self, run: Run, found: dict[QuestionId, QuestionView]) -> None:
        def lacks(question: QuestionView, why: str) -> None:
            question.why_no_picture = min(question.why_no_picture, why, key=_WHY_NO_PICTURE.index)

        bare = {s.location for s in run.sources if s.header.eval.config.log_images is False}
        wanted = []
        for id, question in found.items():
            attempt = next((each for each in run.questions.get(id, []) if each.sha256), None)
            if question.pictures or not attempt:
                continue
            if "blind" in run.options:
                lacks(question, "blind")
            elif attempt.log in bare:
                lacks(question, "imported" if run.imported else "unlogged")
            else:
                wanted.append(attempt)
        exact = self.board.description.kind == "thresholds"
        for start in range(0, len(wanted), _PICTURES_AT_ONCE):
            batch = wanted[start : start + _PICTURES_AT_ONCE]
            for attempt, sample in samples_of(batch, with_images=True, guard=self.skipped.reading):
                (question := found[attempt.id]).pictures = pictures_in(self.site, sample, exact)
                if any(part.type == "image" for m in sample.messages for part in m.content_list):
                    lacks(question, "unreadable")
                elif not sample.output.empty:
                    lacks(question, "none")

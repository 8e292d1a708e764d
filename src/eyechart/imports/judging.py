"""A judge's verdicts on saved replies. Its calls get logs of their own, so none is made twice."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalLog, EvalSample
from inspect_ai.model import ModelUsage
from inspect_ai.scorer import Score, Scorer

from eyechart.calls.call import DEFAULT_CONFIG, LEAN
from eyechart.calls.jobs import Job
from eyechart.calls.watch import Watch
from eyechart.game.players import NO_MODEL
from eyechart.hashes import sha256_of
from eyechart.imports.marking import Marked
from eyechart.scorers.grader import tried_judge
from eyechart.scorers.judge_prompt import JudgePrompt
from eyechart.scorers.scores import missing
from eyechart.solvers.ask import SPENT
from eyechart.solvers.logged_answer import logged_answer
from eyechart.store.outcomes import Outcome, outcome_of

_NAME = "verdicts"


@dataclass
class _Verdicts:
    """By the hash of what was judged."""

    known: dict[str, tuple[Score, ModelUsage | None]] = field(default_factory=dict)
    causes: dict[str, str] = field(default_factory=dict)

    def take(self, log: EvalLog, sample: EvalSample) -> None:
        score = next(iter((sample.scores or {}).values()), None)
        if score and outcome_of(score) is not Outcome.MISSING:
            self.known.setdefault(str(sample.id), (score, sample.role_usage.get("grader")))
        elif score and score.metadata:
            self.causes[str(sample.id)] = score.metadata["cause"]


class Judging:
    def __init__(self, model: str, prompt: JudgePrompt, log_dir: str) -> None:
        self.model, self.prompt = model, prompt
        record = {"judge": model, "judge_prompt_sha256": prompt.sha256}
        self._job = Job(_NAME, f"{log_dir}/{_NAME}", record)
        self._verdicts = self._job.gather(_Verdicts(), keep_recovered=False)

    def owed(self, replies: Sequence[Marked]) -> dict[str, Marked]:
        every = {_digest(each): each for each in replies}
        return {
            digest: each for digest, each in every.items() if digest not in self._verdicts.known
        }

    def ask(self, replies: Sequence[Marked], scorer: Scorer, **limits: int | None) -> None:
        """Pay for the verdicts that are lacking."""
        if not (owed := self.owed(replies)):
            return
        judge = tried_judge(self.model, self.prompt)
        task = Task(
            name=_NAME,
            dataset=[_sample(digest, each) for digest, each in owed.items()],
            solver=logged_answer(lambda state: owed[str(state.sample_id)].state.output),
            scorer=scorer,
            config=DEFAULT_CONFIG,
            early_stopping=Watch([]),
        )
        self._job.run(task, NO_MODEL, judge, **LEAN | limits)
        self._verdicts = self._job.gather(_Verdicts())

    def mark(self, reply: Marked, is_unread: bool) -> None:
        """`is_unread` says that it went to the judge only because no rule could tell."""
        if known := self._verdicts.known.get(digest := _digest(reply)):
            notes = (known[0].metadata or {}) | reply.state.store.get(SPENT, {}) | {"unread": True}
            if not is_unread:
                del notes["unread"]
            if "epoch" in notes:
                notes["epoch"] = reply.state.epoch
            reply.score = known[0].model_copy(update={"metadata": notes})
            reply.judge_usage = known[1]
        else:
            cause = self._verdicts.causes.get(digest, "the judge was not asked")
            reply.score = missing(reply.state, cause, "grader_failed")


def _digest(reply: Marked) -> str:
    """Without the images, which a judge doesn't see, and which one copy of the data may lack."""
    question, output = reply.question, reply.state.output
    asked = [question.id, question.text, reply.sample.target, question.judge_answer, question.rule]
    return sha256_of([asked, reply.state.epoch, output.completion, output.stop_reason])[:24]


def _sample(digest: str, reply: Marked) -> Sample:
    return reply.sample.model_copy(update={"id": digest})

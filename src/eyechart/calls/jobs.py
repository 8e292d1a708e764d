"""Calls that are about a run, and no part of it: an audit's, an import's judge's, a diagnosis's."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from typing import Any

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalLog, EvalSample
from inspect_ai.model import Model, ModelOutput, ModelUsage
from inspect_ai.scorer import Score, Scorer
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import registry_info

from eyechart.calls.call import DEFAULT_CONFIG
from eyechart.calls.display import sample_list
from eyechart.calls.resume import P, gather, warn_of_lost_calls
from eyechart.calls.watch import Watch
from eyechart.errors import brief
from eyechart.store.logs import JOB, logs_in
from eyechart.store.marks import Outcome, outcome_of

StoredReplies = Sequence[tuple[Sample, ModelOutput]]


@dataclass(frozen=True)
class Job:
    """Its logs have `record` in place of a run's, so no report ranks them."""

    name: str
    folder: str
    record: Mapping[str, object]
    """Logs with the same one hold calls that need not be made again."""

    def logs(self) -> list[EvalLog]:
        found, key = logs_in(self.folder, self.name), JOB + self.name
        return [log for log in found if (log.eval.metadata or {}).get(key) == self.record]

    def gather(self, paid: P, *, keep_recovered: bool = True) -> P:
        return gather(paid, self.logs(), keep_recovered=keep_recovered)

    def run(self, task: Task, model: Model | str, judge: Model | None, **options: Any) -> EvalLog:
        earlier = self.logs()
        warn_of_lost_calls([h for h in earlier if h.eval.task_id == earlier[-1].eval.task_id])
        with redirect_stdout(sys.stderr):
            logs = eval(
                task,
                model,
                model_roles={"grader": judge} if judge else None,
                metadata={JOB + self.name: dict(self.record)},
                log_dir=self.folder,
                log_format="eval",
                display="none",
                fail_on_error=False,
                **options,
            )
        if not logs or logs[0].status == "cancelled":  # Inspect has caught a Ctrl-C.
            raise KeyboardInterrupt
        return logs[0]


@dataclass
class Verdicts:
    """A judge's verdicts on replies that are already stored."""

    job: Job
    key_of: Callable[[EvalSample], str]
    """The hash of what a sample had judged. Verdicts and causes are kept by it."""
    known: dict[str, tuple[Score, ModelUsage | None]] = field(default_factory=dict)
    causes: dict[str, str] = field(default_factory=dict)
    """Why there is none."""

    def take(self, log: EvalLog, sample: EvalSample) -> None:
        score, key = next(iter((sample.scores or {}).values()), None), self.key_of(sample)
        if score and outcome_of(score) is not Outcome.MISSING:
            self.known.setdefault(key, (score, sample.role_usage.get("grader")))
        elif score and score.metadata:
            self.causes[key] = score.metadata["cause"]
        elif sample.error:
            interrupted = sample.error.message.startswith("CancelledError")
            self.causes[key] = "interrupted" if interrupted else brief(sample.error.message)

    def ask(self, replies: StoredReplies, scorer: Scorer, judge: Model, **options: Any) -> EvalLog:
        by_id = {sample.id: output for sample, output in replies}
        task = Task(
            name=self.job.name,
            dataset=[sample for sample, _ in replies],
            solver=logged_answer(lambda state: by_id[state.sample_id]),
            scorer=scorer,
            config=DEFAULT_CONFIG,
            early_stopping=Watch([]),
            viewer=sample_list(registry_info(scorer).name.rpartition("/")[2]),
        )
        try:
            return self.job.run(task, "none/none", judge, **options)
        finally:  # After a Ctrl-C too.
            self.job.gather(self)


@solver
def logged_answer(output_of: Callable[[TaskState], ModelOutput] = lambda s: s.output) -> Solver:
    """Give each sample the output that `output_of` finds for it, with no call."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.output = output_of(state).model_copy(update={"usage": None})  # It is the run's cost.
        state.messages.append(state.output.message)
        return state

    return solve

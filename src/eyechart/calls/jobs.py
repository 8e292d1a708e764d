"""Calls that are about a run, and no part of it: an audit's, an import's judge's, a diagnosis's."""

import sys
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

from inspect_ai import Task, eval
from inspect_ai.log import EvalLog
from inspect_ai.model import Model, ModelConfig, get_model

from eyechart.calls.faults import plain_message
from eyechart.calls.resume import P, gather, warn_of_lost_calls
from eyechart.errors import EyechartError
from eyechart.store.logs import logs_in
from eyechart.store.sources import JOB


@dataclass(frozen=True)
class Job:
    """Its logs have `record` in place of a run's, so no report ranks them."""

    name: str
    folder: str
    record: Mapping[str, object]
    """Logs with the same one hold calls that need not be made again."""

    @property
    def metadata(self) -> dict[str, Any]:
        return {JOB + self.name: dict(self.record)}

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
                metadata=self.metadata,
                log_dir=self.folder,
                log_format="eval",
                display="none",
                fail_on_error=False,
                **options,
            )
        if not logs or logs[0].status == "cancelled":  # Inspect has caught a Ctrl-C.
            raise KeyboardInterrupt
        return logs[0]


def connect(model: ModelConfig | str) -> Model:
    """A model by its name, or as a log records it."""
    own = ModelConfig(model=model) if isinstance(model, str) else model
    try:
        with redirect_stdout(sys.stderr):  # Inspect announces its hooks at its first model.
            return get_model(
                own.model, config=own.config, base_url=own.base_url, memoize=False, **own.args
            )
    except Exception as error:  # Each provider raises its own.
        raise EyechartError(f"{own.model} can't be called: {plain_message(error)}") from None

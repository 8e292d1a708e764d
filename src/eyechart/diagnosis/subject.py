"""The run that is diagnosed: its task built again, its model and its judge."""

from collections.abc import Mapping
from contextlib import chdir
from dataclasses import dataclass

from inspect_ai.log import EvalLog
from inspect_ai.model import GenerateConfig, ModelConfig

from eyechart.calls import rebuilding
from eyechart.errors import EyechartError
from eyechart.results.boards import Board
from eyechart.results.paired_entries import only_run, run_named
from eyechart.results.report import read_report
from eyechart.results.runs import Run
from eyechart.store.logs import folder_of
from eyechart.store.outcomes import Outcome
from eyechart.store.settings import judge_role
from eyechart.tasks.question_task import QuestionTask

_CHOOSING = "give --name or --board"


@dataclass(frozen=True)
class Subject:
    board: Board
    run: Run
    task: QuestionTask
    model: ModelConfig
    judge: ModelConfig | None

    @property
    def header(self) -> EvalLog:
        return self.run.sources[-1].header


def read_subject(
    location: str,
    name: str | None = None,
    board: str | None = None,
    moved: Mapping[str, str] | None = None,
    base_url: str | None = None,
) -> Subject:
    """`moved` has the new places of the run's files, and `base_url` that of its model."""
    found, run = _run_at(location, name, board)
    _check(location, run)
    source = run.sources[-1]
    log, record = source.header.model_copy(deep=True), source.record
    rebuilding.check_moved(log, moved or {})
    log.eval.task_args_passed = log.eval.task_args_passed | rebuilding.places(moved)
    with chdir(rebuilding.launch_folder(log, record)):
        task = rebuilding.rebuilt(log, record)
    if not isinstance(task, QuestionTask):
        raise EyechartError(f"{location}: its task is not one that `question_task` made.")
    answered = {each.id: each.sha256 for each in run.answers if each.outcome is not Outcome.MISSING}
    rebuilding.check_unchanged(log, record, answered, task)
    rebuilding.follow_endpoints(log, record)
    # Inspect's cache would answer every repeat, and a batch would take hours for each try.
    anew = GenerateConfig(cache=False, batch=False)
    config = log.eval.model_generate_config.merge(log.plan.config).merge(anew)
    address = base_url or log.eval.model_base_url
    model = ModelConfig(model=run.model, config=config, base_url=address, args=log.eval.model_args)
    return Subject(found, run, task, model, judge_role(log) if task.judge_prompt else None)


def _run_at(location: str, name: str | None, board: str | None) -> tuple[Board, Run]:
    entry = only_run(location, board, name, _CHOOSING)
    assert isinstance(entry.board, Board)
    run = run_named(entry.board, entry.name)
    if run.suite and (folder := folder_of(run.sources[-1].header)) != location:
        # One of a suite's logs holds only a slice of the run.
        own = run.sources[-1].location
        for whole in read_report([folder]).boards:
            for other in whole.runs:
                if whole.basis == entry.board.basis and own in [s.location for s in other.sources]:
                    return whole, other
    return entry.board, run


def _check(location: str, run: Run) -> None:
    refusals = {
        "its replies were imported, so eyechart can't ask its model again": run.imported,
        "it was rescored. Diagnose the original log": run.is_rescored,
        "a blind run has no pictures to examine": "blind" in run.options,
        "a circular run's marks rest on several replies each. Diagnose a plain run: "
        "its options are rotated here": "circular" in run.options,
        "it ran with --solver, which can't be repeated from its log": "solver" in run.options,
        "no question in it has an outcome": run.counts["missing"] == len(run.answers),
    }
    if cause := next(filter(refusals.get, refusals), None):
        raise EyechartError(f"{location}: {cause}.")

"""What may not change unasked once a suite has results."""

from collections.abc import Iterator, Sequence

from eyechart.calls.addresses import refuse_changed_address
from eyechart.calls.entries import refuse_changed_model
from eyechart.errors import EyechartError
from eyechart.inspect_internals import task_arguments
from eyechart.results.answers import Answer
from eyechart.results.plans import Plan, cell_of
from eyechart.store.outcomes import Outcome
from eyechart.store.record import RunRecord
from eyechart.store.settings import settings_of
from eyechart.store.sources import Source
from eyechart.suites.benchmarks import prepared
from eyechart.suites.cells import Cell, Cells, Share, identity_of
from eyechart.suites.file import SuiteFile


def refuse_changes(cells: Cells) -> None:
    """Until a model has a result, say after a misspelling, its entry can still be mended."""
    paid = [(source, some) for source, attempts in cells.logs if (some := _answered(attempts))]
    refuse_other_addresses(cells.file, [source for source, _ in paid])
    for cell in cells.all:
        alike = [(s, attempts) for s, attempts in paid if cell_of(s).asking == cell.record.asking]
        own = [(s, attempts) for s, attempts in alike if s.label == cell.model.name]
        place = ("models", cells.file.suite.models.index(cell.model))
        for source, _ in own:
            subject, then = f"{cell.model.name} has run", identity_of(source)
            refuse_changed_model(cells.file.source, place, subject, then, cell.identity)
        # A new model is asked as the others were, even if they have left the file.
        for source, attempts in own if any(s.record.closing for s, _ in alike) else alike:
            _refuse_other_closing(cells.file, cell, source, attempts)
        for source in () if own else (s for s, _ in paid if s.label == cell.model.name):
            _refuse_other_prompt(cells.file, cell, source)


def refuse_other_models(file: SuiteFile, sources: Sequence[Source]) -> None:
    """For commands that only read: the answers in `sources` must be those of the file's models."""
    refuse_other_addresses(file, sources)
    for n, model in enumerate(file.suite.models):
        now = {"model": model.model, **settings_of(model.config, model.model_args)}
        for spec in (each.header.eval for each in sources if each.label == model.name):
            # Not the plan's settings, which include the task's own.
            then = {"model": spec.model, **settings_of(spec.model_generate_config, spec.model_args)}
            refuse_changed_model(file.source, ("models", n), f"{model.name} has run", then, now)


def edited(file: SuiteFile, plan: Plan) -> Iterator[str]:
    """The benchmarks whose newest log is not of the questions that the file now gives.

    Only sheets on this machine are opened, so that nothing is downloaded and no user's code runs.
    """
    for entry in file.suite.benchmarks:
        log = plan.newest.get(entry.name)
        is_sheet = entry.task.removeprefix("eyechart/") == "visual_qa"
        if not (log and is_sheet and plan.entries[entry.name].data):
            continue
        try:
            now = prepared(file, entry).record
        except EyechartError:  # A machine that only reads the results may lack the pictures.
            continue
        then = RunRecord.of(log.header) or log.record  # A report joins the hashes of mended data.
        asked = then.data.sha256, then.options, log.header.eval.config.epochs or 1
        if asked != (now.data.sha256, now.options, entry.epochs):
            yield entry.name


def refuse_other_addresses(file: SuiteFile, sources: Sequence[Source]) -> None:
    for n, model in enumerate(file.suite.models):
        for source in (each for each in sources if each.label == model.name):
            refuse_changed_address(file.source, ("models", n), model, source.header)


def _answered(attempts: Sequence[Answer]) -> list[Answer]:
    return [each for each in attempts if each.outcome is not Outcome.MISSING or each.spent]


def _refuse_other_closing(
    file: SuiteFile, cell: Cell, source: Source, attempts: Sequence[Answer]
) -> None:
    benchmark = cell.benchmark
    if source.record.closing or not benchmark.record.closing:
        return
    if benchmark.task.options.as_written is not None:  # The user has chosen.
        return
    pending = {(each.metadata or {})["question_sha256"] for each in cell.pending(Share())}
    if any(each.sha256 in pending and not each.options for each in attempts):
        raise file.source.error(
            ("benchmarks", file.suite.benchmarks.index(benchmark.entry)),
            f"{source.label} was asked the open questions of {benchmark.name} as they are "
            "written, and by default they now end with a line that asks for a final answer. To "
            "keep the stored replies, add `as_written: true` to this benchmark. To pay for its "
            "open questions again with that line, add `as_written: false`.",
        )


def _refuse_other_prompt(file: SuiteFile, cell: Cell, source: Source) -> None:
    """The entry is as it was, so it is the task that has changed its prompt."""
    benchmark, record = cell.benchmark, source.record
    given = task_arguments(benchmark.task)
    is_same_entry = (cell_of(source).benchmark, record.benchmark, record.options) == (
        benchmark.name,
        benchmark.record.benchmark,
        benchmark.record.options,
    ) and source.header.eval.task_args_passed == given
    has_changed = record.prompt_sha256 != benchmark.record.prompt_sha256
    if is_same_entry and has_changed and benchmark.task.options.prompt_file is None:
        raise file.source.error(
            ("benchmarks", file.suite.benchmarks.index(benchmark.entry)),
            f"{cell.model.name} was asked {benchmark.name} with another prompt than it has "
            "now. To keep the stored replies, give this benchmark a `prompt_file` with the "
            "earlier prompt, which CHANGELOG.md has if it was eyechart's. To pay for its "
            "questions again, give it a new `name`.",
        )

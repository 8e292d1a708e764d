"""What may not change unasked once a suite has results."""

from collections.abc import Sequence

from eyechart.calls.entries import refuse_changed_address, refuse_changed_model
from eyechart.inspect_internals import task_arguments
from eyechart.results.answers import Answer
from eyechart.results.plans import cell_of
from eyechart.results.suite_file import SuiteFile
from eyechart.store.sources import Source
from eyechart.suites.cells import Cell, Cells, JobShare, identity_of


def refuse_changes(cells: Cells) -> None:
    """Until a model has a result, say after a misspelling, its entry can still be corrected."""
    paid = [
        (log, some)
        for log, own in cells.logs.items()
        if (some := [a for a in own if a.is_paid_for])
    ]
    for cell in cells.all:
        alike = [(s, answers) for s, answers in paid if cell_of(s).asking == cell.record.asking]
        own = [(s, answers) for s, answers in alike if s.label == cell.model.name]
        place = ("models", cells.file.suite.models.index(cell.model))
        for source in (log for log, _ in paid if log.label == cell.model.name):
            refuse_changed_address(cells.file.source, place, cell.model, source.header)
        for source, _ in own:
            subject, then = f"{cell.model.name} has run", identity_of(source)
            refuse_changed_model(cells.file.source, place, subject, then, cell.identity)
        # A new model is asked as the others were, even if they have left the file.
        for source, answers in own if any(s.record.closing for s, _ in alike) else alike:
            _refuse_other_closing(cells.file, cell, source, answers)
        for source in () if own else (s for s, _ in paid if s.label == cell.model.name):
            _refuse_other_prompt(cells.file, cell, source)


def _refuse_other_closing(
    file: SuiteFile, cell: Cell, source: Source, answers: Sequence[Answer]
) -> None:
    benchmark = cell.benchmark
    if source.record.closing or not benchmark.record.closing:
        return
    if benchmark.task.options.as_written is not None:  # The user has chosen.
        return
    pending, ids = {each.id for each in cell.pending(JobShare())}, benchmark.questions.ids(answers)
    if any(ids.get(each.id) in pending and not each.options for each in answers):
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

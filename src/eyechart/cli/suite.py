"""`eyechart run`."""

import json
import shlex
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from inspect_ai.model import get_model

from eyechart.calls.budget import needs_price
from eyechart.calls.estimates import Range
from eyechart.calls.faults import remedy
from eyechart.cli.arguments import ALL_FORMATS, format_option, max_cost_option
from eyechart.cli.dotenv import load_dotenv
from eyechart.cli.report import print_scorecard
from eyechart.cli.terminal import progress, show, tell
from eyechart.errors import EyechartError
from eyechart.results.suite_file import SuiteFile
from eyechart.results.tables import counted, money
from eyechart.store.logs import sole_use
from eyechart.suites.benchmarks import prepare
from eyechart.suites.cells import Cell, Cells, JobShare
from eyechart.suites.changes import refuse_changes
from eyechart.suites.costs import Pending, estimate
from eyechart.suites.dispatch import Dispatcher
from eyechart.suites.run import (
    check_judge,
    check_keys,
    check_room,
    pending_at_most,
    run_all,
    run_until_decided,
)
from eyechart.suites.tables import decisions_section, pending_rows, pending_section
from eyechart.suites.workers import Abandoned


def _share(context: click.Context, option: click.Parameter, value: str) -> JobShare:
    number, _, of = value.partition("/")
    if not (number.isdecimal() and of.isdecimal() and 1 <= int(number) <= int(of)):
        raise click.BadParameter(f"expected K/N with K from 1 to N, such as 2/8, not {value}")
    return JobShare(int(number), int(of))


@click.command()
@click.argument("path", type=click.Path(path_type=Path), metavar="FILE")
@click.option("--dry-run", is_flag=True, help="List the calls still to make, and their cost.")
@click.option(
    "--until-decided",
    is_flag=True,
    help="Stop each model once it is shown to differ from the baseline.",
)
@max_cost_option
@click.option(
    "--share", default="1/1", callback=_share, metavar="K/N", help="Do only job K's part of N."
)
@format_option(ALL_FORMATS)
def run(**options: Any) -> bool:
    """Run, resume or extend the suite in FILE, and print its scorecard.

    A suite lists models and benchmarks. Only the calls that its logs lack are made.
    """
    return run_suite(**options)


def run_suite(
    path: Path,
    dry_run: bool = False,
    until_decided: bool = False,
    max_cost: float | None = None,
    share: JobShare | None = None,
    format: str = "table",
) -> bool:
    """Whether nothing is left to do."""
    load_dotenv()
    file, own = SuiteFile.read(path), share or JobShare()
    if until_decided:
        _check_decidable(file, own)
    with redirect_stdout(sys.stderr):  # Libraries and users' tasks may print.
        get_model("none/none")  # Inspect announces the hooks that it finds at its first model.
        benchmarks = prepare(file)
    lock = sole_use(file.suite.log_dir, "`eyechart run`", f"{own.number}-{own.of}." * (own.of > 1))
    with nullcontext() if dry_run else lock:
        cells = Cells(file, benchmarks, own, until_decided, keep_recovered=not dry_run)
        refuse_changes(cells)
        cells.resume()
        samples = pending_at_most(cells, until_decided)
        is_priced = dry_run or max_cost is not None
        pending = [estimate(cell, each, cells.all, is_priced) for cell, each in samples.items()]
        if dry_run:
            _print_pending(cells, pending, until_decided, format)
            return True
        try:
            with redirect_stdout(sys.stderr):
                dispatcher = _ask(cells, pending, until_decided, max_cost)
        except Abandoned:
            tell(f"Stopped. To resume: {_command(file, until_decided, own)}")
            return False
        if own.of == 1:
            cells.note_changes()
    if own.of > 1 and (theirs := sum(len(cell.pending(JobShare())) for cell in cells.all)):
        tell(f"All the shares together have {counted(theirs, 'question')} left.")
    elif cells.sources:
        print_scorecard(cells.scorecard(), format)
    if until_decided and format in ("table", "md"):
        click.echo()
        show([decisions_section(cells)], format)
    if left := pending_at_most(cells, until_decided):
        causes = _explain(list(left), dispatcher, max_cost)
        how = "After the change that is named above" if any(map(remedy, causes)) else "To resume"
        count = counted(sum(map(len, left.values())), "question is", "questions are")
        tell(f"INCOMPLETE: {count} left. {how}: {_command(file, until_decided, own)}")
    return not left


def _check_decidable(file: SuiteFile, share: JobShare) -> None:
    if not file.suite.baseline or len(file.suite.models) < 2:
        raise EyechartError(
            f"{file.source.file}: --until-decided needs a `baseline`, and another model to compare."
        )
    if share.of > 1:
        raise EyechartError(
            "--until-decided needs all the results at hand, so it takes no --share."
        )


def _print_pending(
    cells: Cells, pending: Sequence[Pending], until_decided: bool, format: str
) -> None:
    if format == "json":
        click.echo(json.dumps(pending_rows(pending), indent=1))
    else:
        show([pending_section(pending, until_decided)], format)
    try:
        check_keys(cells, pending)
    except EyechartError as error:  # An estimate is still of use on a machine with no keys.
        for line in error.message.splitlines():
            tell(f"WARNING: {line}")


def _ask(
    cells: Cells, pending: Sequence[Pending], until_decided: bool, max_cost: float | None
) -> Dispatcher | None:
    if not pending:
        tell("Nothing is left to ask. No model is called.")
        return None
    file = cells.file
    if max_cost is not None:
        _check_prices(file, pending)
    limits = check_keys(cells, pending)
    check_room(file)
    check_judge(file, pending)
    totals: Counter[str] = Counter()
    each: dict[Cell, Range] = {}
    for own in pending:
        totals[own.cell.model.name] += own.questions
        mean = ((own.cost or Range()) + (own.judge_cost or Range())) * (1 / own.questions)
        each[own.cell] = replace(mean, high=own.dearest)
    questions = counted(totals.total(), "question")
    if any(own.calls.high for own in pending):
        tell(f"Asking {'up to ' * until_decided}{questions}.")
    else:
        tell(f"Marking the stored replies to {questions}. No answer is bought.")
    with progress(totals) as advance:
        dispatcher = Dispatcher(max_cost, each, advance, lambda text: tell(f"WARNING: {text}"))
        (run_until_decided if until_decided else run_all)(cells, limits, dispatcher)
    if spent := dispatcher.budget.spent:
        tell(f"The calls that have a price cost {money(spent)}.")
    return dispatcher


def _check_prices(file: SuiteFile, pending: Sequence[Pending]) -> None:
    for model in (
        each.cell.model for each in pending if each.calls.high and not each.cell.model.price
    ):
        raise file.source.error(("models", file.suite.models.index(model)), needs_price(model.name))
    if any(each.judge_cost is None for each in pending):
        raise file.source.error(["judge"], needs_price("the judge"))


def _explain(
    left: Sequence[Cell], dispatcher: Dispatcher | None, max_cost: float | None
) -> list[str]:
    """Say why questions are left, and return the causes."""
    if not dispatcher:
        return []
    alike = defaultdict(list)
    for cell in left:
        dispatcher.has_stopped(cell)
        if cause := dispatcher.failures.get(cell) or dispatcher.causes.get(cell):
            alike[cell.model.name, cause].append(cell.benchmark.name)
    for (name, cause), benchmarks in alike.items():
        tell(f"WARNING: {name} on {', '.join(benchmarks)}: {cause}")
    if dispatcher.unaffordable:
        tell(f"Stopped, since another question could take the cost past --max-cost {max_cost:g}.")
    return [cause for _, cause in alike]


def _command(file: SuiteFile, until_decided: bool, share: JobShare) -> str:
    flags = ["--until-decided"] * until_decided + (["--share", share.name] if share.name else [])
    return shlex.join(["eyechart", "run", file.shown, *flags])

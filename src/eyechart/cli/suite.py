"""`eyechart run`, and what it prints besides the scorecard."""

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

from eyechart.calls.budget import LONGEST_REPLY, Range, needs_price, total
from eyechart.calls.faults import remedy
from eyechart.cli.arguments import flag, format_option, intervals_option, max_cost_option
from eyechart.cli.report import print_scorecard
from eyechart.cli.terminal import output, progress, tell, tell_cost, warn
from eyechart.errors import EyechartError
from eyechart.results.suite_file import SuiteFile
from eyechart.results.tables import Grid, Section
from eyechart.results.text import cost_cells, counted, p_value
from eyechart.stats.paired import ALPHA
from eyechart.store.logs import sole_use
from eyechart.suites import run as running
from eyechart.suites.benchmarks import prepare
from eyechart.suites.cells import Cell, Cells, JobShare, refuse_changes
from eyechart.suites.pending import Pending, check_judge, check_keys, check_room, estimate
from eyechart.suites.run import Abandoned, Dispatcher, evidence_on, pending_at_most


def _share(context: click.Context, option: click.Parameter, value: str) -> JobShare:
    number, _, of = value.partition("/")
    if not (number.isdecimal() and of.isdecimal() and 1 <= int(number) <= int(of)):
        raise click.BadParameter(f"expected K/N with K from 1 to N, such as 2/8, not {value}")
    return JobShare(int(number), int(of))


@click.command()
@click.argument("path", type=click.Path(path_type=Path), metavar="FILE")
@flag("--dry-run", help="List the calls still to make, and their cost.")
@flag("--until-decided", help="Stop each model once it is shown to differ from the baseline.")
@max_cost_option
@click.option(
    "--share", default="1/1", callback=_share, metavar="K/N", help="Do only job K's part of N."
)
@format_option("md", "latex", "csv")
@intervals_option
def run(path: Path, until_decided: bool, share: JobShare, format: str, **given: Any) -> bool:
    """Run, resume or extend the suite in FILE, and print its scorecard.

    A suite lists models and benchmarks. Only the calls that its logs lack are made.
    """
    file, dry_run, max_cost = SuiteFile.read(path), given["dry_run"], given["max_cost"]
    if until_decided and not (file.suite.baseline and len(file.suite.models) > 1):
        needs = "a `baseline`, and another model to compare"
        raise EyechartError(f"{file.source.file}: --until-decided needs {needs}.")
    if until_decided and share.name:
        needs = "all the results at hand, so it takes no --share"
        raise EyechartError(f"--until-decided needs {needs}.")
    flags = ["--until-decided"] * until_decided + (["--share", share.name] if share.name else [])
    command = shlex.join(["eyechart", "run", file.short_path, *flags])
    with redirect_stdout(sys.stderr):  # Libraries and users' tasks may print.
        get_model("none/none")  # Inspect announces the hooks that it finds at its first model.
        benchmarks = prepare(file)
    lock = f"{share.number}-{share.of}." if share.name else ""
    with nullcontext() if dry_run else sole_use(file.suite.log_dir, "`eyechart run`", lock):
        cells = Cells(file, benchmarks, share, until_decided, keep_recovered=not dry_run)
        refuse_changes(cells)
        for cell in cells.all:
            cell.resume(share)
        samples = pending_at_most(cells, until_decided)
        is_priced = dry_run or max_cost is not None
        pending = [estimate(cell, each, cells.all, is_priced) for cell, each in samples.items()]
        if dry_run:
            _print_pending(pending, until_decided, format)
            try:
                check_keys(cells, pending)
            except EyechartError as error:  # An estimate is still of use on a machine with no keys.
                warn(*error.message.splitlines())
            return True
        try:
            with redirect_stdout(sys.stderr):
                dispatcher = _ask(cells, pending, until_decided, max_cost)
        except Abandoned:
            tell(f"Stopped. To resume: {command}")
            return False
        if not share.name:
            cells.note_changes()
    if share.name and (theirs := sum(len(cell.pending(JobShare())) for cell in cells.all)):
        tell(f"All the shares together have {counted(theirs, 'question')} left.")
    elif cells.sources:
        print_scorecard(cells.scorecard(), format, given["intervals"])
    if until_decided and format in ("table", "md"):
        click.echo()
        output(format, [_decisions(cells)])
    if left := pending_at_most(cells, until_decided):
        causes = _explain(list(left), dispatcher, max_cost) if dispatcher else []
        how = "After the change that is named above" if any(map(remedy, causes)) else "To resume"
        count = counted(sum(map(len, left.values())), "question is", "questions are")
        tell(f"INCOMPLETE: {count} left. {how}: {command}")
    return not left


def _ask(
    cells: Cells, pending: Sequence[Pending], until_decided: bool, max_cost: float | None
) -> Dispatcher | None:
    if not pending:
        tell("Nothing is left to ask. No model is called.")
        return None
    file = cells.file
    if max_cost is not None:
        for model in (each.cell.model for each in pending if each.calls.high):
            if not model.price:
                place = "models", file.suite.models.index(model)
                raise file.source.error(place, needs_price(model.name))
        if any(each.judge_cost is None for each in pending):
            raise file.source.error(["judge"], needs_price("the judge"))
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
        dispatcher = Dispatcher(max_cost, each, advance, warn)
        if until_decided:
            running.run_until_decided(cells, limits, dispatcher)
        else:
            running.ask(cells, pending_at_most(cells, False), limits, dispatcher)
    tell_cost(dispatcher.budget.spent)
    return dispatcher


def _explain(left: Sequence[Cell], dispatcher: Dispatcher, max_cost: float | None) -> list[str]:
    """Say why questions are left, and return the causes."""
    alike = defaultdict(list)
    for cell in left:
        dispatcher.has_stopped(cell)
        if cause := dispatcher.failures.get(cell) or dispatcher.causes.get(cell):
            alike[cell.model.name, cause].append(cell.benchmark.name)
    for (name, cause), benchmarks in alike.items():
        warn(f"{name} on {', '.join(benchmarks)}: {cause}")
    if dispatcher.unaffordable:
        tell(f"Stopped, since another question could take the cost past --max-cost {max_cost:g}.")
    return [cause for _, cause in alike]


def _print_pending(pending: Sequence[Pending], until_decided: bool, format: str) -> None:
    """Programs read the keys of its JSON: add, but never rename."""
    rows, cells = [], []
    for each in pending:
        name, benchmark = each.cell.model.name, each.cell.benchmark.name
        rows.append([name, benchmark, *_cells([each]), each.basis if each.cost else "no price"])
        cells.append({"name": name, "benchmark": benchmark} | _totals([each]))
    rows.append(["Total", "", *_cells(pending), ""])
    headings = ["Model", "Benchmark", "Calls", "Judge's calls", "Cost", "Range", "Estimated from"]
    whole = _totals(pending)
    trial = ", and one to try the judge" * bool(whole["judge_calls"].high)
    notes = [f"{_count(whole['calls'] + whole['judge_calls'])} calls in all{trial}."]
    if until_decided:
        notes.append("That is the most: --until-decided stops where it can.")
    if unpriced := dict.fromkeys(each.cell.model.name for each in pending if not each.cost):
        notes.append(f"To estimate a cost, give a `price` to {', '.join(unpriced)}.")
        if priced := [each for each in pending if each.cost]:
            *_, likely, span = _cells(priced)
            notes.append(f"The others should cost {likely} ({span}).")
    if any(not each.judge_cost for each in pending):
        notes.append("The judge has no `price`, so the costs leave it out.")
    if any(each.cost and each.basis != "its own calls" for each in pending):
        notes.append(
            f"Going by sizes, a range allows for replies of 1 to {LONGEST_REPLY:,} tokens, or to "
            "`max_tokens`. A first run with a small --max-cost narrows it."
        )
    section = Section("Calls still to make", grids=[Grid(headings, rows, (0, 1, 6))], notes=notes)
    done = Section("Calls still to make: 0. The suite is done.")
    output(format, [section if pending else done], whole | {"cells": cells})


def _totals(pending: Sequence[Pending]) -> dict[str, Any]:
    return {
        "questions": sum(each.questions for each in pending),
        "calls": sum((each.calls for each in pending), Range()),
        "judge_calls": sum((each.judge_calls for each in pending), Range()),
        "cost": total([each.cost and each.cost + (each.judge_cost or Range()) for each in pending]),
    }


def _cells(pending: Sequence[Pending]) -> list[str]:
    _, calls, verdicts, cost = _totals(pending).values()
    return [_count(calls), _count(verdicts), *cost_cells(cost)]


def _count(calls: Range) -> str:
    low, high = round(calls.low), round(calls.high)
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def _decisions(cells: Cells) -> Section:
    baseline, rows = cells.file.suite.baseline, []
    for cell in (cell for cell in cells.all if cell.model.name != baseline):
        found, planned = evidence_on(cells, cell), cell.benchmark.planned
        asked = planned - len(cell.pending(cells.share))
        verdict = "undecided" if asked < planned else "asked in full"
        if found.p < ALPHA:
            verdict = "better" if found.lead > 0 else "worse"
        counts = f"{asked:,} of {planned:,}"
        rows.append([cell.model.name, cell.benchmark.name, verdict, counts, p_value(found.p)])
    unasked = sum(len(cell.pending(cells.share)) for cell in cells.all)
    notes = [
        "p is from the sequential test, corrected for the number of benchmarks. "
        f"{counted(unasked, 'question is', 'questions are')} unasked."
    ]
    grid = Grid(["Model", "Benchmark", "Verdict", "Questions", "p"], rows, (0, 1, 2))
    return Section(f"Against {baseline}", grids=[grid], notes=notes)

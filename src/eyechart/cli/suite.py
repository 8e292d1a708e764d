"""`eyechart run`, and what it prints besides the scorecard."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from eyechart.calls.budget import LONGEST_REPLY, Range, total
from eyechart.cli.arguments import flag, format_option, intervals_option, max_cost_option
from eyechart.cli.report import print_scorecard, sweep_margin
from eyechart.errors import EyechartError
from eyechart.results.suite_file import SuiteFile
from eyechart.results.tables import Grid, Section
from eyechart.results.terminal import output, tell, warn
from eyechart.results.text import cost_cells, counted, p_value
from eyechart.stats.paired import ALPHA
from eyechart.suites.cells import Cells, JobShare
from eyechart.suites.pending import Pending, check_keys
from eyechart.suites.run import Abandoned, evidence_on
from eyechart.suites.suite_run import SuiteRun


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
@sweep_margin
def run(path: Path, until_decided: bool, share: JobShare, format: str, **given: Any) -> bool:
    """Run, resume or extend the suite in FILE, and print its scorecard.

    A suite lists models and benchmarks. Only the calls that its logs lack are made.
    """
    job = SuiteRun(SuiteFile.read(path), until_decided, given["max_cost"], share)
    try:
        with redirect_stdout(sys.stderr):  # Libraries and users' tasks may print.
            pending, cells = job.ask(given["dry_run"]), job.cells
    except Abandoned:
        tell(f"Stopped. To resume: {job.command}")
        return False
    if given["dry_run"]:
        _print_pending(pending, until_decided, format)
        try:
            with redirect_stdout(sys.stderr):
                check_keys(cells, pending)
        except EyechartError as error:  # An estimate is still of use on a machine with no keys.
            warn(*error.message.splitlines())
        return True
    if share.name and (theirs := sum(len(cell.pending(JobShare())) for cell in cells.all)):
        tell(f"All the shares together have {counted(theirs, 'question')} left.")
    elif cells.sources:
        print_scorecard(cells.scorecard(), format, given["intervals"], given["margin"])
    if until_decided and format in ("table", "md"):
        click.echo()
        output(format, [_decisions(cells)])
    return not job.tell_what_is_left()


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

"""What `eyechart run` prints besides the scorecard."""

from collections.abc import Sequence
from dataclasses import asdict

from eyechart.calls.estimates import LONGEST_REPLY, Range, total
from eyechart.results.tables import Grid, Section, cost_cells, counted, p_value
from eyechart.stats.paired import ALPHA
from eyechart.suites.cells import Cells
from eyechart.suites.costs import Pending
from eyechart.suites.run import evidence_on


def pending_section(pending: Sequence[Pending], until_decided: bool) -> Section:
    if not pending:
        return Section("Calls still to make: 0. The suite is done.")
    rows = []
    for each in pending:
        names = each.cell.model.name, each.cell.benchmark.name
        rows.append([*names, *_cells([each]), each.basis if each.cost else "no price"])
    rows.append(["Total", "", *_cells(pending), ""])
    headings = ["Model", "Benchmark", "Calls", "Judge's calls", "Cost", "Range", "Estimated from"]
    calls, verdicts, _ = _totals(pending)
    trial = ", and one to try the judge" * bool(verdicts.high)
    notes = [f"{_count(calls + verdicts)} calls in all{trial}."]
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
    return Section("Calls still to make", grids=[Grid(headings, rows, (0, 1, 6))], notes=notes)


def pending_rows(pending: Sequence[Pending]) -> dict[str, object]:
    """For JSON. Programs read these keys: add, but never rename."""

    def figures(some: Sequence[Pending]) -> dict[str, object]:
        ranges = zip(("calls", "judge_calls", "cost"), _totals(some), strict=True)
        questions = sum(each.questions for each in some)
        return {"questions": questions} | {key: each and asdict(each) for key, each in ranges}

    cells = [
        {"name": each.cell.model.name, "benchmark": each.cell.benchmark.name} | figures([each])
        for each in pending
    ]
    return figures(pending) | {"cells": cells}


def _totals(pending: Sequence[Pending]) -> tuple[Range, Range, Range | None]:
    """The models' calls, the judge's calls, and the cost of both."""
    calls = sum((each.calls for each in pending), Range())
    verdicts = sum((each.judge_calls for each in pending), Range())
    costs = [each.cost and each.cost + (each.judge_cost or Range()) for each in pending]
    return calls, verdicts, total(costs)


def _cells(pending: Sequence[Pending]) -> list[str]:
    calls, verdicts, cost = _totals(pending)
    return [_count(calls), _count(verdicts), *cost_cells(cost)]


def _count(calls: Range) -> str:
    low, high = round(calls.low), round(calls.high)
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"


def decisions_section(cells: Cells) -> Section:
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

"""Which comparison each kind of benchmark gets."""

from collections.abc import Callable

from eyechart.errors import EyechartError
from eyechart.results.paired_entries import BoardRow
from eyechart.results.paired_players import compare_players
from eyechart.results.paired_questions import compare_runs
from eyechart.results.paired_records import Comparison
from eyechart.results.paired_thresholds import compare_thresholds

COMPARISONS: dict[str, Callable[[BoardRow, BoardRow], Comparison]] = {
    "questions": compare_runs,
    "thresholds": compare_thresholds,
    "game": compare_players,
}


def compare_entries(a: BoardRow, b: BoardRow) -> Comparison:
    benchmark = a.board.benchmark
    if b.board.benchmark != benchmark:
        raise EyechartError(f"These are different benchmarks:\n  A: {a.label}\n  B: {b.label}")
    comparison = COMPARISONS[a.report.descriptions[benchmark].kind](a, b)
    for location, cause in (a.report.skipped.unreadable | b.report.skipped.unreadable).items():
        comparison.warnings.append(f"{location} can't be read, and is left out: {cause}")
        comparison.complete = False
    for location, cause in (a.report.skipped.unknown | b.report.skipped.unknown).items():
        comparison.warnings.append(f"{location} is left out: {cause}")
    return comparison

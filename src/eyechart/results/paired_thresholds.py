"""Two runs of the eye chart: their thresholds side by side, whatever their seeds."""

import numpy as np

from eyechart.errors import EyechartError
from eyechart.generated.thresholds import Status, Threshold
from eyechart.results.acuity import threshold_row, thresholds_of
from eyechart.results.boards import Board
from eyechart.results.paired_entries import BoardRow, run_named
from eyechart.results.paired_questions import compare_runs
from eyechart.results.paired_records import Comparison, ThresholdGap
from eyechart.results.runs import Run
from eyechart.stats.paired import holm


def compare_thresholds(a: BoardRow, b: BoardRow) -> Comparison:
    assert isinstance(a.board, Board)
    assert isinstance(b.board, Board)
    first, second = run_named(a.board, a.name), run_named(b.board, b.name)
    if a.board.basis["task version"] != b.board.basis["task version"]:
        raise EyechartError(
            f"The chart changed between these runs, so thresholds don't compare:\n"
            f"  A: version {a.board.basis['task version']}\n"
            f"  B: version {b.board.basis['task version']}"
        )
    ours, theirs = thresholds_of(first), thresholds_of(second)
    if not (shared := [name for name in ours if name in theirs]):
        raise EyechartError(f"No family is in both runs:\n  A: {a.label}\n  B: {b.label}")
    gaps = [threshold_gap(ours[name], theirs[name]) for name in shared]
    for gap, p in zip(gaps, holm([gap.p for gap in gaps]), strict=True):
        gap.p_holm = p
    comparison = compare_runs(a, b, pair=_seed(first) == _seed(second))
    for gap in gaps:
        gap.same_answers = comparison.same_answers
    if alone := sorted(ours.keys() ^ theirs.keys()):
        comparison.warnings.append(f"Left out, since only one run has them: {', '.join(alone)}.")
    if uneven := [name for name in shared if not _same_levels(ours[name], theirs[name])]:
        comparison.warnings.append(
            f"Not tested, since the runs have different levels: {', '.join(uneven)}."
        )
    return comparison.model_copy(update={"thresholds": gaps})


def _seed(run: Run) -> str:
    return run.sources[0].record.data.location


def _same_levels(a: Threshold, b: Threshold) -> bool:
    """A posterior reaches only a little past the levels that were asked."""
    return [level.amount for level in a.levels] == [level.amount for level in b.levels]


def threshold_gap(a: Threshold, b: Threshold) -> ThresholdGap:
    gap = ThresholdGap(name=a.family.name, a=threshold_row(a), b=threshold_row(b))
    # Beyond the same end of the scale, nothing tells two models apart.
    if not (a.fit and b.fit and _same_levels(a, b)) or a.status is b.status is not Status.MEASURED:
        return gap
    further = np.subtract.outer(b.fit.midpoints, a.fit.midpoints)
    lead = float((further > 0).mean())
    gap.p = max(2 * min(lead, 1 - lead), 1 / len(further))  # The quantiles resolve no less.
    gap.leads = "a" if lead > 0.5 else "b"
    if a.value and b.value:
        ends = (a.family.amount_at(-end) for end in np.quantile(further, [0.025, 0.975]))
        gap.ratio, (gap.low, gap.high) = a.value / b.value, sorted(ends)
    return gap

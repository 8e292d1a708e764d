"""Runs of the eye chart as thresholds, alone or side by side whatever their seeds."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from eyechart.errors import EyechartError
from eyechart.generated.thresholds import LevelAnswer, Status, Threshold, thresholds
from eyechart.results.compare_runs import compare_runs
from eyechart.results.comparison import BoardRow, Comparison, ThresholdGap
from eyechart.results.runs import Run
from eyechart.stats.paired import ALPHA, holm


def thresholds_of(run: Run) -> dict[str, Threshold]:
    # A question that no log reached has only its id, which starts with its family.
    return thresholds(
        LevelAnswer(
            a.id, str(a.id).partition("-")[0], a.amount or 0, a.options or 0, a.outcome, a.stray
        )
        for a in run.answers
    )


def holm_p(found: Mapping[str, Threshold]) -> dict[str, float]:
    """That guessing would do as well, corrected for the number of families."""
    return dict(zip(found, holm([result.p for result in found.values()]), strict=True))


def above_chance(found: Mapping[str, Threshold]) -> list[str]:
    return [name for name, p in holm_p(found).items() if p < ALPHA]


def threshold_rows(run: Run) -> dict[str, dict[str, Any]]:
    """For JSON. Programs read these keys: add, but never rename."""
    corrected = holm_p(found := thresholds_of(run))
    return {
        name: threshold_row(result) | {"p_holm": corrected[name]} for name, result in found.items()
    }


def threshold_row(result: Threshold) -> dict[str, Any]:
    return {
        "status": result.status.value,
        "threshold": result.value,
        "low": result.low,
        "high": result.high,
        "unit": result.family.unit,
        "text": str(result),
        "count": result.count,
        "missing": result.missing,
        "no_answer": result.no_answer,
        "ceiling": result.ceiling if result.value else None,
        "levels": [vars(level) for level in result.levels],
        "p": result.p,
    }


def compare_thresholds(a: BoardRow, b: BoardRow) -> Comparison:
    first, second = a.run, b.run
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
    seeds = {run.sources[0].record.data.location for run in (first, second)}
    comparison = compare_runs(a, b, by_id=len(seeds) == 1)
    for gap in gaps:
        gap.same_answers = comparison.same_answers
    if alone := sorted(ours.keys() ^ theirs.keys()):
        comparison.warnings.append(f"Left out, since only one run has them: {', '.join(alone)}.")
    if uneven := [name for name in shared if not _same_levels(ours[name], theirs[name])]:
        comparison.warnings.append(
            f"Not tested, since the runs have different levels: {', '.join(uneven)}."
        )
    return comparison.model_copy(update={"thresholds": gaps})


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

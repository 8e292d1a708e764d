"""A run of the eye chart, as thresholds."""

from collections.abc import Mapping
from typing import Any

from eyechart.generated.thresholds import LevelResult, QuestionLevel, Threshold, thresholds
from eyechart.results.answers import Answer
from eyechart.results.runs import Run
from eyechart.stats.paired import ALPHA, holm


def thresholds_of(run: Run) -> dict[str, Threshold]:
    return thresholds(LevelResult(a.id, _level(a), a.outcome, a.stray) for a in run.answers)


def _level(attempt: Answer) -> QuestionLevel:
    # A question that no log reached has only its id, which starts with its family.
    return QuestionLevel(
        str(attempt.id).partition("-")[0], attempt.amount or 0, attempt.options or 0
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

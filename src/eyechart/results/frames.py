"""Logs as pandas DataFrames, with the same merging and the same figures as `eyechart report`."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from inspect_ai.log import EvalSample
from pandas import DataFrame

from eyechart.calls.replies import reply_text
from eyechart.errors import logger
from eyechart.results.answers import Answer, samples_of
from eyechart.results.report import Locations, Report, read_report
from eyechart.results.rows import report_rows
from eyechart.results.runs import Run, cost_of
from eyechart.store.prices import Price, read_prices

Prices = str | os.PathLike[str] | Mapping[str, Price | Mapping[str, float]] | None

_ANSWER_COLUMNS = (
    *("benchmark", "ranking", "name", "model", "id", "epoch", "categories", "group", "question"),
    *("target", "reply", "read", "outcome", "correct", "score", "fields", "cut_off", "tokens"),
    *("input_tokens", "output_tokens", "reasoning_tokens", "cost", "judge_cost", "seconds"),
    *("log", "title", "authors_score"),
)
_BATCH = 500


def runs_df(logs: Locations = "logs", prices: Prices = None) -> DataFrame:
    """One row for each run: a row of `eyechart report`, with the keys of its JSON as columns.

    Args:
        logs: Log files and folders, local or remote.
        prices: Per million tokens, by model: a mapping, or the path of a YAML file.
    """
    report = _read(logs, prices)
    for run in (run for board in report.boards for run in board.failed):
        logger.warning(f"{run.name} has no result, so it has no row. {run.next_steps.advice()}")
    rows = report_rows(report)
    found = [{"benchmark": benchmark, **row} for benchmark in rows for row in rows[benchmark]]
    return DataFrame(found, columns=None if found else ["benchmark", "name", "model", "accuracy"])


def answers_df(logs: Locations = "logs", prices: Prices = None) -> DataFrame:
    """One row for each question that a run set out to ask, in each epoch.

    A missing answer has a row too, so the mean of `correct` is the run's accuracy. Draw & Guess
    asks no questions, and has no rows here. The arguments are those of `runs_df`.
    """
    return DataFrame(_answers(_read(logs, prices)), columns=list(_ANSWER_COLUMNS))


def _read(logs: Locations, prices: Prices) -> Report:
    locations = [logs] if isinstance(logs, str | os.PathLike) else logs
    if isinstance(prices, str | os.PathLike):
        prices = read_prices(os.fspath(prices))
    rates = {name: Price.model_validate(price) for name, price in (prices or {}).items()}
    report = read_report([os.fspath(location) for location in locations], rates)
    for location, cause in (report.skipped.unreadable | report.skipped.unknown).items():
        logger.warning(f"Skipped {location}: {cause}")
    for name, hint in report.unused_prices.items():
        logger.warning(f"There is a price for {name}, but no log has that name.{hint}")
    return report


def _answers(report: Report) -> Iterator[dict[str, Any]]:
    rankings: Counter[str] = Counter()
    for board in report.boards:
        rankings[board.benchmark] += bool(board.runs)
        ranking = rankings[board.benchmark] if board.runs else None
        shared = {"benchmark": board.benchmark, "ranking": ranking, "title": board.title}
        for run in board.runs + board.failed:
            for start in range(0, len(run.answers), _BATCH):
                answers = run.answers[start : start + _BATCH]
                samples = {answer[:2]: sample for answer, sample in samples_of(answers)}
                yield from (shared | _row(run, a, samples.get(a[:2])) for a in answers)


def _row(run: Run, answer: Answer, sample: EvalSample | None) -> dict[str, Any]:
    same = ("id", "epoch", "group", "score", "cut_off", "seconds", "log", "authors_score")
    row = {name: getattr(answer, name) for name in same} | {"name": run.name, "model": run.model}
    row |= {"categories": list(answer.category_names), "fields": dict(answer.fields)}
    row |= {"outcome": answer.outcome.value, "correct": answer.score == 1}
    spent, judged = answer.spent, answer.judge_spent
    row |= {
        "tokens": spent and spent.tokens,
        "input_tokens": spent and spent.tokens - spent.output,
        "output_tokens": spent and spent.output,
        "reasoning_tokens": spent and spent.reasoning,
        "cost": spent and cost_of([spent], run.price),
        "judge_cost": judged and cost_of([judged], run.judge_price),
    }
    if sample:
        score = (sample.scores or {}).get(answer.score_name)
        row |= {"question": sample.metadata.get("question"), "target": answer.key}
        row["reply"] = None if sample.output.empty else reply_text(sample.output)
        row["read"] = (score.answer or None) if score else None
    return row

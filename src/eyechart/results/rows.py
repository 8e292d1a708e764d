"""A report as plain rows, for JSON and CSV. Programs read these keys: add, but never rename."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from eyechart.game.results.baselines import Baseline
from eyechart.game.results.boards import GameBoard
from eyechart.game.results.standings import Standing
from eyechart.results import acuity
from eyechart.results.boards import Board
from eyechart.results.report import Report
from eyechart.results.runs import Run
from eyechart.results.tables import Grid
from eyechart.stats.intervals import Estimate
from eyechart.store.description import Description
from eyechart.store.figures import SCORE

Row = dict[str, Any]

SHARES = {"accuracy", "low", "high", "total", "draw", "guess", "self", "chance"}
SHARES |= {"score", "authors_score", "accuracy_low", "accuracy_high"}
"""The keys that hold a fraction."""
# "letters low" is taken, by the family's accuracy.
_THRESHOLD = {key: key for key in ("status", "threshold", "unit")} | {
    end: f"threshold {end}" for end in ("low", "high")
}


def report_rows(report: Report, with_published: bool = False) -> dict[str, list[Row]]:
    """By task: each ranking's rows in turn, best first, and then the published ones."""
    rows: dict[str, list[Row]] = defaultdict(list)
    numbers: Counter[str] = Counter()
    boards: list[Board | GameBoard] = [*(b for b in report.boards if b.runs), *report.games]
    for board in boards:
        numbers[board.benchmark] += 1
        common = {
            "published": False,
            "ranking": numbers[board.benchmark],
            "title": board.title,
            "basis": board.basis,
            "differs": board.differs,
        }
        if isinstance(board, Board):
            own = [_run_row(board, run) for run in board.runs]
        else:
            own = [_player_row(board, row) for row in board.standings]
            own += [_person_row(board, person) for person in board.people]
        rows[board.benchmark] += [row | common for row in own]
    for benchmark in filter(report.has_like_data, rows) if with_published else ():
        rows[benchmark] += _published_rows(report.descriptions[benchmark])
    return dict(rows)


def _estimates(estimates: Mapping[str, Estimate], key: str = "accuracy") -> dict[str, Row]:
    return {
        name: {key: each.value, "low": each.low, "high": each.high, "count": each.count}
        for name, each in estimates.items()
    }


def _run_row(board: Board, run: Run) -> Row:
    figures = run.figures
    return {
        "name": run.name,
        "model": run.model,
        "rank": run.rank,
        "accuracy": run.accuracy.value,
        "low": run.score.low,
        "high": run.score.high,
        "count": run.accuracy.count,
        "dataset_size": run.dataset_size,
        **{"partial_marks" if key == "partial" else key: n for key, n in run.counts.items()},
        "partial": run.is_partial,
        "incomplete": run.is_incomplete,
        "superseded": run.superseded,
        "chance": board.chance,
        "cost": run.cost,
        "judge_cost": run.judge_cost,
        "projected_cost": run.projected_cost,
        "tokens_per_question": run.tokens_per_question,
        "seconds_per_question": run.seconds_per_question,
        "categories": _estimates(run.categories),
        "options": run.options,
        "settings": run.settings,
        "label": run.label,
        "imported": run.imported and run.imported.harness,
        "disagreements": run.disagreements,
        "served": run.served,
        "judge_served": run.judge_served,
        "warnings": [caution.text for caution in run.cautions],
        "score": figures.score and figures.score.value,
        "accuracy_low": run.accuracy.low,
        "accuracy_high": run.accuracy.high,
        "authors_score": figures.authors and figures.authors.value,
        "figures": _estimates(figures.others, "score"),
        "clusters": figures.clusters,
        "broken_groups": 0 if figures.is_plain else figures.counted.broken,
        "stopped": run.is_stopped,
        "step": run.suite and run.suite.step,
        "judged": sum(attempt.unread for attempt in run.answers),
        "by": {column: _estimates(run.by(column)) for column in board.columns},
    } | (
        {"thresholds": acuity.threshold_rows(run)} if board.description.kind == "thresholds" else {}
    )


def _player_row(board: GameBoard, row: Standing) -> Row:
    low, high = row.interval or (None, None)
    player_calls = board.accounts[row.player.name]
    return {
        "name": row.player.name,
        "model": row.player.model,
        "tier": row.tier,
        "total": row.total,
        "low": low,
        "high": high,
        "draw": row.draw.value,
        "guess": row.guess.value,
        "self": row.own.value,
        "reference": row.player.reference,
        "words": row.words,
        "draw_count": row.draw.of,
        "guess_count": row.guess.of,
        "fouls": row.fouls.total(),
        "missing": row.missing,
        "partial": board.is_partial(row),
        "incomplete": board.is_incomplete,
        "cost": player_calls.cost(player_calls.calls),
        "projected_cost": board.projected_cost(row),
        "settings": row.player.settings,
        "served": player_calls.served,
        "warnings": [each.text for each in board.cautions if each.name == row.player.name],
    }


def _person_row(board: GameBoard, person: Baseline) -> Row:
    """With every key that a player's row has."""
    total, draw, guess = (person.scores.get(kind) for kind in ("total", "draw", "guess"))
    headline = total or draw or guess
    return dict.fromkeys(_player_row(board, board.standings[0])) | {
        "name": person.name,
        "person": True,
        "total": total and total.value,
        "low": headline and headline.low,
        "high": headline and headline.high,
        "draw": draw and draw.value,
        "guess": guess and guess.value,
        "reference": False,
        "words": person.words,
        "draw_count": draw.share.of if draw and draw.share else 0,
        "guess_count": guess.share.of if guess and guess.share else 0,
        "fouls": person.fouls,
        "missing": person.missing,
        "partial": True,
        "incomplete": bool(person.missing),
        "settings": {},
        "served": [],
        "warnings": [],
    }


def _published_rows(description: Description) -> list[Row]:
    rows = []
    for entry in description.published:
        if description.kind == "game":
            reference = entry.name.endswith("(reference)")
            scores: Row = {
                "total": entry.score,
                "draw": None,
                "guess": None,
                "reference": reference,
            }
        else:
            by_category = {name: {"accuracy": value} for name, value in entry.categories.items()}
            # A headline that is no plain accuracy must not be read as one.
            accuracy = None if SCORE in description.figures else entry.score
            scores = {"rank": None, "accuracy": accuracy, "categories": by_category}
            scores["score"] = entry.score
        marks = {"low": None, "high": None, "published": True, "title": description.published_by}
        rows.append({"name": f"{entry.name} (published)", "model": entry.name, **scores, **marks})
    return rows


def flat_grid(by_task: dict[str, list[Row]]) -> Grid:
    """`report_rows` as one table, for CSV. Shares are in percent."""
    rows = [_flat({"task": task, **row}) for task, rows in by_task.items() for row in rows]
    names = list(dict.fromkeys(name for row in rows for name in row))
    return Grid(names, [[row.get(name) for name in names] for row in rows])


def _flat(row: Row, prefix: str = "") -> Row:
    flat: Row = {}
    for key, value in row.items():
        if key in ("categories", "figures") and not prefix:
            for name, figures in value.items():
                flat |= _flat(figures, f"{name} ")
        elif key == "by":
            for column, values in value.items():
                for name, figures in values.items():
                    flat |= _flat(figures, f"{column}={name} ")
        elif key == "thresholds":
            for name, figures in value.items():
                flat |= {f"{name} {title}": figures[kept] for kept, title in _THRESHOLD.items()}
        elif isinstance(value, dict):
            flat[key] = "; ".join(f"{name}: {item}" for name, item in value.items())
        elif key in SHARES and value is not None:
            flat[prefix + key] = round(100 * value, 2)
        else:
            flat[prefix + key] = ", ".join(value) if isinstance(value, list) else value
    return flat

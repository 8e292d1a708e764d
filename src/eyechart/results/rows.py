"""A report as plain rows, for JSON and CSV. Programs read these keys: add, but never rename."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from eyechart.game.results.boards import GameBoard
from eyechart.game.results.standings import Baseline, Standing
from eyechart.results.boards import Board
from eyechart.results.figures import threshold_rows
from eyechart.results.report import Report
from eyechart.results.runs import Run
from eyechart.results.tables import Grid
from eyechart.stats.intervals import Estimate
from eyechart.store.description import Description
from eyechart.store.marks import SCORE, Outcome

JsonRow = dict[str, Any]

_SHARES = {"accuracy", "low", "high", "total", "draw", "guess", "self", "chance"}
_SHARES |= {"score", "authors_score", "accuracy_low", "accuracy_high"}
"""The keys that hold a fraction."""


def report_rows(report: Report, with_published: bool = False) -> dict[str, list[JsonRow]]:
    """By task: each ranking's rows in turn, best first, and then the published ones."""
    rows: dict[str, list[JsonRow]] = defaultdict(list)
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


def _estimates(scores: Mapping[str, Estimate]) -> dict[str, JsonRow]:
    return {
        name: {"score": each.value, "low": each.low, "high": each.high, "count": each.count}
        for name, each in scores.items()
    }


def _breakdown(scores: Mapping[str, Estimate], accuracies: Mapping[str, Estimate]) -> JsonRow:
    rows = _estimates(scores).items()
    return {name: {"accuracy": accuracies[name].value} | row for name, row in rows}


def _run_row(board: Board, run: Run) -> JsonRow:
    figures, counts = run.figures, dict(run.counts)
    partial_marks = counts.pop(Outcome.PARTIAL, 0)
    # With its partial marks as wrong answers, a run's mean marks are its accuracies.
    wrong = [a._replace(outcome=Outcome.WRONG) for a in run.answers if 0 < a.score < 1]
    strict = run.but_for(wrong) if wrong else run
    is_chart = board.description.kind == "thresholds"
    return {
        "name": run.name,
        "model": run.model,
        "rank": run.rank,
        "accuracy": run.accuracy.value,
        "low": run.score.low,
        "high": run.score.high,
        "count": run.accuracy.count,
        "dataset_size": run.dataset_size,
        **counts,
        "partial_marks": partial_marks,
        "partial": run.is_partial,
        "incomplete": run.is_incomplete,
        "superseded": run.superseded,
        "chance": board.chance,
        "cost": run.cost,
        "judge_cost": run.judge_cost,
        "projected_cost": run.projected_cost,
        "tokens_per_question": run.tokens_per_question,
        "seconds_per_question": run.seconds_per_question,
        "categories": _breakdown(run.categories, strict.categories),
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
        "figures": _estimates(figures.others),
        "clusters": figures.clusters,
        "broken_groups": 0 if figures.is_plain else figures.counted.broken,
        "stopped": run.is_stopped,
        "step": run.suite and run.suite.step,
        "judged": sum(answer.unread for answer in run.answers),
        "by": {column: _breakdown(run.by(column), strict.by(column)) for column in board.columns},
        "fields": _estimates(run.fields),
        "faults": run.faults,
        "confusion": run.confusion and run.confusion.as_json(),
        **run.pointing.as_json(),
        **({"thresholds": threshold_rows(run)} if is_chart else {}),
    }


def _player_row(board: GameBoard, row: Standing) -> JsonRow:
    low, high = row.interval or (None, None)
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
        "cost": row.effort.cost,
        "projected_cost": board.projected_cost(row),
        "settings": row.player.settings,
        "served": row.effort.served,
        "warnings": [each.text for each in board.cautions if each.name == row.player.name],
    }


def _person_row(board: GameBoard, person: Baseline) -> JsonRow:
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


def _published_rows(description: Description) -> Iterator[JsonRow]:
    unranked = {"low": None, "high": None, "published": True, "title": description.published_by}
    for entry in description.published:
        row: JsonRow = {"name": f"{entry.name} (published)", "model": entry.name}
        if description.kind == "game":
            reference = entry.name.endswith("(reference)")
            row |= {"total": entry.score, "draw": None, "guess": None, "reference": reference}
        else:
            by_name = {name: {"accuracy": x, "score": x} for name, x in entry.categories.items()}
            # A headline that is no plain accuracy must not be read as one.
            accuracy = None if SCORE in description.figures else entry.score
            row |= {"rank": None, "accuracy": accuracy, "categories": by_name, "score": entry.score}
        yield row | unranked


def flat_grid(by_task: dict[str, list[JsonRow]]) -> Grid:
    """`report_rows` as one table, for CSV."""
    nested = [{"task": task, **row} for task, rows in by_task.items() for row in rows]
    has_partial_marks = any(row.get("partial_marks") for row in nested)
    rows = [dict(_flat(row, has_partial_marks)) for row in nested]
    names = list(dict.fromkeys(name for row in rows for name in row))
    return Grid(names, [[row.get(name) for name in names] for row in rows])


def _flat(row: JsonRow, has_partial_marks: bool) -> Iterator[tuple[str, object]]:
    """Without partial marks, it leaves out their count, and scores that only repeat an accuracy."""

    def columns(prefix: str, by_name: Mapping[str, JsonRow]) -> Iterator[tuple[str, object]]:
        for name, figures in by_name.items():
            for key, value in figures.items():
                if has_partial_marks or key != "score" or "accuracy" not in figures:
                    yield f"{prefix}{name} {key}", csv_cell(key, value)

    for key, value in row.items():
        if key in ("categories", "figures", "fields"):
            yield from columns("field " * (key == "fields"), value)
        elif key == "by":
            for column, by_name in value.items():
                yield from columns(f"{column}=", by_name)
        elif key == "thresholds":
            for name, own in value.items():
                yield from ((f"{name} {k}", own[k]) for k in ("status", "threshold", "unit"))
                # "letters low" is taken, by the family's accuracy.
                yield from ((f"{name} threshold {end}", own[end]) for end in ("low", "high"))
        elif key not in ("faults", "confusion") and (has_partial_marks or key != "partial_marks"):
            yield key, csv_cell(key, value)


def csv_cell(key: str, value: Any) -> object:
    """Shares are in percent."""
    if isinstance(value, dict):
        return "; ".join(f"{name}: {item}" for name, item in value.items())
    if isinstance(value, list):
        return ", ".join(value)
    return round(100 * value, 2) if key in _SHARES and value is not None else value

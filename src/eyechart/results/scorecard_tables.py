"""The scorecard and its trends over training steps, as tables and as plain rows.

Programs read the rows' keys: add, but never rename.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from eyechart.results.columns import Column, Result, questions_in
from eyechart.results.names import short_names
from eyechart.results.report_tables import what_it_lacks
from eyechart.results.rows import csv_cell
from eyechart.results.scorecard import Line, Scorecard
from eyechart.results.suite_file import ModelRow
from eyechart.results.sweeps import MARGIN, sweeps_in
from eyechart.results.tables import BARS, INDENT, Bold, Grid, Section, ToFinish
from eyechart.results.text import ABSENT, counted, percent, with_interval
from eyechart.stats.intervals import Estimate
from eyechart.store.settings import option_labels

_MOST_ACROSS = 4
"""With more benchmarks than this, each has a row."""
# These say which checkpoint is asked, and not how.
_WEIGHTS = re.compile(r"(?:.*[._])?(?:revision|path|model|checkpoint|adapter)|.*lora.*")


class Trend(NamedTuple):
    name: str
    """What tells it from the column's other lines. It may be empty."""
    scores: dict[float, Estimate]
    """By step, in order. Only a finished run has one."""


def scorecard_sections(card: Scorecard, margin: float = MARGIN) -> list[Section]:
    is_long = len(card.columns) + len(card.absent) > _MOST_ACROSS
    grids = [_grid(card, card.lines if is_long else _in_given_order(card), is_long)]
    if card.authors_lines:
        grids.append(_grid(card, card.authors_lines, is_long))
        grids[1].caption = "By the rules of the benchmarks' authors, where they differ from ours:"
    cautions = [*dict.fromkeys(_doubts(card).values()), *_cautions(card)]
    notes = [*_key(card, is_long), *run_notes(card)]
    return [
        Section("Scorecard", [], grids, notes, cautions),
        *_trends(card),
        *(each.section() for each in sweeps_in(card, margin)),
    ]


def _in_given_order(card: Scorecard) -> list[Line]:
    lines = [Line("benchmark", column.name, column.entries) for column in card.columns]
    lines += [Line("benchmark", name, {}) for name in card.absent]
    sets = (each for each in card.sets if each.means and each.averaged != card.averaged)
    lines += [Line("set", f"{each.name} mean", each.means) for each in sets]
    has_mean = bool(card.averaged) and len(card.columns) > 1
    return lines + [Line("mean", "Mean", card.means)] * has_mean


def _grid(card: Scorecard, lines: Sequence[Line], is_long: bool) -> Grid:
    """Models are the rows of a short one, and the columns of a long one."""
    names = [row.name for row in card.rows]
    cells = [[_cell(line.results.get(name)) for name in names] for line in lines]
    if not is_long:
        by_model = zip(names, *cells, strict=True)
        return Grid(["Model", *(line.name for line in lines)], list(by_model))
    rows, indent = [], INDENT * any(line.kind == "set" for line in lines)
    for line, own in zip(lines, cells, strict=True):
        is_heading = line.kind == "set" and not line.results
        size = line.column.size.rpartition(" ")[0] if line.column else ""
        label = indent * (line.kind == "benchmark") + line.name
        rows.append([label, size, *([""] * len(own) if is_heading else own)])
    headings = short_names(names, [row.model for row in card.rows])
    return Grid(["Benchmark", "Questions", *headings], rows)


def _cautions(card: Scorecard) -> Iterator[str]:
    warned, alike = defaultdict(list), defaultdict(list)
    for column in card.columns:
        for name, run in column.runs.items():
            for text in dict.fromkeys(caution.text for caution in run.cautions):
                warned[column.name, text].append(name)
    for (on, text), who in warned.items():
        alike["Every model" if len(who) == len(card.rows) > 2 else ", ".join(who), text].append(on)
    return (f"{who} on {', '.join(on)}: {text}" for (who, text), on in alike.items())


def _doubts(card: Scorecard) -> dict[Column, str]:
    return {
        column: f"Unread or cut-off replies on {', '.join(each.name for each in columns)} could "
        f"overturn who leads {'there' if column.doubt else 'on the mean'}. {doubt}"
        for columns, doubt in card.doubts
        for column in columns
    }


def _cell(entry: Result | None) -> str:
    if entry is None:
        return ABSENT
    state = entry.state.replace("incomplete", "INCOMPLETE")
    if not (score := entry.score):
        return state
    text = f"{with_interval(score)} {state}".strip()
    return Bold(text) if entry.is_best else text


def _key(card: Scorecard, is_long: bool) -> Iterator[str]:
    yield (
        "Scores are in percent, with 95% intervals. Marked are the best of each "
        f"{'row' if is_long else 'column'}, and those that a paired test can't tell from it."
    )
    names = ", ".join(column.name for column in card.averaged)
    if lacking := ", ".join(card.without_mean):
        yield f"The mean is of {names}. Without those, there is none for {lacking}."
    elif len(card.columns) + len(card.absent) > max(len(card.averaged), 1):
        rule = "only benchmarks that every model finished, and no controls"
        yield f"The mean is of {names}: {rule}." if names else f"There is no mean: it takes {rule}."
    alike = defaultdict(list)
    for column in card.columns:
        alike[_about(column, is_long)].append(column.name)
    yield from (f"{', '.join(names)}: {about}." for about, names in alike.items() if about)


def run_notes(card: Scorecard) -> Iterator[str]:
    """What a reader of the scores must know besides."""
    for each in card.sets:
        left = [c.name for c in each.columns if c not in each.averaged and not c.is_control]
        if each.means and each.averaged != card.averaged and (left := left + each.absent):
            yield f"The mean of {each.name} lacks {', '.join(left)}, which not all have finished."
    commands = []
    for column in card.columns:
        for name, run in column.runs.items():
            if run.is_incomplete or run.is_stopped:
                yield f"{name} on {column.name} is not ranked, being {what_it_lacks(run)}."
                commands.append(ToFinish(run.next_steps.advice()))
            elif column.entries[name].state:
                yield f"{name} on {column.name} is not ranked: it has {questions_in(run)}."
            for note in run.pointing.coordinates:
                yield f"{name} on {column.name}: {note}"
            if cut_off := run.counts["cut_off"]:
                replies = counted(cut_off, "reply", "replies")
                yield f"{name} on {column.name}: {replies} hit the token limit."
            if (unread := run.counts["no_answer"]) > len(run.answers) / 10:
                yield f"{name} on {column.name}: {unread:,} replies gave no answer."
    yield from card.notes
    yield from dict.fromkeys(commands)


def _about(column: Column, is_long: bool) -> str:
    """Of a long table's benchmarks, only what departs from the usual."""
    board, basis = column.board, column.board.basis
    marked = f"judged by {basis['judge']}" if "judge" in basis else basis["scoring"]
    telling = ("prompt", "task version", "rule version", "imported from")
    apart = [f"{key} {basis[key]}" for key in board.differs if key in telling]
    apart += option_labels(column.options)
    if not is_long:
        return ", ".join([board.title, column.size, marked, *apart])
    data = {"file": "a local copy", "altered": "not the published data", "probes": board.title}
    origin = "" if board.description.is_users_own else data.get(board.origin, "")
    is_usual = "judge" not in basis and column.fullest.scorer == board.description.scoring
    return ", ".join(filter(None, [origin, marked * (not is_usual), *apart, board.subset.strip()]))


def _trends(card: Scorecard) -> list[Section]:
    steps = sorted({row.step for row in card.rows if row.step is not None})
    trends = {column: trend(card, column) for column in card.columns}
    is_named = any(len(lines) > 1 for lines in trends.values())
    rows = []
    for column, lines in trends.items():
        # On the scale of the intervals, so that noise looks flat.
        ends = [end for line in lines for s in line.scores.values() for end in (s.low, s.high)]
        for line in lines:
            bars = "".join(_bar(line.scores.get(step), min(ends), max(ends)) for step in steps)
            known = list(line.scores.items())
            points = (known[0], max(known, key=lambda point: point[1].value), known[-1])
            figures = (f"{percent(score.value)} at {step:,}" for step, score in points)
            rows.append([column.name, *[line.name or "default"] * is_named, bars, *figures])
    headings = ["Benchmark", *["Line"] * is_named, "By step", "First", "Highest", "Last"]
    return [Section("Trends", grids=[Grid(headings, rows, range(2 + is_named))])] if rows else []


def _bar(score: Estimate | None, low: float, high: float) -> str:
    return BARS[round((len(BARS) - 1) * (score.value - low) / (high - low))] if score else "·"


def scorecard_rows(card: Scorecard, margin: float = MARGIN) -> list[dict[str, Any]]:
    doubts, rows, sweeps = _doubts(card), [], list(sweeps_in(card, margin))
    of_mean = {"of": [each.name for each in card.averaged], "in_doubt": bool(card.mean_in_doubt)}
    for row in card.rows:
        scores = {}
        for column in (column for column in card.columns if row.name in column.entries):
            about = {"control": column.is_control, "doubt": doubts.get(column)}
            about["set"] = column.in_set or None
            scores[column.name] = _figures(column.entries[row.name]) | about
        mean = _figures(card.means[row.name]) | of_mean if row.name in card.means else None
        names = {"name": row.name, "model": row.model, "step": row.step}
        sets = {
            each.name: _figures(each.means[row.name]) | {"of": [c.name for c in each.averaged]}
            for each in card.sets
            if row.name in each.means
        }
        runs = {column.runs.get(row.name) for column in card.columns}
        own = [each.as_json() for each in sweeps if runs.intersection(each.runs.values())]
        rows.append(names | {"scores": scores, "mean": mean, "sets": sets, "sweeps": own})
    return rows


def _figures(entry: Result) -> dict[str, Any]:
    value, low, high = (s.value, s.low, s.high) if (s := entry.score) else (None, None, None)
    figures = {"score": value, "low": low, "high": high, "tier": entry.tier}
    if not (run := entry.run):
        return figures
    return figures | {
        "state": entry.state or "complete",
        "stopped": run.is_stopped,
        "imported": run.imported and run.imported.harness,
        "questions": len(run.questions),
        "missing": run.counts["missing"],
        "cost": run.cost,
        "authors_score": run.figures.authors and run.figures.authors.value,
    }


def scorecard_grid(card: Scorecard) -> Grid:
    """For CSV, in percent."""
    rows, keys = scorecard_rows(card), ["score", "low", "high", "tier", "state", "questions"]
    parts = [(c.name, keys, [row["scores"].get(c.name) for row in rows]) for c in card.columns]
    parts.append(("mean", keys[:4], [row["mean"] for row in rows]))
    for each in (each for each in card.sets if each.means):
        parts.append((f"{each.name} mean", keys[:4], [row["sets"].get(each.name) for row in rows]))
    headings = ["name", "model", "step"]
    lines = [[row[key] for key in headings] for row in rows]
    for name, own_keys, results in parts:
        headings += [name if key == "score" else f"{name} {key}" for key in own_keys]
        for line, result in zip(lines, results, strict=True):
            line += [csv_cell(key, result and result[key]) for key in own_keys]
    return Grid(headings, lines)


def trend(card: Scorecard, column: Column) -> list[Trend]:
    """Checkpoints with the same settings make one line. Empty unless some line has two steps."""
    rows = [row for row in card.rows if row.step is not None and row.name in column.clusters]
    settings = {row.name: dict(_flat(column.runs[row.name].settings)) for row in rows}
    alike = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row.step, row.name)):
        own = settings[row.name]
        telling = (key for key in own if any(s.get(key) != own[key] for s in settings.values()))
        alike[tuple((key, own[key]) for key in sorted(telling))].append(row)
    lines = []
    for apart, with_these in sorted(alike.items()):
        said = [f"{key.split('.')[-1]}={value}" for key, value in apart]
        for name, own_rows in _training_runs(with_these).items():
            scores = {row.step or 0: column.runs[row.name].score for row in own_rows}
            lines.append(Trend(", ".join(filter(None, [name, *said])), scores))
    return lines if any(len(line.scores) > 1 for line in lines) else []


def _flat(settings: Mapping[str, object], within: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if _WEIGHTS.fullmatch(key):
            continue
        if isinstance(value, dict):
            yield from _flat(value, f"{within}{key}.")
        else:
            yield within + key, str(value)


def checkpoints(rows: Sequence[ModelRow]) -> list[list[ModelRow]]:
    """Those of each training run, oldest first."""
    own = sorted((row for row in rows if row.step is not None), key=lambda row: row.step or 0)
    return list(_training_runs(own).values()) if own else []


def _training_runs(rows: Sequence[ModelRow]) -> dict[str, list[ModelRow]]:
    """Where steps repeat, they are of several runs: as few as their names allow."""
    names = [("", r.model, _stepless(r.model, r), _stepless(r.name, r), r.name) for r in rows]
    ways = []
    for naming in zip(*names, strict=True):
        runs = defaultdict(list)
        for name, row in zip(naming, rows, strict=True):
            runs[name].append(row)
        if all(len({row.step for row in own}) == len(own) for own in runs.values()):
            ways.append(runs)
    return dict(sorted(min(ways, key=len).items()))


def _stepless(name: str, row: ModelRow) -> str:
    """The step is the last number in the name that is the step's, or else its last number."""
    numbers = list(re.finditer(r"\d+(?:\.\d+)?", name))
    numbers = [each for each in numbers if float(each[0]) == row.step] or numbers
    return f"{name[: numbers[-1].start()]}*{name[numbers[-1].end() :]}" if numbers else name

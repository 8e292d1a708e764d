"""What `eyechart report` prints: a section for each ranking."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from eyechart.errors import brief
from eyechart.game.results.boards import GameBoard
from eyechart.results import acuity
from eyechart.results.boards import Board
from eyechart.results.report import Report
from eyechart.results.runs import Run
from eyechart.results.season_tables import baseline_grid, game_notes, standings_grid
from eyechart.results.tables import (
    ABSENT,
    Grid,
    Section,
    counted,
    money,
    p_value,
    percent,
    with_interval,
)
from eyechart.stats.intervals import Estimate
from eyechart.store.description import Description
from eyechart.store.figures import SCORE

_CELLS = "the accuracy, its 95% interval, and the number of questions."


def sections(report: Report, with_published: bool = False) -> list[Section]:
    by_benchmark: dict[str, list[Section]] = {}
    for board in report.boards:
        by_benchmark.setdefault(board.benchmark, []).append(_question_section(board))
    for game in report.games:
        by_benchmark.setdefault(game.benchmark, []).append(_game_section(game))
    for benchmark in filter(report.has_like_data, by_benchmark) if with_published else ():
        if (description := report.descriptions[benchmark]).published:
            by_benchmark[benchmark].append(_published_section(description))
    return [section for found in by_benchmark.values() for section in found]


def _lead(basis: dict[str, str], differs: list[str]) -> list[str]:
    lines = ["; ".join(f"{key}: {value}" for key, value in basis.items()) + "."]
    if differs:
        lines.append(
            f"Not comparable with the other rankings: they differ in {', '.join(differs)}."
        )
    return lines


def _question_section(board: Board) -> Section:
    section = Section(board.title, _lead(board.basis, board.differs))
    if board.runs:
        headings = ["Rank", "Model", "Score" if board.has_headline else "Accuracy", "95% interval"]
        headings += ["Questions", "Correct", "Wrong", "No answer", "Missing", "Cut off", "Cost", ""]
        section.grids.append(Grid(headings, list(map(_run_cells, board.runs)), (0, 1, 11), names=1))
        _add_figures(section, board)
    if board.description.kind == "thresholds":
        _add_thresholds(section, board.runs)
    elif len(names := board.categories) > 1:
        found = [run.categories for run in board.runs]
        section.grids.append(_by_name(board, found, f"By category: {_CELLS}", names))
    for column in board.columns:
        found = [run.by(column) for run in board.runs]
        section.grids.append(_by_name(board, found, f"By {column}: {_CELLS}"))
    if board.chance:
        figure = "score" if board.has_headline else "accuracy"
        section.notes.append(f"Chance is {percent(board.chance)}: the {figure} of random guessing.")
    section.notes += [f"{run.name}: {note}" for run in board.runs for note in _run_notes(run)]
    for run in board.failed:
        error = run.sources[-1].header.error
        cause = f" ({brief(error.message, 600)})" if error else ""
        advice = run.next_steps.advice()
        section.notes.append(f"{run.name}: incomplete, with no result{cause}. {advice}")
    section.cautions = [caution for run in board.runs for caution in run.cautions]
    return section


def _by_name(
    board: Board, found: Sequence[Mapping[str, Estimate]], caption: str, names: Sequence[str] = ()
) -> Grid:
    """`found` has an item for each of the board's runs."""
    names = names or list(dict.fromkeys(name for each in found for name in each))
    runs = zip(board.runs, found, strict=True)
    rows = [[run.name, *(_cell(own.get(name)) for name in names)] for run, own in runs]
    return Grid(["Model", *names], rows, caption=caption)


def _add_figures(section: Section, board: Board) -> None:
    """What the score is, and the numbers that stand beside it."""
    found = []
    for run in board.runs:
        own = ({"Accuracy": run.accuracy} if board.has_headline else {}) | run.figures.others
        found.append(own | ({"Authors' rule": theirs} if (theirs := run.figures.authors) else {}))
    if any(found):
        caption = "Other figures: each with its 95% interval, and the questions or groups in it."
        section.grids.append(_by_name(board, found, caption))
    for name, about in board.description.figures.items():
        if board.has_headline if name == SCORE else any(name in each for each in found):
            section.notes.append(f"{'The score' if name == SCORE else name} is {about['en']}.")
    if any(run.figures.authors for run in board.runs):
        section.notes.append(
            "Authors' rule is the score with replies read as the benchmark's authors read them, "
            "faults included. Use it only to match their published figures."
        )
    if board.related_groups:
        related = counted(board.related_groups, "group")
        section.notes.append(f"The intervals allow for related questions, which form {related}.")


def _add_thresholds(section: Section, runs: Sequence[Run]) -> None:
    for run in runs:
        corrected = acuity.holm_p(found := acuity.thresholds_of(run))
        rows = [
            [name, *map(str, (r, r.count, r.no_answer, r.missing)), p_value(corrected[name])]
            for name, r in found.items()
        ]
        headings = "Family|Threshold (95% interval)|Questions|No answer|Missing|Holm p"
        section.grids.append(Grid(headings.split("|"), rows, (0, 1), caption=f"{run.name}:"))
        if run.options.get("blind"):
            names = ", ".join(acuity.above_chance(found)) or "no family"
            section.notes.append(f"{run.name}: above chance in {names} (Holm p under 0.05).")
    section.notes.append(
        "A threshold is the difficulty at which accuracy has fallen halfway from the model's best "
        "to chance. A reply with no answer is treated as a random guess, and missing questions are "
        "left out. Holm p is the probability of doing this well by guessing, corrected for the "
        "number of families."
    )


def _cell(score: Estimate | None) -> str:
    if score is None:
        return ABSENT
    return f"{with_interval(score)} of {score.count}"


def _marks(partial: bool, incomplete: bool, stopped: bool = False) -> str:
    return ", ".join(["stopped" if stopped else "partial"] * partial + ["INCOMPLETE"] * incomplete)


def _run_cells(run: Run) -> list[str]:
    score, asked = run.figures.score, run.accuracy.count
    return [
        str(run.rank or ABSENT),
        run.name,
        percent(score.value) if score else ABSENT,
        f"{percent(score.low)} to {percent(score.high)}" if score else ABSENT,
        f"{asked} of {run.dataset_size}" if run.is_partial else str(asked),
        *(str(count) for name, count in run.counts.items() if name != "fitted"),
        money(run.cost),
        _marks(run.is_partial, run.is_incomplete, run.is_stopped),
    ]


def what_it_lacks(run: Run) -> str:
    """Of a run that is incomplete or stopped."""
    said = []
    if count := run.counts["missing"]:
        missing = counted(count, "answer is", "answers are")
        said.append(f"{missing} missing, and scored as wrong for now")
    if run.unasked:
        said.append(f"{counted(run.unasked, 'question has', 'questions have')} not been asked")
    return f"{'incomplete' if run.is_incomplete else 'stopped early'}: {'; '.join(said)}"


def _run_notes(run: Run) -> Iterator[str]:
    if run.is_incomplete or run.is_stopped:
        yield f"{what_it_lacks(run)}. {run.next_steps.advice()}"
    if run.projected_cost is not None:
        judged = any(attempt.judge_spent for attempt in run.answers)
        judge = "with the judge" if run.judge_cost is not None else "without the judge (no price)"
        whole = f"all {run.dataset_size:,} questions would cost about {money(run.projected_cost)}"
        yield f"{whole}, {judge}." if judged else f"{whole}."
    if run.judge_cost is not None:
        yield f"the judge cost a further {money(run.judge_cost)}."
    answered = [attempt for attempt in run.answers if attempt.outcome != "missing"]
    if run.cost is not None and (unmetered := sum(not attempt.spent for attempt in answered)):
        yield f"its cost leaves out {counted(unmetered, 'reply', 'replies')} with no token count."
    if fitted := run.counts["fitted"]:
        yield f"in {counted(fitted, 'question')} an image was changed before it was sent."
    if unread := sum(attempt.unread for attempt in run.answers):
        yield f"the judge marked {counted(unread, 'reply', 'replies')} that no rule could read."
    once = {attempt.id for attempt in answered if not attempt.rotated}
    if once and run.options.get("circular"):
        yield f"{counted(len(once), 'question was', 'questions were')} asked once, not rotated."
    if run.superseded:
        repeated = counted(run.superseded, "answer is", "answers are")
        yield f"{repeated} left out, since a fuller or later run answered the same questions."
    if run.beyond:
        beyond = counted(len(run.beyond), "answer is", "answers are")
        yield f"{beyond} left out, being beyond its suite's `limit`."
    if unplaced := run.uncategorised:
        never_asked = counted(unplaced, "question")
        yield f"the run stopped before {never_asked}, counted in the total but in no category."


def _game_section(board: GameBoard) -> Section:
    grid = standings_grid(board.standings, board.accounts)
    marks = [_marks(board.is_partial(row), row.missing > 0) for row in board.standings]
    rows = [[*cells, mark] for cells, mark in zip(grid.rows, marks, strict=True)]
    grid = replace(
        grid, headings=[*grid.headings, ""], rows=rows, left=(*grid.left, len(grid.headings))
    )
    notes = game_notes(board.standings, board.rounds) + board.notes
    if board.is_incomplete:
        logs = shlex.join(board.logs_to_complete)
        command = "eyechart season play FILE" if board.season else f"eyechart complete {logs}"
        state = "PROVISIONAL: some drawings or guesses are missing, and score 0 for now."
        notes.append(f"{state} To finish: {command}")
    for row in board.standings:
        if (cost := board.projected_cost(row)) is not None:
            notes.append(
                f"{row.player.name}: all {board.list_size} words would cost {money(cost)}."
            )
    return Section(
        board.title,
        _lead(board.basis, board.differs),
        [grid, *map(baseline_grid, board.people)],
        notes,
        board.cautions,
    )


def _published_section(description: Description) -> Section:
    entries = description.published
    rows = [[e.name, *map(percent, (e.score, *e.categories.values()))] for e in entries]
    grid = Grid(["Published", "Score", *entries[0].categories], rows)
    return Section("Published scores, unranked", [f"From {description.published_by}."], [grid])

"""What `eyechart report` prints: a section for each ranking."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from eyechart.errors import brief
from eyechart.game.records import ScoredRound
from eyechart.game.results.boards import GameBoard
from eyechart.game.results.standings import Baseline, HitCount, Standing
from eyechart.phrases import Phrase, in_each_language, say
from eyechart.results.boards import Board
from eyechart.results.confusion import Confusion
from eyechart.results.figures import above_chance, holm_p, thresholds_of
from eyechart.results.report import Report
from eyechart.results.runs import Run
from eyechart.results.tables import Grid, Section, ToFinish
from eyechart.results.text import ABSENT, counted, money, p_value, percent, with_interval
from eyechart.rules.fields import FAULTS
from eyechart.stats.intervals import Estimate
from eyechart.store.marks import SCORE


def sections(report: Report, with_published: bool = False) -> list[Section]:
    by_benchmark = defaultdict(list)
    for board in report.boards:
        by_benchmark[board.benchmark].append(_question_section(board))
    for game in report.games:
        by_benchmark[game.benchmark].append(_game_section(game))
    for benchmark in filter(report.has_like_data, by_benchmark) if with_published else ():
        if entries := (description := report.descriptions[benchmark]).published:
            rows = [[e.name, *map(percent, (e.score, *e.categories.values()))] for e in entries]
            grid = Grid(["Published", "Score", *entries[0].categories], rows)
            lead = f"From {description.published_by}."
            by_benchmark[benchmark].append(Section("Published scores, unranked", [lead], [grid]))
    return [section for found in by_benchmark.values() for section in found]


def _section(board: Board | GameBoard) -> Section:
    lead = ["; ".join(f"{key}: {value}" for key, value in board.basis.items()) + "."]
    if differs := ", ".join(board.differs):
        lead.append(f"Not comparable with the other rankings: they differ in {differs}.")
    return Section(board.title, lead)


def _question_section(board: Board) -> Section:
    section, runs = _section(board), board.runs
    has_partial_marks = any(run.figures.has_partial_marks for run in runs)
    if runs:
        rows = [_run_cells(board, run, has_partial_marks) for run in runs]
        section.grids.append(Grid.of(rows, "Rank", "Model", "", names=1))
    if has_partial_marks:
        section.notes.append(
            "An answer may be partly right, so scores are means of marks from 0 to 1. "
            "Accuracy is the share of answers that are wholly right."
        )
    if any(found := [other_figures(board, run) for run in runs]):
        caption = "Other figures: each with its 95% interval, and the questions or groups in it."
        section.grids.append(_by_name(runs, found, caption))
    section.notes += map(str, figure_notes(board))
    marks = "score" if has_partial_marks else "accuracy"
    cells = "its 95% interval, and the number of questions."
    if board.description.kind == "thresholds":
        _add_thresholds(section, runs)
    elif len(order := board.categories) > 1:
        found = [run.categories for run in runs]
        section.grids.append(_by_name(runs, found, f"By category: the {marks}, {cells}", *order))
    for column in board.columns:
        found = [run.by(column) for run in runs]
        section.grids.append(_by_name(runs, found, f"By {column}: the {marks}, {cells}"))
    if any(found := [run.fields for run in runs]):
        section.grids.append(_by_name(runs, found, f"By field: the score, {cells}"))
    for run in runs:
        section.grids += [_faults(run)] if run.faults else []
        section.grids += [_confusion(run.name, run.confusion)] if run.confusion else []
    if board.chance:
        figure = "score" if board.has_headline else "accuracy"
        section.notes.append(f"Chance is {percent(board.chance)}: the {figure} of random guessing.")
    for run in runs:
        if run.is_incomplete or run.is_stopped:
            lacks = f"{run.name}: {what_it_lacks(run)}"
            section.notes.append(ToFinish(f"{lacks}. {run.next_steps.advice()}"))
        section.notes += [f"{run.name}: {note}" for note in _run_notes(run)]
    for run in board.failed:
        error = run.sources[-1].header.error
        cause = f" ({brief(error.message, 600)})" if error else ""
        lacks = f"{run.name}: incomplete, with no result{cause}"
        section.notes.append(ToFinish(f"{lacks}. {run.next_steps.advice()}"))
    section.cautions = [caution for run in runs for caution in run.cautions]
    return section


def _run_cells(board: Board, run: Run, has_partial_marks: bool) -> dict[str, object]:
    score, asked, counts = run.figures.score, run.accuracy.count, run.counts
    return {
        "Rank": run.rank or ABSENT,
        "Model": run.name,
        "Score" if board.has_headline else "Accuracy": percent(score.value if score else None),
        "95% interval": f"{percent(score.low)} to {percent(score.high)}" if score else ABSENT,
        "Questions": f"{asked} of {run.dataset_size}" if run.is_partial else asked,
        "Correct": counts["correct"],
        **({"Partly right": counts.get("partial", 0)} if has_partial_marks else {}),
        "Wrong": counts["wrong"],
        "No answer": counts["no_answer"],
        "Missing": counts["missing"],
        "Cut off": counts["cut_off"],
        "Cost": money(run.cost),
        "": _flags(run.is_partial, run.is_incomplete, run.is_stopped),
    }


def _flags(partial: bool, incomplete: bool, stopped: bool = False) -> str:
    return ", ".join(["stopped" if stopped else "partial"] * partial + ["INCOMPLETE"] * incomplete)


def _by_name(runs: list[Run], found: list[dict[str, Estimate]], caption: str, *order: str) -> Grid:
    """`found` has an item for each run. The names in `order` come first."""
    names = dict.fromkeys([*order, *(name for each in found for name in each)])
    rows = []
    for run, own in zip(runs, found, strict=True):
        cells = {name: f"{with_interval(score)} of {score.count}" for name, score in own.items()}
        rows.append([run.name, *(cells.get(name, ABSENT) for name in names)])
    return Grid(["Model", *names], rows, caption=caption)


def _faults(run: Run) -> Grid:
    kinds = fault_kinds(run)
    rows = [[name, *(counts[kind] for kind in kinds)] for name, counts in run.faults.items()]
    return Grid(
        ["Field", *map(str.title, kinds)], rows, caption=f"{run.name}: how fields lost marks."
    )


def fault_kinds(run: Run) -> list[str]:
    """The first three always."""
    return [k for k in FAULTS if k in FAULTS[:3] or any(own[k] for own in run.faults.values())]


def _confusion(name: str, found: Confusion) -> Grid:
    rows = []
    for label, own in found.as_json().items():
        given = [own["given"].get(each, 0) for each in found.columns]
        rows.append([label, own["count"], *given, *map(percent, (own["recall"], own["precision"]))])
    headings = ["Label", "Questions", *found.columns, "Recall", "Precision"]
    return Grid(headings, rows, caption=f"{name}: {say('confusion')}")


def other_figures(
    board: Board, run: Run, accuracy: object = "Accuracy", authors: object = "Authors' rule"
) -> dict[Any, Estimate]:
    """Those that stand beside its score, by name. Two of the names are ours to translate."""
    own = ({accuracy: run.accuracy} if board.has_headline else {}) | run.figures.others
    return own | ({authors: run.figures.authors} if run.figures.authors else {})


def figure_notes(board: Board) -> Iterator[Phrase]:
    for name, about in board.description.figures.items():
        if name == SCORE and board.has_headline:
            yield say("score_is", about=in_each_language(about))
        elif any(run.figures.names.get(name) in run.figures.others for run in board.runs):
            yield say("figure_is", name=name, about=in_each_language(about))
    if any(run.figures.authors for run in board.runs):
        yield say("authors_rule_is")
    if board.related_groups:
        yield say("clusters", n=board.related_groups)


def _add_thresholds(section: Section, runs: Sequence[Run]) -> None:
    for run in runs:
        p = holm_p(found := thresholds_of(run))
        headings = ["Family", "Threshold (95% interval)", "Questions", "No answer", "Missing"]
        rows = [[k, t, t.count, t.no_answer, t.missing, p_value(p[k])] for k, t in found.items()]
        section.grids.append(Grid([*headings, "Holm p"], rows, (0, 1), caption=f"{run.name}:"))
        if run.options.get("blind"):
            names = ", ".join(above_chance(found)) or "no family"
            section.notes.append(f"{run.name}: above chance in {names} (Holm p under 0.05).")
    section.notes.append(
        "A threshold is the difficulty at which accuracy has fallen halfway from the model's best "
        "to chance. A reply with no answer is treated as a random guess, and missing questions are "
        "left out. Holm p is the probability of doing this well by guessing, corrected for the "
        "number of families."
    )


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
    yield from map(str, run.pointing.notes)
    if any("ambiguous" in counts for counts in run.faults.values()):
        yield str(say("ambiguous"))
    if run.projected_cost is not None:
        judged = any(answer.judge_spent for answer in run.answers)
        judge = "with the judge" if run.judge_cost is not None else "without the judge (no price)"
        whole = f"all {run.dataset_size:,} questions would cost about {money(run.projected_cost)}"
        yield f"{whole}, {judge}." if judged else f"{whole}."
    if run.judge_cost is not None:
        yield f"the judge cost a further {money(run.judge_cost)}."
    answered = [answer for answer in run.answers if answer.outcome != "missing"]
    if run.cost is not None and (unmetered := sum(not answer.spent for answer in answered)):
        yield f"its cost leaves out {counted(unmetered, 'reply', 'replies')} with no token count."
    if fitted := run.counts["fitted"]:
        yield f"in {counted(fitted, 'question')} an image was changed before it was sent."
    if unread := sum(answer.unread for answer in run.answers):
        yield f"the judge marked {counted(unread, 'reply', 'replies')} that no rule could read."
    once = {answer.id for answer in answered if not answer.rotated}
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
    section = _section(board)
    flags = [_flags(board.is_partial(row), row.missing > 0) for row in board.standings]
    section.grids = game_grids(board.standings, board.people, flags)
    section.notes = notes = game_notes(board.standings, board.rounds) + board.notes
    if board.is_incomplete:
        logs = shlex.join(board.logs_to_complete)
        command = "eyechart season play FILE" if board.season else f"eyechart complete {logs}"
        state = "PROVISIONAL: some drawings or guesses are missing, and score 0 for now."
        notes.append(ToFinish(f"{state} To finish: {command}"))
    for row in board.standings:
        if (cost := board.projected_cost(row)) is not None:
            words = f"all {board.list_size} words"
            notes.append(f"{row.player.name}: {words} would cost {money(cost)}.")
    section.cautions = board.cautions
    return section


def game_grids(
    table: Sequence[Standing], people: Sequence[Baseline], flags: Sequence[str] = ()
) -> list[Grid]:
    """The standings, with each row's flags if any are given, and then each person's scores."""
    headings = ["Tier", "Player", "Total", "95% interval", "Draw", "Guess", "Self", "Words"]
    headings += ["Fouls", "Missing", "Cost"]
    rows = [[*_player_cells(row), *flags[n : n + 1]] for n, row in enumerate(table)]
    grid = Grid(headings + [""] * bool(flags), rows, (0, 1, len(headings)), names=1)
    return [grid, *map(_person_grid, people)]


def _player_cells(row: Standing) -> list[str]:
    tier = row.tier or ("ref" if row.player.reference else ABSENT)
    at_least = "≥" if row.effort.unbilled and row.effort.cost is not None else ""
    return [
        str(tier) if row.player.model else "files",
        row.player.name,
        percent(row.total),
        " to ".join(map(percent, row.interval)) if row.interval else ABSENT,
        *map(_share, (row.draw, row.guess, row.own)),
        *map(str, (row.words, row.fouls.total(), row.missing)),
        at_least + money(row.effort.cost) if row.player.model else ABSENT,
    ]


def _share(share: HitCount | None) -> str:
    return f"{percent(share.value)} of {share.of}" if share and share.of else ABSENT


def _person_grid(person: Baseline) -> Grid:
    rows = [
        [name, *(_share(own[kind].share) if kind in own else ABSENT for kind in ("draw", "guess"))]
        for name, own in [(person.name, person.scores), *person.models.items()]
    ]
    lacking = f", and {counted(person.missing, 'missing guess', 'missing guesses')}"
    who = f"{person.name} is a person, with no rank{lacking * bool(person.missing)}."
    return Grid(["Player", "Draw", "Guess"], rows, caption=f"{who} On the same words and drawings:")


def game_notes(table: Sequence[Standing], rounds: Sequence[ScoredRound]) -> list[str]:
    fouls = sum((row.fouls for row in table), Counter[str]())
    guesses = [guess for round in rounds for guess in round.guesses.values()]
    ended = Counter(guess.status for guess in guesses)
    flagged = sum(bool(round.drawing and round.drawing.flags) for round in rounds)
    kinds = ", ".join(f"{count} {foul}" for foul, count in fouls.most_common()) or "none"
    return [
        "Draw is how often the others guessed a player's drawings, Guess how often it guessed "
        "theirs, and Total the mean of the two. Self is how often it guessed its own. Players in "
        "a tier are not significantly behind that tier's leader.",
        f"Fouls: {kinds}. Drawings flagged: {flagged}.",
        f"Guesses: {len(guesses):,}, of which {ended['timeout']} timed out, {ended['no_answer']} "
        f"had no answer and {sum(guess.cut_off for guess in guesses)} hit the token limit.",
    ]

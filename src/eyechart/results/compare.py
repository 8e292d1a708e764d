"""Finding the run or the player that a log, a folder or a name stands for, and comparing two."""

from collections.abc import Sequence
from itertools import product

from eyechart.errors import EyechartError, brief
from eyechart.game.records import players_in
from eyechart.game.results.boards import GameBoard
from eyechart.results.boards import Board
from eyechart.results.compare_players import compare_players
from eyechart.results.compare_runs import compare_runs, compare_thresholds
from eyechart.results.comparison import BoardRow, Comparison
from eyechart.results.doubts import is_marked_again
from eyechart.results.report import Report, read_report
from eyechart.results.scorecard import Scorecard, chosen_columns, scorecard
from eyechart.store.logs import Skipped, Source, find_sources, folder_of
from eyechart.store.settings import may_stand_for

_Rows = tuple[BoardRow, BoardRow]


class _Ambiguous(EyechartError):
    """Several rows fit."""


def rows_to_compare(a: str, b: str, logs: Sequence[str], board: str | None) -> list[_Rows]:
    """The one pair that they name, or else a pair for each benchmark that they share."""
    if not logs:
        try:
            return [by_location(a, b, board)]
        except _Ambiguous:
            sides = [_by_column(r, scorecard(r), None, board) for r in map(read_report, ([a], [b]))]
            if not (pairs := _paired(*sides)):
                raise
            return pairs
    report = read_report(logs)

    def in_columns(board: str | None) -> list[_Rows]:
        card = scorecard(report)
        pairs = _paired(*(_by_column(report, card, name, board) for name in (a, b)))
        report.check_models([row.run for pair in pairs for row in pair])
        return pairs

    if board and (pairs := in_columns(board)):
        return pairs
    try:
        return [by_name(a, b, logs, report, board)]
    except _Ambiguous:
        if board or not (pairs := in_columns(None)):
            raise
        return pairs


def _paired(first: dict[str, BoardRow], second: dict[str, BoardRow]) -> list[_Rows]:
    """By column; and then by benchmark, for runs that differ in their data or their judge."""
    pairs = [(first.pop(name), second.pop(name)) for name in list(first) if name in second]
    rest = product(first.values(), second.values())
    pairs += [(a, b) for a, b in rest if a.board.benchmark == b.board.benchmark != "visual_qa"]
    return [(a, b) for a, b in pairs if a.run is not b.run]


def _by_column(
    report: Report, card: Scorecard, name: str | None, column: str | None
) -> dict[str, BoardRow]:
    """The run of that name, or else the only one, in each of a scorecard's columns."""
    found: dict[str, BoardRow] = {}
    for each in (c for c in card.columns if not column or c.name.casefold() == column.casefold()):
        fitting = [run for row, run in each.runs.items() if not name or may_stand_for(name, row)]
        if len(runs := [each.runs[name]] if name in each.runs else fitting) == 1:
            found[each.name] = BoardRow(report, each.board, runs[0].name)
    return found


def compare_entries(a: BoardRow, b: BoardRow) -> Comparison:
    benchmark = a.board.benchmark
    if b.board.benchmark != benchmark:
        raise EyechartError(f"These are different benchmarks:\n  A: {a.label}\n  B: {b.label}")
    by_kind = {"thresholds": compare_thresholds, "game": compare_players}
    comparison = by_kind.get(a.report.descriptions[benchmark].kind, compare_runs)(a, b)
    for location, cause in (a.report.skipped.unreadable | b.report.skipped.unreadable).items():
        comparison.warnings.append(f"{location} can't be read, and is left out: {cause}")
        comparison.complete = False
    for location, cause in (a.report.skipped.unknown | b.report.skipped.unknown).items():
        comparison.warnings.append(f"{location} is left out: {cause}")
    return comparison


def only_run(
    location: str,
    board: str | None = None,
    name: str | None = None,
    flags: str = "a --board",
    last_marks: bool = False,
) -> BoardRow:
    """The one run of questions in a log or a folder. `flags` are what the user may choose it by.

    With `last_marks`, marks that `inspect score` has settled give way to the new ones.
    """
    report = read_report([location])
    found = [entry for entry in _entries(report, board) if isinstance(entry.board, Board)]
    found = _named(found, name) if name and found else found
    if last_marks:
        found = [old for old in found if not any(_is_marked_again(old, new) for new in found)]
    if not found:
        raise _nothing_in(location, report.skipped, "a benchmark of questions", board)
    if len(found) > 1:
        raise _choose(f"{location} holds {len(found)} runs; name one log, or {flags}", found)
    return found[0]


def by_location(a: str, b: str, board: str | None = None) -> _Rows:
    """Each location's run; or, of Draw & Guess, its drawer."""
    first, second = _sources(a), _sources(b)
    plays = {all(s.record.kind == "game" for s in side) for side in (first, second)}
    if [s.location for s in first] == [s.location for s in second]:
        raise EyechartError("A and B are the same logs. To compare rows in them, use --in.")
    shared = {s.record.benchmark for s in first} & {s.record.benchmark for s in second}
    if len(shared) > 1:
        entries = [e for e in _entries(read_report([a, b]), board) if e.board.benchmark in shared]
        _check_one_benchmark(entries)
        plays = {any(isinstance(entry.board, GameBoard) for entry in entries)}
    if not any(plays):
        return only_run(a, board, last_marks=True), only_run(b, board, last_marks=True)
    if not all(plays):
        problem = f"Only one of {a} and {b} is a Draw & Guess run"
        raise EyechartError(f"{problem}, so they don't compare.")
    # A player's guesses are in the other drawers' logs.
    seasons = [folder_of(source.header) for source in first + second if source.record.season]
    report = read_report([a, b, *dict.fromkeys(seasons)])
    return _drawer(report, a, first, board), _drawer(report, b, second, board)


def by_name(a: str, b: str, locations: Sequence[str], report: Report, board: str | None) -> _Rows:
    """Two rows of `report`, which is on `locations`."""
    if not (entries := _entries(report, board)):
        raise _nothing_in(", ".join(locations), report.skipped, "eyechart", board)
    first, second = _named(entries, a), _named(entries, b)
    pairs = [(x, y) for x in first for y in second if x is not y]
    alike = [(x, y) for x, y in pairs if x.board.benchmark == y.board.benchmark]
    _check_one_benchmark(list(dict.fromkeys(entry for pair in alike for entry in pair)))
    if not (pairs := [(x, y) for x, y in alike if x.board is y.board] or alike or pairs):
        raise EyechartError(f"A and B are the same: {first[0].label}.")
    if len(pairs) > 1:  # Earlier versions of a suite's benchmarks give way, as do earlier marks.
        shown = [column.board for column in chosen_columns(report, bool(report.suites)).columns]
        current = (p for p in pairs if p[0].board in shown or not isinstance(p[0].board, Board))
        latest = [p for p in current if not any(all(map(_is_marked_again, p, q)) for q in pairs)]
        pairs = latest or pairs
    if len(pairs) > 1:
        fitting = list(dict.fromkeys(entry for pair in pairs for entry in pair))
        raise _choose("Several rows fit; give whole names, a --board, or two logs", fitting)
    report.check_models([e.run for e in pairs[0] if isinstance(e.board, Board)])
    return pairs[0]


def _is_marked_again(old: BoardRow, new: BoardRow) -> bool:
    are_runs = isinstance(old.board, Board) and isinstance(new.board, Board)
    return are_runs and is_marked_again(old.run, new.run)


def _check_one_benchmark(entries: Sequence[BoardRow]) -> None:
    if len(names := dict.fromkeys(entry.board.benchmark for entry in entries)) > 1:
        problem = f"A and B share {len(names)} benchmarks; choose one with --board, such as"
        raise _choose(f"{problem} --board {next(iter(names))}", entries)


def _entries(report: Report, wanted: str | None) -> list[BoardRow]:
    entries = [BoardRow(report, b, run.name) for b in report.boards for run in b.runs + b.failed]
    entries += [BoardRow(report, g, p.name) for g in report.games for p in players_in(g.rounds)]
    text = (wanted or "").casefold()
    return [entry for entry in entries if text in entry.board_label.casefold()]


def _named(entries: Sequence[BoardRow], name: str) -> list[BoardRow]:
    """A name may do without its provider, on a benchmark where no row has just that name."""
    exact = {entry.board.benchmark for entry in entries if entry.name == name}
    alike = [entry for entry in entries if may_stand_for(name, entry.name)]
    if not (found := [e for e in alike if e.name == name or e.board.benchmark not in exact]):
        raise _choose(f"No row or player is called {name!r}. There are", entries)
    return found


def _drawer(report: Report, location: str, sources: list[Source], board: str | None) -> BoardRow:
    own = {source.location for source in sources}
    tags = {tag for source in sources for tag in source.header.eval.tags or []}
    # Outside a season, a drawer's name depends on who else is on its board.
    loose = read_report([source.location for source in sources if not source.record.season])
    drawers = [round.drawer for game in loose.games for round in game.rounds]

    def drew(game: Board | GameBoard, name: str) -> bool:
        if isinstance(game, Board) or own.isdisjoint(source.location for source in game.sources):
            return False
        if game.season:
            return f"drawer={name}" in tags
        played = [(r.drawer.model, r.drawer.settings) for r in game.rounds if r.drawer.name == name]
        namesakes = (d for d in drawers if d.name == name or name.startswith(f"{d.name} ("))
        return any((d.model, d.settings) in played[:1] for d in namesakes)

    if not (found := [entry for entry in _entries(report, board) if drew(entry.board, entry.name)]):
        raise _nothing_in(location, report.skipped, "Draw & Guess", board)
    if len(found) > 1:
        raise _choose(f"{location} holds {len(found)} drawers; name two, with --in", found)
    return found[0]


def _sources(location: str) -> list[Source]:
    if sources := find_sources([location], skipped := Skipped()):
        return sources
    error = _nothing_in(location, skipped, "eyechart", None)
    raise EyechartError(f"{error.message}\nIf that is a model or a player, add --in LOGS.")


def _nothing_in(location: str, skipped: Skipped, what: str, board: str | None) -> EyechartError:
    where = f" on a board with {board!r}" if board else ""
    left_out = skipped.unreadable | skipped.unknown
    causes = [f"\n  {brief(f'{file}: {cause}')}" for file, cause in left_out.items()]
    return EyechartError(f"{location}: no run of {what}{where}.{''.join(causes)}")


def _choose(problem: str, entries: Sequence[BoardRow]) -> EyechartError:
    return _Ambiguous(f"{problem}:" + "".join(f"\n  {entry.label}" for entry in entries))

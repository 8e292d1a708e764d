"""Everything that a set of logs says, ready to print or to publish."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from eyechart.errors import EyechartError
from eyechart.files.rows import SET_ASIDE, loose
from eyechart.game.records import players_in
from eyechart.game.results.anchors import AnchorFilter
from eyechart.game.results.boards import GameBoard, game_boards
from eyechart.game.season import SeasonFile
from eyechart.options import nearest
from eyechart.results.boards import Board, question_boards, read_logs
from eyechart.results.current_data import follow_data
from eyechart.results.markings import MarkedLog
from eyechart.results.runs import Run, what_differs
from eyechart.results.suite_file import Plan, SuiteFile, is_suite_file, plans_of
from eyechart.results.text import printable
from eyechart.store.description import Description, released_description
from eyechart.store.logs import Skipped, Source, find_sources
from eyechart.store.prices import Price

Locations = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


@dataclass
class Report:
    boards: list[Board]
    games: list[GameBoard]
    skipped: Skipped
    sources: Sequence[Source] = ()
    plans: Sequence[Plan] = ()
    only_suites: bool = False
    """Whether suites' files were given, and no log or folder beside them."""
    unused_prices: dict[str, str] = field(default_factory=dict)
    """Names that no log has, each with a sentence on the nearest that one does."""
    earlier: dict[Source, str] = field(default_factory=dict)
    """Logs of what their suite asks no more, each with the kind of note that says so."""
    outdated: list[str] = field(default_factory=list)
    """A sentence for each benchmark of a suite that has changed since it was run."""
    notes: list[str] = field(default_factory=list)
    """On the suites' data that could not be followed."""

    @cached_property
    def descriptions(self) -> dict[str, Description]:
        """By benchmark, from its newest log."""
        found = [(game.benchmark, released_description(game.benchmark)) for game in self.games]
        found += [(board.benchmark, board.description) for board in self.boards]
        found += [(source.record.benchmark, source.record.description) for source in self.sources]
        return {name: description for name, description in found if description}

    @property
    def unread(self) -> list[str]:
        return [f"{log} can't be read: {why}" for log, why in self.skipped.unreadable.items()]

    @property
    def suites(self) -> list[SuiteFile]:
        return [plan.given for plan in self.plans if plan.given]

    def add_boards(self, logs: Sequence[MarkedLog], prices: Mapping[str, Price]) -> None:
        by_benchmark = defaultdict(list)
        for log in logs:
            by_benchmark[log.source.record.kind, log.source.record.benchmark].append(log)
        for _, own in sorted(by_benchmark.items()):
            self.boards += question_boards(own, prices, self.plans)
        games = [source for source in self.sources if source.record.kind == "game"]
        self.games = game_boards(games, prices, self.skipped)
        # A user's sheets with different titles are different benchmarks, so nothing needs saying.
        alike: dict[object, list[Board | GameBoard]] = defaultdict(list)
        alike["games"] += self.games
        for each in (board for board in self.boards if board.runs):
            title = each.description.is_users_own and each.description.title
            alike[each.benchmark, title].append(each)
        for group in alike.values():
            for board in group:
                board.differs = list(what_differs(board.basis, [other.basis for other in group]))

    def check_models(self, runs: Sequence[Run]) -> None:
        """Raises unless the suites' files have the models that gave the answers in `runs`."""
        used = {answer.log for run in runs for answer in run.answers if answer.is_paid_for}
        for plan in self.plans:
            own = [run for run in runs if not set(plan.logs).isdisjoint(run.sources)]
            if plan.given:
                plan.given.check_models([s for r in own for s in r.sources if s.location in used])

    def has_like_data(self, benchmark: str) -> bool:
        """Whether published scores may stand beside it: not if all its data departs from theirs."""
        origins = {board.origin for board in self.boards if board.benchmark == benchmark}
        return origins != {"altered"}

    @cached_property
    def screen(self) -> AnchorFilter:
        return AnchorFilter(round for game in self.games for round in game.rounds)


def read_report(
    locations: Sequence[str], prices: Mapping[str, Price] | None = None, by: Sequence[str] = ()
) -> Report:
    """From logs and folders, local or remote, and the files of suites and seasons.

    `prices` are by model or by row. `by` names columns of the data to break scores down by.
    """
    skipped, suites, found = Skipped(), {}, dict[str, tuple[str, str | None]]()
    for location in locations:
        if is_suite_file(location):
            suites[Path(location).resolve()] = file = SuiteFile.read(location)
            found[location] = file.suite.log_dir, None
            continue
        try:
            found[location] = _logs_of(location)
        except EyechartError as error:
            skipped.unreadable[location] = error.message
    sources = find_sources([folder for folder, _ in found.values()], skipped)
    only_suites = all(Path(location).resolve() in suites for location in locations)
    report = Report([], [], skipped, sources, plans_of(sources, suites.values()), only_suites)
    logs, prices = read_logs(sources, skipped), prices or {}
    follow_data(report, logs)
    report.add_boards([log for log in logs if log.source not in report.earlier], prices)
    _choose_columns(report.boards, by)
    names = [name for source in sources for name in (source.header.eval.model, source.label)]
    names += [run.judge for board in report.boards for run in board.runs + board.failed]
    players = [player for game in report.games for player in players_in(game.rounds)]
    known = list(filter(None, names + [name for p in players for name in (p.name, p.model)]))
    report.unused_prices = {name: nearest(name, known) for name in prices if name not in known}
    if None not in (seasons := {season for _, season in found.values()}):
        _ = report.screen  # Cached now, so that it still hides the other seasons' private words.
        report.boards, report.games = [], [game for game in report.games if game.season in seasons]
    return report


def nothing_found(what: str, logs: Sequence[str], causes: Sequence[str]) -> EyechartError:
    lines = [f"Found no {what} in {', '.join(logs)}.", *map(printable, causes)]
    return EyechartError("\n  ".join(lines))


def _logs_of(location: str) -> tuple[str, str | None]:
    """Where the logs are, and their season if `location` is its file."""
    suffix = Path(location).suffix.lower()
    if "://" in location or suffix in (".eval", ".json") or not os.path.isfile(location):
        return location, None
    if suffix not in (".yaml", ".yml"):
        raise EyechartError("it is not an Inspect log (.eval or .json) or a season's file (.yaml)")
    try:
        season = SeasonFile(location).season
    except EyechartError as error:
        raise EyechartError(f"it is not a log or a valid season file: {error.message}") from None
    if "://" not in season.log_dir and not os.path.exists(season.log_dir):
        raise EyechartError(f"this season has not been played: {season.log_dir} does not exist")
    return season.log_dir, season.name


def _choose_columns(boards: Sequence[Board], by: Sequence[str]) -> None:
    known: set[str] = set()
    for board in boards if by else ():
        names = {name for run in board.runs for each in run.answers for name in each.details}
        own = {"category", *(name.removeprefix(SET_ASIDE.format("")) for name in names)}
        chosen = (name for name in by if loose(name) in map(loose, own | names))
        board.columns = list(dict.fromkeys([*chosen, *board.columns]))
        known |= own
    for name in by if boards else ():
        if not any(name in board.columns for board in boards):
            problem = f"--by {name}: no run's data has that column.{nearest(name, known)}"
            raise EyechartError(f"{problem} There are {', '.join(sorted(known))}.")

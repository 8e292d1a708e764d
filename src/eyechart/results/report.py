"""Everything that a set of logs says, ready to print or to publish."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from eyechart.errors import EyechartError
from eyechart.files.columns import SET_ASIDE, loose
from eyechart.game.results.anchors import AnchorFilter
from eyechart.game.results.boards import GameBoard, game_boards
from eyechart.game.rounds import players_in
from eyechart.options import nearest
from eyechart.results.boards import Board, question_boards, read_logs
from eyechart.results.plans import Plan, follow_data, plans_of
from eyechart.results.runs import Run
from eyechart.results.suite_file import SuiteFile, is_suite_file
from eyechart.store.description import Description, released_description
from eyechart.store.prices import Price
from eyechart.store.sources import Skipped, Source, find_sources


@dataclass
class Report:
    boards: list[Board]
    games: list[GameBoard]
    skipped: Skipped
    unused_prices: dict[str, str] = field(default_factory=dict)
    """Names that no log has, each with a sentence on the nearest that one does."""
    descriptions: dict[str, Description] = field(default_factory=dict)
    """By benchmark, from its newest log."""
    sources: Sequence[Source] = ()
    plans: list[Plan] = field(default_factory=list)
    only_suites: bool = False
    """Whether suites' files were given, and no log or folder beside them."""
    earlier: list[Source] = field(default_factory=list)
    """Suites' logs that are left out, since their data has been edited."""

    def __post_init__(self) -> None:
        games = {game.benchmark: released_description(game.benchmark) for game in self.games}
        known = games | {board.benchmark: board.description for board in self.boards}
        self.descriptions = {name: each for name, each in known.items() if each} | self.descriptions

    @property
    def suites(self) -> list[SuiteFile]:
        return [plan.given for plan in self.plans if plan.given]

    @property
    def outdated(self) -> list[str]:
        """A sentence for each of their benchmarks that has changed since it was run."""
        return [line for plan in self.plans for line in plan.outdated]

    @property
    def notes(self) -> list[str]:
        """On the suites' data that could not be followed."""
        return [line for plan in self.plans for line in plan.notes]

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

    `prices` are by model, or by a row's name. `by` names columns of the data to break scores down
    by.
    """
    skipped, folders, seasons = Skipped(), [], set()
    suites = {
        Path(each).resolve(): SuiteFile.read(each) for each in locations if is_suite_file(each)
    }
    for location in locations:
        suite = suites.get(Path(location).resolve())
        try:
            folder, season = (suite.suite.log_dir, None) if suite else _logs_of(location)
        except EyechartError as error:
            skipped.unreadable[location] = error.message
            continue
        folders.append(folder)
        seasons.add(season)
    sources = find_sources(folders, skipped)
    report = report_of(sources, skipped, prices, by, plans_of(sources, suites.values()))
    report.only_suites = all(Path(each).resolve() in suites for each in locations)
    if None not in seasons:
        _ = report.screen  # Cached now, so that it still hides the other seasons' private words.
        report.boards, report.games = [], [game for game in report.games if game.season in seasons]
    return report


def _logs_of(location: str) -> tuple[str, str | None]:
    """Where the logs are, and their season if `location` is its file."""
    suffix = Path(location).suffix.lower()
    if "://" in location or suffix in (".eval", ".json") or not os.path.isfile(location):
        return location, None
    if suffix not in (".yaml", ".yml"):
        raise EyechartError("it is not an Inspect log (.eval or .json) or a season's file (.yaml)")
    from eyechart.game.seasons.file import SeasonFile

    try:
        season = SeasonFile.read(location).season
    except EyechartError as error:
        raise EyechartError(f"it is not a log or a valid season file: {error.message}") from None
    if "://" not in season.log_dir and not os.path.exists(season.log_dir):
        raise EyechartError(f"this season has not been played: {season.log_dir} does not exist")
    return season.log_dir, season.name


def report_of(
    sources: Sequence[Source],
    skipped: Skipped,
    prices: Mapping[str, Price] | None = None,
    by: Sequence[str] = (),
    plans: list[Plan] | None = None,
) -> Report:
    plans, prices = plans or plans_of(sources), prices or {}
    descriptions = {s.record.benchmark: d for s in sources if (d := s.record.description)}
    for source in (each for each in sources if not each.record.description):
        cause = f"it does not describe its benchmark, {source.record.benchmark}"
        skipped.unknown[source.location] = cause
    logs = read_logs([s for s in sources if s.record.kind not in (None, "game")], skipped)
    read = list(logs)
    follow_data(plans, logs)
    boards = []
    for benchmark in sorted(descriptions, key=lambda name: (descriptions[name].kind, name)):
        own = {log: sets for log, sets in logs.items() if log.record.benchmark == benchmark}
        boards += question_boards(own, prices, plans)
    games = game_boards([s for s in sources if s.record.kind == "game"], prices, skipped)
    _mark_differences(boards, games)
    _choose_columns(boards, by)
    known = _priceable(sources, boards, games)
    unused = {name: nearest(name, known) for name in prices if name not in known}
    earlier = [log for log in read if log not in logs]
    return Report(boards, games, skipped, unused, descriptions, sources, plans, earlier=earlier)


def _priceable(
    sources: Sequence[Source], boards: Sequence[Board], games: Sequence[GameBoard]
) -> list[str]:
    names = [name for source in sources for name in (source.header.eval.model, source.label)]
    names += [run.judge for board in boards for run in board.runs + board.failed]
    players = [player for game in games for player in players_in(game.rounds)]
    return list(filter(None, names + [name for p in players for name in (p.name, p.model)]))


def _choose_columns(boards: Sequence[Board], by: Sequence[str]) -> None:
    known: set[str] = set()
    for board in boards if by else ():
        names = {name for run in board.runs for each in run.answers for name in each.details}
        own = {"category", *(name.removeprefix(SET_ASIDE.format("")) for name in names)}
        board.columns = [name for name in by if loose(name) in map(loose, own | names)]
        known |= own
    for name in by if boards else ():
        if not any(name in board.columns for board in boards):
            problem = f"--by {name}: no run's data has that column.{nearest(name, known)}"
            raise EyechartError(f"{problem} There are {', '.join(sorted(known))}.")


def _mark_differences(boards: Iterable[Board], games: Iterable[GameBoard]) -> None:
    """A user's sheets with different titles are different benchmarks, so nothing needs saying."""
    alike: dict[object, list[Board | GameBoard]] = defaultdict(list)
    alike["games"] += games
    for each in (board for board in boards if board.runs):
        alike[each.benchmark, each.description.is_users_own and each.description.title].append(each)
    for group in alike.values():
        for board in group:
            differing = (
                k for k, v in board.basis.items() if any(b.basis.get(k) != v for b in group)
            )
            board.differs = list(differing)

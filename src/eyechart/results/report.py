"""Everything that a set of logs says, ready to print or to publish."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from eyechart.errors import EyechartError
from eyechart.files.columns import SET_ASIDE, loose
from eyechart.game.results.anchors import AnchorFilter
from eyechart.game.results.boards import GameBoard, game_boards
from eyechart.options import nearest
from eyechart.results.boards import Board, question_boards, rank
from eyechart.results.plans import Plan, keep_to_plans, plans_of
from eyechart.results.spellings import spell_alike
from eyechart.store.description import Description
from eyechart.store.prices import Price
from eyechart.store.released import released_description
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

    def __post_init__(self) -> None:
        games = {game.benchmark: released_description(game.benchmark) for game in self.games}
        known = games | {board.benchmark: board.description for board in self.boards}
        self.descriptions = {name: each for name, each in known.items() if each} | self.descriptions

    def follow(self, given: Sequence[Plan] = ()) -> None:
        """Keep to what the suites ask: by the files that were `given`, and else by their logs."""
        self.plans = plans_of(self.sources, given)
        for board in self.boards if self.plans else ():
            keep_to_plans(board, self.plans)
            for run in board.runs:
                run.rank = None
            rank(board.runs)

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
    """From log files and folders, local or remote. `prices` are by model, or by a row's name.

    `by` names columns of the data to break scores down by.
    """
    skipped = Skipped()
    return report_of(find_sources(locations, skipped), skipped, prices, by)


def report_of(
    sources: Sequence[Source],
    skipped: Skipped,
    prices: Mapping[str, Price] | None = None,
    by: Sequence[str] = (),
) -> Report:
    boards = []
    descriptions = {s.record.benchmark: d for s in sources if (d := s.record.description)}
    asked = [name for name, description in descriptions.items() if description.kind != "game"]
    for benchmark in sorted(asked, key=lambda name: (descriptions[name].kind, name)):
        own = [s for s in sources if s.record.benchmark == benchmark and s.record.description]
        boards += _marked(question_boards(own, prices or {}, skipped, by))
    played = [source for source in sources if source.record.kind == "game"]
    games = game_boards(played, prices or {}, skipped)
    _mark_differences(games)
    for source in sources:
        if not source.record.description:
            cause = f"it does not describe its benchmark, {source.record.benchmark}"
            skipped.unknown[source.location] = cause
    known = _priceable(sources, boards, games)
    unused = {name: nearest(name, known) for name in prices or {} if name not in known}
    _choose_columns(boards, by)
    for board in boards:
        spell_alike(board)
    report = Report(boards, games, skipped, unused, descriptions, sources)
    report.follow()
    return report


def _priceable(
    sources: Sequence[Source], boards: Sequence[Board], games: Sequence[GameBoard]
) -> list[str]:
    names = [name for source in sources for name in (source.header.eval.model, source.label)]
    names += [run.judge for board in boards for run in board.runs + board.failed]
    players = [account.player for game in games for account in game.accounts.values()]
    return list(filter(None, names + [name for p in players for name in (p.name, p.model)]))


def _marked(boards: list[Board]) -> list[Board]:
    """A user's sheets with different titles are different benchmarks, so nothing needs saying."""
    alike = defaultdict(list)
    for board in (board for board in boards if board.runs):
        alike[board.description.is_users_own and board.description.title].append(board)
    for each in alike.values():
        _mark_differences(each)
    return boards


def _choose_columns(boards: Sequence[Board], by: Sequence[str]) -> None:
    known: set[str] = set()
    for board in boards if by else ():
        own = {name for run in board.runs for each in run.answers for name in each.details or ()}
        board.columns = [name for name in by if loose(name) in set(map(loose, own))]
        known |= own
    for name in by if boards else ():
        if not any(name in board.columns for board in boards):
            names = ", ".join(sorted(n for n in known if not n.startswith(SET_ASIDE.format(""))))
            problem = f"--by {name}: no run's data has that column.{nearest(name, known)}"
            raise EyechartError(f"{problem} There are {names}.")


def _mark_differences(boards: Sequence[Board | GameBoard]) -> None:
    for board in boards:
        board.differs = [
            key
            for key, value in board.basis.items()
            if any(other.basis.get(key) != value for other in boards)
        ]

"""Logs of Draw & Guess as rankings: one for each season, and one for each set of like runs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from eyechart.game.people import people_folder, turns_in
from eyechart.game.records import Round
from eyechart.game.results.baselines import Baseline, baselines
from eyechart.game.results.single_runs import DrawerRun, merged_rounds
from eyechart.game.results.standings import Standing, standings
from eyechart.game.rounds import Played, PlayerCalls, calls_by_player, season_rounds
from eyechart.game.season_logs import SeasonLogs
from eyechart.game.setup import words_sha256
from eyechart.store.cautions import Caution, of_served
from eyechart.store.game import Language, Player
from eyechart.store.logs import folder_of
from eyechart.store.naming import Basis, short_hash, told_apart
from eyechart.store.outcomes import is_complete
from eyechart.store.prices import Price
from eyechart.store.sources import Skipped, Source, labels_of


@dataclass
class GameBoard:
    title: str
    season: str | None
    language: Language
    basis: Basis
    sources: list[Source]
    rounds: list[Played]
    """Anchors included: for figures only. Whatever is shown must come from `AnchorFilter`."""
    list_size: int
    differs: list[str] = field(default_factory=list)
    benchmark: str = "draw_guess"
    notes: list[str] = field(default_factory=list)
    """On how its runs were put together."""
    run_cautions: list[Caution] = field(default_factory=list)
    """Those that come from putting them together."""
    people: list[Baseline] = field(default_factory=list)

    @cached_property
    def cautions(self) -> list[Caution]:
        return self.run_cautions + [
            caution
            for name, made in self.accounts.items()
            for caution in of_served(name, made.player.model or "", made.served)
        ]

    @cached_property
    def standings(self) -> list[Standing]:
        return standings(self.rounds)

    @cached_property
    def accounts(self) -> dict[str, PlayerCalls]:
        return calls_by_player(self.rounds)

    @property
    def is_incomplete(self) -> bool:
        return any(row.missing for row in self.standings)

    def is_partial(self, row: Standing) -> bool:
        return row.player.model is not None and 0 < row.words < self.list_size

    def projected_cost(self, row: Standing) -> float | None:
        """Of a partial row's own calls, had every word been played."""
        made = self.accounts[row.player.name]
        cost = made.cost(made.calls) if self.is_partial(row) else None
        return None if cost is None else cost * self.list_size / row.words

    @property
    def logs_to_complete(self) -> list[str]:
        newest = {source.header.eval.task_id: source for source in self.sources}
        return [source.location for source in newest.values() if not is_complete(source.header)]


def game_boards(
    sources: Sequence[Source], prices: Mapping[str, Price], skipped: Skipped
) -> list[GameBoard]:
    seasons, loose = defaultdict(list), []
    for source in sources:
        if source.record.season:
            seasons[folder_of(source.header), source.record.season.name].append(source)
        else:
            loose.append(source)
    boards = [_season(group, prices, skipped) for group in seasons.values()]
    return [board for board in (*boards, *_loose(loose, prices, skipped)) if board and board.rounds]


def _season(
    sources: list[Source], prices: Mapping[str, Price], skipped: Skipped
) -> GameBoard | None:
    logs = SeasonLogs()
    logs.add([source.header for source in sources], guard=skipped.reading)
    if not (terms := logs.terms) or not logs.record or not logs.record.rules:
        return None
    terms.players = [_priced(player, prices) for player in terms.players]
    newest = max(sources, key=lambda s: s.record.season.edition if s.record.season else 0)
    basis = {"season": terms.name, **_basis(newest, words_sha256(terms.words))}
    title, rounds = f"Draw & Guess: {terms.name}", season_rounds(terms, logs.ledger)
    language = logs.record.rules.language
    board = GameBoard(title, terms.name, language, basis, sources, rounds, len(terms.words))
    folder = people_folder(folder_of(newest.header))
    beside = [header for header in skipped.jobs if folder_of(header) == folder]
    board.people = baselines(turns_in(beside, terms.name, skipped.reading), rounds)
    return board


def _loose(sources: list[Source], prices: Mapping[str, Price], skipped: Skipped) -> list[GameBoard]:
    """Draw scores compare only before the same guessers."""
    runs: dict[str, DrawerRun] = defaultdict(DrawerRun)
    for source in sources:
        with skipped.reading(source.location):
            runs[source.header.eval.task_id].add(source)
    for task_id, label in labels_of(sources).items():
        runs[task_id].label = label
    groups = defaultdict(list)
    for run in runs.values():
        if run.ledger.drawings:
            groups[tuple(_basis(run.sources[-1], run.list_sha256, run.round).items())].append(run)
        else:
            skipped.resultless += [source.location for source in run.sources[-1:]]
    return [_loose_board(dict(basis), group, prices) for basis, group in groups.items()]


def _loose_board(basis: Basis, runs: list[DrawerRun], prices: Mapping[str, Price]) -> GameBoard:
    for run in runs:
        if round := run.round:
            round.drawer = _priced(round.drawer, prices, run.label)
            round.panel = [_priced(player, prices) for player in round.panel]
    cautions: list[Caution] = []
    rounds, notes = merged_rounds(runs, cautions)
    sources = [source for run in runs for source in run.sources]
    size = max(source.header.eval.dataset.samples or 0 for source in sources)
    title = "Draw & Guess" + (", self-guessing" if basis["guessers"] == _SELF else "")
    language = rules.language if (rules := sources[-1].record.rules) else "en"
    return GameBoard(
        title, None, language, basis, sources, rounds, size, notes=notes, run_cautions=cautions
    )


_SELF = "each drawer alone"


def _basis(source: Source, words: str, round: Round | None = None) -> Basis:
    rules, spec = source.record.rules, source.header.eval
    if rules is None:
        raise ValueError("it records no rules")
    basis = {
        "words": f"{spec.dataset.name} ({short_hash(words)})",
        "prompt": f"{rules.language} ({short_hash(source.record.prompt_sha256 or '')})",
        "renderer": f"{rules.renderer} {rules.renderer_version}",
        "lettering": rules.lettering_version or "off",
        "time limit": f"{rules.time_limit} s",
        "task version": str(spec.task_version),
    }
    if round:
        alone = [player.name for player in round.panel] == [round.drawer.name]
        seats = sorted(
            told_apart(p.model or "", p.settings | ({"reference": True} if p.reference else {}))
            for p in round.panel
        )
        basis["guessers"] = _SELF if alone else ", ".join(seats)
    return basis


def _priced(player: Player, prices: Mapping[str, Price], label: str | None = None) -> Player:
    price = prices.get(label or "") or prices.get(player.name) or prices.get(player.model or "")
    return player.model_copy(update={"price": price}) if price else player

"""Logs of Draw & Guess as rankings: one for each season, and one for each set of like runs.

Games that were played by `inspect eval`, one log a drawer, are put together as a season would be.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import inf

from eyechart.game import records
from eyechart.game.records import ROUND, PaidTurns, Round, ScoredRound, SeasonLogs
from eyechart.game.results.standings import Baseline, Standing, baselines, standings
from eyechart.game.words import words_sha256
from eyechart.store.cautions import Caution, cautions_on, served_warning
from eyechart.store.logs import Skipped, Source, folder_of, stored_samples
from eyechart.store.marks import is_complete
from eyechart.store.prices import Price
from eyechart.store.record import ANCHOR, Language, Player, Word
from eyechart.store.settings import Basis, options_of, reducer_option, short_hash, told_apart

_SELF = "each drawer alone"

_Prices = Mapping[str, Price]
_RunRounds = dict[tuple[str, int], ScoredRound]
"""By word and epoch."""


@dataclass
class GameBoard:
    title: str
    season: str | None
    language: Language
    basis: Basis
    sources: list[Source]
    rounds: list[ScoredRound]
    """Anchors included: for figures only. Whatever is shown must come from `AnchorFilter`."""
    list_size: int
    differs: list[str] = field(default_factory=list)
    benchmark: str = "draw_guess"
    notes: list[str] = field(default_factory=list)
    run_cautions: list[Caution] = field(default_factory=list)
    """Both are on how its runs were put together."""
    people: list[Baseline] = field(default_factory=list)

    @cached_property
    def standings(self) -> list[Standing]:
        return standings(self.rounds)

    @property
    def cautions(self) -> list[Caution]:
        found = list(self.run_cautions)
        for row in self.standings:
            warning = served_warning(row.player.model or "", row.effort.served)
            found += cautions_on(row.player.name, served=warning)
        return found

    @property
    def is_incomplete(self) -> bool:
        return any(row.missing for row in self.standings)

    def is_partial(self, row: Standing) -> bool:
        return row.player.model is not None and 0 < row.words < self.list_size

    def projected_cost(self, row: Standing) -> float | None:
        """Of a partial row's own calls, had every word been played."""
        cost = row.effort.cost if self.is_partial(row) else None
        return cost and cost * self.list_size / row.words

    @property
    def logs_to_complete(self) -> list[str]:
        newest = {source.header.eval.task_id: source for source in self.sources}
        return [source.location for source in newest.values() if not is_complete(source.header)]


def game_boards(sources: Sequence[Source], prices: _Prices, skipped: Skipped) -> list[GameBoard]:
    seasons, runs = defaultdict(list), defaultdict[str, _DrawerRun](_DrawerRun)
    for source in sources:
        if source.record.season:
            seasons[folder_of(source.header), source.record.season.name].append(source)
        else:
            with skipped.reading(source.location):
                runs[source.header.eval.task_id].add(source)
    alike = defaultdict(list)
    for run in runs.values():
        if run.drawings:
            alike[tuple(run.basis().items())].append(run)
        else:
            skipped.resultless += [source.location for source in run.sources[-1:]]
    boards = [_season_board(group, prices, skipped) for group in seasons.values()]
    boards += [_merged_board(group, prices) for group in alike.values()]
    return [board for board in boards if board and board.rounds]


def _season_board(sources: list[Source], prices: _Prices, skipped: Skipped) -> GameBoard | None:
    logs = SeasonLogs().add([source.header for source in sources], guard=skipped.reading)
    newest = max(sources, key=lambda source: records.edition_of(source.header))
    if not (season := logs.season) or not (rules := newest.record.rules):
        return None
    season.players = [_priced(player, prices) for player in season.players]
    basis = {"season": season.name, **_basis(newest, words_sha256(season.words))}
    title, rounds = f"Draw & Guess: {season.name}", logs.rounds(season)
    board = GameBoard(title, season.name, rules.language, basis, sources, rounds, len(season.words))
    folder = records.people_folder(folder_of(newest.header))
    beside = [header for header in skipped.jobs if folder_of(header) == folder]
    board.people = baselines(records.turns_in(beside, season.name, skipped.reading), rounds)
    return board


def _basis(source: Source, words: str) -> Basis:
    rules, spec = source.record.rules, source.header.eval
    if rules is None:
        raise ValueError("it records no rules")
    return {
        "words": f"{spec.dataset.name} ({short_hash(words)})",
        "prompt": f"{rules.language} ({short_hash(source.record.prompt_sha256 or '')})",
        "renderer": f"{rules.renderer} {rules.renderer_version}",
        "lettering": rules.lettering_version or "off",
        "time limit": f"{rules.time_limit} s",
        "task version": str(spec.task_version),
    }


def _priced(player: Player, prices: _Prices, label: str | None = None) -> Player:
    price = prices.get(label or "") or prices.get(player.name) or prices.get(player.model or "")
    return player.model_copy(update={"price": price or player.price})


class _DrawerRun(PaidTurns):
    """One run's logs: the first, its retries and their rescored copies."""

    def __init__(self) -> None:
        super().__init__()
        self.sources: list[Source] = []
        self.words: dict[str, Word] = {}
        self.label: str | None = None
        """The name that its logs were given."""

    def add(self, source: Source) -> None:
        samples = [sample for sample in stored_samples(source.header) if ROUND in sample.store]
        self.sources.append(source)
        self.label = source.label or self.label
        self.list_sha256 = source.record.data.sha256
        """Of the word list by which it was last scored."""
        for sample in samples:
            if not self.words:
                first = Round.model_validate(sample.store[ROUND])
                self.drawer, self.panel = first.drawer, first.panel
            self.take(source.header, sample)
            notes = [score.metadata or {} for score in (sample.scores or {}).values()]
            last = [{"accepted": sample.target}, *(n for n in notes if "accepted" in n)][-1]
            word = str(sample.id)
            self.words[word] = Word(word, sample.metadata["zone"], tuple(last["accepted"][1:]))
            self.list_sha256 = last.get("list_sha256") or self.list_sha256

    def basis(self) -> Basis:
        """Draw scores compare only before the same guessers."""
        is_alone = [player.name for player in self.panel] == [self.drawer.name]
        guessers = sorted(
            told_apart(p.model or "", p.settings | ({"reference": True} if p.reference else {}))
            for p in self.panel
        )
        basis = _basis(self.sources[-1], self.list_sha256)
        return basis | {"guessers": _SELF if is_alone else ", ".join(guessers)}

    def rounds(self, names: Mapping[str, str], prices: _Prices) -> _RunRounds:
        """`names` are those to show, for the players whose runs were given one."""
        source, spec = self.sources[-1], self.sources[-1].header.eval
        options = options_of(source) | reducer_option(source)
        drawer = self.drawer.model_copy(update={"settings": self.drawer.settings | options})
        drawer = _priced(drawer, prices, self.label)
        panel = [_priced(player, prices) for player in self.panel]
        for player in (drawer, *panel):
            player.name = names.get(player.name, player.name)
        rounds = {}
        for id in map(str, spec.dataset.sample_ids or []):
            word = self.words.get(id, Word(id, ANCHOR, ()))  # One that no log reached may be one.
            for epoch in range(1, (spec.config.epochs or 1) + 1):
                key = (self.drawer.name, id, epoch)
                guesses = {names.get(name, name): g for name, g in self.guesses(key).items()}
                drawing = self.drawings.get(key)
                rounds[id, epoch] = ScoredRound(drawer, word, panel, drawing, guesses, drawer.name)
        return rounds


def _merged_board(runs: Sequence[_DrawerRun], prices: _Prices) -> GameBoard:
    """Of runs with one list and one panel."""
    sources, basis = [source for run in runs for source in run.sources], runs[0].basis()
    size = max(source.header.eval.dataset.samples or 0 for source in sources)
    title = "Draw & Guess" + (", self-guessing" if basis["guessers"] == _SELF else "")
    language = rules.language if (rules := sources[-1].record.rules) else "en"
    board = GameBoard(title, None, language, basis, sources, [], size)

    versions, labelled = defaultdict(list), set()
    for run, names in zip(runs, _display_names(runs), strict=True):
        if rounds := run.rounds(names, prices):
            drawer = next(iter(rounds.values())).drawer
            versions[name := told_apart(drawer.name, drawer.settings)].append(rounds)
            labelled |= {name} if run.label else set()
    kept = {name: _fullest(own) for name, own in versions.items()}
    for name, own in versions.items():
        drawn = [sum(bool(r.drawing) for r in each.values()) for each in (kept[name], *own)]
        if n := sum(drawn[1:]) - drawn[0]:
            board.notes.append(f"{name}: {n} drawings are left out for a fuller or later run's.")
    for name, drawer in _drawers({n: [*r.values()] for n, r in kept.items()}, board.notes).items():
        board.rounds += [replace(round, drawer=drawer) for round in kept[name].values()]
        disagreements = {
            round.word.word
            for version in ([] if name in labelled else versions[name])
            for key, round in version.items()
            if not round.lacking and set(round.hits) != set(kept[name][key].hits)
        }
        reducer, count = drawer.settings.get("epochs_reducer"), len(disagreements)
        board.run_cautions += cautions_on(drawer.name, words_disagree=count, reducer=reducer)
    return board


def _fullest(versions: Sequence[_RunRounds]) -> _RunRounds:
    """Each round from the run that got furthest with it; of equals, the fuller or later run."""
    kept: _RunRounds = {}
    for version in sorted(versions, key=lambda v: sum(not r.lacking for r in v.values())):
        for key, round in version.items():
            both = (round, kept.get(key, round))
            kept[key] = max(both, key=lambda r: len(r.guesses) if r.lacking else inf)
    return kept


def _display_names(runs: Sequence[_DrawerRun]) -> list[dict[str, str]]:
    """For each run, the players to rename.

    A named drawer has that name on its own panel. On other runs' panels it has it only if no
    other run drew with its model: otherwise nothing says which of them guessed there.
    """
    owners, labels, own = defaultdict(set), defaultdict(set), []
    for run in runs:
        owners[run.label].add(run.drawer.name)
        for player in (run.drawer, *run.panel):
            owners[player.name].add(player.name)
    for run in runs:
        name, is_shared = run.drawer.name, len(owners[run.label]) > 1
        label = told_apart(run.label, {"model": name} if is_shared else {}) if run.label else name
        own.append({name: label})
        labels[name].add(label)
    everywhere = {name: min(given) for name, given in labels.items() if len(given) == 1}
    return [everywhere | names for names in own]


def _drawers(entries: dict[str, list[ScoredRound]], notes: list[str]) -> dict[str, Player]:
    """Only a drawer of all the words has a rank, and only one is each guesser's other half."""
    words = {name: records.words_in(rounds) for name, rounds in entries.items()}
    first = {name: rounds[0] for name, rounds in entries.items()}
    fullest = max((words[name] for name in first if first[name].drawer.model), key=len, default=[])
    drawers = {}
    for name, round in first.items():
        player = round.drawer
        rivals = [other for other in first if first[other].drawer.name == player.name]
        chief = max(rivals, key=lambda n: (len(words[n]), first[n].drawer in first[n].panel))
        guesser = next(filter(round.is_own, round.panel), None)
        drawers[name] = drawer = player.model_copy(update={"unranked": words[name] != fullest})
        if len(rivals) > 1 and not (guesser and name == chief):
            drawer.name = name if player.settings else f"{name} (default settings)"
            drawer.unranked |= bool(guesser)
        elif guesser and guesser.settings != player.settings:
            guessed = told_apart(guesser.name, guesser.settings)
            notes.append(f"{player.name} drew as {name}, and guessed as {guessed}.")
    return drawers

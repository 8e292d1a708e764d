"""Who draws and who guesses: from `--model` and the `guessers` role, or from a season's file."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from inspect_ai.model import Model, get_model, model_roles

from eyechart.calls.health import Health
from eyechart.calls.watch import health_of
from eyechart.errors import EyechartError
from eyechart.game.drawings import DrawingFolder
from eyechart.hashes import sha256_of
from eyechart.store.game import Player
from eyechart.store.settings import settings_of

ROLE = "guessers"
NO_MODEL = "none/none"


@dataclass(frozen=True)
class Participant:
    player: Player
    model: Model
    health: Health
    connections: int | None = None
    """In a season: how many of the player's calls may be under way."""
    on_turn: Callable[[str], None] = lambda name: None
    obstacle: Callable[[], str | None] = lambda: None
    """Why no call should be made now."""


@dataclass(frozen=True)
class SeasonPlayers:
    """A season's players, for all its drawers' tasks at once."""

    players: Mapping[str, Player]
    health: Mapping[str, Health]
    on_turn: Callable[[str], None]
    obstacle: Callable[[], str | None]


_season: ContextVar[SeasonPlayers | None] = ContextVar("eyechart_season", default=None)


@contextmanager
def playing_season(seating: SeasonPlayers) -> Iterator[None]:
    token = _season.set(seating)
    try:
        yield
    finally:
        _season.reset(token)


def in_season() -> bool:
    return _season.get() is not None


def named_guessers() -> list[Model]:
    bound = model_roles().get(ROLE, [])
    return bound if isinstance(bound, list) else [bound]


@dataclass(frozen=True)
class Lineup:
    """One task's players. Models can be looked up only once it is running."""

    references: Sequence[str] = field(default_factory=tuple)
    folder: DrawingFolder | None = None
    """The folder of drawings that stands in for a drawer."""

    def drawer_and_guessers(
        self, season_name: str | None = None
    ) -> tuple[Participant, list[Participant]]:
        """The drawer, whose name in a season is `season_name`, and the panel."""
        if (season := _season.get()) and season_name:
            return _season_participants(season, season_name)
        own = get_model()
        models = named_guessers() or [own]
        if any(str(model) == NO_MODEL for model in (*models, *([] if self.folder else [own]))):
            raise EyechartError(
                "Draw & Guess needs a drawer (--model, or -T drawings) and someone to guess "
                f"(--model, or --model-role {ROLE}=A,B)."
            )
        players = self._players(models)
        drawer = _entrant(self.folder) if self.folder else self._drawer(own, players)
        names = {name for p in (drawer, *players) for name in (p.name, p.model)}
        if unknown := [name for name in self.references if name not in names]:
            guessers = ", ".join(player.name for player in players)
            raise EyechartError(f"-T references: {unknown[0]} is not a guesser ({guessers}).")
        panel = [
            Participant(p, model, health_of(model))
            for p, model in zip(players, models, strict=True)
        ]
        return Participant(drawer, own, health_of(own)), panel

    def _player(self, model: Model, told_apart: bool = False) -> Player:
        settings = settings_of(model.config, model.model_args)
        listed = " ".join(f"{key}={value}" for key, value in settings.items())
        name = f"{model} ({listed})" if told_apart and listed else str(model)
        reference = name in self.references or str(model) in self.references
        return Player(name=name, model=str(model), settings=settings, reference=reference)

    def _players(self, models: Sequence[Model]) -> list[Player]:
        ids = [str(model) for model in models]
        players = [self._player(model, ids.count(str(model)) > 1) for model in models]
        names = [player.name for player in players]
        if twice := [name for name in names if names.count(name) > 1]:
            raise EyechartError(f"--model-role {ROLE}: {twice[0]} is named twice.")
        return players

    def _drawer(self, model: Model, panel: Sequence[Player]) -> Player:
        """A guesser that is the same model is the drawer itself, whatever its settings."""
        drawer = self._player(model)
        same = [player for player in panel if player.model == drawer.model]
        twin = min(same, key=lambda player: player.settings != drawer.settings, default=drawer)
        return twin.model_copy(update={"settings": drawer.settings})


def _entrant(folder: DrawingFolder) -> Player:
    """Two people's folders may have one name."""
    return Player(name=folder.name, settings={"files": sha256_of(sorted(folder.svgs.items()))[:8]})


def _season_participants(
    season: SeasonPlayers, drawer: str
) -> tuple[Participant, list[Participant]]:
    def joined(player: Player, model: Model) -> Participant:
        connections = model.config.max_connections or model.api.max_connections()
        health = season.health[player.name]
        return Participant(player, model, health, connections, season.on_turn, season.obstacle)

    guessers = [player for player in season.players.values() if player.model]
    panel = [joined(*pair) for pair in zip(guessers, named_guessers(), strict=True)]
    return joined(season.players[drawer], get_model()), panel

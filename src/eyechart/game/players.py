"""Who draws and who guesses: from `--model` and the `guessers` role, a folder, or a season."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from contextvars import ContextVar
from dataclasses import dataclass, replace
from logging import getLogger
from pathlib import Path

import anyio
from inspect_ai.model import ChatMessage, GenerateConfig, Model, ModelOutput, get_model, model_roles
from inspect_ai.util import concurrency

from eyechart.calls.call import DEFAULT_CONFIG, CallFailed, call
from eyechart.calls.faults import Fault, Scope
from eyechart.calls.health import Health
from eyechart.calls.replies import served_by
from eyechart.calls.watch import health_of
from eyechart.errors import EyechartError
from eyechart.files.paths import DATA, entries, user_path
from eyechart.files.text import read_text
from eyechart.game.rounds import Call
from eyechart.hashes import sha256_of
from eyechart.inspect_internals import without_sdk_retries
from eyechart.options import as_text
from eyechart.rules.guesses import normalise
from eyechart.store.game import Player, Word
from eyechart.store.settings import settings_of

logger = getLogger(__name__)

ROLE = "guessers"
NO_MODEL = "none/none"
SAMPLES = "samples"
TIME_LIMIT = 600
_SDK_TIMEOUT = 600
_BATCH_WINDOW = 24 * 60 * 60
# Far above the limit of a drawing, so that a merely large file is a foul like any other.
_LARGEST_FILE = 50_000_000
_MOST_NAMED = 8


@dataclass(frozen=True)
class Participant:
    """A player, with the model that is called for it."""

    player: Player
    model: Model
    health: Health
    connections: int | None = None
    """In a season: how many of the player's calls may be under way."""
    on_turn: Callable[[str], None] = lambda name: None
    obstacle: Callable[[], str | None] = lambda: None
    """Why no call should be made now."""

    async def take_turn(
        self, messages: list[ChatMessage], time_limit: int
    ) -> tuple[ModelOutput | None, Call]:
        """The reply, or None if time ran out, and what it cost. Raises `CallFailed` in an outage.

        The clock runs only while the provider has the request.
        """
        # Queueing here, not in Inspect, lets a dead player's waiting calls be dropped.
        name, limit = self.player.name, self.connections
        async with concurrency(f"player {name}", limit) if limit else nullcontext():
            try:
                output = await self._call(messages, time_limit)
            except CallFailed as failure:
                if not failure.fault.timed_out:
                    raise
                return None, Call(seconds=time_limit)
            finally:
                self.on_turn(name)
        usage, price = output.usage, self.player.price
        if usage and price:
            usage = usage.model_copy(update={"total_cost": price.of(usage)})
        return output, Call(seconds=output.time or 0, usage=usage, served=served_by(output))

    async def _call(self, messages: list[ChatMessage], time_limit: int) -> ModelOutput:
        if await self.health.is_down():
            cause = f"not asked, after other calls failed ({self.health.last_cause})"
            raise CallFailed(self.model, Fault(cause, Scope.EVERY))
        if obstacle := self.obstacle():
            raise CallFailed(self.model, Fault(f"not asked: {obstacle}", Scope.EVERY))
        retries = self.model.config.max_retries
        if retries is None:
            retries = DEFAULT_CONFIG.merge(get_model().config).max_retries
        # A local model's queue is inside its provider, where the clock would run.
        connections = self.connections or (1 if self.model.api.max_connections() == 1 else None)
        config = GenerateConfig(max_retries=retries, max_connections=connections)
        # `attempt_timeout` ends a slow call, and `timeout` denies it a second try.
        config.timeout = config.attempt_timeout = time_limit
        sdk_timeout = time_limit + 60 if time_limit > _SDK_TIMEOUT else None
        with without_sdk_retries(self.model.api, sdk_timeout):
            return await call(self.model, messages, config=config, health=self.health)


season_players: ContextVar[Mapping[str, Participant]] = ContextVar("eyechart_season", default={})  # noqa: B039
"""By name, for all the drawers' tasks at once. Empty outside a season."""


@dataclass(frozen=True)
class DrawingFolder:
    """A folder of `<word>.svg` files, in place of a drawer."""

    name: str
    svgs: dict[str, str]
    """By word."""


def drawing_folder(drawings: object, words: Sequence[Word]) -> DrawingFolder:
    """The drawings of `words` in a folder, or in the samples that ship with eyechart."""
    folder = user_path(as_text(drawings))
    shipped = drawings == SAMPLES and not folder.exists()
    folder = DATA / "drawings" if shipped else folder
    by_form = {normalise(word.word): word.word for word in words}
    files: dict[str, Path] = {}
    strays = []
    for file in (file for file in entries(folder) if file.suffix.lower() == ".svg"):
        if not (word := by_form.get(normalise(file.stem))):
            strays.append(file.name)
        elif files.setdefault(word, file) != file:
            raise EyechartError(f"{folder}: {files[word].name} and {file.name} are both {word}.")
    if not files:
        advice = " The samples are of English words (words=en)." if shipped else ""
        raise EyechartError(f"{folder}: no file is named <word>.svg for a word in play.{advice}")
    if strays and not (shipped or season_players.get()):  # A season has said so already.
        named = ", ".join(strays[:_MOST_NAMED]) + (", …" if len(strays) > _MOST_NAMED else "")
        logger.warning(f"{folder}: left out {len(strays)} that name no word in play: {named}")
    svgs = {word: read_text(file, _LARGEST_FILE) for word, file in files.items()}
    return DrawingFolder("model-drawn samples" if shipped else folder.resolve().name, svgs)


def named_guessers() -> list[Model]:
    bound = model_roles().get(ROLE, [])
    return bound if isinstance(bound, list) else [bound]


# Logs name a solver's argument by its class, and `inspect eval-set` knows them by that.
@dataclass(frozen=True)
class Lineup:
    """One task's players. Models can be looked up only once it is running."""

    references: Sequence[str]
    folder: DrawingFolder | None

    def drawer_and_panel(self, name: str | None = None) -> tuple[Participant, list[Participant]]:
        """In a season, `name` is the drawer's."""
        own, models = get_model(), named_guessers() or [get_model()]
        if (season := season_players.get()) and name:
            guessers = [each for each in season.values() if each.player.model]
            panel = [replace(p, model=model) for p, model in zip(guessers, models, strict=True)]
            return replace(season[name], model=own), panel
        if NO_MODEL in map(str, models if self.folder else [own, *models]):
            raise EyechartError(
                "Draw & Guess needs a drawer (--model, or -T drawings) and someone to guess "
                f"(--model, or --model-role {ROLE}=A,B)."
            )
        ids = list(map(str, models))
        panel = [Participant(self._player(m, ids), m, health_of(m)) for m in models]
        drawer = self._drawer(own, [each.player for each in panel])
        return Participant(drawer, own, health_of(own)), panel

    async def check(self, time_limit: int) -> None:
        """Refuse a lineup that can't play fairly, before any call."""
        drawer, panel = self.drawer_and_panel()
        names = [each.player.name for each in panel]
        if twice := [name for name in names if names.count(name) > 1]:
            raise EyechartError(f"--model-role {ROLE}: {twice[0]} is named twice.")
        known = {name for p in (drawer, *panel) for name in (p.player.name, p.player.model)}
        for name in self.references:
            if name not in known:
                raise EyechartError(f"-T references: {name} is not a guesser ({', '.join(names)}).")
        models = [each.model for each in (panel if self.folder else [drawer, *panel])]
        if time_limit < _BATCH_WINDOW and any(model.config.batch for model in models):
            cause = f"A batch may take a day, so it needs -T time_limit={_BATCH_WINDOW}."
            raise EyechartError(cause)
        await prepare_models(models)

    def _player(self, model: Model, panel: Sequence[str] = ()) -> Player:
        """A model that is on the `panel` twice is told apart by its settings."""
        settings = settings_of(model.config, model.model_args)
        listed = " ".join(f"{key}={value}" for key, value in settings.items())
        name = f"{model} ({listed})" if listed and panel.count(str(model)) > 1 else str(model)
        reference = name in self.references or str(model) in self.references
        return Player(name=name, model=str(model), settings=settings, reference=reference)

    def _drawer(self, model: Model, panel: Sequence[Player]) -> Player:
        if self.folder:  # Two people's folders may have one name.
            files = sha256_of(sorted(self.folder.svgs.items()))[:8]
            return Player(name=self.folder.name, settings={"files": files})
        # A guesser that is the same model is the drawer itself, whatever its settings.
        drawer = self._player(model)
        same = [player for player in panel if player.model == drawer.model]
        twin = min(same, key=lambda player: player.settings != drawer.settings, default=drawer)
        return twin.model_copy(update={"settings": drawer.settings})


async def prepare_models(models: Iterable[Model]) -> None:
    from eyechart.calls.hf_vision import HFVisionAPI

    for model in models:
        if isinstance(model.api, HFVisionAPI):  # Its download is no part of a turn.
            await anyio.to_thread.run_sync(model.api.load)

"""A season, of everybody against everybody: its file, the calls that its logs lack, and playing."""

import gc
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path
from typing import Annotated, Self

import anyio
from inspect_ai import Task, eval, task_with
from inspect_ai.model import Model, get_model
from inspect_ai.util import registry_create
from pydantic import BeforeValidator, Field, model_validator

from eyechart.calls import models
from eyechart.calls.budget import Range, Work, image_tokens, reply_tokens, text_tokens, total
from eyechart.calls.faults import plain_message
from eyechart.calls.health import Health
from eyechart.calls.models import EntryText, ModelEntry, beside, check_settings
from eyechart.calls.resume import resuming
from eyechart.errors import EyechartError
from eyechart.files.text import user_path
from eyechart.files.yaml import BadValue, YamlFile
from eyechart.game import players
from eyechart.game.players import GUESS, DrawingFolder, Participant, drawing_prompt, rules_here
from eyechart.game.records import NO_MODEL, ScoredRound, SeasonLogs
from eyechart.game.results.standings import Effort
from eyechart.game.svg.render import Renderer
from eyechart.game.words import word_list
from eyechart.options import setting
from eyechart.store.logs import no_room
from eyechart.store.record import Language, Player, Rules, RunRecord, SeasonRecord

_OR_AFRESH = "or start a new season in another log_dir."
_TASK_OPTIONS = {"words", "anchors", "zones", "renderer", "lettering", "time_limit"}
_USUAL_DRAWING, _USUAL_GUESS = 2500, 100
_COLLECTIONS, _LEAST_INTERVAL = 16, 300
_FEWEST_VALID = 0.5
"""The share of drawings that an estimate's low end expects to be no foul."""


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


class Entrant(ModelEntry):
    refused = {"batch": "a batch can't keep to the time limit"} | dict.fromkeys(
        ("timeout", "attempt_timeout"), "the season's time_limit is the same for everybody"
    )

    drawings: EntryText | None = None
    reference: bool = False

    @model_validator(mode="after")
    def _name_it(self) -> Self:
        if (self.model is None) == (self.drawings is None):
            raise BadValue("a player needs either `model` or `drawings`")
        self.name = self.name or Path(self.drawings or "").name or "drawings"
        return self

    def player(self) -> Player:
        player = Player.model_validate(self, from_attributes=True)
        return player if self.model else player.model_copy(update={"settings": {}})


class SeasonSettings(models.RunFile):
    name: EntryText
    words: EntryText = "zh"
    anchors: EntryText | None = None
    zones: EntryText | list[EntryText] | None = None
    language: Annotated[Language | None, BeforeValidator(_lower)] = None
    renderer: Annotated[Renderer, BeforeValidator(_lower)] = "cairosvg"
    lettering: bool = False
    time_limit: int = Field(players.TIME_LIMIT, ge=1)
    players: list[Entrant] = Field(min_length=1)

    @model_validator(mode="after")
    def _distinct_players(self) -> Self:
        models.check_distinct([entrant.name for entrant in self.players], "players")
        if not any(entrant.model for entrant in self.players):
            raise BadValue("a season needs a model to guess", "players")
        return self


class SeasonFile:
    """The file with everything that it points to read, and its paths made absolute."""

    def __init__(self, path: str | Path) -> None:
        self.source = YamlFile.read(file := user_path(path))
        self.season = season = self.source.as_model(SeasonSettings)
        shipped = season.words.lower() in ("zh", "en")
        season.words = season.words.lower() if shipped else beside(file, season.words)
        season.anchors = season.anchors and beside(file, season.anchors)
        folder_name = re.sub(r"[^\w-]+", "-", season.name)
        season.log_dir = beside(file, season.log_dir or f"logs/{folder_name}")
        self.words = word_list(season.words, season.anchors, season.zones)
        self.language = season.language or self.words.language
        self.folders = {}
        for entrant in season.players:
            if folder := entrant.drawings:
                shipped = folder == players.SAMPLES and not Path(beside(file, folder)).exists()
                entrant.drawings = folder if shipped else beside(file, folder)
                self.folders[entrant.name] = DrawingFolder(entrant.drawings, self.words.words)

    def record(self, edition: int) -> SeasonRecord:
        return SeasonRecord(
            name=self.season.name,
            edition=edition,
            players=[entrant.player() for entrant in self.season.players],
            words=list(self.words.words),
            entered={name: sorted(folder.svgs) for name, folder in self.folders.items()},
        )


def model_of(file: SeasonFile, number: int, *, is_new: bool = False) -> Model:
    """The model of the player at `number`. One that has results keeps whatever settings it had."""
    entrant = file.season.players[number]
    try:
        model = entrant.connect(file.season.shared)
        if is_new:
            check_settings(model)
    except Exception as error:  # Each provider raises its own.
        cause = f"{entrant.name} can't be called: {plain_message(error)}"
        raise file.source.error(("players", number), cause) from None
    return model


class RemainingCalls:
    """One model's. Its `guesses` are at most so many: a drawing still to come may be a foul."""

    def __init__(self, player: Player, drawing: Work, guessing: Work) -> None:
        self.name, parts = player.name, [part for part in (drawing, guessing) if part.count.high]
        self.drawings, self.guesses = int(drawing.count.high), int(guessing.count.high)
        self.cost = total([drawing.cost(player.price), guessing.cost(player.price)])
        self.is_borrowed = self.cost is not None and not all(part.own for part in parts)
        """Whether the cost rests on others' token counts or on sizes, for want of its own."""


class Season:
    """A season's file with its logs. Opening it refuses a change that would spoil its results."""

    def __init__(self, file: SeasonFile, *, keep_recovered: bool = False) -> None:
        self.file, self.log_dir = file, file.season.log_dir
        self.logs = SeasonLogs.read(self.log_dir, file.season.name, keep_recovered=keep_recovered)
        self.record = file.record(edition=self.logs.season.edition + 1 if self.logs.season else 1)
        self.rounds = self.logs.rounds(self.record)
        if self.logs.drawings and (logged := self.logs.record) and logged.rules:
            self._refuse_changed_rules(logged.rules)
            self._refuse_changed_players()
            # A finished season opens with any version. Only new results must match the old.
            if changed := self._changed_version(logged.rules, logged.prompt_sha256):
                cause = f"{self.log_dir}: {changed}, so new results can't join the season's."
                raise EyechartError(f"{cause} Install the versions that played it, {_OR_AFRESH}")

    def due(self) -> list[ScoredRound]:
        """The rounds that lack a call, or whose logged score is by other synonyms."""
        scored_with, logged = self.logs.scored_with, self.logs.season
        marked = ((r, scored_with.get((r.drawer.name, r.word.word))) for r in self.rounds)
        due = [r for r, accepted in marked if r.lacking or accepted != [*r.word.accepted]]
        # The logs are the only record, so even a change of price must reach one.
        is_logged = logged and logged == self.file.record(logged.edition)
        return due or ([] if is_logged else self.rounds[:1])

    def remaining(self) -> list[RemainingCalls]:
        drawings = Counter(round.drawer.name for round in self.rounds if not round.drawing)
        guesses: dict[str, Range] = defaultdict(Range)
        for round in (round for round in self.rounds if not round.foul):
            for name in {player.name for player in round.panel} - round.received.keys():
                guesses[name] += Range(1 if round.is_valid else _FEWEST_VALID, 1, 1)
        spent = [(p, Effort(p, self.rounds)) for p in self.record.players if p.model]
        all_drawings = [usage for _, own in spent for usage in own.drawing.usages]
        all_guesses = [usage for _, own in spent for usage in own.guessing.usages]
        to_draw = text_tokens(drawing_prompt("", self.file.language, self.file.season.renderer))
        to_guess, remaining = _to_guess(self.file.language), []
        for player, own in spent:
            count, reply = Range.exactly(drawings[player.name]), _reply(player, _USUAL_DRAWING)
            drawing = Work(count, to_draw, reply, own.drawing.usages, all_drawings)
            count, reply = guesses[player.name], _reply(player, _USUAL_GUESS)
            guessing = Work(count, to_guess, reply, own.guessing.usages, all_guesses)
            remaining.append(RemainingCalls(player, drawing, guessing))
        return remaining

    def play(self, calls: Mapping[str, int], on_turn: Callable[[str], None]) -> list[str]:
        """Play what is due, and return the runs' errors. `calls` are each player's, if any."""
        taken, interval = count(1), max(sum(calls.values()) // _COLLECTIONS, _LEAST_INTERVAL)

        def turn_taken(name: str) -> None:
            on_turn(name)
            if next(taken) % interval == 0:
                gc.collect()  # Nothing else frees a finished round.

        lineup, due, played = {}, self.due(), self.logs.names()
        for number, player in enumerate(self.record.players):
            name, model = player.name, get_model(NO_MODEL)
            try:
                if player.model:
                    model = model_of(self.file, number, is_new=name not in played)
            except EyechartError:
                if name in calls:  # A player who has finished needs no key.
                    raise
            connections = model.config.max_connections or model.api.max_connections()
            health, obstacle = Health(has_answered=name in played), partial(no_room, self.log_dir)
            lineup[name] = Participant(player, model, health, connections, turn_taken, obstacle)
        anyio.run(players.prepare_models, [lineup[name].model for name in calls])
        with resuming(self.logs), setting(players.season_players, lineup), ExitStack() as undo:
            # With a thousand rounds open, the collector's own pace walks them all too often.
            undo.callback(gc.set_threshold, *gc.get_threshold())
            gc.set_threshold(20_000, 10, 1000)
            tasks = [
                self._task(entrant, words, lineup)
                for entrant in self.file.season.players
                if (words := {r.word.word for r in due if r.drawer.name == entrant.name})
            ]
            logs = eval(
                tasks,
                model=None,
                log_dir=self.log_dir,
                log_format="eval",
                # Every round is open at once, so that no call waits behind another player's.
                max_tasks=len(tasks),
                max_samples=len(self.record.words),
                display="none",
                score_display=False,
                log_model_api=False,
                log_header_only=True,
                fail_on_error=False,
            )
        if not logs:  # Ctrl-C.
            self.logs = SeasonLogs.read(self.log_dir, self.record.name)
        self.rounds = self.logs.add(logs).rounds(self.record)
        return [log.error.message for log in logs if log.status == "error" and log.error]

    def _task(self, drawer: Entrant, words: set[str], lineup: dict[str, Participant]) -> Task:
        options = self.file.season.model_dump(include=_TASK_OPTIONS)
        options |= {"drawings": drawer.drawings, "language": self.file.language}
        task = registry_create("task", "eyechart/draw_guess", **options)
        dataset = task.dataset.filter(lambda sample: sample.id in words)
        for sample in dataset:
            sample.metadata = (sample.metadata or {}) | {"player": drawer.name}
        record, logged = RunRecord.from_metadata(task.metadata), self.logs.record
        assert record is not None
        record.season, record.address = self.record, models.address_hash(drawer.url)
        if logged and self.logs.drawings:  # Replayed results keep their provenance.
            record.rules, record.prompt_sha256 = logged.rules, logged.prompt_sha256
        return task_with(
            task,
            dataset=dataset,
            model=lineup[drawer.name].model,
            model_roles={players.ROLE: [p.model for p in lineup.values() if p.player.model]},
            early_stopping=None,  # A dead player stops only its own calls.
            metadata=record.as_metadata(),
            tags=[*(task.tags or []), f"season={self.record.name}", f"drawer={drawer.name}"],
        )

    def _refuse_changed_rules(self, then: Rules) -> None:
        for key, old, new in (
            ("language", then.language, self.file.language),
            ("renderer", then.renderer, self.file.season.renderer),
            ("lettering", then.lettering_version is not None, self.file.season.lettering),
            ("time_limit", then.time_limit, self.file.season.time_limit),
        ):
            if old != new:
                prompts = " That changes the prompts." if key == "language" else ""
                cause = f"the season was played with {old}, not {new}.{prompts}"
                raise self.file.source.error([key], f"{cause} Undo that, {_OR_AFRESH}")

    def _refuse_changed_players(self) -> None:
        source, logs = self.file.source, self.logs
        # Until a player has a result, say after a misspelt model, its entry can still be corrected.
        played = {name: _identity(logs.players[name]) for name in logs.names() & set(logs.players)}
        absent = played.keys() - {player.name for player in self.record.players}
        for n, entrant in enumerate(self.file.season.players):
            name, now, entry = entrant.name, _identity(entrant.player()), ("players", n)
            if name in played:
                models.refuse_changed_model(source, entry, f"{name} has played", played[name], now)
                if (log := logs.newest.get(name)) and log.eval.model == entrant.model:
                    models.refuse_changed_address(source, entry, entrant, log)
                continue
            for gone in (gone for gone in absent if played[gone] == now):
                drawn = {(w, d.reply) for (by, w, _), d in logs.drawings.items() if by == gone}
                if entrant.model or drawn <= self.file.folders[name].svgs.items():
                    cause = f"{name} has played as {gone}. Keep that name, or calls are repeated."
                    raise source.error(entry, cause)
        for round in self.rounds:
            folder = self.file.folders.get(round.drawer.name)
            if folder and round.drawing and round.drawing.reply != folder.svgs[round.word.word]:
                raise EyechartError(
                    f"{round.drawer.name}'s drawing of {round.word.word} has changed since it was "
                    "played. Put the old file back, or enter the folder under a new `name`."
                )

    def _changed_version(self, then: Rules, prompts: str | None) -> str | None:
        unfinished = [round for round in self.rounds if round.lacking]
        if unfinished and players.prompts_sha256(then.language, then.renderer) != prompts:
            return "this version of eyechart has other prompts"
        if all(round.is_valid for round in unfinished):  # Nothing is left to render.
            return None
        now = rules_here(then.language, then.renderer, self.file.season.lettering, then.time_limit)
        if now.renderer_version != then.renderer_version:
            return f"the renderer is {now.renderer_version}, not {then.renderer_version}"
        if now.lettering_version != then.lettering_version:
            return f"lettering is {now.lettering_version}, not {then.lettering_version}"
        return None


def _identity(player: Player) -> dict[str, object]:
    return {"model": player.model or "a folder", **player.settings}


def guess_cost(player: Player, language: Language) -> Range | None:
    """Of one guess, going by sizes. None if it has no price."""
    work = Work(Range.exactly(1), _to_guess(language), _reply(player, _USUAL_GUESS))
    return work.cost(player.price)


def _to_guess(language: Language) -> Range:
    return text_tokens(GUESS[language]) + image_tokens((512, 512))


def _reply(player: Player, usual: int) -> Range:
    limit = player.settings.get("max_tokens")
    return reply_tokens(usual, limit if isinstance(limit, int) else None)

"""A season's file: its players, words and rules."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from inspect_ai.model import GenerateConfig, Model
from pydantic import BaseModel, BeforeValidator, Field, model_validator

from eyechart.calls.checks import check_settings
from eyechart.calls.entries import EntryText, ModelEntry, beside, check_distinct, given_keys
from eyechart.calls.faults import plain_message
from eyechart.files.paths import user_path
from eyechart.files.yaml import BadValue, YamlFile
from eyechart.game.players import SAMPLES, TIME_LIMIT, DrawingFolder, drawing_folder
from eyechart.game.svg.drawing import Renderer
from eyechart.game.words import WordList, word_list
from eyechart.store.game import Language, Player, SeasonRecord


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


class Entrant(ModelEntry):
    refused = {  # noqa: RUF012
        "timeout": "the season's time_limit is the same for everybody",
        "attempt_timeout": "the season's time_limit is the same for everybody",
        "batch": "a batch can't keep to the time limit",
    }

    drawings: EntryText | None = None
    reference: bool = False

    @model_validator(mode="after")
    def _name_it(self) -> Self:
        if (self.model is None) == (self.drawings is None):
            raise BadValue("a player needs either `model` or `drawings`")
        self.name = self.name or Path(self.drawings or "").name or "drawings"
        return self

    def player(self) -> Player:
        return Player(
            name=self.name,
            model=self.model,
            settings=self.settings if self.model else {},
            reference=self.reference,
            price=self.price,
        )


class SeasonSettings(BaseModel):
    name: EntryText
    words: EntryText = "zh"
    anchors: EntryText | None = None
    zones: EntryText | list[EntryText] | None = None
    language: Annotated[Language | None, BeforeValidator(_lower)] = None
    renderer: Annotated[Renderer, BeforeValidator(_lower)] = "cairosvg"
    lettering: bool = False
    time_limit: int = Field(TIME_LIMIT, ge=1)
    max_retries: int = Field(5, ge=0)
    max_connections: int | None = Field(None, ge=1)
    log_dir: EntryText = ""
    players: list[Entrant] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: object) -> object:
        return given_keys(value, list(cls.model_fields))

    @model_validator(mode="after")
    def _distinct_players(self) -> Self:
        check_distinct([entrant.name for entrant in self.players], "players")
        if not any(entrant.model for entrant in self.players):
            raise BadValue("a season needs a model to guess", "players")
        return self


@dataclass(frozen=True)
class SeasonFile:
    """The file with everything that it points to read, and its paths made absolute."""

    source: YamlFile
    season: SeasonSettings
    words: WordList
    folders: dict[str, DrawingFolder]

    @classmethod
    def read(cls, path: str | Path) -> Self:
        source = YamlFile.read(file := user_path(path))
        season = source.as_model(SeasonSettings)
        shipped = season.words.lower() in ("zh", "en")
        season.words = season.words.lower() if shipped else beside(file, season.words)
        season.anchors = season.anchors and beside(file, season.anchors)
        folder_name = re.sub(r"[^\w-]+", "-", season.name)
        season.log_dir = beside(file, season.log_dir or f"logs/{folder_name}")
        words = word_list(season.words, season.anchors, season.zones)
        folders = {}
        for entrant in season.players:
            if entrant.drawings:
                if entrant.drawings != SAMPLES or Path(beside(file, SAMPLES)).exists():
                    entrant.drawings = beside(file, entrant.drawings)
                folders[entrant.name] = drawing_folder(entrant.drawings, words.words)
        return cls(source, season, words, folders)

    @property
    def language(self) -> Language:
        return self.season.language or self.words.language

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
    season, entrant = file.season, file.season.players[number]
    shared = GenerateConfig(max_retries=season.max_retries, max_connections=season.max_connections)
    try:
        model = entrant.connect(shared)
        if is_new:
            check_settings(model)
    except Exception as error:  # Each provider raises its own.
        cause = f"{entrant.name} can't be called: {plain_message(error)}"
        raise file.source.error(("players", number), cause) from None
    return model

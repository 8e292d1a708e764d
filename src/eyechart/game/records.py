"""What a sample holds about a game. Stored logs depend on these shapes: add fields, change none."""

from functools import cached_property
from typing import Literal

from inspect_ai.model import ModelUsage
from pydantic import BaseModel

from eyechart.game.svg.drawing import Foul
from eyechart.hashes import sha256_of
from eyechart.store.game import Player


class Call(BaseModel):
    seconds: float
    usage: ModelUsage | None = None
    """None after a timeout, or if the provider reports none. Its cost is None if unknown."""
    served: str | None = None
    """The model that the server says it used."""


class Drawing(BaseModel):
    reply: str = ""
    """Without reasoning; or the content of the file."""
    call: Call | None = None
    foul: Foul | None = None
    cause: str = ""
    picture: str = ""
    """The PNG that the guessers saw, as a data URI."""
    flags: list[str] = []
    elements: int = 0
    lettering: list[str] = []

    @cached_property
    def id(self) -> str:
        return sha256_of(self.reply)[:16]

    @property
    def is_valid(self) -> bool:
        # `--no-log-images` can leave a placeholder, and then it is rendered again.
        return self.foul is None and self.picture.startswith("data:image/png")

    @property
    def is_settled(self) -> bool:
        return self.foul is not None or self.is_valid


class Guess(BaseModel):
    guesser: str
    drawing: str
    """The drawing's `id`."""
    status: Literal["answered", "no_answer", "timeout"]
    text: str = ""
    cut_off: bool = False
    call: Call


class Round(BaseModel):
    """One word by one drawer. Whatever it lacks is missing."""

    drawer: Player
    panel: list[Player]
    drawing: Drawing | None = None
    guesses: dict[str, Guess] = {}
    failures: dict[str, str] = {}
    """Why a player's call is missing, by name."""

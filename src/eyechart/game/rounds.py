"""A round of Draw & Guess: one word by one drawer, and the guesses on that drawing.

Stored logs depend on the shapes of the models here: add fields, change none.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from inspect_ai.model import ModelUsage
from pydantic import BaseModel

from eyechart.game.svg.drawing import Foul
from eyechart.hashes import sha256_of
from eyechart.rules.guesses import is_hit
from eyechart.store.game import Player, Word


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
    """As a sample stores it. Whatever it lacks is missing."""

    drawer: Player
    panel: list[Player]
    drawing: Drawing | None = None
    guesses: dict[str, Guess] = {}
    failures: dict[str, str] = {}
    """Why a player's call is missing, by name."""


@dataclass(frozen=True)
class ScoredRound:
    """A round with its word, and so its hits. Every figure about a game is computed from these."""

    drawer: Player
    word: Word
    panel: Sequence[Player]
    drawing: Drawing | None
    received: Mapping[str, Guess]
    name_on_panel: str | None = None
    """The drawer's, if as a drawer it has been given another to tell it apart."""

    @property
    def is_valid(self) -> bool:
        return bool(self.drawing and self.drawing.is_valid)

    @property
    def foul(self) -> Foul | None:
        return self.drawing.foul if self.drawing else None

    @cached_property
    def guesses(self) -> dict[str, Guess]:
        """The panel's, by name."""
        names = [player.name for player in self.panel] if self.is_valid else []
        return {name: self.received[name] for name in names if name in self.received}

    @cached_property
    def hits(self) -> list[str]:
        return [n for n, guess in self.guesses.items() if is_hit(guess.text, self.word.accepted)]

    @cached_property
    def counted(self) -> list[str]:
        """The guessers whose guesses make the drawer's score."""
        return [p.name for p in self.panel if p.ranked and not self.is_own(p)]

    def is_own(self, guesser: Player) -> bool:
        return bool(self.drawer.model) and guesser.name == (self.name_on_panel or self.drawer.name)

    @property
    def lacking(self) -> list[str]:
        """Whose turn is missing: the drawer's, or else guessers'."""
        if self.is_valid:
            return [player.name for player in self.panel if player.name not in self.guesses]
        return [] if self.foul else [self.drawer.name]


def players_in(rounds: Sequence[ScoredRound]) -> list[Player]:
    everyone = [*(player for r in rounds for player in r.panel), *(r.drawer for r in rounds)]
    return list({player.name: player for player in everyone}.values())


def words_in(rounds: Iterable[ScoredRound]) -> list[str]:
    """Sorted, so that the order of a list doesn't change the resamples."""
    return sorted({round.word.word for round in rounds})

"""What a log's header holds about a game. Logs depend on these shapes: add fields, change none."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, JsonValue

from eyechart.redaction import public
from eyechart.store.prices import Price

Language = Literal["zh", "en"]
ZONES = ("regular", "action", "meme", "ai", "counterintuitive")
ANCHOR = "anchor"
"""The zone of the words that are never published."""


@dataclass(frozen=True)
class Word:
    word: str
    zone: str
    synonyms: tuple[str, ...]

    @property
    def accepted(self) -> tuple[str, ...]:
        """Every guess that hits."""
        return (self.word, *self.synonyms)


class Player(BaseModel):
    name: str
    model: str | None = None
    """None for a folder of drawings."""
    settings: Annotated[dict[str, JsonValue], AfterValidator(public)] = {}
    """Those that can change a reply. Never a key or an address."""
    reference: bool = False
    price: Price | None = None
    unranked: bool = Field(default=False, exclude=True)
    """In a report: its drawings are too few, or a second set, and count in no guess score."""

    @property
    def ranked(self) -> bool:
        return self.model is not None and not (self.reference or self.unranked)


class Rules(BaseModel):
    """With the prompt's hash, what must be the same for two games to be ranked together."""

    language: Language
    renderer: Literal["cairosvg", "resvg"]
    renderer_version: str
    lettering_version: str | None = None
    time_limit: int


class SeasonRecord(BaseModel):
    """A season as its file stood. The newest log's is the one that counts."""

    name: str
    edition: int = 0
    """Counts the plays that wrote logs, so that no clock decides which is newest."""
    players: list[Player]
    words: list[Word]
    entered: dict[str, list[str]] = {}
    """The words that each folder of drawings has."""

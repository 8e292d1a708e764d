"""What a drawing can come to, and the limits on it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

Renderer = Literal["cairosvg", "resvg"]

SIDE = 512
MAX_BYTES = 512 * 1024
MAX_ELEMENTS = 5_000
MAX_EXPANDED = 10_000
MAX_DEPTH = 64
MAX_CPU_SECONDS = 20
MAX_MEMORY = 2 * 1024**3


class Foul(StrEnum):
    """In order: the first that applies is named."""

    TIMEOUT = "timeout"
    TRUNCATED = "truncated"
    INVALID = "invalid"
    EMBEDDED = "embedded"
    TEXT = "text"
    BLANK = "blank"
    LETTERING = "lettering"


@dataclass
class Rendered:
    """A picture, or the foul that left none."""

    png: bytes | None = None
    foul: Foul | None = None
    cause: str = ""
    flags: tuple[str, ...] = ()
    """Effects that the drawing uses and the renderer could not show."""
    elements: int = 0
    """As written, the root included; 0 if the drawing was not parsed."""


class Fouled(Exception):
    """The drawing broke a rule."""

    def __init__(self, foul: Foul, cause: str) -> None:
        super().__init__(" ".join(cause.split())[:160])
        self.foul = foul


class RenderFailed(Exception):
    """Our fault or the machine's, never the drawing's."""

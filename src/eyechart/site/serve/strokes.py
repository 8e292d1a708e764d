"""A person's strokes as SVG. The page sends only numbers and colours, never markup."""

from typing import Annotated

from pydantic import BaseModel, Field

from eyechart.game.svg.drawing import SIDE

MOST_STROKES = 1000
MOST_BYTES = 300_000
"""Of a request. The SVG is then smaller than a model's may be."""

Coordinate = Annotated[int, Field(ge=0, le=SIDE)]


class Stroke(BaseModel):
    colour: str = Field(pattern=r"^#[0-9a-f]{6}$")
    width: int = Field(ge=1, le=64)
    points: list[tuple[Coordinate, Coordinate]] = Field(min_length=1)


class Strokes(BaseModel):
    turn: str
    strokes: list[Stroke] = Field(min_length=1, max_length=MOST_STROKES)


def as_svg(strokes: list[Stroke]) -> str:
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {SIDE} {SIDE}">'
    pen = '<g fill="none" stroke-linecap="round" stroke-linejoin="round">'
    return "\n".join([opening, pen, *map(_element, strokes), "</g></svg>"])


def _element(stroke: Stroke) -> str:
    if len(set(stroke.points)) == 1:  # Renderers differ on a line that has no length.
        (x, y), *_ = stroke.points
        return f'<circle cx="{x}" cy="{y}" r="{stroke.width / 2:g}" fill="{stroke.colour}"/>'
    points = " ".join(f"{x},{y}" for x, y in stroke.points)
    return f'<polyline stroke="{stroke.colour}" stroke-width="{stroke.width}" points="{points}"/>'

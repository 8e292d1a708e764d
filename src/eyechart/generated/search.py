"""Visual search: large, cluttered scenes in which the question is about one small star."""

from random import Random

from eyechart.generated.canvas import COLOURS, Canvas, Mark, Shape, scatter
from eyechart.generated.family import Family, Scene

WIDTH, HEIGHT = 2048, 1536
_HEIGHTS = (128, 80, 48, 32, 20, 12)
_PALETTE = ("red", "green", "blue", "yellow")
_SIDES = ("left", "right")
_CLUTTER: tuple[Shape, ...] = ("circle", "square")
_OBJECTS = 24
_CELL = 128


def _canvas(
    rng: Random, places: list[tuple[int, int]], size: float, *targets: tuple[Shape, str]
) -> Canvas:
    """The targets at the first places. Every colour is as frequent, so counting them is no use."""
    colours = list(_PALETTE) * (_OBJECTS // len(_PALETTE))
    for _, colour in targets:
        colours.remove(colour)
    rng.shuffle(colours)
    objects = [*targets, *((rng.choice(_CLUTTER), colour) for colour in colours)]
    marks = tuple(
        Mark(
            shape,
            x,
            y,
            size if n < len(targets) else rng.randint(int(size), _CELL),
            COLOURS[colour],
        )
        for n, ((shape, colour), (x, y)) in enumerate(zip(objects, places, strict=True))
    )
    return Canvas(marks, WIDTH, HEIGHT)


def clutter(rng: Random, least: int) -> Canvas:
    """A scene with no target, and nothing smaller than `least`."""
    return _canvas(rng, scatter(rng, _OBJECTS, _CELL, WIDTH, HEIGHT), least)


def _attribute(rng: Random, size: float, answer: str) -> Scene:
    places = scatter(rng, _OBJECTS, _CELL, WIDTH, HEIGHT)
    canvas = _canvas(rng, places, size, ("star", answer))
    return Scene("What is the color of the star?", (canvas,), canvas.marks[:1])


def _position(rng: Random, size: float, answer: str) -> Scene:
    places = scatter(rng, _OBJECTS, _CELL, WIDTH, HEIGHT)
    while abs(places[0][0] - places[1][0]) < 2 * _CELL:
        rng.shuffle(places)
    places[:2] = sorted(places[:2], reverse=answer == "right")
    star, triangle = rng.choices(_PALETTE, k=2)
    canvas = _canvas(rng, places, size, ("star", star), ("triangle", triangle))
    return Scene(
        "Is the star on the left or right side of the triangle?", (canvas,), canvas.marks[:2]
    )


SEARCH_FAMILIES = (
    Family(
        "star colour", "direct_attributes", "height, px", _HEIGHTS, lambda _: _PALETTE, _attribute
    ),
    Family("star side", "relative_position", "height, px", _HEIGHTS, lambda _: _SIDES, _position),
)

"""One family for each of PerceptionBench's ten capabilities.

The eye chart calls the public generators too. Their defaults are the probes, which must not change.
"""

from collections.abc import Callable, Sequence
from random import Random

from eyechart.generated.canvas import COLOURS, SHAPES, SIDE, Canvas, Colour, Mark, Shape, scatter
from eyechart.generated.family import Family, Scene

_MIDDLE = SIDE // 2
PRIMARIES = ("red", "green", "blue", "yellow")
CORNERS = ("top left", "top right", "bottom left", "bottom right")
ONE_WORD = "Answer with one word."
A_NUMBER = "Answer with a number."


def _scene(question: str, *marks: Mark) -> Scene:
    return Scene(question, (Canvas(marks),))


def fixed(*answers: str) -> Callable[[float], Sequence[str]]:
    return lambda amount: answers


def either(options: Sequence[str]) -> str:
    return f"{', '.join(options[:-1])} or {options[-1]}"


def _near_middle(rng: Random, within: int) -> tuple[int, int]:
    return _MIDDLE + rng.randint(-within, within), _MIDDLE + rng.randint(-within, within)


def relation(
    rng: Random, offset: float, answer: str, shapes: Sequence[Shape] = SHAPES[:2]
) -> Scene:
    first, second = rng.sample(PRIMARIES, 2)
    along, across = _near_middle(rng, 60)
    shift = -offset if answer in ("left", "above") else offset
    apart = rng.choice((-50, 50))
    places: list[tuple[float, float]] = [
        (along + shift // 2, across + apart),
        (along + shift // 2 - shift, across - apart),
    ]
    sides = "to the left or to the right of"
    if answer in ("above", "below"):
        places, sides = [(y, x) for x, y in places], "above or below"
    return _scene(
        f"Is the {first} {shapes[0]} {sides} the {second} {shapes[1]}? {ONE_WORD}",
        Mark(shapes[0], *places[0], 90, COLOURS[first]),
        Mark(shapes[1], *places[1], 90, COLOURS[second]),
    )


def count(rng: Random, most: float, answer: str, size: int = 0) -> Scene:
    size = size or (84 if most <= 6 else 52 if most <= 16 else 36)
    colour = COLOURS[rng.choice(("red", "blue", "green", "black"))]
    dots = [Mark("circle", *place, size, colour) for place in scatter(rng, int(answer), size)]
    return _scene(f"How many circles are there? {A_NUMBER}", *dots)


def _colour(rng: Random, saturation: float, answer: str) -> Scene:
    red, green, blue = (150 + (level - 150) * int(saturation) // 100 for level in COLOURS[answer])
    return coloured(rng, (red, green, blue), PRIMARIES)


def coloured(rng: Random, colour: Colour, options: Sequence[str]) -> Scene:
    shape = rng.choice(SHAPES)
    return _scene(
        f"What colour is the {shape}: {either(options)}? {ONE_WORD}",
        Mark(shape, *_near_middle(rng, 100), rng.randint(160, 240), colour),
    )


def occlusion(
    rng: Random, overlap: float, answer: str, sizes: tuple[int, int] = (200, 200)
) -> Scene:
    """`sizes` are even: the diameters behind and in front."""
    behind = rng.choice([name for name in PRIMARIES if name != answer])
    x, y = _near_middle(rng, 30)
    apart = sum(sizes) // 2 - overlap
    back, forth = apart // 2, apart - apart // 2
    dx, dy = rng.choice([(1, 0), (-1, 0), (0, 1), (0, -1)])
    first, second = rng.sample((answer, behind), 2)
    return _scene(
        f"Which circle is in front of the other, the {first} or the {second}? {ONE_WORD}",
        Mark("circle", x - dx * back, y - dy * back, sizes[0], COLOURS[behind]),
        Mark("circle", x + dx * forth, y + dy * forth, sizes[1], COLOURS[answer]),
    )


def quadrant(rng: Random, distance: float, answer: str) -> Scene:
    x = _MIDDLE + (-distance if "left" in answer else distance)
    y = _MIDDLE + (-distance if "top" in answer else distance)
    shape = rng.choice(SHAPES[:2])
    return _scene(
        f"Where in the picture is the {shape}: {either(CORNERS)}?",
        Mark(shape, x, y, rng.randint(50, 90), COLOURS[rng.choice(list(COLOURS))]),
    )


def _bars(rng: Random, percent: float, answer: str) -> Scene:
    short = 2 * rng.randint(80, 110)
    tall = short + 2 * round(short * percent / 200)
    heights = (tall, short) if answer == "left" else (short, tall)
    colour = COLOURS[rng.choice(list(COLOURS))]
    bars = [
        Mark("bar", x, 480 - h // 2, h, colour) for x, h in zip((150, 362), heights, strict=True)
    ]
    return _scene(f"Which bar is taller, the left or the right? {ONE_WORD}", *bars)


def shape(rng: Random, size: float, answer: str) -> Scene:
    shape = next(shape for shape in SHAPES if shape == answer)
    return _scene(
        f"What shape is this: a circle, a square, a triangle or a star? {ONE_WORD}",
        Mark(shape, *_near_middle(rng, 100), size, COLOURS[rng.choice(("red", "blue", "black"))]),
    )


def _key(rng: Random, amount: float, answer: str) -> Scene:
    entries = int(amount)
    colours = rng.sample(list(COLOURS.values()), entries)
    numbers = [str(n) for n in rng.sample(range(1, entries + 1), entries)]
    size = min(300 // entries, 100)
    key = []
    for row, (colour, number) in enumerate(zip(colours, numbers, strict=True)):
        y = (2 * row + 1) * SIDE // (2 * entries)
        key += [
            Mark("square", 190, y, size, colour),
            Mark("text", 320, y, size * 3 // 4, text=number),
        ]
    disc = Mark("circle", *_near_middle(rng, 80), 200, colours[numbers.index(answer)])
    return Scene(
        "The second picture gives each colour a number. "
        f"What is the number of the colour of the circle in the first picture? {A_NUMBER}",
        (Canvas((disc,)), Canvas(tuple(key))),
    )


def writing(rng: Random, height: float, answer: str) -> Scene:
    return _scene(
        f"What number is written in the picture? {A_NUMBER}",
        Mark("text", *_near_middle(rng, 80), height, text=answer),
    )


def presence(rng: Random, objects: float, answer: str, size: int = 0) -> Scene:
    sought = rng.choice(SHAPES)
    others = [shape for shape in SHAPES if shape != sought]
    shapes = [rng.choice(others) for _ in range(int(objects))]
    if answer == "yes":
        shapes[0] = sought
    size = size or (110 if objects <= 4 else 60 if objects <= 16 else 32)
    marks = [
        Mark(shape, *place, size, COLOURS[rng.choice(list(COLOURS))])
        for shape, place in zip(shapes, scatter(rng, len(shapes), size), strict=True)
    ]
    return _scene(f"Is there a {sought} in the picture? Answer yes or no.", *marks)


FAMILIES = (
    Family(
        "relation",
        "visual_relation_error",
        "offset between the centres, px",
        (240, 100, 40, 16, 6, 2),
        fixed("left", "right", "above", "below"),
        relation,
    ),
    Family(
        "count",
        "visual_counting_error",
        "most circles",
        (4, 6, 9, 14, 22, 36),
        lambda most: [str(n) for n in range(int(most) - 3, int(most) + 1)],
        count,
    ),
    Family(
        "colour",
        "visual_attribute_error",
        "saturation, %",
        (100, 50, 25, 14, 8, 4),
        fixed(*PRIMARIES),
        _colour,
    ),
    Family(
        "occlusion",
        "depth_3d_perception_error",
        "overlap, px",
        (120, 70, 40, 20, 10, 4),
        fixed(*PRIMARIES),
        occlusion,
    ),
    Family(
        "quadrant",
        "visual_localization_error",
        "distance from the centre lines, px",
        (170, 80, 40, 16, 8, 3),
        fixed(*CORNERS),
        quadrant,
    ),
    Family(
        "bars",
        "visual_comparison_error",
        "difference in height, %",
        (100, 40, 16, 8, 4, 1),
        fixed("left", "right"),
        _bars,
    ),
    Family(
        "shape",
        "fine_grained_recognition_error",
        "size, px",
        (240, 96, 48, 24, 12, 8),
        fixed(*SHAPES),
        shape,
    ),
    Family(
        "key",
        "context_integration_error",
        "entries in the key",
        (2, 3, 4, 5, 6, 8),
        lambda entries: [str(n) for n in range(1, int(entries) + 1)],
        _key,
    ),
    Family(
        "digits",
        "ocr_error",
        "digit height, px",
        (96, 48, 24, 14, 9, 6),
        lambda height: [str(n) for n in range(100, 1000)],
        writing,
    ),
    Family(
        "presence",
        "hallucination",
        "objects",
        (2, 4, 8, 16, 32, 64),
        fixed("yes", "no"),
        presence,
    ),
)

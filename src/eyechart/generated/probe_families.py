"""The probes: a family of generated questions for each capability, and two of visual search.

The eye chart calls the public generators too. Their defaults are the probes, which must not change.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random

from eyechart.generated.canvas import COLOURS, SHAPES, SIDE, Canvas, Ink, Mark, Shape, scatter
from eyechart.media.images import encode
from eyechart.store.description import canonical_category

PRIMARIES = ("red", "green", "blue", "yellow")
CORNERS = ("top left", "top right", "bottom left", "bottom right")
SIDES = ("left", "right")
ONE_WORD = "Answer with one word."
A_NUMBER = "Answer with a number."
SEARCH_AREA = (2048, 1536)
_MIDDLE = SIDE // 2
_DIRECTIONS = (*SIDES, "above", "below")
_INKS = list(COLOURS.values())
_SEARCH_CELL = 128
search_places = partial(scatter, count=24, size=_SEARCH_CELL, area=SEARCH_AREA)


@dataclass(frozen=True)
class ProbeScene:
    question: str
    canvases: tuple[Canvas, ...]
    targets: tuple[Mark, ...] = ()
    """What there is to find in the first."""

    @property
    def marks(self) -> tuple[Mark, ...]:
        return self.canvases[0].marks

    @property
    def text(self) -> str:
        return "".join(f"<|image_{n + 1}|>" for n in range(len(self.canvases))) + self.question

    def pngs(self) -> list[bytes]:
        """As the probes are drawn."""
        return [encode(canvas.drawn(scale=2), "png") for canvas in self.canvases]


@dataclass(frozen=True)
class Family:
    """One kind of picture, at several levels of one quantity."""

    name: str
    capability: str
    amounts: tuple[float, ...]
    """The quantity at each difficulty, easiest first."""
    answers: Callable[[float], Sequence[str]]
    """Every answer that an amount can have."""
    scene: Callable[[Random, float, str], ProbeScene]
    """A scene with the given amount and answer."""

    @property
    def category(self) -> str:
        return canonical_category(self.capability)

    def generate(self, seed: int, difficulty: int) -> Iterator[tuple[ProbeScene, str]]:
        """Scenes with their answers, without end. Each answer comes once before any comes again."""
        rng = Random(f"{self.name}/{seed}/{difficulty}")
        amount = self.amounts[difficulty - 1]
        answers = self.answers(amount)
        while True:
            for answer in rng.sample(answers, len(answers)):
                yield self.scene(rng, amount, answer), answer


def scene_of(question: str, marks: Iterable[Mark]) -> ProbeScene:
    return ProbeScene(question, (Canvas(tuple(marks)),))


def fixed(answers: Sequence[str]) -> Callable[[float], Sequence[str]]:
    """The same answers at every amount."""
    return lambda amount: answers


def either(options: Sequence[str]) -> str:
    return f"{', '.join(options[:-1])} or {options[-1]}"


def _near_middle(rng: Random, within: int) -> tuple[int, int]:
    return _MIDDLE + rng.randint(-within, within), _MIDDLE + rng.randint(-within, within)


def relation(
    rng: Random, offset: float, answer: str, shapes: Sequence[Shape] = SHAPES[:2]
) -> ProbeScene:
    first, second = colours = rng.sample(PRIMARIES, 2)
    along, across = _near_middle(rng, 60)
    shift, apart = -offset if answer in ("left", "above") else offset, rng.choice((-50, 50))
    start, sides = along + shift // 2, "to the left or to the right of"
    places: list[tuple[float, float]] = [(start, across + apart), (start - shift, across - apart)]
    if answer not in SIDES:
        places, sides = [(y, x) for x, y in places], "above or below"
    marks = [Mark(shapes[n], *places[n], 90, COLOURS[colours[n]]) for n in (0, 1)]
    question = f"Is the {first} {shapes[0]} {sides} the {second} {shapes[1]}? {ONE_WORD}"
    return scene_of(question, marks)


def count(rng: Random, most: float, answer: str, size: int = 0) -> ProbeScene:
    size = size or (84 if most <= 6 else 52 if most <= 16 else 36)
    colour = COLOURS[rng.choice(("red", "blue", "green", "black"))]
    dots = [Mark("circle", *place, size, colour) for place in scatter(rng, int(answer), size)]
    return scene_of(f"How many circles are there? {A_NUMBER}", dots)


def _colour(rng: Random, saturation: float, answer: str) -> ProbeScene:
    mark = any_shape(rng, tuple(150 + (n - 150) * int(saturation) // 100 for n in COLOURS[answer]))
    return scene_of(f"What colour is the {mark.shape}: {either(PRIMARIES)}? {ONE_WORD}", [mark])


def any_shape(rng: Random, colour: Ink) -> Mark:
    return Mark(rng.choice(SHAPES), *_near_middle(rng, 100), rng.randint(160, 240), colour)


def occlusion(
    rng: Random, overlap: float, answer: str, back: int = 200, front: int = 200
) -> ProbeScene:
    """`back` and `front` are the circles' diameters, and even."""
    behind = rng.choice([name for name in PRIMARIES if name != answer])
    x, y = _near_middle(rng, 30)
    apart = (back + front) // 2 - overlap
    away, forth = apart // 2, apart - apart // 2
    dx, dy = rng.choice([(1, 0), (-1, 0), (0, 1), (0, -1)])
    first, second = rng.sample((answer, behind), 2)
    covered = Mark("circle", x - dx * away, y - dy * away, back, COLOURS[behind])
    covering = Mark("circle", x + dx * forth, y + dy * forth, front, COLOURS[answer])
    question = f"Which circle is in front of the other, the {first} or the {second}? {ONE_WORD}"
    return scene_of(question, [covered, covering])


def quadrant(rng: Random, distance: float, answer: str) -> ProbeScene:
    x = _MIDDLE + (-distance if "left" in answer else distance)
    y = _MIDDLE + (-distance if "top" in answer else distance)
    mark = Mark(rng.choice(SHAPES[:2]), x, y, rng.randint(50, 90), rng.choice(_INKS))
    return scene_of(f"Where in the picture is the {mark.shape}: {either(CORNERS)}?", [mark])


def _bars(rng: Random, percent: float, answer: str) -> ProbeScene:
    short = 2 * rng.randint(80, 110)
    tall = short + 2 * round(short * percent / 200)
    left, right = (tall, short) if answer == "left" else (short, tall)
    colour = rng.choice(_INKS)
    bars = [Mark("bar", x, 480 - h // 2, h, colour) for x, h in ((150, left), (362, right))]
    return scene_of(f"Which bar is taller, the left or the right? {ONE_WORD}", bars)


def shape(rng: Random, size: float, answer: str) -> ProbeScene:
    place, colour = _near_middle(rng, 100), COLOURS[rng.choice(("red", "blue", "black"))]
    question = f"What shape is this: a circle, a square, a triangle or a star? {ONE_WORD}"
    return scene_of(question, [Mark(SHAPES[SHAPES.index(answer)], *place, size, colour)])


def _key(rng: Random, key_entries: float, answer: str) -> ProbeScene:
    entries = int(key_entries)
    colours, numbers = rng.sample(_INKS, entries), rng.sample(_up_to(entries), entries)
    size = min(300 // entries, 100)
    key = []
    for row, (colour, number) in enumerate(zip(colours, numbers, strict=True)):
        y = (2 * row + 1) * SIDE // (2 * entries)
        key.append(Mark("square", 190, y, size, colour))
        key.append(Mark("text", 320, y, size * 3 // 4, text=number))
    disc = Mark("circle", *_near_middle(rng, 80), 200, colours[numbers.index(answer)])
    return ProbeScene(
        "The second picture gives each colour a number. "
        f"What is the number of the colour of the circle in the first picture? {A_NUMBER}",
        (Canvas((disc,)), Canvas(tuple(key))),
    )


def writing(rng: Random, height: float, answer: str) -> ProbeScene:
    text = Mark("text", *_near_middle(rng, 80), height, text=answer)
    return scene_of(f"What number is written in the picture? {A_NUMBER}", [text])


def presence(rng: Random, objects: float, answer: str, size: int = 0) -> ProbeScene:
    sought = rng.choice(SHAPES)
    others = [shape for shape in SHAPES if shape != sought]
    shapes = [rng.choice(others) for _ in range(int(objects))]
    if answer == "yes":
        shapes[0] = sought
    size = size or (110 if objects <= 4 else 60 if objects <= 16 else 32)
    placed = zip(shapes, scatter(rng, len(shapes), size), strict=True)
    marks = [Mark(shape, *place, size, rng.choice(_INKS)) for shape, place in placed]
    return scene_of(f"Is there a {sought} in the picture? Answer yes or no.", marks)


def clutter(
    rng: Random, places: list[tuple[int, int]], size: float, *targets: tuple[Shape, str]
) -> Canvas:
    """The targets at the first places, and nothing smaller at the rest."""
    # Every colour is as frequent, so counting them is no use.
    colours = list(PRIMARIES) * (len(places) // len(PRIMARIES))
    for _, colour in targets:
        colours.remove(colour)
    rng.shuffle(colours)
    objects = [*targets, *((rng.choice(SHAPES[:2]), colour) for colour in colours)]
    sizes = [size] * len(targets) + [rng.randint(int(size), _SEARCH_CELL) for _ in colours]
    marks = (Mark(form, *places[n], sizes[n], COLOURS[c]) for n, (form, c) in enumerate(objects))
    return Canvas(tuple(marks), *SEARCH_AREA)


def _star_colour(rng: Random, size: float, answer: str) -> ProbeScene:
    canvas = clutter(rng, search_places(rng), size, ("star", answer))
    return ProbeScene("What is the color of the star?", (canvas,), canvas.marks[:1])


def _star_side(rng: Random, size: float, answer: str) -> ProbeScene:
    places = search_places(rng)
    while abs(places[0][0] - places[1][0]) < 2 * _SEARCH_CELL:
        rng.shuffle(places)
    places[:2] = sorted(places[:2], reverse=answer == "right")
    star, triangle = rng.choices(PRIMARIES, k=2)
    canvas = clutter(rng, places, size, ("star", star), ("triangle", triangle))
    question = "Is the star on the left or right side of the triangle?"
    return ProbeScene(question, (canvas,), canvas.marks[:2])


def _up_to(most: float) -> list[str]:
    return [str(n) for n in range(1, int(most) + 1)]


# The second parameter of a generator names the quantity. Lengths are in pixels.
FAMILIES = (
    Family("relation", "VRel", (240, 100, 40, 16, 6, 2), fixed(_DIRECTIONS), relation),
    Family("count", "Count", (4, 6, 9, 14, 22, 36), lambda most: _up_to(most)[-4:], count),
    Family("colour", "Attr", (100, 50, 25, 14, 8, 4), fixed(PRIMARIES), _colour),
    Family("occlusion", "Depth", (120, 70, 40, 20, 10, 4), fixed(PRIMARIES), occlusion),
    Family("quadrant", "Loc", (170, 80, 40, 16, 8, 3), fixed(CORNERS), quadrant),
    Family("bars", "Comp", (100, 40, 16, 8, 4, 1), fixed(SIDES), _bars),
    Family("shape", "FGR", (240, 96, 48, 24, 12, 8), fixed(SHAPES), shape),
    Family("key", "Ctx", (2, 3, 4, 5, 6, 8), _up_to, _key),
    Family("digits", "OCR", (96, 48, 24, 14, 9, 6), fixed(_up_to(999)[99:]), writing),
    Family("presence", "Hallu", (2, 4, 8, 16, 32, 64), fixed(("yes", "no")), presence),
)
_STAR_HEIGHTS = (128, 80, 48, 32, 20, 12)
SEARCH_FAMILIES = (
    Family("star colour", "direct_attributes", _STAR_HEIGHTS, fixed(PRIMARIES), _star_colour),
    Family("star side", "relative_position", _STAR_HEIGHTS, fixed(SIDES), _star_side),
)

"""The probes' generators, with every cue but the intended one made useless.

Where a question is worded anew, SmolVLM failed the probe's wording on pictures that it could see.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from random import Random

from eyechart.generated import perception as probe
from eyechart.generated import search as search_probe
from eyechart.generated.canvas import COLOURS, SHAPES, SIDE, Bar, Canvas, Mark, Shape, scatter
from eyechart.generated.controls import FILL, anywhere, diameter_showing, tint, with_area
from eyechart.generated.family import Scene

HUES = {"red": 30, "green": 140, "blue": 280}
_FLAGS = list(product(COLOURS.values(), repeat=3))
_DECOYS: tuple[Shape, ...] = ("circle", "square", "triangle")


def _marks(scene: Scene) -> tuple[Mark, ...]:
    return scene.canvases[0].marks


def _redrawn(scene: Scene, marks: Iterable[Mark], question: str = "") -> Scene:
    return Scene(question or scene.question, (Canvas(tuple(marks)),))


def _room_for(count: int) -> int:
    """The largest size at which `scatter` can place this many marks."""
    return min(SIDE // math.ceil(math.sqrt(count)) * 2 // 3, 160)


def relation(rng: Random, offset: float, answer: str) -> Scene:
    """Either shape may be the subject, so the side with more ink says nothing."""
    scene = probe.relation(rng, offset, answer, rng.sample(SHAPES[:2], 2))
    question = scene.question.replace(
        "to the left or to the right of", "on the left or right side of"
    )
    return _redrawn(scene, anywhere(rng, _marks(scene)), question)


def counts_near(amount: float) -> Sequence[str]:
    return [str(int(amount) + step) for step in (-1, 0, 1)]


def count(rng: Random, amount: float, answer: str) -> Scene:
    """The ink is drawn first, and then shared unevenly among the circles."""
    size = _room_for(int(amount) + 1)
    ink = (amount - 1) * FILL["circle"] * size**2 * rng.uniform(0.3, 0.6)
    scene = probe.count(rng, amount, answer, size)
    shares = [rng.uniform(1, 1.6) for _ in _marks(scene)]
    each = ink / math.fsum(shares)
    dots = zip(_marks(scene), shares, strict=True)
    return _redrawn(scene, (with_area(dot, each * share) for dot, share in dots))


def colour(rng: Random, distance: float, answer: str) -> Scene:
    """The three hues are equally light."""
    while True:
        paint = tint(rng.uniform(46, 58), distance, HUES[answer])
        if paint.count(max(paint)) == 1:  # Else rounding has made the faintest green a yellow.
            break
    scene = probe.coloured(rng, paint, list(HUES))
    question = f"Is the {_marks(scene)[0].shape} {probe.either(list(HUES))}? {probe.ONE_WORD}"
    return replace(scene, question=question)


def occlusion(rng: Random, overlap: float, answer: str) -> Scene:
    """The disc behind is enlarged by what is hidden, so either may show more of itself."""
    shown, front = (2 * rng.randint(70, 110) for _ in range(2))
    sizes = diameter_showing(shown, front, overlap), front
    scene = probe.occlusion(rng, overlap, answer, sizes)
    return _redrawn(scene, anywhere(rng, _marks(scene)))


def quadrant(rng: Random, distance: float, answer: str) -> Scene:
    """Asked by the nearest corner, which stays well defined for a shape across the centre."""
    scene = probe.quadrant(rng, distance, answer)
    shape, corners = _marks(scene)[0].shape, probe.either(probe.CORNERS)
    question = f"Which corner is the {shape} nearest to: {corners}? Answer with two words."
    return replace(scene, question=question)


def bars(rng: Random, percent: float, answer: str) -> Scene:
    """Either bar may have more ink, and they share no starting line."""
    # The longer bar must fit, and a small difference must come to a whole pixel.
    short = rng.randint(110, 130) if percent > 100 else rng.randint(190, 210)
    names = answer, rng.choice([name for name in probe.PRIMARIES if name != answer])
    lengths = short + round(short * percent / 100), short
    marks = []
    for name, length, y in zip(names, lengths, rng.sample((150, 362), 2), strict=True):
        thickness = round(rng.uniform(2500, 9000) / length, 2)
        x = SIDE // 2 + rng.randint(-50, 50) + length % 2 / 2
        marks.append(Bar("bar", x, y, thickness, COLOURS[name], breadth=length))
    options = probe.either(rng.sample(names, 2))
    question = f"What color is the longer bar? Answer with one word: {options}."
    return Scene(question, (Canvas(tuple(marks)),))


def shape(rng: Random, size: float, answer: str) -> Scene:
    """Every shape has the area of a square of this size, give or take what hides rounding."""
    scene = probe.shape(rng, size, answer)
    question = f"Is this a square, a triangle, a circle or a star? {probe.ONE_WORD}"
    return _redrawn(
        scene, [with_area(_marks(scene)[0], size**2 * rng.uniform(0.88, 1.12))], question
    )


def key_numbers(entries: float) -> Sequence[str]:
    return "1234"[: int(entries)]


def key(rng: Random, amount: float, answer: str) -> Scene:
    """The probe's key has only eight colours, so this one has flags. Numbers are as frequent."""
    entries, options = int(amount), list(key_numbers(amount))
    flags, numbers = rng.sample(_FLAGS, entries), options * (entries // len(options))
    rng.shuffle(numbers)
    columns = math.isqrt(entries // 2)
    across, down = SIDE // columns, SIDE // math.ceil(entries / columns)
    stripe = min(down, across // 2) // 4
    listed = []
    for place, (flag, number) in enumerate(zip(flags, numbers, strict=True)):
        row, column = divmod(place, columns)
        x, y = column * across + across // 2 - stripe * 5 // 4, row * down + down // 2
        label = Mark("text", x + stripe * 2.75, y, stripe * 2.25, text=number)
        listed += [*_flag(flag, x, y, stripe), label]
    sought = rng.choice([f for f, n in zip(flags, numbers, strict=True) if n == answer])
    return Scene(
        "The second picture is a key, with each flag's number on its right. "
        f"Which number has the flag in the first picture: {probe.either(options)}? "
        f"{probe.A_NUMBER}",
        (Canvas(tuple(anywhere(rng, _flag(sought, 0, 0, 80)))), Canvas(tuple(listed))),
    )


def _flag(colours: Sequence[tuple[int, int, int]], x: int, y: int, stripe: int) -> list[Mark]:
    half = stripe % 2 / 2  # Edges fall between pixels.
    return [
        Bar("bar", x + (n - 1) * stripe + half, y + half, 3 * stripe, paint, breadth=stripe)
        for n, paint in enumerate(colours)
    ]


def letters(rng: Random, height: float, answer: str) -> Scene:
    question = "Which three letters are written in the picture? Answer with the letters only."
    return replace(probe.writing(rng, height, answer), question=question)


def presence(rng: Random, objects: float, answer: str) -> Scene:
    """Every shape has as much ink as a star."""
    size = _room_for(int(objects))
    scene = probe.presence(rng, objects, answer, size)
    area = FILL["star"] * size**2 * rng.uniform(0.8, 1)
    return _redrawn(scene, (with_area(mark, area) for mark in _marks(scene)))


def search(rng: Random, height: float, answer: str) -> Scene:
    """Each other colour has a decoy with as much ink, so neither ink nor size tells the star."""
    area, room = FILL["star"] * height**2, max(int(height), 128)
    places = scatter(rng, 4, room, search_probe.WIDTH, search_probe.HEIGHT)
    others = [(rng.choice(_DECOYS), name) for name in probe.PRIMARIES if name != answer]
    things: list[tuple[Shape, str]] = [("star", answer), *others]
    sought = [
        with_area(Mark(form, x, y, height, COLOURS[name]), area)
        for (form, name), (x, y) in zip(things, places, strict=True)
    ]
    scene = search_probe.clutter(rng, least=12)
    clear = [
        mark
        for mark in scene.marks
        if all(
            max(abs(mark.x - x), abs(mark.y - y)) > (height + mark.size) / 2 + 8 for x, y in places
        )
    ]
    question = f"What color is the star? {probe.ONE_WORD}"
    return Scene(question, (replace(scene, marks=(*clear, *sought)),))

"""The eye chart's families: the probes, with every cue but the intended one made useless.

Where a question is worded anew, SmolVLM failed the probe's wording on pictures that it could see.
Changing a family raises `VERSION`; changing its quantity needs a new name.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import permutations, product
from random import Random

from eyechart.generated import probe_families as probe
from eyechart.generated.canvas import COLOURS, SHAPES, SIDE, Bar, Canvas, Ink, Mark, Shape, scatter
from eyechart.generated.probe_families import PRIMARIES, ProbeScene, either, fixed, scene_of

VERSION = 1
_MOST_BALANCED = 4
_MARGIN = 8
_HUES = {"red": 30, "green": 140, "blue": 280}
_FLAGS = list(product(COLOURS.values(), repeat=3))
# The ten letters of an optician's Sloan chart.
_STRINGS = ["".join(letters) for letters in permutations("CDHKNORSVZ", 3)]
_FILL = {"square": 1, "circle": math.pi / 4, "triangle": 1 / 2, "star": 0.2939}
"""A shape's area over its size squared."""


@dataclass(frozen=True)
class ChartFamily(probe.Family):
    """A family whose levels are amounts on one scale, such as a letter's height in pixels."""

    offered: int | None = None
    """How many of the answers a question offers, if not all."""
    kib: int = 16
    """Its pictures' files are padded to this size."""
    quantity: str = ""
    unit: str = ""
    claim: str = ""

    def options(self, amount: float) -> int:
        """A guess is right one time in this many."""
        return self.offered or len(self.answers(amount))

    def offers(self, amount: float, question: str, answer: str) -> bool:
        """Whether it is among the answers that chance is reckoned on. Any letters will do."""
        answers = self.answers(amount)
        listed = answer in answers and (not self.offered or answer in question)
        return listed or len(answers) > _MOST_BALANCED

    def answer_list(self, rng: Random, amount: float, least: int) -> Sequence[str]:
        """At least `least` answers, each as often as any other. A longer list starts the same."""
        answers = self.answers(amount)
        rounds = (rng.sample(answers, len(answers)) for _ in range(0, least, len(answers)))
        listed = [answer for shuffled in rounds for answer in shuffled]
        # Of hundreds of answers, it is enough that none is repeated.
        return listed if len(answers) <= _MOST_BALANCED else listed[:least]

    def ease(self, amount: float) -> float:
        return self._direction * math.log(amount)

    def amount_at(self, ease: float) -> float:
        return math.exp(self._direction * ease)

    def format_amount(self, amount: float, rounded: Callable[[float], int] = round) -> str:
        """Two digits; and things are counted whole."""
        places = 0 if self._direction < 0 else max(1 - math.floor(math.log10(amount)), 0)
        return f"{rounded(amount * 10**places) / 10**places:g}"

    @property
    def _direction(self) -> int:
        return 1 if self.amounts[0] > self.amounts[-1] else -1


def _relation(rng: Random, offset: float, answer: str) -> ProbeScene:
    """Either shape may be the subject, so the side with more ink says nothing."""
    scene = probe.relation(rng, offset, answer, rng.sample(SHAPES[:2], 2))
    question = scene.question.replace("to the left or to the right", "on the left or right side")
    return scene_of(question, _anywhere(rng, scene.marks))


def _counts_near(amount: float) -> Sequence[str]:
    return [str(int(amount) + step) for step in (-1, 0, 1)]


def _count(rng: Random, amount: float, answer: str) -> ProbeScene:
    """The ink is drawn first, and then shared unevenly among the circles."""
    size = _room_for(int(amount) + 1)
    ink = (amount - 1) * _FILL["circle"] * size**2 * rng.uniform(0.3, 0.6)
    scene = probe.count(rng, amount, answer, size)
    shares = [rng.uniform(1, 1.6) for _ in scene.marks]
    each = ink / math.fsum(shares)
    return scene_of(scene.question, map(_with_area, scene.marks, (each * n for n in shares)))


def _colour(rng: Random, distance: float, answer: str) -> ProbeScene:
    """The three hues are equally light."""
    while True:
        paint = _tint(rng.uniform(46, 58), distance, _HUES[answer])
        if paint.count(max(paint)) == 1:  # Else rounding has made the faintest green a yellow.
            mark = probe.any_shape(rng, paint)
            return scene_of(f"Is the {mark.shape} {either([*_HUES])}? {probe.ONE_WORD}", [mark])


def _occlusion(rng: Random, overlap: float, answer: str) -> ProbeScene:
    """The disc behind is enlarged by what is hidden, so either may show more of itself."""
    visible, front = (2 * rng.randint(70, 110) for _ in range(2))

    def error(back: int) -> float:
        """Between the area that is left to see, and that of a whole disc of diameter `visible`."""
        apart, hidden = (back + front) / 2 - overlap, 0.0
        for radius, other in permutations((back / 2, front / 2)):  # A segment of each is hidden.
            angle = 2 * math.acos((apart**2 + radius**2 - other**2) / (2 * apart * radius))
            hidden += radius**2 * (angle - math.sin(angle)) / 2
        return abs(math.pi * (back**2 - visible**2) / 4 - hidden)

    back = min(range(visible, 2 * visible, 2), key=error)
    scene = probe.occlusion(rng, overlap, answer, back, front)
    return scene_of(scene.question, _anywhere(rng, scene.marks))


def _quadrant(rng: Random, distance: float, answer: str) -> ProbeScene:
    """Asked by the nearest corner, which stays well defined for a shape across the centre."""
    (mark,) = probe.quadrant(rng, distance, answer).marks
    question = f"Which corner is the {mark.shape} nearest to: {either(probe.CORNERS)}?"
    return scene_of(f"{question} Answer with two words.", [mark])


def _bars(rng: Random, percent: float, answer: str) -> ProbeScene:
    """Either bar may have more ink, and they share no starting line."""
    # The longer bar must fit, and a small difference must come to a whole pixel.
    short = rng.randint(110, 130) if percent > 100 else rng.randint(190, 210)
    names = answer, rng.choice([name for name in PRIMARIES if name != answer])
    lengths = short + round(short * percent / 100), short
    marks = []
    for name, length, y in zip(names, lengths, rng.sample((150, 362), 2), strict=True):
        thickness = round(rng.uniform(2500, 9000) / length, 2)
        x = SIDE // 2 + rng.randint(-50, 50) + length % 2 / 2
        marks.append(Bar("bar", x, y, thickness, COLOURS[name], breadth=length))
    options = either(rng.sample(names, 2))
    return scene_of(f"What color is the longer bar? Answer with one word: {options}.", marks)


def _shape(rng: Random, size: float, answer: str) -> ProbeScene:
    """Every shape has the area of a square of this size, give or take what hides rounding."""
    (mark,) = probe.shape(rng, size, answer).marks
    question = f"Is this a square, a triangle, a circle or a star? {probe.ONE_WORD}"
    return scene_of(question, [_with_area(mark, size**2 * rng.uniform(0.88, 1.12))])


def _key_numbers(entries: float) -> Sequence[str]:
    return "1234"[: int(entries)]


def _key(rng: Random, amount: float, answer: str) -> ProbeScene:
    """The probe's key has only eight colours, so this one has flags. Numbers are as frequent."""
    entries, options = int(amount), list(_key_numbers(amount))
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
    return ProbeScene(
        "The second picture is a key, with each flag's number on its right. "
        f"Which number has the flag in the first picture: {either(options)}? {probe.A_NUMBER}",
        (Canvas(tuple(_anywhere(rng, _flag(sought, 0, 0, 80)))), Canvas(tuple(listed))),
    )


def _flag(colours: Sequence[Ink], x: int, y: int, stripe: int) -> list[Mark]:
    half = stripe % 2 / 2  # Edges fall between pixels.
    return [
        Bar("bar", x + (n - 1) * stripe + half, y + half, 3 * stripe, paint, breadth=stripe)
        for n, paint in enumerate(colours)
    ]


def _letters(rng: Random, height: float, answer: str) -> ProbeScene:
    question = "Which three letters are written in the picture? Answer with the letters only."
    return replace(probe.writing(rng, height, answer), question=question)


def _presence(rng: Random, objects: float, answer: str) -> ProbeScene:
    """Every shape has as much ink as a star."""
    size = _room_for(int(objects))
    scene = probe.presence(rng, objects, answer, size)
    area = _FILL["star"] * size**2 * rng.uniform(0.8, 1)
    return scene_of(scene.question, (_with_area(mark, area) for mark in scene.marks))


def _search(rng: Random, height: float, answer: str) -> ProbeScene:
    """Each other colour has a decoy with as much ink, so neither ink nor size tells the star."""
    places = scatter(rng, 4, max(int(height), 128), probe.SEARCH_AREA)
    decoys = [(rng.choice(SHAPES[:3]), name) for name in PRIMARIES if name != answer]
    things: list[tuple[Shape, str]] = [("star", answer), *decoys]
    sought = [
        _with_area(Mark(form, x, y, height, COLOURS[name]), _FILL["star"] * height**2)
        for (form, name), (x, y) in zip(things, places, strict=True)
    ]

    def is_clear(mark: Mark) -> bool:
        gap = min(max(abs(mark.x - x), abs(mark.y - y)) for x, y in places)
        return gap > (height + mark.size) / 2 + 8

    clutter = probe.clutter(rng, probe.search_places(rng), size=12)
    canvas = replace(clutter, marks=(*filter(is_clear, clutter.marks), *sought))
    return ProbeScene(f"What color is the star? {probe.ONE_WORD}", (canvas,))


def _room_for(count: int) -> int:
    """The largest size at which `scatter` can place this many marks."""
    return min(SIDE // math.ceil(math.sqrt(count)) * 2 // 3, 160)


def _with_area(mark: Mark, area: float) -> Mark:
    # Rounded, so that no machine's last digit changes a question.
    return replace(mark, size=round(math.sqrt(area / _FILL[mark.shape]), 2))


def _anywhere(rng: Random, marks: Sequence[Mark]) -> list[Mark]:
    """The marks moved together, by whole pixels, to any place where they fit."""

    def shift(spans: list[tuple[float, float]]) -> int:
        low, high = min(c - s / 2 for c, s in spans), max(c + s / 2 for c, s in spans)
        return rng.randint(math.ceil(_MARGIN - low), math.floor(SIDE - _MARGIN - high))

    dx, dy = shift([(m.x, m.width) for m in marks]), shift([(m.y, m.size) for m in marks])
    return [replace(mark, x=mark.x + dx, y=mark.y + dy) for mark in marks]


def _tint(lightness: float, chroma: float, hue: float) -> Ink:
    """The sRGB colour of CIELAB's L*, C* and hue in degrees. Pillow's LAB has only whole steps."""
    a, b = chroma * math.cos(math.radians(hue)), chroma * math.sin(math.radians(hue))
    level = (lightness + 16) / 116
    x, y, z = 0.95047 * (level + a / 500) ** 3, level**3, 1.08883 * (level - b / 200) ** 3
    linear = (
        3.2406 * x - 1.5372 * y - 0.4986 * z,
        -0.9689 * x + 1.8758 * y + 0.0415 * z,
        0.0557 * x - 0.2040 * y + 1.0570 * z,
    )
    return tuple(round(255 * (1.055 * each ** (1 / 2.4) - 0.055)) for each in linear)


_A_PRIMARY, _YES_OR_NO = fixed(PRIMARIES), fixed(("yes", "no"))
_STAR_HEIGHTS = (512, 256, 128, 64, 30, 14, 6)
_FAMILIES = (
    ChartFamily("relation", "VRel", (240, 96, 40, 16, 6, 2, 1), fixed(probe.SIDES), _relation),
    ChartFamily("count", "Count", (2, 4, 7, 12, 20, 40, 150, 750), _counts_near, _count, kib=128),
    ChartFamily("colour", "Attr", (50, 25, 12, 6, 3, 1.5, 0.8), fixed([*_HUES]), _colour),
    ChartFamily("occlusion", "Depth", (80, 40, 20, 10, 4, 1), _A_PRIMARY, _occlusion, offered=2),
    ChartFamily("quadrant", "Loc", (170, 80, 40, 18, 8, 3, 1), fixed(probe.CORNERS), _quadrant),
    ChartFamily("bars", "Comp", (200, 64, 24, 10, 4, 1.5, 0.5), _A_PRIMARY, _bars, offered=2),
    ChartFamily("shape", "FGR", (128, 48, 24, 14, 8, 5, 3), fixed(SHAPES), _shape),
    ChartFamily("key", "Ctx", (2, 4, 12, 32, 128, 512), _key_numbers, _key, kib=64),
    ChartFamily("letters", "OCR", (64, 28, 16, 11, 8, 6, 4), fixed(_STRINGS), _letters),
    ChartFamily("presence", "Hallu", (1, 3, 8, 24, 72, 220, 750), _YES_OR_NO, _presence, kib=128),
    ChartFamily("search", "visual_search", _STAR_HEIGHTS, _A_PRIMARY, _search, kib=128),
)
# For reports: the quantity that the levels change, its unit, and what a threshold says of a model.
_WORDING = {
    "relation": ("sideways offset", "px", "tells left from right at {} px"),
    "count": ("circles to count", "circles", "counts up to {}"),
    "colour": ("colour distance from grey", "ΔE", "names a tint {} ΔE from grey"),
    "occlusion": ("overlap", "px", "sees what is in front at {} px of overlap"),
    "quadrant": ("distance from the centre lines", "px", "places an object {} px off centre"),
    "bars": ("difference in length", "%", "tells lengths {}% apart"),
    "shape": ("size", "px", "names {} px shapes"),
    "key": ("entries in the key", "entries", "uses a key of {} entries"),
    "letters": ("letter height", "px", "reads {} px letters"),
    "presence": ("objects in the picture", "objects", "knows what is there among {} objects"),
    "search": ("star height in a 2048×1536 scene", "px", "finds a {} px star"),
}
CHART_FAMILIES = {
    family.name: replace(family, quantity=quantity, unit=unit, claim=claim)
    for family in _FAMILIES
    for quantity, unit, claim in [_WORDING[family.name]]
}

"""The conventions in which models give coordinates: a scale or a resize, and an order of axes."""

import math
import re
from bisect import bisect
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self

from eyechart.errors import EyechartError
from eyechart.rules.boxes import Box, Size
from eyechart.rules.points import Location

Extent = tuple[float, float]
_SCALES = {"fraction": 1, "percent": 100, "thousandths": 1000}
_USUAL_LIMITS = {"qwen": (12_845_056, 28), "claude": (1568,)}
_SPELLINGS = r"(?<=^qwen)[\d.]*(?:[-_]?vl)?|(?<=^pixel)s?|(?<=^fraction)s|(?<=^thousandth)s?|_xy$"


def _qwen(width: int, height: int, area: int, patch: int) -> Extent:
    sides = [max(round(side / patch), 1) * patch for side in (width, height)]
    if math.prod(sides) > area:
        excess = math.sqrt(width * height / area)
        sides = [max(math.floor(side / excess / patch), 1) * patch for side in (width, height)]
    return sides[0], sides[1]


def _claude(width: int, height: int, side: int) -> Extent:
    longer, most = max(width, height), 4784 if side > 1568 else 1568

    def at(length: int) -> Extent:
        return round(width * length / longer), round(height * length / longer)

    lengths = range(1, min(side, longer) + 1)
    return at(bisect(lengths, most, key=lambda n: math.prod(math.ceil(s / 28) for s in at(n))) or 1)


def _shrunk(factor: Callable[..., float]) -> Callable[..., Extent]:
    def extent(width: int, height: int, *limits: int) -> Extent:
        scale = min(factor(width, height, *limits), 1)
        return max(width * scale, 1), max(height * scale, 1)

    return extent


KINDS: dict[str, tuple[Sequence[int], Callable[..., Extent]]] = {
    "scale": ([1], lambda w, h, top: (top, top)),
    "pixels": ([0], lambda w, h: (w, h)),
    "qwen": ([2], _qwen),
    "claude": ([1], _claude),
    "openai": ([0], _shrunk(lambda w, h: min(2048 / max(w, h), 768 / min(w, h)))),
    "side": ([1], _shrunk(lambda w, h, side: side / max(w, h))),
    "short": ([1], _shrunk(lambda w, h, side: side / min(w, h))),
    "area": ([1, 2], _shrunk(lambda w, h, a, s=1e9: min(math.sqrt(a / w / h), s / max(w, h)))),
    "fit": ([2], _shrunk(lambda w, h, across, down: min(across / w, down / h))),
    "long": ([1], lambda w, h, side: (w * side / max(w, h), h * side / max(w, h))),
}
"""How many limits each takes, and from those and a picture's size, the numbers at its far edges."""


class Convention(NamedTuple):
    kind: str
    limits: tuple[int, ...] = ()
    is_yx: bool = False

    @classmethod
    def named(cls, name: str) -> Self:
        """As `str` writes it."""
        stem, is_yx = re.subn(r"[_-]yx$", "", name.strip().lower())
        kind, *given = re.split(r":|(?<=\d)x", stem)
        kind = re.sub(_SPELLINGS, "", kind).replace("pixel", "pixels").replace("dth", "dths")
        if kind in _SCALES and not given:
            return cls("scale", (_SCALES[kind],), bool(is_yx))
        limits = tuple(int(each) if each.isdecimal() else 0 for each in given)
        limits += _USUAL_LIMITS.get(kind, ())[len(limits) :]
        if kind not in KINDS or len(limits) not in KINDS[kind][0] or not all(limits):
            raise EyechartError(
                f"-T coordinates={name}: expected auto, pixels, fraction, percent, thousandths, or "
                "a resize such as qwen, claude, openai, side:1024 or area:1003520. Each may end "
                "in _yx."
            )
        return cls(kind, limits, bool(is_yx))

    def __str__(self) -> str:
        usual, limits = _USUAL_LIMITS.get(self.kind, ()), self.limits
        kept = next(n for n in range(len(limits) + 1) if limits[n:] == usual[n:])
        name = ":".join([self.kind, *map(str, limits[:kept])])
        plain = (own for own, top in _SCALES.items() if name == f"scale:{top}")
        return next(plain, name) + "_yx" * self.is_yx

    @property
    def in_pixels(self) -> bool:
        return self.kind != "scale"

    @property
    def request(self) -> str:
        """The words that ask for it."""
        if self.in_pixels:
            return "in pixels of the whole image, from its top left corner"
        top = self.limits[0]
        return f"scaled from 0 to {top} across and down the whole image, from its top left corner"

    def place(self, said: Location, sent: Size, size: Size) -> Box:
        """In the pixels of a picture of `size`, which was sent at the size `sent`."""
        box = Box.around(said.numbers)
        if self.is_yx and not said.is_named:
            box = Box(box.top, box.left, box.bottom, box.right)
        width, height = extent_of(self.kind, self.limits, sent)
        return box.scaled(size[0] / width, size[1] / height)


THOUSANDTHS, PIXELS = Convention("scale", (1000,)), Convention("pixels")


@lru_cache(1 << 14)
def extent_of(kind: str, limits: tuple[int, ...], sent: Size) -> Extent:
    return KINDS[kind][1](*sent, *limits)


def asked_for(prompt: str) -> Convention:
    """The convention that a user's own words ask for. Pixels, if they name none."""
    wordings = {"thousandths": r"\b(?:1000|999)\b", "percent": r"percent|0\D{1,5}100\b"}
    wordings["fraction"] = r"normali[sz]|fraction|\b0(?:\.0)?\D{1,5}1(?:\.0)?\b"
    name = next((n for n, words in wordings.items() if re.search(words, prompt, re.I)), "pixels")
    is_yx = re.search(r"(?i)[(\[]\s*y\w*\s*,\s*x", prompt)
    return Convention.named(name)._replace(is_yx=bool(is_yx))


class Calibration(NamedTuple):
    """The convention in which a run's replies are read."""

    coordinates: str
    source: Literal["measured", "stated", "asked", "replies"]
    """It is `asked` by the prompt if none was found, and an import takes it from its `replies`."""
    agreeing: int = 0
    tried: int = 0
    longest: int = 0
    """The longest side of the data's pictures, when it was measured."""

    def holds_for(self, longest: int) -> bool:
        """A larger picture than was tried may be shrunk by the server."""
        is_open = self.source == "measured" and Convention.named(self.coordinates).in_pixels
        return longest <= self.longest or not is_open


class Pointed(NamedTuple):
    """What a mark records of one reply, so that reports can try other conventions on it."""

    rule: str
    said: Location | None
    sent: Size | None
    size: Size | None
    """Both are None for an imported reply whose picture is unknown."""
    calibration: Calibration
    verdict: str = ""

    @classmethod
    def of(cls, stored: Sequence[object]) -> Self:
        """From JSON."""
        rule, said, sent, size, calibration, verdict = map(_tuples, stored)
        return cls(rule, said and Location(*said), sent, size, Calibration(*calibration), verdict)

    def place(self, convention: Convention | None = None) -> Box | None:
        convention = convention or Convention.named(self.calibration.coordinates)
        return self.said and convention.place(self.said, self.sent or (1, 1), self.size or (1, 1))


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list | tuple) else value

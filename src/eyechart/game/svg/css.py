"""CSS's numbers, lengths, angles and colours. A reader gives None for what browsers ignore."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import tinycss2
from numpy.typing import NDArray
from tinycss2.color4 import parse_color

NUMBER = r"[-+]?(?:[0-9]*\.[0-9]+|[0-9]+)(?:[eE][-+]?[0-9]+)?"
_LARGEST = 3e38  # Browsers keep single precision.
_LENGTHS = {"px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_LENGTHS |= {"em": 16, "rem": 16, "ex": 8, "ch": 8}
_DEGREES = {"deg": 1, "grad": 0.9, "rad": 180 / math.pi, "turn": 360}

Channels = NDArray[np.floating[Any]]
# As far as tinycss2 takes each colour space.
_CONVERTS_TO = {"hsl": "srgb", "hwb": "srgb", "lab": "xyz-d50", "lch": "xyz-d50"}
_CONVERTS_TO |= dict.fromkeys(("oklab", "oklch", "xyz"), "xyz-d65")
# To linear sRGB.
_FROM = {
    "xyz-d65": [
        [3.24097, -1.53738, -0.49861],
        [-0.96924, 1.87597, 0.04156],
        [0.05563, -0.20398, 1.05697],
    ],
    "xyz-d50": [
        [3.13414, -1.61739, -0.49066],
        [-0.97880, 1.91625, 0.03344],
        [0.07196, -0.22898, 1.40539],
    ],
    "display-p3": [[1.22494, -0.22494, 0], [-0.04206, 1.04206, 0], [-0.01964, -0.07864, 1.09827]],
}
_TO_CONES = np.array(
    [[0.41222, 0.53633, 0.05145], [0.21190, 0.68070, 0.10740], [0.08830, 0.28172, 0.62998]]
)
GREY = np.array([[0.213, 0.715, 0.072]] * 3)
"""The colour matrix that takes out all saturation."""


def length(text: str, whole: float = 0) -> float | None:
    """In user units; `whole` is what 100% stands for."""
    return _quantity(text, _LENGTHS | {"%": whole / 100})


def number(text: str) -> float | None:
    """A number, or a percentage of one."""
    return _quantity(text, {"%": 0.01})


def degrees(text: str) -> float | None:
    return _quantity(text, _DEGREES)


def numbers(text: str) -> list[float]:
    return [value for each in re.findall(NUMBER, text) if abs(value := float(each)) < _LARGEST]


def formatted(*values: float) -> str:
    return " ".join(f"{value:.9g}" for value in values)


def words(text: str) -> list[str]:
    """The parts of a value, split at spaces and commas outside brackets."""
    tokens = tinycss2.parse_component_value_list(text, skip_comments=True)
    return [token.serialize() for token in tokens if token.type != "whitespace" and token != ","]


def commas(text: str) -> list[str]:
    """The parts of a value, split at commas outside brackets."""
    parts = [""]
    for token in tinycss2.parse_component_value_list(text, skip_comments=True):
        if token == ",":
            parts.append("")
        else:
            parts[-1] += token.serialize()
    return [part.strip() for part in parts]


def call(word: str) -> tuple[str, str]:
    """The name and arguments of `name(arguments)`; for any other word, two empty strings."""
    name, bracket, rest = word.partition("(")
    return (name.strip().lower(), rest.removesuffix(")").strip()) if bracket else ("", "")


def reference(word: str) -> str | None:
    """The id in `url(#id)`."""
    name, address = call(word)
    return address.strip("\"'").strip().removeprefix("#") if name == "url" else None


def _quantity(text: str, units: dict[str, float]) -> float | None:
    try:
        value = _term(tinycss2.parse_one_component_value(text, skip_comments=True), units)
    except (ValueError, KeyError, ArithmeticError):
        return None
    return value if abs(value) < _LARGEST else None


def _term(token: Any, units: dict[str, float]) -> float:
    if token.type == "number":
        return float(token.value)
    if token.type in ("percentage", "dimension"):
        return float(token.value) * units[getattr(token, "lower_unit", "%")]
    if token.type == "() block":
        return _sum(token.content, units)
    if token.type != "function":
        raise ValueError(token)
    if token.lower_name == "calc":
        return _sum(token.arguments, units)
    parts = commas(tinycss2.serialize(token.arguments))
    values = [_sum(tinycss2.parse_component_value_list(part), units) for part in parts]
    if token.lower_name == "clamp":
        low, value, high = values
        return max(low, min(value, high))
    return {"min": min(values), "max": max(values)}[token.lower_name]


def _sum(tokens: Sequence[Any], units: dict[str, float]) -> float:
    first, *rest = (token for token in tokens if token.type != "whitespace")
    terms = [_term(first, units)]
    for operator, operand in zip(rest[::2], rest[1::2], strict=True):
        value = _term(operand, units)
        if operator == "*":
            terms[-1] *= value
        elif operator == "/":
            terms[-1] /= value
        else:
            terms.append({"+": value, "-": -value}[operator.serialize()])
    return sum(terms)


class Colour(NamedTuple):
    """Each from 0 to 1."""

    red: float
    green: float
    blue: float
    alpha: float = 1

    @property
    def hex(self) -> str:
        return "#" + "".join(f"{round(channel * 255):02x}" for channel in self[:3])

    def attributes(self, kind: str) -> dict[str, str]:
        return {f"{kind}-color": self.hex, f"{kind}-opacity": formatted(self.alpha)}


BLACK = Colour(0, 0, 0)


def to_linear(srgb: Channels) -> Channels:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((np.abs(srgb) + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Channels) -> Channels:
    curved = 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055
    return np.where(linear <= 0.0031308, linear * 12.92, curved)


@lru_cache(maxsize=4096)
def colour(text: str, current: Colour = BLACK) -> Colour | None:
    name, arguments = call(text)
    if name == "light-dark":
        return colour(commas(arguments)[0], current)
    if name == "color-mix":
        return _mixed(commas(arguments), current)
    if "calc(" in arguments:
        parts = (" ".join(map(_calculated, words(part))) for part in commas(arguments))
        text = f"{name}({','.join(parts)})"
    try:
        parsed = parse_color(text)
        if parsed is None or isinstance(parsed, str):
            return current if parsed else None
        space = _CONVERTS_TO.get(parsed.space, parsed.space)
        channels: Channels = np.array(parsed.to(space).coordinates, dtype=float)
        if space in _FROM:
            linear = to_linear(channels) if space == "display-p3" else channels
            channels = to_srgb(np.array(_FROM[space]) @ linear)
        channels = to_srgb(channels) if space == "srgb-linear" else channels
    except (ValueError, TypeError, LookupError, ArithmeticError):  # tinycss2, on odd arguments
        return None
    return Colour._make(
        [*np.nan_to_num(channels).clip(0, 1).tolist(), min(1, max(0, parsed.alpha))]
    )


def _calculated(word: str) -> str:
    value = number(word) if call(word)[0] == "calc" else None
    return word if value is None else f"{value:.4%}" if "%" in word else f"{value:f}"


def _mixed(arguments: list[str], current: Colour) -> Colour | None:
    """In sRGB if that is asked for, else in Oklab, which is near the other spaces."""
    colours, shares = [], []
    for argument in arguments[-2:]:
        parts = words(argument)
        colours += [found for part in parts if (found := colour(part, current))]
        shares.append(next((number(part) for part in parts if part.endswith("%")), None))
    if len(colours) != 2 or len(shares) != 2:
        return None
    first = shares[0] if shares[0] is not None else 0.5 if shares[1] is None else 1 - shares[1]
    second = shares[1] if shares[1] is not None else 1 - first
    if min(first, second) < 0 or not first + second:
        return None
    weights = np.array([first * colours[0].alpha, second * colours[1].alpha])
    if not weights.sum():
        return Colour(0, 0, 0, 0)
    channels = np.array([each[:3] for each in colours])
    if arguments[0].lower().split() == ["in", "srgb"]:
        mix = weights @ channels / weights.sum()
    else:
        cones = weights @ np.cbrt(to_linear(channels) @ _TO_CONES.T) / weights.sum()
        mix = to_srgb(np.linalg.solve(_TO_CONES, cones**3))
    alpha = float(weights.sum()) / max(1, first + second)
    return Colour._make([*mix.clip(0, 1).tolist(), alpha])

"""Any CSS colour as sRGB."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tinycss2.color4 import parse_color

from eyechart.game.svg.values import call, commas, number, words

Channels = NDArray[np.floating[Any]]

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


class Colour(NamedTuple):
    """Each from 0 to 1."""

    red: float
    green: float
    blue: float
    alpha: float = 1

    @property
    def hex(self) -> str:
        return "#" + "".join(f"{round(channel * 255):02x}" for channel in self[:3])


BLACK = Colour(0, 0, 0)


def to_linear(srgb: Channels) -> Channels:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((np.abs(srgb) + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: Channels) -> Channels:
    return np.where(
        linear <= 0.0031308, linear * 12.92, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055
    )


@lru_cache(maxsize=4096)
def colour(text: str, current: Colour = BLACK) -> Colour | None:
    name, arguments = call(text)
    if name == "light-dark":
        return colour(commas(arguments)[0], current)
    if name == "color-mix":
        return _mixed(commas(arguments), current)
    if "calc(" in arguments:
        text = f"{name}({_calculated(arguments)})"
    try:
        parsed = parse_color(text)
        if parsed is None or isinstance(parsed, str):
            return current if parsed else None
        channels = np.nan_to_num(_srgb(parsed)).clip(0, 1)
    except (ValueError, TypeError, LookupError, ArithmeticError):  # tinycss2, on odd arguments
        return None
    return Colour._make([*channels.tolist(), min(1, max(0, parsed.alpha))])


def _calculated(arguments: str) -> str:
    def plain(word: str) -> str:
        value = number(word) if call(word)[0] == "calc" else None
        return word if value is None else f"{value:.4%}" if "%" in word else f"{value:f}"

    return ",".join(" ".join(map(plain, words(part))) for part in commas(arguments))


def _srgb(parsed: Any) -> Channels:
    space = {"hsl": "srgb", "hwb": "srgb", "lab": "xyz-d50", "lch": "xyz-d50"}.get(
        parsed.space, "xyz-d65" if parsed.space in ("oklab", "oklch", "xyz") else parsed.space
    )
    channels: Channels = np.array(parsed.to(space).coordinates, dtype=float)
    if space == "display-p3":
        channels = to_linear(channels)
    if space in _FROM:
        return to_srgb(np.array(_FROM[space]) @ channels)
    return to_srgb(channels) if space == "srgb-linear" else channels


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

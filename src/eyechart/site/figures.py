"""Matplotlib figures as SVG files, in a width for desks and one for phones."""

import io
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from eyechart.site.site import Site

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

INK, MUTED, RULE, PAPER = "#16202b", "#566270", "#e1e5ea", "#ffffff"
BLUE, ORANGE = "#0b5cad", "#b85200"
PALETTE = (BLUE, ORANGE, "#007a5a", "#a8477f", "#56b4e9", "#e69f00", INK)
"""After Okabe and Ito. Shape or text must say whatever colour says."""

WIDE, NARROW = 920, 340
FONT_SIZE = 13

_FONTS = (
    "-apple-system, BlinkMacSystemFont, 'Segoe UI', Roboto, Arial, "
    "'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
)
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # The browser draws the text, with fonts that matplotlib may lack.
    "svg.hashsalt": "eyechart",
    "text.parse_math": False,
    "text.color": INK,
    "font.family": "DejaVu Sans",
    "font.size": FONT_SIZE,
    "axes.edgecolor": MUTED,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "grid.color": RULE,
    **{f"{axis}tick.color": MUTED for axis in "xy"},
    **{f"{axis}tick.labelsize": 12 for axis in "xy"},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
    **{f"{axis}tick.major.pad": 6 for axis in "xy"},
}


@dataclass(frozen=True)
class Drawn:
    address: str
    width: int
    height: int


@dataclass(frozen=True)
class Chart:
    wide: Drawn
    narrow: Drawn | None


def draw(
    site: Site, paint: "Callable[[Figure, int], None]", wide: int = WIDE, narrow: int = NARROW
) -> Chart:
    """Calls `paint(figure, width)` for each width. A point of the figure is a pixel of the page."""
    first = as_svg(site, painted(paint, wide))
    return Chart(first, as_svg(site, painted(paint, narrow)) if narrow < wide else None)


def painted(paint: "Callable[[Figure, int], None]", width: int) -> "Figure":
    from matplotlib.figure import Figure

    with _styled():
        figure = Figure((width / 72, width / 72 * 0.6), dpi=72)
        paint(figure, width)
    return figure


def as_svg(site: Site, figure: "Figure") -> Drawn:
    with _styled():
        out = io.StringIO()
        figure.savefig(out, format="svg", metadata=dict.fromkeys(("Date", "Creator")))
    svg = re.sub(r"(<text [^>]*?)'DejaVu Sans'", rf"\1{_FONTS}", out.getvalue())
    across, down = (round(72 * inches) for inches in figure.get_size_inches())
    return Drawn(site.asset(svg.encode(), "svg", "charts"), across, down)


def framed(
    figure: "Figure", size: tuple[float, float], margins: tuple[float, float, float, float]
) -> "Axes":
    """Sizes the figure, and gives it axes inside the margins: top, right, bottom, left."""
    (width, height), (top, right, bottom, left) = size, margins
    figure.set_size_inches(width / 72, height / 72)
    across, down = width - left - right, height - top - bottom
    return figure.add_axes((left / width, bottom / height, across / width, down / height))


def text_width(text: str, size: float = FONT_SIZE) -> float:
    """A generous guess, since the reader's browser chooses the font."""
    return size * sum(map(_ems, text))


def fitted(text: str, width: float, size: float = FONT_SIZE) -> str:
    """One printable line. The middle goes first, since models' names differ at their ends."""
    text = short = "".join(c if c.isprintable() else " " for c in text)
    keep = min(len(text), 200)
    while keep > 2 and text_width(short, size) > width:
        keep -= 1
        short = f"{text[: keep // 3]}…{text[keep // 3 - keep :]}"
    return short


def _ems(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "mwMW%…@":
        return 1
    return 0.36 if character in " fijlrtI.,:;()/-'" else 0.7 if character.isupper() else 0.62


@contextmanager
def _styled() -> Iterator[None]:
    from matplotlib import style

    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield

"""Charts as SVG files, in a width for desks and one for phones. Scores are fractions."""

import io
import math
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from matplotlib import colormaps, style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import EngFormatter, LogLocator, MaxNLocator, NullLocator

from eyechart.game.results.standings import Rate
from eyechart.results.names import public
from eyechart.results.scorecard_tables import Trend
from eyechart.site.site import Site
from eyechart.stats.intervals import Estimate

INK, MUTED, RULE, PAPER = "#16202b", "#566270", "#e1e5ea", "#ffffff"
BLUE, ORANGE = "#0b5cad", "#b85200"
PALETTE = (BLUE, ORANGE, "#007a5a", "#a8477f", "#56b4e9", "#e69f00", INK)
"""After Okabe and Ito. Shape or text must say whatever colour says."""

WIDE, NARROW = 920, 340
FONT_SIZE, _LABEL_SIZE = 13, 12
_Score = Estimate | Rate
_FONTS = (
    "-apple-system, BlinkMacSystemFont, 'Segoe UI', Roboto, Arial, "
    "'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
)
_TICKS = {"color": MUTED, "labelsize": 12, "major.size": 0, "major.pad": 6}
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",  # The browser draws the text, with fonts that matplotlib may lack.
    "svg.hashsalt": "eyechart",
    "text.parse_math": False,
    "text.color": INK,
    "font.family": "DejaVu Sans",
    "font.size": FONT_SIZE,
    "axes.edgecolor": MUTED,
    "axes.axisbelow": True,
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    "grid.color": RULE,
    **{f"{axis}tick.{key}": value for axis in "xy" for key, value in _TICKS.items()},
}


class Chart(NamedTuple):
    address: str
    width: int
    height: int
    narrow: "Chart | None" = None


class Dot(NamedTuple):
    name: str
    score: _Score
    hollow: bool = False
    """For a row that is unranked, or not final."""
    cross: Estimate | None = None
    """A second score on its row of a ranking: the blind one, say."""
    short_label: str = ""
    """For a scatter chart in which the names don't all fit: its number in the table, say."""


@contextmanager
def styled() -> Iterator[None]:
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


@styled()
def draw(site: Site, paint: Callable[[Figure, int], object], width: int = WIDE) -> Chart:
    """Calls `paint(figure, width)` for each width. A point of the figure is a pixel of the page."""
    paint(figure := Figure(dpi=72), width)
    narrow = draw(site, paint, NARROW) if width > NARROW else None
    return as_svg(site, figure)._replace(narrow=narrow)


@styled()
def as_svg(site: Site, figure: Figure) -> Chart:
    figure.savefig(out := io.StringIO(), format="svg", metadata=dict.fromkeys(("Date", "Creator")))
    svg = re.sub(r"(<text [^>]*?)'DejaVu Sans'", rf"\1{_FONTS}", out.getvalue())
    across, down = (round(72 * inches) for inches in figure.get_size_inches())
    return Chart(site.asset(svg.encode(), "svg", "charts"), across, down)


def framed(figure: Figure, size: tuple[float, float], margins: Sequence[float]) -> Axes:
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


def ranking_chart(site: Site, dots: Sequence[Dot], chance: float | None = None) -> Chart | None:
    """A dot and its interval for each row, from the top, and a dashed line at `chance`."""

    def paint(figure: Figure, width: int) -> None:
        longest = max(text_width(dot.name) for dot in dots) + 14
        # Where there is no room for a name beside its row, it goes above.
        above = width < 600 and longest > width * 0.3
        left, step = (14, 44) if above else (min(longest, width * 0.42), 30)
        axes = framed(figure, (width, step * len(dots) + 36), (6, 56, 30, left))
        ends = [x for dot in dots for x in (dot.score.high, dot.cross and dot.cross.value, chance)]
        top = min(1.0, math.ceil(max(x or 0 for x in ends) * 5 + 0.01) / 5)
        every = 0.05 if top < 0.3 else 0.1 if top < 0.5 or width > 600 else 0.2
        ticks = [n * every for n in range(round(top / every) + 1)]
        axes.set_xticks(ticks, [f"{tick:.0%}" for tick in ticks])
        axes.set(xlim=(0, top), ylim=(len(dots) - 0.5, -0.5 - 0.2 * above), yticks=[])
        axes.grid(axis="x")
        if chance is not None:
            axes.axvline(chance, color=MUTED, dashes=(4, 3), linewidth=1.2, zorder=1)
        edge = axes.get_yaxis_transform()
        pixel = 1 / (width - left - 56)
        for y, (name, score, hollow, cross, _) in enumerate(dots):
            axes.plot([score.low, score.high], [y, y], color=BLUE, linewidth=2, clip_on=False)
            if cross:
                axes.plot(cross.value, y, "x", color=ORANGE, ms=8, mew=2, clip_on=False)
            fill = PAPER if hollow else BLUE
            axes.plot(score.value, y, "o", color=BLUE, mfc=fill, ms=9, mew=2, clip_on=False)
            if above:
                name, ground = fitted(name, width - 16), {"fc": PAPER, "lw": 0, "pad": 1}
                axes.text(-8 * pixel, y - 0.27, name, transform=edge, bbox=ground)
            else:
                name = fitted(name, left - 13)
                axes.text(-12 * pixel, y, name, transform=edge, ha="right", va="center")
            value = f"{100 * score.value:.1f}"
            axes.text(1 + 50 * pixel, y, value, transform=edge, ha="right", va="center", weight=700)

    return draw(site, paint) if dots else None


def heat_map(
    site: Site, rows: list[str], columns: list[str], scores: Sequence[Sequence[_Score | None]]
) -> Chart:
    """Darker is higher, always from 0 to 100%. Each cell has its figure; None is a dash."""

    def paint(figure: Figure, width: int) -> None:
        above = width < 600
        left = 1 if above else min(max(map(text_width, rows)) + 14, width * 0.36)
        cell = min(max((width - left - 1) / len(columns), 26), 150)
        width = round(left + 1 + cell * len(columns))
        size = 11 if cell < 48 else 13
        longest = max(text_width(column, size) for column in columns)
        upright = longest > cell + 2
        head, step = (min(longest, 130) + 12 if upright else 26), (48 if above else 34)
        axes = framed(figure, (width, head + step * len(rows) + 2), (head, 1, 2, left))
        axes.set(xlim=(0, len(columns)), ylim=(len(rows), 0))
        axes.set_axis_off()
        for x, column in enumerate(columns):
            label = fitted(column, 130 if upright else cell + 2, size)
            anchor = {"rotation": 90, "rotation_mode": "anchor", "ha": "left", "va": "center"}
            text = axes.text(x + 0.5, -6 / step, label, ha="center", size=size, color=MUTED)
            text.set(**anchor if upright else {})
        gap = 0.42 * above
        for y, (row, line) in enumerate(zip(rows, scores, strict=True)):
            if above:
                axes.text(0, y + 0.32, fitted(row, width - 4))
            else:
                axes.text(-12 / cell, y + 0.5, fitted(row, left - 13), ha="right", va="center")
            for x, score in enumerate(line):
                fill = colormaps["Blues"](0.04 + 0.96 * score.value) if score else PAPER
                axes.add_artist(Rectangle((x, y + gap), 1, 1 - gap, fc=fill, ec=PAPER, lw=2))
                label = f"{100 * score.value:.{int(cell >= 48)}f}" if score else "–"
                ink = PAPER if score and score.value > 0.66 else INK
                middle = y + (1 + gap) / 2
                axes.text(x + 0.5, middle, label, ha="center", va="center", size=size, color=ink)

    return draw(site, paint)


def scatter_chart(
    site: Site, points: Sequence[tuple[float | None, Dot]], is_x_a_score: bool = False
) -> Chart | None:
    """Each score against its x, where that is known. None unless two are."""
    known = [(x, dot) for x, dot in points if x is not None]
    xs = [x for x, _ in known]

    def paint(figure: Figure, width: int) -> None:
        axes = framed(figure, (width, 400 if width > 600 else 340), (10, 18, 28, 44))
        ys = [y for _, dot in known for y in (dot.score.low, dot.score.high)] + xs * is_x_a_score
        ends = max(min(ys) - 0.05, -0.03), min(max(ys) + 0.05, 1.03)
        axes.set_ylim(ends)
        axes.xaxis.set_major_locator(MaxNLocator(7 if width > 600 else 4, steps=[1, 2, 5, 10]))
        if is_x_a_score:
            axes.set_xlim(ends)
            axes.plot(ends, ends, color=MUTED, dashes=(4, 3), linewidth=1)
        elif 0 < min(xs) * 10 <= max(xs):
            axes.set(xscale="log", xlim=(min(xs) / 1.6, max(xs) * 1.6))
            roomy = width / math.log10(max(xs) / min(xs)) > 220
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 3) if roomy else (1,), numticks=12))
            axes.xaxis.set_minor_locator(NullLocator())
        else:
            axes.set_xlim(0 if max(xs) else -0.05, max(xs) * 1.15 or 1)
        axes.xaxis.set_major_formatter(lambda x, _: f"{x:.0%}" if is_x_a_score else f"{x:,g}")
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(lambda y, _: f"{abs(y):.0%}")
        axes.grid()
        for x, (_, score, hollow, *_) in known:
            axes.plot([x, x], [score.low, score.high], color=BLUE, alpha=0.35, linewidth=1.5)
            y, fill = score.value, PAPER if hollow else BLUE
            axes.plot(x, y, "o", color=BLUE, mfc=fill, ms=8, mew=2, clip_on=False, zorder=3)
        _label(axes, known, min(width * 0.5, 260))

    return draw(site, paint) if len(known) > 1 else None


def _label(axes: Axes, points: Sequence[tuple[float, Dot]], room: float) -> None:
    spots = axes.transData.transform([(x, dot.score.value) for x, dot in points]).tolist()
    labels = [fitted(dot.name, room, _LABEL_SIZE) for _, dot in points]
    boxes, crowded = _placed(spots, labels, axes.bbox.extents)
    if crowded or len(set(labels)) < len(labels):
        labels = [dot.short_label for _, dot in points]
        boxes, _ = _placed(spots, labels, axes.bbox.extents)
    back = axes.transData.inverted().transform
    for (x, y), label, (left, bottom, right, top) in zip(spots, labels, boxes, strict=True):
        # Anchored at the end next to its point, since the text's true width is not known.
        side = "left" if left > x else "right" if right < x else "center"
        end = ({"left": left, "right": right, "center": x}[side], (bottom + top) / 2)
        across, up = back(end)
        axes.text(across, up, label, size=_LABEL_SIZE, ha=side, va="center", zorder=4)
        if abs(end[1] - y) > 16:
            axes.plot(*back([(x, y), end]).T, color=MUTED, linewidth=0.6, zorder=2)


def _placed(
    spots: Sequence[Sequence[float]], labels: Sequence[str], frame: Sequence[float]
) -> tuple[list[Sequence[float]], bool]:
    """For each label the nearest free box, and whether any had to overlap."""
    taken: list[Sequence[float]] = []
    crowded = False
    for (x, y), label in zip(spots, labels, strict=True):
        width = text_width(label, _LABEL_SIZE)
        # A label must be plainly nearer to its own point than to any other.
        dots = [(a - 12, b - 14, a + 12, b + 14) for a, b in spots if math.dist((a, b), (x, y)) > 9]
        dots.append((x - 6, y - 6, x + 6, y + 6))
        choices = [
            (left, y + rise - 7, left + width, y + rise + 7)
            for rise in (0, 14, -14, 28, -28, 42, -42)
            for left in (x + 9, x - 9 - width, x - width / 2)
        ]
        clashes = [
            sum(_overlap(box, other) for other in taken + dots)
            + 9 * (box[0] < frame[0] or box[2] > frame[2] + 16)
            + 9 * (box[1] < frame[1] or box[3] > frame[3] + 8)
            for box in choices
        ]
        crowded |= min(clashes) > 0
        taken.append(choices[clashes.index(min(clashes))])
    return taken, crowded


def _overlap(a: Sequence[float], b: Sequence[float]) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] - 0.1 and b[1] < a[3] - 0.1


@styled()
def trend_chart(site: Site, lines: Sequence[Trend], names: list[str]) -> Chart:
    """`names` are those of every chart's lines, so that a line looks the same in each."""
    figure, width, legend = Figure(dpi=72), 218, 15 * len(lines) * (len(lines) > 1)
    axes, drawn = framed(figure, (width, 130 + legend), (8, 16, 26 + legend, 34)), []
    for line in lines:
        n, steps = names.index(line.name), list(line.scores)
        colour, scores = PALETTE[n % len(PALETTE)], line.scores.values()
        low, high = [100 * s.low for s in scores], [100 * s.high for s in scores]
        axes.fill_between(steps, low, high, color=colour, alpha=0.15, linewidth=0)
        values = [100 * score.value for score in scores]
        drawn += axes.plot(steps, values, f"{'osD^v'[n % 5]}-", color=colour, ms=4)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(axis="y")
    if legend:
        labels = [fitted(public(line.name) or "default", width - 40, 10) for line in lines]
        figure.legend(drawn, labels, loc="lower left", fontsize=10, frameon=False, borderpad=0)
    return as_svg(site, figure)

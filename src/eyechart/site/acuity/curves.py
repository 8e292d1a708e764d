"""The eye chart's charts: each family's curves, and thresholds on their families' scales.

They are drawn in pixels from the top left. One set of axes holds many scales, which is far faster
than axes for each.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from eyechart.generated.chart_families import CHART_FAMILIES, ChartFamily
from eyechart.generated.thresholds import Status, Threshold
from eyechart.phrases import LANGUAGES, translate
from eyechart.results.figures import thresholds_of
from eyechart.site import charts
from eyechart.site.accuracy.rows import RunRow
from eyechart.site.acuity import words
from eyechart.site.charts import BLUE, MUTED, ORANGE, RULE, WIDE, Chart, draw, fitted, text_width
from eyechart.site.site import Site

_SMALL: dict[str, Any] = {"size": 11, "color": MUTED}
_PANEL_WIDTH, _PLOT_HEIGHT, _LEGEND_ROW = 296, 140, 22
_PANELS_ACROSS, _CURVE_STEPS, _FEW_RUNS = 3, 60, 6
# One more than there are colours, so that 56 runs each have a pair of their own.
_MARKERS = "osD^vPX*"
_KEY = (
    "Points: share right. Dashed: chance. Easier to the left. In the grey strip: the threshold and "
    "its 95% interval, where there is one.\nA curve counts a reply with none of the level's "
    "answers as a guess, so it can stay above its points."
)
_SEEN = "#bcd6f0"
# Off the ends of the scale, so that none can be read as an amount.
_SIGNS = {
    Status.NEVER_FAILS: (BLUE, ">"),
    Status.FAILS_EASIEST: (ORANGE, "<"),
    Status.AT_CHANCE: (ORANGE, "X"),
}


class Pen(NamedTuple):
    colour: str
    marker: str = "o"
    hollow: bool = False
    """For a run that is partial or incomplete."""

    def dots(self, size: float) -> dict[str, Any]:
        fill = charts.PAPER if self.hollow else self.colour
        edge = {"color": self.colour, "mfc": fill, "mew": size / 6}
        return {"marker": self.marker, "ms": size, "linestyle": "", **edge}


class Series(NamedTuple):
    """A run, as the charts draw it."""

    name: str
    found: Mapping[str, Threshold]
    pen: Pen


def series_of(rows: Sequence[RunRow]) -> list[Series]:
    pens = zip(rows, cycle(charts.PALETTE), cycle(_MARKERS))
    return [
        Series(row.label, thresholds_of(row.run), Pen(colour, marker, bool(row.badges)))
        for row, colour, marker in pens
    ]


def families_of(runs: list[Series]) -> list[ChartFamily]:
    return [each for name, each in CHART_FAMILIES.items() if any(name in r.found for r in runs)]


class _Scale:
    """Logarithmic, from the easiest level that was asked, at `left`, to the hardest."""

    def __init__(self, family: ChartFamily, runs: list[Series], left: float, right: float):
        # An old log's levels may not be today's.
        results = [run.found[family.name] for run in runs if family.name in run.found]
        self.chance = {level.amount: level.chance for each in results for level in each.levels}
        self.amounts = sorted(self.chance, key=family.ease, reverse=True)
        self.left, self.right = left, right

    def x(self, amount: float) -> float:
        span = math.log(self.amounts[-1] / self.amounts[0])
        along = math.log(amount / self.amounts[0]) / span if span else 0
        return self.left + along * (self.right - self.left)

    def ticks(self, axes: Axes, top: float, bottom: float, y: float, **style: Any) -> list[float]:
        """A line at each level, and at `y` its amount, unless that would touch the one before."""
        xs, taken = list(map(self.x, self.amounts)), -math.inf
        axes.vlines(xs, top, bottom, linewidth=1, **style)
        for x, amount in zip(xs, self.amounts, strict=True):
            if x - (half := text_width(f"{amount:g}", _SMALL["size"]) / 2) > taken:
                axes.text(x, y, f"{amount:g}", ha="center", **_SMALL)
                taken = x + half + 1
        return xs

    def threshold(self, axes: Axes, result: Threshold, y: float, pen: Pen, size: float) -> None:
        """A measured one. An end of its interval that lies beyond the levels is an arrow."""
        assert result.value is not None
        middle, amounts = self.x(result.value), [level.amount for level in result.levels]
        line = partial(axes.plot, color=pen.colour, linewidth=size / 4, solid_capstyle="butt")
        for end, last in ((result.low, min(amounts)), (result.high, max(amounts))):
            x = self.x(end or last)
            if not end:
                x += (head := math.copysign(size / 2, x - middle)) * 2
                line([x - head, x, x - head], [y - head, y, y + head])
            line([middle, x], [y, y])
        axes.plot(middle, y, **pen.dots(size))


def _draw(site: Site, paint: Callable[[Axes, int], float], width: int = WIDE) -> Chart:
    return draw(site, partial(_in_pixels, paint), width)


def _in_pixels(paint: Callable[[Axes, int], float], figure: Figure, width: int) -> None:
    """`paint` returns the height that it took."""
    axes = figure.add_axes((0, 0, 1, 1))
    height = paint(axes, width)
    figure.set_size_inches(width / 72, height / 72)
    axes.set(xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()


@charts.styled()
def curves_figure(runs: list[Series]) -> Figure:
    """Every panel and the legend as one figure, in English. `savefig` writes it in any format."""

    def paint(axes: Axes, width: int) -> float:
        top = bottom = _legend(runs, axes, width - 16, left=8) + 47
        axes.text(8, top - 18, _KEY, **_SMALL)
        for n, family in enumerate(families_of(runs)):
            x = 8 + n % _PANELS_ACROSS * (_PANEL_WIDTH + 8)
            top = top if n % _PANELS_ACROSS else bottom
            axes.text(x, top + 14, family.name, weight=700)
            axes.text(x, top + 30, translate("en", words.axis(family)), **_SMALL)
            bottom = _panel(family, runs, axes, _PANEL_WIDTH, x, top + 36) + 12
        return bottom

    _in_pixels(paint, figure := Figure(dpi=72), WIDE)
    return figure


def panel_charts(site: Site, runs: list[Series]) -> list[tuple[ChartFamily, Chart]]:
    """Without words, for a page to title and to wrap to its width."""
    return [(f, _draw(site, partial(_panel, f, runs), _PANEL_WIDTH)) for f in families_of(runs)]


def legend_chart(site: Site, runs: list[Series]) -> Chart:
    return _draw(site, partial(_legend, runs))


def _legend(runs: list[Series], axes: Axes, width: int, left: float = 0) -> float:
    column = min(max(text_width(run.name) for run in runs) + 50, width)
    across = int(width // column)
    for n, run in enumerate(runs):
        x, y = left + n % across * column, (n // across + 0.7) * _LEGEND_ROW
        axes.plot([x + 1, x + 23], [y, y], color=run.pen.colour, linewidth=1.5)
        axes.plot(x + 12, y, **run.pen.dots(7))
        axes.text(x + 30, y + 4.5, fitted(run.name, width - 32))
    return y + _LEGEND_ROW / 2


def _panel(
    family: ChartFamily, runs: list[Series], axes: Axes, width: int, left: int = 0, top: float = 0
) -> float:
    """Each run has a lane below the plot, so that intervals never cover each other."""
    edges, floor = (left + 36, left + width - 1), top + 8 + _PLOT_HEIGHT
    scale, few = _Scale(family, runs, edges[0] + 14, edges[1] - 14), len(runs) <= _FEW_RUNS
    lane = 12 if few else 7
    bottom = floor + lane * len(runs) + 14

    def y(share: float) -> float:
        return floor - share * _PLOT_HEIGHT

    axes.fill_between(edges, floor + 8, bottom, color=RULE, alpha=0.5, linewidth=0)
    axes.hlines([y(0), y(0.5), y(1)], *edges, RULE, linewidth=1, zorder=1)
    for share in (0, 0.5, 1):
        axes.text(edges[0] - 3, y(share) + 4, f"{share:.0%}", ha="right", **_SMALL)
    xs = scale.ticks(axes, y(1), bottom, bottom + 15, colors=RULE, zorder=1)
    guesses = [y(scale.chance[amount]) for amount in scale.amounts]
    axes.plot(xs, guesses, color=MUTED, dashes=(4, 3), linewidth=1.2)
    for n, (_, found, pen) in enumerate(runs):
        if not (result := found.get(family.name)):
            continue
        # Side by side, since runs often have the same share.
        aside, middle = (n - (len(runs) - 1) / 2) * min(4, 18 / len(runs)), lane * (n + 0.5)
        xs = [scale.x(level.amount) + aside for level in result.levels]
        ys = [y(level.hits / level.count) for level in result.levels]
        axes.plot(xs, ys, **pen.dots(5.5 if few else 3.2), zorder=3)
        if result.value is not None:
            easiest, hardest = result.levels[0], result.levels[-1]
            along = np.geomspace(easiest.amount, hardest.amount, _CURVE_STEPS + 1)
            curve = [scale.x(a) for a in along], [y(result.share_right(a)) for a in along]
            axes.plot(*curve, color=pen.colour, linewidth=1.6 if few else 0.9)
            scale.threshold(axes, result, floor + 11 + middle, pen, 7 if few else 5)
        elif top and few:  # A panel that stands alone has its words on the page.
            status = result.status.replace("_", " ")
            axes.text(edges[0] + 4, floor + 14.5 + middle, status, size=10, color=pen.colour)
    return bottom + 22


def thresholds_chart(
    site: Site, runs: list[Series], family: ChartFamily | None = None
) -> dict[str, Chart]:
    """A row for each run's threshold in `family`, or else for each of one run's thresholds.

    By language, since it says each result in words.
    """
    rows = [(r, each) for r in runs for each in r.found.values() if family in (None, each.family)]

    def paint(language: str, axes: Axes, width: int) -> float:
        say, is_wide = partial(translate, language), width > 600
        names = [run.name if family else say(words.name(each.family)) for run, each in rows]
        left = min(max([224, *map(text_width, names)]), 320) if is_wide else 0
        right, step = (width - 280, 52) if is_wide else (width, 86)
        axes.hlines([step * n + 0.5 for n in range(len(rows) + 1)], 0, width, RULE, linewidth=1)
        for n, (name, (run, result)) in enumerate(zip(names, rows, strict=True)):
            top, detail = step * n, "" if family else say(words.axis(result.family))
            verdict, interval = say(words.verdict(result)), words.interval(result)
            ink, y = charts.INK if interval else MUTED, top + (21 if is_wide else 56)
            if is_wide:
                axes.text(0, y + (1 if detail else 5), fitted(name, left), weight=700)
                axes.text(0, y + 18, detail, **_SMALL)
                axes.text(right + 8, y + (1 if interval else 5), verdict, color=ink)
                axes.text(right + 8, y + 18, interval, **_SMALL)
            else:
                room = width - text_width(detail, _SMALL["size"])
                axes.text(0, top + 20, fitted(name, room), weight=700)
                axes.text(width, top + 20, detail, ha="right", **_SMALL)
                axes.text(0, top + 38, f"{verdict} {interval}", size=12, color=ink)
            scale = _Scale(result.family, runs, left + 28, right - 28)
            _track(axes, scale, result, y, run.pen.hollow)
        return step * len(rows) + 1

    return {language: _draw(site, partial(paint, language)) for language in LANGUAGES}


def _track(axes: Axes, scale: _Scale, result: Threshold, y: float, hollow: bool) -> None:
    axes.hlines(y, scale.left, scale.right, RULE, linewidth=2, zorder=1)
    if seen := result.levels[-1].amount if result.status is Status.NEVER_FAILS else result.value:
        axes.hlines(y, scale.left, scale.x(seen), _SEEN, linewidth=10, zorder=1)
    scale.ticks(axes, y + 5, y + 9, y + 21, colors=MUTED)
    if result.value is not None:
        scale.threshold(axes, result, y, Pen(BLUE, hollow=hollow), 10)
    elif sign := _SIGNS.get(result.status):
        axes.plot(scale.x(seen) + 14 if seen else scale.left - 17, y, **Pen(*sign).dots(9))
    else:
        axes.text(scale.left - 17, y + 5, "?", size=15, weight=700, color=MUTED, ha="center")

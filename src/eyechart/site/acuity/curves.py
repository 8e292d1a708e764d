"""The curves: a panel for each family, with every run's share of right answers at each level."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from eyechart.generated.acuity_families import CHART_FAMILIES, ChartFamily
from eyechart.generated.thresholds import Threshold
from eyechart.results.acuity import thresholds_of
from eyechart.site.accuracy.rows import Row
from eyechart.site.acuity.scale import SMALL, Pen, Scale, amounts_of, mark_threshold, sheet
from eyechart.site.acuity.words import axis_title
from eyechart.site.figures import (
    MUTED,
    PALETTE,
    RULE,
    WIDE,
    Chart,
    draw,
    fitted,
    painted,
    text_width,
)
from eyechart.site.site import Site

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_WIDTH, _PLOT, _LINE = 296, 140, 22
_ACROSS, _STEPS = 3, 60
# One more than there are colours, so that 56 runs each have a pair of their own.
_MARKERS = "osD^vPX*"
_FEW = 6
_KEY = (
    "Points: share right. Dashed: chance. Easier to the left. In the grey strip: the threshold and "
    "its 95% interval, where there is one.\nA curve counts a reply with none of the level's "
    "answers as a guess, so it can stay above its points."
)


@dataclass(frozen=True)
class Series:
    """A run, as the charts draw it."""

    name: str
    found: Mapping[str, Threshold]
    pen: Pen


def series_of(rows: Sequence[Row]) -> list[Series]:
    return [
        Series(row.label, thresholds_of(row.run), _pen(n, bool(row.marks)))
        for n, row in enumerate(rows)
    ]


def _pen(number: int, hollow: bool) -> Pen:
    return Pen(PALETTE[number % len(PALETTE)], _MARKERS[number % len(_MARKERS)], hollow)


def families_of(runs: Sequence[Series]) -> list[ChartFamily]:
    return [
        family for name, family in CHART_FAMILIES.items() if any(name in run.found for run in runs)
    ]


def curves_figure(runs: Sequence[Series]) -> "Figure":
    """Every panel and the legend as one figure, in English. `savefig` writes it in any format."""

    def paint(figure: "Figure", width: int) -> None:
        families, places = families_of(runs), _legend_places(runs, width - 16)
        top, step = places[-1][1] + 58, _panel_height(runs) + 48
        axes = sheet(figure, width, top + step * -(-len(families) // _ACROSS))
        _legend(axes, runs, places, 8, width - 16)
        axes.text(8, top - 18, _KEY, size=SMALL, color=MUTED)
        for n, family in enumerate(families):
            x, y = 8 + n % _ACROSS * (_WIDTH + 8), top + n // _ACROSS * step
            axes.text(x, y + 14, family.name, weight=700)
            axes.text(x, y + 30, axis_title(family), size=SMALL, color=MUTED)
            _panel(axes, family, runs, x, y + 36, worded=len(runs) <= _FEW)

    return painted(paint, WIDE)


def panel_chart(site: Site, family: ChartFamily, runs: Sequence[Series]) -> Chart:
    """One panel, without words, for a page to title and to wrap to its width."""

    def paint(figure: "Figure", width: int) -> None:
        _panel(sheet(figure, width, _panel_height(runs)), family, runs, 0, 0)

    return draw(site, paint, _WIDTH)


def legend_chart(site: Site, runs: Sequence[Series]) -> Chart:
    def paint(figure: "Figure", width: int) -> None:
        places = _legend_places(runs, width)
        _legend(sheet(figure, width, places[-1][1] + _LINE / 2), runs, places, 0, width)

    return draw(site, paint)


def _legend_places(runs: Sequence[Series], width: float) -> list[tuple[float, float]]:
    column = min(max(text_width(run.name) for run in runs) + 50, width)
    across = int(width // column)
    return [(n % across * column, (n // across + 0.7) * _LINE) for n in range(len(runs))]


def _legend(
    axes: "Axes",
    runs: Sequence[Series],
    places: Sequence[tuple[float, float]],
    left: float,
    width: float,
) -> None:
    for run, (x, y) in zip(runs, places, strict=True):
        axes.plot([left + x + 1, left + x + 23], [y, y], color=run.pen.colour, linewidth=1.5)
        axes.plot(left + x + 12, y, **run.pen.dots(7))
        axes.text(left + x + 30, y + 4.5, fitted(run.name, width - 32))


def _lane(runs: Sequence[Series]) -> int:
    return 12 if len(runs) <= _FEW else 7


def _panel_height(runs: Sequence[Series]) -> int:
    return _PLOT + _lane(runs) * len(runs) + 44


def _panel(
    axes: "Axes",
    family: ChartFamily,
    runs: Sequence[Series],
    left: float,
    top: float,
    worded: bool = False,
) -> None:
    """Each run has a lane below the plot, so that intervals never cover each other."""
    results = [
        (n, run, run.found[family.name]) for n, run in enumerate(runs) if family.name in run.found
    ]
    edges, floor = (left + 36, left + _WIDTH - 1), top + 8 + _PLOT
    scale = Scale(amounts_of(result for *_, result in results), edges[0] + 14, edges[1] - 14)
    few, lane = len(runs) <= _FEW, _lane(runs)
    bottom = floor + lane * len(runs) + 14

    def y(share: float) -> float:
        return floor - share * _PLOT

    axes.fill_between(edges, floor + 8, bottom, color=RULE, alpha=0.5, linewidth=0)
    shares = (0, 0.5, 1)
    axes.hlines([y(share) for share in shares], *edges, RULE, linewidth=1, zorder=1)
    for share in shares:
        axes.text(edges[0] - 3, y(share) + 4, f"{share:.0%}", size=SMALL, color=MUTED, ha="right")
    xs = [scale.x(amount) for amount in scale.amounts]
    axes.vlines(xs, y(1), bottom, RULE, linewidth=1, zorder=1)
    scale.label(axes, bottom + 15)
    chance = {level.amount: level.chance for *_, result in results for level in result.levels}
    guesses = [y(chance[amount]) for amount in scale.amounts]
    axes.plot(xs, guesses, color=MUTED, dashes=(4, 3), linewidth=1.2)

    for n, run, result in results:
        # Side by side, since runs often have the same share.
        aside = (n - (len(runs) - 1) / 2) * min(4, 18 / len(runs))
        axes.plot(
            [scale.x(level.amount) + aside for level in result.levels],
            [y(level.hits / level.count) for level in result.levels],
            **run.pen.dots(5.5 if few else 3.2),
            zorder=3,
        )
        middle = floor + 11 + lane * (n + 0.5)
        if result.value is not None:
            first, last = result.levels[0].amount, result.levels[-1].amount
            along = [first * (last / first) ** (step / _STEPS) for step in range(_STEPS + 1)]
            curve = [scale.x(a) for a in along], [y(result.share_right(a)) for a in along]
            axes.plot(*curve, color=run.pen.colour, linewidth=1.6 if few else 0.9)
            mark_threshold(axes, scale, result, middle, run.pen, 7 if few else 5)
        elif worded:
            status = result.status.replace("_", " ")
            axes.text(edges[0] + 4, middle + 3.5, status, size=10, color=run.pen.colour)

"""A benchmark's score against the training step."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from eyechart.results.columns import Column
from eyechart.results.scorecard import Scorecard
from eyechart.results.trends import Trend, trend
from eyechart.site.figures import PALETTE, Chart, draw, fitted, framed
from eyechart.site.privacy import public
from eyechart.site.site import Site

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WIDTH, _HEIGHT = 218, 130
_KEY_ROW = 15
_ROUND = [1, 2, 5, 10]


def trend_charts(site: Site, card: Scorecard, columns: Sequence[Column]) -> list[Chart | None]:
    """A line looks the same in every chart. A column with no trend has None."""
    trends = [trend(card, column) for column in columns]
    names = list(dict.fromkeys(line.name for lines in trends for line in lines))
    return [_chart(site, lines, names) if lines else None for lines in trends]


def _chart(site: Site, lines: Sequence[Trend], names: list[str]) -> Chart:
    key = _KEY_ROW * len(lines) * (len(lines) > 1)

    def paint(figure: "Figure", width: int) -> None:
        from matplotlib.ticker import EngFormatter, MaxNLocator

        axes = framed(figure, (width, _HEIGHT + key), (8, 16, 26 + key, 34))
        drawn = []
        for line in lines:
            n, x, scores = names.index(line.name), list(line.scores), line.scores.values()
            colour = PALETTE[n % len(PALETTE)]
            low, high = ([100 * getattr(s, end) for s in scores] for end in ("low", "high"))
            axes.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
            values = [100 * score.value for score in scores]
            drawn += axes.plot(x, values, f"{'osD^v'[n % 5]}-", color=colour, ms=4)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(4, steps=_ROUND, integer=True))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(axis="y")
        if key:
            labels = [fitted(public(line.name) or "default", width - 40, 10) for line in lines]
            figure.legend(drawn, labels, loc="lower left", fontsize=10, frameon=False, borderpad=0)

    return draw(site, paint, _WIDTH, _WIDTH)

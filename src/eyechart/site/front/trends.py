"""A benchmark's score against the training step."""

from collections import defaultdict
from typing import TYPE_CHECKING

from eyechart.results.scorecard import Column, Scorecard
from eyechart.results.scorecard_tables import trend
from eyechart.site.figures import PALETTE, Chart, draw, fitted, framed
from eyechart.site.privacy import file_name
from eyechart.site.site import Site

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WIDTH, _HEIGHT = 218, 130
_ROUND = [1, 2, 5, 10]


def trend_chart(site: Site, card: Scorecard, column: Column) -> Chart | None:
    """None unless two steps have a finished run."""
    points = [(step, name, score) for step, name, score in trend(card, column) if score]
    if (steps := len({step for step, _, _ in points})) < 2:
        return None
    # Where steps repeat, they are of several training runs.
    models, lines = {row.name: row.model for row in card.rows}, defaultdict(list)
    for step, name, score in points:
        lines[models[name] if steps < len(points) else ""].append((step, score))

    def paint(figure: "Figure", width: int) -> None:
        from matplotlib.ticker import EngFormatter, MaxNLocator

        axes = framed(figure, (width, _HEIGHT), (8, 16, 26, 34))
        for n, (model, line) in enumerate(lines.items()):
            x, colour = [step for step, _ in line], PALETTE[n % len(PALETTE)]
            low, high = ([100 * getattr(s, end) for _, s in line] for end in ("low", "high"))
            axes.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)
            joined = "-" if len(set(x)) == len(x) else ""
            values, label = [100 * s.value for _, s in line], fitted(file_name(model), 120, 10)
            axes.plot(x, values, f"{'osD^v'[n % 5]}{joined}", color=colour, ms=4, label=label)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(4, steps=_ROUND, integer=True))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.grid(axis="y")
        if len(lines) > 1:
            axes.legend(fontsize=10, frameon=False)

    return draw(site, paint, _WIDTH, _WIDTH)

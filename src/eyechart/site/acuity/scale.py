"""What the eye chart's drawings share: a family's scale, and a threshold on it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from eyechart.generated.thresholds import Threshold
from eyechart.site.figures import MUTED, PAPER, framed, text_width

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SMALL = 11


def sheet(figure: "Figure", width: float, height: float) -> "Axes":
    """Axes in pixels from the top left. One holds many scales, far faster than axes for each."""
    axes = framed(figure, (width, height), (0, 0, 0, 0))
    axes.set(xlim=(0, width), ylim=(height, 0))
    axes.set_axis_off()
    return axes


def amounts_of(results: Iterable[Threshold]) -> list[float]:
    """The levels that were asked, easiest first. An old log's may not be today's."""
    ease = {v.amount: result.family.ease(v.amount) for result in results for v in result.levels}
    return sorted(ease, key=lambda amount: -ease[amount])


@dataclass(frozen=True)
class Scale:
    """Logarithmic, from the easiest level at `left` to the hardest at `right`."""

    amounts: list[float]
    left: float
    right: float

    def x(self, amount: float) -> float:
        span = math.log(self.amounts[-1] / self.amounts[0])
        along = math.log(amount / self.amounts[0]) / span if span else 0
        return self.left + along * (self.right - self.left)

    def label(self, axes: "Axes", y: float) -> None:
        """Each level's amount, unless it would touch the one before."""
        taken = -math.inf
        for amount in self.amounts:
            x, half = self.x(amount), text_width(text := f"{amount:g}", SMALL) / 2
            if x - half > taken:
                axes.text(x, y, text, size=SMALL, color=MUTED, ha="center")
                taken = x + half + 1


@dataclass(frozen=True)
class Pen:
    colour: str
    marker: str = "o"
    hollow: bool = False
    """For a run that is partial or incomplete."""

    def dots(self, size: float) -> dict[str, Any]:
        fill = PAPER if self.hollow else self.colour
        edge = {"color": self.colour, "mfc": fill, "mew": size / 6}
        return {"marker": self.marker, "ms": size, "linestyle": "", **edge}


def mark_threshold(
    axes: "Axes", scale: Scale, result: Threshold, y: float, pen: Pen, size: float
) -> None:
    """A measured one. An end of its interval that lies beyond the levels is an arrow."""
    assert result.value is not None
    middle, amounts = scale.x(result.value), [level.amount for level in result.levels]
    line: dict[str, Any] = {"color": pen.colour, "linewidth": size / 4, "solid_capstyle": "butt"}
    for end, last in ((result.low, min(amounts)), (result.high, max(amounts))):
        x = scale.x(end or last)
        if not end:
            x += (head := math.copysign(size / 2, x - middle)) * 2
            axes.plot([x - head, x, x - head], [y - head, y, y + head], **line)
        axes.plot([middle, x], [y, y], **line)
    axes.plot(middle, y, **pen.dots(size))

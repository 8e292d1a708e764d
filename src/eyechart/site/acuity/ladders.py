"""A chart of thresholds: a row for each, on a scale from the easiest level to the hardest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from eyechart.generated.thresholds import Status, Threshold
from eyechart.site.acuity import words
from eyechart.site.acuity.scale import SMALL, Pen, Scale, mark_threshold, sheet
from eyechart.site.figures import BLUE, INK, MUTED, ORANGE, RULE, Chart, draw, fitted, text_width
from eyechart.site.language import LANGUAGES, Text
from eyechart.site.site import Site

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_SEEN = "#bcd6f0"
_LEAST_NAME, _MOST_NAME, _VERDICTS = 224, 320, 280
# Off the ends of the scale, so that none can be read as an amount.
_SIGNS = {
    Status.NEVER_FAILS: (">", BLUE),
    Status.FAILS_EASIEST: ("<", ORANGE),
    Status.AT_CHANCE: ("X", ORANGE),
}


@dataclass(frozen=True)
class Line:
    name: Text
    result: Threshold
    amounts: list[float]
    """Its scale."""
    hollow: bool = False
    detail: Text = ""


def thresholds_chart(site: Site, lines: Sequence[Line]) -> dict[str, Chart]:
    """By language, since it says each result in words."""

    def paint(language: str, figure: "Figure", width: int) -> None:
        def said(text: Text) -> str:
            return str(site.strings.resolve(language, text))

        longest = max((text_width(said(line.name)) for line in lines), default=0)
        beside = width > 600
        step = 52 if beside else 86
        axes = sheet(figure, width, step * len(lines) + 1)
        axes.hlines([step * n + 0.5 for n in range(len(lines) + 1)], 0, width, RULE, linewidth=1)
        for n, line in enumerate(lines):
            top, result = step * n, line.result
            name, detail = said(line.name), said(line.detail)
            verdict, interval = said(words.verdict(result)), words.interval(result)
            ink = INK if interval else MUTED
            if beside:
                left, right, y = (
                    min(max(longest, _LEAST_NAME), _MOST_NAME),
                    width - _VERDICTS,
                    top + 21,
                )
                axes.text(0, y + (1 if detail else 5), fitted(name, left), weight=700)
                axes.text(0, y + 18, detail, size=SMALL, color=MUTED)
                axes.text(right + 8, y + (1 if interval else 5), verdict, color=ink)
                axes.text(right + 8, y + 18, interval, size=SMALL, color=MUTED)
            else:
                left, right, y = 0, width, top + 56
                axes.text(0, top + 20, fitted(name, width - text_width(detail, SMALL)), weight=700)
                axes.text(width, top + 20, detail, size=SMALL, color=MUTED, ha="right")
                axes.text(0, top + 38, f"{verdict} {interval}", size=12, color=ink)
            _track(axes, Scale(line.amounts, left + 28, right - 28), line, y)

    return {language: draw(site, partial(paint, language)) for language in LANGUAGES}


def _track(axes: "Axes", scale: Scale, line: Line, y: float) -> None:
    result, ticks = line.result, [scale.x(amount) for amount in scale.amounts]
    axes.hlines(y, scale.left, scale.right, RULE, linewidth=2, zorder=1)
    never_fails = result.status is Status.NEVER_FAILS
    if reach := result.levels[-1].amount if never_fails else result.value:
        axes.hlines(y, scale.left, scale.x(reach), _SEEN, linewidth=10, zorder=1)
    axes.vlines(ticks, y + 5, y + 9, MUTED, linewidth=1)
    scale.label(axes, y + 21)
    if result.value is not None:
        mark_threshold(axes, scale, result, y, Pen(BLUE, hollow=line.hollow), 10)
    elif result.status not in _SIGNS:
        axes.text(scale.left - 17, y + 5, "?", size=15, weight=700, color=MUTED, ha="center")
    else:
        marker, colour = _SIGNS[result.status]
        x = scale.x(reach) + 14 if reach else scale.left - 17
        axes.plot(x, y, **Pen(colour, marker).dots(9))

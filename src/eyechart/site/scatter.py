"""A scatter chart whose points carry their names."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from eyechart.site.charts import BLUE, MUTED, PAPER, Chart, Dot, draw, fitted, framed, text_width
from eyechart.site.site import Site

_SIZE = 12
Extent = tuple[float, float, float, float]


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
    spots = [tuple(axes.transData.transform((x, dot.score.value))) for x, dot in points]
    labels = [fitted(dot.name, room, _SIZE) for _, dot in points]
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
        axes.text(across, up, label, size=_SIZE, ha=side, va="center", zorder=4)
        if abs(end[1] - y) > 16:
            axes.plot(*back([(x, y), end]).T, color=MUTED, linewidth=0.6, zorder=2)


def _placed(
    spots: Sequence[tuple[float, ...]], labels: Sequence[str], frame: Sequence[float]
) -> tuple[list[Extent], bool]:
    """For each label the nearest free box, and whether any had to overlap."""
    taken: list[Extent] = []
    crowded = False
    for (x, y), label in zip(spots, labels, strict=True):
        width = text_width(label, _SIZE)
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


def _overlap(a: Extent, b: Extent) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] - 0.1 and b[1] < a[3] - 0.1

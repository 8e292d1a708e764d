"""Figures, counts and users' text, as tables and messages print them."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from eyechart.calls.budget import Range
from eyechart.stats.intervals import Estimate

ABSENT = "–"


def with_interval(score: Estimate) -> str:
    return f"{percent(score.value)} ({100 * score.low:.0f}–{100 * score.high:.0f})"


def percent(share: float | None) -> str:
    return ABSENT if share is None else f"{100 * share:.1f}"


def signed(share: float | None) -> str:
    return ABSENT if share is None else f"{100 * share:+z.1f}"


def signed_span(low: float | None, high: float | None) -> str:
    return ABSENT if low is None else f"{signed(low)} to {signed(high)}"


def p_value(p: float | None) -> str:
    return ABSENT if p is None else "<0.0001" if p < 0.0001 else f"{p:.4f}"


def money(amount: float | None) -> str:
    if amount is None:
        return "unknown"
    return figures(amount, 2 if amount >= 0.1 or amount == 0 else 4)


def cost_cells(cost: Range | None) -> list[str]:
    """An estimate and its range, which is rounded outwards."""
    if cost is None:
        return [money(None), ABSENT]
    low, high = (
        float(Context(2, rounding).create_decimal(f"{end:.12g}"))
        for end, rounding in ((cost.low, ROUND_FLOOR), (cost.high, ROUND_CEILING))
    )
    return [money(cost.likely), f"{money(low)} to {money(high)}"]


def figures(value: float, places: int) -> str:
    """With at least two significant figures, so that a small amount never reads as zero."""
    while 0 < value < 10 ** (1 - places):
        places += 1
    return f"{value:,.{places}f}"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or f'{one}s'}"


def printable(text: object) -> str:
    """One line, with no control codes."""
    return "".join(char for char in " ".join(str(text).split()) if char.isprintable())


def clipped(text: str, length: int, keep_end: bool = False) -> str:
    """`keep_end` is for replies, whose final answer comes last."""
    line = printable(text)
    if len(line) <= length:
        return line
    return f"…{line[-length:]}" if keep_end else f"{line[:length]}…"

"""Showing 16-bit, 32-bit and floating-point pixels in 8 bits, where Pillow would clip them."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

_USUAL_WHITES = (1, 255, 65535)


def in_eight_bits(values: "NDArray[Any]") -> "NDArray[Any]":
    """Levels from 0 to 255: on a usual scale if the values fill enough of one, else stretched."""
    import numpy as np

    known = np.unique(values[np.isfinite(values)]).astype(float)
    if not np.isfinite(values).all():  # Just outside the rest, so that their shapes show.
        low, high = known[[0, -1]] if known.size else (0, 0)
        margin = (high - low) / 4 or max(abs(high), 1)
        values = np.nan_to_num(
            values.astype(float), nan=low - margin, neginf=low - 2 * margin, posinf=high + margin
        )
        known = np.unique(values)
    span, half = known[-1] - known[0], len(known) // 2
    white = next((top for top in _USUAL_WHITES if known[0] >= 0 and known[-1] <= top), None)
    bulk = (known[half:] - known[:-half]).min() if half else 0  # The span of half of the values.
    if not span or (white and span >= white / 8 and bulk >= white / 32):
        shares = (known / (white or 1)).clip(0, 1)
    else:
        shares = (known - known[0]) / span
        if bulk < span / 16:  # An outlier, such as -9999 for "no data", leaves the rest one grey.
            shares = (shares + np.linspace(0, 1, len(known))) / 2
    levels: NDArray[Any] = (shares * 255).round().astype(np.uint8)
    return levels[np.searchsorted(known, values)]

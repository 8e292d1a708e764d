"""How often intervals, `--until-decided` and `gate` are wrong, and how soon a real gap shows.

    python -m benchmarks.decisions [BLINK_RESULTS]

BLINK_RESULTS is a folder with the authors' `val_answers.json`, and a MODEL.jsonl.gz of `idx` and
`prediction` for each model.
"""

import argparse
from pathlib import Path
from statistics import median

from tests.suites.simulated import (
    DESIGNS,
    SKEWED,
    blink_decisions,
    blink_marks,
    coverage,
    gate_alarms,
    stopping_alarms,
)

RUNS, ORDERS = 1000, 10
SIZES = (10, 20, 50, 200)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("blink", nargs="?", type=Path)
    folder = parser.parse_args().blink
    for design in DESIGNS:
        stops, fails = stopping_alarms(design, RUNS, 600), gate_alarms(design, RUNS, 120)
        print(f"Equal models, {design}: {stops:.1%} stopped, {fails:.1%} failed the gate.")
    for shape in SKEWED:
        held = min(coverage(shape, 4 * RUNS, size) for size in SIZES)
        print(f"Partial marks, {shape}: at least {held:.1%} of intervals held the true mean.")
    if not folder:
        return
    marks = blink_marks(folder)
    own = list(blink_decisions(marks, 0.05))
    others = [each for n in range(ORDERS) for each in blink_decisions(marks, 0.05, f"{n} ")]
    for name, found in (("A suite's order", own), (f"{ORDERS} other orders", others)):
        for low, high in ((0.1, 1), (0.05, 0.1)):
            shares, leads = zip(*(each[1:] for each in found if low <= each[0] < high), strict=True)
            print(
                f"{name}, {100 * low:.0f} to {100 * high:.0f} points apart: a median of "
                f"{median(shares):.1%} asked. Of {len(leads)}, {leads.count(0)} were undecided, "
                f"and {leads.count(-1)} decided wrongly."
            )


if __name__ == "__main__":
    main()

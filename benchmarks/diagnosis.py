"""How often a diagnosis is wrong, and how many wrong keys `suspects` finds.

python -m benchmarks.diagnosis [BLINK_FOLDER]
"""

import sys
from pathlib import Path
from random import Random
from statistics import fmean, stdev

from tests.diagnosis import simulated
from tests.diagnosis.blink_keys import planted_among_first, read_blink
from tests.diagnosis.simulated import WITHOUT_A_CAUSE, false_claims, right_labels

RUNS, SEEDS = 300, 100
OPTIONS = (4, 2, 0)


def main() -> None:
    if len(sys.argv) > 1:
        keys, letters = read_blink(Path(sys.argv[1]))
        for count in (len(letters), 9, 5):
            shares = []
            for seed in range(SEEDS):
                some = dict(Random(seed).sample(sorted(letters.items()), count))
                shares.append(planted_among_first(keys, some, seed))
            print(f"{count} models: {fmean(shares):.1%} ± {stdev(shares) / SEEDS**0.5:.1%}")
        return
    print("With four options, two, and none:")
    for name, model in WITHOUT_A_CAUSE.items():
        print(name, *(f"{false_claims(model, RUNS, options=n):.1%}" for n in OPTIONS), sep="\t")
    for guesses in (False, True):
        shares = (f"{right_labels(guesses, 20, n):.1%}" for n in OPTIONS)
        print(f"right labels{', among guesses' * guesses}", *shares, sep="\t")
    print("With partial marks:")
    for name, model in simulated.MARKS_WITHOUT_A_CAUSE.items():
        print(name, f"{simulated.false_claims_on_marks(model, RUNS):.1%}", sep="\t")
    print(f"intervals that hold the share\t{simulated.coverage_on_marks(RUNS):.1%}")


if __name__ == "__main__":
    main()

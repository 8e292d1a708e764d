"""How often calibration finds a noisy model's convention, or is fooled by one that can't point.

python -m benchmarks.calibration [TRIALS]
"""

import sys
from collections import Counter

from tests.pointing.pointers import TRUTHS, is_fooled, is_found

if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 1200
    for noise in (0.005, 0.01, 0.02):
        lost = Counter(TRUTHS[n % len(TRUTHS)] for n in range(trials) if not is_found(n, noise))
        print(f"Noise of {noise:.1%}: found in {trials - lost.total()} of {trials}. {dict(lost)}")
    print(f"Random pointers given a convention: {sum(map(is_fooled, range(trials)))} of {trials}.")

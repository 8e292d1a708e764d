"""Simulated observers, whose thresholds are known. They are no model."""

import math
from dataclasses import dataclass

from eyechart.generated.thresholds import Level, threshold


@dataclass
class Observer:
    midpoint: float
    """In the family's unit."""
    spread: float = 0.3
    lapse: float = 0.03

    def share_right(self, family, amount):
        beyond = (family.ease(amount) - family.ease(self.midpoint)) / self.spread
        chance = 1 / family.options(amount)
        return chance + (1 - chance) * (1 - self.lapse) * (1 + math.erf(beyond / 2.4)) / 2


def any_observer(rng, family):
    """Its curve is a normal one, and not the logistic that is fitted."""
    ease = rng.uniform(family.ease(family.amounts[-1]), family.ease(family.amounts[0]))
    spread = math.exp(rng.uniform(math.log(0.08), math.log(0.8)))
    return Observer(family.amount_at(ease), spread, rng.uniform(0, 0.1))


def measured(rng, family, share_right, per_level=12):
    levels = [
        Level(
            amount,
            1 / family.options(amount),
            per_level,
            sum(rng.random() < share_right(family, amount) for _ in range(per_level)),
        )
        for amount in family.amounts
    ]
    return threshold(family, levels)


def guessing(family, amount):
    return 1 / family.options(amount)


def covers(result, amount):
    return (result.low or 0) <= amount <= (result.high or math.inf)

"""Which convention explains where a model pointed, at targets whose places are known.

Each convention is scored by the likelihood of the replies, of which some are near their target and
the rest anywhere, less a cost that favours the usual conventions over a limit fitted to the noise.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

from eyechart.rules.boxes import Box, Size, judge
from eyechart.rules.coordinates import PIXELS, Convention, Pointed, extent_of
from eyechart.rules.points import Location

_NOISES = (0.0006, 0.002, 0.005, 0.012, 0.03)
"""Standard deviations, as shares of the picture."""
_STRAY = 0.3
_AGREES_WITHIN, _LEAST_CHANCE = 0.08, 0.02
_FALSE_ALARM = 5e-7
"""For one convention. About two thousand are tried."""
_DECISIVE = 9
_SAME_WITHIN, _BIAS = 0.004, 0.035
_SIDES = [448, 512, 640, 672, 768, 800, 896, 1000, 1024, 1120, 1280, 1344, 1500, 1536, 1568, 1600]
_SIDES += [1920, 2000, 2048, 2560, 3072, 4096]
_PATCHES = (256, 512, 640, 768, 1024, 1280, 1536, 2048, 2560, 4096, 5120, 8192)
_AREAS = (1_000_000, 1 << 20, 1920 * 1080, 2_000_000, 1 << 21, 4_000_000, 1 << 22)
_KNOWN = {"pixels": 0, "fraction": 0, "percent": 0, "thousandths": 0, "qwen": 2, "scale:1024": 2}
_KNOWN |= {"claude": 2, "claude:2576": 2, "openai": 3}
_USUAL = [f"{kind}:{side}" for kind, side in product(("side", "short"), _SIDES)]
_USUAL += [f"qwen:{n * patch**2}:{patch}" for n, patch in product(_PATCHES, (28, 32))]
_USUAL += [f"{kind}:{area}" for kind, area in product(("area", "qwen"), _AREAS)]
_COSTS = {Convention.named(n): cost for n, cost in (dict.fromkeys(_USUAL, 6) | _KNOWN).items()}
_FREE_LIMIT, _Y_FIRST = 9, 1.5
_CALIBRATION_SIZE, _MOST_READ = 24, 300


class Sighting(NamedTuple):
    said: Location | None
    sent: Size
    target: tuple[float, float]
    """Its centre, in shares of the picture."""


class Fit(NamedTuple):
    convention: Convention
    agreeing: int
    is_clear: bool
    """Whether more replies agree with it than would by chance."""
    is_settled: bool
    """Whether more replies could hardly change it."""


class _Scores:
    def __init__(self, sightings: Sequence[Sighting]) -> None:
        import numpy

        self.np: Any = numpy
        self.sizes = list(dict.fromkeys(each.sent for each in sightings))
        self.size_of = [self.sizes.index(each.sent) for each in sightings]
        self.targets = numpy.array([each.target for each in sightings])
        said = [(Box.around(s.said.numbers).centre, s.said.is_named) for s in sightings if s.said]
        turned = [point if is_named else point[::-1] for point, is_named in said]
        self.said = numpy.array([[point for point, _ in said], turned])
        """By whether y comes first."""
        # Among many real replies, a model's habits would pass for a limit.
        self._weight = max(len(sightings) / _CALIBRATION_SIZE, 1)
        self.known: dict[Convention, float] = {}

    def extents(self, convention: Convention) -> Any:
        return self.np.array([extent_of(*convention[:2], size) for size in self.sizes], float)

    def points(self, convention: Convention) -> Any:
        return self.said[int(convention.is_yx)] / self.extents(convention)[self.size_of]

    def best(self, conventions: Iterable[Convention]) -> Convention:
        """Of equals, the middle one: a limit that is rounded to patches is known only roughly."""
        np, tried = self.np, list(dict.fromkeys(conventions))
        if new := [each for each in tried if each not in self.known]:
            errors = ((np.array(list(map(self.points, new))) - self.targets) ** 2).sum(2)
            spread = 2 * np.array(_NOISES)[:, None, None] ** 2
            near = np.exp(-np.minimum(errors / spread, 50)) / (math.pi * spread)
            likelihoods = np.log(_STRAY + (1 - _STRAY) * near).sum(2).max(0)
            costs = np.array(list(map(_cost, new))) * self._weight
            self.known |= zip(new, likelihoods - costs, strict=True)
        top = max(self.known[each] for each in tried)
        equals = [each for each in tried if self.known[each] > top - 1e-9]
        return equals[(len(equals) - 1) // 2 * (len({each.kind for each in equals}) == 1)]

    def differ(self, one: Convention, other: Convention, by: float) -> bool:
        return bool(abs(self.extents(one) / self.extents(other) - 1).max() > by)


def _cost(convention: Convention) -> float:
    free = _FREE_LIMIT * (1.5 if convention.kind != "qwen" and convention.limits[1:] else 1)
    return _COSTS.get(convention._replace(is_yx=False), free) + _Y_FIRST * convention.is_yx


def fit(sightings: Sequence[Sighting], among: Sequence[Convention] = ()) -> Fit | None:
    """The best of all conventions, or of those `among`. None if no reply could be read."""
    if not (read := [each for each in sightings if each.said]):
        return None
    scores = _Scores(read := read[:: math.ceil(len(read) / _MOST_READ)])
    both = [each._replace(is_yx=yx) for each in among or _COSTS for yx in (False, True)]
    fitted = [] if among else [each for yx in (False, True) for each in _with_limits(scores, yx)]
    # A scale just off a usual one is more likely the model's own error, which is not ours to mend.
    usual = [each for each, cost in _COSTS.items() if cost <= 2]
    rivals = both + [
        each
        for each in fitted
        if each.kind not in ("scale", "long") or all(scores.differ(each, u, _BIAS) for u in usual)
    ]
    best = scores.best(rivals)
    points, np = scores.points(best), scores.np
    agree = np.linalg.norm(points[:, None] - scores.targets, axis=2) < _AGREES_WITHIN
    # A reply that is near other questions' targets as often as its own shows nothing.
    agreeing, count = int(agree.trace()), len(read)
    chance = max((agree.sum() - agreeing) / max(count**2 - count, 1), _LEAST_CHANCE)
    tail = (math.comb(count, n) * chance**n * (1 - chance) ** (count - n) for n in range(count + 1))
    is_clear = bool(sum(list(tail)[agreeing:]) < _FALSE_ALARM)
    close = (each for each in rivals if scores.known[each] > scores.known[best] - _DECISIVE)
    is_open = any(abs(scores.points(each) - points).max() > _SAME_WITHIN for each in close)
    is_known = best._replace(is_yx=False) in usual
    return Fit(best, agreeing, is_clear, is_clear and is_known and not is_open)


def _with_limits(scores: _Scores, is_yx: bool) -> Iterator[Convention]:
    """The best of each kind. The limits that single replies imply are tried, and then refined."""
    np, step = scores.np, math.ceil(len(scores.targets) / _CALIBRATION_SIZE)
    said, targets = scores.said[int(is_yx)][::step], scores.targets[::step]
    sizes = np.array(scores.sizes, float)[scores.size_of][::step]
    factors = np.linalg.norm(said, axis=1) / (np.linalg.norm(targets * sizes, axis=1) + 1e-9)
    shown = sizes * factors[:, None]
    implied = {"side": shown.max(1), "short": shown.min(1), "area": shown.prod(1)}
    implied |= {"across": shown[:, 0], "down": shown[:, 1]}
    implied["scale"] = np.linalg.norm(said, axis=1) / (np.linalg.norm(targets, axis=1) + 1e-9)

    def refined(start: Convention, n: int, values: Any) -> Convention:
        def at(limits: Iterable[float]) -> Iterator[Convention]:
            for limit in (round(min(max(each, 16), 1e12)) for each in limits):
                yield start._replace(limits=(*start.limits[:n], limit, *start.limits[n + 1 :]))

        best, is_area = scores.best(at(values)), start.kind in ("area", "qwen") and not n
        for reach in (0.04, 0.004):
            steps = np.linspace(-reach, reach, 41 if start.kind == "qwen" else 21) * (1 + is_area)
            best = scores.best(at(best.limits[n] * (1 + steps)))
        return best

    for kind in ("side", "short", "long", "scale"):
        yield refined(Convention(kind, (0,), is_yx), 0, implied.get(kind, implied["side"]))
    for patch in (28, 32):
        yield refined(Convention("qwen", (0, patch), is_yx), 0, implied["area"] * 1.03)
    yield (area := refined(Convention("area", (0,), is_yx), 0, implied["area"]))
    across = refined(Convention("fit", (0, 10**9), is_yx), 0, implied["across"])
    for start, first, second in ((area, "area", "side"), (across, "across", "down")):
        yield refined(refined(start, 1, implied[second]), 0, implied[first])


def fit_replies(replies: Sequence[tuple[Pointed, Sequence[Box]]]) -> Fit | None:
    """From replies to real questions, with their targets. Unknown pictures allow only pixels."""
    sightings, side = [], 1 + round(max((max(boxes[0]) for _, boxes in replies), default=0))
    for pointed, targets in replies:
        width, height = size = pointed.size or (side, side)
        x, y = targets[0].centre
        sightings.append(Sighting(pointed.said, pointed.sent or size, (x / width, y / height)))
    return fit(sightings, [PIXELS] * any(pointed.size is None for pointed, _ in replies))


def better_convention(replies: Sequence[tuple[Pointed, Sequence[Box]]]) -> tuple[str, int] | None:
    """One under which far more of these replies are right, and how many then are."""
    misses = sum(bool(each.said) and each.verdict != "hit" for each, _ in replies)
    least = max(4, 0.03 * len(replies))
    if misses < least or not ((found := fit_replies(replies)) and found.is_clear):
        return None
    gained = lost = right = 0
    for pointed, targets in replies:
        place = pointed.place(found.convention)
        is_hit = bool(place and judge(pointed.rule, place, targets) == "hit")
        right += is_hit
        gained += is_hit and pointed.verdict != "hit"
        lost += not is_hit and pointed.verdict == "hit"
    return (str(found.convention), right) if gained - lost >= least and gained >= 4 * lost else None

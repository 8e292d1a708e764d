"""The chart's families. Changing one raises `VERSION`; changing its quantity needs a new name."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import permutations
from random import Random

from eyechart.generated import scenes
from eyechart.generated.canvas import SHAPES
from eyechart.generated.family import Family
from eyechart.generated.perception import CORNERS, PRIMARIES, fixed

VERSION = 1
# The ten letters of an optician's Sloan chart.
_STRINGS = ["".join(letters) for letters in permutations("CDHKNORSVZ", 3)]
_MOST_BALANCED = 4


@dataclass(frozen=True)
class ChartFamily(Family):
    """A family whose levels are amounts on one scale, such as a letter's height in pixels."""

    unit: str
    claim: str
    """What a threshold says of a model: "reads {} px letters"."""
    offered: int | None = None
    """How many of the answers a question offers, if not all."""
    file_size: int = 16_384
    """Its pictures are padded to this many bytes."""

    def options(self, amount: float) -> int:
        """A guess is right one time in this many."""
        return self.offered or len(self.answers(amount))

    def offers(self, amount: float, question: str, answer: str) -> bool:
        """Whether it is among the answers that chance is reckoned on. Any letters will do."""
        answers = self.answers(amount)
        listed = answer in answers and (not self.offered or answer in question)
        return listed or len(answers) > _MOST_BALANCED

    def answer_list(self, rng: Random, amount: float, least: int) -> Sequence[str]:
        """At least `least` answers, each as often as any other. A longer list starts the same."""
        answers = self.answers(amount)
        listed: list[str] = []
        while len(listed) < least:
            listed += rng.sample(answers, len(answers))
        # Of hundreds of answers, it is enough that none is repeated.
        return listed if len(answers) <= _MOST_BALANCED else listed[:least]

    def ease(self, amount: float) -> float:
        return self._direction * math.log(amount)

    def amount_at(self, ease: float) -> float:
        return math.exp(self._direction * ease)

    def shown(self, amount: float, rounded: Callable[[float], int] = round) -> str:
        """Two digits; and things are counted whole."""
        places = 0 if self._direction < 0 else max(1 - math.floor(math.log10(amount)), 0)
        return f"{rounded(amount * 10**places) / 10**places:g}"

    @property
    def _direction(self) -> int:
        return 1 if self.amounts[0] > self.amounts[-1] else -1


_LADDERS = (
    ChartFamily(
        "relation",
        "visual_relation_error",
        "sideways offset",
        (240, 96, 40, 16, 6, 2, 1),
        fixed("left", "right"),
        scenes.relation,
        "px",
        "tells left from right at {} px",
    ),
    ChartFamily(
        "count",
        "visual_counting_error",
        "circles to count",
        (2, 4, 7, 12, 20, 40, 150, 750),
        scenes.counts_near,
        scenes.count,
        "circles",
        "counts up to {}",
        file_size=131_072,
    ),
    ChartFamily(
        "colour",
        "visual_attribute_error",
        "colour distance from grey",
        (50, 25, 12, 6, 3, 1.5, 0.8),
        fixed(*scenes.HUES),
        scenes.colour,
        "ΔE",
        "names a tint {} ΔE from grey",
    ),
    ChartFamily(
        "occlusion",
        "depth_3d_perception_error",
        "overlap",
        (80, 40, 20, 10, 4, 1),
        fixed(*PRIMARIES),
        scenes.occlusion,
        "px",
        "sees what is in front at {} px of overlap",
        offered=2,
    ),
    ChartFamily(
        "quadrant",
        "visual_localization_error",
        "distance from the centre lines",
        (170, 80, 40, 18, 8, 3, 1),
        fixed(*CORNERS),
        scenes.quadrant,
        "px",
        "places an object {} px off centre",
    ),
    ChartFamily(
        "bars",
        "visual_comparison_error",
        "difference in length",
        (200, 64, 24, 10, 4, 1.5, 0.5),
        fixed(*PRIMARIES),
        scenes.bars,
        "%",
        "tells lengths {}% apart",
        offered=2,
    ),
    ChartFamily(
        "shape",
        "fine_grained_recognition_error",
        "size",
        (128, 48, 24, 14, 8, 5, 3),
        fixed(*SHAPES),
        scenes.shape,
        "px",
        "names {} px shapes",
    ),
    ChartFamily(
        "key",
        "context_integration_error",
        "entries in the key",
        (2, 4, 12, 32, 128, 512),
        scenes.key_numbers,
        scenes.key,
        "entries",
        "uses a key of {} entries",
        file_size=65_536,
    ),
    ChartFamily(
        "letters",
        "ocr_error",
        "letter height",
        (64, 28, 16, 11, 8, 6, 4),
        fixed(*_STRINGS),
        scenes.letters,
        "px",
        "reads {} px letters",
    ),
    ChartFamily(
        "presence",
        "hallucination",
        "objects in the picture",
        (1, 3, 8, 24, 72, 220, 750),
        fixed("yes", "no"),
        scenes.presence,
        "objects",
        "knows what is there among {} objects",
        file_size=131_072,
    ),
    ChartFamily(
        "search",
        "visual_search",
        "star height in a 2048×1536 scene",
        (512, 256, 128, 64, 30, 14, 6),
        fixed(*PRIMARIES),
        scenes.search,
        "px",
        "finds a {} px star",
        file_size=131_072,
    ),
)
CHART_FAMILIES = {family.name: family for family in _LADDERS}

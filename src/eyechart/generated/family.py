"""A family of generated questions: one kind of picture, at several levels of one quantity."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from random import Random

from eyechart.generated.canvas import Canvas, Mark


@dataclass(frozen=True)
class Scene:
    question: str
    canvases: tuple[Canvas, ...]
    targets: tuple[Mark, ...] = ()
    """What there is to find in the first."""


@dataclass(frozen=True)
class Family:
    name: str
    category: str
    quantity: str
    """What difficulty changes, with its unit."""
    amounts: tuple[float, ...]
    """The quantity at each difficulty, easiest first."""
    answers: Callable[[float], Sequence[str]]
    """Every answer that an amount can have."""
    scene: Callable[[Random, float, str], Scene]
    """A scene with the given amount and answer."""

    def generate(self, seed: int, difficulty: int) -> Iterator[tuple[Scene, str]]:
        """Scenes with their answers, without end. Each answer comes once before any comes again."""
        rng = Random(f"{self.name}/{seed}/{difficulty}")
        amount = self.amounts[difficulty - 1]
        answers = self.answers(amount)
        while True:
            for answer in rng.sample(answers, len(answers)):
                yield self.scene(rng, amount, answer), answer

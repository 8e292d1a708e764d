"""What a report says of a run that points: its coordinates, and how it missed."""

import os
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from eyechart.phrases import Phrase, say
from eyechart.results.answers import Answer
from eyechart.rules.boxes import TARGET_SIZE, Box
from eyechart.rules.calibration import better_convention
from eyechart.rules.coordinates import Calibration, Convention


def in_words(coordinates: str) -> Phrase:
    convention = Convention.named(coordinates)
    kind = convention.kind if convention.kind in ("scale", "pixels") else "resized"
    scale = say(f"coordinates.{kind}", top=convention.limits[:1] and convention.limits[0])
    return say("coordinates", name=coordinates, scale=scale, axis="xy"[convention.is_yx])


@dataclass
class PointingFigures:
    answers: Sequence[Answer]

    @cached_property
    def calibrations(self) -> list[Calibration]:
        """The commonest first. Jobs that shared a run each have their own."""
        counts = Counter(each.pointed.calibration for each in self.answers if each.pointed)
        return list({each[:2]: each for each, _ in counts.most_common()}.values())

    @property
    def has_sizes(self) -> bool:
        return any(TARGET_SIZE in each.details for each in self.answers)

    @cached_property
    def misses(self) -> dict[str, int]:
        verdicts = Counter(each.pointed.verdict for each in self.answers if each.pointed)
        return {"near": verdicts["near"], "far": verdicts["far"]}

    @cached_property
    def better(self) -> tuple[str, int] | None:
        marked = (each for each in self.answers if each.pointed and not each.is_missing)
        replies = [(a.pointed, list(map(Box.of, a.key.split(" | ")))) for a in marked if a.pointed]
        return better_convention(replies)

    @property
    def coordinates(self) -> Iterator[Phrase]:
        for each in (each for each in self.calibrations if each.source != "asked"):
            words = in_words(each.coordinates)
            yield say(f"coordinates.{each.source}", words=words, n=each.agreeing, of=each.tried)

    @property
    def notes(self) -> list[Phrase]:
        return [*self.coordinates, *[say("misses", **self.misses)] * any(self.misses.values())]

    @property
    def doubts(self) -> dict[str, Phrase | None]:
        """For `cautions_on`."""
        asked = (each for each in self.calibrations if each.source == "asked" and each.tried)
        uncalibrated = next((in_words(each.coordinates) for each in asked), None)
        advice = self._advice(*self.better) if self.better else None
        return {"uncalibrated": uncalibrated, "coordinates": advice}

    def _advice(self, name: str, right: int) -> Phrase:
        here = os.getcwd() + os.sep
        logs = dict.fromkeys(each.log.removeprefix(here) for each in self.answers)
        flags = ["--scorer", "point_match", "-S", f"coordinates={name}", "--action", "overwrite"]
        commands = (shlex.join(["inspect", "score", log, *flags, "--overwrite"]) for log in logs)
        now, command = sum(each.score == 1 for each in self.answers), " ; ".join(commands)
        return say("better_coordinates", words=in_words(name), n=right, now=now, command=command)

    def as_json(self) -> dict[str, Any]:
        """Programs read these keys: add, but never rename."""
        if not self.calibrations:
            return {}
        return {
            "coordinates": self.calibrations[0].coordinates,
            "coordinates_from": self.calibrations[0].source,
            "better_coordinates": self.better and self.better[0],
            **{f"{kind}_misses": count for kind, count in self.misses.items()},
        }

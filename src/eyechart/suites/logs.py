from collections.abc import Sequence  # FORWARD
from dataclasses import dataclass

from eyechart.results.report import Report, read_report


@dataclass(frozen=True)
class Logs:
    locations: list[str]

    @classmethod
    def at(cls, given: Sequence[str]) -> "Logs":
        return cls(list(given))

    def report(self) -> Report:
        return read_report(self.locations)

"""A board's runs as pages name and mark them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from eyechart.results.boards import Board
from eyechart.results.runs import Run
from eyechart.site.formats import said
from eyechart.site.language import Phrase, Text, say
from eyechart.site.privacy import file_name, public
from eyechart.store.sources import Source


@dataclass
class Row:
    run: Run
    name: str
    short_name: str
    page: str = ""
    blind: "Row | None" = None
    diagnosis: str | None = None
    """The name of that page, if it has one."""

    @property
    def marks(self) -> list[Phrase]:
        states = {"partial": self.run.is_partial, "incomplete": self.run.is_incomplete}
        return [say(state) for state, holds in states.items() if holds]

    @property
    def cautions(self) -> list[Text]:
        return list(map(said, self.run.cautions))

    @property
    def label(self) -> str:
        """For charts, which have no room for the marks."""
        return self.short_name + " †" * bool(self.marks)

    @property
    def command(self) -> str:
        """What completes it, in the folder of its logs."""
        return " ; ".join(self.run.finishing.commands(_without_folder))

    @property
    def advice(self) -> Phrase:
        """What comes before `command`."""
        return say(f"acc.finish.{self.run.finishing.kind}")

    @property
    def blind_peer(self) -> Run | None:
        """The blind run, if it can share a line of a chart: whole, and on the same questions."""
        twin = self.blind.run if self.blind else None
        same = twin and twin.questions.keys() == self.run.questions.keys()
        return twin if twin and same and not twin.is_incomplete else None


@dataclass(frozen=True)
class Published:
    """A board whose pages are in the site."""

    board: Board
    page: str
    title: Text
    rows: list[Row]
    browser: str | None
    """The page of its questions."""


def _without_folder(word: str) -> str:
    return file_name(word) if re.search(r"\.(eval|json)$", word) else public(word)


def titled(boards: Sequence[Board]) -> list[tuple[Board, str]]:
    """Each with a title that no other has."""
    return list(zip(boards, numbered([public(board.title) for board in boards]), strict=True))


def sources_of(board: Board) -> list[Source]:
    return list({s.location: s for run in board.runs + board.failed for s in run.sources}.values())


def rows_of(board: Board) -> list[Row]:
    """Best first, and the unranked last."""
    rows = named(sorted(board.runs, key=lambda run: run.rank is None))
    for row in rows:
        twin = board.blind_twin(row.run)
        row.blind = next((other for other in rows if other.run is twin), None)
    return rows


def named(runs: list[Run]) -> list[Row]:
    names = numbered([public(run.name) for run in runs])
    bare = {run.model: file_name(run.model) for run in runs}
    rows = []
    for run, name in zip(runs, names, strict=True):
        # The provider is left out, unless two of them serve a model of that name.
        is_clear = list(bare.values()).count(bare[run.model]) == 1
        short = (
            name.replace(public(run.model), bare[run.model], 1)
            if is_clear and not run.label
            else name
        )
        rows.append(Row(run, name, short))
    return rows


def numbered(names: list[str]) -> list[str]:
    """With a number after each name that is not unique."""
    return [
        f"{name} #{names[: n + 1].count(name)}" if names.count(name) > 1 else name
        for n, name in enumerate(names)
    ]

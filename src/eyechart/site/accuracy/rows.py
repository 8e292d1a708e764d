"""A board's runs as pages name and mark them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eyechart.results.boards import Board
from eyechart.results.columns import Column, is_control, ranked_runs
from eyechart.results.doubts import Doubt
from eyechart.results.leads import Clusters, tiers
from eyechart.results.runs import Run
from eyechart.site.formats import said
from eyechart.site.language import Phrase, Text, joined, say
from eyechart.site.privacy import file_name, path_from_here, public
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
    tier: int | None = None
    """None if it is not ranked."""

    @property
    def is_control(self) -> bool:
        return is_control(self.run.options)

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
        """What completes it."""
        return " ; ".join(self.run.next_steps.commands(_shown))

    @property
    def where(self) -> Phrase:
        """In which folder `command` works."""
        suite = self.run.next_steps.suite
        files = [suite] if suite else [source.location for source in self.run.sources]
        if all(Path(path_from_here(file)).is_file() for file in files):
            return say("acc.where.here")
        return say("acc.where.suite" if suite else "acc.where.logs")

    @property
    def advice(self) -> Phrase:
        """What comes before `command`."""
        finishing = self.run.next_steps
        advice = say(f"acc.finish.{finishing.kind}", where=self.where)
        if finishing.remedies and self.command:
            return say("acc.finish.remedy", remedy=" ".join(finishing.remedies), advice=advice)
        return advice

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


def _shown(word: str) -> str:
    return path_from_here(word) if re.search(r"(?i)\.(eval|json|ya?ml)$", word) else public(word)


def doubt_on(board: Board, rows: Sequence[Row]) -> Text | None:
    runs = {row.short_name: row.run for row in rows if not row.is_control}
    doubt = Column(board, {}, runs).doubt
    return joined([say("acc.doubt"), doubt_said(doubt)]) if doubt else None


def doubt_said(doubt: Doubt) -> Text:
    said: list[Text] = [
        say(f"acc.doubt.{kind}", name=public(each.name), n=count)
        for each in doubt.replies
        for kind, count in (("unread", each.unread), ("cut_off", each.cut_off))
        if count
    ]
    said += [say("acc.doubt.no_judge")] * doubt.has_cut_off
    if doubt.commands:
        way = say(f"acc.doubt.way.{doubt.way}")
        said.append(say("acc.doubt.settle", way=way, command=doubt.command(_shown)))
    return joined(said)


def titled(boards: Sequence[Board]) -> list[tuple[Board, str]]:
    """Each with a title that no other has."""
    return list(zip(boards, numbered([public(board.title) for board in boards]), strict=True))


def sources_of(board: Board) -> list[Source]:
    return list({s.location: s for run in board.runs + board.failed for s in run.sources}.values())


def rows_of(board: Board) -> list[Row]:
    """Best first; then the unranked, and then the controls."""
    ranked = ranked_runs([run for run in board.runs if not is_control(run.options)])
    found = dict(zip(map(id, ranked), tiers(list(map(Clusters.of, ranked))), strict=True))

    def place(run: Run) -> tuple[bool, int, bool]:
        return is_control(run.options), found.get(id(run), len(found) + 1), run.rank is None

    rows = named(sorted(board.runs, key=place))
    for row in rows:
        row.tier = found.get(id(row.run))
        twin = board.blind_twin(row.run)
        row.blind = next((other for other in rows if other.run is twin), None)
    return rows


def named(runs: list[Run]) -> list[Row]:
    names = numbered([public(run.name) for run in runs])
    shorts = short_names(names, [run.model for run in runs])
    return [
        Row(run, n, n if run.label else s) for run, n, s in zip(runs, names, shorts, strict=True)
    ]


def short_names(names: Sequence[str], models: Sequence[str]) -> list[str]:
    """The provider is left out, unless two of them serve a model of that name."""
    bare = {model: file_name(model) for model in models}
    clear = {model for model in bare if list(bare.values()).count(bare[model]) == 1}
    shorts = [
        name.replace(public(model), bare[model], 1) if model in clear else name
        for name, model in zip(names, models, strict=True)
    ]
    return [s if shorts.count(s) == 1 else name for s, name in zip(shorts, names, strict=True)]


def numbered(names: list[str]) -> list[str]:
    """With a number after each name that is not unique."""
    return [
        f"{name} #{names[: n + 1].count(name)}" if names.count(name) > 1 else name
        for n, name in enumerate(names)
    ]

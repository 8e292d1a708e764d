"""A board's runs as pages name and rank them, and what pages say about them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from eyechart.phrases import PageText, say
from eyechart.results.boards import Board
from eyechart.results.columns import Column, Result, is_control
from eyechart.results.doubts import Doubt
from eyechart.results.names import public, short_names
from eyechart.results.runs import Run
from eyechart.site import language
from eyechart.site.language import joined, listed, numbered, percent


@dataclass
class RunRow:
    run: Run
    name: str
    short_name: str
    page: str = ""
    blind: "RunRow | None" = None
    diagnosis_page: str = ""
    tier: int | None = None

    @property
    def is_control(self) -> bool:
        return is_control(self.run.options)

    @property
    def badges(self) -> list[PageText]:
        states = {"partial": self.run.is_partial, "incomplete": self.run.is_incomplete}
        return [say(state) for state, holds in states.items() if holds]

    @cached_property
    def missing(self) -> Counter[str]:
        """Answers, by category."""
        return Counter(n for a in self.run.answers if a.is_missing for n in a.category_names)

    @property
    def cautions(self) -> list[PageText]:
        return list(map(language.caution_text, self.run.cautions))

    @property
    def label(self) -> str:
        """For charts, which have no room for the badges."""
        return self.short_name + " †" * bool(self.badges)

    @property
    def command(self) -> str:
        """What completes it."""
        return " ; ".join(self.run.next_steps.commands(language.public_word))

    @property
    def advice(self) -> PageText:
        """What comes before `command`, such as the folder in which it works."""
        steps = self.run.next_steps
        files = [steps.suite] if steps.suite else [source.location for source in self.run.sources]
        is_here = all(Path(language.path_from_here(file)).is_file() for file in files)
        where = "here" if is_here else "suite" if steps.suite else "logs"
        advice = say(f"acc.finish.{steps.kind}", where=say(f"acc.where.{where}"))
        if steps.remedies and self.command:
            return say("acc.finish.remedy", remedy=" ".join(steps.remedies), advice=advice)
        return advice

    @property
    def blind_peer(self) -> Run | None:
        """The blind run, if it can share a line of a chart: whole, and on the same questions."""
        twin = self.blind.run if self.blind else None
        same = twin and twin.questions.keys() == self.run.questions.keys()
        return twin if twin and same and not twin.is_incomplete else None


def ranking_of(board: Board) -> Column:
    """Its runs but the controls, by their short names, ranked as a scorecard ranks a column."""
    runs = {row.short_name: row.run for row in named(board.runs) if not row.is_control}
    return Column(board, {}, runs)


def rows_of(board: Board, ranking: Column | None = None) -> list[RunRow]:
    """Best first; then the unranked, and then the controls."""
    rows, results = named(board.runs), (ranking or ranking_of(board)).entries
    for row in rows:
        row.tier = None if row.is_control else results[row.short_name].tier
        twin = board.blind_twin(row.run)
        row.blind = next((other for other in rows if other.run is twin), None)
    return sorted(rows, key=lambda r: (r.is_control, not r.tier, r.tier, r.run.rank is None))


def named(runs: Sequence[Run]) -> list[RunRow]:
    names = numbered([public(run.name) for run in runs])
    shorts = short_names(names, [run.model for run in runs])
    return [
        RunRow(run, name, name if run.label or short in names else short)
        for run, name, short in zip(runs, names, shorts, strict=True)
    ]


def who_leads(results: Mapping[str, Result]) -> PageText:
    """In a sentence, which says whether the lead is real."""
    scores = {name: result.score.value for name, result in results.items() if result.score}
    if not (ranked := [name for name in scores if results[name].tier]):
        return say("lead.nobody")
    first, *others = sorted(ranked, key=lambda name: (results[name].tier, -scores[name]))
    values = {"name": first, "score": percent(scores[first])}
    if level := [name for name in others if results[name].tier == 1]:
        sentence = say("lead.unclear", others=listed(level), **values)
    elif others:
        sentence = say("lead.real", next=others[0], next_score=percent(scores[others[0]]), **values)
    else:
        sentence = say("lead.alone", **values)
    higher = [name for name, score in scores.items() if score > scores[first]]
    return joined([sentence, say("lead.unranked", names=listed(higher))]) if higher else sentence


def doubt_text(opening: PageText, doubt: Doubt) -> PageText:
    sentences: list[PageText] = [
        say(f"acc.doubt.{kind}", name=public(each.name), n=count)
        for each in doubt.replies
        for kind, count in (("unread", each.unread), ("cut_off", each.cut_off))
        if count
    ]
    return joined([opening, *sentences, *doubt.advice(language.public_word)])

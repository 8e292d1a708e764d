"""A run's score, its other figures and its breakdowns, from its answers."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from eyechart.files.rows import SET_ASIDE, loose
from eyechart.generated.thresholds import LevelAnswer, Threshold, thresholds
from eyechart.results.answers import Answer
from eyechart.stats import weighted
from eyechart.stats.intervals import Estimate, wilson
from eyechart.stats.paired import ALPHA, holm
from eyechart.store.marks import PLAIN, SCORE, Counted, Outcome, Scored, count, figure_names

if TYPE_CHECKING:
    from eyechart.results.runs import Run


def _scored(answers: Iterable[Answer]) -> Iterable[Scored]:
    return (Scored(a.id, a.epoch, a.score, a.weightings, a.cluster) for a in answers)


def count_answers(answers: Iterable[Answer], figure: str | None = SCORE) -> Counted:
    return count(_scored(answers), figure)


def mean_mark(answers: Sequence[Answer]) -> Estimate:
    is_simple = len({each.id for each in answers if each.cluster is None}) == len(answers)
    if is_simple and not any(each.outcome is Outcome.PARTIAL for each in answers):
        # The same as below, without building a unit for each question.
        return wilson(sum(each.score for each in answers), len(answers))
    return weighted.estimate(count_answers(answers, None).units)


def accuracy_of(answers: Sequence[Answer]) -> Estimate:
    """The share that is wholly right."""
    return mean_mark([a._replace(outcome=Outcome.WRONG) if a.partial_mark else a for a in answers])


def breakdown(named: Iterable[tuple[str, Answer]], first: Iterable[str]) -> dict[str, Estimate]:
    """The mean mark under each name. Those that are not `first` follow alphabetically."""
    groups = defaultdict(list)
    for name, answer in named:
        groups[name].append(answer)
    order = dict.fromkeys([*first, *sorted(groups)])
    return {name: mean_mark(groups[name]) for name in order if name in groups}


def cells_in(answer: Answer, column: str) -> list[str]:
    """What one of the data's columns has for this question."""
    cells = {loose(n.removeprefix(SET_ASIDE.format(""))): v for n, v in answer.details.items()}
    cells |= {"category": list(answer.category_names)}
    cell = cells.get(loose(column.removeprefix(SET_ASIDE.format(""))))
    return [str(each) for each in (cell if isinstance(cell, list) else [cell]) if each is not None]


def one_spelling(names: Iterable[str]) -> Callable[[Iterable[str]], tuple[str, ...]]:
    """What gives names their commonest spelling, each once, and drops the blank ones."""
    counts = Counter(names)
    tidy = {name: " ".join(unicodedata.normalize("NFC", name).split()) for name in counts}
    chosen: dict[str, str] = {}
    for name in sorted(counts, key=lambda name: (-counts[name], tidy[name])):
        chosen.setdefault(tidy[name].casefold(), tidy[name])
    return lambda own: tuple(dict.fromkeys(chosen[tidy[n].casefold()] for n in own if tidy[n]))


@dataclass
class Figures:
    answers: Sequence[Answer]
    accuracy: Estimate

    @cached_property
    def reached(self) -> list[Answer]:
        """Of the others, no log says where they count."""
        return [answer for answer in self.answers if answer.category]

    @cached_property
    def is_plain(self) -> bool:
        """Whether the score is the accuracy by definition."""
        counts_alike = all(answer.weightings[SCORE] == PLAIN[SCORE] for answer in self.answers)
        return counts_alike and not self.has_partial_marks

    @cached_property
    def has_partial_marks(self) -> bool:
        return any(answer.outcome is Outcome.PARTIAL for answer in self.answers)

    @cached_property
    def counted(self) -> Counted:
        return count_answers(self.reached)

    @cached_property
    def score(self) -> Estimate | None:
        """None if it has no whole group."""
        return self.accuracy if self.is_plain else self._estimate(self.counted)

    @cached_property
    def names(self) -> dict[str, str]:
        """Of its other figures, each with the name that is shown."""
        return {n: shown for n, shown in figure_names(_scored(self.reached)).items() if n != SCORE}

    @cached_property
    def others(self) -> dict[str, Estimate]:
        found = {s: self._estimate(count_answers(self.reached, n)) for n, s in self.names.items()}
        return {name: estimate for name, estimate in found.items() if estimate}

    @cached_property
    def authors(self) -> Estimate | None:
        """The score, with each reply read by the rule of the benchmark's authors."""
        if all(answer.authors_score is None for answer in self.answers):
            return None
        return self._estimate(count_answers(a.marked(a.authors_score or 0) for a in self.reached))

    @cached_property
    def chance(self) -> float | None:
        """The score of guessing one letter. None if any question is open."""
        if not all(answer.options for answer in self.reached):
            return None
        units = count_answers(a.marked(1 / (a.options or 1)) for a in self.reached).units
        return weighted.mean(units) if units else None

    @cached_property
    def clusters(self) -> int:
        """How many independent questions or groups the interval rests on."""
        return len({(a.id,) if a.cluster is None else a.cluster for a in self.answers})

    def _estimate(self, counted: Counted) -> Estimate | None:
        """Questions that no log reached count as wrong, as they do in the accuracy."""
        if not counted.units:
            return None
        whole, share = weighted.estimate(counted.units), len(self.reached) / len(self.answers)
        scaled = {name: getattr(whole, name) * share for name in ("value", "low", "high")}
        return replace(whole, **scaled)


def thresholds_of(run: "Run") -> dict[str, Threshold]:
    # A question that no log reached has only its id, which starts with its family.
    named = ((a, str(a.id).partition("-")[0]) for a in run.answers)
    return thresholds(
        LevelAnswer(a.id, name, a.amount or 0, a.options or 0, a.outcome, a.stray)
        for a, name in named
    )


def holm_p(found: Mapping[str, Threshold]) -> dict[str, float]:
    """That guessing would do as well, corrected for the number of families."""
    return dict(zip(found, holm([result.p for result in found.values()]), strict=True))


def above_chance(found: Mapping[str, Threshold]) -> list[str]:
    return [name for name, p in holm_p(found).items() if p < ALPHA]


def threshold_rows(run: "Run") -> dict[str, dict[str, Any]]:
    """For JSON. Programs read these keys: add, but never rename."""
    corrected = holm_p(found := thresholds_of(run))
    return {name: threshold_row(found[name]) | {"p_holm": corrected[name]} for name in found}


def threshold_row(result: Threshold) -> dict[str, Any]:
    return {
        "status": result.status.value,
        "threshold": result.value,
        "low": result.low,
        "high": result.high,
        "unit": result.family.unit,
        "text": str(result),
        "count": result.count,
        "missing": result.missing,
        "no_answer": result.no_answer,
        "ceiling": result.ceiling if result.value else None,
        "levels": [vars(level) for level in result.levels],
        "p": result.p,
    }

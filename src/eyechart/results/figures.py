"""A run's score, its other figures and its breakdowns, from its answers."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from eyechart.files.columns import SET_ASIDE, loose
from eyechart.results.answers import Answer
from eyechart.stats import weighted
from eyechart.stats.intervals import Estimate, wilson
from eyechart.store.figures import PLAIN, SCORE, Counted, count
from eyechart.store.outcomes import Outcome

BLANK = "(blank)"


def mean_mark(answers: Sequence[Answer]) -> Estimate:
    is_simple = len({each.id for each in answers if each.cluster is None}) == len(answers)
    if is_simple and not any(each.outcome is Outcome.PARTIAL for each in answers):
        # The same as below, without building a unit for each question.
        return wilson(sum(each.score for each in answers), len(answers))
    return weighted.estimate(count(map(Answer.as_answer, answers), None).units)


def accuracy_of(answers: Sequence[Answer]) -> Estimate:
    """The share that is wholly right."""
    return mean_mark([a._replace(outcome=Outcome.WRONG) if a.partial_mark else a for a in answers])


def breakdown(
    answers: Iterable[Answer],
    names: Callable[[Answer], Iterable[str]],
    first: Sequence[str] = (),
) -> dict[str, Estimate]:
    """The mean mark under each of the names that an answer has."""
    groups = defaultdict(list)
    for answer in answers:
        for name in names(answer):
            groups[name].append(answer)
    order = dict.fromkeys([*first, *sorted(groups)])
    return {name: mean_mark(groups[name]) for name in order if name in groups}


def by_column(answers: Sequence[Answer], column: str) -> dict[str, Estimate]:
    """The mean mark for each value of one of the data's columns."""

    def values(answer: Answer) -> Sequence[str]:
        cells = {loose(n.removeprefix(SET_ASIDE.format(""))): v for n, v in answer.details.items()}
        cells |= {"category": list(answer.shown_categories)}
        cell = cells.get(loose(column.removeprefix(SET_ASIDE.format(""))))
        return [
            str(each) for each in (cell if isinstance(cell, list) else [cell]) if each is not None
        ]

    spelt = one_spelling(value for answer in answers for value in values(answer))
    return breakdown(answers, lambda answer: spelt(values(answer)) or [BLANK])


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
        return not self.has_partial_marks and self.counts_alike

    @cached_property
    def has_partial_marks(self) -> bool:
        return any(answer.outcome is Outcome.PARTIAL for answer in self.answers)

    @cached_property
    def counts_alike(self) -> bool:
        """Whether the score is the plain mean of the marks."""
        return all(answer.weightings[SCORE] == PLAIN[SCORE] for answer in self.answers)

    @cached_property
    def counted(self) -> Counted:
        return count(map(Answer.as_answer, self.reached))

    @cached_property
    def score(self) -> Estimate | None:
        """None if it has no whole group."""
        return self.accuracy if self.is_plain else self._estimate(self.counted)

    @cached_property
    def others(self) -> dict[str, Estimate]:
        names = dict.fromkeys(name for a in self.reached for name in a.weightings if name != SCORE)
        found = {n: self._estimate(count(map(Answer.as_answer, self.reached), n)) for n in names}
        return {name: estimate for name, estimate in found.items() if estimate}

    @cached_property
    def authors(self) -> Estimate | None:
        """The score, with each reply read by the rule of the benchmark's authors."""
        if all(answer.authors_correct is None for answer in self.answers):
            return None
        return self._estimate(count(a.as_answer(bool(a.authors_correct)) for a in self.reached))

    @cached_property
    def chance(self) -> float | None:
        """The score of guessing one letter. None if any question is open."""
        if not all(answer.options for answer in self.reached):
            return None
        units = count(a.as_answer(1 / (a.options or 1)) for a in self.reached).units
        return weighted.mean(units) if units else None

    @cached_property
    def clusters(self) -> int:
        """How many independent questions or groups the interval rests on."""
        return len({(a.id,) if a.cluster is None else a.cluster for a in self.answers})

    @property
    def weight_asked(self) -> float:
        """The share of the score's weight that lies in parts of which something was asked."""
        return sum({unit.part: unit.weight for unit in self.counted.units}.values())

    def _estimate(self, counted: Counted) -> Estimate | None:
        """Questions that no log reached count as wrong, as they do in the accuracy."""
        if not counted.units:
            return None
        whole, share = weighted.estimate(counted.units), len(self.reached) / len(self.answers)
        scaled = {name: getattr(whole, name) * share for name in ("value", "low", "high")}
        return replace(whole, **scaled)

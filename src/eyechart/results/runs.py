"""A leaderboard's row: one model under one set of settings, from however many logs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from statistics import fmean
from typing import Any, Self

from eyechart.calls.models import address_in
from eyechart.results.answers import Answer, QuestionId, Spent
from eyechart.results.confusion import Confusion
from eyechart.results.figures import Figures, accuracy_of, breakdown, cells_in, one_spelling
from eyechart.results.markings import MarkedLog, NextSteps
from eyechart.results.pointing import PointingFigures
from eyechart.rules.boxes import TARGET_SIZE, TARGET_SIZES
from eyechart.stats.intervals import Estimate
from eyechart.store.cautions import Caution, cautions_on, served_warning
from eyechart.store.logs import Source, folder_of
from eyechart.store.marks import Outcome, count_outcomes
from eyechart.store.prices import Price
from eyechart.store.record import CellRecord, ImportRecord
from eyechart.store.settings import Basis

ByQuestion = dict[tuple[QuestionId, int], Answer]
"""Answers by id and epoch."""


@dataclass(eq=False)
class Run:
    model: str
    settings: dict[str, object]
    """Of the model: `reasoning_effort`, say."""
    options: dict[str, object]
    """Of the task, where they are not the default: `blind`, `max_side`, `epochs`…"""
    dataset_size: int
    sources: list[Source] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    """Every question that any of its logs set out to ask."""
    superseded: int = 0
    """Answers left out, since another run with these settings has the same question."""
    price: Price | None = None
    judge_price: Price | None = None
    name: str = ""
    """Unique on its board: the model, its options, and the settings that tell it apart."""
    rank: int | None = None
    """None if it was not asked the same questions as the board's fullest run."""
    label: str | None = None
    """The name that its logs were given."""
    task: str = ""
    """The name of its task function, which may be a user's that wraps the benchmark."""
    category_order: Sequence[str] = ()
    basis: Basis = field(default_factory=dict)
    """Its board's."""
    scorer: str = ""
    judge: str | None = None
    disagreements: int = 0
    """Questions that two of its runs answered with different outcomes."""
    is_rescored: bool = False
    """Whether its marks are from `inspect score`."""
    next_steps: NextSteps = field(default_factory=NextSteps)
    planned: int | None = None
    """How many questions its suite is to ask, if that is known better than from its own logs."""
    beyond: list[Answer] = field(default_factory=list)
    """Those that are set aside, since its suite's `limit` was lowered."""
    overruled: list[list[Answer]] = field(default_factory=list)
    """Outcomes that don't count, though they are newer or came from elsewhere; by where."""

    def traits(self, **more: object) -> dict[str, object]:
        """What may tell it from a run of the same name."""
        return ({"model": self.model} if self.label else {}) | more | self.settings

    @cached_property
    def questions(self) -> dict[QuestionId, list[Answer]]:
        grouped = defaultdict(list)
        for answer in self.answers:
            grouped[answer.id].append(answer)
        return dict(grouped)

    @cached_property
    def accuracy(self) -> Estimate:
        return accuracy_of(self.answers)

    @cached_property
    def figures(self) -> Figures:
        return Figures(self.answers, self.accuracy)

    @property
    def score(self) -> Estimate:
        """The benchmark's headline. With no whole group it is unknown, and the run has no rank."""
        return self.figures.score or Estimate(0, 0, 1, 0)

    @cached_property
    def categories(self) -> dict[str, Estimate]:
        """By the name that is shown. A question may be in several."""
        named = ((name, answer) for answer in self.answers for name in answer.category_names)
        return breakdown(named, self.category_order)

    @cached_property
    def fields(self) -> dict[str, Estimate]:
        """The mean mark of each named part. An answer with no parts gives each its own mark."""
        names = dict.fromkeys(name for answer in self.answers for name in answer.fields)
        having = ((name, a) for a in self.answers for name in a.fields or names)
        return breakdown(((name, answer.on_field(name)) for name, answer in having), names)

    @cached_property
    def faults(self) -> dict[str, Counter[str]]:
        """By field, how often it lost marks in each way."""
        found = {
            name: Counter(a.faults[name] for a in self.answers if name in a.faults)
            for name in self.fields
        }
        return {name: counts for name, counts in found.items() if counts}

    @cached_property
    def confusion(self) -> Confusion | None:
        about = self.sources[-1].record.description if self.sources else None
        return (
            Confusion.of(self.answers) if about and about.is_users_own and not self.fields else None
        )

    def by(self, column: str) -> dict[str, Estimate]:
        cells = [(answer, cells_in(answer, column)) for answer in self.figures.reached]
        spelt = one_spelling(cell for _, own in cells for cell in own)
        named = ((name, a) for a, own in cells for name in spelt(own) or ["(blank)"])
        return breakdown(named, TARGET_SIZES if column == TARGET_SIZE else ())

    @cached_property
    def pointing(self) -> PointingFigures:
        return PointingFigures([answer for answer in self.answers if answer.pointed])

    @property
    def uncategorised(self) -> int:
        """Questions that no log reached, so that their category is unknown."""
        return sum(not any(a.category for a in each) for each in self.questions.values())

    @cached_property
    def counts(self) -> dict[str, int]:
        """The outcomes, then `cut_off` and `fitted`, in all epochs."""
        ended = count_outcomes(answer.outcome for answer in self.answers)
        return {outcome.value: count for outcome, count in ended.items()} | {
            "cut_off": sum(answer.cut_off for answer in self.answers),
            "fitted": sum(answer.fitted for answer in self.answers),
        }

    @cached_property
    def unsure(self) -> list[Answer]:
        """Replies that lost marks, but may have been right or on their way to it."""
        lost = (a for a in self.answers if a.score < 1 and not a.is_missing)
        return [answer for answer in lost if answer.has_unread_text or answer.cut_off]

    @cached_property
    def at_best(self) -> Self | None:
        return self.but_for([each.marked(1) for each in self.unsure]) if self.unsure else None

    def but_for(self, others: Sequence[Answer]) -> Self:
        """With the marks of `others` in place of its own."""
        new = {other[:2]: other for other in others}
        both = ((own, new.get(own[:2], own)) for own in self.answers)
        answers = [a._replace(outcome=b.outcome, partial_mark=b.partial_mark) for a, b in both]
        return replace(self, answers=answers)

    @property
    def is_partial(self) -> bool:
        return len(self.questions) < self.dataset_size

    @property
    def is_incomplete(self) -> bool:
        return self.counts["missing"] > 0 or (self.unasked > 0 and not self.is_stopped)

    @property
    def suite(self) -> CellRecord | None:
        """Its newest record, if a suite ran it."""
        return next(filter(None, (source.record.suite for source in reversed(self.sources))), None)

    @property
    def age(self) -> tuple[Any, ...]:
        """Of its newest log. It sorts oldest first."""
        return self.sources[-1].age if self.sources else ()

    @property
    def imported(self) -> ImportRecord | None:
        return self.sources[-1].record.imported if self.sources else None

    @property
    def unasked(self) -> int:
        """Questions that its suite has yet to ask."""
        planned = self.planned or (self.suite.planned if self.suite else 0)
        return max(planned - len(self.questions), 0)

    @property
    def is_stopped(self) -> bool:
        """Whether `--until-decided` left some of its questions unasked."""
        return bool(self.unasked and self.suite and self.suite.until_decided)

    @cached_property
    def served(self) -> list[str]:
        """The models that the server said it used. Older logs name none."""
        return sorted({name for answer in self.answers for name in answer.served})

    @cached_property
    def judge_served(self) -> list[str]:
        return sorted({a.judge_served for a in self.answers if a.judge_served})

    @property
    def cautions(self) -> list[Caution]:
        # Runs that were given one name are meant to be one model.
        disagreements = 0 if self.label and not self.overruled else self.disagreements
        units, broken = ([], 0) if self.figures.is_plain else self.figures.counted
        weight_asked = sum({unit.part: unit.weight for unit in units}.values())
        data = self.sources[-1].record.data if self.sources else None
        return cautions_on(
            self.name,
            questions_disagree=disagreements,
            altered=data and data.departure,
            rows=data and not data.departure and data.expected,
            skipped=data and data.skipped,
            broken_groups=broken,
            some_parts=weight_asked < 1 - 1e-6 and weight_asked,
            reducer=self.options.get("epochs_reducer"),
            served=served_warning(self.model, self.served),
            judge_served=served_warning(self.judge or "", self.judge_served),
            **self.pointing.doubts,
        )

    @cached_property
    def cost(self) -> float | None:
        """Of the model's answers, without the judge. None if its price is unknown."""
        spending = (each for a in self.answers for each in (a.spent, a.calibration_spent))
        return cost_of(list(filter(None, spending)), self.price)

    @cached_property
    def judge_cost(self) -> float | None:
        return cost_of([a.judge_spent for a in self.answers if a.judge_spent], self.judge_price)

    @property
    def cost_per_question(self) -> float | None:
        metered = [answer.spent for answer in self.answers if answer.spent]
        return (cost := cost_of(metered, self.price)) and cost / len(metered)

    @property
    def tokens_per_question(self) -> float | None:
        tokens = [answer.spent.tokens for answer in self.answers if answer.spent]
        return fmean(tokens) if tokens else None

    @property
    def seconds_per_question(self) -> float | None:
        """In the model's calls, without queueing, retries or the judge."""
        seconds = [answer.seconds for answer in self.answers if answer.seconds is not None]
        return fmean(seconds) if seconds else None

    @property
    def projected_cost(self) -> float | None:
        """Of the whole dataset at this rate, with the judge if its price is known."""
        if not self.is_partial or self.cost_per_question is None:
            return None
        settled = len(self.answers) - self.counts["missing"]
        each = self.cost_per_question + (self.judge_cost or 0) / max(settled, 1)
        return each * self.dataset_size * len(self.answers) / len(self.questions)

    def merge(self, logs: Iterable[MarkedLog]) -> None:
        """Take its answers. A retry fills in its run; of two runs, the fuller or later stands."""
        by_task: dict[str, ByQuestion] = defaultdict(dict)
        for log in logs:
            spec = log.source.header.eval
            own, epochs = by_task[spec.task_id], range(1, (spec.config.epochs or 1) + 1)
            # A suite goes by its plan, and may well leave part of a slice for later.
            ids = None if log.source.record.suite else spec.dataset.sample_ids
            for key in product(ids or (), epochs):
                own.setdefault(key, Answer(*key, Outcome.MISSING, log=log.source.location))
            _fill_in(own, log.answers)
        merged: ByQuestion = {}
        for own in sorted(by_task.values(), key=_settled):
            _fill_in(merged, own.values())
        if self.suite:  # It may have reached only some of a question's epochs.
            for key in product(dict.fromkeys(id for id, _ in merged), epochs):
                merged.setdefault(key, Answer(*key, Outcome.MISSING))
        self.answers = list(merged.values())
        self.superseded = sum(map(_settled, by_task.values())) - _settled(merged)
        self._keep_disagreements((a, merged[k]) for own in by_task.values() for k, a in own.items())

    def _keep_disagreements(self, with_winners: Iterable[tuple[Answer, Answer]]) -> None:
        lost = [(a, b) for a, b in with_winners if (a.outcome, a.score) != (b.outcome, b.score)]
        ages = {source.location: n for n, source in enumerate(self.sources)}
        # Suites that keep their logs apart may give one name to different models.
        origins = {
            s.location: (address_in(s.header, s.record), s.record.suite and folder_of(s.header))
            for s in self.sources
        }
        overruled = defaultdict(list)
        for answer, winner in lost:
            is_from_elsewhere = origins[answer.log] != origins[winner.log] and not answer.is_missing
            if ages[answer.log] > ages[winner.log] or is_from_elsewhere:
                overruled[origins[answer.log]].append(answer)
        self.overruled = list(overruled.values())
        self.disagreements = len({answer.id for answer, _ in lost if not answer.is_missing})


def _fill_in(answers: ByQuestion, later: Iterable[Answer]) -> None:
    """A later answer stands, unless it is missing and the earlier is not."""
    for answer in later:
        earlier = answers.get(key := (answer.id, answer.epoch))
        if not earlier or earlier.is_missing or not answer.is_missing:
            answers[key] = answer


def _settled(answers: ByQuestion) -> int:
    return sum(not answer.is_missing for answer in answers.values())


def what_differs(own: Mapping[str, Any], others: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    return {key: own[key] for key in own if any(other.get(key) != own[key] for other in others)}


def rankable(runs: Sequence[Run]) -> list[Run]:
    """Best first, those that were asked all that the fullest was."""
    fullest = max((run.questions.keys() for run in runs), key=len, default=None)
    whole = (run for run in runs if run.questions.keys() == fullest and not run.unasked)
    scored = (run for run in whole if run.answers and run.figures.score)
    return sorted(scored, key=lambda run: -run.score.value)


def cost_of(spending: list[Spent], price: Price | None) -> float | None:
    if not spending:
        return None
    if price:
        a, b, c, d, e = (sum(column) for column in zip(*(s[:-1] for s in spending), strict=True))
        return price.of(Spent(a, b, c, d, e, None).as_usage())
    costs = [spent.cost for spent in spending]
    return None if None in costs else sum(cost or 0 for cost in costs)

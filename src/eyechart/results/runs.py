"""A leaderboard's row: one model under one set of settings, from however many logs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import fmean
from typing import Any, Self

from eyechart.calls.entries import address_in
from eyechart.calls.faults import remedy
from eyechart.results.answers import Answer, QuestionId, Spent
from eyechart.results.figures import Figures, accuracy_of, breakdown, by_column, mean_mark
from eyechart.results.next_steps import NextSteps
from eyechart.stats.intervals import Estimate
from eyechart.store import cautions
from eyechart.store.cautions import Caution
from eyechart.store.imported import ImportRecord
from eyechart.store.logs import folder_of
from eyechart.store.naming import Basis
from eyechart.store.outcomes import Outcome, count_outcomes
from eyechart.store.prices import Price
from eyechart.store.sources import Source
from eyechart.store.suite import CellRecord


@dataclass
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
        return breakdown(self.answers, lambda each: each.shown_categories, self.category_order)

    @cached_property
    def fields(self) -> dict[str, Estimate]:
        """The mean mark of each named part. An answer with no parts gives each its own mark."""
        names = dict.fromkeys(name for answer in self.answers for name in answer.fields)
        return {
            name: mean_mark(
                [
                    answer.marked(answer.fields.get(name, answer.score))
                    for answer in self.answers
                    if name in answer.fields or not answer.fields
                ]
            )
            for name in names
        }

    def by(self, column: str) -> dict[str, Estimate]:
        return by_column(self.figures.reached, column)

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
    def addresses(self) -> int:
        """How many servers gave the answers that count."""
        logs = {a.log for a in self.answers if not a.is_missing}
        return len(
            {
                address_in(source.header, source.record)
                for source in self.sources
                if source.location in logs
            }
        )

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

    @property
    def logs_to_complete(self) -> list[str]:
        """The newest log of each of its runs that has something missing."""
        lacking = {a.log for a in self.answers if a.is_missing}
        runs = {s.header.eval.task_id for s in self.sources if s.location in lacking}
        newest = {s.header.eval.task_id: s.location for s in self.sources}
        return [location for task_id, location in newest.items() if task_id in runs]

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
        return [
            *cautions.of_disagreement(self.name, disagreements, "question"),
            *cautions.of_data(self.name, self.sources[-1].record.data if self.sources else None),
            *self._score_cautions,
            *cautions.of_reducer(self.name, self.options.get("epochs_reducer")),
            *cautions.of_served(self.name, self.model, self.served),
            *cautions.of_served(self.name, self.judge or "", self.judge_served, judge=True),
        ]

    @property
    def _score_cautions(self) -> list[Caution]:
        if (figures := self.figures).is_plain:
            return []
        return cautions.of_score(self.name, figures.counted.broken, figures.weight_asked)

    @cached_property
    def cost(self) -> float | None:
        """Of the model's answers, without the judge. None if its price is unknown."""
        return cost_of([a.spent for a in self.answers if a.spent], self.price)

    @cached_property
    def judge_cost(self) -> float | None:
        return cost_of([a.judge_spent for a in self.answers if a.judge_spent], self.judge_price)

    @property
    def cost_per_question(self) -> float | None:
        metered = sum(answer.spent is not None for answer in self.answers)
        return None if self.cost is None else self.cost / metered

    @property
    def tokens_per_question(self) -> float | None:
        return _mean([answer.spent.tokens for answer in self.answers if answer.spent])

    @property
    def seconds_per_question(self) -> float | None:
        """In the model's calls, without queueing, retries or the judge."""
        return _mean([a.seconds for a in self.answers if a.seconds is not None])

    @property
    def projected_cost(self) -> float | None:
        """Of the whole dataset at this rate, with the judge if its price is known."""
        if not self.is_partial or self.cost_per_question is None:
            return None
        settled = len(self.answers) - self.counts["missing"]
        each = self.cost_per_question + (self.judge_cost or 0) / max(settled, 1)
        return each * self.dataset_size * len(self.answers) / len(self.questions)


def merge(run: Run, by_log: Mapping[str, list[Answer]]) -> None:
    """Fill `run.answers`. A retry fills in its run; of two runs, the fuller or later stands."""
    chains: dict[str, dict[tuple[QuestionId, int], Answer]] = defaultdict(dict)
    for source in run.sources:
        spec = source.header.eval
        chain = chains[spec.task_id]
        asked = [
            Answer(id, epoch + 1, Outcome.MISSING, log=source.location)
            for id in spec.dataset.sample_ids or []
            for epoch in range(spec.config.epochs or 1)
            # A suite goes by its plan, and may well leave part of a slice for later.
            if (id, epoch + 1) not in chain and not source.record.suite
        ]
        for answer in (*asked, *by_log[source.location]):
            _prefer(chain, answer)
    merged: dict[tuple[QuestionId, int], Answer] = {}
    for chain in sorted(chains.values(), key=_settled):
        for answer in chain.values():
            _prefer(merged, answer)
    run.superseded = sum(map(_settled, chains.values())) - _settled(merged)
    run.answers = list(merged.values())
    if run.suite:  # It may have reached only some of a question's epochs.
        epochs = range(1, (run.sources[-1].header.eval.config.epochs or 1) + 1)
        lacking = dict.fromkeys(
            (id, n) for id, _ in merged for n in epochs if (id, n) not in merged
        )
        run.answers += [Answer(id, epoch, Outcome.MISSING) for id, epoch in lacking]
    lost = [
        (answer, merged[key])
        for chain in chains.values()
        for key, answer in chain.items()
        if (answer.outcome, answer.score) != (merged[key].outcome, merged[key].score)
    ]
    run.disagreements = len({a.id for a, _ in lost if not a.is_missing})
    run.overruled = _overruled(run.sources, lost)
    causes = {answer.cause for answer in run.answers if answer.is_missing}
    if causes and (error := run.sources[-1].header.error):
        causes.add(error.message)
    run.next_steps.remedies = sorted(set(filter(None, map(remedy, filter(None, causes)))))


def _overruled(
    sources: Sequence[Source], lost: Sequence[tuple[Answer, Answer]]
) -> list[list[Answer]]:
    """`lost` has the answers that don't count, each with the one that does."""
    # Suites that keep their logs apart may give one name to different models.
    places = {
        source.location: (
            n,
            (
                address_in(source.header, source.record),
                source.record.suite and folder_of(source.header),
            ),
        )
        for n, source in enumerate(sources)
    }
    found = defaultdict(list)
    for answer, winner in lost:
        (age, place), (winners_age, winners) = places[answer.log], places[winner.log]
        if age > winners_age or (place != winners and not answer.is_missing):
            found[place].append(answer)
    return list(found.values())


def _prefer(answers: dict[tuple[QuestionId, int], Answer], later: Answer) -> None:
    earlier = answers.get(key := (later.id, later.epoch))
    if not earlier or earlier.is_missing or not later.is_missing:
        answers[key] = later


def _settled(answers: Mapping[tuple[QuestionId, int], Answer]) -> int:
    return sum(not answer.is_missing for answer in answers.values())


def cost_of(spending: list[Spent], price: Price | None) -> float | None:
    if not spending:
        return None
    if price:
        a, b, c, d, e = (sum(column) for column in zip(*(s[:-1] for s in spending), strict=True))
        return price.of(Spent(a, b, c, d, e, None).as_usage())
    costs = [spent.cost for spent in spending]
    return None if None in costs else sum(cost or 0 for cost in costs)


def _mean(values: list[int] | list[float]) -> float | None:
    return fmean(values) if values else None

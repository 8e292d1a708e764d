"""The steps from another harness's score to ours. Each changes one thing, so they add up."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from statistics import fmean

from eyechart.calls.replies import why_no_text
from eyechart.imports import lmms_eval
from eyechart.imports.joining import Joined, Key, is_the_answer, name_of
from eyechart.imports.marking import Marked
from eyechart.imports.saved import Saved, SavedRun
from eyechart.imports.tables import PLAIN
from eyechart.stats import weighted
from eyechart.store.figures import Scored, count
from eyechart.store.outcomes import Outcome

Marks = dict[Hashable, float]
"""By `Key`. A row that has no question of its own has another kind of key."""

# The column whose means a harness averages, where it departs from the share of questions.
_MEAN_OF = {(lmms_eval.HARNESS, "mmstar"): "l2_category", (lmms_eval.HARNESS, "blink"): "category"}
_NOTHING = 1e-9


class Cause(StrEnum):
    """In the order of the steps."""

    ROUNDING = "rounding"
    UNEXPLAINED = "unexplained"
    EXTRA = "extra_rows"
    FAILED = "failed_calls"
    GUESSED = "guessed"
    KEY = "other_key"
    MISREAD = "misread"
    JUDGED = "other_verdict"
    UNREAD = "unread"
    UNJUDGED = "no_verdict"
    DROPPED = "dropped_rows"
    AVERAGE = "other_average"


@dataclass(frozen=True)
class Disagreement:
    id: int | str
    saved: Saved | None
    ours: Marked | None
    theirs: float | None
    """Its mark."""


@dataclass(frozen=True)
class Step:
    cause: Cause
    change: float
    """As a fraction."""
    questions: Sequence[Disagreement] = ()


@dataclass(frozen=True)
class Average:
    name: str
    of: Callable[[Marks], float]


@dataclass
class Explanation:
    whose: str
    score: float
    average: str
    steps: list[Step] = field(default_factory=list)


class Gap:
    """Between a saved run's marks and ours."""

    def __init__(
        self, run: SavedRun, benchmark: str, joined: Joined, marked: Mapping[Key, Marked]
    ) -> None:
        self._run, self._benchmark, self._joined, self._marked = run, benchmark, joined, marked
        self._ours: Marks = {k: m.outcome is Outcome.CORRECT for k, m in marked.items()}
        self._headline = Average("the benchmark's own average", self._by_headline)
        self.score = self._by_headline(self._ours)

    def explanations(self) -> list[Explanation]:
        """From the file's own score, or else from the rule of the benchmark's authors."""
        run, recorded = self._run, self._recorded()
        if recorded:
            average, total = self._fitting(recorded)
            whose = "the file" if run.harness == PLAIN else run.harness
            return [self._explain(whose, recorded, average, total)]
        found = []
        if run.total is not None:
            total = run.total / 100 if run.total > 1 else run.total
            step = Step(Cause.UNEXPLAINED, self.score - total)
            found.append(Explanation(run.harness, total, "its own total", [step]))
        notes = {key: each.score.metadata or {} for key, each in self._marked.items() if each.saved}
        if authors := {k: n["authors_correct"] for k, n in notes.items() if "authors_correct" in n}:
            found.append(self._explain("the authors' rule", dict(authors), self._headline))
            for (harness, benchmark), column in _MEAN_OF.items():
                if benchmark == self._benchmark and column in self._columns():
                    whose = f"the authors' rule and {harness}'s average"
                    found.append(self._explain(whose, dict(authors), self._mean_of(column)))
        return found

    def _recorded(self) -> Marks:
        marks: Marks = {}
        for key, saved in self._joined.replies.items():
            if saved.mark is not None:
                marks[key] = saved.mark
        if not marks and self._run.harness == PLAIN:  # The answers that it read will do.
            for key, saved in self._joined.replies.items():
                if saved.read is not None:
                    marks[key] = is_the_answer(saved.read, self._marked[key].question)
        extra = [*self._joined.unknown, *(saved for _, saved in self._joined.duplicates)]
        return marks | {n: each.mark for n, each in enumerate(extra) if each.mark is not None}

    def _fitting(self, marks: Marks) -> tuple[Average, float | None]:
        """The average that gives the harness's total, and that total as a fraction."""
        plain = Average("the share of questions", lambda own: fmean(own.values()) if own else 0)
        column = _MEAN_OF.get((self._run.harness, self._benchmark))
        usual = (
            self._mean_of(column)
            if column
            else self._headline
            if self._run.harness == PLAIN
            else plain
        )
        if (total := self._run.total) is None:
            return usual, None
        for average in (usual, plain, self._headline, *map(self._mean_of, self._columns())):
            for scale in (1, 100):
                if abs(average.of(marks) * scale - total) <= _rounding(total):
                    return average, total / scale
        return usual, total / 100 if total > 1 else total

    def _columns(self) -> list[str]:
        first = next(iter(self._marked.values())).question
        return ["category", *(name for name, value in first.details.items() if value != "")]

    def _mean_of(self, column: str) -> Average:
        def mean(marks: Marks) -> float:
            parts = defaultdict(list)
            for key, own in self._marked.items():
                if key in marks:
                    parts[str((own.sample.metadata or {}).get(column))].append(marks[key])
            return fmean(map(fmean, parts.values())) if parts else 0

        return Average(f"the mean over {column}", mean)

    def _by_headline(self, marks: Marks) -> float:
        answers = (
            Scored(*key, marks[key], own.question.weightings)
            for key, own in self._marked.items()
            if key in marks
        )
        return weighted.mean(units) if (units := count(answers).units) else 0

    def _explain(
        self, whose: str, theirs: Marks, average: Average, total: float | None = None
    ) -> Explanation:
        marks, score = dict(theirs), average.of(theirs)
        found = Explanation(whose, score if total is None else total, average.name)
        if total is not None and abs(score - total) > _NOTHING:
            is_rounding = abs(score - total) <= _rounding(total)
            found.steps.append(
                Step(Cause.ROUNDING if is_rounding else Cause.UNEXPLAINED, score - total)
            )
        by_cause = defaultdict(list)
        for cause, key, disagreement in self._disagreements(theirs):
            by_cause[cause].append((key, disagreement))
        for cause in filter(by_cause.__contains__, Cause):
            for key, _ in by_cause[cause]:
                if cause is Cause.EXTRA:
                    del marks[key]
                else:
                    marks[key] = self._ours[key]
            before, score = score, average.of(marks)
            found.steps.append(Step(cause, score - before, [each for _, each in by_cause[cause]]))
        if abs(self.score - score) > _NOTHING:
            found.steps.append(Step(Cause.AVERAGE, self.score - score))
        return found

    def _disagreements(self, theirs: Marks) -> Iterator[tuple[Cause, Hashable, Disagreement]]:
        extra = [(name_of(saved), saved) for saved in self._joined.unknown]
        extra += [(str(key[0]), saved) for key, saved in self._joined.duplicates]
        for n, (id, saved) in enumerate(extra):
            if n in theirs:
                yield Cause.EXTRA, n, Disagreement(id, saved, None, theirs[n])
        for key, ours in self._marked.items():
            mark = theirs.get(key)
            if cause := _cause(ours, mark, key in self._joined.other_keys):
                yield cause, key, Disagreement(key[0], ours.saved, ours, mark)


def _cause(ours: Marked, theirs: float | None, has_other_key: bool) -> Cause | None:
    """Failed calls and guesses are listed even where they happen to change nothing."""
    if theirs is None or not (saved := ours.saved):
        return Cause.DROPPED
    if saved.failure:
        return Cause.FAILED
    if saved.guessed:
        return Cause.GUESSED
    if theirs == (ours.outcome is Outcome.CORRECT):
        return None
    if has_other_key:
        return Cause.KEY
    if ours.outcome is Outcome.MISSING:
        return Cause.UNJUDGED
    if ours.outcome is Outcome.NO_ANSWER and not why_no_text(ours.state.output):
        return Cause.UNREAD
    return Cause.MISREAD if ours.question.options else Cause.JUDGED


def _rounding(total: float) -> float:
    """Half of the last decimal place that it shows. A round number may have had four."""
    places = len(f"{total:.8f}".rstrip("0").partition(".")[2])
    return 0.5 * 10 ** -max(places, 1 if total > 1 else 3) + _NOTHING

"""The steps from another harness's score to ours. Each changes one thing, so they add up."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from eyechart.calls.replies import why_no_text
from eyechart.imports.harnesses import LMMS_EVAL
from eyechart.imports.marking import MarkedReply
from eyechart.imports.questions import Joined, ReplyKey, has_other_key, is_the_answer
from eyechart.imports.saved import SavedReply, SavedRun
from eyechart.imports.tables import PLAIN
from eyechart.stats import weighted
from eyechart.store.figures import Scored, count
from eyechart.store.outcomes import Outcome

TheirMarks = dict[Hashable, float]
"""By `ReplyKey`. A row that has no question of its own has a number."""

CAUSES = {
    "rounding": "Its rounding",
    "unexplained": "What no mark in the file accounts for",
    "extra_rows": "Duplicate or unknown rows that it counted",
    "failed_calls": "Failed calls that it scored",
    "guessed": "Replies that it guessed at random",
    "other_key": "A different key",
    "misread": "Replies that it read otherwise",
    "other_verdict": "Open answers that it marked otherwise",
    "unread": "Replies that we can't read",
    "no_verdict": "Replies that we have no verdict on",
    "dropped_rows": "Rows that it dropped",
    "other_average": "A different average",
}
"""In the order of the steps."""
# The column whose means a harness averages, where it departs from the share of questions.
_MEAN_OF = {(LMMS_EVAL, "mmstar"): "l2_category", (LMMS_EVAL, "blink"): "category"}
_NOTHING = 1e-9


class MarkDifference(NamedTuple):
    id: int | str
    saved: SavedReply | None
    ours: MarkedReply | None
    theirs: float | None


class GapStep(NamedTuple):
    cause: str
    change: float
    """As a fraction."""
    questions: Sequence[MarkDifference] = ()


class Average(NamedTuple):
    name: str
    of: Callable[[TheirMarks], float]


class Explanation(NamedTuple):
    whose: str
    score: float
    average: str
    steps: list[GapStep]


class ScoreGap:
    """Between a saved run's marks and ours."""

    def __init__(
        self, run: SavedRun, joined: Joined, marked: Mapping[ReplyKey, MarkedReply]
    ) -> None:
        self._run, self._benchmark, self._marked = run, joined.task.benchmark.name, marked
        self._extra = [*((saved.name, saved) for saved in joined.unknown), *joined.duplicates]
        self._headline = Average("the benchmark's own average", self._by_headline)
        self.score = self._by_headline({key: each.mark for key, each in marked.items()})

    @cached_property
    def explanations(self) -> list[Explanation]:
        """From the file's own score, or else from the rule of the benchmark's authors."""
        run, found = self._run, []
        if recorded := self._recorded():
            whose = "the file" if run.harness == PLAIN else run.harness
            return [self._explain(whose, recorded, *self._fitting(recorded))]
        if run.total is not None:
            total = run.total / 100 if run.total > 1 else run.total
            step = GapStep("unexplained", self.score - total)
            found.append(Explanation(run.harness, total, "its own total", [step]))
        notes = {key: each.score.metadata or {} for key, each in self._marked.items() if each.saved}
        if authors := {k: n["authors_correct"] for k, n in notes.items() if "authors_correct" in n}:
            found.append(self._explain("the authors' rule", dict(authors), self._headline))
            for (harness, benchmark), column in _MEAN_OF.items():
                if benchmark == self._benchmark and column in self._columns():
                    whose = f"the authors' rule and {harness}'s average"
                    found.append(self._explain(whose, dict(authors), self._mean_of(column)))
        return found

    def _recorded(self) -> TheirMarks:
        saved = {key: each.saved for key, each in self._marked.items() if each.saved}
        marks: TheirMarks = {key: each.mark for key, each in saved.items() if each.mark is not None}
        if not marks and self._run.harness == PLAIN:  # The answers that it read will do.
            read = {key: each.read for key, each in saved.items() if each.read is not None}
            marks = {k: is_the_answer(text, self._marked[k].question) for k, text in read.items()}
        return marks | {n: s.mark for n, (_, s) in enumerate(self._extra) if s.mark is not None}

    def _fitting(self, marks: TheirMarks) -> tuple[Average, float | None]:
        """The average that gives the harness's total, and that total as a fraction."""
        plain = Average("the share of questions", lambda own: fmean(own.values()) if own else 0)
        usual = self._headline if self._run.harness == PLAIN else plain
        if column := _MEAN_OF.get((self._run.harness, self._benchmark)):
            usual = self._mean_of(column)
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
        def mean(marks: TheirMarks) -> float:
            parts = defaultdict(list)
            for key, own in self._marked.items():
                if key in marks:
                    parts[str((own.sample.metadata or {}).get(column))].append(marks[key])
            return fmean(map(fmean, parts.values())) if parts else 0

        return Average(f"the mean over {column}", mean)

    def _by_headline(self, marks: TheirMarks) -> float:
        known = ((key, own) for key, own in self._marked.items() if key in marks)
        units = count(Scored(*key, marks[key], own.question.weightings) for key, own in known).units
        return weighted.mean(units) if units else 0

    def _explain(
        self, whose: str, theirs: TheirMarks, average: Average, total: float | None = None
    ) -> Explanation:
        marks, score = dict(theirs), average.of(theirs)
        before = score if total is None else total
        found = Explanation(whose, before, average.name, [])
        by_cause: dict[str, dict[Hashable, MarkDifference]] = defaultdict(dict)
        for cause, key, difference in self._differences(theirs):
            by_cause[cause][key] = difference
        if (gap := abs(score - before)) > _rounding(before):
            found.steps.append(GapStep("unexplained", score - before))
            before = score
        elif gap > _NOTHING:
            by_cause.setdefault("rounding", {})
        for cause in filter(by_cause.__contains__, CAUSES):
            for key, difference in by_cause[cause].items():
                if difference.ours:
                    marks[key] = difference.ours.mark
                else:
                    del marks[key]
            score = average.of(marks)
            found.steps.append(GapStep(cause, score - before, list(by_cause[cause].values())))
            before = score
        if abs(self.score - score) > _NOTHING:
            found.steps.append(GapStep("other_average", self.score - score))
        return found

    def _differences(self, theirs: TheirMarks) -> Iterator[tuple[str, Hashable, MarkDifference]]:
        for n, (id, saved) in enumerate(self._extra):
            if n in theirs:
                yield "extra_rows", n, MarkDifference(str(id), saved, None, theirs[n])
        for key, ours in self._marked.items():
            if cause := _cause(ours, mark := theirs.get(key)):
                yield cause, key, MarkDifference(key[0], ours.saved, ours, mark)


def _cause(ours: MarkedReply, theirs: float | None) -> str | None:
    """Failed calls and guesses are listed even where they happen to change nothing."""
    if theirs is None or not (saved := ours.saved):
        return "dropped_rows"
    if saved.failure or saved.guessed:
        return "failed_calls" if saved.failure else "guessed"
    if abs(theirs - ours.mark) <= _NOTHING:
        return None
    if any(theirs == round(ours.mark, places) for places in range(2, 9)):
        return "rounding"
    if has_other_key(saved, ours.question):
        return "other_key"
    if ours.outcome is Outcome.MISSING:
        return "no_verdict"
    if ours.outcome is Outcome.NO_ANSWER and not why_no_text(ours.state.output):
        return "unread"
    return "misread" if ours.question.options else "other_verdict"


def _rounding(total: float) -> float:
    """Half of the last decimal place that it shows. A round number may have had four."""
    places = len(f"{total:.8f}".rstrip("0").partition(".")[2])
    return 0.5 * 10 ** -max(places, 1 if total > 1 else 3) + _NOTHING

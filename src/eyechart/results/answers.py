"""The rows of the answers table: what a log says of each question, its reply and its mark."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from inspect_ai.dataset import Sample
from inspect_ai.log import EvalSample, EvalSampleSummary, read_eval_log_samples_by_id
from inspect_ai.model import ModelUsage
from inspect_ai.scorer import Score

from eyechart.datasets.questions import REQUEST, RESERVED
from eyechart.files.cache import Cached
from eyechart.inspect_internals import read_summaries
from eyechart.redaction import without_keys
from eyechart.results.markings import MarkedBy, scores_by_marking
from eyechart.rules.coordinates import Pointed
from eyechart.store import marks
from eyechart.store.logs import Guard, Source, refusing
from eyechart.store.marks import FIELDS, ORDER, PLAIN, Ordering, Outcome, Weighting, Weightings
from eyechart.store.prices import billed_output

QuestionId = int | str

JUDGE_USAGE = "judge_usage"
"""The score metadata with the tokens of a verdict that was taken from an earlier log."""
_NOT_LABELS = RESERVED - {"group", "options"}
_NOT_LABELS |= {"question", "question_sha256", "category", "categories", ORDER}
# A summary cuts a text, and drops any other value, at a little over this many characters.
_LONGEST_IN_SUMMARY = 1000
_BY_RULE = "Does not match the reference"
_LONGEST_ANSWER = 3
"""In words. What is longer may be a whole reply."""


class Spent(NamedTuple):
    """Tokens, and their cost if Inspect knew it. A tuple, since a report holds very many."""

    input: int
    output: int
    reasoning: int
    cache_read: int
    cache_write: int
    cost: float | None

    @classmethod
    def of(cls, usage: Mapping[str, Any] | None) -> "Spent | None":
        if not usage:
            return None
        names = ("input_tokens", "output_tokens", "reasoning_tokens")
        a, b, c = (usage.get(name) or 0 for name in names)
        read, write = (usage.get(f"input_tokens_cache_{way}") or 0 for way in ("read", "write"))
        b = billed_output(a + read + write, b, c, usage.get("total_tokens") or 0)  # In older logs.
        return cls(a, b, c, read, write, usage.get("total_cost"))

    @property
    def tokens(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.output

    def as_usage(self) -> ModelUsage:
        return ModelUsage(
            input_tokens=self.input,
            output_tokens=self.output,
            input_tokens_cache_read=self.cache_read,
            input_tokens_cache_write=self.cache_write,
        )


class Answer(NamedTuple):
    """One question in one epoch of one run."""

    id: QuestionId
    epoch: int
    outcome: Outcome

    # The question.
    category: str | None = None
    """As the data has it. None for a question that no log reached."""
    sha256: str = ""
    options: int | None = None
    amount: float | None = None
    """Its level, on the eye chart."""
    question: str = ""
    key: str = ""
    categories: tuple[str, ...] = ()
    """As they are shown."""
    group: QuestionId | None = None
    weightings: Weightings = PLAIN
    cluster: QuestionId | None = None
    details: Mapping[str, object] = {}
    """The data's other columns."""
    request: str = ""
    """The hash of what was sent. Older logs have none."""

    # The reply.
    log: str = ""
    logged_id: QuestionId | None = None
    """Its id in that log, if it has since been given another."""
    ordering: Ordering | None = None
    cut_off: bool = False
    fitted: bool = False
    rotated: bool = False
    seconds: float | None = None
    spent: Spent | None = None
    served: tuple[str, ...] = ()
    """The models that the server said it used."""
    cause: str = ""
    """Why it is missing."""

    # The mark.
    partial_mark: float = 0
    fields: Mapping[str, float] = {}
    """The marks of its named parts, if its scorer gave any."""
    faults: Mapping[str, str] = {}
    """How each lost its marks. Under "" is a fault of the whole reply."""
    labels: tuple[str, ...] = ()
    """The texts of the right option, and of the chosen one."""
    read: str = ""
    """What was marked."""
    score_name: str = ""
    """A log may hold several scores."""
    stray: bool = False
    unread: bool = False
    """No rule could read it, so it went to the judge."""
    has_unread_text: bool = False
    """It counts as wrong only because no rule could read its text."""
    authors_score: float | None = None
    """By the rule of the benchmark's authors, if it has one."""
    judge_spent: Spent | None = None
    judge_served: str | None = None
    pointed: Pointed | None = None
    calibration_spent: Spent | None = None

    @property
    def score(self) -> float:
        """Its mark, from 0 to 1."""
        is_partial = self.outcome is Outcome.PARTIAL
        return self.partial_mark if is_partial else float(self.outcome is Outcome.CORRECT)

    @property
    def is_missing(self) -> bool:
        return self.outcome is Outcome.MISSING

    @property
    def is_paid_for(self) -> bool:
        return bool(self.spent) or not self.is_missing

    @property
    def category_names(self) -> tuple[str, ...]:
        return self.categories or tuple(marks.categories_of({"category": self.category}))

    def marked(self, score: float) -> "Answer":
        return self._replace(outcome=marks.outcome_for(score), partial_mark=score % 1)

    def on_field(self, name: str) -> "Answer":
        """One with no fields gives each its own mark."""
        return self.marked(self.fields[name]) if self.fields else self

    def with_question_of(self, other: "Answer") -> "Answer":
        own = self._fields[self._fields.index("category") : self._fields.index("log")]
        return self._replace(**{name: getattr(other, name) for name in own})


SMALLEST_CACHED = 200_000
"""In bytes. A smaller log is read in no time."""
# What JSON forgets of a row's fields.
_KINDS: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("category", "sha256", "request", "question", "key"), sys.intern),
    **dict.fromkeys(("spent", "judge_spent", "calibration_spent"), Spent._make),
    **dict.fromkeys(("served", "categories", "labels"), tuple),
    "outcome": Outcome,
    "weightings": lambda stored: {name: Weighting(*each) for name, each in stored.items()},
    "ordering": Ordering._make,
    "pointed": Pointed.of,
}


def read_answers(source: Source) -> dict[str, tuple[MarkedBy, list[Answer]]]:
    """For each way that the log was marked, in order, by the name of its scores."""
    cached = Cached.of(Path(log := source.location), SMALLEST_CACHED)
    if cached and (kept := cached.read()):
        return {name: (MarkedBy(*by), _rows(columns, log)) for name, by, columns in kept}
    summaries, sets = read_summaries(log), {}
    for n, (marking, names) in enumerate(scores_by_marking(source, summaries)):
        answers = [_answer(*each, log) for each in zip(summaries, names, strict=True)]
        name = next(filter(None, names), "")
        sets[f"{name} ({n})" if name in sets else name] = marking, answers
    if cached:
        cached.write([(name, by, _columns(own)) for name, (by, own) in sets.items()])
    return sets


def _columns(answers: Sequence[Answer]) -> list[Sequence[object]]:
    """A column in which all the rows agree has one value, which is much quicker to read back."""
    return [c[:1] if c.count(c[0]) == len(c) else c for c in zip(*answers, strict=True)]


def _rows(columns: list[list[Any]], log: str) -> list[Answer]:
    count, whole = max(map(len, columns), default=0), []
    for name, values in zip(Answer._fields, columns, strict=False):
        if kind := _KINDS.get(name):
            values = [None if value is None else kind(value) for value in values]
        whole.append(([log] if name == "log" else values) * (count // len(values)))
    return list(map(Answer._make, zip(*whole, strict=True)))


def unanswered(sample: Sample | EvalSampleSummary) -> Answer:
    """A row that has only the question."""
    metadata, text = sample.metadata or {}, str(sample.input)
    category, categories = metadata.get("category"), marks.categories_of(metadata)
    if categories and not metadata.get("question", "").startswith(prefix := f"{categories[0]} · "):
        text = text.removeprefix(prefix)  # As in older logs.
    assert sample.id is not None
    return Answer(
        sample.id,
        1,
        Outcome.MISSING,
        category=category and sys.intern(category),
        sha256=sys.intern(metadata.get("question_sha256", "")),
        options=metadata.get("options"),
        amount=metadata.get("amount"),
        question=sys.intern(text[:_LONGEST_IN_SUMMARY]),
        key=sys.intern(marks.target_text(sample.target)),
        categories=tuple(map(sys.intern, metadata.get("categories", ()))),
        group=metadata.get("group"),
        weightings=marks.weightings_of(metadata),
        cluster=marks.cluster_of(metadata),
        details={name: _label(v) for name, v in metadata.items() if name not in _NOT_LABELS},
        request=sys.intern(metadata.get(REQUEST, "")),
    )


def _label(value: object) -> object:
    """The same from a sample and from its summary."""
    label = " ".join(value.split()) if isinstance(value, str) else value
    return None if len(str(label)) > _LONGEST_IN_SUMMARY else label


def _answer(summary: EvalSampleSummary, name: str, log: str) -> Answer:
    score, asked = (summary.scores or {}).get(name), unanswered(summary)
    notes, judge = (score and score.metadata) or {}, summary.role_usage.get("grader")
    is_shortened = str in map(type, map(notes.get, (FIELDS, marks.FAULTS)))
    if is_shortened or len(asked.key) > _LONGEST_IN_SUMMARY:
        [(_, whole)] = samples_of([asked._replace(epoch=summary.epoch, log=log)])
        asked = asked._replace(key=marks.target_text(whole.target))
        notes = (score and (whole.scores or {})[name].metadata) or {}
    return asked._replace(
        epoch=summary.epoch,
        outcome=marks.outcome_of(score),
        log=log,
        ordering=Ordering(*summary.metadata[ORDER]) if ORDER in summary.metadata else None,
        cut_off=bool(notes.get("cut_off")),
        fitted=bool(notes.get("fitted")),
        rotated="letters" in notes,
        seconds=notes.get("seconds"),
        spent=Spent.of(notes.get("usage")),
        served=tuple(map(sys.intern, notes.get("served") or ())),
        cause=without_keys(str(cause)) if (cause := notes.get("cause") or summary.error) else "",
        partial_mark=marks.mark_of(score) % 1,
        fields=notes.get(FIELDS) or {},
        faults={"": "no_json"}
        if notes.get("why") == marks.NO_JSON
        else notes.get(marks.FAULTS, {}),
        labels=tuple(map(sys.intern, notes.get(marks.LABELS, ()))),
        read=sys.intern((score and score.answer) or ""),
        score_name=name,
        stray=bool(notes.get("stray")),
        unread="unread" in notes,
        has_unread_text=bool(score and _has_unread_text(score)),
        authors_score=notes.get("authors_score", notes.get("authors_correct")),
        judge_spent=Spent.of(vars(judge) if judge else notes.get(JUDGE_USAGE)),
        judge_served=notes.get("judge_served"),
        pointed=Pointed.of(notes[marks.POINTED]) if marks.POINTED in notes else None,
        calibration_spent=Spent.of(notes.get("calibration_usage")),
    )


def _has_unread_text(score: Score) -> bool:
    notes, outcome = score.metadata or {}, marks.outcome_of(score)
    if outcome is Outcome.WRONG:
        # The first rule for open answers called a sentence wrong if it found no answer in it.
        is_first_rule = "rule_version" not in notes and _BY_RULE in (score.explanation or "")
        return is_first_rule and len((score.answer or "").split()) > _LONGEST_ANSWER
    # Older logs give no `why`.
    is_empty = "why" in notes or score.reason in ("refusal", "no_response")
    return outcome is Outcome.NO_ANSWER and not is_empty and notes.get("rule") != "no text"


def samples_of(
    answers: Sequence[Answer],
    *,
    with_images: bool = False,
    with_store: bool = False,
    guard: Guard = refusing,
) -> Iterator[tuple[Answer, EvalSample]]:
    """The logged sample of each row that its run reached, without its transcript."""
    without = {"events", "events_data"}
    without |= set() if with_store else {"store"}
    without |= set() if with_images else {"messages", "attachments"}
    by_log = defaultdict(list)
    for answer in (each for each in answers if each.sha256):
        by_log[answer.log].append(answer)
    for log, own in by_log.items():
        samples = []
        with guard(log):
            # Reading them one by one would parse the log's table of contents each time.
            keys = [(a.id if a.logged_id is None else a.logged_id, a.epoch) for a in own]
            samples = read_eval_log_samples_by_id(log, keys, exclude_fields=without)
        yield from zip(own, samples, strict=False)

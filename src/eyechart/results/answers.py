"""What one log says of each question, read from its summaries."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from inspect_ai.log import (
    EvalSample,
    EvalSampleSummary,
    read_eval_log_samples_by_id,
)
from inspect_ai.model import ModelUsage
from inspect_ai.scorer import Score

from eyechart.calls.memory import without_collections
from eyechart.datasets.questions import RESERVED
from eyechart.files.cache import Cached
from eyechart.files.columns import SET_ASIDE, loose
from eyechart.inspect_internals import read_summaries
from eyechart.redaction import without_keys
from eyechart.results.markings import MarkedBy, scores_by_marking
from eyechart.store.figures import PLAIN, Scored, Weighting, Weightings, cluster_of, weightings_of
from eyechart.store.logs import Guard, refusing
from eyechart.store.outcomes import (
    FIELDS,
    Outcome,
    categories_of,
    mark_of,
    outcome_for,
    outcome_of,
    target_text,
)
from eyechart.store.sources import Source, read_source
from eyechart.store.suite import ORDER, Ordering, ordering_of
from eyechart.store.usage import billed_output

QuestionId = int | str

_NOT_COLUMNS = RESERVED - {"group", "options"} | {
    "question",
    "question_sha256",
    "categories",
    ORDER,
}

_LONGEST_GIVEN = 80
_BY_RULE = "Does not match the reference"
_LONGEST_ANSWER = 3
"""In words. What is longer may be a whole reply."""
_BULK = {"events", "events_data", "store", "messages", "attachments"}
_NO_TEXT = ("refusal", "no_response")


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
    """One question in one epoch."""

    id: QuestionId
    epoch: int
    outcome: Outcome
    category: str | None = None
    """None for a question that no log reached."""
    sha256: str = ""
    options: int | None = None
    amount: float | None = None
    """Its level, on the eye chart."""
    stray: bool = False
    cut_off: bool = False
    fitted: bool = False
    seconds: float | None = None
    spent: Spent | None = None
    judge_spent: Spent | None = None
    log: str = ""
    score_name: str = ""
    """The name of its score in that log, which may hold several."""
    served: tuple[str, ...] = ()
    """The models that the server said it used."""
    judge_served: str | None = None
    categories: tuple[str, ...] = ()
    """As they are shown. `category` is the first, as the data has it."""
    group: QuestionId | None = None
    weightings: Weightings = PLAIN
    cluster: QuestionId | None = None
    authors_correct: bool | None = None
    """By the rule of the benchmark's authors, if it has one."""
    unread: bool = False
    """No rule could read it, so it went to the judge."""
    rotated: bool = False
    details: Mapping[str, object] | None = None
    """The columns that a report is broken down by."""
    ordering: Ordering | None = None
    key: str = ""
    """The right answer."""
    given: str = ""
    """The letter that was read, or the end of an open answer."""
    has_unread_text: bool = False
    """It counts as wrong only because no rule could read its text."""
    cause: str = ""
    """Why it is missing."""
    partial_mark: float = 0
    question: str = ""
    """As the viewer lists it."""
    read: str = ""
    """What was marked."""
    fields: Mapping[str, float] = {}
    """The marks of its named parts, if its scorer gave any."""

    @property
    def score(self) -> float:
        """Its mark, from 0 to 1."""
        is_partial = self.outcome is Outcome.PARTIAL
        return self.partial_mark if is_partial else float(self.outcome is Outcome.CORRECT)

    def marked(self, score: float) -> "Answer":
        return self._replace(outcome=outcome_for(score), partial_mark=score % 1)

    def as_answer(self, value: float | None = None) -> Scored:
        value = self.score if value is None else value
        return Scored(self.id, self.epoch, value, self.weightings, self.cluster)

    @property
    def shown_categories(self) -> tuple[str, ...]:
        return self.categories or tuple(categories_of({"category": self.category}))


Sets = dict[str, tuple[MarkedBy, list[Answer]]]
SMALLEST_CACHED = 200_000
"""In bytes. A smaller log is read in no time."""
_already_read: WeakKeyDictionary[Source, Sets] = WeakKeyDictionary()
# What JSON forgets of an attempt's fields.
_KINDS: dict[str, Callable[[Any], object]] = {
    "outcome": Outcome,
    "category": sys.intern,
    "sha256": sys.intern,
    "key": sys.intern,
    "given": sys.intern,
    "spent": Spent._make,
    "judge_spent": Spent._make,
    "served": tuple,
    "categories": tuple,
    "weightings": lambda weightings: {
        name: Weighting(*place) for name, place in weightings.items()
    },
    "ordering": Ordering._make,
}


def read_answers(location: str | Source, by: Sequence[str] = ()) -> Sets:
    """For each way that the log was marked, in order, by the name of its scores."""
    source = location if isinstance(location, Source) else read_source(location)
    if by:
        return _read(source, by)
    if source not in _already_read:
        cached = Cached.of(Path(source.location), SMALLEST_CACHED)
        if cached and (kept := cached.read()):
            _already_read[source] = _restored(kept, source.location)
        else:
            _already_read[source] = _read(source, ())
            if cached:
                cached.write(_stored(_already_read[source]))
    return _already_read[source]


def _stored(sets: Sets) -> object:
    """By column, without those in which all the attempts agree."""

    def columns(attempts: Sequence[Answer]) -> list[Sequence[object]]:
        return [c[:1] if c.count(c[0]) == len(c) else c for c in zip(*attempts, strict=True)]

    return {name: [marking, len(own), columns(own)] for name, (marking, own) in sets.items()}


def _restored(stored: Mapping[str, Any], log: str) -> Sets:
    def column(name: str, values: list[Any], count: int) -> list[Any]:
        if kind := _KINDS.get(name):
            values = [None if value is None else kind(value) for value in values]
        return ([log] if name == "log" else values) * (count // len(values))

    sets = {}
    for name, (marking, count, columns) in stored.items():
        whole = map(column, Answer._fields, columns, repeat(count))
        sets[name] = MarkedBy(*marking), list(map(Answer._make, zip(*whole, strict=True)))
    return sets


@without_collections()
def _read(source: Source, by: Sequence[str]) -> Sets:
    summaries = read_summaries(source.location)
    sets, log = {}, source.location
    for n, (marking, names) in enumerate(scores_by_marking(source, summaries)):
        attempts = [_attempt(*each, log, by) for each in zip(summaries, names, strict=True)]
        name = next(filter(None, names), "")
        sets[f"{name} ({n})" if name in sets else name] = marking, attempts
    return sets


def _attempt(summary: EvalSampleSummary, name: str, location: str, by: Sequence[str]) -> Answer:
    score = (summary.scores or {}).get(name)
    notes = (score.metadata if score else None) or {}
    judge = summary.role_usage.get("grader")
    category = summary.metadata.get("category")
    return Answer(
        id=summary.id,
        epoch=summary.epoch,
        outcome=outcome_of(score),
        category=category and sys.intern(category),
        sha256=sys.intern(summary.metadata.get("question_sha256", "")),
        options=summary.metadata.get("options"),
        amount=summary.metadata.get("amount"),
        stray=bool(notes.get("stray")),
        cut_off=bool(notes.get("cut_off")),
        fitted=bool(notes.get("fitted")),
        seconds=notes.get("seconds"),
        spent=Spent.of(notes.get("usage")),
        judge_spent=Spent.of(vars(judge) if judge else None),
        log=location,
        categories=tuple(map(sys.intern, summary.metadata.get("categories", ()))),
        group=summary.metadata.get("group"),
        weightings=weightings_of(summary.metadata),
        cluster=cluster_of(summary.metadata),
        authors_correct=notes.get("authors_correct"),
        unread="unread" in notes,
        rotated="letters" in notes,
        details=_columns(summary.metadata, by) if by else None,
        ordering=ordering_of(summary.metadata),
        key=sys.intern(target_text(summary.target)),
        given=sys.intern(((score and score.answer) or "")[-_LONGEST_GIVEN:]),
        score_name=name,
        partial_mark=mark if 0 < (mark := mark_of(score)) < 1 else 0,
        question=sys.intern(_question(summary)),
        read=sys.intern((score and score.answer) or ""),
        fields=_fields(summary, name, notes.get(FIELDS) or {}, location),
        served=tuple(map(sys.intern, notes.get("served") or ())),
        judge_served=notes.get("judge_served"),
        has_unread_text=_has_unread_text(score),
        cause=without_keys(str(cause)) if (cause := notes.get("cause") or summary.error) else "",
    )


def _question(summary: EvalSampleSummary) -> str:
    """In older logs, its category stands before it."""
    text, [category, *_] = str(summary.input), categories_of(summary.metadata) or [""]
    is_its_own = summary.metadata.get("question", "").startswith(prefix := f"{category} · ")
    return text if is_its_own and not text.startswith(2 * prefix) else text.removeprefix(prefix)


def _fields(summary: EvalSampleSummary, name: str, kept: object, log: str) -> dict[str, float]:
    if isinstance(kept, dict):
        return kept
    # They were too many for a summary.
    [sample] = read_eval_log_samples_by_id(log, [(summary.id, summary.epoch)], exclude_fields=_BULK)
    return dict(((sample.scores or {})[name].metadata or {})[FIELDS])


def _has_unread_text(score: Score | None) -> bool:
    if score is None:
        return False
    notes, outcome = score.metadata or {}, outcome_of(score)
    if outcome is Outcome.WRONG:
        # The first rule for open answers called a sentence wrong if it found no answer in it.
        is_first_rule = "rule_version" not in notes and _BY_RULE in (score.explanation or "")
        return is_first_rule and len((score.answer or "").split()) > _LONGEST_ANSWER
    # Older logs give no `why`.
    is_empty = "why" in notes or notes.get("rule") == "no text"
    return outcome is Outcome.NO_ANSWER and not is_empty and score.reason not in _NO_TEXT


def _columns(metadata: Mapping[str, Any], wanted: Sequence[str]) -> dict[str, object]:
    """Every column's name, so that a mistake can be answered, and the values of those `wanted`."""
    own = {name: value for name, value in metadata.items() if name not in _NOT_COLUMNS}
    own |= {name.removeprefix(SET_ASIDE.format("")): value for name, value in own.items()}
    own["category"] = categories_of(metadata)
    kept = set(map(loose, wanted))
    return {sys.intern(name): value if loose(name) in kept else None for name, value in own.items()}


def samples_of(
    attempts: Sequence[Answer],
    *,
    with_images: bool = False,
    with_store: bool = False,
    guard: Guard = refusing,
) -> Iterator[tuple[Answer, EvalSample]]:
    """The logged sample of each attempt that its run reached, without its transcript."""
    without = {
        "events",
        "events_data",
        *(() if with_store else ("store",)),
        *(() if with_images else ("messages", "attachments")),
    }
    by_log = defaultdict(list)
    for attempt in attempts:
        if attempt.sha256:
            by_log[attempt.log].append(attempt)
    for log, own in by_log.items():
        samples = []
        with guard(log):
            # Reading them one by one would parse the log's table of contents each time.
            keys = [(attempt.id, attempt.epoch) for attempt in own]
            samples = read_eval_log_samples_by_id(log, keys, exclude_fields=without)
        yield from zip(own, samples, strict=False)

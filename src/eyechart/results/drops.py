"""Where a candidate got worse: in which field or category, on which replies, and why."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal

from pydantic import BaseModel

from eyechart.calls.replies import reply_text
from eyechart.results.answers import Answer, samples_of
from eyechart.results.pairs import Pair
from eyechart.rules.fields import as_object, flattened
from eyechart.store.logs import Skipped
from eyechart.store.marks import Outcome

_EXAMPLES = 3
_CAUSES = {
    "cut_off": "the reply now hits the token limit",
    "no_json": "the reply is no longer JSON",
    "no_answer": "the reply now gives no answer that we can read",
    "missing": "the reply now leaves it out",
    "invented": "the reply now gives more than the key has",
    "swapped": "the day and the month have changed places",
    "ambiguous": "its value could be read in two ways. For a date, -T dates says which is meant",
}


class Example(BaseModel):
    id: int | str
    key: str
    baseline: str
    candidate: str


class Drop(BaseModel):
    """On a part of a benchmark, or on the whole."""

    kind: Literal["field", "category", "benchmark"]
    name: str
    baseline: float
    candidate: float
    p_holm: float
    cause: str | None
    examples: list[Example]


def _losses(pairs: Sequence[Pair]) -> Iterator[tuple[Answer, Answer]]:
    """The candidate's worst answer and the baseline's best, those that were wholly right first."""
    for after, before in sorted((p for p in pairs if p.lead < 0), key=lambda pair: pair.lead):
        yield min(after, key=lambda a: a.score), max(before, key=lambda a: a.score)


def cause_of(pairs: Sequence[Pair], field: str | None) -> str | None:
    """If one accounts for most of the questions that lost marks."""

    def fault(answer: Answer) -> str:
        if answer.cut_off or answer.outcome is Outcome.NO_ANSWER:
            return "cut_off" if answer.cut_off else answer.faults.get("", "no_answer")
        return answer.faults.get(field or "", "")

    counts = Counter(fault(after) for after, _ in _losses(pairs))
    for cause, count in counts.most_common(1):
        if cause in _CAUSES and 2 * count > counts.total():
            return (
                f"On {count} of the {counts.total()} questions that lost marks, {_CAUSES[cause]}."
            )
    return None


def examples_of(pairs: Sequence[Pair], field: str | None) -> list[Example]:
    def value(text: str) -> str:
        found = dict(flattened(as_object(text) or {}))
        return json.dumps(found[field], ensure_ascii=False) if field in found else text

    def said(answer: Answer) -> str:
        """A summary has only the start of a long answer, and nothing of one that wasn't read."""
        for _, sample in samples_of([answer] * bool(answer.log), guard=Skipped().reading):
            score = (sample.scores or {}).get(answer.score_name)
            return (
                value(score.answer) if score and score.answer else reply_text(sample.output)[-300:]
            )
        return value(answer.read)

    return [
        Example(id=after.id, key=value(after.key), baseline=said(before), candidate=said(after))
        for after, before in list(_losses(pairs))[:_EXAMPLES]
    ]

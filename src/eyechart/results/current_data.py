"""Stored answers, joined to the questions as the data has them today."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from eyechart.results.answers import Answer, QuestionId, unanswered
from eyechart.store.outcomes import Outcome
from eyechart.store.sources import Source

if TYPE_CHECKING:
    from eyechart.tasks.question_task import QuestionTask

Labels = dict[QuestionId, Mapping[str, object]]
"""Each question's `details`."""

_MOST_TRIED = 200
"""Of the questions that read alike. A sheet may ask one question of thousands of pictures."""


class CurrentQuestions:
    def __init__(self, task: "QuestionTask") -> None:
        self.task = task

    @cached_property
    def rows(self) -> dict[QuestionId, Answer]:
        return {row.id: row for row in map(unanswered, self.task.dataset)}

    def ids(self, stored: Iterable[Answer], search: bool = True) -> dict[QuestionId, QuestionId]:
        """Today's id of each stored question that is still sent as it was, by its stored id.

        `stored` are of one version of the data. An older log has no hash of the request, so its
        questions are known by their own hashes, or with `search` by their former keys and labels.
        """
        old = {answer.id: answer for answer in stored if answer.sha256}
        by_request = {row.request: id for id, row in self.rows.items()}
        found = {id: by_request[a.request] for id, a in old.items() if a.request in by_request}
        free = dict.fromkeys(self.rows.keys() - found.values())

        def take(id: QuestionId, candidates: Iterable[QuestionId]) -> None:
            fitting = (n for n in candidates if self._was(old[id], n))
            if (new := next(fitting, None)) is not None:
                found[id] = new
                del free[new]

        for id in (id for id in old if id not in found and id in free):
            take(id, [id] if old[id].sha256 == self.rows[id].sha256 else [])
        for field in ("sha256", "question") if search else ("sha256",):
            alike = defaultdict(list)
            for id, row in self.rows.items():
                alike[getattr(row, field)].append(id)
            for id in sorted(old.keys() - found.keys(), key=lambda id: (len(str(id)), str(id))):
                left = (n for n in alike[getattr(old[id], field)] if n in free)
                take(id, islice(left, _MOST_TRIED))
        return found

    def joined(self, answer: Answer, id: QuestionId) -> Answer:
        """As an answer to today's question `id`. A mark that went by another key doesn't stand."""
        today = self.rows[id]
        if answer.sha256 != today.sha256 and answer.sha256 != self._hash_with_labels(answer, id):
            answer = answer._replace(outcome=Outcome.MISSING, cause="its key has changed")
            answer = answer._replace(partial_mark=0, fields={}, score_name="")
        return answer.with_question_of(today)._replace(id=id, logged_id=answer.id)

    def _was(self, answer: Answer, id: QuestionId) -> bool:
        """Whether question `id` differs from `answer`'s in its key and labels at most."""
        if answer.options != self.rows[id].options:
            return False
        keys = ((), [answer.key], answer.key.split(" | "))
        hashes = (self._hash_with_labels(answer, id, own) for own in keys)
        return answer.sha256 == self.rows[id].sha256 or answer.sha256 in hashes

    def _hash_with_labels(self, answer: Answer, id: QuestionId, keys: Sequence[str] = ()) -> str:
        question = self.task.questions.questions[id]
        return replace(
            question,
            category=answer.category or "",
            categories=answer.categories[1:],
            group=answer.group,
            weightings=answer.weightings,
            known_by=keys or question.known_by,
        ).digest


def latest_labels(logs: Iterable[tuple[Source, Iterable[Answer]]]) -> Labels:
    """Labels can change without changing the data's hash. `logs` are of one hash, oldest first."""
    labels: Labels = {}
    for source, answers in logs:
        labels |= {answer.id: answer.details for answer in answers}
        labels |= dict(source.record.suite.labels if source.record.suite else ())
    return labels

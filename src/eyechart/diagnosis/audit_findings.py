"""What an audit found."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel

from eyechart.diagnosis.audit_items import Item, Judged, Opinion
from eyechart.stats.agreement import Agreement, agreement


class Disagreement(BaseModel):
    id: int | str
    epoch: int
    question: str
    reference: str
    response: str
    first: bool
    second: bool
    first_reason: str
    second_reason: str


class Lacking(BaseModel):
    id: int | str
    cause: str


class Draw(BaseModel):
    """Which sample of which run."""

    title: str
    name: str
    first_judge: str
    questions: int
    eligible: int
    seed: int
    sampled: int

    @classmethod
    def of(cls, judged: Judged, seed: int, sampled: int) -> "Draw":
        return cls(
            title=judged.board.title,
            name=judged.run.name,
            first_judge=judged.first_judge,
            questions=len(judged.run.questions),
            eligible=judged.eligible,
            seed=seed,
            sampled=sampled,
        )


class Findings(Agreement, Draw):
    second_judge: str
    disagreements: list[Disagreement]
    lacking: list[Lacking]
    """Items with no second verdict, other than rows deleted from a sheet."""
    warnings: list[str]
    complete: bool


def findings(
    draw: Draw,
    second_judge: str,
    items: Sequence[Item],
    opinions: Mapping[str, Opinion],
    causes: Mapping[str, str],
    warnings: Sequence[str] = (),
) -> Findings:
    """`opinions`, and the `causes` of their absence, are by an item's digest."""
    pairs = [(item, opinions[item.digest]) for item in items if item.digest in opinions]
    return Findings(
        **draw.model_dump(),
        **agreement((item.first.correct, other.correct) for item, other in pairs).model_dump(),
        second_judge=second_judge,
        disagreements=[
            Disagreement(
                id=item.id,
                epoch=item.epoch,
                question=item.problem,
                reference=item.reference,
                response=item.response,
                first=item.first.correct,
                second=other.correct,
                first_reason=item.first.reason,
                second_reason=other.reason,
            )
            for item, other in pairs
            if item.first.correct != other.correct
        ],
        lacking=[
            Lacking(id=item.id, cause=causes[item.digest])
            for item in items
            if item.digest not in opinions
        ],
        warnings=list(warnings),
        complete=len(pairs) == draw.sampled,
    )

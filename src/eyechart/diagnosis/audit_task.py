"""The Inspect task in which a second judge marks answers that a run already holds."""

from collections.abc import Mapping, Sequence

from inspect_ai import Task
from inspect_ai.dataset import Sample

from eyechart.calls.call import DEFAULT_CONFIG
from eyechart.calls.display import sample_list
from eyechart.calls.watch import Watch
from eyechart.diagnosis.audit_items import Item
from eyechart.scorers.judge_prompt import JudgePrompt
from eyechart.scorers.perception_judge import perception_judge
from eyechart.solvers.logged_answer import logged_answer
from eyechart.store.sources import JOB

NAME = "audit"
RECORD = JOB + NAME
DIGEST = "item"


def audit_task(items: Sequence[Item], prompt: JudgePrompt, record: Mapping[str, str]) -> Task:
    outputs = {item.digest: item.output for item in items}
    samples = [
        Sample(
            id=item.id,
            input=item.problem or "(no text)",
            target=item.reference,
            metadata={"question": item.problem, "category": "sampled", DIGEST: item.digest},
        )
        for item in items
    ]
    return Task(
        name=NAME,
        dataset=samples,
        solver=logged_answer(lambda state: outputs[state.metadata[DIGEST]]),
        scorer=perception_judge(prompt.file),
        config=DEFAULT_CONFIG,
        early_stopping=Watch([]),
        metadata={RECORD: dict(record)},
        viewer=sample_list("perception_judge"),
    )

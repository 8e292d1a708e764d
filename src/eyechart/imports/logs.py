"""Marked replies as an ordinary Inspect log."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any
from uuid import uuid4

from inspect_ai.log import (
    EvalConfig,
    EvalDataset,
    EvalLog,
    EvalSample,
    EvalSpec,
    EvalStats,
    recompute_metrics,
)
from inspect_ai.model import ChatMessage, ChatMessageUser, GenerateConfig, ModelConfig
from inspect_ai.scorer import Scorer
from inspect_ai.util import registry_info

from eyechart.calls.display import sample_list, without_markup
from eyechart.imports.joining import Key
from eyechart.imports.marking import Marked
from eyechart.imports.questions import Asked
from eyechart.results.answers import read_answers
from eyechart.store.logs import logs_in, refusing
from eyechart.store.outcomes import Outcome
from eyechart.store.record import RunRecord
from eyechart.store.settings import JUDGE_TEMPERATURE, judge_role
from eyechart.store.sources import source_of

_IN_NAME = "_imported-"


def make_log(
    asked: Asked,
    record: RunRecord,
    marked: Mapping[Key, Marked],
    model: str,
    scorer: Scorer,
    judge: str | None,
) -> EvalLog:
    assert record.imported is not None
    assert record.description is not None
    now, id = datetime.now(UTC).isoformat(timespec="seconds"), record.imported.sha256[:22]
    questions, task = asked.task.questions, asked.task
    tags = record.description.title_of(questions.origin, questions.name)
    tags = list(map(without_markup, [*tags, f"imported from {record.imported.harness}"]))
    role = judge and ModelConfig(model=judge, config=GenerateConfig(temperature=JUDGE_TEMPERATURE))
    spec = EvalSpec(
        eval_id=uuid4().hex,
        run_id=uuid4().hex,
        created=now,
        task=f"eyechart/{record.benchmark}",
        task_id=id,
        task_version=task.version,
        task_display_name=", ".join(tags),
        tags=tags,
        dataset=EvalDataset(
            name=questions.name,
            location=questions.location,
            samples=len(questions.questions),
            sample_ids=list(dict.fromkeys(id for id, _ in marked)),
        ),
        model=model,
        model_roles={"grader": role} if role else None,
        config=EvalConfig(epochs=max(epoch for _, epoch in marked), log_images=False),
        packages={name: version(name) for name in ("inspect_ai", "eyechart")},
        metadata=record.as_metadata(),
        scorers=[_described(scorer, record)],
        viewer=sample_list(record.scoring),
        headline_metric=task.headline_metric,
    )
    samples = [_sample(key, each, record.scoring, now) for key, each in marked.items()]
    stats = EvalStats(started_at=now, completed_at=now)
    log = EvalLog(status="success", eval=spec, samples=samples, stats=stats)
    recompute_metrics(log)
    return log


def _described(scorer: Scorer, record: RunRecord) -> Any:
    """As a header lists a scorer, so that Inspect can compute its metrics and score again."""
    metrics = [{"name": registry_info(m).name} for m in registry_info(scorer).metadata["metrics"]]
    is_ours = record.judge_prompt in (None, "eyechart")
    options = {} if is_ours else {"judge_prompt": record.judge_prompt}
    return {"name": record.scoring, "options": options, "metrics": metrics, "metadata": {}}


def _sample(key: Key, marked: Marked, scorer: str, now: str) -> EvalSample:
    output, saved = marked.state.output, marked.saved
    messages: list[ChatMessage] = [
        ChatMessageUser(content=saved.prompt if saved and saved.prompt else marked.question.text)
    ]
    return EvalSample(
        id=key[0],
        epoch=key[1],
        input=marked.sample.input,
        target=marked.sample.target,
        messages=messages + [choice.message for choice in output.choices],
        output=output,
        scores={scorer: marked.score},
        metadata=marked.sample.metadata or {},
        store=dict(marked.state.store.items()),
        role_usage={"grader": marked.judge_usage} if marked.judge_usage else {},
        uuid=uuid4().hex,
        started_at=now,
        completed_at=now,
    )


def place_of(log: EvalLog, folder: str) -> str:
    """Named as Inspect names its logs. The model's name is the user's text, so it is left out."""
    task = re.sub(r"[\W_]", "-", log.eval.task.rpartition("/")[2])
    stamp = log.eval.created.replace(":", "-").replace("+", "-")
    return f"{folder}/{stamp}{_IN_NAME}{task}_{log.eval.task_id}.eval"


def earlier_imports(folder: str) -> list[EvalLog]:
    return logs_in(folder, _IN_NAME)


def contradicts(
    log: EvalLog, record: RunRecord, judge: str | None, marked: Mapping[Key, Marked]
) -> bool:
    """Whether `log` would share a row with these replies, and is of another run."""
    theirs, role = RunRecord.of(log), judge_role(log)
    if not (theirs and theirs.imported and record.imported):
        return False
    ours = (record.benchmark, record.data.sha256, record.scoring, record.imported.harness, judge)
    them = (theirs.benchmark, theirs.data.sha256, theirs.scoring, theirs.imported.harness)
    if ours != (*them, role and role.model) or record.rule_version != theirs.rule_version:
        return False
    with refusing(log.location):
        sets = read_answers(source_of(log, theirs)).values()
    return any(
        Outcome.MISSING not in (attempt.outcome, own.outcome) and attempt.outcome is not own.outcome
        for _, attempts in sets
        for attempt in attempts
        if (own := marked.get((attempt.id, attempt.epoch)))
    )

"""Marked replies as an ordinary Inspect log."""

import re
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
    HeadlineMetric,
    recompute_metrics,
)
from inspect_ai.model import ChatMessageUser, GenerateConfig, ModelConfig
from inspect_ai.util import registry_info

from eyechart.calls.display import sample_list, without_markup
from eyechart.imports.importing import Import
from eyechart.imports.marking import MarkedReply
from eyechart.results.answers import read_answers
from eyechart.results.tables import printable
from eyechart.store.figures import SCORE
from eyechart.store.logs import logs_in, refusing, write_whole
from eyechart.store.outcomes import Outcome
from eyechart.store.record import RunRecord
from eyechart.store.settings import JUDGE_TEMPERATURE, judge_role
from eyechart.store.sources import source_of

_IN_NAME = "_imported-"


def write_log(done: Import) -> tuple[str, bool]:
    """Where the log is, and whether it is new. One that the folder has is left as it is."""
    imported, folder, given = done.record.imported, done.options.log_dir, done.model
    assert imported is not None
    for log in (earlier := logs_in(folder, _IN_NAME)):
        if imported.sha256.startswith(log.eval.task_id):
            done.model = log.eval.model
            return log.location.removeprefix("file://"), False
    # Two runs under one name would be merged into one row.
    for suffix in (printable(done.run.file.stem), imported.sha256[:8]):
        if any(_contradicts(log, done) for log in earlier if log.eval.model == done.model):
            done.model = f"{given} ({suffix})"
    if done.model != given:
        note = f"The folder has another run of {given}, so this one is {done.model}."
        done.run.notes.append(note)
    # Named as Inspect names its logs. The model's name is the user's text, so it is left out.
    log, task = _log(done), re.sub(r"[\W_]", "-", done.record.benchmark)
    stamp = re.sub("[:+]", "-", log.eval.created)
    write_whole(log, location := f"{folder}/{stamp}{_IN_NAME}{task}_{log.eval.task_id}.eval")
    return location, True


def _log(done: Import) -> EvalLog:
    record, marked, scorer, judge = done.record, done.marked, done.scorer, done.judge_model
    assert record.imported is not None
    assert record.description is not None
    now, id = datetime.now(UTC).isoformat(timespec="seconds"), record.imported.sha256[:22]
    questions, task = done.task.questions, done.task
    tags = record.description.title_of(questions.origin, questions.name)
    tags = list(map(without_markup, [*tags, f"imported from {record.imported.harness}"]))
    role = judge and ModelConfig(model=judge, config=GenerateConfig(temperature=JUDGE_TEMPERATURE))
    # As a header lists a scorer, so that Inspect can compute its metrics and score again.
    metrics = [{"name": registry_info(m).name} for m in registry_info(scorer).metadata["metrics"]]
    options = {"judge_prompt": file} if (file := judge and done.prompt.file) else {}
    listed: Any = {"name": record.scoring, "options": options, "metrics": metrics, "metadata": {}}
    is_partial = any(each.outcome is Outcome.PARTIAL for each in marked.values())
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
        model=done.model,
        model_roles={"grader": role} if role else None,
        config=EvalConfig(epochs=max(epoch for _, epoch in marked), log_images=False),
        packages={name: version(name) for name in ("inspect_ai", "eyechart")},
        metadata=record.as_metadata(),
        scorers=[listed],
        viewer=sample_list(record.scoring),
        headline_metric=HeadlineMetric(metric=SCORE) if is_partial else task.headline_metric,
    )
    samples = [_sample(each, record.scoring, now) for each in marked.values()]
    stats = EvalStats(started_at=now, completed_at=now)
    log = EvalLog(status="success", eval=spec, samples=samples, stats=stats)
    recompute_metrics(log)
    return log


def _sample(marked: MarkedReply, scorer: str, now: str) -> EvalSample:
    output, prompt = marked.state.output, marked.saved and marked.saved.prompt
    asked = ChatMessageUser(content=prompt or marked.question.text)
    return EvalSample(
        id=marked.question.id,
        epoch=marked.state.epoch,
        input=marked.sample.input,
        target=marked.sample.target,
        messages=[asked, *(choice.message for choice in output.choices)],
        output=output,
        scores={scorer: marked.score},
        metadata=marked.sample.metadata or {},
        store=dict(marked.state.store.items()),
        role_usage={"grader": marked.judge_usage} if marked.judge_usage else {},
        uuid=uuid4().hex,
        started_at=now,
        completed_at=now,
    )


def _contradicts(log: EvalLog, done: Import) -> bool:
    """Whether `log` would share a row with these replies, and is of another run."""

    def ranking(record: RunRecord, judge: str | None) -> tuple[object, ...]:
        data = record.benchmark, record.data.sha256, record.imported and record.imported.harness
        return data, record.scoring, record.rule, record.rule_version, judge

    theirs, role, ours = RunRecord.of(log), judge_role(log), ranking(done.record, done.judge_model)
    if not theirs or ranking(theirs, role.model if role else None) != ours:
        return False
    with refusing(log.location):
        answers = [each for _, own in read_answers(source_of(log, theirs)).values() for each in own]
    return any(
        (answer.outcome, answer.score) != (own.outcome, own.mark)
        for answer in answers
        if (own := done.marked.get((answer.id, answer.epoch)))
        and Outcome.MISSING not in (answer.outcome, own.outcome)
    )

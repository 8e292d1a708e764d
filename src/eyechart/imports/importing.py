"""Importing one saved run: checked and marked first, and only then paid for and written."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any, NamedTuple
from uuid import uuid4

import anyio
from inspect_ai import log as inspect_log
from inspect_ai.log import EvalLog, EvalSample
from inspect_ai.model import ChatMessageUser, GenerateConfig, ModelConfig
from inspect_ai.util import registry_info

from eyechart.calls.budget import Range, text_tokens
from eyechart.calls.call import LEAN
from eyechart.calls.display import sample_list, without_markup
from eyechart.calls.jobs import Job, Verdicts
from eyechart.calls.replies import why_no_text
from eyechart.datasets.benchmark import JudgeMode
from eyechart.errors import EyechartError
from eyechart.hashes import sha256_of
from eyechart.imports.gap import MarkedReply, ReplyKey, ScoreGap, mark_replies
from eyechart.imports.questions import join
from eyechart.imports.saved import SavedReply, SavedRun
from eyechart.results.answers import read_answers
from eyechart.results.costs import JudgeRates, has_rule_first
from eyechart.results.text import counted, printable
from eyechart.rules.rules import RULES
from eyechart.scorers.judge import JudgePrompt, tried_judge
from eyechart.scorers.marking import recorded_verdict
from eyechart.scorers.scores import missing, scorer_name
from eyechart.solvers.ask import SPENT
from eyechart.store.logs import Source, logs_in, refusing, write_whole
from eyechart.store.marks import SCORE, Outcome
from eyechart.store.prices import Price
from eyechart.store.record import PROVIDER, ImportRecord, RunRecord
from eyechart.store.settings import JUDGE_TEMPERATURE, judge_role, task_name
from eyechart.tasks.question_task import rule_version

MATCH, RECORDED = "match", "recorded"
_IN_NAME = "_imported-"


class ImportOptions(NamedTuple):
    benchmark: str | None = None
    model: str | None = None
    arguments: Mapping[str, Any] = {}
    """The task's, `dataset` among them."""
    judge: str | None = None
    """A model's name, `MATCH` or `RECORDED`."""
    judged: JudgeMode | None = None
    """Whether a judge model marks every open answer. By default, as the benchmark does."""
    judge_prompt: str | None = None
    log_dir: str = "logs"
    partial: bool = False
    allow_other_keys: bool = False


class Import:
    def __init__(self, run: SavedRun, options: ImportOptions) -> None:
        """Makes no call, and writes nothing."""
        if not run.replies:
            raise EyechartError(f"{run.file}: it has no replies.")
        if not (name := printable(options.model or run.model or "")):
            raise EyechartError(f"{run.file}: nothing says which model this is. Add --model NAME.")
        run.flag_failed_and_cut_off()
        self.run, self.options = run, options
        self.model = f"{PROVIDER}/{name.removeprefix(f'{PROVIDER}/')}"
        self.task, pairs = join(run, options.benchmark, options.arguments, options.allow_other_keys)
        self.unknown = [(saved.name, saved) for saved, question in pairs if not question]
        self.duplicates: list[tuple[int | str, SavedReply]] = []
        self.replies: dict[ReplyKey, SavedReply] = {}
        for saved, id in ((saved, question.id) for saved, question in pairs if question):
            # Of two replies to one question the later stands, unless its call failed.
            if earlier := self.replies.get((id, saved.epoch)):
                saved, earlier = (earlier, saved) if saved.failure else (saved, earlier)
                self.duplicates.append((id, earlier))
            self.replies[id, saved.epoch] = saved
        self.epochs = range(1, max(epoch for _, epoch in self.replies) + 1)
        self.is_partial, present = options.partial or run.is_limited, {id for id, _ in self.replies}
        ids = [id for id in self.task.questions.questions if id in present or not self.is_partial]
        asked = {(id, epoch): self.replies.get((id, epoch)) for epoch in self.epochs for id in ids}
        [by_rule] = self.task.scorer or []
        self.scorer = recorded_verdict() if options.judge == RECORDED else by_rule
        self.marked = anyio.run(mark_replies, self.task, asked, self.scorer, self.model)
        extra = [*self.unknown, *self.duplicates]
        self.gap = ScoreGap(run, self.task.benchmark.name, self.marked, extra)
        """It is worked out when it is first read, so take the verdicts before that."""
        self._choose_judge()

    def _choose_judge(self) -> None:
        options, marking, file = self.options, self.task.benchmark.marking, self.run.file
        # With `fallback`, a judge would get only the open answers that the rule can't tell.
        self._mode = options.judged or ("model" if marking.default == "model" else "fallback")
        rules = (RULES[q.rule] for q in self.task.questions.questions.values() if not q.options)
        if not marking.by_both or all(rule.comes_first or rule.always_tells for rule in rules):
            self._mode = "model"
        is_free = (options.judge or marking.default) in (MATCH, RECORDED, "fallback")
        self._for_judge = [] if is_free else list(filter(self._needs_judge, self.marked.values()))
        self.judge = options.judge or (None if self._for_judge else MATCH)
        self.judge_model = None if self.judge in (MATCH, RECORDED) else self.judge
        if self.judge_model and not marking.by_judge:
            raise EyechartError(f"--judge: {self.task.benchmark.title} is marked by rule.")
        self._has_marks = any(saved.mark is not None for saved in self.replies.values())
        if self.judge == RECORDED and not self._has_marks:
            raise EyechartError(f"{file}: it has no verdicts, which --judge recorded needs.")
        if self.judge_model:
            self.scorer = marking.scorer(self._mode, options.judge_prompt)
        self.prompt = JudgePrompt.load(None if is_free else options.judge_prompt)
        # A judge's calls get logs of their own, so that none is made twice.
        record = {"judge": self.judge, "judge_prompt_sha256": self.prompt.sha256}
        job = Job("verdicts", f"{options.log_dir}/verdicts", record)
        self._verdicts = Verdicts(job, lambda sample: str(sample.id))
        if self._for_judge:
            job.gather(self._verdicts, keep_recovered=False)

    def _has_rule_first(self, reply: MarkedReply) -> bool:
        return has_rule_first(self.task.benchmark.marking, self._mode, reply.question)

    def _needs_judge(self, reply: MarkedReply) -> bool:
        is_told = reply.outcome is not Outcome.NO_ANSWER and self._has_rule_first(reply)
        return not (is_told or reply.outcome is Outcome.MISSING or why_no_text(reply.state.output))

    @property
    def unjudged(self) -> list[MarkedReply]:
        """The replies on which a judge has yet to give a verdict."""
        return [each for each in self._for_judge if each.digest not in self._verdicts.known]

    def judge_cost(self, price: Price | None) -> Range | None:
        texts = [each.question.text + each.state.output.completion for each in self.unjudged]
        judged = sum(map(text_tokens, texts), Range()) * (1 / max(len(texts), 1))
        own = [usage for _, usage in self._verdicts.known.values() if usage]
        return JudgeRates(self.prompt, price).cost(Range.exactly(len(texts)), judged, own)

    def check_judge(self) -> None:
        if self.judge is None:
            calls = len(self.unjudged)
            own = "\n  --judge recorded        takes the file's own verdicts, with no call"
            needs = counted(calls, "reply needs", "replies need")
            raise EyechartError(
                f"{self.run.file}: {needs} a judge. Choose one:\n"
                f"  --judge PROVIDER/MODEL  makes {counted(calls, 'call')}\n"
                f"  --judge match           marks them by rule, with no call{own * self._has_marks}"
            )

    def take_verdicts(self, **limits: int | None) -> None:
        """The judge is asked for those that its logs lack."""
        if not self.judge_model:
            return
        if lacking := self.unjudged:
            samples = (each.sample.model_copy(update={"id": each.digest}) for each in lacking)
            replies = list(zip(samples, (each.state.output for each in lacking), strict=True))
            judge = tried_judge(self.judge_model, self.prompt)
            self._verdicts.ask(replies, self.scorer, judge, **LEAN | limits)
        for each in self._for_judge:
            if each.digest not in self._verdicts.known:
                cause = self._verdicts.causes.get(each.digest, "the judge was not asked")
                each.score = missing(each.state, cause, "grader_failed")
                continue
            score, each.judge_usage = self._verdicts.known[each.digest]
            notes = (score.metadata or {}) | each.state.store.get(SPENT, {}) | {"unread": True}
            if not self._has_rule_first(each):
                del notes["unread"]
            if "epoch" in notes:
                notes["epoch"] = each.state.epoch
            each.score = score.model_copy(update={"metadata": notes})

    def run_record(self) -> tuple[RunRecord, str]:
        """And the hash of the replies, the questions and the way of marking."""
        record, task = self.task.record.model_copy(), self.task
        options = replace(task.options, judge=self._mode if self.judge_model else "match")
        is_recorded = self.judge == RECORDED
        rule = 1 if is_recorded else rule_version(task.benchmark, task.questions, options)
        how = [self.judge, self.judge_model and self.prompt.sha256, self.run.harness, self.model]
        how += [f"{options.judge} {rule}"] * (rule > 1)
        how += [own.coordinates] if (own := self.gap.calibration) else []
        replies = [
            (key, (saved := each.saved) and (saved.reply, saved.stop, saved.mark), ours)
            for key, each in self.marked.items()
            for ours in [each.mark if each.outcome is Outcome.PARTIAL else each.outcome]
        ]
        record.imported = ImportRecord(
            harness=self.run.harness,
            file=self.run.file.name,
            sha256=sha256_of([record.benchmark, record.data.sha256, how, replies]),
            recorded_score=next((each.score for each in self.gap.explanations), None),
            token_limit=self.run.token_limit,
        )
        record.prompt_sha256, record.endpoints, record.rule_version = None, {}, rule
        if self.judge != MATCH:
            record.scoring, record.rule = scorer_name(self.scorer), None
        if self.judge_model:
            record.judge_prompt = self.prompt.file or "eyechart"
            record.judge_prompt_sha256 = self.prompt.sha256
        return record, record.imported.sha256


def write_log(done: Import) -> tuple[str, bool]:
    """Where the log is, and whether it is new. One that the folder has is left as it is."""
    (record, sha256), folder, given = done.run_record(), done.options.log_dir, done.model
    for log in (earlier := logs_in(folder, _IN_NAME)):
        if sha256.startswith(log.eval.task_id):
            done.model = log.eval.model
            return log.location.removeprefix("file://"), False
    # Two runs under one name would be merged into one row.
    for suffix in (printable(done.run.file.stem), sha256[:8]):
        if any(_contradicts(log, done, record) for log in earlier if log.eval.model == done.model):
            done.model = f"{given} ({suffix})"
    if (name := done.model) != given:
        done.run.notes.append(f"The folder has another run of {given}, so this one is {name}.")
    # Named as Inspect names its logs. The model's name is the user's text, so it is left out.
    log, task = _log(done, record, sha256[:22]), re.sub(r"[\W_]", "-", record.benchmark)
    stamp = re.sub("[:+]", "-", log.eval.created)
    write_whole(log, location := f"{folder}/{stamp}{_IN_NAME}{task}_{log.eval.task_id}.eval")
    return location, True


def _log(done: Import, record: RunRecord, task_id: str) -> EvalLog:
    assert record.description is not None
    task, questions, marked, judge = done.task, done.task.questions, done.marked, done.judge_model
    now = datetime.now(UTC).isoformat(timespec="seconds")
    tags = record.description.title_of(questions.origin, questions.name)
    tags = list(map(without_markup, [*tags, f"imported from {done.run.harness}"]))
    role = judge and ModelConfig(model=judge, config=GenerateConfig(temperature=JUDGE_TEMPERATURE))
    # As a header lists a scorer, so that Inspect can compute its metrics and score again.
    own = registry_info(done.scorer).metadata["metrics"]
    metrics = [{"name": registry_info(metric).name} for metric in own]
    options = {"judge_prompt": file} if (file := judge and done.prompt.file) else {}
    listed: Any = {"name": record.scoring, "options": options, "metrics": metrics, "metadata": {}}
    spec = inspect_log.EvalSpec(
        eval_id=uuid4().hex,
        run_id=uuid4().hex,
        created=now,
        task=task_name(tags[0])
        if record.benchmark == "visual_qa"
        else f"eyechart/{record.benchmark}",
        task_registry_name=f"eyechart/{record.benchmark}",
        task_id=task_id,
        task_version=task.version,
        task_display_name=", ".join(tags),
        tags=tags,
        dataset=inspect_log.EvalDataset(
            name=questions.name,
            location=questions.location,
            samples=len(questions.questions),
            sample_ids=list(dict.fromkeys(id for id, _ in marked)),
        ),
        model=done.model,
        model_roles={"grader": role} if role else None,
        config=inspect_log.EvalConfig(epochs=max(done.epochs), log_images=False),
        packages={name: version(name) for name in ("inspect_ai", "eyechart")},
        metadata=record.as_metadata(),
        scorers=[listed],
        viewer=sample_list(record.scoring),
        headline_metric=task.headline_metric,
    )
    if any(each.outcome is Outcome.PARTIAL for each in marked.values()):
        spec.headline_metric = inspect_log.HeadlineMetric(metric=SCORE)
    samples = [_sample(each, record.scoring, now) for each in marked.values()]
    stats = inspect_log.EvalStats(started_at=now, completed_at=now)
    log = EvalLog(status="success", eval=spec, samples=samples, stats=stats)
    inspect_log.recompute_metrics(log)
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


def _contradicts(log: EvalLog, done: Import, record: RunRecord) -> bool:
    """Whether `log` would share a row with these replies, and is of another run."""

    def ranking(record: RunRecord, judge: str | None) -> tuple[object, ...]:
        data = record.benchmark, record.data.sha256, record.imported and record.imported.harness
        return data, record.scoring, record.rule, record.rule_version, judge

    theirs, role, ours = RunRecord.of(log), judge_role(log), ranking(record, done.judge_model)
    if not theirs or ranking(theirs, role.model if role else None) != ours:
        return False
    with refusing(log.location):
        answers = [each for _, own in read_answers(Source(log, theirs)).values() for each in own]
    return any(
        (answer.outcome, answer.score) != (own.outcome, own.mark)
        for answer in answers
        if (own := done.marked.get((answer.id, answer.epoch)))
        and Outcome.MISSING not in (answer.outcome, own.outcome)
    )

"""Importing one saved run: checked and marked first, and only then paid for and written."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import anyio

from eyechart.calls.call import LEAN
from eyechart.calls.estimates import Range, text_tokens
from eyechart.calls.jobs import Job, Verdicts
from eyechart.calls.replies import why_no_text
from eyechart.datasets.benchmark import JudgeMode
from eyechart.errors import EyechartError
from eyechart.hashes import sha256_of
from eyechart.imports.gap import ScoreGap
from eyechart.imports.marking import MarkedReply, mark_replies
from eyechart.imports.questions import join
from eyechart.imports.saved import SavedRun
from eyechart.results.costs import JudgeRates, has_rule_first
from eyechart.results.tables import counted, printable
from eyechart.rules.rules import RULES
from eyechart.scorers.judge import JudgePrompt, tried_judge
from eyechart.scorers.recorded import recorded_verdict
from eyechart.scorers.scores import scorer_name
from eyechart.store.imported import PROVIDER, ImportRecord
from eyechart.store.outcomes import Outcome
from eyechart.store.prices import Price
from eyechart.store.record import RunRecord
from eyechart.tasks.question_task import rule_version

MATCH, RECORDED = "match", "recorded"


@dataclass(frozen=True)
class ImportOptions:
    benchmark: str | None = None
    model: str | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)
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
        self.joined = join(run, options.benchmark, options.arguments, options.allow_other_keys)
        self.task, self._marking = self.joined.task, self.joined.task.benchmark.marking
        self.is_partial = options.partial or run.is_limited
        [by_rule] = self.task.scorer or []
        self.scorer = recorded_verdict() if options.judge == RECORDED else by_rule
        self.marked = anyio.run(mark_replies, self.joined, self.scorer, self.model, self.is_partial)
        self._for_judge = list(filter(self._needs_judge, self.marked.values()))
        self._has_verdicts = any(saved.mark is not None for saved in self.joined.replies.values())
        must_choose = self._marking.default == "model" and self._for_judge
        self.judge = options.judge or (None if must_choose else MATCH)
        self.judge_model = None if self.judge in (MATCH, RECORDED) else self.judge
        if self.judge_model and not self._marking.by_judge:
            raise EyechartError(f"--judge: {self.task.benchmark.title} is marked by rule.")
        if self.judge == RECORDED and not self._has_verdicts:
            raise EyechartError(f"{run.file}: it has no verdicts, which --judge recorded needs.")
        self._how: JudgeMode = self._judge_marks if self.judge_model else "match"
        if self.judge_model:
            self.scorer = self._marking.scorer(self._how, options.judge_prompt)

    @cached_property
    def _judge_marks(self) -> JudgeMode:
        """`fallback` if a judge would get only the open answers that the rule can't tell."""
        rules = (RULES[q.rule] for q in self.task.questions.questions.values() if not q.options)
        if not self._marking.by_both or all(r.comes_first or r.always_tells for r in rules):
            return "model"
        return self.options.judged or ("model" if self._marking.default == "model" else "fallback")

    def _has_rule_first(self, reply: MarkedReply) -> bool:
        return has_rule_first(self._marking, self._judge_marks, reply.question)

    def _needs_judge(self, reply: MarkedReply) -> bool:
        is_told = reply.outcome is not Outcome.NO_ANSWER and self._has_rule_first(reply)
        return not (is_told or reply.outcome is Outcome.MISSING or why_no_text(reply.state.output))

    @cached_property
    def prompt(self) -> JudgePrompt:
        return JudgePrompt.load(self.options.judge_prompt)

    @cached_property
    def _verdicts(self) -> Verdicts:
        """A judge's calls get logs of their own, so that none is made twice."""
        record = {"judge": self.judge, "judge_prompt_sha256": self.prompt.sha256}
        job = Job("verdicts", f"{self.options.log_dir}/verdicts", record)
        return job.gather(Verdicts(job, lambda sample: str(sample.id)), keep_recovered=False)

    @property
    def unjudged(self) -> list[MarkedReply]:
        """The replies on which a judge has yet to give a verdict."""
        if self.judge in (MATCH, RECORDED):
            return []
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
            own *= self._has_verdicts
            raise EyechartError(
                f"{self.run.file}: {counted(calls, 'reply needs', 'replies need')} a judge. "
                "Choose one:\n"
                f"  --judge PROVIDER/MODEL  makes {counted(calls, 'call')}\n"
                f"  --judge match           marks them by rule, with no call{own}"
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
            each.take_verdict(self._verdicts, self._has_rule_first(each))

    @cached_property
    def gap(self) -> ScoreGap:
        return ScoreGap(self.run, self.joined, self.marked)

    @cached_property
    def record(self) -> RunRecord:
        record, task = RunRecord.from_metadata(self.task.metadata), self.task
        assert record is not None
        options = replace(task.options, judge=self._how)
        version = rule_version(task.benchmark, task.questions, options)
        version = 1 if self.judge == RECORDED else version
        how = [self.judge, self.judge_model and self.prompt.sha256, self.run.harness, self.model]
        how += [f"{self._how} {version}"] * (version > 1)
        replies = [
            (key, (saved := each.saved) and (saved.reply, saved.stop, saved.mark), ours)
            for key, each in self.marked.items()
            for ours in [each.mark if each.outcome is Outcome.PARTIAL else each.outcome]
        ]
        imported = ImportRecord(
            harness=self.run.harness,
            file=self.run.file.name,
            sha256=sha256_of([record.benchmark, record.data.sha256, how, replies]),
            recorded_score=next((each.score for each in self.gap.explanations), None),
            token_limit=self.run.token_limit,
        )
        own: dict[str, object] = {"imported": imported, "prompt_sha256": None, "endpoints": {}}
        own["rule_version"] = version
        if self.judge != MATCH:
            own |= {"scoring": scorer_name(self.scorer), "rule": None}
        if self.judge_model:
            own["judge_prompt"] = self.prompt.file or "eyechart"
            own["judge_prompt_sha256"] = self.prompt.sha256
        return record.model_copy(update=own)

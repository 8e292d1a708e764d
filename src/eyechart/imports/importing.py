"""Importing one saved run: checked and marked first, and only then paid for and written."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from inspect_ai.log import EvalLog
from inspect_ai.scorer import Scorer
from inspect_ai.util import registry_info

from eyechart.calls.memory import without_collections
from eyechart.datasets.benchmark import Judge
from eyechart.errors import EyechartError
from eyechart.hashes import sha256_of
from eyechart.imports import logs, questions
from eyechart.imports.joining import join
from eyechart.imports.judging import Judging
from eyechart.imports.marking import Marked, mark_by_rule, score_all
from eyechart.imports.names import recognise
from eyechart.imports.saved import SavedRun
from eyechart.imports.steps import Explanation, Gap
from eyechart.imports.tables import PLAIN
from eyechart.results.tables import counted, printable
from eyechart.rules.rules import RULES
from eyechart.scorers.judge_prompt import JudgePrompt
from eyechart.scorers.recorded import recorded_verdict
from eyechart.store.imported import PROVIDER, ImportRecord
from eyechart.store.logs import write_whole
from eyechart.store.outcomes import Outcome
from eyechart.store.record import RunRecord
from eyechart.tasks.applicable import rule_version
from eyechart.tasks.catalog import CATALOG

MATCH, RECORDED = "match", "recorded"


@dataclass(frozen=True)
class Request:
    benchmark: str | None = None
    model: str | None = None
    arguments: Mapping[str, Any] = field(default_factory=dict)
    """The task's, `dataset` among them."""
    judge: str | None = None
    """A model's name, `MATCH` or `RECORDED`."""
    judged: Judge | None = None
    """Whether a judge model marks every open answer. By default, as the benchmark does."""
    judge_prompt: str | None = None
    log_dir: str = "logs"
    partial: bool = False
    allow_other_keys: bool = False


class Import:
    @without_collections()
    def __init__(self, run: SavedRun, request: Request) -> None:
        """Makes no call, and writes nothing."""
        if not run.replies:
            raise EyechartError(f"{run.file}: it has no replies.")
        self.run, self.request = (run := run.settled()), request
        if not (name := printable(request.model or run.model or "")):
            raise EyechartError(f"{run.file}: nothing says which model this is. Add --model NAME.")
        self.model = f"{PROVIDER}/{name.removeprefix(f'{PROVIDER}/')}"
        self.asked = _questions(run, request)
        self.joined = join(run, self.asked, request.allow_other_keys)
        self.is_partial = request.partial or run.is_limited
        self.marked = mark_by_rule(self.asked, self.joined, self.model, self.is_partial)
        marker = self.asked.task.benchmark.marking
        is_fallback = self._judge_marks == "fallback"
        judged = [k for k, each in self.marked.items() if each.needs_judge(self.asked, is_fallback)]
        self._judged = {key: self.marked[key] for key in judged}
        self.judge = request.judge or (None if marker.default == "model" and judged else MATCH)
        if self.judge not in (None, MATCH, RECORDED) and not marker.by_judge:
            raise EyechartError(f"--judge: {self.asked.task.benchmark.title} is marked by rule.")
        if self.judge == RECORDED and not self.has_verdicts:
            raise EyechartError(f"{run.file}: it has no verdicts, which --judge recorded needs.")
        self.location, self.is_new = "", False
        self.notes = list(run.notes)

    @cached_property
    def _judge_marks(self) -> Judge:
        """`fallback` if a judge would get only the open answers that the rule can't tell."""
        marker, asked = self.asked.task.benchmark.marking, self.asked.questions.values()
        rules = (RULES[each.rule] for each in asked if not each.options)
        if not marker.by_both or all(rule.comes_first or rule.always_tells for rule in rules):
            return "model"
        return self.request.judged or ("model" if marker.default == "model" else "fallback")

    @property
    def has_verdicts(self) -> bool:
        return any(saved.mark is not None for saved in self.joined.replies.values())

    @cached_property
    def _judging(self) -> Judging | None:
        if self.judge is None or self.judge in (MATCH, RECORDED):
            return None
        return Judging(
            self.judge, JudgePrompt.load(self.request.judge_prompt), self.request.log_dir
        )

    @property
    def calls(self) -> int:
        """Those that its judge has yet to get."""
        if self._judging:
            return len(self._judging.owed(list(self._judged.values())))
        return len(self._judged) * (self.judge is None)

    @property
    def unjudged(self) -> list[Marked]:
        """Replies on which its judge has failed."""
        lacking = (each for each in self._judged.values() if each.outcome is Outcome.MISSING)
        return list(lacking) if self._judging else []

    def check_judge(self) -> None:
        if self.judge is None:
            own = "\n  --judge recorded        takes the file's own verdicts, with no call"
            own *= self.has_verdicts
            raise EyechartError(
                f"{self.run.file}: {counted(self.calls, 'reply needs', 'replies need')} a judge. "
                "Choose one:\n"
                f"  --judge PROVIDER/MODEL  makes {counted(self.calls, 'call')}\n"
                f"  --judge match           marks them by rule, with no call{own}"
            )

    @property
    def _marking(self) -> Judge:
        return self._judge_marks if self._judging else "match"

    @cached_property
    def _scorer(self) -> Scorer:
        marker = self.asked.task.benchmark.marking
        if self.judge == RECORDED:
            return recorded_verdict()
        return marker.scorer(self._marking, self.request.judge_prompt)

    def finish(self, **limits: int | None) -> None:
        """Get the verdicts, and write the log unless the folder has it."""
        if self.judge == RECORDED:
            states = {key: each.state for key, each in self.marked.items()}
            for key, score in score_all(self._scorer, states).items():
                self.marked[key].score = score
        elif self._judging:
            self._judging.ask(list(self._judged.values()), self._scorer, **limits)
            is_fallback = self._judge_marks == "fallback"
            for each in self._judged.values():
                self._judging.mark(each, each.has_rule_first(self.asked, is_fallback))
        self._write()

    @cached_property
    def _gap(self) -> Gap:
        return Gap(self.run, self.asked.task.benchmark.name, self.joined, self.marked)

    @property
    def score(self) -> float:
        return self._gap.score

    @cached_property
    def explanations(self) -> list[Explanation]:
        return self._gap.explanations()

    def _record(self) -> RunRecord:
        record, judging = self.asked.record, self._judging
        replies = [
            (key, each.saved and (each.saved.reply, each.saved.stop, each.saved.mark), each.outcome)
            for key, each in self.marked.items()
        ]
        task, options = self.asked.task, replace(self.asked.task.options, judge=self._marking)
        version = rule_version(task.benchmark, task.questions, options)
        version = 1 if self.judge == RECORDED else version
        how = [self.judge, judging and judging.prompt.sha256, self.run.harness, self.model]
        how += [f"{self._marking} {version}"] * (version > 1)
        imported = ImportRecord(
            harness=self.run.harness,
            file=self.run.file.name,
            sha256=sha256_of([record.benchmark, record.data.sha256, how, replies]),
            recorded_score=self.explanations[0].score if self.explanations else None,
            token_limit=self.run.token_limit,
        )
        own: dict[str, object] = {"imported": imported, "prompt_sha256": None, "endpoints": {}}
        own["rule_version"] = version
        if self.judge != MATCH:
            own |= {"scoring": registry_info(self._scorer).name.rpartition("/")[2], "rule": None}
        if judging:
            own["judge_prompt"] = judging.prompt.file or "eyechart"
            own["judge_prompt_sha256"] = judging.prompt.sha256
        return record.model_copy(update=own)

    @without_collections()
    def _write(self) -> None:
        record, folder = self._record(), self.request.log_dir
        earlier, judge = logs.earlier_imports(folder), self.judge if self._judging else None
        for log in earlier:
            if record.imported and record.imported.sha256.startswith(log.eval.task_id):
                self.location, self.model = log.location.removeprefix("file://"), log.eval.model
                return
        self._tell_apart(earlier, record, judge)
        log = logs.make_log(self.asked, record, self.marked, self.model, self._scorer, judge)
        write_whole(log, location := logs.place_of(log, folder))
        self.location, self.is_new = location, True

    def _tell_apart(self, earlier: list[EvalLog], record: RunRecord, judge: str | None) -> None:
        """Two runs under one name would be merged into one row."""
        assert record.imported is not None
        given = self.model
        for suffix in (printable(self.run.file.stem), record.imported.sha256[:8]):
            namesakes = (log for log in earlier if log.eval.model == self.model)
            if any(logs.contradicts(log, record, judge, self.marked) for log in namesakes):
                self.model = f"{given} ({suffix})"
        if self.model != given:
            self.notes.append(
                f"The folder has another run of {given}, so this one is {self.model}."
            )


def _questions(run: SavedRun, request: Request) -> questions.Asked:
    named, chosen = recognise(run.dataset)[0], request.benchmark
    chosen = chosen and chosen.removeprefix("eyechart/")
    arguments = dict(request.arguments)
    if named and chosen in CATALOG and chosen != questions.OWN:
        if CATALOG[named].task != CATALOG[chosen].task:
            raise EyechartError(
                f"{run.file}: this is a run of {CATALOG[named].benchmark.title}, and not of "
                f"{CATALOG[chosen].benchmark.title}. If only its name says so, rename it."
            )
        chosen = (
            named if CATALOG[named].variant_of and not arguments.keys() - {"dataset"} else chosen
        )
    benchmark = chosen or named
    if (
        not arguments
        and benchmark in (None, *CATALOG)
        and questions.holds_questions(run, benchmark)
    ):
        return questions.from_file(run, benchmark or questions.OWN)
    if not (benchmark or "dataset" in arguments):
        raise EyechartError(
            f"{run.file}: it holds no questions, and nothing says which benchmark it is of. "
            "Add --benchmark TASK, or --dataset FILE for your own questions."
        )
    if benchmark == "hallusionbench" and run.harness != PLAIN:  # They ask only rows with an image.
        arguments.setdefault("split", "image")
    return questions.from_data(benchmark or questions.OWN, arguments)

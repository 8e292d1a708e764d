"""A suite's benchmarks, built and checked once for all its models."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

from inspect_ai.dataset import Sample

from eyechart.errors import EyechartError
from eyechart.hashes import sha256_of
from eyechart.inspect_internals import task_arguments
from eyechart.results.answers import QuestionId
from eyechart.results.current_data import CurrentQuestions
from eyechart.results.plans import cell_of
from eyechart.results.suite_file import BenchmarkEntry, SuiteFile, SuiteJudge
from eyechart.store.prices import Price
from eyechart.store.record import RunRecord
from eyechart.store.settings import settings_of, without_defaults
from eyechart.store.sources import Source
from eyechart.suites.order import in_order
from eyechart.tasks.question_task import QuestionTask


@dataclass(frozen=True, eq=False)
class Prepared:
    entry: BenchmarkEntry
    task: QuestionTask
    record: RunRecord
    judge: SuiteJudge | None
    drawn_as: dict[QuestionId, QuestionId] = field(default_factory=dict)
    """For the questions that the logs have, the ids that gave them their places in the order."""

    @cached_property
    def questions(self) -> CurrentQuestions:
        return CurrentQuestions(self.task)

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def judge_price(self) -> Price | None:
        return self.judge.price if self.judge else None

    def has_log(self, log: Source) -> bool:
        """Whether `log` is of this benchmark's data, as it is or as it was."""
        ours, theirs = self.record.data, log.record.data
        is_same_data = ours.sha256 == theirs.sha256 or ours.location == theirs.location
        return is_same_data or cell_of(log).benchmark == self.name

    @cached_property
    def clusters(self) -> list[list[Sample]]:
        """Those to be asked, in order. A limit keeps its last cluster whole."""
        ordered = in_order(self.task.dataset, self.drawn_as)
        limit = self.entry.limit or len(self.task.dataset)
        starts = accumulate(map(len, ordered), initial=0)
        return [cluster for cluster, start in zip(ordered, starts, strict=False) if start < limit]

    @cached_property
    def planned(self) -> int:
        return sum(map(len, self.clusters))

    @cached_property
    def asking(self) -> str:
        record, given = self.record, task_arguments(self.task)
        others = {name: repr(given[name]) for name in sorted(given.keys() - record.arguments)}
        prompt = replace(self.task.benchmark.instruction, closing="")
        request = [prompt.sha256, record.options, others, settings_of(self.task.config, {})]
        return sha256_of([self.task.name.rpartition("/")[2], self.task.version, request])[:16]

    @cached_property
    def marking(self) -> str:
        record = self.record
        judge = self.judge and [self.judge.model, without_defaults(self.judge.settings)]
        how: list[object] = [record.scoring, record.rule, judge, record.judge_prompt_sha256]
        if record.closing or record.rule_version > 1:
            how += [record.closing, record.rule_version]
        return sha256_of([record.data.sha256, self.entry.epochs, how])[:16]


def prepare(file: SuiteFile) -> list[Prepared]:
    """Every benchmark, or one message with the faults of all."""
    built: dict[tuple[str, str], Prepared] = {}
    faults = []
    for n, entry in enumerate(file.suite.benchmarks):
        try:
            own = prepared(file, entry)
            if (twin := built.setdefault((own.asking, own.marking), own)) is not own:
                raise EyechartError(f"it asks and marks just as {twin.name} does.")
        except EyechartError as error:
            faults.append(file.source.error(("benchmarks", n), error.message).message)
    if faults:
        raise EyechartError("\n".join(faults))
    return list(built.values())


def prepared(file: SuiteFile, entry: BenchmarkEntry) -> Prepared:
    task, judge = file.task_of(entry), None
    record = RunRecord.from_metadata(task.metadata)
    assert record is not None
    if task.judge_prompt:
        default = (task.model_roles or {}).get("grader")
        judge = file.suite.judge or (SuiteJudge(model=str(default)) if default else None)
        if judge is None:
            raise EyechartError(
                f"{entry.name} needs a judge. Add the line `judge: PROVIDER/MODEL` at the top of "
                "the file, or give this benchmark `judge: match`."
            )
    return Prepared(entry, task, record, judge)

"""What a suite's logs hold of each cell, one model on one benchmark, and what may not change."""

from collections.abc import Sequence
from itertools import product
from operator import attrgetter
from typing import Any, Literal, NamedTuple

from inspect_ai.dataset import Sample
from inspect_ai.log import EvalLog, EvalSample
from pydantic_core import to_jsonable_python

from eyechart.calls.models import address_hash, refuse_changed_address, refuse_changed_model
from eyechart.calls.resume import AnswerKey, History, gather, warn_of_lost_calls, without_recovered
from eyechart.datasets.questions import REQUEST
from eyechart.inspect_internals import task_arguments
from eyechart.results.answers import JUDGE_USAGE, QuestionId, read_answers
from eyechart.results.boards import read_logs
from eyechart.results.current_data import latest_labels
from eyechart.results.markings import MarkedLog, own_marking
from eyechart.results.report import Report
from eyechart.results.runs import ByQuestion
from eyechart.results.scorecard import Scorecard, scorecard
from eyechart.results.suite_file import Plan, SuiteFile, SuiteModel, cell_of
from eyechart.solvers.calibration import longest_side
from eyechart.store.logs import Skipped, Source, logs_in, refusing, write_note
from eyechart.store.marks import score_of, target_text
from eyechart.store.record import CellRecord, RunRecord
from eyechart.store.settings import settings_of
from eyechart.suites.benchmarks import SuiteBenchmark


class JobShare(NamedTuple):
    """One of several jobs, each of which asks every `of`th cluster."""

    number: int = 1
    of: int = 1

    @property
    def name(self) -> str | None:
        return f"{self.number}/{self.of}" if self.of > 1 else None

    def has_peer(self, other: str | None) -> bool:
        """Whether `other` is another job of the same array."""
        return bool(other and other != self.name and other.endswith(f"/{self.of}"))


class Cell:
    def __init__(self, model: SuiteModel, benchmark: SuiteBenchmark, record: CellRecord) -> None:
        self.model, self.benchmark, self.record = model, benchmark, record
        config = benchmark.task.config.merge(model.config)
        self.identity = {"model": model.model, **settings_of(config, model.model_args)}
        self.sources: list[Source] = []
        self.answers: ByQuestion = {}
        self.history = History()
        """Replies and verdicts that are paid for, of questions that it has yet to settle."""
        self.judged: set[AnswerKey] = set()
        """Those of them that its judge has marked against today's key."""
        self.borrowed: set[QuestionId] = set()
        """Questions whose replies it will take from a twin that is still to ask them."""
        self.sends_top_k = True
        """A cell that began without its `top_k` goes on without."""

    def add(self, log: MarkedLog) -> None:
        source = log.source
        if source.label != self.model.name or cell_of(source).asking != self.record.asking:
            return
        self.sends_top_k &= source.record.sends_top_k or not log.answers
        if cell_of(source).marking == self.record.marking and _identity(source) == self.identity:
            self.sources.append(source)
            self.answers |= {a[:2]: a for a in log.answers if not self.is_settled(a[:2])}

    def is_settled(self, key: tuple[QuestionId, int]) -> bool:
        return key in self.answers and not self.answers[key].is_missing

    @property
    def needs_calibration(self) -> bool:
        """It takes up the one that its logs have, if that holds for today's pictures."""
        task, history = self.benchmark.task, self.history
        if not (task.pointing and task.pointing.subject):
            return False
        stored = (each.pointed.calibration for each in self.answers.values() if each.pointed)
        history.calibration = max(
            filter(None, [history.calibration, *stored]), key=attrgetter("longest"), default=None
        )
        longest = longest_side(task.questions)
        return not (history.calibration and history.calibration.holds_for(longest))

    def lacking(self, sample: Sample) -> list[tuple[QuestionId, int]]:
        assert sample.id is not None
        keys = ((sample.id, epoch + 1) for epoch in range(self.benchmark.entry.epochs))
        return [key for key in keys if not self.is_settled(key)]

    def pending(self, share: JobShare, before: int | None = None) -> list[Sample]:
        """In order. `before` is the position of a cluster."""
        clusters = self.benchmark.clusters[share.number - 1 : before : share.of]
        return [sample for cluster in clusters for sample in cluster if self.lacking(sample)]

    def resume(self, share: JobShare) -> None:
        """Gather what is paid for towards its pending questions, under their ids of today."""
        own = self.benchmark
        wanted = {sample.id for sample in self.pending(share) if sample.id is not None}
        history = self.history = self._paid(own, wanted)
        logs = (log for log in own.new_ids if log.source.label == self.model.name)
        stored = (each.pointed.calibration for log in logs for each in log.answers if each.pointed)
        history.calibration = max(stored, key=attrgetter("longest"), default=history.calibration)
        for twin in own.twins:
            theirs = self._paid(twin, {id for id in wanted if twin.request(id) == own.request(id)})
            history.answers |= {
                k: v for k, v in theirs.answers.items() if not history.answers.get(k)
            }
            history.verdicts = theirs.verdicts | history.verdicts

    def _paid(self, asked: SuiteBenchmark, wanted: set[QuestionId]) -> History:
        """In the logs of its benchmark, or of a twin of that."""
        benchmark = self.benchmark
        useful = {
            log.source.header.location: (log.source, ids)
            for log, ids in asked.new_ids.items()
            if log.source.label == self.model.name and _identity(log.source) == self.identity
            if (wanted and _was_killed(log.source))
            or any(ids.get(a.id) in wanted for a in log.answers)
        }
        rows = benchmark.questions.rows
        by_request = {row.request: id for id, row in asked.questions.rows.items()}

        def key_of(log: EvalLog, sample: EvalSample) -> AnswerKey | None:
            source, ids = useful[log.location]
            if (id := ids.get(sample.id)) is None and _was_killed(source):  # From its buffer.
                id = by_request.get(sample.metadata.get(REQUEST, ""))
            # Only open questions get the closing line, so replies to the others outlast a change.
            is_closed_alike = source.record.closing == benchmark.record.closing
            if id is None or id not in wanted or not (is_closed_alike or rows[id].options):
                return None
            key, score = (id, sample.epoch, rows[id].sha256), score_of(log, sample)
            notes = (score and score.metadata) or {}
            if "verdict_id" in notes and "letters" not in notes:
                if usage := sample.role_usage.get("grader"):  # A reused verdict keeps its cost.
                    notes[JUDGE_USAGE] = usage.model_dump(exclude_none=True)
                is_its_judge = benchmark.judge and notes.get("judge") == benchmark.judge.model
                if is_its_judge and target_text(sample.target) == rows[id].key:
                    self.judged.add(key)
            return key

        history = History(trusts=lambda _: False, key_of=key_of)
        return gather(history, [source.header for source, _ in useful.values()], whole=True)

    @property
    def metadata(self) -> dict[str, object]:
        own = {"suite": self.record, "address": address_hash(self.model.url)}
        record = self.benchmark.record.model_copy(update=own | {"sends_top_k": self.sends_top_k})
        given = self.benchmark.task.metadata or {}
        return given | record.as_metadata() | {"name": self.model.name}


class Cells:
    def __init__(
        self,
        file: SuiteFile,
        benchmarks: Sequence[SuiteBenchmark],
        share: JobShare,
        until_decided: bool,
        keep_recovered: bool = True,
    ) -> None:
        self.file, self.benchmarks, self.share = file, benchmarks, share
        self.logs: list[MarkedLog] = []
        self.all: list[Cell] = []
        self.read(keep_recovered)
        for benchmark in benchmarks:
            benchmark.take_up(self.logs)
        for model, benchmark in product(file.suite.models, benchmarks):
            swept: dict[Literal["model", "benchmark"], tuple[str, str] | None]
            swept = {"model": model.swept, "benchmark": benchmark.entry.swept}
            record = CellRecord(
                file=file.short_path,
                benchmark=benchmark.name,
                benchmarks=[each.name for each in benchmarks],
                size=len(benchmark.task.dataset),
                planned=benchmark.planned,
                asking=benchmark.asking,
                marking=benchmark.marking,
                step=model.step,
                price=model.price,
                judge_price=benchmark.judge_price,
                swept={side: each for side, each in swept.items() if each},
                share=share.name,
                until_decided=until_decided,
            )
            self.all.append(cell := Cell(model, benchmark, record))
            for log in self.logs:
                cell.add(log)

    @property
    def sources(self) -> list[Source]:
        return sorted((s for cell in self.all for s in cell.sources), key=lambda s: s.age)

    def scorecard(self) -> Scorecard:
        plan = Plan(self.file.source.file, "", self.file, self.sources[::-1])
        report = Report([], [], Skipped(), self.sources, [plan], only_suites=True)
        report.add_boards(read_logs(self.sources, report.skipped), {})
        return scorecard(report)

    def read(self, keep_recovered: bool = True) -> None:
        """Take in the new logs. What a killed one left in Inspect's buffer becomes a log."""
        sources = self._new_sources()
        killed = list(filter(_was_killed, sources))
        warn_of_lost_calls([log.header for log in killed if not _is_made_up_for(log, sources)])
        if killed and keep_recovered:
            gather(History(), [log.header for log in killed], keep_recovered=True)
            sources = self._new_sources()
        for source in sources:
            with refusing(source.location):
                sets, own = read_answers(source).values(), own_marking(source)
            self.logs.append(MarkedLog(source, own, next((a for by, a in sets if by == own), [])))
            for cell in self.all:
                cell.add(self.logs[-1])

    def _new_sources(self) -> list[Source]:
        known = {log.source.location.rpartition("/")[2] for log in self.logs}
        found = []
        for header in without_recovered(logs_in(self.file.suite.log_dir, except_named=known)):
            if (record := RunRecord.of(header)) and record.suite:
                is_running = header.status == "started" and self.share.has_peer(record.suite.share)
                found += [] if is_running else [Source(header, record)]
        return sorted(found, key=lambda source: source.age)

    def note_changes(self) -> None:
        """The logs are the only record, so even a new price, name or label must reach one."""
        newest = {(s.label, cell_of(s).benchmark): s for s in (log.source for log in self.logs)}
        changed = {benchmark: self._changed_labels(benchmark) for benchmark in self.benchmarks}
        for cell in (cell for cell in self.all if cell.sources):
            is_whole = not cell.pending(JobShare())
            without = {"file", "share", "labels", *(["until_decided"] if is_whole else [])}
            latest, labels = cell.sources[-1], changed.pop(cell.benchmark, [])
            then, now = (r.model_dump(exclude=without) for r in (cell_of(latest), cell.record))
            is_newest = newest.get((cell.model.name, cell.benchmark.name)) is latest
            departs_alike = latest.record.data.departure == cell.benchmark.record.data.departure
            if labels or then != now or not (is_newest and departs_alike):
                cell.record.labels = labels
                write_note(latest.header, cell.metadata)
        self.read()

    def _changed_labels(self, benchmark: SuiteBenchmark) -> list[tuple[QuestionId, dict[str, Any]]]:
        data, rows = benchmark.record.data.sha256, benchmark.questions.rows
        logged = latest_labels(log for log in self.logs if log.source.record.data.sha256 == data)
        today = {id: to_jsonable_python(rows[id].details, fallback=str) for id in logged}
        return [(id, details) for id, details in today.items() if details != logged[id]]


def _was_killed(source: Source) -> bool:
    return source.header.status == "started"


def _is_made_up_for(killed: Source, sources: Sequence[Source]) -> bool:
    cell = attrgetter("label", "record.suite.benchmark", "record.suite.share")
    later = (s for s in sources if s.header.eval.created > killed.header.eval.created)
    return any(cell(s) == cell(killed) and s.header.status == "success" for s in later)


def _identity(source: Source) -> dict[str, object]:
    spec = source.header.eval
    return {"model": spec.model, **settings_of(source.header.plan.config, spec.model_args)}


def refuse_changes(cells: Cells) -> None:
    """Until a model has a result, say after a misspelling, its entry can still be corrected."""
    paid = [log for log in cells.logs if any(answer.is_paid_for for answer in log.answers)]
    file = cells.file.source
    for cell in cells.all:
        named = [log for log in paid if log.source.label == cell.model.name]
        alike = [log for log in paid if log in cell.benchmark.new_ids]
        own = [log for log in alike if log in named]
        place = "models", cell.model.place
        for log in named:
            refuse_changed_address(file, place, cell.model, log.source.header)
        for then in (_identity(log.source) for log in own):
            refuse_changed_model(file, place, f"{cell.model.name} has run", then, cell.identity)
        # A new model is asked as the others were, even if they have left the file.
        asked = own if any(log.source.record.closing for log in alike) else alike
        problems = [_other_closing(cell, log) for log in asked]
        problems += [_other_prompt(cell.benchmark, log.source) for log in named if not own]
        for problem in filter(None, problems):
            raise file.error(("benchmarks", cell.benchmark.entry.place), problem)


def _other_closing(cell: Cell, log: MarkedLog) -> str | None:
    benchmark, has_chosen = cell.benchmark, cell.benchmark.task.options.as_written is not None
    if has_chosen or log.source.record.closing or not benchmark.record.closing:
        return None
    pending, ids = {each.id for each in cell.pending(JobShare())}, benchmark.new_ids[log]
    if not any(ids.get(a.id) in pending and a.is_paid_for and not a.options for a in log.answers):
        return None
    return (
        f"{log.source.label} was asked the open questions of {benchmark.name} as they are written, "
        "and by default they now end with a line that asks for a final answer. To keep the stored "
        "replies, add `as_written: true` to this benchmark. To pay for its open questions again "
        "with that line, add `as_written: false`."
    )


def _other_prompt(benchmark: SuiteBenchmark, log: Source) -> str | None:
    """The entry is as it was, so it is the task that has changed its prompt."""
    old, new, task = log.record, benchmark.record, benchmark.task
    then = cell_of(log).benchmark, old.benchmark, old.options, log.header.eval.task_args_passed
    is_same_entry = then == (benchmark.name, new.benchmark, new.options, task_arguments(task))
    if not is_same_entry or old.prompt_sha256 == new.prompt_sha256 or task.options.prompt_file:
        return None
    return (
        f"{log.label} was asked {benchmark.name} with another prompt than it has now. To keep the "
        "stored replies, give this benchmark a `prompt_file` with the earlier prompt, which "
        "CHANGELOG.md has if it was eyechart's. To pay for its questions again, give it a new "
        "`name`."
    )

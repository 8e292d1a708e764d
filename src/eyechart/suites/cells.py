"""What a suite's logs hold of each cell, which is one model on one benchmark."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from inspect_ai.dataset import Sample
from inspect_ai.log import EvalLog, EvalSample
from pydantic_core import to_jsonable_python

from eyechart.calls.entries import address_of
from eyechart.calls.resume import AnswerKey, History, gather, warn_of_lost_calls, without_recovered
from eyechart.datasets.questions import REQUEST
from eyechart.results.answers import Answer, QuestionId, read_answers
from eyechart.results.current_data import latest_labels
from eyechart.results.markings import own_marking
from eyechart.results.plans import Plan, cell_of, version_of
from eyechart.results.report import report_of
from eyechart.results.scorecard import Scorecard, scorecard
from eyechart.results.suite_file import SuiteFile, SuiteModel
from eyechart.store.logs import logs_in, refusing, write_note
from eyechart.store.record import RunRecord
from eyechart.store.settings import settings_of
from eyechart.store.sources import Skipped, Source, source_of
from eyechart.store.suite import CellRecord
from eyechart.suites.benchmarks import Prepared

Key = tuple[QuestionId, int]
"""A question's id, and an epoch."""
NewIds = Mapping[QuestionId, QuestionId]
"""Today's ids, by those in a log."""


class JobShare(NamedTuple):
    """One of several jobs, each of which asks every `of`th cluster."""

    number: int = 1
    of: int = 1

    @property
    def name(self) -> str | None:
        return f"{self.number}/{self.of}" if self.of > 1 else None

    def may_be_running(self, other: str | None) -> bool:
        """Whether `other` is another job of the same array."""
        return bool(other and other != self.name and other.endswith(f"/{self.of}"))


@dataclass(eq=False)
class Cell:
    model: SuiteModel
    benchmark: Prepared
    record: CellRecord
    sources: list[Source] = field(default_factory=list)
    answers: dict[Key, Answer] = field(default_factory=dict)
    history: History = field(default_factory=History)
    """Replies and verdicts that are paid for, of questions that it has yet to settle."""
    sends_top_k: bool = True
    """A cell that began without its `top_k` goes on without."""

    def add(self, source: Source, answers: Iterable[Answer]) -> None:
        self.sources.append(source)
        for answer in answers:
            if not self.is_settled(key := (answer.id, answer.epoch)):
                self.answers[key] = answer

    def is_settled(self, key: Key) -> bool:
        known = self.answers.get(key)
        return bool(known and not known.is_missing)

    def lacking(self, sample: Sample) -> list[Key]:
        assert sample.id is not None
        keys = ((sample.id, epoch + 1) for epoch in range(self.benchmark.entry.epochs))
        return [key for key in keys if not self.is_settled(key)]

    def pending(self, share: JobShare, before: int | None = None) -> list[Sample]:
        """In order. `before` is the position of a cluster."""
        clusters = self.benchmark.clusters[share.number - 1 : before : share.of]
        return [sample for cluster in clusters for sample in cluster if self.lacking(sample)]

    @property
    def identity(self) -> dict[str, object]:
        config = self.benchmark.task.config.merge(self.model.config)
        return {"model": self.model.model, **settings_of(config, self.model.model_args)}

    def gather(self, sources: Sequence[Source], ids: Mapping[Source, NewIds]) -> None:
        """Take up the stored replies in `sources`, under their questions' ids of today."""
        by_location = {each.header.location: each for each in sources}
        rows = self.benchmark.questions.rows
        by_request = {row.request: id for id, row in rows.items()}

        def key_of(log: EvalLog, sample: EvalSample) -> AnswerKey | None:
            source = by_location[log.location]
            # What only a killed run's buffer has is not in `ids`.
            id = ids[source].get(sample.id, by_request.get(sample.metadata.get(REQUEST, "")))
            # Only open questions get the closing line, so replies to the others outlast a change.
            is_closed_alike = source.record.closing == self.benchmark.record.closing
            if id is None or not (is_closed_alike or rows[id].options):
                return None
            return id, sample.epoch, rows[id].sha256

        history = History(trusts=lambda _: False, key_of=key_of)
        self.history = gather(history, [each.header for each in sources], whole=True)

    @property
    def metadata(self) -> dict[str, object]:
        own = {"suite": self.record, "address": address_of(self.model)}
        record = self.benchmark.record.model_copy(update=own | {"sends_top_k": self.sends_top_k})
        given = self.benchmark.task.metadata or {}
        return given | record.as_metadata() | {"name": self.model.name}


class Cells:
    def __init__(
        self,
        file: SuiteFile,
        benchmarks: Sequence[Prepared],
        share: JobShare,
        until_decided: bool,
        keep_recovered: bool = True,
    ) -> None:
        self.file, self.benchmarks, self.share = file, benchmarks, share
        self.logs: dict[Source, list[Answer]] = {}
        found = self._read_new(keep_recovered)
        self._ids = {benchmark: self._new_ids(benchmark) for benchmark in benchmarks}
        for benchmark in benchmarks:
            self._keep_order(benchmark)
        self.all = [
            Cell(model, benchmark, self._record(model, benchmark, until_decided))
            for model in file.suite.models
            for benchmark in benchmarks
        ]
        self._add(found)

    def _new_ids(self, benchmark: Prepared) -> dict[Source, NewIds]:
        """For each log that was asked as `benchmark` is. Those of its own data come last."""
        versions = defaultdict(list)
        for log in sorted(self.logs, key=lambda log: (benchmark.has_log(log), log.age)):
            if cell_of(log).asking == benchmark.asking:
                versions[log.record.data.sha256].append(log)
        found: dict[Source, NewIds] = {}
        for logs in versions.values():
            stored = (answer for log in logs for answer in self.logs[log])
            ids = benchmark.questions.ids(stored, search=any(map(benchmark.has_log, logs)))
            found |= dict.fromkeys(logs, ids)
        return found

    def _keep_order(self, benchmark: Prepared) -> None:
        """Or a `limit` would fall on other questions once a row has moved."""
        taken = set()
        for log, ids in reversed(self._ids[benchmark].items()):
            for answer in self.logs[log] if benchmark.has_log(log) else ():
                drawn = answer.ordering and answer.ordering.drawn_as
                drawn, id = answer.id if drawn is None else drawn, ids.get(answer.id)
                if not (id is None or id in benchmark.drawn_as or drawn in taken):
                    benchmark.drawn_as[id] = drawn
                    taken.add(drawn)

    def _record(self, model: SuiteModel, benchmark: Prepared, until_decided: bool) -> CellRecord:
        return CellRecord(
            file=self.file.shown,
            benchmark=benchmark.name,
            benchmarks=[each.name for each in self.benchmarks],
            size=len(benchmark.task.dataset),
            planned=benchmark.planned,
            asking=benchmark.asking,
            marking=benchmark.marking,
            step=model.step,
            price=model.price,
            judge_price=benchmark.judge_price,
            share=self.share.name,
            until_decided=until_decided,
        )

    @property
    def sources(self) -> list[Source]:
        return sorted((s for cell in self.all for s in cell.sources), key=lambda s: s.age)

    def scorecard(self) -> Scorecard:
        plan = Plan(self.file.source.file, "", self.file, self.sources[::-1], has_just_run=True)
        report = report_of(self.sources, Skipped(), plans=[plan])
        report.only_suites = True
        return scorecard(report)

    def resume(self) -> None:
        """Gather what the logs have paid for towards the questions that are pending."""
        for cell in self.all:
            wanted, ids = {each.id for each in cell.pending(self.share)}, self._ids[cell.benchmark]
            useful = [
                log
                for log in ids
                if wanted and log.label == cell.model.name
                if log.header.status == "started"
                or any(ids[log].get(answer.id) in wanted for answer in self.logs[log])
            ]
            cell.gather(useful, ids)

    def read(self) -> None:
        self._add(self._read_new())

    def _read_new(self, keep_recovered: bool = True) -> list[Source]:
        """What a killed log left in Inspect's buffer becomes a log."""
        sources = self._new_sources()
        killed = [source for source in sources if source.header.status == "started"]
        warn_of_lost_calls([log.header for log in killed if not _is_made_up_for(log, sources)])
        if killed and keep_recovered:
            gather(History(), [log.header for log in killed], keep_recovered=True)
            sources = self._new_sources()
        for source in sources:
            with refusing(source.location):
                sets = read_answers(source).values()
            self.logs[source] = next((own for by, own in sets if by == own_marking(source)), [])
        return sources

    def _add(self, sources: Sequence[Source]) -> None:
        for cell in self.all:
            name, asking = cell.model.name, cell.record.asking
            for log in (each for each in sources if each.label == name):
                if self.logs[log] and cell_of(log).asking == asking:
                    cell.sends_top_k &= log.record.sends_top_k
                is_alike = version_of(log) == (asking, cell.record.marking)
                if is_alike and identity_of(log) == cell.identity:
                    cell.add(log, self.logs[log])

    def _new_sources(self) -> list[Source]:
        known = {log.location.rpartition("/")[2] for log in self.logs}
        found = []
        for header in without_recovered(logs_in(self.file.suite.log_dir, except_named=known)):
            if not ((record := RunRecord.of(header)) and record.suite):
                continue
            if header.status != "started" or not self.share.may_be_running(record.suite.share):
                found.append(source_of(header, record))
        return sorted(found, key=lambda source: source.age)

    def note_changes(self) -> None:
        """The logs are the only record, so even a new price, name or label must reach one."""
        newest = {(log.label, cell_of(log).benchmark): log for log in self.logs}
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

    def _changed_labels(self, benchmark: Prepared) -> list[tuple[QuestionId, dict[str, object]]]:
        data, rows = benchmark.record.data.sha256, benchmark.questions.rows
        logged = latest_labels(x for x in self.logs.items() if x[0].record.data.sha256 == data)
        today = {id: to_jsonable_python(rows[id].details, fallback=str) for id in logged}
        return [(id, details) for id, details in today.items() if details != logged[id]]


def _is_made_up_for(killed: Source, sources: Sequence[Source]) -> bool:
    def cell(log: Source) -> object:
        return log.label, cell_of(log).benchmark, cell_of(log).share

    return any(
        cell(other) == cell(killed)
        and other.header.status == "success"
        and other.header.eval.created > killed.header.eval.created
        for other in sources
    )


def identity_of(source: Source) -> dict[str, object]:
    spec = source.header.eval
    return {"model": spec.model, **settings_of(source.header.plan.config, spec.model_args)}

"""What a suite's logs hold of each cell, which is one model on one benchmark."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from inspect_ai.dataset import Sample

from eyechart.calls.addresses import address_of
from eyechart.calls.replay import History, answer_key
from eyechart.calls.resume import gather, warn_of_lost_calls, without_recovered
from eyechart.results.answers import Answer, QuestionId, read_answers
from eyechart.results.markings import own_marking
from eyechart.results.plans import cell_of
from eyechart.store.logs import logs_in, refusing, write_note
from eyechart.store.outcomes import Outcome
from eyechart.store.record import RunRecord
from eyechart.store.settings import settings_of
from eyechart.store.sources import Source, source_of
from eyechart.store.suite import CellRecord
from eyechart.suites.benchmarks import Prepared
from eyechart.suites.file import SuiteFile, SuiteModel

Key = tuple[QuestionId, int]
"""A question's id, and an epoch."""


class Share(NamedTuple):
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

    def add(self, source: Source, attempts: Iterable[Answer]) -> None:
        self.sources.append(source)
        for attempt in attempts:
            if not self.is_settled(key := (attempt.id, attempt.epoch)):
                self.answers[key] = attempt

    def is_settled(self, key: Key) -> bool:
        known = self.answers.get(key)
        return bool(known and known.outcome is not Outcome.MISSING)

    def lacking(self, sample: Sample) -> list[Key]:
        assert sample.id is not None
        keys = ((sample.id, epoch + 1) for epoch in range(self.benchmark.entry.epochs))
        return [key for key in keys if not self.is_settled(key)]

    def pending(self, share: Share, before: int | None = None) -> list[Sample]:
        """In order. `before` is the position of a cluster."""
        clusters = self.benchmark.clusters[share.number - 1 : before : share.of]
        return [sample for cluster in clusters for sample in cluster if self.lacking(sample)]

    @property
    def identity(self) -> dict[str, object]:
        config = self.benchmark.task.config.merge(self.model.config)
        return {"model": self.model.model, **settings_of(config, self.model.model_args)}

    def gather(self, sources: Sequence[Source]) -> None:
        """Only open questions get the closing line, so replies to the others outlast a change."""
        closing = self.benchmark.record.closing
        closed_alike = {each.header.location for each in sources if each.record.closing == closing}
        history = History(
            trusts=lambda _: False,
            key_of=lambda log, sample: (
                answer_key(sample)
                if log.location in closed_alike or "options" in sample.metadata
                else None
            ),
        )
        self.history = gather(history, [each.header for each in sources], whole=True)

    @property
    def metadata(self) -> dict[str, object]:
        own = {"suite": self.record, "address": address_of(self.model)}
        record = self.benchmark.record.model_copy(update=own | {"sends_top_k": self.sends_top_k})
        given = self.benchmark.task.metadata or {}
        return given | record.as_metadata() | {"name": self.model.name}


class Cells:
    def __init__(
        self, file: SuiteFile, benchmarks: Sequence[Prepared], share: Share, until_decided: bool
    ) -> None:
        self.file, self.benchmarks, self.share = file, benchmarks, share
        self.all = [
            Cell(model, benchmark, self._record(model, benchmark, until_decided))
            for model in file.suite.models
            for benchmark in benchmarks
        ]
        self._logs: dict[str, tuple[Source, list[Answer]]] = {}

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

    @property
    def logs(self) -> list[tuple[Source, list[Answer]]]:
        return list(self._logs.values())

    def resume(self) -> None:
        """Gather what the logs have paid for towards the questions still pending."""
        for cell in self.all:
            pending = cell.pending(self.share)
            wanted = {(s.id, (s.metadata or {})["question_sha256"]) for s in pending}
            useful = [
                source
                for source, attempts in (self._logs.values() if pending else ())
                if (source.label, cell_of(source).asking) == (cell.model.name, cell.record.asking)
                and (
                    source.header.status == "started"
                    or any((attempt.id, attempt.sha256) in wanted for attempt in attempts)
                )
            ]
            cell.gather(useful)

    def read(self, keep_recovered: bool = True) -> None:
        """Add the logs that are new. What a killed one left in Inspect's buffer becomes a log."""
        sources = self._new_sources()
        killed = [source.header for source in sources if source.header.status == "started"]
        warn_of_lost_calls([log for log in killed if not self._is_made_up_for(log, sources)])
        if killed and keep_recovered:
            gather(History(), killed, keep_recovered=True)
            sources = self._new_sources()
        cells = {(c.model.name, c.record.asking, c.record.marking): c for c in self.all}
        for source in sources:
            with refusing(source.location):
                sets = read_answers(source).values()
            attempts = next((own for by, own in sets if by == own_marking(source)), [])
            self._logs[source.location] = source, attempts
            record = cell_of(source)
            cell = cells.get((source.label or "", record.asking, record.marking))
            if cell and identity_of(source) == cell.identity:
                cell.add(source, attempts)
        earlier = {
            (s.label, cell_of(s).asking)
            for s, some in self.logs
            if some and not s.record.sends_top_k
        }
        for cell in self.all:
            cell.sends_top_k = (cell.model.name, cell.record.asking) not in earlier

    def _new_sources(self) -> list[Source]:
        known = {location.rpartition("/")[2] for location in self._logs}
        found = []
        for header in without_recovered(logs_in(self.file.suite.log_dir, except_named=known)):
            if not ((record := RunRecord.of(header)) and record.suite):
                continue
            if header.status != "started" or not self.share.may_be_running(record.suite.share):
                found.append(source_of(header, record))
        return sorted(found, key=lambda source: source.age)

    @staticmethod
    def _is_made_up_for(log: object, sources: Sequence[Source]) -> bool:
        killed = next(source for source in sources if source.header is log)
        return any(
            (other.label, cell_of(other).benchmark, cell_of(other).share)
            == (killed.label, cell_of(killed).benchmark, cell_of(killed).share)
            and other.header.status == "success"
            and other.header.eval.created > killed.header.eval.created
            for other in sources
        )

    def note_changes(self) -> None:
        """The logs are the only record, so even a new price or a new name must reach one."""
        newest = {(s.label, cell_of(s).benchmark): s for s, _ in self._logs.values()}
        for cell in (cell for cell in self.all if cell.sources):
            is_whole = not cell.pending(Share())
            without = {"file", "share", *(["until_decided"] if is_whole else [])}
            latest = cell.sources[-1]
            then, now = (
                each.model_dump(exclude=without) for each in (cell_of(latest), cell.record)
            )
            is_newest = newest.get((cell.model.name, cell.benchmark.name)) is latest
            departs_alike = latest.record.data.departure == cell.benchmark.record.data.departure
            if then != now or not (is_newest and departs_alike):
                write_note(latest.header, cell.metadata)
        self.read()


def identity_of(source: Source) -> dict[str, object]:
    spec = source.header.eval
    return {"model": spec.model, **settings_of(source.header.plan.config, spec.model_args)}

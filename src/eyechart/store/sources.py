"""The eyechart logs in some files and folders, and those that had to be left out."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from fsspec.core import url_to_fs
from inspect_ai.log import EvalLog, read_eval_log

from eyechart.errors import brief
from eyechart.options import as_text
from eyechart.store.logs import log_files, read_header
from eyechart.store.record import FORMAT, RunRecord

JOB = "eyechart_"
"""Starts the metadata key of a log that one of our jobs left, such as an audit. It is no run."""


@dataclass(frozen=True, eq=False)
class Source:
    header: EvalLog
    record: RunRecord
    modified: datetime
    """Tells apart logs that were created within one second."""

    @property
    def location(self) -> str:
        return self.header.location.removeprefix("file://")

    @property
    def label(self) -> str | None:
        """From `--metadata name=…`, or from an edit of the log's metadata."""
        name = (self.header.metadata or {}).get("name")
        return None if name is None else as_text(name).strip() or None

    @property
    def size(self) -> int:
        """The questions in its benchmark, however few it asked."""
        suite = self.record.suite
        return suite.size if suite else self.header.eval.dataset.samples or 0

    @property
    def age(self) -> tuple[str, bool, datetime]:
        """Sorts oldest first. A rescored or recovered copy is as old as its original, but later."""
        stem = self.location.rpartition("_")[2]
        return self.header.eval.created, "-" in stem, self.modified


@dataclass
class Skipped:
    unreadable: dict[str, str] = field(default_factory=dict)
    """The cause, by location."""
    foreign: list[str] = field(default_factory=list)
    """Logs of other people's tasks."""
    resultless: list[str] = field(default_factory=list)
    """Games in which nothing was drawn."""
    unknown: dict[str, str] = field(default_factory=dict)
    """Sound logs of a benchmark or a scorer that has no ranking here. The cause, by location."""
    jobs: list[EvalLog] = field(default_factory=list)
    """The headers of audits, diagnoses and the like."""

    @contextmanager
    def reading(self, location: str) -> Iterator[None]:
        """Skip `location` if it fails inside."""
        try:
            yield
        except Exception as error:  # Storage, zip and JSON readers each raise their own.
            absent = isinstance(error, FileNotFoundError)
            cause = f"{type(error).__name__}: {getattr(error, 'message', error)}"
            self.unreadable[location] = "no such file or folder" if absent else brief(cause)


def find_sources(locations: Sequence[str], skipped: Skipped) -> list[Source]:
    """Each eyechart log once, oldest first."""
    files: dict[str, None] = {}
    for location in locations:
        with skipped.reading(location):
            files |= dict.fromkeys(log_files(location))
    sources = []
    for file in files:
        with skipped.reading(file):
            header = read_eval_log(file, header_only=True)
            if not (record := RunRecord.of(header)):
                if any(key.startswith(JOB) for key in header.eval.metadata or {}):
                    skipped.jobs.append(header)
                else:
                    skipped.foreign.append(file)
            elif record.format > FORMAT:
                raise ValueError("it was written by a later eyechart; upgrade to read it")
            else:
                sources.append(Source(header, record, _modified(file)))
    return sorted(sources, key=lambda source: source.age)


def read_source(location: str) -> Source:
    return source_of(*read_header(location))


def source_of(header: EvalLog, record: RunRecord) -> Source:
    return Source(header, record, _modified(header.location))


def labels_of(sources: Sequence[Source]) -> dict[str, str]:
    """By task id. Naming one log of a run names its retries and copies too."""
    return {source.header.eval.task_id: label for source in sources if (label := source.label)}


def _modified(file: str) -> datetime:
    filesystem, path = url_to_fs(file)
    modified: datetime = filesystem.modified(path)
    return modified

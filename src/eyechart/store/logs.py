"""Finding, reading and writing logs, killed ones included."""

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout
from fsspec import AbstractFileSystem
from fsspec.core import url_to_fs
from inspect_ai import log as inspect_log
from inspect_ai.log import EvalLog, EvalSample, read_eval_log, write_eval_log

from eyechart.errors import EyechartError, brief
from eyechart.inspect_internals import buffer_following, is_running, write_long_log
from eyechart.options import as_text
from eyechart.store.record import FORMAT, RunRecord

JOB = "eyechart_"
"""Starts the metadata key of a log that one of our jobs left, such as an audit. It is no run."""
_HEAD = 4096
# Enough for the rounds that are still open to be written.
_RESERVE = 200_000_000

Guard = Callable[[str], AbstractContextManager[object]]
"""Decides what it means that the log at a location can't be read."""


@contextmanager
def refusing(location: str) -> Iterator[None]:
    """Going on without a log would pay for its calls again."""
    try:
        yield
    except EyechartError:
        raise
    except Exception as error:  # Storage, zip and JSON readers each raise their own.
        raise EyechartError(
            f"{location}: can't be read: {brief(str(error))}. It may hold calls that were paid "
            "for; move it away to make them again."
        ) from None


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


@dataclass(frozen=True, eq=False)
class Source:
    """A log of one of our runs."""

    header: EvalLog
    record: RunRecord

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
        suite, read = self.record.suite, self.header.eval.dataset.samples
        return suite.size if suite else self.record.data.whole_size or read or 0

    @cached_property
    def age(self) -> tuple[str, bool, datetime]:
        """Sorts oldest first. A rescored or recovered copy is as old as its original, but later."""
        filesystem, path = url_to_fs(self.location)
        is_copy = "-" in self.location.rpartition("_")[2]
        return self.header.eval.created, is_copy, filesystem.modified(path)


def find_sources(locations: Sequence[str], skipped: Skipped) -> list[Source]:
    """Each eyechart log once, oldest first."""
    files, sources = [], []
    for location in locations:
        with skipped.reading(location):
            files += _log_files(location)
    for file in dict.fromkeys(files):
        with skipped.reading(file):
            header = read_eval_log(file, header_only=True)
            if record := RunRecord.of(header):
                if record.format > FORMAT:
                    raise ValueError("it was written by a later eyechart; upgrade to read it")
                sources.append(Source(header, record))
            elif any(key.startswith(JOB) for key in header.eval.metadata or {}):
                skipped.jobs.append(header)
            else:
                skipped.foreign.append(file)
    return sorted(sources, key=lambda source: source.age)


def _log_files(location: str, *, recursive: bool = True) -> list[str]:
    """The log at `location`, or the logs in it, local or remote."""
    # Not `list_eval_logs`, which gives up on a folder if it can't make out one name in it.
    filesystem, path = url_to_fs(location)
    filesystem.invalidate_cache()
    local = "://" not in location or location.startswith("file://")
    if filesystem.isdir(path):
        names = _names_in(filesystem, path, recursive, {os.path.realpath(path)} if local else None)
        found = [name for name in names if _is_a_log(filesystem, name)]
    elif filesystem.exists(path):
        found = [path]
    else:
        raise FileNotFoundError(location)
    return sorted({os.path.realpath(n) if local else filesystem.unstrip_protocol(n) for n in found})


def _names_in(
    filesystem: AbstractFileSystem, path: str, recursive: bool, seen: set[str] | None
) -> Iterator[str]:
    """Of the files that are not hidden. `seen` has the local folders that links have led to."""
    for name in filesystem.find(path, maxdepth=None if recursive else 1):
        if "/." in f"/{name.removeprefix(path)}":
            continue
        if seen is None or not os.path.isdir(name):
            yield name
        elif recursive and (target := os.path.realpath(name)) not in seen:
            seen.add(target)
            yield from _names_in(filesystem, target, recursive, seen)


def _is_a_log(filesystem: AbstractFileSystem, path: str) -> bool:
    name = path.rpartition("/")[2]
    if not name.endswith(".json"):
        return name.endswith(".eval")
    if name[:4].isdigit() and name[10:11] == "T":
        return True
    try:
        head = filesystem.cat_file(path, start=0, end=_HEAD).decode(errors="ignore")
    except OSError:
        return True  # It may be one. Reading it will name the cause.
    # An eval set's list of logs holds headers too, but under their files' names.
    first = re.match(r'\s*\{\s*"(\w+)"', head)
    return bool(first and first[1] in EvalLog.model_fields and re.search(r'"eval":\s*\{', head))


def logs_in(
    folder: str, named: str = "", guard: Guard = refusing, except_named: Container[str] = ()
) -> list[EvalLog]:
    """The headers of the logs directly in `folder` that have `named` in their name, oldest first.

    Copies made by `inspect score` are left out: they hold no new answers.
    """
    files: list[str] = []
    with suppress(FileNotFoundError):
        files = _log_files(folder, recursive=False)
    headers = []
    for file in files:
        name, is_rescored = Path(file).name, "-scored" in Path(file).stem.rpartition("_")[2]
        if named in name and not (is_rescored or name in except_named):
            with guard(file):
                headers.append(read_eval_log(file, header_only=True))
    return sorted(headers, key=lambda header: header.eval.created)


def read_header(location: str) -> tuple[EvalLog, RunRecord]:
    try:
        log = read_eval_log(location, header_only=True)
    except Exception as error:  # Storage, zip and JSON readers each raise their own.
        cause = "no such file" if isinstance(error, FileNotFoundError) else brief(str(error))
        raise EyechartError(f"{location}: can't be read as an Inspect log: {cause}") from None
    if not (record := RunRecord.of(log)):
        raise EyechartError(f"{location}: a log of {log.eval.task}, which is not an eyechart task.")
    return log, record


def real(location: object) -> str:
    local = str(location).removeprefix("file://")
    return local.rstrip("/") if "://" in local else os.path.realpath(local)


def folder_of(log: EvalLog) -> str:
    location = log.location
    return location.rpartition("/")[0] if "://" in location else str(Path(location).parent)


def write_note(like: EvalLog, metadata: Mapping[str, object]) -> None:
    """A log with no samples beside `like`, which gives its run new metadata."""
    now, id = datetime.now(UTC).isoformat(timespec="seconds"), uuid4().hex
    dataset = like.eval.dataset.model_copy(update={"samples": 0, "sample_ids": []})
    own = {"created": now, "dataset": dataset, "metadata": dict(metadata)}
    spec = like.eval.model_copy(update=own | dict.fromkeys(("eval_id", "run_id", "task_id"), id))
    name = f"{now.replace(':', '-')}_note_{id}.eval"
    log = EvalLog(status="success", eval=spec, plan=like.plan, samples=[])
    write_eval_log(log, f"{folder_of(like)}/{name}")


def write_whole(log: EvalLog, location: str) -> None:
    """Whole or not at all, as an object store writes anyway."""
    try:
        if "://" in location:
            write_long_log(log, location)
            return
        (file := Path(location)).parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=file.parent, prefix=".") as scratch:
            write_long_log(log, str(unfinished := Path(scratch, file.name)))
            unfinished.replace(file)
    except OSError as error:
        raise EyechartError(f"{location}: can't be written: {error.strerror or error}.") from None


def stored_samples(header: EvalLog, recovered_copy: str | None = None) -> Iterator[EvalSample]:
    """A log's samples, of which only unscored ones need have their events.

    If its run was killed, what Inspect's buffer has is included, and saved as `recovered_copy`.
    """
    if header.status == "started":
        log = read_whole(header, needs_buffer=True)
        if recovered_copy and log.status != "started":
            write_eval_log(log, recovered_copy)
        yield from log.samples or []
        return
    location, bulk = header.location, {"events", "messages", "attachments"}
    for sample in read_eval_log(location, exclude_fields=bulk).samples or []:
        if not sample.scores:
            sample = inspect_log.read_eval_log_sample(location, sample.id, sample.epoch)
        yield sample


def read_whole(header: EvalLog, *, needs_buffer: bool = False) -> EvalLog:
    """The log with its samples; if its run was killed, with those in the realtime buffer too.

    With `needs_buffer`, it stays "started" on a machine that lacks the buffer.
    """
    location = header.location
    if header.status == "started":
        if not needs_buffer and is_running(location):
            raise EyechartError(f"{location}: this run is still going.")
        with tempfile.TemporaryDirectory() as scratch, buffer_following(location):
            recovered = str(Path(scratch, Path(location).name))
            with suppress(inspect_log.RecoveryNotAvailable):
                # The log and its buffer are left as they are, in case this attempt is killed too.
                inspect_log.recover_eval_log(
                    location, recovered, cleanup=False, allow_no_buffer=not needs_buffer
                )
                return read_eval_log(recovered)
    return read_eval_log(location)


def no_room(folder: str) -> str | None:
    """Why a result could not be kept. Inspect would find out only when the round ends."""
    local = [] if "://" in (folder := folder.removeprefix("file://")) else [folder]
    for place in (*local, tempfile.gettempdir()):  # Inspect builds a log in the second.
        try:
            if shutil.disk_usage(place).free < _RESERVE:
                return f"{place} has less than {_RESERVE // 10**6} MB free"
            with tempfile.TemporaryFile(dir=place) as probe:
                probe.write(b"probe")
        except OSError as error:
            return f"{place} can't be written: {error.strerror}"
    return None


@contextmanager
def sole_use(folder: str, command: str, name: str = "") -> Iterator[None]:
    """Two commands at once would both pay for the missing calls. Object stores have no locks."""
    with ExitStack() as held:
        try:
            if "://" not in (folder := folder.removeprefix("file://")):
                held.enter_context(FileLock(Path(folder, f".{name}lock"), timeout=0))
        except Timeout:
            raise EyechartError(f"{folder}: another {command} is using this folder.") from None
        except OSError as error:
            raise EyechartError(f"{folder}: can't be written: {error.strerror}.") from None
        yield

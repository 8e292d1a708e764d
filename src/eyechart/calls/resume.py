"""The one way to resume: gather what earlier logs have paid for, and run again with it at hand.

A completed run, a season, an audit and the authors' script differ only in what they keep.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Protocol, TypeVar

import click
from inspect_ai.log import EvalLog, EvalSample

from eyechart.inspect_internals import has_buffer
from eyechart.store.logs import Guard, read_whole, refusing, stored_samples


class Paid(Protocol):
    """Results that must not be bought again."""

    def take(self, log: EvalLog, sample: EvalSample) -> None:
        """Keep what `sample` has. Samples come from the oldest log first."""


P = TypeVar("P", bound=Paid)
_paid: ContextVar[Paid | None] = ContextVar("eyechart_paid", default=None)


def gather(
    paid: P,
    logs: Sequence[EvalLog],
    *,
    whole: bool = False,
    keep_recovered: bool = False,
    guard: Guard = refusing,
) -> P:
    """Give `paid` every sample of `logs`, which are oldest first, and of their buffers if killed.

    Args:
        whole: Read scored samples with their transcripts too.
        keep_recovered: Save what a buffer holds as a log, since Inspect deletes old buffers.
    """
    for log in without_recovered(logs):
        with guard(log.location):
            if whole and not (keep_recovered and log.status == "started"):
                samples = iter(log.samples or read_whole(log).samples or [])
            else:
                samples = stored_samples(log, _recovered(log) if keep_recovered else None)
            for sample in samples:
                if not sample.invalidation:
                    paid.take(log, sample)
    return paid


def warn_of_lost_calls(latest: Sequence[EvalLog]) -> None:
    """Call this before paying, with the logs of the latest attempt. It made up for earlier ones."""
    for log in without_recovered(latest):
        if log.status == "started" and not has_buffer(log.location):
            click.echo(
                f"WARNING: {log.location.removeprefix('file://')} was killed, and this machine "
                "lacks Inspect's buffer of its last calls, so those will be paid for again. The "
                "buffer stays for three days on the machine that made the run, and is found by the "
                "log's name. To use it, press Ctrl-C and resume there.",
                err=True,
            )


@contextmanager
def resuming(paid: Paid) -> Iterator[None]:
    """Runs started inside take what `paid` has in place of a call."""
    token = _paid.set(paid)
    try:
        yield
    finally:
        _paid.reset(token)


def resume_task(paid: Paid) -> None:
    """The same for one task of several. Call it as the task starts."""
    _paid.set(paid)


def paid_for(kind: type[P]) -> P | None:
    """What the run is resuming from, if anything."""
    return paid if isinstance(paid := _paid.get(), kind) else None


def _recovered(log: EvalLog) -> str:
    return log.location.removesuffix(".eval") + "-recovered.eval"


def without_recovered(logs: Sequence[EvalLog]) -> list[EvalLog]:
    """A recovered copy has all that its killed original has."""
    names = {Path(log.location).name for log in logs}
    return [log for log in logs if Path(_recovered(log)).name not in names]

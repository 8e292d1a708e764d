"""How the calls of a model and of a run have gone, and whether more are worth making."""

import asyncio
import math
import sys
import time
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any, Literal
from weakref import WeakKeyDictionary

import anyio
import rich
from inspect_ai.model import Model, ModelAPI

from eyechart.calls.faults import Fault, Meaning, Scope
from eyechart.errors import logger
from eyechart.inspect_internals import show_on_screen
from eyechart.store.cautions import served_warning

Culprit = Literal["model", "grader", "scorer"]
PATIENCE = 3.0
"""Seconds of failures, with no answer among them, before the user is told."""
# This many failures of unknown scope, and no success, look like a fault that hits everything.
_SUSPICIOUS_FAILURES = 5
# This many in a row, each after its retries, are an outage.
_OUTAGE = 10
# How many failures in a row show that the account is at fault. A 403 may be one question's.
_ACCOUNT_FAILURES = {Meaning.NO_CREDIT: 1, Meaning.MAYBE_NO_CREDIT: 2, Meaning.NO_ACCESS: 3}


@dataclass
class Health:
    """Of one model in one task, or of one player in a season."""

    role: str | None = None
    has_answered: bool = False
    in_flight: int = 0
    faults: list[Fault] = field(default_factory=list)
    """Since its last answer."""
    last_failure: str = ""
    unusable: bool = False
    """It can't serve the run as that is set up."""
    refuses_temperature: bool = False
    served: set[str] | None = field(default_factory=set)
    """The names that its server gave. None where nobody is told of a change."""

    def answered(self, asked: str, served: str | None) -> None:
        self.has_answered, self.faults = True, []
        if served and self.served is not None and served not in self.served:
            self.served.add(served)
            # At once, while the user can still stop paying for the wrong model.
            if len(self.served) <= 2 and (warning := served_warning(asked, self.served)):
                logger.warning(warning)

    def failed(self, message: str, fault: Fault, *, again: bool = False) -> None:
        """With `again`, the question failed in an earlier attempt too, so this is no outage."""
        if fault.timed_out:
            return
        is_questions_own = again and fault.scope is not Scope.EVERY
        self.faults.append(replace(fault, request_refused=True) if is_questions_own else fault)
        if fault.scope is not Scope.TEMPORARY and not self.unusable:
            self.last_failure, self.unusable = message, fault.stops_run

    @property
    def culprit(self) -> Culprit:
        return "grader" if self.role == "grader" else "model"

    @property
    def _streak(self) -> list[Fault]:
        """The faults that may not be one question's own."""
        return [fault for fault in self.faults if not fault.request_refused]

    def last_scope(self) -> Scope | None:
        return streak[-1].scope if (streak := self._streak) else None

    def has_fatal_fault(self) -> bool:
        return self.unusable or any(fault.scope is Scope.EVERY for fault in self.faults)

    def is_hopeless(self) -> bool:
        return not self.has_answered and self.has_fatal_fault()

    def is_suspect(self) -> bool:
        unexplained = sum(fault.scope is not Scope.TEMPORARY for fault in self.faults)
        return not self.has_answered and unexplained >= _SUSPICIOUS_FAILURES

    def is_shut_out(self) -> bool:
        """Whether its account has run dry or its key has stopped working."""
        meanings = [fault.meaning for fault in self.faults]
        return any(meanings.count(kind) >= least for kind, least in _ACCOUNT_FAILURES.items())

    def has_died(self) -> bool:
        """Whether it has stopped answering, for any reason but a rate limit."""
        in_outage = len(self._streak) >= _OUTAGE and self.last_scope() is not Scope.TEMPORARY
        return self.unusable or self.is_shut_out() or in_outage

    async def is_down(self) -> bool:
        # Refusals come back faster than answers, so hear the calls in flight before deciding.
        signs = (self.is_hopeless, self.is_suspect, self.has_died)
        while len(self._streak) >= _OUTAGE or any(sign() for sign in signs):
            if not self.in_flight:
                return True
            await anyio.sleep(0.25)
        return False


@dataclass
class RunHealth:
    """Of one task that is running."""

    models: dict[tuple[str | None, str], Health] = field(default_factory=dict)
    """By role and name."""
    has_settled: bool = False
    """Whether any question has an outcome, in this attempt or in one that it resumes."""
    logs_images: bool = True
    sends_top_k: bool = True
    stopped: str | None = None
    """Why no more answers are to be bought."""
    culprit: Culprit = "model"
    """Whose fault that is."""
    skipped: bool = False
    needs_trial: bool = False
    unjudged: int = 0
    """The questions on which the judge has failed since its last verdict."""
    started_since: set[tuple[str | int, int]] = field(default_factory=set)
    """Those started after it began to fail. If one fails too, the fault has not passed."""
    deciding: anyio.Lock = field(default_factory=anyio.Lock)
    task_id: str = ""
    """Its retries have the same."""
    unstarted: dict[int | str, None] = field(default_factory=dict)
    """The ids of the samples whose pictures nobody has begun to make, in order."""
    shared: dict[str, Any] = field(default_factory=dict)
    """What its solvers work out once for all its samples."""

    def failing(self) -> Health | None:
        for health in self.models.values():
            has_died = health.has_died() or (health.is_suspect() and not self.has_settled)
            # One guesser's outage leaves the drawings and the other guesses worth having.
            if health.is_hopeless() or (has_died and health.role != "guessers"):
                return health
        return None

    def judges(self) -> list[Health]:
        return [health for health in self.models.values() if health.role == "grader"]

    def stop(self, cause: str | None, culprit: Culprit) -> None:
        if cause and not self.stopped:
            self.stopped, self.culprit = cause, culprit

    def refuses_new_answers(self) -> bool:
        """Whether the run has stopped, or its judge's account has. The answer counts as skipped."""
        for judge in self.judges():
            if judge.is_shut_out() and not judge.in_flight:
                self.stop(judge.last_failure, "grader")
        self.skipped |= self.stopped is not None
        return self.stopped is not None


# Not an attribute of the task: one task object can be run with several models at once.
current_run: ContextVar[RunHealth] = ContextVar("eyechart_run")


def running() -> RunHealth:
    """Outside a task that is watched, as under `inspect score`, it is one that nobody reads."""
    return current_run.get(None) or RunHealth()


def health_of(model: Model) -> Health:
    new = Health(model.role, served=set() if current_run.get(None) else None)
    return running().models.setdefault((model.role, str(model)), new)


def blame() -> tuple[Culprit, bool]:
    """Whose fault it is that the running task stopped, and whether any benchmark would stop so."""
    for health in running().models.values():
        is_down = health.is_hopeless() or health.has_died()
        if is_down and not health.unusable and health.last_scope() is Scope.EVERY:
            return health.culprit, True
    return running().culprit, False


@dataclass
class Endpoint:
    """What a run has learnt of one model's server."""

    refused_formats: set[str] = field(default_factory=set)
    most_tokens: int = 0
    retried: dict[object, str] = field(default_factory=dict)
    """What to say of each call that is being retried. Inspect would wait in silence for minutes."""
    warning_due: float = math.inf
    silent_until: float = 0
    gap: float = 30

    def retrying(self, call: object, warning: str) -> None:
        self.retried.pop(call, None)  # The latest comes last.
        self.retried[call] = warning
        self.warning_due = min(self.warning_due, time.monotonic() + PATIENCE)
        self._warn_if_due()
        self._look_again_in(PATIENCE)

    def _look_again_in(self, seconds: float) -> None:
        with suppress(RuntimeError):  # Under trio, the next failure tells.
            asyncio.get_running_loop().call_later(seconds, self._warn_if_due)

    def _warn_if_due(self) -> None:
        if not self.retried or time.monotonic() < max(self.warning_due, self.silent_until):
            return
        logger.warning(text := [*self.retried.values()][-1])
        show_on_screen(text)
        # With no display Inspect prints nothing, and only a suite relays what is logged.
        if rich.get_console().quiet and not logger.handlers:
            print(f"WARNING: {text}", file=sys.stderr)  # Unlike click's, it goes above a bar.
        self.silent_until = time.monotonic() + self.gap
        self._look_again_in(self.gap)
        self.gap *= 2


endpoints: WeakKeyDictionary[ModelAPI, Endpoint] = WeakKeyDictionary()
"""A suite's slices share these. They are forgotten when the Inspect run ends."""

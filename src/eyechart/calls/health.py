"""How one model's calls have gone, and whether more are worth making."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from logging import getLogger

import anyio

from eyechart.calls.faults import Fault, Scope
from eyechart.calls.signals import Meaning
from eyechart.store.served import served_warning

logger = getLogger(__name__)

# This many failures of unknown reach, and no success, look like a fault that hits everything.
_SUSPICIOUS_FAILURES = 5
# This many in a row, each after its retries, are an outage.
_OUTAGE = 10
# How many failures in a row show that the account is at fault. A 403 may be one question's.
_ACCOUNT_FAILURES = {Meaning.NO_CREDIT: 1, Meaning.MAYBE_NO_CREDIT: 2, Meaning.NO_ACCESS: 3}


@dataclass
class Health:
    has_answered: bool = False
    in_flight: int = 0
    unexplained: int = 0
    streak: int = 0
    fatal: bool = False
    last_failure: str = ""
    last_cause: str = ""
    since_answer: list[Fault] = field(default_factory=list)
    """The faults since its last answer that may not be one question's own."""
    unusable: bool = False
    """It can't serve the run as that is set up."""
    refuses_temperature: bool = False
    served: set[str] | None = field(default_factory=set)
    """The names that its server gave. None where nobody is told of a change."""

    @contextmanager
    def call(self) -> Iterator["Health"]:
        self.in_flight += 1
        try:
            yield self
        finally:
            self.in_flight -= 1

    def answered(self) -> None:
        self.has_answered, self.streak = True, 0
        self.since_answer.clear()

    def failed(self, message: str, fault: Fault, *, again: bool = False) -> None:
        if fault.timed_out:
            return
        self.last_cause = fault.cause
        if not fault.request_refused and (fault.scope is Scope.EVERY or not again):
            self.streak += 1
            self.since_answer.append(fault)
        if fault.scope is not Scope.TEMPORARY and not self.unusable:
            self.unexplained += 1
            self.fatal |= fault.scope is Scope.EVERY
            self.last_failure, self.unusable = message, fault.stops_run

    def note_served(self, asked: str, name: str | None) -> None:
        """Warn at once, while the user can still stop paying for the wrong model."""
        if name and self.served is not None and name not in self.served:
            self.served.add(name)
            if len(self.served) <= 2 and (warning := served_warning(asked, self.served)):
                logger.warning(warning)

    @property
    def is_suspect(self) -> bool:
        return not self.has_answered and self.unexplained >= _SUSPICIOUS_FAILURES

    @property
    def is_hopeless(self) -> bool:
        return not self.has_answered and self.fatal

    @property
    def is_shut_out(self) -> bool:
        """Whether its account has run dry or its key has stopped working."""
        meanings = [fault.meaning for fault in self.since_answer]
        return any(meanings.count(kind) >= least for kind, least in _ACCOUNT_FAILURES.items())

    @property
    def is_throttled(self) -> bool:
        return bool(self.since_answer) and self.since_answer[-1].scope is Scope.TEMPORARY

    @property
    def has_died(self) -> bool:
        """Whether it has stopped answering, for any reason but a rate limit."""
        in_outage = self.streak >= _OUTAGE and not self.is_throttled
        return self.unusable or self.is_shut_out or in_outage

    async def is_down(self) -> bool:
        # Refusals come back faster than answers, so hear the calls in flight before deciding.
        while (
            down := self.is_hopeless or self.is_suspect or self.has_died or self.streak >= _OUTAGE
        ) and self.in_flight:
            await anyio.sleep(0.25)
        return down

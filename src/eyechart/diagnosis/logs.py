"""A diagnosis's logs: each try is noted as it lands, and gathered again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from inspect_ai.event import Event, InfoEvent, SpanBeginEvent
from inspect_ai.log import EvalLog, EvalSample, resolve_sample_attachments, transcript
from inspect_ai.solver import TaskState

from eyechart.calls.replay import History, outputs_among
from eyechart.calls.resume import gather
from eyechart.diagnosis.asking import replay_key
from eyechart.diagnosis.findings import Findings
from eyechart.diagnosis.records import Case, CaseKey, Tries, Try
from eyechart.results.runs import Run
from eyechart.store.logs import Guard
from eyechart.store.sources import JOB

NAME = "diagnosis"
CASE, TRIES = "case", "eyechart:tries"
"""A sample's metadata key, and its store's."""
SPAN = "try"
_SOURCE = "eyechart/try"


def keep(state: TaskState, tries: Tries, landed: Try | None = None) -> None:
    """A new try goes in the transcript too, which survives a kill."""
    state.store.set(TRIES, [each.model_dump(mode="json") for each in tries.values()])
    if landed:
        transcript().info(landed.model_dump(mode="json"), source=_SOURCE)


@dataclass
class PaidTries(History):
    """Its `answers` are replies that were bought, and never marked."""

    tries: dict[CaseKey, Tries] = field(default_factory=lambda: defaultdict(dict))
    cases: dict[CaseKey, Case] = field(default_factory=dict)
    """As the newest log has each."""
    places: dict[CaseKey, str] = field(default_factory=dict)
    """The log that has each one's pictures."""

    def take(self, log: EvalLog, sample: EvalSample) -> None:
        case = Case.model_validate(sample.metadata[CASE])
        self.cases[case.key] = case
        made = list(sample.store.get(TRIES, []))
        if sample.scores:
            self.places[case.key] = log.location
        else:
            events = resolve_sample_attachments(sample, "core").events
            made += [e.data for e in events if isinstance(e, InfoEvent) and e.source == _SOURCE]
            self._take_replies(case, events)
        for each in map(Try.model_validate, made):
            self.tries[case.key].setdefault(each.step, each)

    def _take_replies(self, case: Case, events: list[Event]) -> None:
        """Only the last try can be unfinished."""
        starts = [
            n for n, e in enumerate(events) if isinstance(e, SpanBeginEvent) and e.type == SPAN
        ]
        if starts and isinstance(start := events[starts[-1]], SpanBeginEvent):
            key, outputs = replay_key(case, start.name), outputs_among(events[starts[-1] :])
            self.answers[key] = max(self.answers.get(key, []), outputs, key=len)


def diagnoses_in(jobs: Sequence[EvalLog], guard: Guard) -> PaidTries:
    """All that the diagnoses among `jobs` hold, of any run."""
    own = [log for log in jobs if JOB + NAME in (log.eval.metadata or {})]
    return gather(PaidTries(), sorted(own, key=lambda log: log.eval.created), guard=guard)


def findings_on(run: Run, paid: PaidTries) -> Findings | None:
    """None if it has not been diagnosed. A mark that was edited since takes its question out."""
    ids = {source.location: source.header.eval.task_id for source in run.sources}
    marks = {(ids.get(a.log), a.id, a.epoch): a.outcome for a in run.answers} if paid.cases else {}
    cases = [case for key, case in paid.cases.items() if marks.get(key) is case.outcome]
    return Findings.of(cases, paid.tries) if cases else None

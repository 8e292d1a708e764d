"""What the logs of diagnoses have paid for, and which of a run's answers it is about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from inspect_ai.event import InfoEvent, SpanBeginEvent
from inspect_ai.log import EvalLog, EvalSample, resolve_sample_attachments

from eyechart.calls.resume import gather, outputs_among
from eyechart.diagnosis.design import Case, Examined, Try
from eyechart.diagnosis.findings import Findings
from eyechart.results.answers import Answer, QuestionId, read_answers
from eyechart.results.markings import own_marking
from eyechart.results.runs import Run
from eyechart.store.logs import Guard
from eyechart.store.sources import JOB, Source

NAME = "diagnosis"
CASE, TRIES = "case", "eyechart:tries"
"""A sample's metadata key, and its store's."""
SPAN, LANDED = "try", "eyechart/try"
"""In the transcript, which survives a kill: a try's span, and the note that it has landed."""

CaseKey = tuple[str, QuestionId, int]


@dataclass
class PaidTries:
    cases: dict[CaseKey, Examined] = field(default_factory=dict)
    """By the task id of the run's log, and the id and epoch there."""

    def take(self, log: EvalLog, sample: EvalSample) -> None:
        case = Case.model_validate(sample.metadata[CASE])
        paid = self.cases.setdefault((case.run, case.id, case.epoch), Examined(case))
        paid.case, made = case, list(sample.store.get(TRIES, []))
        if sample.scores:
            paid.logged_at = log.location, sample.id
        else:
            events = resolve_sample_attachments(sample, "core").events
            made += [e.data for e in events if isinstance(e, InfoEvent) and e.source == LANDED]
            spans = [e for e in events if isinstance(e, SpanBeginEvent) and e.type == SPAN]
            for last in spans[-1:]:  # Only that try can be unfinished.
                outputs = outputs_among(events[events.index(last) :])
                paid.unmarked[last.name] = max(paid.unmarked.get(last.name, []), outputs, key=len)
        paid.tries = {each.step: each for each in map(Try.model_validate, made)} | paid.tries

    def on(self, run: Run, sources: Sequence[Source]) -> dict[tuple[QuestionId, int], Examined]:
        """By today's id and epoch. `sources` may have logs that its suite copied replies from."""
        logs = {source.header.eval.task_id: source for source in (*sources, *run.sources)}
        answers, found = dict(_answers_by_key(run, logs)), dict[tuple[QuestionId, int], Examined]()
        for key, paid in self.cases.items():
            if not (answer := answers.get(key)):
                continue
            own = found.setdefault((answer.id, answer.epoch), replace(paid, tries={}, outdated={}))
            own.unmarked = own.unmarked | paid.unmarked
            own.logged_at = paid.logged_at or own.logged_at
            if paid.case.answer == answer.key and _rule(logs[key[0]]) == _rule(run.sources[-1]):
                own.case, own.tries = paid.case, paid.tries | own.tries
            else:
                own.outdated |= paid.tries
        return found


def _answers_by_key(run: Run, logs: dict[str, Source]) -> Iterator[tuple[CaseKey, Answer]]:
    """Each answer, under every key that its reply has had."""
    hashes = {(h, a.epoch): a for a in run.answers for h in (a.sha256, a.request) if h}
    own = {source.location: source.header.eval.task_id for source in run.sources}
    for task_id, log in logs.items():
        cell, suite = log.record.suite, run.suite
        if suite and cell and (log.label, cell.asking) == (run.label, suite.asking):
            for old in (each for _, answers in read_answers(log).values() for each in answers):
                same = (hashes.get((each, old.epoch)) for each in (old.request, old.sha256))
                if answer := next(filter(None, same), None):
                    yield (task_id, old.id, old.epoch), answer
    for answer in (each for each in run.answers if each.log in own):
        yield (own[answer.log], logged_id(answer), answer.epoch), answer


def _rule(source: Source) -> object:
    return own_marking(source), source.record.rule


def logged_id(answer: Answer) -> QuestionId:
    return answer.id if answer.logged_id is None else answer.logged_id


def first_id(answer: Answer) -> str:
    """What samples are drawn by. It outlasts a move of the question's row in a suite's data."""
    drawn_as = answer.ordering.drawn_as if answer.ordering else None
    return str(logged_id(answer) if drawn_as is None else drawn_as)


def diagnoses_in(jobs: Sequence[EvalLog], guard: Guard) -> PaidTries:
    """All that the diagnoses among `jobs` hold, of any run."""
    own = [log for log in jobs if JOB + NAME in (log.eval.metadata or {})]
    return gather(PaidTries(), sorted(own, key=lambda log: log.eval.created), guard=guard)


def findings_on(run: Run, paid: PaidTries, sources: Sequence[Source] = ()) -> Findings | None:
    """None if it has not been diagnosed. A mark that has changed since takes its question out."""
    answers, cases = {(answer.id, answer.epoch): answer for answer in run.answers}, []
    for key, each in paid.on(run, sources).items() if paid.cases else ():
        answer, case = answers[key], each.case
        if (case.outcome, case.mark, case.answer) == (answer.outcome, answer.score, answer.key):
            labels = {"categories": list(answer.shown_categories), "cluster": answer.cluster}
            cases.append(replace(each, case=case.model_copy(update=labels | {"id": answer.id})))
    return Findings(cases) if cases else None

"""The tries that the logs of diagnoses hold, and what they show of the whole run."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from math import sqrt
from statistics import fmean, pstdev

from inspect_ai.event import InfoEvent, SpanBeginEvent
from inspect_ai.log import EvalLog, EvalSample, resolve_sample_attachments

from eyechart.calls.resume import gather, outputs_among
from eyechart.diagnosis.design import Case, Cause, Examined, Try
from eyechart.results.answers import Answer, QuestionId, read_answers
from eyechart.results.markings import own_marking
from eyechart.results.runs import Run
from eyechart.stats import weighted
from eyechart.stats.intervals import Estimate, wilson
from eyechart.stats.paired import Differences, who_is_ahead
from eyechart.store.logs import JOB, Guard, Source
from eyechart.store.marks import Outcome

NAME = "diagnosis"
CASE, TRIES = "case", "eyechart:tries"
"""A sample's metadata key, and its store's."""
SPAN, LANDED = "try", "eyechart/try"
"""In the transcript, which survives a kill: a try's span, and the note that it has landed."""

_TESTED = (Cause.CUT_OFF, Cause.OPTION_ORDER, Cause.RESOLUTION, Cause.FRAMES, Cause.REASONING)
# That leaves 1% on the side that matters, so all five tests together err in at most 5% of runs.
_CORRECTION = 2.5


class PaidTries:
    def __init__(self) -> None:
        self.cases: dict[tuple[str, QuestionId, int], Examined] = {}
        """By the task id of the run's log, and the id and epoch there."""

    def take(self, log: EvalLog, sample: EvalSample) -> None:
        case = Case.model_validate(sample.metadata[CASE])
        paid = self.cases.setdefault((case.run, logged_id(case), case.epoch), Examined(case))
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
        hashes = {(h, a.epoch): a for a in run.answers for h in (a.sha256, a.request) if h}
        answers = {}  # Each under every key that its reply has had.
        for task_id, log in logs.items():
            cell, suite = log.record.suite, run.suite
            if suite and cell and (log.label, cell.asking) == (run.label, suite.asking):
                for old in (each for _, own in read_answers(log).values() for each in own):
                    same = (hashes.get((each, old.epoch)) for each in (old.request, old.sha256))
                    answers[task_id, old.id, old.epoch] = next(filter(None, same), None)
        ids = {source.location: source.header.eval.task_id for source in run.sources}
        answers |= {(ids[a.log], logged_id(a), a.epoch): a for a in run.answers if a.log in ids}
        found: dict[tuple[QuestionId, int], Examined] = {}
        for key, paid in self.cases.items():
            if not (answer := answers.get(key)):
                continue
            own = found.setdefault((answer.id, answer.epoch), replace(paid, tries={}, outdated={}))
            own.unmarked = own.unmarked | paid.unmarked
            own.logged_at = paid.logged_at or own.logged_at
            then, now = ((own_marking(s), s.record.rule) for s in (logs[key[0]], run.sources[-1]))
            if paid.case.answer == answer.key and then == now:
                own.case, own.tries = paid.case, paid.tries | own.tries
            else:
                own.outdated |= paid.tries
        return found


def logged_id(answer: Answer | Case) -> QuestionId:
    return answer.id if answer.logged_id is None else answer.logged_id


def first_id(answer: Answer) -> str:
    """What samples are drawn by. It outlasts a move of the question's row in a suite's data."""
    drawn_as = answer.ordering.drawn_as if answer.ordering else None
    return str(logged_id(answer) if drawn_as is None else drawn_as)


@dataclass(frozen=True)
class CauseShare:
    """Of the marks that the examined failures lost. On 0/1 marks, that is of those failures."""

    value: float
    low: float
    high: float
    rescued: float
    """Before any control is taken off."""
    is_claimed: bool


class Findings:
    def __init__(self, cases: Sequence[Examined]) -> None:
        self.unfinished = [each for each in cases if each.next_step]
        self.failures = [each for each in cases if not (each.case.is_right or each.next_step)]
        self.right = [each for each in cases if each.case.is_right and not each.next_step]
        replies = (r for each in self.failures for r in (each.case, *each.tries.values()))
        self.has_partial_marks = any(reply.partial_mark for reply in replies)
        self._lost = [1 - each.case.mark for each in self.failures]
        tried = {cause for each in self.failures for cause, _ in each.evidence.controls}
        tried |= {Cause.UNREAD for each in self.failures if each.case.may_be_unread}
        tried |= {Cause.UNSTABLE} if self.failures else set()
        causes = (cause for cause in Cause if cause in tried)
        self.shares = {c: self._tested(c) if c in _TESTED else self._seen(c) for c in causes}
        largest_first = sorted(self.shares.items(), key=lambda item: -item[1].value)
        self.claimed = {cause: share for cause, share in largest_first if share.is_claimed}
        self.labels = Counter(each.evidence.cause for each in self.failures)
        listed = [(name, e.evidence.cause) for e in self.failures for name in e.case.categories]
        self.by_category: dict[str, Counter[Cause]] = {}
        for category, cause in sorted(listed):
            self.by_category.setdefault(category, Counter())[cause] += 1

    def is_firm(self, failure: Examined) -> bool:
        """Among many questions some look clear by luck, so the run must bear the cause out too."""
        cause = failure.evidence.cause
        return failure.evidence.is_clear and (cause not in _TESTED or cause in self.claimed)

    @property
    def blind(self) -> Estimate | None:
        """The share of right answers that needed no picture, beyond what guessing gets."""
        if not self.right:
            return None
        hits = _mean_of(self.right, [each.evidence.is_right_blind for each in self.right])
        chance = fmean(1 / each.case.options if each.case.options else 0 for each in self.right)
        shares = (hits.value, hits.low, hits.high)
        beyond = _from_zero(*((share - chance) / (1 - chance) for share in shares))
        return Estimate(*beyond, len(self.right))

    def _seen(self, cause: Cause) -> CauseShare:
        """A cause that is observed, and needs no control."""
        rescued = [each.evidence.rescued.get(cause, 0) for each in self.failures]
        if self.has_partial_marks:  # Shares from 0 to 1 vary no more than as many 0s and 1s do.
            size = 1 / sum(weight**2 for weight in self._by_cluster(rescued)[1])
            seen = wilson(fmean(rescued, self._lost) * size, size)
        else:
            seen = _mean_of(self.failures, rescued)
        return CauseShare(seen.value, seen.low, seen.high, seen.value, seen.value > 0)

    def _tested(self, cause: Cause) -> CauseShare:
        """What its change rescues beyond the strongest of its controls."""
        evidence = [each.evidence for each in self.failures]
        kinds = {key for each in evidence for key in each.controls if key[0] is cause}
        controls = [([each.controls.get(key, 0) for each in evidence], 0.0) for key in kinds]
        # A change that only shakes answers up does as much harm as good.
        luck = [each.evidence.harm[cause] for each in self.right if cause in each.evidence.harm]
        if luck or any(each.harm.get(cause) for each in evidence):
            mean, error = (fmean(luck), pstdev(luck) / sqrt(len(luck))) if luck else (0, 0)
            plain = cause, "plain"  # A failure that was tried for this cause has that control.
            harm = [each.harm.get(cause, 0) + mean * (plain in each.controls) for each in evidence]
            controls.append((harm, error))
        rescued, found = [each.rescued.get(cause, 0) for each in evidence], []
        for control, error in controls:
            gains = [ours - theirs for ours, theirs in zip(rescued, control, strict=True)]
            paired = Differences(*self._by_cluster(gains), other_error=error)
            ahead = who_is_ahead(*paired.interval, _CORRECTION * paired.normal_p, True)
            found.append((fmean(gains, self._lost), *paired.interval, ahead == "a"))
        *least, is_claimed = (min(each) for each in zip(*found, strict=True))
        return CauseShare(*_from_zero(*least), fmean(rescued, self._lost), bool(is_claimed))

    def _by_cluster(self, values: Sequence[float]) -> tuple[list[float], list[float]]:
        """Each cluster's mean, and its share of the lost marks."""
        totals, weights = defaultdict[Hashable, float](float), defaultdict[Hashable, float](float)
        for each, value, lost in zip(self.failures, values, self._lost, strict=True):
            totals[_cluster(each)] += value * lost
            weights[_cluster(each)] += lost
        whole = sum(self._lost)
        return [totals[key] / weights[key] for key in totals], [w / whole for w in weights.values()]


def _from_zero(value: float, low: float, high: float) -> tuple[float, float, float]:
    """An interval that lies wholly under zero keeps its margin, or it would claim certainty."""
    high = high if high > 0 else min(high - value, 1)
    return max(value, 0), max(min(low, value), 0), max(high, value)


def _mean_of(examined: Sequence[Examined], results: Sequence[float]) -> Estimate:
    both = zip(examined, results, strict=True)
    return weighted.estimate([weighted.Unit([result], _cluster(each)) for each, result in both])


def _cluster(examined: Examined) -> Hashable:
    return (examined.case.id,) if examined.case.cluster is None else examined.case.cluster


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
            labels = {"categories": list(answer.category_names), "cluster": answer.cluster}
            cases.append(replace(each, case=case.model_copy(update=labels | {"id": answer.id})))
    return Findings(cases) if cases else None


def question_counts(run: Run) -> dict[str, int]:
    """A question is failed if it was in any epoch, and else missing if it is in any."""
    ended = [{a.outcome for a in answers} - {Outcome.CORRECT} for answers in run.questions.values()]
    right, missing = ended.count(set()), ended.count({Outcome.MISSING})
    return {"right": right, "failed": len(ended) - right - missing, "missing": missing}


def marks_lost(run: Run) -> float:
    """As a share of all that the run could have got."""
    return fmean(0 if each.is_missing else 1 - each.score for each in run.answers)


def advice_on(cause: Cause, run: Run) -> str:
    """The name of what to try. The terminal and the site each have words for it."""
    if cause is not Cause.RESOLUTION:
        return cause
    if own := next((name for name in ("max_side", "zoom") if name in run.options), None):
        return f"{cause}.{own}"
    return f"{cause}.local" if run.model.startswith("hf-vision/") else cause

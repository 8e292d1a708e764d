"""What the examined questions show of the whole run."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from statistics import fmean, pstdev

from eyechart.diagnosis.design import Cause, Examined
from eyechart.results.runs import Run
from eyechart.stats import weighted
from eyechart.stats.intervals import Estimate, wilson
from eyechart.stats.paired import Differences, who_is_ahead
from eyechart.store.outcomes import Outcome

_TESTED = (Cause.CUT_OFF, Cause.OPTION_ORDER, Cause.RESOLUTION, Cause.REASONING)
# That leaves 1% on the side that matters, so all four tests together err in under 5% of runs.
_CORRECTION = 2.5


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

    @cached_property
    def shares(self) -> dict[Cause, CauseShare]:
        """For each cause that any failure was tried for."""
        if not self.failures:
            return {}
        tried = {cause for each in self.failures for cause, _ in each.evidence.controls}
        tried |= {Cause.UNREAD for each in self.failures if each.case.may_be_unread}
        tried.add(Cause.UNSTABLE)
        return {c: self._tested(c) if c in _TESTED else self._seen(c) for c in Cause if c in tried}

    @property
    def claimed(self) -> dict[Cause, CauseShare]:
        """Largest first."""
        ordered = sorted(self.shares.items(), key=lambda item: -item[1].value)
        return {cause: share for cause, share in ordered if share.is_claimed}

    def is_firm(self, failure: Examined) -> bool:
        """Among many questions some look clear by luck, so the run must bear the cause out too."""
        cause = failure.evidence.cause
        return failure.evidence.is_clear and (cause not in _TESTED or cause in self.claimed)

    @cached_property
    def labels(self) -> Counter[Cause]:
        return Counter(each.evidence.cause for each in self.failures)

    @cached_property
    def by_category(self) -> dict[str, Counter[Cause]]:
        found: dict[str, Counter[Cause]] = defaultdict(Counter)
        for each in self.failures:
            for category in each.case.categories:
                found[category][each.evidence.cause] += 1
        return dict(sorted(found.items()))

    @cached_property
    def blind(self) -> Estimate | None:
        """The share of right answers that needed no picture, beyond what guessing gets."""
        if not self.right:
            return None
        hits = _mean_of(self.right, [each.evidence.is_right_blind for each in self.right])
        chance = fmean(1 / each.case.options if each.case.options else 0 for each in self.right)
        value, low, high = (
            max((share - chance) / (1 - chance), 0) for share in (hits.value, hits.low, hits.high)
        )
        return Estimate(value, low, high, len(self.right))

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
            tried = [
                (each.harm.get(cause, 0), (cause, "plain") in each.controls) for each in evidence
            ]
            controls.append(([own + mean * is_tried for own, is_tried in tried], error))
        rescued, found = [each.rescued.get(cause, 0) for each in evidence], []
        for control, error in controls:
            gains = [ours - theirs for ours, theirs in zip(rescued, control, strict=True)]
            paired = Differences(*self._by_cluster(gains), other_error=error)
            ahead = who_is_ahead(*paired.interval, _CORRECTION * paired.normal_p, True)
            found.append((fmean(gains, self._lost), *paired.interval, ahead == "a"))
        value, low, high, is_claimed = (max(min(each), 0) for each in zip(*found, strict=True))
        gross = fmean(rescued, self._lost)
        return CauseShare(value, min(low, value), max(high, value), gross, bool(is_claimed))

    def _by_cluster(self, values: Sequence[float]) -> tuple[list[float], list[float]]:
        """Each cluster's mean, and its share of the lost marks."""
        totals, weights = defaultdict[Hashable, float](float), defaultdict[Hashable, float](float)
        for each, value, lost in zip(self.failures, values, self._lost, strict=True):
            totals[_cluster(each)] += value * lost
            weights[_cluster(each)] += lost
        whole = sum(self._lost)
        return [totals[key] / weights[key] for key in totals], [w / whole for w in weights.values()]


def _mean_of(examined: Sequence[Examined], results: Sequence[float]) -> Estimate:
    both = zip(examined, results, strict=True)
    return weighted.estimate([weighted.Unit([result], _cluster(each)) for each, result in both])


def _cluster(examined: Examined) -> Hashable:
    return (examined.case.id,) if examined.case.cluster is None else examined.case.cluster


def question_counts(run: Run) -> dict[str, int]:
    """A question is failed if it was in any epoch, and else missing if it is in any."""
    counts = dict.fromkeys(("right", "failed", "missing"), 0)
    for answers in run.questions.values():
        outcomes = {answer.outcome for answer in answers} - {Outcome.CORRECT}
        kind = "failed" if outcomes - {Outcome.MISSING} else "missing" if outcomes else "right"
        counts[kind] += 1
    return counts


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

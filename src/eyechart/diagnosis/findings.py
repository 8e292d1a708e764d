"""What the examined questions show of the whole run."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from statistics import fmean, pstdev

from eyechart.diagnosis.design import Evidence, progress
from eyechart.diagnosis.records import Case, CaseKey, Cause, Tries
from eyechart.results.runs import Run
from eyechart.stats import weighted
from eyechart.stats.intervals import Estimate
from eyechart.stats.paired import bonett_price
from eyechart.store.outcomes import Outcome

_TESTED = (Cause.CUT_OFF, Cause.OPTION_ORDER, Cause.RESOLUTION, Cause.REASONING)
# 1% on the side that matters, so that all four tests together err in under 5% of runs.
_ALPHA = 0.02


@dataclass(frozen=True)
class Examined:
    case: Case
    tries: Tries
    evidence: Evidence

    @property
    def cluster(self) -> Hashable:
        return (self.case.id,) if self.case.cluster is None else self.case.cluster


@dataclass(frozen=True)
class Share:
    """Of the failures that were examined."""

    value: float
    low: float
    high: float
    rescued: float
    """Before any control is taken off."""
    is_claimed: bool


@dataclass
class Findings:
    failures: list[Examined]
    right: list[Examined]
    unfinished: list[Case]

    @classmethod
    def of(cls, cases: Sequence[Case], tries: Mapping[CaseKey, Tries]) -> "Findings":
        found = cls([], [], [])
        for case in cases:
            if isinstance(evidence := progress(case, own := tries.get(case.key, {})), Evidence):
                group = found.failures if case.is_failure else found.right
                group.append(Examined(case, own, evidence))
            else:
                found.unfinished.append(case)
        return found

    @cached_property
    def shares(self) -> dict[Cause, Share]:
        """For each cause that any failure was tried for."""
        if not self.failures:
            return {}
        tried = {cause for each in self.failures for cause, _ in each.evidence.controls}
        tried |= {
            Cause.UNSTABLE,
            *[Cause.UNREAD] * any(e.case.may_be_unread for e in self.failures),
        }
        return {c: self._tested(c) if c in _TESTED else self._seen(c) for c in Cause if c in tried}

    @property
    def claimed(self) -> dict[Cause, Share]:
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

    def _seen(self, cause: Cause) -> Share:
        """A cause that is observed, and needs no control."""
        seen = _mean_of(self.failures, [cause in each.evidence.rescued for each in self.failures])
        return Share(seen.value, seen.low, seen.high, seen.value, seen.value > 0)

    def _tested(self, cause: Cause) -> Share:
        """What its change rescues beyond the strongest of its controls."""
        evidence = [each.evidence for each in self.failures]
        kinds = {key for each in evidence for key in each.controls if key[0] is cause}
        controls = [([each.controls.get(key, 0) for each in evidence], 0.0) for key in kinds]
        if luck := [
            each.evidence.luck[cause] for each in self.right if cause in each.evidence.luck
        ]:
            tried = [(cause, "plain") in each.controls for each in evidence]
            controls.append(([fmean(luck) * is_tried for is_tried in tried], _error(luck)))
        rescued = [cause in each.rescued for each in evidence]
        found = []
        for control, error in controls:
            gains = [ours - theirs for ours, theirs in zip(rescued, control, strict=True)]
            means, weights = self._by_cluster(gains)
            least = bonett_price(means, weights, _ALPHA, error)[0]
            found.append((fmean(gains), *bonett_price(means, weights, other_error=error), least))
        value, low, high, least = (max(min(column), 0) for column in zip(*found, strict=True))
        return Share(value, min(low, value), max(high, value), fmean(rescued), least > 0)

    def _by_cluster(self, values: Sequence[float]) -> tuple[list[float], list[float]]:
        clusters = defaultdict(list)
        for each, value in zip(self.failures, values, strict=True):
            clusters[each.cluster].append(value)
        groups = clusters.values()
        return [fmean(own) for own in groups], [len(own) / len(values) for own in groups]


def _error(values: Sequence[float]) -> float:
    return pstdev(values) / sqrt(len(values))


def _mean_of(examined: Sequence[Examined], results: Sequence[bool]) -> Estimate:
    both = zip(examined, results, strict=True)
    return weighted.estimate([weighted.Unit([result], each.cluster) for each, result in both])


def question_counts(run: Run) -> dict[str, int]:
    """A question is failed if it was in any epoch, and else missing if it is in any."""
    counts = dict.fromkeys(("right", "failed", "missing"), 0)
    for attempts in run.questions.values():
        outcomes = {attempt.outcome for attempt in attempts} - {Outcome.CORRECT}
        counts[
            "failed" if outcomes - {Outcome.MISSING} else "missing" if outcomes else "right"
        ] += 1
    return counts


def advice_on(cause: Cause, run: Run) -> str:
    """The name of what to try. The terminal and the site each have words for it."""
    if cause is not Cause.RESOLUTION:
        return cause
    if own := next((name for name in ("max_side", "zoom") if name in run.options), None):
        return f"{cause}.{own}"
    return f"{cause}.local" if run.model.startswith("hf-vision/") else cause

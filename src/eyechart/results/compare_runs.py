"""Two runs of a benchmark of questions: their gap, what differs, and where the gap lies."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from statistics import fmean

import numpy as np

from eyechart.errors import EyechartError
from eyechart.generated.thresholds import Status, Threshold
from eyechart.results import comparison
from eyechart.results.answers import Answer
from eyechart.results.boards import Board
from eyechart.results.comparison import BoardRow, Compared, Comparison, Difference, Flip, GapPart
from eyechart.results.doubts import Doubt, other_verdicts, to_mark_alike
from eyechart.results.figures import count_answers, threshold_row, thresholds_of
from eyechart.results.pairs import (
    Pair,
    gap,
    is_mcnemar,
    is_same_question,
    pairs_of,
    parts_of,
    units_of,
)
from eyechart.results.runs import Run
from eyechart.stats import weighted
from eyechart.stats.paired import ALPHA, Ahead, holm
from eyechart.store.cautions import served_warning
from eyechart.store.marks import SCORE, Outcome
from eyechart.store.settings import unsent

# A question on which the runs differ gets the first that fits the lower mark.
_CAUSES: dict[str, Callable[[Answer], bool]] = {
    "missing": lambda lost: lost.is_missing,
    "cut_off": lambda lost: lost.cut_off,
    "unread": lambda lost: lost.outcome is Outcome.NO_ANSWER,
    "answers": lambda lost: True,
}
_MARKING = ("scoring", "rule version", "judge", "judge prompt")
_IN_WORDS = {"max_tokens": "token limit", "max_side": "image size"}


def compare_runs(a: BoardRow, b: BoardRow, by_id: bool = True) -> Comparison:
    """Without `by_id`, no question is taken to be in both."""
    assert isinstance(a.board, Board)
    first, second = a.run, b.run
    pairs, left_out, unpaired = pairs_of(first, second, by_id)
    unfinished = [
        f"{side} is incomplete, with {run.counts['missing'] + run.unasked:,} missing. "
        f"{run.next_steps.advice('To finish it')}"
        for side, run in (("A", first), ("B", second))
        if run.is_incomplete
    ]
    if by_id and not pairs:
        problem = f"No question is settled in both runs: {comparison.in_words(left_out)}."
        if left_out["missing"]:
            raise comparison.Unfinished("\n".join([problem, *unfinished]))
        raise EyechartError(problem)
    if by_id:
        _refuse_mixed_rows(first, second)
    differing, flips = list(_differences(first, second)), [_flip(p) for p in pairs if p.lead]
    same_answers = _same_answers(first, second, pairs, flips)
    warnings = [same_answers, *map(str, differing), *_warnings(first, second, unpaired)]
    overall = gap("overall", pairs, SCORE) if pairs else None
    others = dict.fromkeys(name for each in pairs for name in each.a[0].weightings if name != SCORE)
    parts = [gap(name, pairs, name) for name in others if units_of(pairs, name)[0]]
    within = parts_of(pairs)
    groups = [
        gap(n, within["category", n], None) for n in first.categories if ("category", n) in within
    ]
    fields = [gap(name, own, None) for (kind, name), own in within.items() if kind == "field"]
    for each in filter(None, (overall, *parts, *groups, *fields)):
        each.same_answers = bool(same_answers)
    is_doubtable = overall and not same_answers and (first.unsure or second.unsure)
    could_be = other_verdicts(first, second, _ahead, _ahead(first, second)) if is_doubtable else {}
    doubted = {"AB"[n]: (first, second)[n] for n in could_be}
    return Comparison(
        benchmark=a.board.benchmark,
        title=" against ".join(dict.fromkeys([a.board.title, b.board.title])),
        column=first.suite.benchmark if first.suite else None,
        a=Compared(name=first.name, model=first.model),
        b=Compared(name=second.name, model=second.model),
        unit="question",
        grouping=a.board.description.grouping,
        method=_method(a.board, pairs),
        shared=len(pairs),
        left_out=left_out,
        overall=overall,
        parts=parts,
        groups=comparison.corrected(groups),
        fields=comparison.corrected(fields),
        flipped=comparison.widest_first(flips),
        warnings=[*filter(None, warnings), *unfinished],
        complete=not unfinished,
        same_answers=bool(same_answers),
        same_model=_is_one_model(first, second),
        partial_marks=first.figures.has_partial_marks or second.figures.has_partial_marks,
        differences=differing,
        causes=_parts_of_gap(first, second) if by_id else [],
        could_be=list(dict.fromkeys(could_be.values())),
        doubt=str(Doubt.of(doubted, a.board, [first, second])) if doubted else None,
    )


def _ahead(first: Run, second: Run) -> Ahead:
    ahead = gap("", pairs, SCORE).ahead if (pairs := pairs_of(first, second)[0]) else "neither"
    return "neither" if ahead == "borderline" else ahead


def _refuse_mixed_rows(first: Run, second: Run) -> None:
    sides = ([run, *map(run.but_for, run.overruled)] for run in (first, second))
    run = first if first.overruled else second
    if run.overruled and len({_ahead(*each) for each in product(*sides)}) > 1:
        logs = "".join(f"\n  {source.location}" for source in run.sources)
        raise EyechartError(
            f"{run.name} stands for several runs that may be different models, and the result "
            f"depends on which is meant. Compare two logs, or give each run its own name:{logs}"
        )


def _same_answers(first: Run, second: Run, pairs: Sequence[Pair], flips: Sequence[Flip]) -> str:
    """A warning, if only the marking can account for what flipped."""
    marked_alike = all(first.basis.get(key) == second.basis.get(key) for key in _MARKING)
    runs = {s.location: s.header.eval.task_id for s in first.sources + second.sources}
    if pairs and all(runs[pair.a[0].log] == runs[pair.b[0].log] for pair in pairs):
        are_same = bool(flips) or not marked_alike
    else:  # A new run can reuse another's answers. A rule's answer is too short to show that.
        alike = all(flip.details["a_answer"] == flip.details["b_answer"] for flip in flips)
        are_same = bool(first.judge and second.judge and flips) and alike
    how = "twice by the same judge" if marked_alike else "by different judges or rules"
    return are_same * (
        f"A and B have the same answers, marked {how}. "
        "Any gap is between the markings, and says nothing about which model is better."
    )


def _method(board: Board, pairs: Sequence[Pair]) -> str:
    about = board.has_headline and board.description.figures.get(SCORE)
    score = f"the overall score is {about['en']}; " if about else ""
    (units, theirs), method = units_of(pairs, SCORE), f"{score}Bonett and Price's interval"
    clusters = len({unit.cluster for unit in units})
    by_group = f" on {clusters:,} groups of related questions" * (clusters < len(pairs))
    if weighted.has_partial_marks(units + theirs):
        return f"{method}; the normal test that goes with it{by_group}"
    if is_mcnemar(units):
        return f"{method}; McNemar's exact test{by_group}"
    return f"{method}; an exact sign-flip test{by_group or ' by question'}"


def _warnings(first: Run, second: Run, unpaired: int) -> Iterator[str]:
    for side, run in (("A", first), ("B", second)):
        if cut_off := run.counts["cut_off"]:
            yield f"In {side}, {cut_off:,} replies hit the token limit."
        if (fitted := run.counts["fitted"]) and first.counts["fitted"] == second.counts["fitted"]:
            yield f"In {side}, {fitted:,} questions had an image changed before it was sent."
        if run.is_stopped:
            yield (
                f"{side} was stopped as soon as a gap showed, so this test and this gap overstate "
                "the evidence. `eyechart gate` has the test that allows for that."
            )
        if run.beyond:
            yield f"In {side}, {len(run.beyond):,} answers beyond the suite's `limit` are left out."
        if run.superseded:
            yield f"{side} repeats a run: {run.superseded:,} repeated answers are left out."
        yield from (f"{side}, {caution}" for caution in run.cautions)
    yield to_mark_alike([first, second])
    if unpaired:
        rule = "each question counts as many epochs in A as in B"
        yield f"{unpaired:,} answers are left out: {rule}."


def _flip(pair: Pair) -> Flip:
    """With the winner's best epoch, and the loser's worst."""
    a = max(pair.a, key=lambda answer: answer.score * pair.lead)
    b = min(pair.b, key=lambda answer: answer.score * pair.lead)
    details = {"question": a.question, "reference": a.key, "a_answer": a.read, "b_answer": b.read}
    first, second = (fmean(answer.score for answer in side) for side in pair)
    group = next(iter(a.category_names), "")
    return Flip(id=a.id, group=group, a=first, b=second, details=details)


def _is_one_model(first: Run, second: Run) -> bool:
    """By name, whoever served it. An import may have added its file's name in brackets."""
    a, b = (run.model.partition(" (")[0] for run in (first, second))
    return first.label == second.label and not served_warning(a, [b])


def _differences(first: Run, second: Run) -> Iterator[Difference]:
    ours, theirs = _conditions(first), _conditions(second)
    absent = ["not recorded" if run.imported else "not set" for run in (first, second)]
    for name in (name for name in ours | theirs if ours.get(name) != theirs.get(name)):
        a, b = ours.get(name, absent[0]), theirs.get(name, absent[1])
        yield Difference(name=_IN_WORDS.get(name, name), a=a, b=b)


def _conditions(run: Run) -> dict[str, str]:
    sent = {name: value for name, value in run.settings.items() if name not in unsent(run.model)}
    found: dict[str, object] = {**run.basis, **run.options, **sent}
    if imported := run.imported:
        found["prompt"] = f"that of {found.pop('imported from')}"
        found |= {"max_tokens": imported.token_limit} if imported.token_limit else {}
    if fitted := run.counts["fitted"]:
        found["questions with a changed image"] = fitted
    return {name: str(value) for name, value in found.items()}


def _parts_of_gap(first: Run, second: Run) -> list[GapPart]:
    """They add up to the gap on all the questions that both set out to ask.

    From B's marks, each cause in turn takes A's marks on its questions.
    """
    theirs = {(str(each.id), each.epoch): each for each in second.answers}
    twins = ((a, theirs.get((str(a.id), a.epoch))) for a in first.answers)
    both = [(a, b) for a, b in twins if b and is_same_question(first, second, a, b)]
    # A question that no log reached doesn't say where it counts, but its twin may.
    marked = [(a if a.category else b).marked(b.score) for a, b in both]
    differing = ((n, a, b) for n, (a, b) in enumerate(both) if a.score != b.score)
    losers = {n: a if a.score < b.score else b for n, a, b in differing}

    def score() -> float:
        return weighted.mean(units) if (units := count_answers(marked).units) else 0

    parts = []
    for cause, fits in _CAUSES.items():
        own, before = [n for n, loser in losers.items() if fits(loser)], score()
        a_lost = sum(losers.pop(n) is both[n][0] for n in own)
        for n in own:
            marked[n] = marked[n].marked(both[n][0].score)
        lost = {"a_lost": a_lost, "b_lost": len(own) - a_lost}
        parts.append(GapPart(cause=cause, difference=score() - before, **lost))
    return parts


def compare_thresholds(a: BoardRow, b: BoardRow) -> Comparison:
    """Runs of the eye chart, whatever their seeds."""
    if (x := a.board.basis["task version"]) != (y := b.board.basis["task version"]):
        problem = "The chart changed between these runs, so thresholds don't compare"
        raise EyechartError(f"{problem}:\n  A: version {x}\n  B: version {y}")
    ours, theirs = thresholds_of(a.run), thresholds_of(b.run)
    if not (shared := [name for name in ours if name in theirs]):
        raise EyechartError(f"No family is in both runs:\n  A: {a.label}\n  B: {b.label}")
    seeds = {row.run.sources[0].record.data.location for row in (a, b)}
    found = compare_runs(a, b, by_id=len(seeds) == 1)
    found.thresholds = gaps = [threshold_gap(ours[name], theirs[name]) for name in shared]
    for each, p in zip(gaps, holm([each.p for each in gaps]), strict=True):
        each.p_holm = p
        each.ahead = each.leads if p < ALPHA and not found.same_answers else "neither"
    if alone := ", ".join(sorted(ours.keys() ^ theirs.keys())):
        found.warnings.append(f"Left out, since only one run has them: {alone}.")
    if uneven := ", ".join(name for name in shared if not _same_levels(ours[name], theirs[name])):
        found.warnings.append(f"Not tested, since the runs have different levels: {uneven}.")
    return found


def _same_levels(a: Threshold, b: Threshold) -> bool:
    """A posterior reaches only a little past the levels that were asked."""
    return [level.amount for level in a.levels] == [level.amount for level in b.levels]


def threshold_gap(a: Threshold, b: Threshold) -> comparison.ThresholdGap:
    found = comparison.ThresholdGap(name=a.family.name, a=threshold_row(a), b=threshold_row(b))
    # Beyond the same end of the scale, nothing tells two models apart.
    if not (a.fit and b.fit and _same_levels(a, b)) or a.status is b.status is not Status.MEASURED:
        return found
    further = np.subtract.outer(b.fit.midpoints, a.fit.midpoints)
    lead = float((further > 0).mean())
    found.p = max(2 * min(lead, 1 - lead), 1 / len(further))  # The quantiles resolve no less.
    found.leads = "a" if lead > 0.5 else "b"
    if a.value and b.value:
        ends = (a.family.amount_at(-end) for end in np.quantile(further, [0.025, 0.975]))
        found.ratio, (found.low, found.high) = a.value / b.value, sorted(ends)
    return found

"""Two runs of a benchmark of questions, question by question."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from eyechart.errors import EyechartError
from eyechart.results.answers import Answer
from eyechart.results.boards import MARKING, Board
from eyechart.results.doubts import Doubt, other_verdicts
from eyechart.results.new_marks import to_mark_alike
from eyechart.results.paired_causes import differences, is_one_model, shares
from eyechart.results.paired_entries import BoardRow, run_named
from eyechart.results.paired_records import (
    Compared,
    Comparison,
    Flip,
    Gap,
    Unfinished,
    corrected,
    in_words,
    widest_first,
)
from eyechart.results.runs import Run
from eyechart.stats import paired, weighted
from eyechart.stats.paired import Ahead, Differences
from eyechart.stats.weighted import Unit, has_partial_marks
from eyechart.store.figures import SCORE, count
from eyechart.store.outcomes import Outcome


@dataclass(frozen=True)
class Pair:
    """One question's settled attempts, as many in A as in B."""

    a: Sequence[Answer]
    b: Sequence[Answer]

    @property
    def category(self) -> str:
        return next(iter(self.a[0].shown_categories), "")

    @property
    def shares(self) -> tuple[float, float]:
        return _marks(self.a) / len(self.a), _marks(self.b) / len(self.b)

    @property
    def lead(self) -> float:
        return round(_marks(self.a) - _marks(self.b), 12)


def compare_runs(a: BoardRow, b: BoardRow, pair: bool = True) -> Comparison:
    """Without `pair`, no question is taken to be in both, whatever its id."""
    assert isinstance(a.board, Board)
    assert isinstance(b.board, Board)
    first, second = run_named(a.board, a.name), run_named(b.board, b.name)
    pairs, left_out, unpaired = _pairs(first, second, pair)
    if len(whole := _in_whole_groups(pairs)) < len(pairs):
        pairs, left_out["in_broken_groups"] = whole, len(pairs) - len(whole)
    unfinished = list(_unfinished(first, second))
    if pair and not pairs:
        problem = f"No question is settled in both runs: {in_words(left_out)}."
        if left_out["missing"]:
            raise Unfinished("\n".join([problem, *unfinished]))
        raise EyechartError(problem)
    groups = defaultdict(list)
    for each in pairs:
        for category in each.a[0].shown_categories:
            groups[category].append(each)
    order = [name for name in first.categories if name in groups]
    differing = list(differences(a.board, b.board, first, second))
    warnings = [*map(str, differing), *_warnings(first, second)]
    sides = [(a.board, first), (b.board, second)]
    if advice := to_mark_alike(sides):
        warnings.append(advice)
    _refuse_mixed_rows(first, second, pair)
    if unpaired:
        warnings.append(
            f"{unpaired:,} answers are left out: each question counts as many epochs in A as in B."
        )
    flips = _flips([pair for pair in pairs if pair.lead])
    marked_alike = all(a.board.basis.get(key) == b.board.basis.get(key) for key in MARKING)
    if same_answers := _same_answers(first, second, pairs, flips, marked_alike):
        how = "twice by the same judge" if marked_alike else "by different judges or rules"
        warnings.insert(
            0,
            f"A and B have the same answers, marked {how}. "
            "Any gap is between the markings, and says nothing about which model is better.",
        )
    others = dict.fromkeys(name for each in pairs for name in each.a[0].weightings if name != SCORE)
    if a.board.has_headline and (about := a.board.description.figures.get(SCORE)):
        method = f"the overall score is {about['en']}; Bonett and Price's interval"
    else:
        method = "Bonett and Price's interval"
    overall = gap("overall", pairs, same_answers, SCORE) if pairs else None
    could_be = {}
    if overall and not same_answers:
        could_be = other_verdicts(first, second, _ahead, _plain(overall.ahead))
    doubted = {"AB"[n]: sides[n][1] for n in could_be}
    return Comparison(
        benchmark=a.board.benchmark,
        title=" against ".join(dict.fromkeys([a.board.title, b.board.title])),
        a=Compared(name=first.name, model=first.model),
        b=Compared(name=second.name, model=second.model),
        unit="question",
        grouping=a.board.description.grouping,
        method=f"{method}; {_test(pairs)}",
        shared=len(pairs),
        left_out=left_out,
        overall=overall,
        parts=[gap(n, pairs, same_answers, n) for n in others if _units(pairs, n)[0]],
        groups=corrected([gap(name, groups[name], same_answers) for name in order]),
        flipped=widest_first(flips),
        warnings=warnings + unfinished,
        complete=not unfinished,
        same_answers=same_answers,
        same_model=is_one_model(first, second),
        partial_marks=first.figures.has_partial_marks or second.figures.has_partial_marks,
        differences=differing,
        causes=shares(first, second, _sameness(first, second)) if pair else [],
        could_be=list(dict.fromkeys(could_be.values())),
        doubt=str(Doubt.of(doubted, a.board, [first, second])) if doubted else None,
    )


def _ahead(first: Run, second: Run) -> Ahead:
    pairs = shared_pairs(first, second)
    return _plain(gap("", pairs, figure=SCORE).ahead) if pairs else "neither"


def _plain(ahead: Ahead) -> Ahead:
    return "neither" if ahead == "borderline" else ahead


def _refuse_mixed_rows(first: Run, second: Run, pair: bool) -> None:
    sides = ([run, *map(run.but_for, run.overruled)] for run in (first, second))
    run = first if first.overruled else second
    if pair and run.overruled and len({_ahead(*each) for each in product(*sides)}) > 1:
        logs = "".join(f"\n  {source.location}" for source in run.sources)
        raise EyechartError(
            f"{run.name} stands for several runs that may be different models, and the result "
            f"depends on which is meant. Compare two logs, or give each run its own name:{logs}"
        )


def _sameness(first: Run, second: Run) -> Callable[[Answer, Answer], bool]:
    """Whether two attempts with one id are at one question.

    Imported questions may lack their images and have another wording, so their keys must do.
    """
    if first.imported or second.imported:
        return lambda a, b: not (a.key and b.key) or a.key == b.key
    return lambda a, b: not (a.sha256 and b.sha256) or a.sha256 == b.sha256


def _same_answers(
    first: Run, second: Run, pairs: Sequence[Pair], flips: Sequence[Flip], marked_alike: bool
) -> bool:
    """Whether only the marking can account for what flipped."""
    runs = {s.location: s.header.eval.task_id for s in first.sources + second.sources}
    if pairs and all(runs[pair.a[0].log] == runs[pair.b[0].log] for pair in pairs):
        return bool(flips) or not marked_alike
    # A new run can reuse another's answers. A rule's answer is too short to show that.
    is_judged = bool(first.judge and second.judge)
    alike = all(flip.details["a_answer"] == flip.details["b_answer"] for flip in flips)
    return is_judged and bool(flips) and alike


def gap(
    name: str,
    pairs: Sequence[Pair],
    same_answers: bool = False,
    figure: str | None = None,
    alpha: float = paired.ALPHA,
) -> Gap:
    """In `figure`, or else in the mean mark. A gap counts as detected at the level `alpha`."""
    ours, theirs = _units(pairs, figure)
    both = list(zip(ours, theirs, strict=True))
    values, is_partial = [a.value - b.value for a, b in both], has_partial_marks(ours + theirs)
    if weighted.is_plain(ours):
        leads = [round(sum(a.results) - sum(b.results)) for a, b in both]
        found = Differences(values, None, is_partial, None if is_partial else leads)
    else:
        totals = weighted.cluster_totals(ours, values)
        weights = weighted.cluster_totals(ours, [1] * len(ours))
        values = [total / weight for total, weight in zip(totals, weights, strict=True)]
        found = Differences(values, weights, is_partial)
    if _is_mcnemar(ours) and not is_partial:
        detectable = paired.mcnemar_detectable(len(ours), sum(map(bool, values)), alpha)
    else:
        error = paired.padded_error(values, found.weights)
        detectable = paired.detectable(error, len(values), alpha)
    counted = [pair for pair in pairs if figure is None or figure in pair.a[0].weightings]
    return Gap(
        name=name,
        count=len(counted),
        a=weighted.mean(ours),
        b=weighted.mean(theirs),
        difference=weighted.mean([a._replace(results=[a.value - b.value]) for a, b in both]),
        low=found.interval[0],
        high=found.interval[1],
        a_better=sum(pair.lead > 0 for pair in counted),
        b_better=sum(pair.lead < 0 for pair in counted),
        p=found.p,
        detectable=detectable,
        same_answers=same_answers,
    )


def _units(pairs: Sequence[Pair], figure: str | None) -> tuple[list[Unit], list[Unit]]:
    """A's and B's, in step. A's log says how each question counts."""

    def side(attempts: Callable[[Pair], Sequence[Answer]]) -> list[Unit]:
        answers = (
            pair.a[0].as_answer(attempt.score)._replace(epoch=epoch)
            for pair in pairs
            for epoch, attempt in enumerate(attempts(pair))
        )
        return count(answers, figure).units

    return side(lambda pair: pair.a), side(lambda pair: pair.b)


def _is_mcnemar(units: Sequence[Unit]) -> bool:
    return weighted.is_plain(units) and all(len(unit.results) == 1 for unit in units)


def _test(pairs: Sequence[Pair]) -> str:
    (units, theirs), questions = _units(pairs, SCORE), len(pairs)
    clusters = len({unit.cluster for unit in units})
    by_group = f" on {clusters:,} groups of related questions" * (clusters < questions)
    if has_partial_marks(units + theirs):
        return f"the normal test that goes with it{by_group}"
    if _is_mcnemar(units):
        return f"McNemar's exact test{by_group}"
    return f"an exact sign-flip test{by_group or ' by question'}"


def shared_pairs(first: Run, second: Run) -> list[Pair]:
    """The questions that both have settled, in whole groups."""
    return _in_whole_groups(_pairs(first, second, True)[0])


def _in_whole_groups(pairs: Sequence[Pair]) -> list[Pair]:
    weightings = [pair.a[0].weightings[SCORE] for pair in pairs]
    present = Counter(place.group for place in weightings)
    return [pair for pair, p in zip(pairs, weightings, strict=True) if present[p.group] >= p.size]


def _pairs(first: Run, second: Run, pair: bool) -> tuple[list[Pair], dict[str, int], int]:
    """The shared questions, the others' counts, and how many answers have no partner."""
    a, b = ({str(id): tries for id, tries in run.questions.items()} for run in (first, second))
    shared = [id for id in a if pair and id in b]
    left_out = {
        "only_in_a": len(a) - len(shared),
        "only_in_b": len(b) - len(shared),
        "edited": 0,
        "missing": 0,
    }
    pairs, unpaired, is_same = [], 0, _sameness(first, second)
    for id in shared:
        ours, theirs = _settled(a[id]), _settled(b[id])
        if not (ours and theirs):
            left_out["missing"] += 1
        elif not all(is_same(ours[0], attempt) for attempt in ours + theirs):
            left_out["edited"] += 1
        else:
            # The test swaps A and B, which is sound only if they had the same number of tries.
            epochs = min(len(ours), len(theirs))
            unpaired += abs(len(ours) - len(theirs))
            pairs.append(Pair(ours[:epochs], theirs[:epochs]))
    if (first.imported or second.imported) and left_out["edited"] > len(shared) / 10:
        raise EyechartError(
            f"{first.name} and {second.name} have other keys on {left_out['edited']:,} of the "
            f"{len(shared):,} ids that they share, so their ids don't stand for the same questions."
        )
    return pairs, left_out, unpaired


def _settled(attempts: Sequence[Answer]) -> list[Answer]:
    return sorted((a for a in attempts if a.outcome is not Outcome.MISSING), key=lambda a: a.epoch)


def _marks(answers: Sequence[Answer]) -> float:
    return sum(answer.score for answer in answers)


def _warnings(first: Run, second: Run) -> Iterator[str]:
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


def _unfinished(first: Run, second: Run) -> Iterator[str]:
    for side, run in (("A", first), ("B", second)):
        if run.is_incomplete:
            yield (
                f"{side} is incomplete, with {run.counts['missing'] + run.unasked:,} missing. "
                f"{run.next_steps.advice('To finish it')}"
            )


def _flips(pairs: Sequence[Pair]) -> list[Flip]:
    """Of each question, the winner's best epoch and the loser's worst."""

    def example(answers: Sequence[Answer], lead: float) -> Answer:
        return max(answers, key=lambda answer: answer.score * lead)

    flips = []
    for pair in pairs:
        a, b = example(pair.a, pair.lead), example(pair.b, -pair.lead)
        details = {"question": a.question, "reference": a.key}
        details |= {"a_answer": a.read, "b_answer": b.read}
        first, second = pair.shares
        flips.append(Flip(id=a.id, group=pair.category, a=first, b=second, details=details))
    return flips

"""Two runs of a benchmark of questions: their gap, what differs, and where the gap lies."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from statistics import fmean

from eyechart.errors import EyechartError
from eyechart.results.answers import Answer
from eyechart.results.boards import MARKING, Board
from eyechart.results.comparison import (
    BoardRow,
    Compared,
    Comparison,
    Difference,
    Flip,
    GapPart,
    Unfinished,
    corrected,
    in_words,
    widest_first,
)
from eyechart.results.doubts import Doubt, other_verdicts, to_mark_alike
from eyechart.results.pairs import Pair, gap, is_mcnemar, is_same_question, pairs_of, units_of
from eyechart.results.runs import Run
from eyechart.stats import weighted
from eyechart.stats.paired import Ahead
from eyechart.stats.weighted import has_partial_marks
from eyechart.store.figures import SCORE, count
from eyechart.store.outcomes import Outcome
from eyechart.store.served import served_warning
from eyechart.store.settings import unsent

# A question on which the runs differ gets the first that fits the lower mark.
_CAUSES: dict[str, Callable[[Answer], bool]] = {
    "missing": lambda lost: lost.is_missing,
    "cut_off": lambda lost: lost.cut_off,
    "unread": lambda lost: lost.outcome is Outcome.NO_ANSWER,
    "answers": lambda lost: True,
}
_IN_WORDS = {"max_tokens": "token limit", "max_side": "image size"}


def compare_runs(a: BoardRow, b: BoardRow, by_id: bool = True) -> Comparison:
    """Without `by_id`, no question is taken to be in both."""
    assert isinstance(a.board, Board)
    first, second = a.run, b.run
    pairs, left_out, unpaired = pairs_of(first, second, by_id)
    unfinished = list(_unfinished(first, second))
    if by_id and not pairs:
        problem = f"No question is settled in both runs: {in_words(left_out)}."
        if left_out["missing"]:
            raise Unfinished("\n".join([problem, *unfinished]))
        raise EyechartError(problem)
    if by_id:
        _refuse_mixed_rows(first, second)
    groups = defaultdict(list)
    for pair in pairs:
        for category in pair.a[0].shown_categories:
            groups[category].append(pair)
    order = [name for name in first.categories if name in groups]
    differing = list(_differences(first, second))
    warnings = [*map(str, differing), *_warnings(first, second), to_mark_alike([first, second])]
    if unpaired:
        warnings.append(
            f"{unpaired:,} answers are left out: each question counts as many epochs in A as in B."
        )
    flips = [_flip(pair) for pair in pairs if pair.lead]
    marked_alike = all(first.basis.get(key) == second.basis.get(key) for key in MARKING)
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
    doubted = {"AB"[n]: (first, second)[n] for n in could_be}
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
        parts=[gap(n, pairs, same_answers, n) for n in others if units_of(pairs, n)[0]],
        groups=corrected([gap(name, groups[name], same_answers) for name in order]),
        flipped=widest_first(flips),
        warnings=[*filter(None, warnings), *unfinished],
        complete=not unfinished,
        same_answers=same_answers,
        same_model=_is_one_model(first, second),
        partial_marks=first.figures.has_partial_marks or second.figures.has_partial_marks,
        differences=differing,
        causes=_parts_of_gap(first, second) if by_id else [],
        could_be=list(dict.fromkeys(could_be.values())),
        doubt=str(Doubt.of(doubted, a.board, [first, second])) if doubted else None,
    )


def _ahead(first: Run, second: Run) -> Ahead:
    pairs = pairs_of(first, second)[0]
    return _plain(gap("", pairs, figure=SCORE).ahead) if pairs else "neither"


def _plain(ahead: Ahead) -> Ahead:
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


def _test(pairs: Sequence[Pair]) -> str:
    (units, theirs), questions = units_of(pairs, SCORE), len(pairs)
    clusters = len({unit.cluster for unit in units})
    by_group = f" on {clusters:,} groups of related questions" * (clusters < questions)
    if has_partial_marks(units + theirs):
        return f"the normal test that goes with it{by_group}"
    if is_mcnemar(units):
        return f"McNemar's exact test{by_group}"
    return f"an exact sign-flip test{by_group or ' by question'}"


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


def _flip(pair: Pair) -> Flip:
    """With the winner's best epoch, and the loser's worst."""
    a = max(pair.a, key=lambda answer: answer.score * pair.lead)
    b = min(pair.b, key=lambda answer: answer.score * pair.lead)
    details = {"question": a.question, "reference": a.key, "a_answer": a.read, "b_answer": b.read}
    first, second = (fmean(answer.score for answer in side) for side in (pair.a, pair.b))
    return Flip(
        id=a.id, group=next(iter(a.shown_categories), ""), a=first, b=second, details=details
    )


def _is_one_model(first: Run, second: Run) -> bool:
    """By name, whoever served it. An import may have added its file's name in brackets."""
    a, b = (run.model.partition(" (")[0] for run in (first, second))
    return first.label == second.label and not served_warning(a, [b])


def _differences(first: Run, second: Run) -> Iterator[Difference]:
    ours, theirs = _conditions(first), _conditions(second)
    for name in ours | theirs:
        if ours.get(name) != theirs.get(name):
            sides = (
                side.get(name, "not recorded" if run.imported else "not set")
                for side, run in ((ours, first), (theirs, second))
            )
            yield Difference(name=_IN_WORDS.get(name, name), a=next(sides), b=next(sides))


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
    both = [
        (a, b)
        for a in first.answers
        if (b := theirs.get((str(a.id), a.epoch))) and is_same_question(first, second, a, b)
    ]
    # A question that no log reached doesn't say where it counts, but its twin may.
    marked = [(a if a.category else b).marked(b.score) for a, b in both]
    losers = {
        n: min(a, b, key=lambda x: x.score) for n, (a, b) in enumerate(both) if a.score != b.score
    }

    def score() -> float:
        return weighted.mean(units) if (units := count(map(Answer.as_answer, marked)).units) else 0

    parts = []
    for cause, fits in _CAUSES.items():
        own, before = [n for n, loser in losers.items() if fits(loser)], score()
        a_lost = sum(losers.pop(n) is both[n][0] for n in own)
        for n in own:
            marked[n] = marked[n].marked(both[n][0].score)
        lost = {"a_lost": a_lost, "b_lost": len(own) - a_lost}
        parts.append(GapPart(cause=cause, difference=score() - before, **lost))
    return parts

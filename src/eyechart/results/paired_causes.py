"""What differs between two runs, and how much of their gap lies in replies that gave no answer."""

from collections.abc import Callable, Iterator, Mapping

from eyechart.results.answers import Answer
from eyechart.results.boards import Board
from eyechart.results.paired_records import Difference, GapPart
from eyechart.results.runs import Run
from eyechart.stats import weighted
from eyechart.store.figures import count
from eyechart.store.outcomes import Outcome
from eyechart.store.served import served_warning
from eyechart.store.settings import unsent

Key = tuple[str, int]

# A question on which the runs differ gets the first that fits the lower mark.
_CAUSES: dict[str, Callable[[Answer], bool]] = {
    "missing": lambda lost: lost.outcome is Outcome.MISSING,
    "cut_off": lambda lost: lost.cut_off,
    "unread": lambda lost: lost.outcome is Outcome.NO_ANSWER,
    "answers": lambda lost: True,
}
_IN_WORDS = {"max_tokens": "token limit", "max_side": "image size"}


def is_one_model(first: Run, second: Run) -> bool:
    """By name, whoever served it. An import may have added its file's name in brackets."""
    a, b = (run.model.partition(" (")[0] for run in (first, second))
    return first.label == second.label and not served_warning(a, [b])


def differences(a: Board, b: Board, first: Run, second: Run) -> Iterator[Difference]:
    ours, theirs = _conditions(a, first), _conditions(b, second)
    for name in ours | theirs:
        if ours.get(name) != theirs.get(name):
            sides = (
                side.get(name, "not recorded" if run.imported else "not set")
                for side, run in ((ours, first), (theirs, second))
            )
            yield Difference(name=_IN_WORDS.get(name, name), a=next(sides), b=next(sides))


def _conditions(board: Board, run: Run) -> dict[str, str]:
    sent = {name: value for name, value in run.settings.items() if name not in unsent(run.model)}
    found: dict[str, object] = {**board.basis, **run.options, **sent}
    if imported := run.imported:
        found["prompt"] = f"that of {found.pop('imported from')}"
        found |= {"max_tokens": imported.token_limit} if imported.token_limit else {}
    if fitted := run.counts["fitted"]:
        found["questions with a changed image"] = fitted
    return {name: str(value) for name, value in found.items()}


def shares(first: Run, second: Run, shared: Callable[[Answer, Answer], bool]) -> list[GapPart]:
    """They add up to the gap on all the questions that both set out to ask.

    From B's marks, each cause in turn takes A's marks on its questions.
    """
    a, b = ({(str(x.id), x.epoch): x for x in run.answers} for run in (first, second))
    both = {key: (a[key], b[key]) for key in a if key in b and shared(a[key], b[key])}
    marks = {key: theirs.score for key, (_, theirs) in both.items()}
    losers = {
        key: min(pair, key=lambda each: each.score)
        for key, pair in both.items()
        if pair[0].score != pair[1].score
    }
    found, score = [], _score(both, marks)
    for cause, fits in _CAUSES.items():
        own = [key for key, loser in losers.items() if fits(loser)]
        a_lost = sum(losers.pop(key) is both[key][0] for key in own)
        marks |= {key: both[key][0].score for key in own}
        before, score = score, _score(both, marks)
        found.append(
            GapPart(cause=cause, a_lost=a_lost, b_lost=len(own) - a_lost, difference=score - before)
        )
    return found


def _score(both: Mapping[Key, tuple[Answer, Answer]], marks: Mapping[Key, float]) -> float:
    """A question that no log reached doesn't say where it counts, but its twin may."""
    answers = ((x if x.category else y).as_answer(marks[key]) for key, (x, y) in both.items())
    return weighted.mean(units) if (units := count(answers).units) else 0

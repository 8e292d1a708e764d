"""The diagnosis's design on made-up models, with no calls and no logs."""

from random import Random
from string import ascii_uppercase

from eyechart.datasets.choices import rotated_letter
from eyechart.diagnosis.design import Case, Cause, Change, Examined, Step, Try, examine
from eyechart.diagnosis.findings import Findings
from eyechart.store.marks import Outcome, outcome_for

FIRST = Step(Change.REPEAT, -1)
"""The run's own request."""


def diagnosed(model, seed, questions=120, options=4):
    """`model` takes a seed, a question's id, key and letters, and a step, and picks an option."""
    letters, found = ascii_uppercase[: options or 4], []
    for id in range(questions):
        key, tries = Random(f"{seed} {id}").choice(letters), {}

        def ask(step, id=id, key=key, tries=tries):
            if step not in tries:
                option = model(seed, id, key, letters, step)
                letter = rotated_letter(option, len(letters), step.variant)
                marks = {"letter": letter, "option": option} if options else {}
                outcome = Outcome.CORRECT if option == key else Outcome.WRONG
                tries[step] = Try(step=step, reply="said", outcome=outcome, **marks)
            return tries[step]

        first = ask(FIRST)
        case = Case(run="", id=id, outcome=first.outcome, letter=first.letter, options=options)
        case.rotates, case.experiments = bool(options), [Cause.RESOLUTION, Cause.REASONING]
        found.append(examined := Examined(case, tries))
        examined.evidence = examine(case, ask)
    return Findings(found)


def _drawn(skill, depends_on):
    """Right with the chance `skill`, and else guessing. It draws anew when `depends_on` changes."""

    def model(seed, id, key, letters, step):
        random = Random(f"{seed} {id} {depends_on(step)}")
        sees = step.change not in (Change.BLIND, Change.DESCRIBED) or skill > 0.65
        return key if sees and random.random() < skill else random.choice(letters)

    return model


def _request(step):
    return "plain" if step.change is Change.REPEAT else step


def _kind(step):
    return "plain" if step.change in (Change.REPEAT, Change.VARIED) else step.change


def _imagining(seed, id, key, letters, step):
    """It guesses, but believes whatever it has made up in its description."""
    return _drawn(0, _kind if step.change is Change.DESCRIBED else str)(
        seed, id, key, letters, step
    )


WITHOUT_A_CAUSE = {
    "guesses": _drawn(0, str),
    "guesses, and never varies": _drawn(0, _request),
    "guesses, and keeps to a guess however the options are ordered": _drawn(0, _kind),
    "guesses, and believes its own description": _imagining,
    "errs at random": _drawn(0.6, str),
    "errs at random, and never varies": _drawn(0.6, _request),
    "errs at random, with or without the picture": _drawn(0.7, str),
}
PLANTED = ["right", "right", "unstable", "option_order", "resolution", "reasoning", "unexplained"]


def with_planted_causes(guesses):
    """With `guesses`, it guesses where it can't see or reason, and is unstable half the time."""

    def model(seed, id, key, letters, step):
        cause, random = PLANTED[id % len(PLANTED)], Random(f"{seed} {id} {step}")
        wrong = letters[letters.index(key) - 1]
        if cause == "option_order":
            return rotated_letter(wrong, len(letters), -step.variant)
        if step == FIRST:
            return key if cause == "right" else wrong
        is_right = {
            "right": step.change not in (Change.BLIND, Change.DESCRIBED),
            "unstable": not guesses or random.random() < 0.5,
            "resolution": step.change is Change.ENLARGED,
            "reasoning": step.change is Change.DESCRIBED,
        }
        if is_right.get(cause):
            return key
        return random.choice(letters) if guesses and cause != "unexplained" else wrong

    return model


def with_marks(model, seed, questions=60):
    """`model` takes a seeded generator for each question and kind of request, and gives a mark."""
    found = []
    for id in range(questions):

        def ask(step, id=id):
            mark = model(lambda kind: Random(f"{seed} {id} {kind}"), step)
            return Try(step=step, reply="said", outcome=outcome_for(mark), partial_mark=mark % 1)

        first = ask(FIRST)
        case = Case(run="", id=id, outcome=first.outcome, partial_mark=first.partial_mark)
        case.experiments = [Cause.RESOLUTION, Cause.REASONING]
        found.append(examined := Examined(case))
        examined.evidence = examine(case, ask)
    return Findings(found)


def _skewed(random):
    return random.choice([1, 1, 0]) if random.random() < 0.3 else random.betavariate(8, 2)


MARKS_WITHOUT_A_CAUSE = {
    "gets skewed marks at random": lambda draw, step: _skewed(draw(step)),
    "gets other marks with each change, and keeps them": lambda draw, step: _skewed(
        draw(_kind(step))
    ),
    "is never wholly right, and keeps its marks": lambda draw, step: draw(_kind(step)).betavariate(
        7, 3
    ),
}


def regaining_a_quarter(draw, step):
    """On half of the questions, enlarged parts regain half of the lost marks."""
    mark, is_helped = _skewed(draw("mark")), draw("helped").random() < 0.5
    return (1 + mark) / 2 if is_helped and step.change is Change.ENLARGED else mark


def false_claims_on_marks(model, runs, questions=60):
    found = (with_marks(model, seed, questions) for seed in range(runs))
    return sum(bool(each.claimed.keys() - {Cause.UNSTABLE}) for each in found) / runs


def coverage_on_marks(runs, questions=60):
    found = (with_marks(regaining_a_quarter, seed, questions) for seed in range(runs))
    shares = [each.shares[Cause.RESOLUTION] for each in found]
    return sum(share.low <= 0.25 <= share.high for share in shares) / runs


def false_claims(model, runs, questions=120, options=4):
    found = (diagnosed(model, f"{options} {n}", questions, options) for n in range(runs))
    return sum(bool(each.claimed.keys() - {Cause.UNSTABLE}) for each in found) / runs


def right_labels(guesses, runs, options=4):
    model = with_planted_causes(guesses)
    failures = [
        each for seed in range(runs) for each in diagnosed(model, seed, 140, options).failures
    ]
    failures = [
        e for e in failures if options or PLANTED[e.case.id % len(PLANTED)] != "option_order"
    ]
    return sum(e.evidence.cause == PLANTED[e.case.id % len(PLANTED)] for e in failures) / len(
        failures
    )

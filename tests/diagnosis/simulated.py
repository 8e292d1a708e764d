"""The diagnosis's design on made-up models, with no calls and no logs."""

from random import Random
from string import ascii_uppercase

from eyechart.datasets.choices import rotated_letter
from eyechart.diagnosis.design import Case, Cause, Change, Examined, Step, Try, examine
from eyechart.diagnosis.findings import Findings
from eyechart.store.outcomes import Outcome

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

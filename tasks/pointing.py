"""What a run of pointing questions asks for, and what it says of its coordinates at the end."""

from collections.abc import Sequence
from dataclasses import replace

from inspect_ai.log import EvalLog, EvalSampleSummary

from eyechart.calls.display import quoted_location
from eyechart.datasets.benchmark import Benchmark, Prompt, TaskOptions
from eyechart.datasets.questions import Question
from eyechart.rules.coordinates import (
    PIXELS,
    THOUSANDTHS,
    Calibration,
    Convention,
    Pointed,
    asked_for,
)
from eyechart.solvers.calibration import MARK, form_of_answer
from eyechart.store.marks import POINTED, score_of

_FORMS = {"point": ("point", "[x, y]", "[y, x]")}
_FORMS["box"] = "bounding box", "[x1, y1, x2, y2]", "[y1, x1, y2, x2]"


def closing_line(rule: str, convention: Convention) -> str:
    noun, *orders = _FORMS[rule]
    return f"Answer with its {noun} as {orders[convention.is_yx]}, {convention.request}."


class PointingRun:
    def __init__(
        self, benchmark: Benchmark, prompt: Prompt, options: TaskOptions, asked: Sequence[Question]
    ) -> None:
        """If the user's own words name a scale, they take the place of our closing line."""
        rule, stated = benchmark.marking.open_rule, options.coordinates
        form = form_of_answer(asked) if benchmark.is_users_own else ""
        is_own = options.prompt_file or (benchmark.is_users_own and options.as_written)
        is_own = is_own or "pixel" in form.lower() or asked_for(form) != PIXELS
        wanted = asked_for(f"{prompt.text} {form}") if is_own else THOUSANDTHS
        self.prompt = prompt if is_own else replace(prompt, closing=closing_line(rule, wanted))
        """With no convention stated. Runs that state one are ranked with those that don't."""
        wanted = Convention.named(stated) if stated else wanted
        self.closing = "" if is_own else closing_line(rule, wanted)
        self.start = Calibration(str(wanted), "stated" if stated else "asked")
        subject = f"Find {MARK}. {form}".strip() if benchmark.is_users_own else MARK
        self.subject = None if stated or options.blind else subject
        """What its calibration asks about. None if it makes none."""


def coordinates_note(log: EvalLog, samples: list[EvalSampleSummary]) -> str:
    notes = ((score := score_of(log, sample)) and score.metadata for sample in samples)
    if not (stored := next((each[POINTED] for each in notes if each and POINTED in each), None)):
        return "NOTE: the model's coordinates were not found."
    name, source, agreeing, tried, _ = Pointed.of(stored).calibration
    report = f"`eyechart report {quoted_location(log)}` checks that against the replies."
    if source == "asked" and tried:
        cause = f"{log.eval.model}'s replies to {tried} calibration pictures fit no convention"
        return f"WARNING: {cause}, so they are read as the prompt asked: {name}. {report}"
    how = f", which fits {agreeing} of {tried} calibration pictures" * bool(tried)
    return f"NOTE: {log.eval.model}'s coordinates are read as {name}{how}. {report}"

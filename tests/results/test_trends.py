"""Which checkpoints make one line."""

import pytest

from eyechart.results.boards import Board
from eyechart.results.columns import Column
from eyechart.results.runs import Run
from eyechart.results.scorecard import Scorecard
from eyechart.results.scorecard_tables import trend
from eyechart.results.suite_file import ModelRow
from tests.suites import simulated

ON, OFF = ({"extra_body": {"template": {"enable_thinking": each}}} for each in (True, False))


def lines(*checkpoints):
    """Each has a name, a served name, a step and settings."""
    attempts = simulated.attempts([simulated.sample(0)], [True])
    runs = {name: Run(model, own, {}, 1, answers=attempts) for name, model, _, own in checkpoints}
    column = Column(Board("quiz", "Quiz", "file", {}), {}, runs)
    card = Scorecard([ModelRow(*each[:3]) for each in checkpoints], [column])
    return {line.name: list(line.scores) for line in trend(card, column)}


@pytest.mark.parametrize("served", ["lab", "ckpt-{step}"])
def test_other_settings_are_another_line_whatever_the_served_names(served):
    both = [(f"{n}-{own}", served.format(step=n), n, own) for n in (1, 2) for own in (ON, OFF)]
    assert lines(*both) == {"enable_thinking=False": [1, 2], "enable_thinking=True": [1, 2]}


def test_settings_part_lines_even_where_no_step_repeats():
    hard = {"reasoning_effort": "high"}
    assert lines(("a", "m", 1, {}), ("b", "m", 2, hard)) == {}
    found = lines(("a", "m", 1, {}), ("b", "m", 2, hard), ("c", "m", 3, {}))
    assert found == {"": [1, 3], "reasoning_effort=high": [2]}


def test_what_only_names_the_weights_parts_no_line():
    own = [(f"s{n}", f"ckpt-{n}", n, {"revision": f"step{n}"}) for n in (1, 2, 3)]
    assert lines(*own) == {"": [1, 2, 3]}


@pytest.mark.parametrize(
    ("served", "names"),
    [("{run}", ["2b", "7b"]), ("{run}-{n}", ["2b-*", "7b-*"]), ("lab", ["2b at *", "7b at *"])],
)
def test_training_runs_that_share_steps_and_settings_are_told_apart_by_name(served, names):
    own = [
        (f"{run} at {n}", served.format(run=run, n=n), n, {})
        for run in ("2b", "7b")
        for n in (10, 20)
    ]
    assert lines(*own) == {name: [10, 20] for name in names}

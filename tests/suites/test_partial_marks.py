"""Marks between 0 and 1, from a suite's run to its gate."""

from pathlib import Path

import pytest
from inspect_ai import eval

from eyechart import answers_df, runs_df
from tests.commands import as_json, eyechart
from tests.files import write_rows
from tests.running import STUDENT, failure, number
from tests.suites import simulated
from tests.suites.lab import card, flat, run, step_of, write_suite

NAMES = ("--baseline", "step-1", "--candidate", "step-2")
TASK = """
from inspect_ai import task
from inspect_ai.scorer import Score, scorer
from eyechart import Benchmark, Question, by_rule, question_task

@scorer([])
def as_told():
    async def mark(state, target):
        told = float(state.output.completion)
        return Score(value={f"field {n}": told + (-0.1, 0.1)[n % 2] for n in range(FIELDS)})
    return mark

@task
def mine():
    question = lambda row: Question(row["id"], f"Q{row['id']}: ?", "0.5", categories="all")
    marking = by_rule(as_told())
    benchmark = Benchmark("mine", "Mine", source="q.jsonl", question=question, marking=marking)
    return question_task(benchmark)
"""


def write(server, questions, fields, models=(1, 2)):
    server.reply = lambda request: {1: "0.9", 2: "0.7"}[step_of(request)]
    write_rows([{"id": n} for n in range(questions)], "q.jsonl")
    Path("mine.py").write_text(TASK.replace("FIELDS", str(fields)))
    write_suite(models, ["mine.py@mine"], judge=None, baseline="step-1")


def test_models_at_90_and_70_get_those_scores_and_the_second_fails_the_gate(server):
    write(server, 50, 2)
    assert "step-2 mine worse 48 of 50" in flat(run(server, "--until-decided").stdout)
    [check] = as_json("gate", "suite.yaml", *NAMES, code=1)["benchmarks"]
    assert (check["verdict"], check["sequential"]) == ("worse", True)

    scores = [own["mine"] for own in card(server).values()]
    assert [(round(own["score"], 9), own["tier"]) for own in scores] == [(0.9, 1), (0.7, 2)]
    [check] = as_json("gate", "suite.yaml", *NAMES, code=1)["benchmarks"]
    assert (check["verdict"], check["change"]) == ("worse", pytest.approx(-0.2))
    compared = as_json("compare", "step-1", "step-2", "--in", "logs")
    assert (compared["overall"]["ahead"], len(compared["flipped"])) == ("a", 50)
    assert sum(part["difference"] for part in compared["causes"]) == pytest.approx(0.2)
    runs, answers = runs_df("suite.yaml"), answers_df("logs")
    assert (list(runs.score), list(runs.accuracy)) == (pytest.approx([0.9, 0.7]), [0, 0])
    assert list(answers.groupby("name").score.mean()) == pytest.approx([0.9, 0.7])
    assert (set(answers.outcome), answers.correct.any()) == ({"partial"}, False)
    assert answers.fields[0] == pytest.approx({"field 0": 0.8, "field 1": 1})


def test_the_gate_fails_on_marks_that_an_earlier_scorer_gave(server):
    write(server, 2, 2)
    run(server)
    assert as_json("gate", "suite.yaml", *NAMES)["problems"] == []
    write(server, 2, 4)
    [problem] = as_json("gate", "suite.yaml", *NAMES, code=1)["problems"]
    assert "mine has changed since it was run" in problem


def test_a_run_that_was_completed_with_a_new_scorer_has_one_column(server):
    write(server, 2, 2)
    server.reply = lambda request: "0.9" if number(request) else failure(400)
    [log] = eval("mine.py", model=STUDENT, log_dir="logs", display="none")
    write(server, 2, 4)
    server.reply = lambda request: "0.9"
    assert eyechart("complete", log.location).exit_code == 0
    [row] = as_json("report", "logs", "--scorecard")
    assert [own["state"] for own in row["scores"].values()] == ["complete"]


def test_more_fields_than_a_summary_holds_are_all_read(server):
    write(server, 1, 200, [1])
    run(server)
    assert len(answers_df("logs").fields[0]) == 200


@pytest.mark.parametrize("shape", simulated.SKEWED)
def test_intervals_hold_the_true_mean_of_skewed_marks(shape):
    assert simulated.coverage(shape, runs=500, size=25) >= 0.94
    assert simulated.coverage(shape, runs=200, size=10, cluster=3) >= 0.94

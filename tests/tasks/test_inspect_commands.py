"""Inspect's own commands, on our tasks and logs."""

import subprocess
import sys
from pathlib import Path

import pytest

from eyechart.inspect_internals import task_arguments
from eyechart.results.report import read_report
from eyechart.store.description import SHORT_NAMES
from eyechart.tasks.catalog import named_task
from tests.files import row, write_rows
from tests.running import (
    JUDGE,
    STUDENT,
    TASK_FILE,
    asked,
    command,
    counts,
    failure,
    inspect_eval,
    judged,
    newest_log,
    run,
    script,
)
from tests.vstar import questions, write_jsonl

GRADER = ("--model-role", f"grader={JUDGE}")


@pytest.mark.parametrize("task", [TASK_FILE, "eyechart/perceptionbench"])
def test_eval_shows_every_figure_and_score_repeats_it(server, task):
    write_rows([row(n, error_category=name) for n, name in enumerate(SHORT_NAMES)], "a,b.jsonl")
    server.reply = script({0: "", 1: failure(400)})
    # The relative path means this folder, though $PWD is stale and Inspect leaves for tasks/.
    arguments = inspect_eval("a,b.jsonl", *GRADER, "--display", "plain", task=task)
    _, output = command(*arguments, env={"OPENAI_BASE_URL": ""})
    for name in ("accuracy", "stderr", "no_answer", "missing", *SHORT_NAMES.values()):
        assert f"{name} " in output
    assert "hooks enabled" not in output
    log = newest_log()
    assert f"eyechart complete logs/{Path(log.location).name}" in output
    assert counts(log) == [8, 0, 1, 1]

    server.reply = script(verdicts={2: "[judge] False"})
    server.requests.clear()
    code, output = command("inspect", "score", log.location, "--action", "overwrite", "--overwrite")
    assert (code, asked(server), counts(newest_log())) == (0, [], [7, 1, 1, 1]), output


def test_a_judged_log_is_rescored_by_rule_for_free(server):
    server.reply = script(verdicts={0: "[judge] False"})
    log = run(write_rows(2))
    server.requests.clear()
    flags = ("--scorer", "eyechart/rule_match", "--action", "overwrite", "--overwrite")
    command("inspect", "score", log.location, *flags)
    assert (counts(newest_log()), server.requests) == ([2, 0, 0, 0], [])


def test_eval_retry_finishes_a_run_that_stopped(server):
    server.reply = lambda request: failure(404)
    command(*inspect_eval(Path(write_rows(3)).name))
    stopped = newest_log()
    assert stopped.status == "error"
    server.reply = script()
    command("inspect", "eval-retry", stopped.location)
    assert counts(newest_log()) == [3, 0, 0, 0]


def test_eval_set_runs_each_model_once(server):
    server.reply = script()
    models = f"{STUDENT},anthropic/claude-sonnet-4-5"
    arguments = ("eval-set", TASK_FILE, "--model", models, "-T", f"dataset={write_rows(2)}")
    for _ in range(2):
        code, output = command("inspect", *arguments, "--log-dir", "set")
        assert (code, asked(server), judged(server)) == (0, [0, 0, 1, 1], [0, 0, 1, 1]), output
    [board] = read_report(["set"]).boards
    assert sorted(run.model for run in board.runs) == sorted(models.split(","))


@pytest.mark.parametrize(
    ("task", "order"),
    [
        ("perceptionbench", "dataset judge hint blind max_side seed log_originals image_first"),
        ("vstar_bench", "dataset image_first blind max_side seed log_originals judge hint"),
    ],
)
def test_arguments_are_logged_in_the_order_by_which_eval_set_knows_released_logs(task, order):
    given = {"log_originals": True, "seed": 0, "max_side": 9, "judge": "match", "blind": True}
    given |= {"hint": True, "image_first": True, "dataset": write_rows(1)}
    if task == "vstar_bench":
        given["dataset"] = str(write_jsonl(questions(1)))
    assert list(task_arguments(named_task(task, given))) == order.split()


def test_bad_input_is_one_line_and_no_call(server):
    data = write_rows([row(0), row(0)])
    code, output = command(*inspect_eval(data, "--limit", "1"))
    assert (code, server.requests) == (2, [])
    assert output == f"Error: {data}, line 2: index 0 is already used on line 1\n"


def test_the_entry_point_imports_nothing_heavy():
    program = (
        "import sys, inspect_ai; before = set(sys.modules); import eyechart._registry;"
        "print(*{name.partition('.')[0] for name in set(sys.modules) - before})"
    )
    imported = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    heavy = {"torch", "transformers", "openai", "PIL", "huggingface_hub", "pyarrow", "cairosvg"}
    assert "eyechart" in imported
    assert not imported & heavy

"""What Inspect would ignore, at the price of a run."""

import pytest
from inspect_ai import eval

from eyechart.calls.completion import complete
from eyechart.errors import EyechartError
from tests.commands import as_json
from tests.files import write_rows
from tests.running import JUDGE, STUDENT, counts, run, script


@pytest.mark.parametrize(
    ("task", "typed", "meant"),
    [
        ("perceptionbench", "blnd", "blind"),
        ("vstar_bench", "Zoom", "zoom"),
        ("vstar_bench", "category", "categories"),
        ("acuity", "perlevel", "per_level"),
        ("draw_guess", "word", "words"),
    ],
)
def test_a_misspelt_option_is_refused_with_the_nearest(server, task, typed, meant):
    with pytest.raises(EyechartError, match=rf"-T {typed}: .* Did you mean {meant}\?"):
        eval(f"eyechart/{task}", STUDENT, task_args={typed: True})
    assert server.requests == []


@pytest.mark.parametrize("task", ["perceptionbench", "visual_qa", "acuity", "draw_guess"])
def test_any_unknown_option_is_refused(server, task):
    with pytest.raises(EyechartError, match=r"-T qqq: there is no such option\. This task takes"):
        eval(f"eyechart/{task}", STUDENT, task_args={"qqq": 1})
    assert server.requests == []


def test_another_tasks_option_or_role_is_only_a_warning(server, warnings):
    server.reply = script()
    roles = {"grader": JUDGE, "critic": JUDGE}
    assert counts(run(write_rows(1), args={"circular": True}, model_roles=roles)) == [1, 0, 0, 0]
    assert [text.split(" is ")[0] for text in warnings] == ["-T circular", "--model-role critic"]
    assert as_json("report", "logs")["perceptionbench"][0]["options"] == {}


@pytest.mark.parametrize(
    ("task", "typed", "meant"),
    [
        ("perceptionbench", "judge", "grader"),
        ("perceptionbench", "Graders", "grader"),
        ("draw_guess", "guesser", "guessers"),
    ],
)
def test_a_misnamed_role_is_refused_with_the_right_one(server, task, typed, meant):
    with pytest.raises(EyechartError, match=f"Did you mean --model-role {meant}="):
        eval(f"eyechart/{task}", STUDENT, model_roles={typed: JUDGE})
    assert server.requests == []


def test_a_run_that_would_keep_no_answer_is_refused(server, capsys):
    server.reply = script()
    log = run(write_rows(2), log_samples=False)
    assert (log.status, server.requests) == ("error", [])
    assert "--no-log-samples" in log.error.message
    assert "eyechart complete" not in capsys.readouterr().err
    with pytest.raises(EyechartError, match="kept no answer"):
        complete(log.location)

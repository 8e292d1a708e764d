import re

import pytest
from inspect_ai import eval, task, task_with
from inspect_ai.model import GenerateConfig, get_model

from eyechart import EyechartError
from eyechart.tasks.perceptionbench import perceptionbench
from tests.files import write_rows
from tests.running import JUDGE, STUDENT, command, counts, inspect_eval, is_judge, run, script


def judge_calls(server):
    return {(r.protocol, r.model, r.params["temperature"]) for r in server.requests if is_judge(r)}


@pytest.mark.parametrize("name", [None, "openai/gpt-oss-20b"])
def test_the_default_judge_is_on_the_openai_endpoint_and_in_the_log(server, monkeypatch, name):
    monkeypatch.setenv("JUDGE_MODEL", name or "")
    server.reply = script()
    log = run(write_rows(1), judge=None)
    assert judge_calls(server) == {("chat", name or "gpt-oss-120b", 0.3)}
    assert log.eval.model_roles["grader"].model.endswith(name or "gpt-oss-120b")


def test_a_role_bound_after_the_task_is_built_wins_with_its_own_settings(server):
    server.reply = script()
    judge = get_model(JUDGE, config=GenerateConfig(temperature=0))
    eval(perceptionbench(write_rows(1)), STUDENT, model_roles={"grader": judge})
    assert judge_calls(server) == {("chat", "judge", 0)}


def test_with_no_judge_nothing_is_called(server, monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL")
    [log] = eval(perceptionbench(write_rows(2)), STUDENT)
    assert (log.status, server.requests) == ("error", [])
    assert "--model-role grader=" in log.error.message


def test_a_missing_judge_is_found_before_the_download(server, hub, monkeypatch, capsys):
    monkeypatch.delenv("OPENAI_BASE_URL")
    with pytest.raises(EyechartError, match="--model-role grader="):
        run(None, judge=None)
    assert (server.requests, "Downloading" in capsys.readouterr().err) == ([], False)


def test_a_task_that_wraps_ours_may_name_the_judge_itself(server, monkeypatch):
    @task
    def with_judge(dataset):
        return task_with(perceptionbench(dataset), model_roles={"grader": JUDGE})

    monkeypatch.delenv("OPENAI_BASE_URL")
    server.reply = script()
    assert counts(run(write_rows(1), judge=None, task=with_judge)) == [1, 0, 0, 0]


def test_the_examples_offered_for_a_missing_judge_work(server, monkeypatch):
    server.reply = script()
    data = write_rows(1)
    code, output = command(*inspect_eval(data), env={"OPENAI_BASE_URL": ""})
    assert (code, server.requests) == (2, [])
    assert "Traceback" not in output
    examples = re.findall(r"--model-role grader=(\S+) +\(needs (\w+)_API_KEY", output)
    assert len(examples) == 3
    for judge, vendor in examples:
        monkeypatch.setenv(f"{vendor}_API_KEY", "dummy")
        monkeypatch.setenv(f"{vendor}_BASE_URL", f"{server.url}/v1")
        assert counts(run(data, judge=judge)) == [1, 0, 0, 0]


def test_a_model_grades_itself_only_when_told_to(server):
    server.reply = script()
    itself = "openai-api/openai/gpt-oss-120b"
    with pytest.raises(EyechartError, match="needs a judge"):
        run(write_rows(1), itself, judge=None)
    assert server.requests == []
    assert counts(run(write_rows(1), itself, judge=itself)) == [1, 0, 0, 0]

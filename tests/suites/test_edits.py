"""A reply belongs to what was sent, and a suite's reports follow its data as it is now."""

import json
import shutil
from pathlib import Path

import pytest
from inspect_ai.log import read_eval_log, write_eval_log

from eyechart import answers_df
from tests.commands import as_json, eyechart
from tests.files import picture, uri, write_rows
from tests.running import is_judge, number
from tests.suites.lab import calls, card, flat, run, scripted, write_suite

NAMES = ("--baseline", "step-1", "--candidate", "step-2")


def question(n, **more):
    own = {"answer": str(n), "category": "odd" if n % 2 else "even", "team": "red"}
    return {"image": uri(picture()), "question": f"Q{n}: How many?"} | own | more


def write(rows, models=(1, 2), **entry):
    write_rows(rows, "sheet.jsonl")
    sheet = {"task": "visual_qa", "dataset": "sheet.jsonl", **entry}
    write_suite(models, [sheet], judge=None)


def as_released():
    """The logs as they were before samples had a hash of their request."""
    for file in Path("logs").glob("*.eval"):
        log = read_eval_log(file)
        for sample in log.samples:
            sample.metadata.pop("request_sha256", None)
            del sample.metadata["eyechart_order"][3:]
            sample.input = f"{sample.metadata['category']} · {sample.metadata['question']}"
        write_eval_log(log, file)


def published(folder="site"):
    return b"".join(file.read_bytes() for file in Path(folder).rglob("*") if file.is_file())


def teams(given):
    rows = as_json("report", given, "--by", "team")["visual_qa"]
    return [{name: own["count"] for name, own in row["by"]["team"].items()} for row in rows]


@pytest.fixture(autouse=True)
def rows(server):
    server.reply = lambda request: f"ANSWER: {number(request)}"
    return [question(n) for n in range(6)]


@pytest.mark.parametrize("stored", [lambda: None, as_released])
def test_each_edit_pays_for_just_the_requests_that_are_new(server, rows, stored):
    rows[3]["answer"] = "a wrong key"
    write(rows, [1])
    assert card(server)["step-1"]["sheet"]["score"] == pytest.approx(5 / 6)

    stored()
    rows.insert(1, question(77))
    write(rows, [1])
    assert (card(server)["step-1"]["sheet"]["questions"], calls(server)) == (7, {(1, 77): 1})

    stored()
    rows = [row | {"category": row["category"].upper() + "!"} for row in reversed(rows)]
    write(rows, [1])
    assert as_json("run", "suite.yaml", "--dry-run")["calls"]["high"] == 0
    run(server)
    [row] = as_json("report", "logs")["visual_qa"]
    assert (server.requests, list(row["categories"])) == ([], ["EVEN!", "ODD!"])

    stored()
    write([row | {"answer": "3"} if "wrong" in row["answer"] else row for row in rows], [1])
    assert (card(server)["step-1"]["sheet"]["score"], server.requests) == (1, [])
    answers = answers_df("logs")
    assert list(answers.reply) == [f"ANSWER: {key}" for key in answers.target]
    assert (len(answers), set(answers.ranking)) == (7, {1})


def test_a_judge_is_asked_again_only_about_a_new_key(server, rows):
    server.reply = scripted()
    write_rows(rows := [question(n) for n in range(10_000, 10_004)], "sheet.jsonl")
    write_suite([1], [{"task": "visual_qa", "dataset": "sheet.jsonl", "judge": "model"}])
    run(server)
    rows[2]["answer"] = "another"
    write_rows([row | {"category": "new"} for row in rows[1:]], "sheet.jsonl")
    run(server)
    assert all(map(is_judge, server.requests))
    assert [n for _, n in calls(server).elements() if n] == [10_002]


def test_repeated_rows_keep_their_own_replies(server):
    replies = iter(range(9))
    server.reply = lambda request: f"ANSWER: {next(replies)}"
    write([question(1)] * 3, [1])
    run(server)
    before = list(answers_df("logs").sort_values("id").reply)
    write([question(2), *[question(1)] * 3], [1])
    run(server)
    assert list(answers_df("logs").sort_values("id").reply) == ["ANSWER: 3", *before]
    assert len(set(before)) == 3


@pytest.mark.parametrize("stored", [lambda: None, as_released])
def test_under_a_limit_an_inserted_row_moves_no_other(server, stored):
    write(rows := [question(n) for n in range(30)], [1], limit=10)
    run(server)
    stored()
    for new in (77, 78):
        write(rows := [question(new), *rows], [1], limit=10)
        assert card(server)["step-1"]["sheet"]["questions"] == 10
        assert len(server.requests) <= 1
    run(server)
    assert server.requests == []


def test_every_model_is_broken_down_by_todays_labels(server, rows):
    write(rows, [1, 2])
    run(server)
    moved = [row | {"team": "blue"} for row in rows[:2]] + rows[2:]
    write(moved, [2, 3])
    assert teams("suite.yaml") == teams("logs") == [{"blue": 2, "red": 4}] * 2
    run(server)
    assert {step for step, _ in calls(server)} == {3}

    write(rows, [2, 3])
    run(server)
    shutil.copytree("logs", "elsewhere")  # No suite logs there, so only the logs can tell.
    assert (teams("elsewhere"), server.requests) == ([{"red": 6}] * 3, [])
    count = len(list(Path("logs").glob("*.eval")))
    run(server)
    assert len(list(Path("logs").glob("*.eval"))) == count


@pytest.mark.parametrize("stored", [lambda: None, as_released])
def test_a_deleted_row_leaves_every_report_whether_or_not_the_suite_has_run(server, rows, stored):
    rows[2]["question"] += " Confidential."
    write(rows)
    run(server)
    eyechart("report", "logs", "--out", "site", "--with-questions")
    assert b"Confidential" in published()
    stored()

    def check(*given):
        for each in given:
            found = as_json("report", each, "--out", "site", "--with-questions")["visual_qa"]
            assert [(row["count"], row["rank"]) for row in found] == [(5, 1)] * 2
            assert (b"Confidential" in published(), b"Q3: How" in published()) == (False, True)
            assert as_json("compare", "step-1", "step-2", "--in", each)["shared"] == 5
            answers = answers_df(each).query("name == 'step-1'").sort_values("id")
            assert list(zip(answers.id, answers.reply, strict=True))[2] == (3, "ANSWER: 3")

    write(rows[:2] + rows[3:])
    check("suite.yaml", "logs")
    run(server)
    shutil.copytree("logs", "elsewhere")
    check("suite.yaml", "elsewhere")
    assert (server.requests, as_json("gate", "suite.yaml", *NAMES)["passed"]) == ([], True)
    assert "an earlier version of sheet are left out" in flat(eyechart("report", "logs").stderr)


def test_until_the_suite_runs_a_changed_key_or_a_new_row_leaves_it_incomplete(server, rows):
    write(rows, [1])
    run(server)
    write([rows[0] | {"answer": "9"}, *rows[1:], question(6)], [1])
    result = eyechart("report", "logs", "--format", "json")
    [row] = json.loads(result.stdout)["visual_qa"]
    assert (row["correct"], row["missing"], row["dataset_size"], row["rank"]) == (5, 1, 7, None)
    assert "eyechart run suite.yaml" in result.stderr

    Path("sheet.jsonl").write_text("{")
    result = eyechart("report", "logs", "--format", "json")
    assert json.loads(result.stdout)["visual_qa"][0]["correct"] == 6
    assert "sheet is shown as it was run, since it can't be read" in result.stderr

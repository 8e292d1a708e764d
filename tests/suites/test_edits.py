"""A reply belongs to what was sent, and a suite's reports follow its data as it is now."""

import json
import shutil
from pathlib import Path

import pytest
from inspect_ai.log import read_eval_log, write_eval_log

from eyechart import answers_df
from tests import running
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
    assert as_json("run", "suite.yaml", "--dry-run")["judge_calls"]["high"] == 1
    run(server)
    assert all(map(is_judge, server.requests))
    assert [n for _, n in calls(server).elements() if n] == [10_002]
    assert answers_df("logs").judge_cost.gt(0).tolist() == [True] * 3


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


def test_a_deleted_row_leaves_the_next_one_that_sends_the_same_its_own_reply(server):
    replies = iter(range(9))
    server.reply = lambda request: f"ANSWER: {next(replies)}"
    write(rows := [question(1, id=name) for name in "abc"], [1])
    run(server)
    before = list(answers_df("logs").sort_values("id").reply)
    write(rows[1:], [1])
    assert list(answers_df("logs").sort_values("id").reply) == before[1:]
    run(server)
    assert (list(answers_df("logs").sort_values("id").reply), server.requests) == (before[1:], [])


def test_a_blind_run_of_one_question_on_many_pictures_follows_a_deleted_row(server):
    rows = [question(1, image=uri(picture(size=(20 + n, 20))), answer=str(n)) for n in range(4)]
    write(rows, [1], blind=True)
    run(server)
    write(rows[1:], [1], blind=True)
    [row] = as_json("report", "suite.yaml")["visual_qa"]
    assert (row["count"], row["correct"], row["missing"]) == (3, 1, 0)


def test_older_logs_of_one_question_on_many_pictures_outlast_a_new_category(server, monkeypatch):
    monkeypatch.setattr("eyechart.results.current_data._MOST_TRIED", 2)
    rows = [question(1, image=uri(picture(size=(20 + n, 20)))) for n in range(12)]
    write(rows, [1], limit=4)
    run(server)
    as_released()
    write([row | {"category": "new"} for row in rows], [1], limit=4)
    assert (card(server)["step-1"]["sheet"]["questions"], server.requests) == (4, [])


@pytest.mark.parametrize("change", ["entry", "sheet", "suite", "bad row"])
def test_a_deleted_row_stays_out_of_the_site_whatever_else_changes(server, rows, change):
    rows[2]["question"] += " Confidential."
    write(rows, [1])
    run(server)
    del rows[2]
    write(rows, [1], **{"name": "other"} if change == "entry" else {})
    suite = Path("suite.yaml")
    if change == "sheet":
        Path("sheet.jsonl").rename("second.jsonl")
        suite.write_text(suite.read_text().replace("sheet.jsonl", "second.jsonl"))
    elif change == "suite":
        suite = suite.rename("nightly.yaml")
    elif change == "bad row":
        write([rows[0] | {"image": "absent.png"}, *rows[1:]], [1])
    if change in ("sheet", "suite"):
        assert eyechart("run", suite).exit_code == 0
    for given in (suite, "logs"):
        result = eyechart("report", given, "--out", "site", "--with-questions")
        assert (b"Confidential" in published(), b"Q3: How" in published()) == (False, True)
        assert ("has bad rows" in result.stderr) == (change == "bad row")
    assert len(server.requests) == 6


def test_a_benchmark_that_has_left_the_file_leaves_its_reports(server, rows):
    write_rows([question(n) for n in range(50, 53)], "secret.jsonl")
    write(rows, [1])
    entries = [{"task": "visual_qa", "dataset": f"{name}.jsonl"} for name in ("secret", "sheet")]
    write_suite([1], entries, judge=None)
    run(server)
    write(rows, [1])
    result = eyechart("report", "suite.yaml", "--format", "json")
    assert [row["count"] for row in json.loads(result.stdout)["visual_qa"]] == [6]
    assert "Runs on secret are left out, since they are not the suite's" in flat(result.stderr)


def test_new_marks_take_the_place_of_the_old(server, rows):
    write(rows, [1])
    run(server)
    write_suite([1], [{"task": "visual_qa", "dataset": "sheet.jsonl"}])
    run(server)
    for given in ("suite.yaml", "logs"):
        [row] = as_json("report", given)["visual_qa"]
        assert "judge" in row["basis"]


def test_a_plain_run_of_a_suites_sheet_gets_its_labels_too(server, rows):
    write(rows, [1])
    run(server)
    running.run("sheet.jsonl", task="eyechart/visual_qa", judge=None)
    write([rows[0] | {"team": "blue"}, *rows[1:]], [1])
    assert teams("logs") == [{"blue": 1, "red": 5}] * 2

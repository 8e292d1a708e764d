"""Runs of open questions with no closing line. `released/make_own_questions.py` made them."""

from pathlib import Path

import pytest
from inspect_ai import eval_retry
from inspect_ai.log import read_eval_log

from eyechart.calls.completion import complete
from tests.commands import as_json, refused
from tests.files import ROOT
from tests.released.copies import FOLDER, URL, copy
from tests.released.make_own_questions import ROWS, reply
from tests.running import STUDENT, asked, counts
from tests.suites.lab import card


@pytest.fixture(autouse=True)
def stored(server):
    server.reply = reply
    copy(ROOT / "tests/released/own_questions", Path.cwd(), {FOLDER: Path.cwd(), URL: server.url})


def edit(old, new):
    (file := Path("suite.yaml")).write_text(file.read_text().replace(old, new))


def incomplete():
    return str(next(Path("logs/incomplete").glob("*.eval")))


def test_a_suite_keeps_its_figures_and_stops_before_any_call_with_both_ways_on(server):
    [row] = as_json("report", "suite.yaml", "--scorecard")
    assert row["scores"]["sheet"]["score"] == pytest.approx(2 / 3)
    message = refused("run", "suite.yaml")
    assert ("`as_written: true`" in message, "`as_written: false`" in message) == (True, True)
    assert server.requests == []


def test_as_written_marks_the_stored_replies_again_and_ranks_a_new_model_with_them(server):
    edit("sheet.jsonl", "sheet.jsonl, as_written: true")
    edit("benchmarks:", f"  - {{model: {STUDENT}, name: new}}\nbenchmarks:")
    scores = card(server)
    assert asked(server) == [0, 1, 2]
    assert {(own["sheet"]["score"], own["sheet"]["tier"]) for own in scores.values()} == {(1, 1)}
    assert not any("ANSWER:" in request.text for request in server.requests)


def test_the_new_prompt_pays_only_for_the_open_questions(server):
    edit("sheet.jsonl", "sheet.jsonl, as_written: false")
    assert (card(server)["old"]["sheet"]["score"], asked(server)) == (1, [1, 2])
    assert all("ANSWER:" in request.text for request in server.requests)
    edit(", as_written: false", "")
    assert (card(server)["old"]["sheet"]["score"], asked(server)) == (1, [])


def test_a_stored_suite_notices_another_address(server):
    edit(server.url, "http://127.0.0.1:9")
    assert "several_addresses: true" in refused("run", "suite.yaml")


def test_a_run_completes_as_it_was_asked_and_is_marked_by_one_rule(server):
    log = complete(incomplete())
    assert [request.text.strip() for request in server.requests] == [ROWS[2]["question"]]
    assert counts(log) == [3, 0, 0, 0]
    rows = as_json("report", "logs/incomplete")["visual_qa"]
    assert {row["basis"].get("rule version"): row["correct"] for row in rows} == {None: 1, "2": 3}


def test_inspects_own_retry_would_mix_two_prompts_and_is_stopped(server):
    log = read_eval_log(incomplete())
    log.status = "error"
    del log.eval.task_args_passed["purpose"]
    [retried] = eval_retry(log)
    assert (server.requests, "eyechart complete" in retried.error.message) == ([], True)

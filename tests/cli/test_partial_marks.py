"""A model whose mean mark is 0.9 and one whose mean mark is 0.7, in every output."""

import csv
import io
from pathlib import Path

import pytest

from tests.cli.reporting import run, unwrapped
from tests.commands import as_json, eyechart
from tests.files import write_rows
from tests.running import failure, number
from tests.suites import lab

TASK = """
import json
from inspect_ai import task
from inspect_ai.scorer import Score, scorer
from eyechart import Benchmark, Question, by_rule, question_task

@scorer([])
def as_told():
    async def mark(state, target):
        text = state.output.completion
        return Score(value=json.loads(text) if text.startswith("{") else 0, answer=text)
    return mark

def question(row):
    n = row["id"]
    details = {"shop": "ab"[n < 4]}
    return Question(n, f"Q{n}: ?", "key", categories=["even", "odd"][n % 2], details=details)

@task
def receipts(dataset=None, **options):
    parts = {"source": "r.jsonl", "question": question, "marking": by_rule(as_told())}
    benchmark = Benchmark("receipts", "Receipts", **parts)
    return question_task(benchmark, dataset, **options)
"""
# By step: the marks of the two fields on even questions, and on odd ones.
MARKS = {1: [(1, 1), (1, 0.6)], 2: [(1, 0.6), (0.8, 0.4)]}


def reply(request, step=None):
    total, date = MARKS[step or lab.step_of(request)][number(request) % 2]
    return f'{{"total": {total}, "date": {date}}}'


@pytest.fixture
def receipts(server):
    Path("receipts.py").write_text(TASK)
    write_rows([{"id": n} for n in range(24)], "r.jsonl")
    server.reply = reply


def printed(*args):
    return unwrapped(eyechart(*args).stdout)


@pytest.mark.usefixtures("receipts")
def test_a_suite_and_all_its_reports_give_the_mean_marks_as_scores(server):
    lab.write_suite([1, 2], [{"task": "receipts.py", "name": "receipts"}], judge=None)
    card = lab.run(server).stdout
    assert all(text in unwrapped(card) for text in ("step-1 *90.0 (", "step-2 70.0 ("))
    for format in ("table", "md", "latex", "csv"):
        text = printed("report", "logs", "--scorecard", "--format", format)
        assert ("90.0" in text, "70.0" in text, "ccuracy" in text) == (True, True, False)

    report = ("report", "logs", "--by", "shop")
    first, second = as_json(*report)["receipts"]
    keys = ("score", "accuracy", "correct", "partial_marks", "wrong", "partial")
    assert [first[key] for key in keys] == pytest.approx([0.9, 0.5, 12, 12, 0, False])
    assert [second[key] for key in keys] == pytest.approx([0.7, 0, 0, 24, 0, False])
    parts = [*first["categories"].values(), *first["by"]["shop"].values()]
    assert [part["score"] for part in parts] == pytest.approx([1, 0.8, 0.9, 0.9])
    assert [part["accuracy"] for part in parts] == [1, 0, 0.5, 0.5]
    date = first["fields"]["date"]
    assert (date["score"], date["count"]) == pytest.approx((0.8, 24))
    rows = csv.DictReader(io.StringIO(eyechart(*report, "--format", "csv").stdout))
    columns = ("score", "partial_marks", "odd score", "shop=a score", "field date score")
    assert [[row[name] for name in columns] for row in rows] == [
        ["90.0", "12", "80.0", "90.0", "80.0"],
        ["70.0", "24", "60.0", "70.0", "50.0"],
    ]
    for format in ("table", "md", "latex"):
        text = printed(*report, "--format", format)
        assert all(f"By {what}: the score" in text for what in ("category", "shop", "field"))
        assert ("90.0" in text, "70.0" in text, "the accuracy" in text) == (True, True, False)
    heading, _, best = eyechart(*report, "--format", "md").stdout.split("\n\n")[2].split("\n")[:3]
    cells = dict(zip(heading.split(" | "), best.split(" | "), strict=True))
    names = ("Score", "Correct", "Partly right", "Wrong")
    assert [cells[name] for name in names] == ["90.0", "12", "12", "0"]

    text = printed("compare", "step-1", "step-2", "--in", "logs")
    assert all(part in text for part in ("overall 24 90.0 70.0 +20.0", "A is ahead"))
    gate = eyechart("gate", "logs", "--baseline", "step-1", "--candidate", "step-2")
    assert (gate.exit_code, "*WORSE 90.0 70.0 -20.0" in unwrapped(gate.stdout)) == (1, True)


@pytest.mark.usefixtures("receipts")
def test_an_incomplete_run_loses_marks_and_its_summary_gives_the_score(server):
    server.reply = lambda request: reply(request, 2)
    other = run(None, judge=None, task="receipts.py", limit=2, log_dir="other").location
    server.reply = lambda request: reply(request, 1) if number(request) else failure(400)
    log = run(None, judge=None, task="receipts.py", limit=2).location
    text = printed("compare", log, other)
    assert "A lower B lower A - B" in text
    assert all(row in text for row in ("Failed calls 1 0 -40.0", "Lower marks 0 1 +10.0"))
    server.reply = lambda request: reply(request, 1)
    summary = "score 90.0% (standard error 10.0%) of 2: 1 correct, 1 partly right, 0 wrong"
    assert summary in printed("complete", log)

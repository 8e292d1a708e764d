"""Each job, on a model whose answers get 0.9 and one whose answers get 0.7."""

import csv
from pathlib import Path

import pytest
from inspect_ai.log import read_eval_log

from tests.commands import as_json, eyechart, refused
from tests.diagnosis.planted import shared_folder, write_questions
from tests.diagnosis.test_audit_sheet import load, save
from tests.imports.harnesses import imported, steps, write_table
from tests.running import JUDGE, is_judge, judged, metrics, number, run
from tests.suites.lab import flat

KEY, SIZE = "abcdefghij", 8
MARKS = {"good": 0.9, "fair": 0.7}
ENLARGED = {"good": 1, "fair": 0.9}
TASK = """
from inspect_ai import task
from inspect_ai.scorer import Score, scorer
from eyechart import Benchmark, Question, by_rule, question_task

@scorer([])
def share_read():
    async def mark(state, target):
        return Score(value=len(set(state.output.completion) & set(target.text)) / len(target.text))
    return mark

def question(row):
    return Question(row["id"], row["question"], row["answer"], images=row["image"])

@task
def sign(dataset=None, judge=None):
    benchmark = Benchmark("sign", "Sign", question=question, marking=by_rule(share_read()))
    return question_task(benchmark, dataset, judge=judge)
"""


def reply(request):
    if is_judge(request):
        return f"[judge] {number(request) in (0, 1)}"
    return KEY[: round(10 * (ENLARGED if len(request.images) > 1 else MARKS)[request.model])]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, running_server):
    with shared_folder(tmp_path_factory, running_server, reply) as folder:
        Path("sign.py").write_text(TASK)
        write_questions(SIZE, is_open=lambda n: True, answer=lambda n: KEY)
        for name in MARKS:
            run("own.jsonl", f"openai-api/wire/{name}", None, task="sign.py", log_dir=name)
    return folder


@pytest.fixture(autouse=True)
def there(folder, server, monkeypatch):
    monkeypatch.chdir(folder)
    server.reply = reply


@pytest.mark.parametrize("name", MARKS)
def test_a_diagnosis_measures_a_remedy_in_marks(server, name):
    lost, gain = 1 - MARKS[name], ENLARGED[name] - MARKS[name]
    flags = (name, "--without", "reasoning", "--sheet", f"{name}.csv")
    plan, found = as_json("diagnose", *flags, "--dry-run"), as_json("diagnose", *flags)
    assert plan["calls"]["low"] <= len(server.requests) <= plan["calls"]["high"]
    [(cause, own)] = found["causes"].items()
    assert (cause, found["questions"]["failed"]) == ("resolution", SIZE)
    assert [found["marks_lost"], own["gain"], own["share"]] == pytest.approx(
        [lost, gain, gain / lost]
    )
    assert {(each["cause"], each["firm"]) for each in found["failures"]} == {("resolution", True)}

    server.requests.clear()
    text = flat(eyechart("diagnose", *flags).stdout)
    assert f"8 of 8 questions lost marks, {100 * lost:.1f} points in all." in text
    assert f"Resolution explains {gain / lost:.0%} of the marks lost (" in text
    assert (f"), or {100 * gain:.1f} points: try" in text, server.requests) == (True, [])
    row = load(f"{name}.csv")[0]
    assert (row["mark"], row["enlarged"]) == (str(MARKS[name]), f"{3 * ENLARGED[name]:.3g} of 3")


@pytest.mark.parametrize("name", MARKS)
def test_a_person_gives_marks_and_the_score_is_corrected(name):
    assert "a mark between" in flat(eyechart("audit", name, "--sheet", "blank.csv").stdout)
    rows, typed = load("blank.csv"), ["0.9", "0,9", "90%", ".9", "0.7", "0.70", "70 %", "0,7"]
    sheet = save([row | {"verdict": mark} for row, mark in zip(rows, typed, strict=True)])
    found = as_json("audit", name, "--read", sheet)
    figures = [found[key] for key in ("agreement", "kappa", "score", "corrected_score")]
    assert figures == pytest.approx([0.9, 0, MARKS[name], 0.8])
    assert found["corrected_low"] < 0.8 < found["corrected_high"]
    assert [each["first_mark"] for each in found["disagreements"]] == [MARKS[name]] * 4
    assert "mean mark would be 80.0 (" in flat(eyechart("audit", name, "--read", sheet).stdout)
    sheet = save([rows[0] | {"verdict": "9"}])
    assert "expected a mark from 0 to 1" in refused("audit", name, "--read", sheet)


def test_a_judge_model_checks_only_what_is_wholly_right(server):
    found = as_json("audit", "good", "--model", JUDGE)
    assert (judged(server), found["agreement"]) == (list(range(SIZE)), 6 / 8)
    assert [found[key] for key in ("figure", "score", "corrected_score")] == ["accuracy", 0, 2 / 8]
    assert "ask a person" in found["warnings"][0]


def test_suspects_says_why_it_cannot_tell():
    result = eyechart("suspects", *MARKS, "--format", "json")
    assert (result.stdout, "It has partial marks" in result.stderr) == ("[]\n", True)


def test_an_import_gets_the_mean_mark_and_its_steps_add_up(tmp_path):
    def import_(name, replies, marks, *more):
        rows = [
            {"id": n, "reply": r, "score": m}
            for n, (r, m) in enumerate(zip(replies, marks, strict=True))
        ]
        flags = ("--benchmark", "sign.py", "--dataset", "own.jsonl", "--log-dir", tmp_path)
        return imported(write_table(f"{name}.jsonl", rows), *flags, *more)

    for name, mark in MARKS.items():
        found = import_(name, [KEY[: round(10 * mark)]] * SIZE, [mark] * SIZE)
        assert (found["score"], found["partial"], found["steps"]) == (pytest.approx(mark), SIZE, [])
        logged = metrics(read_eval_log(found["log"]))
        assert (logged["score"], logged["accuracy"]) == (pytest.approx(mark), 0)
    rows = as_json("report", tmp_path)["sign"]
    assert [row["score"] for row in rows] == pytest.approx([0.9, 0.7])

    # The same outcomes with other marks are another run.
    replies, marks = [KEY[:8]] * 7 + [None], [0.8] * 5 + [1, 0.4, 0.5]
    found = import_("good", replies, marks)
    assert (found["model"], found["score"]) == ("imported/good (good)", pytest.approx(0.7))
    assert steps(found) == {"failed_calls": (-6.25, [7]), "other_verdict": (2.5, [5, 6])}
    with open(found["sheet"], encoding="utf-8-sig") as sheet:
        assert [row["our mark"] for row in csv.DictReader(sheet)] == ["'0", "'0.8", "'0.8"]
    found = import_("good", replies, marks, "--judge", "recorded")
    assert (found["score"], found["correct"], found["partial"]) == (pytest.approx(5.4 / 8), 1, 6)


def test_a_mark_that_the_file_only_rounds_is_no_other_verdict(tmp_path):
    data = write_questions(1, tmp_path / "thirds.jsonl", lambda n: True, answer=lambda n: "abc")
    file = write_table(tmp_path / "m.csv", [{"id": 0, "reply": "ab", "score": 0.667}])
    found = imported(file, "--benchmark", "sign.py", "--dataset", data, "--log-dir", tmp_path)
    assert steps(found) == {"rounding": (-0.03, [0])}
